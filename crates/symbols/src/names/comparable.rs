//! One spelling for a name that linkers print in several ways.

/// A normal form in which the spellings of one symbol are equal.
pub fn comparable(demangled: &str) -> String {
    let rust = super::rust::finish_legacy(demangled);
    rust.as_deref().unwrap_or(demangled).replace("decltype(nullptr)", "std::nullptr_t").replace(' ', "")
}
