//! The symbols of a relocatable object, whether it holds machine code or a compiler's own representation.

use crate::{Error, Format, Region, Result, bitcode, elf::Sections, names::NameBudget};
use object::{LittleEndian as LE, elf};
use std::ops::Range;

pub use bitcode::State;

#[derive(Default)]
pub struct Object {
    names: Vec<u8>,
    pub symbols: Vec<Symbol>,
    /// Whether it has a relocation that a shared library cannot hold.
    pub needs_fixed_address: bool,
}

pub struct Symbol {
    name: Range<usize>,
    pub state: State,
    pub local: bool,
    pub weak: bool,
    pub hidden: bool,
}

impl Object {
    pub fn read(file: Region<'_>) -> Result<Self> {
        match Format::of(file)? {
            Format::Object(header) => Self::from_symbol_table(&Sections::read(file, &header)?),
            Format::Bitcode => Ok(Self::from_bitcode(bitcode::read(file)?)),
            Format::Linked(_) | Format::Archive => Err(Error::unsupported("not a relocatable object")),
        }
    }

    /// Reads `.symtab`, which an unstripped linked file has too.
    pub fn from_symbol_table(sections: &Sections<'_>) -> Result<Self> {
        let table = sections.symbol_table(elf::SHT_SYMTAB)?;
        let mut budget = NameBudget::for_table(&table.strings);
        let mut symbols = Vec::new();
        for entry in
            table.entries().iter().skip(1).filter(|it| !matches!(it.st_type(), elf::STT_FILE | elf::STT_SECTION))
        {
            let start = entry.st_name.get(LE) as usize;
            symbols.push(Symbol {
                name: start..start + budget.name_at(&table.strings, start)?.len(),
                state: match entry.st_shndx.get(LE) {
                    elf::SHN_UNDEF => State::Undefined,
                    elf::SHN_COMMON => State::Common,
                    _ => State::Defined,
                },
                local: entry.st_bind() == elf::STB_LOCAL,
                weak: matches!(entry.st_bind(), elf::STB_WEAK | elf::STB_GNU_UNIQUE),
                hidden: matches!(entry.st_visibility(), elf::STV_HIDDEN | elf::STV_INTERNAL),
            });
        }
        Ok(Self { names: table.strings.into_owned(), symbols, ..Self::default() })
    }

    fn from_bitcode(module: bitcode::Module) -> Self {
        let mut object = Self::default();
        for bitcode::Symbol { name, state, local, weak, hidden, .. } in module.symbols {
            let start = object.names.len();
            object.names.extend(name);
            object.symbols.push(Symbol { name: start..object.names.len(), state, local, weak, hidden });
        }
        object
    }

    /// The name as the object spells it, with any `@VERSION`.
    pub fn name(&self, symbol: &Symbol) -> &[u8] {
        self.names.get(symbol.name.clone()).unwrap_or_default()
    }

    /// Every symbol that is not undefined, local ones included.
    pub fn definitions(&self) -> impl Iterator<Item = (&[u8], &Symbol)> {
        self.symbols.iter().filter(|symbol| symbol.state != State::Undefined).map(|symbol| (self.name(symbol), symbol))
    }
}

/// A name in an object, where the version is part of it: `name`, `name@V` or `name@@V`.
#[derive(Debug, PartialEq, Eq)]
pub struct VersionedName<'a> {
    pub name: &'a [u8],
    pub version: Option<&'a [u8]>,
    /// Whether it meets a reference to the plain name.
    pub is_default: bool,
}

impl<'a> VersionedName<'a> {
    pub fn parse(spelling: &'a [u8]) -> Self {
        match memchr::memchr(b'@', spelling).and_then(|at| spelling.split_at_checked(at)) {
            Some((name, [_, b'@', version @ ..])) => Self { name, version: Some(version), is_default: true },
            Some((name, [_, version @ ..])) => Self { name, version: Some(version), is_default: false },
            _ => Self { name: spelling, version: None, is_default: true },
        }
    }
}
