//! Finding one's way in a demangled name.
//!
//! A name is found from the end of the text. A return type may hold any expression, with `<` and `>` that pair with nothing,
//! whereas the name and the parameter list that follow it nest properly.

const ANONYMOUS_NAMESPACE: &str = "(anonymous namespace)";
const QUALIFIERS: &[&str] = &["const", "volatile", "restrict", "noexcept", "&"];

/// Each before its own prefixes.
#[rustfmt::skip]
const OPERATOR_SYMBOLS: &[&str] = &[
    " new[]", " delete[]", " new", " delete", " co_await", "\"\" ", "<=>", "<<=", ">>=", "->*", "()", "[]", "->",
    "<<", ">>", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "&&", "||", "++", "--",
    "<", ">", "+", "-", "*", "/", "%", "&", "|", "^", "~", "!", "=", ",",
];

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// A copy of the text, of the same length, in which punctuation that is part of a name has become `_`.
/// The word `operator` stays followed by a space only in a conversion.
pub fn mask_punctuation_in_names(text: &str) -> String {
    let mut masked = text.to_owned();
    let mut mask = |start: usize, length: usize| masked.replace_range(start..start + length, &"_".repeat(length));
    occurrences(text, ANONYMOUS_NAMESPACE).for_each(|start| mask(start, ANONYMOUS_NAMESPACE.len()));
    occurrences(text, "::friend ").for_each(|start| mask(start + "::friend".len(), 1));
    for start in occurrences(text, "operator") {
        let end = start + "operator".len();
        if !head(text, start).bytes().next_back().is_some_and(is_word_byte) {
            mask(end, operator_symbol_length(tail(text, end)));
        }
    }
    masked
}

/// Asks `contains` first, which is much the quicker way to find nothing.
fn occurrences<'a>(text: &'a str, phrase: &'a str) -> impl Iterator<Item = usize> {
    text.contains(phrase).then(|| text.match_indices(phrase)).into_iter().flatten().map(|(start, _)| start)
}

fn operator_symbol_length(text: &str) -> usize {
    let fits = |symbol: &&&str| {
        text.strip_prefix(**symbol).is_some_and(|rest| match **symbol {
            "\"\" " => true,
            // LLVM writes `operator<` and its template arguments with no space between them.
            "<<" => rest.is_empty() || rest.starts_with(['(', '<', ' ', '[', '>', ',', ')', '@']),
            _ => !(symbol.starts_with(' ') && rest.bytes().next().is_some_and(is_word_byte)),
        })
    };
    OPERATOR_SYMBOLS.iter().find(fits).map_or(0, |symbol| {
        let spaced_arguments = text.get(symbol.len()..).is_some_and(|rest| rest.starts_with(" <"));
        symbol.len() + usize::from(spaced_arguments)
    })
}

/// Where the bracket opens that the last byte of the masked text closes.
pub fn group_start(masked: &str) -> Option<usize> {
    let (mut brackets, mut angles) = (0_usize, 0_usize);
    for (index, byte) in masked.bytes().enumerate().rev() {
        match byte {
            b')' | b']' | b'}' => brackets += 1,
            b'(' | b'[' | b'{' => brackets = brackets.checked_sub(1)?,
            b'>' if brackets == 0 && !head(masked, index).ends_with('-') => angles += 1,
            b'<' if brackets == 0 => angles = angles.checked_sub(1)?,
            _ => {}
        }
        if brackets == 0 && angles == 0 {
            return Some(index);
        }
    }
    None
}

/// The masked text up to the `)` of the parameter list that it ends with, qualifiers aside.
pub fn through_parameters(masked: &str) -> Option<&str> {
    let mut rest = masked.trim_end();
    while let Some(shorter) = QUALIFIERS.iter().find_map(|word| rest.strip_suffix(word)) {
        rest = shorter.trim_end();
    }
    rest.ends_with(')').then_some(rest)
}

/// The text after the qualifiers of a member function that it begins with.
pub fn after_qualifiers(text: &str) -> &str {
    let mut rest = text;
    while let Some(shorter) = QUALIFIERS.iter().find_map(|word| rest.trim_start().strip_prefix(word)) {
        rest = shorter;
    }
    rest
}

pub fn head(text: &str, end: usize) -> &str {
    text.get(..end).unwrap_or_default()
}

pub fn tail(text: &str, start: usize) -> &str {
    text.get(start..).unwrap_or_default()
}
