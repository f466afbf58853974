//! What the parser hands to the printer. Whatever always prints the same way is only text and sequences.

use super::operators::Precedence;

pub type Ref<'a> = &'a Node<'a>;
pub type Refs<'a> = &'a [Ref<'a>];

pub const NOTHING: Ref = &Node::Text("");

pub enum Node<'a> {
    Text(&'a str),
    Identifier(&'a str),
    Sequence(Refs<'a>),
    /// Items with commas between them.
    List(Refs<'a>),
    /// `scope::name`
    Scoped(Ref<'a>, Ref<'a>),
    /// `name<arguments>`
    Template(Ref<'a>, Refs<'a>),
    /// The name of a C++20 module, which a substitution may repeat before another name.
    Module(Ref<'a>),
    Function(&'a Function<'a>),
    /// A lambda's signature, in which template parameters are its own: the named ones, then its `auto`s.
    Closure {
        named: Refs<'a>,
        signature: Ref<'a>,
    },
    /// An expression, with what decides on parentheses around it.
    Operation(Precedence, Ref<'a>),

    Parameter(Parameter),
    /// The arguments that a variadic parameter stands for.
    Pack(Refs<'a>),
    /// `pattern...`: the pattern once for each element of the pack in it, or `unexpanded` if it has none.
    Expansion {
        pattern: Ref<'a>,
        unexpanded: Ref<'a>,
    },
    /// `sizeof...`, which GNU prints as a number.
    PackSize(Refs<'a>),

    /// A type and a word after it, such as ` const`.
    Qualified(Ref<'a>, &'a str),
    Pointer(Ref<'a>),
    Reference {
        target: Ref<'a>,
        is_rvalue: bool,
    },
    MemberPointer {
        class: Ref<'a>,
        member: Ref<'a>,
    },
    Array {
        element: Ref<'a>,
        bound: Ref<'a>,
    },
    FunctionType {
        returns: Ref<'a>,
        signature: Ref<'a>,
    },
}

/// A template parameter.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub position: usize,
    /// The function in whose mangling it stands, counted in the order in which they begin.
    pub function: usize,
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub name: Name<'a>,
    pub returns: Option<Ref<'a>>,
    /// The parameter list and all that follows it.
    pub signature: Ref<'a>,
}

/// A name, with what it tells about the function that it may belong to.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub node: Ref<'a>,
    pub kind: NameKind,
    /// The template arguments of the last component.
    pub arguments: Option<Refs<'a>>,
    /// Those of a member function: ` const &`.
    pub qualifiers: &'a str,
    /// The first parameter is declared with `this`.
    pub has_explicit_object: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    Ordinary,
    /// A constructor or destructor.
    Structor,
    Conversion,
}

impl<'a> Name<'a> {
    pub fn new(node: Ref<'a>, kind: NameKind) -> Self {
        Self { node, kind, arguments: None, qualifiers: "", has_explicit_object: false }
    }
}

impl Function<'_> {
    /// GNU prints the address of such a function without its signature.
    pub fn is_plain_member(&self) -> bool {
        matches!(self.name.node, Node::Scoped(..)) && self.name.qualifiers.is_empty()
    }
}
