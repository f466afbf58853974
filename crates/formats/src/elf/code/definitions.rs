//! The functions and variables of `.symtab`, with their extents and the source files of the static ones.
//!
//! A `STT_FILE` entry comes before the static symbols of each object. A linker makes hidden symbols local too: GNU ld
//! lists those after a `STT_FILE` entry without a name, and the others leave their visibility as it was.

use crate::{
    Result, bytes,
    elf::{Sections, SymbolTable},
    names::NameBudget,
};
use object::{LittleEndian as LE, elf};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Static,
    /// Global in its object, and local in the linked file. Whether it was weak is lost.
    Hidden,
    Strong,
    /// May be repeated, as inline functions and templates are.
    Weak,
    /// `STB_GNU_UNIQUE`: as `Weak`, but the loader keeps one copy for the whole process.
    Unique,
}

impl Linkage {
    pub(crate) fn of_global(binding: u8) -> Self {
        match binding {
            elf::STB_WEAK => Self::Weak,
            elf::STB_GNU_UNIQUE => Self::Unique,
            _ => Self::Strong,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub name: &'a [u8],
    pub address: u64,
    pub size: u64,
    pub is_function: bool,
    pub linkage: Linkage,
    /// The source file of a static symbol.
    pub source: &'a [u8],
}

#[derive(Default)]
pub struct FullTable {
    pub(super) table: SymbolTable<'static>,
    is_linked: bool,
}

/// An object's sections all start at 0, so its addresses count from the section's index.
pub(super) fn address_in(section: u32, offset: u64) -> u64 {
    (u64::from(section) << 32).wrapping_add(offset)
}

impl FullTable {
    pub fn read(sections: &Sections<'_>, is_linked: bool) -> Result<Self> {
        Ok(Self { table: sections.symbol_table(elf::SHT_SYMTAB)?.into_owned(), is_linked })
    }

    /// The bytes that it takes up, with its names.
    pub fn size(sections: &Sections<'_>) -> u64 {
        let table = sections.of_kind(elf::SHT_SYMTAB).next();
        table.map_or(0, |it| it.size.saturating_add(sections.get(it.link).map_or(0, |names| names.size)))
    }

    pub fn symbol_count(&self) -> usize {
        self.table.entries().len()
    }

    /// `wants` gets each definition before the end of its name is looked for, and the string table from that name on.
    pub fn definitions(&self, wants: impl Fn(&Definition<'_>, &[u8]) -> bool) -> impl Iterator<Item = Definition<'_>> {
        let strings = &self.table.strings;
        let mut budget = NameBudget::for_table(strings);
        let mut source: &[u8] = b"";
        self.table.entries().iter().enumerate().filter_map(move |(index, entry)| {
            let start = entry.st_name.get(LE) as usize;
            let is_function = match entry.st_type() {
                elf::STT_FUNC => true,
                elf::STT_OBJECT => false,
                elf::STT_FILE => {
                    source = budget.name_at(strings, start).ok()?;
                    return None;
                }
                _ => return None,
            };
            let address = self.address_of(index, entry)?;
            let was_global = self.is_linked && (source.is_empty() || entry.st_visibility() != elf::STV_DEFAULT);
            let linkage = match entry.st_bind() {
                elf::STB_LOCAL if was_global => Linkage::Hidden,
                elf::STB_LOCAL => Linkage::Static,
                binding => Linkage::of_global(binding),
            };
            let source = if linkage == Linkage::Static { source } else { b"" };
            let nameless = Definition { name: b"", address, size: entry.st_size.get(LE), is_function, linkage, source };
            let name = wants(&nameless, strings.get(start..)?).then(|| budget.name_at(strings, start))?.ok()?;
            Some(Definition { name, ..nameless })
        })
    }

    /// The names of the source files.
    pub fn sources(&self) -> impl Iterator<Item = &[u8]> {
        let files = self.table.entries().iter().filter(|entry| entry.st_type() == elf::STT_FILE);
        let mut budget = NameBudget::for_table(&self.table.strings);
        files.filter_map(move |entry| budget.name_at(&self.table.strings, entry.st_name.get(LE) as usize).ok())
    }

    pub(super) fn address_of(&self, index: usize, entry: &elf::Sym64<LE>) -> Option<u64> {
        let (section, value) = (self.table.section_of(index, entry)?, entry.st_value.get(LE));
        Some(if self.is_linked { value } else { address_in(section, value) })
    }

    pub(super) fn name_of(&self, index: u32) -> Option<&[u8]> {
        bytes::c_string_at(&self.table.strings, self.table.entries().get(index as usize)?.st_name.get(LE) as usize)
    }
}
