//! Writes the graph out as text, within the limits. Here template parameters get their arguments and packs expand.

use std::mem::replace;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::Dialect;
use super::declarators::Suffix;
use super::node::{NOTHING, Node, Parameter, Ref, Refs};
use crate::names::limits::{MAX_DEPTH, MAX_EXPANSION};

/// What template parameters stand for.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Outermost,
    /// A function template's arguments, whose own parameters belong to the outer scope.
    Function {
        arguments: Refs<'a>,
        outer: &'a Scope<'a>,
    },
    Closure {
        named: Refs<'a>,
    },
}

/// The progress of a pack expansion. Its length is known once the pattern has met a pack.
#[derive(Clone, Copy)]
struct Expanding {
    index: usize,
    length: Option<usize>,
}

pub struct Printer<'a> {
    pub text: String,
    pub dialect: Dialect,
    pub arena: &'a Bump,
    pub scope: Scope<'a>,
    /// The ends of the declarators that are open, innermost last.
    pub suffixes: Vec<Suffix<'a>>,
    /// Where each parameter was first printed behind a reference.
    pub first_scopes: FxHashMap<*const Node<'a>, Scope<'a>>,
    functions: &'a [Option<Refs<'a>>],
    expanding: Option<Expanding>,
    /// The length of the text when a list last ended in an empty pack.
    empty_pack_at: usize,
    depth: usize,
    budget: usize,
}

pub fn print<'a>(
    symbol: Ref<'a>,
    dialect: Dialect,
    functions: &'a [Option<Refs<'a>>],
    arena: &'a Bump,
) -> Option<String> {
    let mut printer = Printer {
        text: String::with_capacity(256),
        dialect,
        arena,
        functions,
        scope: Scope::Outermost,
        suffixes: Vec::new(),
        first_scopes: FxHashMap::default(),
        expanding: None,
        empty_pack_at: 0,
        depth: 0,
        budget: MAX_EXPANSION,
    };
    printer.print(symbol)?;
    Some(printer.text)
}

impl<'a> Printer<'a> {
    pub fn write(&mut self, text: &str) -> Option<()> {
        self.budget = self.budget.checked_sub(text.len().max(1))?;
        self.text.push_str(text);
        Some(())
    }

    pub fn print(&mut self, node: Ref<'a>) -> Option<()> {
        // Most nodes are plain text, and need none of the bookkeeping.
        if let Node::Text(text) | Node::Identifier(text) = node {
            return self.write(text);
        }
        let open = self.suffixes.len();
        self.begin(node)?;
        self.close_declarators(open)
    }

    /// Prints a node, but of a type only what comes before the declared name.
    pub fn begin(&mut self, node: Ref<'a>) -> Option<()> {
        self.descend(|it| match *node {
            Node::Text(text) | Node::Identifier(text) => it.write(text),
            Node::Sequence(parts) => it.sequence(parts),
            Node::List(items) | Node::Pack(items) => it.list(items),
            Node::Scoped(scope, name) => it.sequence(&[scope, &Node::Text("::"), name]),
            Node::Template(name, arguments) => it.template(name, arguments),
            Node::Module(inner) | Node::Operation(_, inner) => it.print(inner),
            Node::Function(function) => it.function(function),
            Node::Closure { named, signature } => it.in_scope(Scope::Closure { named }, |it| it.print(signature)),
            Node::Parameter(parameter) => it.with_argument(parameter, Self::begin),
            Node::Expansion { pattern, unexpanded } => it.expansion(pattern, unexpanded),
            Node::PackSize(pack) => it.pack_size(pack),
            Node::Qualified(inner, qualifiers) => it.qualified(inner, qualifiers),
            Node::Pointer(target) => it.pointer(target, "*"),
            Node::Reference { target, is_rvalue } => it.reference(target, is_rvalue),
            Node::MemberPointer { class, member } => it.member_pointer(class, member),
            Node::Array { element, bound } => it.array(element, bound),
            Node::FunctionType { returns, signature } => it.function_type(returns, signature),
        })
    }

