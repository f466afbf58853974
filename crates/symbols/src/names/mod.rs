//! Symbol names as people read them.
