//! One spelling for a name that linkers print in several ways.
//!
//! bfd, gold and mold print with GNU's demangler and lld with LLVM's. The two differ in spaces, in words, and in what
//! they leave out. The normal form is a key, not something to show.

mod extras;
mod words;

use super::rust::finish_legacy;
use super::special::{split_clone_suffix, split_special};

/// Applied in order, once the spaces are gone. `c++filt` writes out what the linkers abbreviate.
const SYNONYMS: &[(&str, &str)] = &[
    ("std::basic_string<char,std::char_traits<char>,std::allocator<char>>", "std::string"),
    ("std::basic_istream<char,std::char_traits<char>>", "std::istream"),
    ("std::basic_ostream<char,std::char_traits<char>>", "std::ostream"),
    ("std::basic_iostream<char,std::char_traits<char>>", "std::iostream"),
    ("constconst", "const"),
];

/// A normal form in which the spellings of one symbol are equal, and those of two overloads are not.
pub fn comparable(demangled: &str) -> String {
    let (name, clone_suffix) = split_clone_suffix(demangled.trim());
    let rust_path = finish_legacy(name);
    let (special, subject) = split_special(rust_path.as_deref().unwrap_or(name));
    let mut key = extras::remove(&words::unify(subject));
    for (long, short) in SYNONYMS {
        if key.contains(long) {
            key = key.replace(long, short);
        }
    }
    key.extend(clone_suffix.split([' ', '[', ']', '(', ')']).filter(|part| part.starts_with('.')));
    special.map(|kind| format!("{kind} for {key}")).unwrap_or(key)
}
