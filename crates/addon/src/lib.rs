//! The Node-API surface.
