//! Types that print around what they declare, as in `void (*(&name)[3])(int)`.
//!
//! Each prints its left part and stacks its right part, so the right parts come out in the opposite order.

use super::Dialect;
use super::node::{Function, NameKind, Node, Ref};
use super::printer::{Printer, Scope};

#[derive(Clone, Copy)]
pub enum Suffix<'a> {
    Parenthesis,
    Bound(Ref<'a>, Scope<'a>),
    Signature(Ref<'a>, Scope<'a>),
}

impl<'a> Printer<'a> {
    /// Prints the stacked suffixes until `open` are left.
    pub fn close_declarators(&mut self, open: usize) -> Option<()> {
        while self.suffixes.len() > open {
            match self.suffixes.pop()? {
                Suffix::Parenthesis => self.write(")")?,
                Suffix::Signature(signature, scope) => self.in_scope(scope, |it| it.print(signature))?,
                Suffix::Bound(bound, scope) => {
                    self.write(if self.text.ends_with(']') { "[" } else { " [" })?;
                    self.in_scope(scope, |it| it.print(bound))?;
                    self.write("]")?;
                }
            }
        }
        Some(())
    }

    pub fn function(&mut self, function: &Function<'a>) -> Option<()> {
        let Function { name, returns, signature } = *function;
        let outer = self.scope;
        let inner = match (name.arguments, outer) {
            (None, _) | (_, Scope::Closure { .. }) => outer,
            (Some(arguments), _) => Scope::Function { arguments, outer: self.arena.alloc(outer) },
        };
        let open = self.suffixes.len();
        if let Some(returns) = returns {
            self.in_scope(inner, |it| it.return_type(returns))?;
        }
        // In `operator T<int>`, the parameter comes before its argument.
        self.in_scope(if name.kind == NameKind::Conversion { inner } else { outer }, |it| it.print(name.node))?;
        self.suffixes.push(Suffix::Signature(signature, inner));
        self.close_declarators(open)
    }

    pub fn function_type(&mut self, returns: Ref<'a>, signature: Ref<'a>) -> Option<()> {
        self.return_type(returns)?;
        self.suffixes.push(Suffix::Signature(signature, self.scope));
        Some(())
    }

    fn return_type(&mut self, returns: Ref<'a>) -> Option<()> {
        let open = self.suffixes.len();
        self.begin(returns)?;
        self.write(if self.suffixes.len() == open { " " } else { "" })
    }

    pub fn array(&mut self, element: Ref<'a>, bound: Ref<'a>) -> Option<()> {
        self.begin(element)?;
        self.suffixes.push(Suffix::Bound(bound, self.scope));
        Some(())
    }

    pub fn qualified(&mut self, inner: Ref<'a>, qualifiers: &str) -> Option<()> {
        self.begin(inner)?;
        // `T const` where T is constant already.
        let is_repeated = self.dialect != Dialect::Llvm && self.text.ends_with(qualifiers);
        self.write(if is_repeated { "" } else { qualifiers })
    }

    pub fn pointer(&mut self, target: Ref<'a>, sigil: &str) -> Option<()> {
        self.pointee(target)?;
        self.write(sigil)
    }

    pub fn member_pointer(&mut self, class: Ref<'a>, member: Ref<'a>) -> Option<()> {
        self.pointee(member)?;
        self.write(if self.text.ends_with('(') { "" } else { " " })?;
        self.print(class)?;
        self.write("::*")
    }

    /// Begins what is pointed to, and opens the parenthesis that a function or an array needs.
    fn pointee(&mut self, target: Ref<'a>) -> Option<()> {
        let open = self.suffixes.len();
        self.begin(target)?;
        let parenthesis = match self.suffixes.get(open..)?.last() {
            Some(Suffix::Signature(..)) if self.text.ends_with([' ', '*']) => "(",
            Some(Suffix::Signature(..) | Suffix::Bound(..)) => " (",
            Some(Suffix::Parenthesis) | None => return Some(()),
        };
        self.suffixes.push(Suffix::Parenthesis);
        self.write(parenthesis)
    }

    pub fn reference(&mut self, target: Ref<'a>, is_rvalue: bool) -> Option<()> {
        // GNU binds a `T&` that a substitution repeats in another function to the first one's argument. That is not
        // what the compiler meant, but it is what the log says.
        let scope = match (target, self.scope) {
            (Node::Parameter(_), Scope::Function { .. }) => *self.first_scopes.entry(target).or_insert(self.scope),
            _ => self.scope,
        };
        self.in_scope(scope, |it| it.collapsed_reference(target, is_rvalue))
    }

    /// A reference to a reference is one reference, and an rvalue reference only if both are.
    fn collapsed_reference(&mut self, target: Ref<'a>, is_rvalue: bool) -> Option<()> {
        self.descend(|it| match *target {
            Node::Parameter(parameter) => {
                it.with_argument(parameter, |it, argument| it.collapsed_reference(argument, is_rvalue))
            }
            Node::Reference { target, is_rvalue: inner } => it.collapsed_reference(target, is_rvalue && inner),
            _ => it.pointer(target, if is_rvalue { "&&" } else { "&" }),
        })
    }
}
