//! The words that demanglers put before the subject of a compiler-made symbol: `vtable for X`.

/// Each kind under GNU's name for it, with the openings that GNU and LLVM print.
const OPENINGS: &[(&str, &[&str])] = &[
    ("vtable", &["vtable for "]),
    ("construction vtable", &["construction vtable for "]),
    ("VTT", &["VTT for "]),
    ("typeinfo", &["typeinfo for "]),
    ("typeinfo name", &["typeinfo name for "]),
    ("typeinfo fn", &["typeinfo fn for "]),
    ("guard variable", &["guard variable for "]),
    ("non-virtual thunk", &["non-virtual thunk to "]),
    ("virtual thunk", &["virtual thunk to "]),
    ("covariant return thunk", &["covariant return thunk to "]),
    ("TLS init function", &["TLS init function for ", "thread-local initialization routine for "]),
    ("TLS wrapper function", &["TLS wrapper function for ", "thread-local wrapper routine for "]),
    ("reference temporary", &["reference temporary for "]),
    ("template parameter object", &["template parameter object for "]),
    ("transaction clone", &["transaction clone for "]),
    ("non-transaction clone", &["non-transaction clone for "]),
    ("hidden alias", &["hidden alias for "]),
    ("initializer for module", &["initializer for module "]),
];

/// The kind of special symbol, if it is one, and its subject.
pub fn split_special(demangled: &str) -> (Option<&'static str>, &str) {
    let numbered = demangled.strip_prefix("reference temporary #").and_then(|rest| rest.split_once(" for "));
    if let Some((_, subject)) = numbered {
        return (Some("reference temporary"), subject);
    }
    OPENINGS
        .iter()
        .find_map(|(kind, openings)| Some((Some(*kind), openings.iter().find_map(|it| demangled.strip_prefix(it))?)))
        .unwrap_or((None, demangled))
}

/// Splits off what marks a compiler's copy of a function: GNU's ` [clone .cold]` or LLVM's ` (.cold)`.
pub fn split_clone_suffix(demangled: &str) -> (&str, &str) {
    let llvm_start = || demangled.rfind(" (.").filter(|_| demangled.ends_with(')') && !demangled.ends_with("...)"));
    let start = demangled.find(" [clone .").or_else(llvm_start);
    start.and_then(|start| demangled.split_at_checked(start)).unwrap_or((demangled, ""))
}
