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
}

/// The text without those, and without spaces.
pub fn remove(text: &str) -> String {
    let masked = &mask_punctuation_in_names(text);
    let mut scan = Scan { masked, kept: text.into(), group: Group::default(), outer: Vec::new(), qualifiers_end: 0 };
    for (index, byte) in masked.bytes().enumerate() {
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
            b' ' if index >= self.qualifiers_end => self.group.name = index + 1,
            b',' => self.comma(index),
            b'(' | b'[' | b'{' => self.open(index, byte),
            b'<' if !self.is_comparison(index) => self.open(index, byte),
            b'>' if self.group.bracket == b'<' && !self.is_part_of_operator(index) => {
                self.close();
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
        let in_decltype = self.group.in_decltype || head(self.masked, start).trim_end().ends_with("decltype");
        self.outer.push(self.group);
        self.group = Group { bracket, start, has_comma: false, in_decltype, item: start + 1, name: start + 1 };
    }

    fn close(&mut self) -> Group {
        let outer = self.outer.pop().unwrap_or_default();
        std::mem::replace(&mut self.group, outer)
    }

    fn comma(&mut self, index: usize) {
        if head(self.masked, index).trim_end().ends_with(['<', '(', ',']) {
            self.blank(index..index + 1);
        }
        self.group = Group { has_comma: true, item: index + 1, name: index + 1, ..self.group };
    }

    /// Judges the parentheses that have just closed at `end`.
    fn parentheses(&mut self, inner: Group, end: usize) {
        let before = head(self.masked, inner.start).trim_end();
        let after = after_qualifiers(tail(self.masked, end + 1));
        self.qualifiers_end = self.masked.len() - after.len();
        let follows_a_name = before.bytes().next_back().is_some_and(|it| is_word_byte(it) || b")]>".contains(&it));
        let is_after_arguments = before.ends_with('>');
        if is_after_arguments && after.starts_with("::") {
            self.blank(self.group.item..self.group.name);
        }
        let is_address = self.group.bracket == b'<' && tail(self.masked, self.group.item).trim_start().starts_with('&');
        if is_address
            && follows_a_name
            && !is_after_arguments
            && tail(self.masked, end + 1).trim_start().starts_with([',', '>'])
        {
            self.blank(inner.start..end + 1);
        } else if self.group.in_decltype || !follows_a_name && !inner.has_comma {
            self.blank(inner.start..inner.start + 1);
            self.blank(end..end + 1);
        }
    }

    fn blank(&mut self, range: Range<usize>) {
        self.kept.get_mut(range).unwrap_or_default().fill(b' ');
    }
}
