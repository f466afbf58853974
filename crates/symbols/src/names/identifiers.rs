//! The words of a demangled name that can be searched for among mangled names.

use super::outline::Outline;
use super::text::is_word_byte;

/// What `Sa`, `Sb`, `Ss`, `Si`, `So` and `Sd` stand for directly inside `std`, in full and in short.
const ABBREVIATED_IN_STD: &[&str] = &[
    "allocator",
    "basic_string",
    "basic_istream",
    "basic_ostream",
    "basic_iostream",
    "string",
    "istream",
    "ostream",
    "iostream",
];

/// Types that are mangled as a letter or two, and can be the subject of a typeinfo.
const BUILTIN_TYPES: &[&str] = &[
    "void",
    "bool",
    "char",
    "wchar_t",
    "char8_t",
    "char16_t",
    "char32_t",
    "short",
    "int",
    "long",
    "float",
    "double",
    "half",
    "__int128",
    "__float128",
    "decimal32",
    "decimal64",
    "decimal128",
    "decltype",
    "auto",
];

/// The identifiers of the path, innermost first, that are certain to occur literally in the mangled name.
pub fn spelled_identifiers(outline: &Outline) -> Vec<String> {
    let in_std = outline.path.first().is_some_and(|first| first == "std");
    let abbreviated = |word: &str| {
        // `std::string::basic_string()` repeats the abbreviation as its constructor.
        let class = outline.path.get(1).filter(|class| in_std && ABBREVIATED_IN_STD.contains(&class.as_str()));
        class.is_some() && ABBREVIATED_IN_STD.contains(&word) || in_std && ["nullptr_t", "bfloat16_t"].contains(&word)
    };
    let builtin =
        |word: &str| outline.special.is_some() && (BUILTIN_TYPES.contains(&word) || word.starts_with("_Float"));
    let mut identifiers: Vec<String> = outline
        .path
        .iter()
        .rev()
        .map(|component| component.strip_prefix('~').unwrap_or(component))
        .filter(|word| !word.is_empty() && word.bytes().all(is_word_byte))
        .filter(|word| *word != "std" && !abbreviated(word) && !builtin(word))
        .map(str::to_owned)
        .collect();
    identifiers.dedup();
    identifiers
}