    /// Takes a step one level down. Every cycle of calls passes through here.
    pub fn descend(&mut self, step: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.budget = self.budget.checked_sub(1).filter(|_| self.depth < MAX_DEPTH)?;
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    pub fn in_scope(&mut self, scope: Scope<'a>, step: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let outer = replace(&mut self.scope, scope);
        let result = step(self);
        self.scope = outer;
        result
    }

    /// Takes a step with what a template parameter stands for, in the scope that this comes from.
    pub fn with_argument(
        &mut self,
        parameter: Parameter,
        step: impl FnOnce(&mut Self, Ref<'a>) -> Option<()>,
    ) -> Option<()> {
        let Parameter { position, function } = parameter;
        // LLVM binds a parameter where it is mangled, also when a substitution repeats it in another function.
        let bound = self.functions.get(function).copied().flatten().filter(|_| self.dialect == Dialect::Llvm);
        let (argument, scope) = match (self.scope, bound) {
            (Scope::Outermost | Scope::Function { .. }, Some(arguments)) => {
                (self.current_element(arguments.get(position)?), self.scope)
            }
            (Scope::Outermost, None) => return None,
            (Scope::Function { arguments, outer }, None) => (self.current_element(arguments.get(position)?), *outer),
            (Scope::Closure { named }, _) => {
                (named.get(position).copied().unwrap_or_else(|| self.auto(position)), self.scope)
            }
        };
        self.in_scope(scope, |it| step(it, argument))
    }

    fn auto(&self, position: usize) -> Ref<'a> {
        let name = if self.dialect == Dialect::Llvm { "auto".to_owned() } else { format!("auto:{}", position + 1) };
        self.arena.alloc(Node::Text(self.arena.alloc_str(&name)))
    }

    fn current_element(&mut self, argument: Ref<'a>) -> Ref<'a> {
        let (Node::Pack(elements), Some(expanding)) = (argument, &mut self.expanding) else { return argument };
        expanding.length.get_or_insert(elements.len());
        elements.get(expanding.index).copied().unwrap_or(NOTHING)
    }

    fn sequence(&mut self, parts: &[Ref<'a>]) -> Option<()> {
        parts.iter().try_for_each(|part| self.print(part))
    }

    /// An empty pack gets no comma, except that GNU keeps one in the middle of a list.
    fn list(&mut self, items: Refs<'a>) -> Option<()> {
        let start = self.text.len();
        let mut end = start;
        for (index, item) in items.iter().enumerate() {
            if self.dialect == Dialect::Llvm {
                self.text.truncate(end);
            }
            if index > 0 && (self.dialect != Dialect::Llvm || end > start) {
                self.write(", ")?;
            }
            let before = self.text.len();
            self.print(item)?;
            if self.text.len() > before {
                end = self.text.len();
            }
        }
        if self.text.len() > end {
            self.text.truncate(end);
            self.empty_pack_at = end;
        }
        Some(())
    }

    fn template(&mut self, name: Ref<'a>, arguments: Refs<'a>) -> Option<()> {
        self.print(name)?;
        self.write(if self.text.ends_with('<') { " <" } else { "<" })?;
        self.list(arguments)?;
        let is_spaced = self.text.ends_with('>') && self.empty_pack_at != self.text.len();
        self.write(if is_spaced && self.dialect != Dialect::Llvm { " >" } else { ">" })
    }

    fn expansion(&mut self, pattern: Ref<'a>, unexpanded: Ref<'a>) -> Option<()> {
        let start = self.text.len();
        let length = self.element(pattern, 0)?;
        if length.unwrap_or(0) == 0 {
            self.text.truncate(start);
        }
        let Some(length) = length else { return self.print(unexpanded) };
        (1..length).try_for_each(|index| self.write(", ").and_then(|()| self.element(pattern, index)).map(drop))
    }

    /// Prints the pattern for one element, and gives the length of the pack in it, if there is one.
    fn element(&mut self, pattern: Ref<'a>, index: usize) -> Option<Option<usize>> {
        let outer = self.expanding.replace(Expanding { index, length: None });
        self.print(pattern)?;
        replace(&mut self.expanding, outer).map(|it| it.length)
    }

    fn pack_size(&mut self, items: Refs<'a>) -> Option<()> {
        let start = self.text.len();
        let mut size = 0;
        for item in items {
            size += match item {
                Node::Expansion { pattern, .. } => self.element(pattern, 0)?.unwrap_or(0),
                other => self.print(other).map(|()| 1)?,
            };
        }
        self.text.truncate(start);
        self.write(&size.to_string())
    }
}
