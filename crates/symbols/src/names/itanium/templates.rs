//! Template arguments and parameters, and lambdas, which may declare their own.

use bumpalo::collections::Vec;

use super::node::{NOTHING, Name, Node, Parameter, Ref, Refs};
use super::parser::{Context, Parser};

/// A template parameter's declaration, without its name.
struct Declaration<'a> {
    kind: Ref<'a>,
    /// `T` for a type, `N` for a value, `TT` for a template: the stem of the name that it is given.
    stem: &'static str,
}

impl<'a> Parser<'a> {
    /// Applies the template arguments that come next.
    pub fn instantiate(&mut self, template: Name<'a>) -> Option<Name<'a>> {
        let arguments = self.template_arguments()?;
        let node = self.node(Node::Template(template.node, arguments));
        Some(Name { node, arguments: Some(arguments), ..template })
    }

    /// Applies template arguments, if any come next.
    pub fn with_arguments(&mut self, name: Ref<'a>) -> Option<Ref<'a>> {
        if self.peek()[0] != b'I' {
            return Some(name);
        }
        let arguments = self.template_arguments()?;
        Some(self.node(Node::Template(name, arguments)))
    }

    fn template_arguments(&mut self) -> Option<Refs<'a>> {
        self.require("I")?;
        let class_name = self.class_name;
        let context = Context { in_arguments: true, in_conversion: false, ..self.context };
        let arguments =
            self.within(context, |it| it.repeat(Self::template_argument, |it| matches!(it.peek(), [b'E' | b'Q', _])))?;
        // No linker prints the clause of a template head.
        self.requires_clause()?;
        self.require("E")?;
        self.class_name = class_name;
        Some(arguments)
    }

    pub fn template_argument(&mut self) -> Option<Ref<'a>> {
        // Clang puts the parameter's declaration first where overloads could differ in nothing else.
        if self.is_llvm() && self.at_declaration() {
            self.declaration()?;
        }
        match self.peek() {
            [b'L', _] => self.expression(),
            [b'X', _] => {
                self.take(1)?;
                self.expression().filter(|_| self.eat("E"))
            }
            // Old versions of g++ open a pack with `I`.
            [b'J' | b'I', _] => {
                self.take(1)?;
                let elements = self.descend(|it| it.repeat(Self::template_argument, |it| it.eat("E")))?;
                Some(self.node(Node::Pack(elements)))
            }
            _ => self.type_(),
        }
    }

    pub fn template_parameter(&mut self) -> Option<Ref<'a>> {
        let start = self.rest;
        self.require("T")?;
        let has_level = self.eat("L");
        if has_level {
            self.require_llvm()?;
            self.index(10)?;
        }
        let position = self.index(10)?;
        if has_level || self.context.in_constraint {
            // The arguments of enclosing templates are not all in the name, so lld prints the code: `T0`.
            return Some(self.text(start.strip_suffix(self.rest)?.strip_suffix('_')?));
        }
        Some(self.node(Node::Parameter(Parameter { position, function: self.context.function })))
    }

    /// A lambda's type, after `Ul`.
    pub fn closure(&mut self) -> Option<Ref<'a>> {
        let (head, named) = self.template_head()?;
        let head_constraint = self.requires_clause()?;
        let parameters = self.parameters(|it| matches!(it.peek(), [b'E' | b'Q', _]))?;
        let constraint = self.requires_clause()?;
        self.require("E")?;
        let signature = self.join(&[head, head_constraint, self.wrap("(", parameters, ")"), constraint]);
        self.numbered("lambda", "lambda", self.node(Node::Closure { named, signature }))
    }

    /// The declarations that come next as `<typename $T0, int $N1>`, and the names made up for them.
    fn template_head(&mut self) -> Option<(Ref<'a>, Refs<'a>)> {
        let mut declarations = Vec::new_in(self.arena);
        let mut names = Vec::new_in(self.arena);
        while self.at_declaration() {
            let Declaration { kind, stem } = self.declaration()?;
            let name = self.text(match self.spelling(Some(names.len()), names.len().checked_sub(1)) {
                Some(number) => self.format(format_args!("${stem}{number}"))?,
                None => self.format(format_args!("${stem}"))?,
            });
            declarations.push(self.join(&[kind, &Node::Text(" "), name]));
            names.push(name);
        }
        let head =
            if names.is_empty() { NOTHING } else { self.node(Node::Template(NOTHING, declarations.into_bump_slice())) };
        Some((head, names.into_bump_slice()))
    }

    fn at_declaration(&self) -> bool {
        matches!(self.peek(), [b'T', b'y' | b'k' | b'n' | b't' | b'p'])
    }

    fn declaration(&mut self) -> Option<Declaration<'a>> {
        let (kind, stem) = match self.take(2)? {
            "Ty" => (self.text("typename"), "T"),
            "Tk" if self.is_llvm() => (self.descend(Self::name)?.node, "T"),
            "Tn" => (self.type_()?, "N"),
            "Tt" => {
                let (head, _) = self.descend(Self::template_head)?;
                self.requires_clause()?;
                self.require("E")?;
                (self.wrap("template", head, self.spelling(" class", " typename")), "TT")
            }
            "Tp" => {
                let element = self.descend(Self::declaration)?;
                return Some(Declaration { kind: self.wrap("", element.kind, "..."), ..element });
            }
            _ => return None,
        };
        Some(Declaration { kind, stem })
    }
}
