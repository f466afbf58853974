//! The leaves of an expression: literals, function parameters, and names that depend on a template parameter.

use super::Dialect;
use super::node::{Node, Ref};
use super::operators::Precedence;
use super::parser::Parser;

const CONSTANTS: &[(&str, &str)] = &[("b0E", "false"), ("b1E", "true")];

/// The types whose literals are written with a suffix. All others get a cast.
const INTEGER_SUFFIXES: &[(&str, &str)] = &[("i", ""), ("j", "u"), ("l", "l"), ("m", "ul"), ("x", "ll"), ("y", "ull")];

impl<'a> Parser<'a> {
    pub fn literal(&mut self) -> Option<Ref<'a>> {
        self.require("L")?;
        if let Some(constant) = self.eat_any(CONSTANTS) {
            return Some(self.text(constant));
        }
        if self.is_llvm() && (self.eat("DnE") || self.eat("Dn0E")) {
            return Some(self.text("nullptr"));
        }
        // Old versions of g++ leave out the underscore.
        let literal = if self.eat("_Z") || self.eat("Z") { self.encoding()? } else { self.typed_value()? };
        self.require("E")?;
        Some(literal)
    }

    fn typed_value(&mut self) -> Option<Ref<'a>> {
        if let Some(suffix) = self.eat_any(INTEGER_SUFFIXES) {
            return self.value().map(|value| self.wrap("", value, suffix));
        }
        let is_floating = matches!(self.peek(), [b'd'..=b'g', _]);
        let of_type = self.type_()?;
        if self.peek()[0] == b'E' {
            // A string literal has only its type mangled.
            return Some(if matches!(of_type, Node::Array { .. }) {
                self.wrap("\"<", of_type, ">\"")
            } else {
                of_type
            });
        }
        let value = self.value()?;
        Some(self.join(&[self.wrap("(", of_type, ")"), if is_floating { self.wrap("[", value, "]") } else { value }]))
    }

    /// A decimal integer, or the bits of a floating-point number in hexadecimal.
    fn value(&mut self) -> Option<Ref<'a>> {
        let sign = if self.eat("n") { "-" } else { "" };
        let digits = self.take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'_'));
        (!digits.is_empty()).then(|| self.wrap(sign, self.text(digits), ""))
    }

    pub fn function_parameter(&mut self) -> Option<Ref<'a>> {
        if self.take(2)? == "fL" {
            self.require_llvm()?;
            self.digits();
            self.require("p")?;
        }
        self.cv_qualifiers();
        let name = if self.is_llvm() {
            let digits = self.digits();
            self.require("_")?;
            self.format(format_args!("fp{digits}"))?
        } else {
            let number = self.index(10)? + 1;
            self.format(format_args!("{{parm#{number}}}"))?
        };
        Some(self.operation(Precedence::Atom, self.text(name)))
    }

    pub fn unresolved_name(&mut self) -> Option<Ref<'a>> {
        let scope = if self.eat("sr") { Some(self.unresolved_scope()?) } else { None };
        if self.eat("dn") {
            let class = if self.peek()[0].is_ascii_digit() { self.unresolved_component(None)? } else { self.type_()? };
            let destructor = self.wrap("~", class, "");
            return Some(scope.map_or(destructor, |scope| self.node(Node::Scoped(scope, destructor))));
        }
        self.eat("on");
        self.unresolved_component(scope)
    }

    /// g++ writes the scope as a type, whose parts count as substitutions. Clang writes components that do not.
    fn unresolved_scope(&mut self) -> Option<Ref<'a>> {
        let mut scope = match self.peek() {
            [b'0'..=b'9', _] if self.dialect != Dialect::GnuUnterminatedScopes => self.unresolved_component(None)?,
            [b'N', _] if self.is_llvm() => {
                self.take(1)?;
                self.type_()?
            }
            _ => return self.type_(),
        };
        while !self.eat("E") {
            scope = self.unresolved_component(Some(scope))?;
        }
        Some(scope)
    }

    fn unresolved_component(&mut self, scope: Option<Ref<'a>>) -> Option<Ref<'a>> {
        let name = self.component(scope, None)?;
        self.with_arguments(name.node)
    }
}
