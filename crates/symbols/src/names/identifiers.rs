//! The words of a demangled name that can be searched for among mangled names.

use super::outline::Outline;
use super::text::is_word_byte;

/// What is mangled as two letters directly inside `std`, such as `Sa`, in full and in short.
#[rustfmt::skip]
const ABBREVIATED_IN_STD: &[&str] = &[
    "allocator", "basic_string", "basic_istream", "basic_ostream", "basic_iostream",
    "string", "istream", "ostream", "iostream", "nullptr_t", "bfloat16_t",
];

/// Types that are mangled as a letter or two, and can be the subject of a typeinfo.
#[rustfmt::skip]
const BUILTIN_TYPES: &[&str] = &[
    "void", "bool", "char", "wchar_t", "char8_t", "char16_t", "char32_t", "short", "int", "long", "float", "double",
    "half", "__int128", "__float128", "decimal32", "decimal64", "decimal128", "decltype", "auto",
];

/// The identifiers of the path, innermost first, that are certain to occur literally in the mangled name.
/// In C++ each follows its length. Not so in Rust, where `Iter<T>` may be one identifier: `13Iter$LT$T$GT$`.
pub fn spelled_identifiers(outline: &Outline) -> Vec<String> {
    let in_abbreviation =
        matches!(&*outline.path, [std, class, ..] if std == "std" && ABBREVIATED_IN_STD.contains(&class.as_str()));
    // Not only the class: `std::string::basic_string()` repeats it as its constructor.
    let is_abbreviated = |word: &str| word == "std" || in_abbreviation && ABBREVIATED_IN_STD.contains(&word);
    let is_builtin =
        |word: &str| outline.special.is_some() && (BUILTIN_TYPES.contains(&word) || word.starts_with("_Float"));
    // Rust encodes letters outside ASCII.
    let is_identifier = |word: &str| !word.is_empty() && word.is_ascii() && word.bytes().all(is_word_byte);

    let words = outline.path.iter().rev().map(|component| component.trim_start_matches('~'));
    let mut identifiers: Vec<String> = words
        .filter(|word| is_identifier(word) && !is_abbreviated(word) && !is_builtin(word))
        .map(str::to_owned)
        .collect();
    identifiers.dedup();
    identifiers
}
