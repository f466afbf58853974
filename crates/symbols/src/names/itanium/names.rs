//! Names and their components.

use super::node::{Function, NOTHING, Name, NameKind, Node, Ref};
use super::parser::Parser;

/// The code, the name, the name as the scope of its own constructor, and that constructor.
const ABBREVIATIONS: &[(&str, [&str; 3])] = &[
    ("Sa", ["std::allocator", "std::allocator", "allocator"]),
    ("Sb", ["std::basic_string", "std::basic_string", "basic_string"]),
    ("Ss", ["std::string", "std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "basic_string"]),
    ("Si", ["std::istream", "std::basic_istream<char, std::char_traits<char> >", "basic_istream"]),
    ("So", ["std::ostream", "std::basic_ostream<char, std::char_traits<char> >", "basic_ostream"]),
    ("Sd", ["std::iostream", "std::basic_iostream<char, std::char_traits<char> >", "basic_iostream"]),
];

const STD: Ref = &Node::Identifier("std");

impl<'a> Parser<'a> {
    pub fn name(&mut self) -> Option<Name<'a>> {
        if self.eat("N") {
            self.descend(Self::nested_name)
        } else if self.eat("Z") {
            self.descend(Self::local_name)
        } else {
            let scope = self.eat("St").then_some(STD);
            let known = if self.peek()[0] == b'S' { Some(self.substitution(false)?) } else { None };
            self.unscoped_name(scope, known)
        }
    }

    /// A name in no scope or directly in `std`. `known` is the substitution that it begins with, if any.
    pub fn unscoped_name(&mut self, scope: Option<Ref<'a>>, known: Option<Ref<'a>>) -> Option<Name<'a>> {
        if let Some(template) = known.filter(|it| !matches!(it, Node::Module(_))) {
            return self.instantiate(Name::new(template, NameKind::Ordinary));
        }
        let name = self.component(scope, known)?;
        if self.peek()[0] != b'I' {
            return Some(name);
        }
        self.remember(name.node);
        self.instantiate(name)
    }

    fn nested_name(&mut self) -> Option<Name<'a>> {
        let has_explicit_object = self.eat("H");
        let qualifiers = self.member_qualifiers()?;
        let mut name: Option<Name> = None;
        loop {
            let scope = name.map(|it| it.node);
            let ordinary = |node| Name::new(node, NameKind::Ordinary);
            let longer = match self.peek() {
                [b'I', _] => self.instantiate(name?)?,
                [b'T', _] if scope.is_none() => ordinary(self.template_parameter()?),
                [b'D', b't' | b'T'] if scope.is_none() => ordinary(self.decltype()?),
                [b'S', _] => match self.substitution(true)? {
                    module @ Node::Module(_) => self.component(scope, Some(module))?,
                    known if scope.is_none() => {
                        name = Some(ordinary(known));
                        continue;
                    }
                    _ => return None,
                },
                _ => self.component(scope, None)?,
            };
            // Marks a variable as the scope of a lambda in its initialiser.
            self.eat("M");
            if self.eat("E") {
                return Some(Name { qualifiers, has_explicit_object, ..longer });
            }
            self.remember(longer.node);
            name = Some(longer);
        }
    }

    fn member_qualifiers(&mut self) -> Option<&'a str> {
        let cv = self.cv_qualifiers();
        match self.eat_any(&[("R", "&"), ("O", "&&")]) {
            Some(reference) => self.format(format_args!("{cv} {reference}")),
            None => Some(cv),
        }
    }

    /// Something declared inside a function.
    fn local_name(&mut self) -> Option<Name<'a>> {
        let mut scope = match self.encoding()? {
            Node::Function(function) if !self.is_llvm() => {
                self.node(Node::Function(self.arena.alloc(Function { returns: None, ..**function })))
            }
            other => other,
        };
        self.require("E")?;
        if self.eat("d") {
            let number = self.index(10)? + 1;
            scope = self.wrap("", scope, self.format(format_args!("::{{default arg#{number}}}"))?);
        }
        let name =
            if self.eat("s") { Name::new(self.text("string literal"), NameKind::Ordinary) } else { self.name()? };
        self.discriminator();
        Some(Name { node: self.join(&[scope, &Node::Text("::"), name.node]), ..name })
    }

    /// Tells apart locals of one name, and is not printed.
    fn discriminator(&mut self) {
        if self.eat("__") {
            self.digits();
            self.eat("_");
        } else if matches!(self.peek(), [b'_', b'0'..=b'9']) {
            self.take(2);
        }
    }

    /// One more component in the scope, with its module and ABI tags.
    pub fn component(&mut self, scope: Option<Ref<'a>>, module: Option<Ref<'a>>) -> Option<Name<'a>> {
        let module = self.module(module)?;
        let is_friend = scope.is_some() && self.eat("F");
        let Name { mut node, kind, .. } = self.unqualified_name()?;
        if let Some(module) = module {
            node = self.join(&[node, &Node::Text("@"), module]);
        }
        while self.peek()[0] == b'B' {
            node = self.abi_tag(node)?;
        }
        if is_friend {
            node = self.wrap(self.spelling("", "friend "), node, self.spelling("[friend]", ""));
        }
        Some(Name::new(scope.map_or(node, |scope| self.node(Node::Scoped(scope, node))), kind))
    }

    /// Extends the module by the parts that come next, if any.
    pub fn module(&mut self, mut module: Option<Ref<'a>>) -> Option<Option<Ref<'a>>> {
        while self.eat("W") {
            let separator = if self.eat("P") { ":" } else { module.map_or("", |_| ".") };
            let part = self.source_name()?;
            let name = self.join(&[module.unwrap_or(NOTHING), self.text(separator), self.text(part)]);
            module = Some(self.remember(self.node(Node::Module(name))));
        }
        Some(module)
    }

    fn unqualified_name(&mut self) -> Option<Name<'a>> {
        let node = match self.peek() {
            [b'0'..=b'9', _] => self.identifier()?,
            [b'C', _] | [b'D', b'0'..=b'5'] => return Some(Name::new(self.structor()?, NameKind::Structor)),
            [b'a'..=b'z', _] => return self.operator_name(),
            // Internal linkage.
            _ if self.eat("L") => {
                let name = self.descend(Self::unqualified_name)?;
                self.discriminator();
                return Some(name);
            }
            _ if self.eat("DC") => {
                let bindings = self.list(Self::identifier)?;
                self.wrap("[", bindings, "]")
            }
            _ if self.eat("Ul") => self.descend(Self::closure)?,
            _ if self.eat("Ut") => self.numbered("unnamed type", "unnamed", NOTHING)?,
            _ => return None,
        };
        Some(Name::new(node, NameKind::Ordinary))
    }

    fn structor(&mut self) -> Option<Ref<'a>> {
        let (prefix, inherits) = self.eat_any(&[("CI", ("", true)), ("C", ("", false)), ("D", ("~", false))])?;
        self.take(1).filter(|variant| ("0"..="5").contains(variant))?;
        let own_class = self.class_name;
        if inherits {
            self.type_()?;
        }
        Some(self.wrap(prefix, self.text(self.spelling(self.class_name, own_class)?), ""))
    }

    /// An entity that has a number for a name: `{lambda(int)#2}`, which LLVM calls `'lambda0'(int)`.
    pub fn numbered(&mut self, gnu_kind: &str, llvm_kind: &str, signature: Ref<'a>) -> Option<Ref<'a>> {
        if self.is_llvm() {
            let digits = self.digits();
            self.require("_")?;
            return Some(self.wrap(self.format(format_args!("'{llvm_kind}{digits}'"))?, signature, ""));
        }
        let number = self.index(10)? + 1;
        Some(self.wrap(
            self.format(format_args!("{{{gnu_kind}"))?,
            signature,
            self.format(format_args!("#{number}}}"))?,
        ))
    }

    pub fn identifier(&mut self) -> Option<Ref<'a>> {
        let name = self.source_name()?;
        let name = if name.starts_with("_GLOBAL__N") { "(anonymous namespace)" } else { name };
        self.class_name = Some(name);
        Some(self.node(Node::Identifier(name)))
    }

    pub fn source_name(&mut self) -> Option<&'a str> {
        let length = self.digits().parse().ok().filter(|length| *length > 0)?;
        self.take(length)
    }

    pub fn substitution(&mut self, is_scope: bool) -> Option<Ref<'a>> {
        if !self.peek()[1].is_ascii_lowercase() {
            self.require("S")?;
            let index = self.index(36)?;
            return self.substitutions.get(index).copied();
        }
        if self.eat("St") {
            return Some(STD);
        }
        let [short, full, constructor] = self.eat_any(ABBREVIATIONS)?;
        self.class_name = Some(constructor);
        let mut node = self.text(if is_scope && matches!(self.peek(), [b'C' | b'D', _]) { full } else { short });
        while self.peek()[0] == b'B' {
            node = self.abi_tag(node)?;
            self.remember(node);
        }
        Some(node)
    }

    fn abi_tag(&mut self, name: Ref<'a>) -> Option<Ref<'a>> {
        self.require("B")?;
        let tag = self.source_name()?;
        Some(self.join(&[name, self.wrap("[abi:", self.text(tag), "]")]))
    }
}
