//! What only one of the demanglers prints: GNU, parentheses around every operand and a comma for an empty pack;
//! LLVM, the return type of a function that encloses a local name and the parameters in `&A::f(int)`.

use std::ops::Range;

use crate::names::limits::MAX_DEPTH;
use crate::names::text::{after_qualifiers, head, is_word_byte, mask_punctuation_in_names, tail};

/// A pair of brackets that is open, or the whole text. Positions are those of the text.
#[derive(Clone, Copy, Default)]
struct Group {
    bracket: u8,
    start: usize,
    has_comma: bool,
    in_decltype: bool,
    follows_arguments: bool,
    /// Where the current item of the list begins.
    item: usize,
    /// Where its last word begins, which is the name if the item is a function.
    name: usize,
}

struct Scan<'a> {
    masked: &'a str,
    /// The text, with spaces in place of what is removed.
    kept: Vec<u8>,
    group: Group,
    outer: Vec<Group>,
    /// Where the qualifiers end that follow the last parameter list.
    qualifiers_end: usize,
    /// Where the last template arguments end.
    arguments_end: Option<usize>,
}

/// The text without those, and without spaces.
pub fn remove(text: &str) -> String {
    let masked = &mask_punctuation_in_names(text);
    let mut scan = Scan {
        masked,
        kept: text.into(),
        group: Group::default(),
        outer: Vec::new(),
        qualifiers_end: 0,
        arguments_end: None,
    };
    for (index, byte) in masked.bytes().enumerate() {
        // Each level may blank all that is inside it.
        if scan.outer.len() > MAX_DEPTH {
            break;
        }
        scan.step(index, byte);
    }
    scan.kept.retain(|byte| *byte != b' ');
    String::from_utf8_lossy(&scan.kept).into_owned()
}

impl Scan<'_> {
    fn step(&mut self, index: usize, byte: u8) {
        match byte {
            b' ' if index == self.group.item => self.begin_item(index + 1),
            b' ' if index >= self.qualifiers_end => self.group.name = index + 1,
            b',' => self.comma(index),
            b'(' | b'[' | b'{' => self.open(index, byte),
            b'<' if !self.is_comparison(index) => self.open(index, byte),
            b'>' if self.group.bracket == b'<' && !self.is_part_of_operator(index) => {
                self.close();
                self.arguments_end = Some(index + 1);
            }
            b')' | b']' | b'}' => {
                // Any `<` that is still open was a comparison.
                while self.group.bracket == b'<' {
                    self.close();
                }
                let group = self.close();
                if group.bracket == b'(' {
                    self.parentheses(group, index);
                }
            }
            _ => {}
        }
    }

    fn is_comparison(&self, index: usize) -> bool {
        head(self.masked, index).ends_with([' ', ')', '<']) || tail(self.masked, index + 1).starts_with(['<', '='])
    }

    fn is_part_of_operator(&self, index: usize) -> bool {
        head(self.masked, index).ends_with('-') || tail(self.masked, index + 1).starts_with('=')
    }

    fn open(&mut self, start: usize, bracket: u8) {
        let before = head(self.masked, start).trim_end();
        let in_decltype = self.group.in_decltype || before.ends_with("decltype");
        let follows_arguments = self.arguments_end == Some(before.len());
        self.outer.push(self.group);
        self.group = Group {
            bracket,
            start,
            has_comma: false,
            in_decltype,
            follows_arguments,
            item: start + 1,
            name: start + 1,
        };
    }

    fn close(&mut self) -> Group {
        let outer = self.outer.pop().unwrap_or_default();
        std::mem::replace(&mut self.group, outer)
    }

    fn comma(&mut self, index: usize) {
        if head(self.masked, index).trim_end().ends_with(['<', '(', ',']) {
            self.blank(index..index + 1);
        }
        self.group.has_comma = true;
        self.begin_item(index + 1);
    }

    fn begin_item(&mut self, start: usize) {
        self.group = Group { item: start, name: start, ..self.group };
    }

    /// Judges the parentheses that have just closed at `end`.
    fn parentheses(&mut self, inner: Group, end: usize) {
        let before = head(self.masked, inner.start).trim_end();
        let after = after_qualifiers(tail(self.masked, end + 1));
        self.qualifiers_end = self.masked.len() - after.len();
        let follows_a_word = before.bytes().next_back().is_some_and(is_word_byte);
        let encloses_an_operand =
            !(follows_a_word || inner.follows_arguments || before.ends_with([')', ']']) || inner.has_comma);

        if inner.follows_arguments && after.starts_with("::") {
            self.blank(self.group.item..self.group.name);
            self.begin_item(self.group.name);
        }
        if follows_a_word && self.ends_an_address(end) {
            self.blank(inner.start..end + 1);
        } else if encloses_an_operand || self.group.in_decltype {
            self.blank(inner.start..inner.start + 1);
            self.blank(end..end + 1);
        }
    }

    /// Whether a template argument that begins with `&` ends here.
    fn ends_an_address(&self, end: usize) -> bool {
        self.group.bracket == b'<'
            && tail(self.masked, self.group.item).starts_with('&')
            && tail(self.masked, end + 1).trim_start().starts_with([',', '>'])
    }

    fn blank(&mut self, range: Range<usize>) {
        self.kept.get_mut(range).unwrap_or_default().fill(b' ');
    }
}
