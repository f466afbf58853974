//! Operators, which name functions and also make up expressions.

use super::node::{Name, NameKind};
use super::parser::{Context, Parser};
use Precedence::*;

/// From the tightest binding to the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Precedence {
    /// What even GNU, which brackets nearly every operand, leaves bare.
    Atom,
    Primary,
    Postfix,
    Unary,
    Cast,
    MemberPointer,
    Product,
    Sum,
    Shift,
    ThreeWay,
    Relation,
    Equality,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
    Conditional,
    Assignment,
    Comma,
}

/// Those that bind looser than `Unary` are binary.
const OPERATORS: &[(&str, (&str, Precedence))] = &[
    ("cl", ("()", Postfix)),
    ("ix", ("[]", Postfix)),
    ("pt", ("->", Postfix)),
    ("pp", ("++", Postfix)),
    ("mm", ("--", Postfix)),
    ("nw", (" new", Unary)),
    ("na", (" new[]", Unary)),
    ("dl", (" delete", Unary)),
    ("da", (" delete[]", Unary)),
    ("aw", (" co_await", Unary)),
    ("ps", ("+", Unary)),
    ("ng", ("-", Unary)),
    ("ad", ("&", Unary)),
    ("de", ("*", Unary)),
    ("co", ("~", Unary)),
    ("nt", ("!", Unary)),
    ("ds", (".*", MemberPointer)),
    ("pm", ("->*", MemberPointer)),
    ("ml", ("*", Product)),
    ("dv", ("/", Product)),
    ("rm", ("%", Product)),
    ("pl", ("+", Sum)),
    ("mi", ("-", Sum)),
    ("ls", ("<<", Shift)),
    ("rs", (">>", Shift)),
    ("ss", ("<=>", ThreeWay)),
    ("lt", ("<", Relation)),
    ("gt", (">", Relation)),
    ("le", ("<=", Relation)),
    ("ge", (">=", Relation)),
    ("eq", ("==", Equality)),
    ("ne", ("!=", Equality)),
    ("an", ("&", BitAnd)),
    ("eo", ("^", BitXor)),
    ("or", ("|", BitOr)),
    ("aa", ("&&", And)),
    ("oo", ("||", Or)),
    ("aS", ("=", Assignment)),
    ("pL", ("+=", Assignment)),
    ("mI", ("-=", Assignment)),
    ("mL", ("*=", Assignment)),
    ("dV", ("/=", Assignment)),
    ("rM", ("%=", Assignment)),
    ("aN", ("&=", Assignment)),
    ("oR", ("|=", Assignment)),
    ("eO", ("^=", Assignment)),
    ("lS", ("<<=", Assignment)),
    ("rS", (">>=", Assignment)),
    ("cm", (",", Comma)),
];

impl<'a> Parser<'a> {
    pub fn operator(&mut self) -> Option<(&'static str, Precedence)> {
        self.eat_any(OPERATORS)
    }

    pub fn operator_name(&mut self) -> Option<Name<'a>> {
        if self.eat("cv") {
            let node = self.within(Context { in_conversion: true, ..self.context }, |it| it.read("operator $t"))?;
            return Some(Name::new(node, NameKind::Conversion));
        }
        let node = if self.eat("li") {
            self.read("operator\"\" $i")?
        } else {
            let (symbol, _) = self.operator()?;
            self.wrap("operator", self.text(symbol), "")
        };
        Some(Name::new(node, NameKind::Ordinary))
    }
}
