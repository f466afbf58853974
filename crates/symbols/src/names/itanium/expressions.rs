//! Expressions, in prefix order: `plT_Li1E` is `T + 1`. They occur in template arguments, `decltype` and constraints.

use super::node::{NOTHING, Node, Ref};
use super::operators::Precedence::{self, *};
use super::parser::Parser;

/// The expressions that are one pattern, as GNU and as LLVM spell it. Each code comes before its own prefixes.
const FORMS: &[(&str, (Precedence, &str, &str))] = &[
    ("sc", (Postfix, "static_cast<$t>($e)", "static_cast<$t>($e)")),
    ("dc", (Postfix, "dynamic_cast<$t>($e)", "dynamic_cast<$t>($e)")),
    ("cc", (Postfix, "const_cast<$t>($e)", "const_cast<$t>($e)")),
    ("rc", (Postfix, "reinterpret_cast<$t>($e)", "reinterpret_cast<$t>($e)")),
    ("ti", (Postfix, "typeid ($t)", "typeid ($t)")),
    ("te", (Postfix, "typeid ($e)", "typeid ($e)")),
    ("dt", (Postfix, "$p.$p", "$p.$e")),
    ("pt", (Postfix, "$p->$p", "$p->$e")),
    ("ix", (Postfix, "$p[$e]", "$p[$e]")),
    ("cp", (Postfix, "($e)($E)", "($e)($E)")),
    ("pp_", (Unary, "++$o", "++$o")),
    ("mm_", (Unary, "--$o", "--$o")),
    ("pp", (Postfix, "$p++", "$p++")),
    ("mm", (Postfix, "$p--", "$p--")),
    ("st", (Unary, "sizeof ($t)", "sizeof ($t)")),
    ("sz", (Unary, "sizeof $o", "sizeof ($e)")),
    ("at", (Unary, "alignof ($t)", "alignof ($t)")),
    ("az", (Unary, "alignof $o", "alignof ($e)")),
    ("nx", (Unary, "noexcept($e)", "noexcept ($e)")),
    ("aw", (Unary, "co_await $o", "co_await $o")),
    ("dl", (Unary, "delete $o", "delete $e")),
    ("da", (Unary, "delete[] $o", "delete[] $e")),
    ("gs", (Primary, "::$e", "::$e")),
    ("tw", (Assignment, "throw $o", "throw $e")),
    ("tr", (Primary, "throw", "throw")),
    ("qu", (Conditional, "$o?$o : $o", "$e ? $e : $e")),
    ("il", (Atom, "{$E}", "{$E}")),
    ("tl", (Atom, "$t{$E}", "$t{$E}")),
    ("di", (Primary, ".$i=$o", ".$i = $e")),
    ("dx", (Primary, "[$e]=$o", "[$e] = $e")),
    ("dX", (Primary, "[$e ... $e]=$o", "[$e ... $e] = $e")),
    ("fpT", (Atom, "this", "this")),
    ("u", (Postfix, "$i($A)", "$i($A)")),
];

