//! C++ names, as the Itanium ABI mangles them.
//!
//! After `_Z` comes a name and, for a function, its parameter types. An identifier is written after its length, and
//! all else is a code of one or two letters, followed by its operands: `_ZN4acme4drawEPKc` is
//! `acme::draw(char const*)`. `N...E` encloses a qualified name and `I...E` template arguments.
//!
//! Two devices refer to other parts of the name. A substitution (`S_`, `S0_`, `S1_`...) repeats an earlier scope or
//! type, counted in the order in which they end. A template parameter (`T_`, `T0_`...) stands for an argument of the
//! function template in whose signature it is printed. So the parser builds a graph, and the printer walks it.
//!
//! The `cpp_demangle` crate spells one in twenty of LLVM's names as no linker does, and libstdc++'s demangler has no
//! bound on its output and cannot read clang's constraints. Hence this module.

mod declarators;
mod encodings;
mod expressions;
mod names;
mod node;
mod operands;
mod operators;
mod parser;
mod printer;
mod templates;
mod types;

use bumpalo::Bump;

use parser::Parser;

/// Enough for most names to need one allocation.
const ARENA_BYTES: usize = 8 << 10;

/// A way to read and spell a name. The first that fits is used, so the text is that of a linker that can read it.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    /// As bfd and gold print it.
    Gnu,
    /// The same, where g++ has written a dependent `A::x` as `sr1A1x`. The ABI has `sr1AE1x`.
    GnuUnterminatedScopes,
    /// As lld prints it: for the constraints and parameter declarations that clang mangles.
    Llvm,
}

pub fn demangle(name: &str) -> Option<String> {
    let encoding = name.strip_prefix("_Z")?;
    let arena = Bump::with_capacity(ARENA_BYTES);
    let (symbol, parser) =
        [Dialect::Gnu, Dialect::GnuUnterminatedScopes, Dialect::Llvm].into_iter().find_map(|dialect| {
            let mut parser = Parser::new(encoding, dialect, &arena);
            Some((parser.symbol()?, parser))
        })?;
    printer::print(symbol, parser.dialect, parser.functions.into_bump_slice(), &arena)
}
