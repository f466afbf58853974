//! The parser's state and its smallest steps. The grammar is in the files beside this one.

use std::fmt::{Arguments, Write};

use bumpalo::Bump;
use bumpalo::collections::{String, Vec};

use super::Dialect;
use super::node::{Node, Ref, Refs};
use crate::names::limits::MAX_DEPTH;

/// Each rule consumes what it recognises, or gives None, which ends the parse. None backtracks, so work is linear.
pub struct Parser<'a> {
    pub rest: &'a str,
    pub dialect: Dialect,
    pub arena: &'a Bump,
    pub substitutions: Vec<'a, Ref<'a>>,
    /// What a constructor or destructor here would be called.
    pub class_name: Option<&'a str>,
    /// The template arguments of each function met so far.
    pub functions: Vec<'a, Option<Refs<'a>>>,
    pub context: Context,
    depth: usize,
}

/// What encloses the part that is being read.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The type of a conversion operator, where arguments after a template parameter belong to the operator.
    pub in_conversion: bool,
    /// A requires-clause, where template parameters are numbered from the outermost template.
    pub in_constraint: bool,
    /// Template arguments, which a bare `>` would close.
    pub in_arguments: bool,
    /// The innermost function, as an index into `functions`.
    pub function: usize,
}

pub type Rule<'a> = fn(&mut Parser<'a>) -> Option<Ref<'a>>;

impl<'a> Parser<'a> {
    pub fn new(rest: &'a str, dialect: Dialect, arena: &'a Bump) -> Self {
        let substitutions = Vec::with_capacity_in(32, arena);
        let functions = Vec::new_in(arena);
        Self { rest, dialect, arena, substitutions, functions, class_name: None, context: Context::default(), depth: 0 }
    }

    pub fn is_llvm(&self) -> bool {
        self.dialect == Dialect::Llvm
    }

    /// Fails at what GNU's demangler cannot read.
    pub fn require_llvm(&self) -> Option<()> {
        self.is_llvm().then_some(())
    }

    pub fn spelling<T>(&self, gnu: T, llvm: T) -> T {
        if self.is_llvm() { llvm } else { gnu }
    }

    /// The next two bytes, with zeros past the end.
    pub fn peek(&self) -> [u8; 2] {
        match *self.rest.as_bytes() {
            [first, second, ..] => [first, second],
            [first] => [first, 0],
            [] => [0, 0],
        }
    }

    pub fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    pub fn take_while(&mut self, accepts: impl Fn(&u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().take_while(accepts).count()).unwrap_or_default()
    }

    #[inline]
    pub fn eat(&mut self, code: &str) -> bool {
        self.rest.strip_prefix(code).map(|rest| self.rest = rest).is_some()
    }

    #[inline]
    pub fn require(&mut self, code: &str) -> Option<()> {
        self.eat(code).then_some(())
    }

    /// Consumes the first code of the table that comes next, and gives its entry.
    #[inline]
    pub fn eat_any<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        let [next, _] = self.peek();
        table.iter().find(|(code, _)| code.as_bytes().first() == Some(&next) && self.eat(code)).map(|(_, it)| *it)
    }

    pub fn digits(&mut self) -> &'a str {
        self.take_while(u8::is_ascii_digit)
    }

    /// `_` is 0, `0_` is 1, and so on.
    pub fn index(&mut self, radix: u32) -> Option<usize> {
        let digits = self.take_while(|byte| !byte.is_ascii_lowercase() && char::from(*byte).is_digit(radix));
        self.require("_")?;
        if digits.is_empty() { Some(0) } else { Some(usize::from(u16::from_str_radix(digits, radix).ok()?) + 1) }
    }

    /// Runs a rule one level down. Every cycle in the grammar passes through here.
    pub fn descend<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    pub fn within<T>(&mut self, context: Context, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = rule(self);
        self.context = outer;
        result
    }

    /// Repeats a rule until `ends` holds.
    pub fn repeat(&mut self, rule: Rule<'a>, ends: impl Fn(&mut Self) -> bool) -> Option<Refs<'a>> {
        let mut items = Vec::new_in(self.arena);
        while !ends(self) {
            items.push(rule(self)?);
        }
        Some(items.into_bump_slice())
    }

    /// Repeats a rule up to and including an `E`.
    pub fn list(&mut self, rule: Rule<'a>) -> Option<Ref<'a>> {
        let items = self.repeat(rule, |it| it.eat("E"))?;
        Some(self.node(Node::List(items)))
    }

    /// Reads what the placeholders of a pattern such as `static_cast<$t>($e)` ask for, and gives the pattern filled in.
    pub fn read(&mut self, pattern: &'static str) -> Option<Ref<'a>> {
        let mut pieces = pattern.split('$');
        let mut parts = bumpalo::vec![in self.arena; self.text(pieces.next()?)];
        for piece in pieces {
            let (placeholder, text) = piece.split_at_checked(1)?;
            let rule: Rule = match placeholder {
                "a" => Self::template_argument,
                "A" => |it| it.list(Self::template_argument),
                "c" => Self::encoding,
                "e" => Self::expression,
                "E" => |it| it.list(Self::expression),
                "i" => Self::identifier,
                "m" => |it| it.module(None)?,
                "n" => |it| Some(it.name()?.node),
                "o" => Self::unary_operand,
                "p" => Self::postfix_operand,
                "t" => Self::type_,
                "T" => |it| it.list(Self::type_),
                _ => return None,
            };
            parts.extend([rule(self)?, self.text(text)]);
        }
        Some(self.node(Node::Sequence(parts.into_bump_slice())))
    }

    /// The same, for a pattern whose operands an `E` follows.
    pub fn read_closed(&mut self, pattern: &'static str) -> Option<Ref<'a>> {
        self.read(pattern).filter(|_| self.eat("E"))
    }

    /// Makes the node available to later substitutions.
    pub fn remember(&mut self, node: Ref<'a>) -> Ref<'a> {
        self.substitutions.push(node);
        node
    }

    pub fn node(&self, node: Node<'a>) -> Ref<'a> {
        self.arena.alloc(node)
    }

    pub fn text(&self, text: &'a str) -> Ref<'a> {
        self.node(Node::Text(text))
    }

    pub fn format(&self, arguments: Arguments) -> Option<&'a str> {
        let mut text = String::new_in(self.arena);
        text.write_fmt(arguments).ok()?;
        Some(text.into_bump_str())
    }

    pub fn join(&self, parts: &[Ref<'a>]) -> Ref<'a> {
        self.node(Node::Sequence(self.arena.alloc_slice_copy(parts)))
    }

    pub fn wrap(&self, before: &'a str, node: Ref<'a>, after: &'a str) -> Ref<'a> {
        self.join(&[self.text(before), node, self.text(after)])
    }
}
