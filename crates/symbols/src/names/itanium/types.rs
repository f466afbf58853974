//! Types. Each is remembered for substitution, except a built-in one and one that is a substitution already.

use super::node::{NOTHING, Node, Ref};
use super::parser::{Context, Parser};

const TWO_LETTER_BUILTINS: &[(&str, &str)] = &[
    ("Da", "auto"),
    ("Dc", "decltype(auto)"),
    ("Dd", "decimal64"),
    ("De", "decimal128"),
    ("Df", "decimal32"),
    ("Dh", "half"),
    ("Di", "char32_t"),
    ("Ds", "char16_t"),
    ("Du", "char8_t"),
    ("DF16b", "std::bfloat16_t"),
];

/// Each before its own prefixes.
const CV_QUALIFIERS: &[(&str, &str)] = &[
    ("K", " const"),
    ("VK", " const volatile"),
    ("V", " volatile"),
    ("rVK", " const volatile restrict"),
    ("rV", " volatile restrict"),
    ("rK", " const restrict"),
    ("r", " restrict"),
];

const PATTERNS: &[(&str, &str)] = &[
    ("C", "$t _Complex"),
    ("G", "$t _Imaginary"),
    ("Dk", "$n auto"),
    ("DK", "$n decltype(auto)"),
    ("Ts", "struct $n"),
    ("Tu", "union $n"),
    ("Te", "enum $n"),
];