impl<'a> Parser<'a> {
    pub fn expression(&mut self) -> Option<Ref<'a>> {
        self.descend(|it| {
            if let Some((precedence, gnu, llvm)) = it.eat_any(FORMS) {
                return it.read(it.spelling(gnu, llvm)).map(|node| it.operation(precedence, node));
            }
            match &it.peek() {
                [b'L', _] => it.literal(),
                [b'T', _] => it.template_parameter().and_then(|parameter| it.with_arguments(parameter)),
                [b'0'..=b'9', _] | b"on" | b"dn" | b"sr" => it.unresolved_name(),
                b"fp" => it.function_parameter(),
                b"fL" if it.rest.as_bytes().get(2)?.is_ascii_digit() => it.function_parameter(),
                [b'f', _] => it.fold(),
                b"rq" | b"rQ" => it.requires_expression(),
                b"nw" | b"na" => it.new_expression(),
                b"sZ" | b"sP" => it.pack_size(),
                _ if it.eat("sp") => it.expression().map(|pattern| it.expansion(pattern)),
                _ if it.eat("so") => it.subobject(),
                _ if it.eat("cl") => it.call(),
                _ if it.eat("cv") => it.conversion(),
                _ => it.operator_expression(),
            }
        })
    }

    pub fn operation(&self, precedence: Precedence, node: Ref<'a>) -> Ref<'a> {
        self.node(Node::Operation(precedence, node))
    }

    /// The operand in parentheses: for LLVM if its precedence does not fit, for GNU unless it is an atom.
    fn bracket(&self, operand: Ref<'a>, fits: impl Fn(Precedence) -> bool) -> Ref<'a> {
        let precedence = match operand {
            Node::Identifier(_) | Node::Scoped(..) => Atom,
            Node::Operation(precedence, _) => *precedence,
            _ => Primary,
        };
        if self.spelling(precedence == Atom, fits(precedence)) { operand } else { self.wrap("(", operand, ")") }
    }

    fn operand(&mut self, fits: impl Fn(Precedence) -> bool) -> Option<Ref<'a>> {
        self.expression().map(|operand| self.bracket(operand, fits))
    }

    pub fn unary_operand(&mut self) -> Option<Ref<'a>> {
        self.operand(|it| it < Unary)
    }

    pub fn postfix_operand(&mut self) -> Option<Ref<'a>> {
        self.operand(|it| it <= Postfix)
    }

    pub fn expansion(&self, pattern: Ref<'a>) -> Ref<'a> {
        self.node(Node::Expansion { pattern, unexpanded: self.wrap("", self.bracket(pattern, |_| true), "...") })
    }

    fn operator_expression(&mut self) -> Option<Ref<'a>> {
        let (symbol, precedence) = self.operator()?;
        if precedence <= Unary {
            let operand = match self.expression()? {
                Node::Function(member) if !self.is_llvm() && symbol == "&" && member.is_plain_member() => {
                    member.name.node
                }
                other => other,
            };
            return Some(self.operation(Unary, self.wrap(symbol, self.bracket(operand, |it| it < Unary), "")));
        }
        let groups_right = precedence == Assignment;
        let left = self.operand(|it| it < precedence || it == precedence && !groups_right)?;
        let right = self.operand(|it| it < precedence || it == precedence && groups_right)?;
        let whole = self.join(&[left, self.infix(symbol), right]);
        let could_close_arguments =
            self.spelling(symbol == ">", self.context.in_arguments && [">", ">>"].contains(&symbol));
        Some(self.operation(precedence, if could_close_arguments { self.wrap("(", whole, ")") } else { whole }))
    }

    fn infix(&self, symbol: &'static str) -> Ref<'a> {
        let space = if self.is_llvm() && !symbol.ends_with(".*") && symbol != "->*" { " " } else { "" };
        self.wrap(if symbol == "," { "" } else { space }, self.text(symbol), space)
    }

    fn call(&mut self) -> Option<Ref<'a>> {
        let callee = match self.expression()? {
            Node::Function(function) if !self.is_llvm() => function.name.node,
            other => other,
        };
        let arguments = self.read("($E)")?;
        Some(self.operation(Postfix, self.join(&[self.bracket(callee, |_| true), arguments])))
    }

    fn conversion(&mut self) -> Option<Ref<'a>> {
        let target = self.read("($t)")?;
        let pattern = if self.eat("_") { "($E)" } else { self.spelling("$o", "($e)") };
        let operands = self.read(pattern)?;
        Some(self.operation(Cast, self.join(&[target, operands])))
    }

    fn new_expression(&mut self) -> Option<Ref<'a>> {
        let keyword = if self.take(2)? == "na" { self.spelling("new ", "new[] ") } else { "new " };
        let placement = match self.repeat(Self::expression, |it| it.eat("_"))? {
            [] => NOTHING,
            arguments => self.wrap("(", self.node(Node::List(arguments)), ") "),
        };
        let allocated = self.type_()?;
        let pattern = self.eat_any(&[("E", ""), ("pi", "($E)"), ("il", "{$E}")])?;
        let initializer = self.read(pattern)?;
        Some(self.operation(Unary, self.join(&[self.text(keyword), placement, allocated, initializer])))
    }

    /// `(... + pack)`, `(pack + ...)`, or either with a first value.
    fn fold(&mut self) -> Option<Ref<'a>> {
        let code = self.take(2)?;
        let operator = self.operator().map(|(symbol, _)| self.infix(symbol))?;
        let first = self.fold_operand(code != "fL")?;
        let dots = self.text("...");
        let inside = match code {
            "fl" => self.join(&[dots, operator, first]),
            "fr" => self.join(&[first, operator, dots]),
            "fL" | "fR" => {
                let second = self.fold_operand(code == "fL")?;
                self.join(&[first, operator, dots, operator, second])
            }
            _ => return None,
        };
        Some(self.wrap("(", inside, ")"))
    }

    fn fold_operand(&mut self, is_pack: bool) -> Option<Ref<'a>> {
        if is_pack && self.is_llvm() {
            return self.expression().map(|pack| self.wrap("(", self.expansion(pack), ")"));
        }
        self.operand(|it| it <= Cast)
    }

    fn pack_size(&mut self) -> Option<Ref<'a>> {
        let items = if self.take(2)? == "sP" {
            self.repeat(Self::template_argument, |it| it.eat("E"))?
        } else {
            self.expression().map(|pack| self.arena.alloc([self.expansion(pack)]))?
        };
        Some(
            self.spelling(self.node(Node::PackSize(items)), self.wrap("sizeof...(", self.node(Node::List(items)), ")")),
        )
    }

    /// A part of a variable, as a template argument. The path through unions and the one-past mark are not printed.
    fn subobject(&mut self) -> Option<Ref<'a>> {
        self.require_llvm()?;
        let (part, whole) = (self.type_()?, self.expression()?);
        let sign = if self.eat("n") { "-" } else { "" };
        let offset = Some(self.digits()).filter(|it| !it.is_empty()).unwrap_or("0");
        self.take_while(|byte| matches!(byte, b'_' | b'0'..=b'9' | b'p'));
        self.require("E")?;
        Some(self.join(&[whole, self.wrap(".<", part, self.format(format_args!(" at offset {sign}{offset}>"))?)]))
    }

    fn requires_expression(&mut self) -> Option<Ref<'a>> {
        self.require_llvm()?;
        let parameters = if self.take(2)? == "rQ" {
            let types = self.repeat(Self::type_, |it| it.eat("_"))?;
            self.wrap(" (", self.node(Node::List(types)), ")")
        } else {
            NOTHING
        };
        let requirements = self.repeat(Self::requirement, |it| it.eat("E"))?;
        Some(self.join(&[
            self.text("requires"),
            parameters,
            self.wrap(" {", self.node(Node::Sequence(requirements)), " }"),
        ]))
    }

    fn requirement(&mut self) -> Option<Ref<'a>> {
        if let Some(pattern) = self.eat_any(&[("T", " typename $t;"), ("Q", " requires $e;")]) {
            return self.read(pattern);
        }
        self.require("X")?;
        let expression = self.expression()?;
        if !matches!(self.peek(), [b'N' | b'R', _]) {
            return Some(self.wrap(" ", expression, ";"));
        }
        let close = if self.eat("N") { "} noexcept" } else { "}" };
        let pattern = if self.eat("R") { " -> $n;" } else { ";" };
        self.read(pattern).map(|ending| self.join(&[self.wrap(" {", expression, close), ending]))
    }
}
