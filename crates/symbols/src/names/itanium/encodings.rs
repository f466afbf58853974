//! Whole symbols: functions, variables, and what the compiler makes for them.

use super::node::{Function, NOTHING, Name, NameKind, Node, Ref};
use super::parser::{Context, Parser};

const SPECIAL_NAMES: &[(&str, &str)] = &[
    ("TV", "vtable for $t"),
    ("TT", "VTT for $t"),
    ("TI", "typeinfo for $t"),
    ("TS", "typeinfo name for $t"),
    ("TF", "typeinfo fn for $t"),
    ("TH", "TLS init function for $n"),
    ("TW", "TLS wrapper function for $n"),
    ("TA", "template parameter object for $a"),
    ("GV", "guard variable for $n"),
    ("GA", "hidden alias for $c"),
    ("GI", "initializer for module $m"),
    ("GTt", "transaction clone for $c"),
    ("GTn", "non-transaction clone for $c"),
];

impl<'a> Parser<'a> {
    /// All that follows `_Z`.
    pub fn symbol(&mut self) -> Option<Ref<'a>> {
        let encoding = self.encoding()?;
        let suffix = match self.peek() {
            _ if self.rest.is_empty() => return Some(encoding),
            [b'.', _] if self.is_llvm() => self.wrap(" (", self.text(self.rest), ")"),
            _ => self.repeat(Self::clone_suffix, |it| it.rest.is_empty()).map(|it| self.node(Node::Sequence(it)))?,
        };
        Some(self.join(&[encoding, suffix]))
    }

    /// `.cold`, `.isra.0`: an optimiser's copy of a function.
    fn clone_suffix(&mut self) -> Option<Ref<'a>> {
        let start = self.rest;
        self.require(".")?;
        if self.take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').is_empty() {
            return None;
        }
        while matches!(self.peek(), [b'.', b'0'..=b'9']) {
            self.take(1)?;
            self.take_while(u8::is_ascii_alphanumeric);
        }
        Some(self.wrap(" [clone ", self.text(start.strip_suffix(self.rest)?), "]"))
    }

    pub fn encoding(&mut self) -> Option<Ref<'a>> {
        self.descend(|it| match it.peek() {
            [b'T' | b'G', _] => it.special_name(),
            _ => it.within(Context { function: it.functions.len(), ..Context::default() }, Self::named_entity),
        })
    }

    fn named_entity(&mut self) -> Option<Ref<'a>> {
        self.functions.push(None);
        let name = self.name()?;
        *self.functions.get_mut(self.context.function)? = name.arguments;
        match self.peek() {
            // GNU knows clones only of functions.
            [b'.', _] => self.require_llvm().map(|()| name.node),
            _ if self.at_end_of_encoding() => Some(name.node),
            _ => self.function(name),
        }
    }

    fn at_end_of_encoding(&self) -> bool {
        matches!(self.peek(), [0 | b'E' | b'.' | b'Q', _])
    }

    fn function(&mut self, name: Name<'a>) -> Option<Ref<'a>> {
        let attribute = if self.eat("Ua9enable_ifI") { self.read(" [enable_if:$A]")? } else { NOTHING };
        // Only templates can be overloaded on their return type, so only they have it mangled.
        let has_return_type = name.arguments.is_some() && name.kind == NameKind::Ordinary;
        let returns = if has_return_type { Some(self.type_()?) } else { None };
        let parameters = self.parameters(|it| it.at_end_of_encoding())?;
        let open = self.text(if name.has_explicit_object { "(this " } else { "(" });
        let constraint = self.requires_clause()?;
        let signature =
            self.join(&[open, parameters, &Node::Text(")"), self.text(name.qualifiers), attribute, constraint]);
        Some(self.node(Node::Function(self.arena.alloc(Function { name, returns, signature }))))
    }

    /// One type or more, where a lone `void` means none.
    pub fn parameters(&mut self, ends: impl Fn(&mut Self) -> bool) -> Option<Ref<'a>> {
        match self.repeat(Self::type_, ends)? {
            [] => None,
            [Node::Text("void")] => Some(NOTHING),
            types => Some(self.node(Node::List(types))),
        }
    }

    /// Empty if there is none.
    pub fn requires_clause(&mut self) -> Option<Ref<'a>> {
        if !self.is_llvm() || !self.eat("Q") {
            return Some(NOTHING);
        }
        self.within(Context { in_constraint: true, in_arguments: false, ..self.context }, |it| it.read(" requires $e"))
    }

    fn special_name(&mut self) -> Option<Ref<'a>> {
        if let Some(pattern) = self.eat_any(SPECIAL_NAMES) {
            return self.read(pattern);
        }
        if self.eat("GR") {
            let name = self.name()?.node;
            // The `_` that ends the number may have been read as part of a local name's discriminator.
            if !self.rest.is_empty() {
                self.index(36)?;
            }
            return Some(self.wrap("reference temporary for ", name, ""));
        }
        if self.eat("TC") {
            let derived = self.type_()?;
            self.offset()?;
            return self.read("construction vtable for $t-in-").map(|base| self.join(&[base, derived]));
        }
        self.require("T")?;
        self.thunk()
    }

    fn thunk(&mut self) -> Option<Ref<'a>> {
        let pattern = match self.peek() {
            [b'h', _] => "non-virtual thunk to $c",
            [b'v', _] => "virtual thunk to $c",
            _ => {
                self.require("c")?;
                self.call_offset()?;
                "covariant return thunk to $c"
            }
        };
        self.call_offset()?;
        self.read(pattern)
    }

    fn call_offset(&mut self) -> Option<()> {
        if !self.eat("h") {
            self.require("v")?;
            self.offset()?;
        }
        self.offset()
    }

    fn offset(&mut self) -> Option<()> {
        self.eat("n");
        self.digits();
        self.require("_")
    }
}