fn one_letter_builtin(code: u8) -> Option<&'static str> {
    Some(match code {
        b'a' => "signed char",
        b'b' => "bool",
        b'c' => "char",
        b'd' => "double",
        b'e' => "long double",
        b'f' => "float",
        b'g' => "__float128",
        b'h' => "unsigned char",
        b'i' => "int",
        b'j' => "unsigned int",
        b'l' => "long",
        b'm' => "unsigned long",
        b'n' => "__int128",
        b'o' => "unsigned __int128",
        b's' => "short",
        b't' => "unsigned short",
        b'v' => "void",
        b'w' => "wchar_t",
        b'x' => "long long",
        b'y' => "unsigned long long",
        b'z' => "...",
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    pub fn type_(&mut self) -> Option<Ref<'a>> {
        if let Some(builtin) = self.builtin() {
            return Some(self.text(builtin));
        }
        let node = match self.peek() {
            [b'S', second] if second != b't' => {
                let known = self.substitution(false)?;
                if !matches!(known, Node::Module(_)) && !self.arguments_follow(known) {
                    return Some(known);
                }
                self.descend(|it| it.unscoped_name(None, Some(known)))?.node
            }
            [b'N' | b'Z' | b'S' | b'W' | b'L' | b'0'..=b'9', _] | [b'U', b'l' | b't'] => self.descend(Self::name)?.node,
            [b'D', b'F' | b'B' | b'U'] => return self.descend(Self::sized_builtin),
            _ => self.descend(Self::compound_type)?,
        };
        Some(self.remember(node))
    }

    fn builtin(&mut self) -> Option<&'static str> {
        match self.peek() {
            [b'D', b'n'] => self.take(2).map(|_| self.spelling("decltype(nullptr)", "std::nullptr_t")),
            [b'D', _] => self.eat_any(TWO_LETTER_BUILTINS),
            [code, _] => one_letter_builtin(code).filter(|_| self.take(1).is_some()),
        }
    }

    fn sized_builtin(&mut self) -> Option<Ref<'a>> {
        let (before, after) =
            self.eat_any(&[("DF", ("_Float", "")), ("DB", ("_BitInt(", ")")), ("DU", ("unsigned _BitInt(", ")"))])?;
        let bits = self.dimension()?;
        let extended = self.eat_any(&[("_", after), ("x", "x")])?;
        Some(self.wrap(before, bits, extended))
    }

    fn compound_type(&mut self) -> Option<Ref<'a>> {
        if let Some(pattern) = self.eat_any(PATTERNS) {
            return self.read(pattern);
        }
        let node = match self.peek() {
            [b'r' | b'V' | b'K', _] => return self.qualified_type(),
            [b'T', _] => return self.parameter_type(),
            [b'D', b't' | b'T'] => return self.decltype(),
            _ if self.at_function_type() => return self.function_type(""),
            _ if self.eat("P") => Node::Pointer(self.type_()?),
            _ if self.eat("R") => Node::Reference { target: self.type_()?, is_rvalue: false },
            _ if self.eat("O") => Node::Reference { target: self.type_()?, is_rvalue: true },
            _ if self.eat("M") => Node::MemberPointer { class: self.type_()?, member: self.type_()? },
            _ if self.eat("A") => {
                Node::Array { bound: self.dimension().filter(|_| self.eat("_"))?, element: self.type_()? }
            }
            _ if self.eat("Dp") => return self.type_().map(|pattern| self.expansion(pattern)),
            _ => return self.vendor_type(),
        };
        Some(self.node(node))
    }

    fn parameter_type(&mut self) -> Option<Ref<'a>> {
        let parameter = self.template_parameter()?;
        if !self.arguments_follow(parameter) {
            return Some(parameter);
        }
        self.remember(parameter);
        self.with_arguments(parameter)
    }

    fn arguments_follow(&self, template: Ref) -> bool {
        self.peek()[0] == b'I' && !(self.context.in_conversion && matches!(template, Node::Parameter(_)))
    }

    pub fn cv_qualifiers(&mut self) -> &'static str {
        self.eat_any(CV_QUALIFIERS).unwrap_or_default()
    }

    fn qualified_type(&mut self) -> Option<Ref<'a>> {
        let qualifiers = self.cv_qualifiers();
        if self.at_function_type() {
            return self.function_type(qualifiers);
        }
        let inner = self.type_()?;
        Some(self.node(Node::Qualified(inner, qualifiers)))
    }

    fn at_function_type(&self) -> bool {
        matches!(self.peek(), [b'F', _] | [b'D', b'o' | b'O' | b'w' | b'x'])
    }

    fn function_type(&mut self, qualifiers: &'a str) -> Option<Ref<'a>> {
        let exceptions = match self.eat_any(&[("Do", " noexcept"), ("Dw", " throw($T)")]) {
            Some(pattern) => self.read(pattern)?,
            None if self.eat("DO") => self.read_closed(" noexcept($e)")?,
            None => NOTHING,
        };
        let safety = if self.eat("Dx") { " transaction_safe" } else { "" };
        self.require("F")?;
        // `extern "C"`
        self.eat("Y");
        let returns = self.type_()?;
        let parameters = self.parameters(|it| matches!(it.peek(), [b'E', _] | [b'R' | b'O', b'E']))?;
        let reference = self.eat_any(&[("E", ""), ("RE", " &"), ("OE", " &&")]).map(|it| self.text(it))?;
        let qualifiers = self.text(qualifiers);
        let trailer = self.spelling([exceptions, qualifiers, reference], [qualifiers, reference, exceptions]);
        let signature = self.join(&[self.wrap("(", parameters, ")"), self.text(safety), self.join(&trailer)]);
        Some(self.node(Node::FunctionType { returns, signature }))
    }

    pub fn decltype(&mut self) -> Option<Ref<'a>> {
        self.take(2)?;
        let pattern = self.spelling("decltype ($e)", "decltype($e)");
        self.within(Context { in_arguments: false, ..self.context }, |it| it.read_closed(pattern))
    }

    /// A number, an expression or nothing.
    fn dimension(&mut self) -> Option<Ref<'a>> {
        if !matches!(self.peek(), [b'_' | b'0'..=b'9', _]) {
            return self.expression();
        }
        let digits = self.digits();
        Some(self.text(digits))
    }

    /// Vectors, a compiler's own types and traits (`u`), and its own qualifiers (`U`), such as address spaces.
    fn vendor_type(&mut self) -> Option<Ref<'a>> {
        if self.eat("Dv") {
            self.eat("_");
            let length = self.dimension().filter(|_| self.eat("_"))?;
            let (open, close) = self.spelling((" __vector(", ")"), (" vector[", "]"));
            return self.type_().map(|element| self.join(&[element, self.wrap(open, length, close)]));
        }
        let is_qualifier = self.eat_any(&[("U", true), ("u", false)])?;
        let name = self.source_name().map(|name| self.text(name))?;
        if is_qualifier {
            let qualifier = self.with_arguments(name)?;
            return self.read("$t ").map(|qualified| self.join(&[qualified, qualifier]));
        }
        if self.peek()[0] == b'I' {
            self.require_llvm()?;
            self.require("I")?;
            return self.read("($A)").map(|arguments| self.join(&[name, arguments]));
        }
        Some(name)
    }
}
