//! The words in which GNU's and LLVM's demanglers differ.

use crate::names::text::{head, is_word_byte, tail};

const SYNONYMS: &[(&str, &str)] = &[
    ("(decltype(nullptr))0", "nullptr"),
    ("decltype(nullptr)", "nullptr"),
    ("std::nullptr_t", "nullptr"),
    (" _Complex", " complex"),
    (" _Imaginary", " imaginary"),
];

/// What names a lambda or an unnamed type: `{lambda(int)#2}` for GNU is `'lambda0'(int)` for LLVM.
const UNNAMED: &[[&str; 2]] = &[["{lambda", "'lambda"], ["{unnamed type", "'unnamed"]];

/// Room for any number, so that one can be filled in later.
const NUMBER_WIDTH: usize = 10;

/// The text in common words.
pub fn unify(text: &str) -> String {
    let mut words = Words { unified: String::with_capacity(text.len()), unnumbered: Vec::new() };
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        rest = words.translate(rest).unwrap_or_else(|| {
            let length = (rest.len() - after_word(rest).len()).max(first.len_utf8());
            words.put(head(rest, length), tail(rest, length))
        });
    }
    words.unified
}

/// Each step takes a word from the start of the text and gives what follows, or None if the word is not there.
struct Words {
    unified: String,
    /// Where the numbers go of GNU's lambdas whose end is still to come.
    unnumbered: Vec<usize>,
}

impl Words {
    fn translate<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (word, rest) = match text.bytes().next()? {
            b'{' if text.starts_with("{parm#") => return self.function_parameter(text),
            b'{' if text.starts_with("{default arg#") => ("", numbered(text, "{default arg#", "}::")?.1),
            b'{' | b'\'' => return self.unnamed(text),
            b'#' => return self.end_of_unnamed(text),
            b'_' => return self.vector(text),
            b'a' => ("auto", numbered(text, "auto:", "")?.1),
            // The names made up for a lambda's template parameters.
            b'$' => ["$TT", "$T", "$N"].iter().find_map(|it| Some((*it, after_digits(text.strip_prefix(it)?))))?,
            // A lambda's destructor has no agreed name.
            b':' => ("::~", after_word(text.strip_prefix("::~")?)),
            _ => SYNONYMS.iter().find_map(|(word, common)| Some((*common, text.strip_prefix(word)?)))?,
        };
        Some(self.put(word, rest))
    }

    fn put<'a>(&mut self, word: &str, rest: &'a str) -> &'a str {
        self.unified.push_str(word);
        rest
    }

    /// `{parm#1}` and `{parm#2}` are `fp` and `fp0`.
    fn function_parameter<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (position, rest) = numbered(text, "{parm#", "}")?;
        Some(self.put(&position.checked_sub(2).map_or("fp".to_owned(), |it| format!("fp{it}")), rest))
    }

    fn vector<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (length, rest) = numbered(text, "__vector(", ")")?;
        Some(self.put(&format!("vector[{length}]"), rest))
    }

    fn unnamed<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let [gnu, llvm] = UNNAMED.iter().find(|words| words.iter().any(|word| text.starts_with(word)))?;
        let (number, rest) = match text.strip_prefix(gnu) {
            Some(rest) => {
                self.unnumbered.push(self.unified.len() + llvm.len());
                (0, rest)
            }
            None => match numbered(text, llvm, "'") {
                Some((number, rest)) => (number + 2, rest),
                None => (1, text.strip_prefix(llvm)?.strip_prefix('\'')?),
            },
        };
        Some(self.put(&format!("{llvm}{number:0NUMBER_WIDTH$}"), rest))
    }

    fn end_of_unnamed<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (number, rest) = numbered(text, "#", "}")?;
        let start = self.unnumbered.pop()?;
        self.unified.replace_range(start..start + NUMBER_WIDTH, &format!("{number:0NUMBER_WIDTH$}"));
        Some(rest)
    }
}

/// The number between `before` and `after` at the start of the text, and what follows.
fn numbered<'a>(text: &'a str, before: &str, after: &str) -> Option<(u64, &'a str)> {
    let digits = text.strip_prefix(before)?;
    let rest = after_digits(digits);
    let number: u32 = head(digits, digits.len() - rest.len()).parse().ok()?;
    Some((number.into(), rest.strip_prefix(after)?))
}

fn after_digits(text: &str) -> &str {
    text.trim_start_matches(|it: char| it.is_ascii_digit())
}

fn after_word(text: &str) -> &str {
    tail(text, text.bytes().take_while(|byte| is_word_byte(*byte)).count())
}
