//! One spelling for a name that linkers print in several ways.

/// A normal form in which the spellings of one symbol are equal.
pub fn comparable(demangled: &str) -> String {
    demangled.replace("decltype(nullptr)", "std::nullptr_t").replace(' ', "")
}
