//! The dynamic symbols one by one, for questions about where a file's own definitions are used.

use super::{Dynamic, Key, RawSymbol, Reference, Version, is_definition};
use crate::{bytes, elf::code::Linkage};
use object::{LittleEndian as LE, elf};

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    tables: &'a Dynamic,
    index: u32,
    symbol: &'a RawSymbol,
}

impl Dynamic {
    pub fn entry(&self, index: u32) -> Option<Entry<'_>> {
        self.symbols().get(index as usize).map(|symbol| Entry { tables: self, index, symbol })
    }

    /// The exported functions and variables, under their default versions. No name is read.
    #[inline]
    pub fn definitions(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..).zip(self.symbols()).map(|(index, symbol)| Entry { tables: self, index, symbol }).filter(Entry::is_own)
    }

    pub fn definition<'a>(&'a self, key: &Key<'_>) -> Option<Entry<'a>> {
        let is_wanted = |it: &Entry<'_>| it.is_own() && self.strings.holds(it.symbol.st_name.get(LE), key.name());
        self.hash.candidates(key).filter_map(|index| self.entry(index)).find(is_wanted)
    }
}

impl<'a> Entry<'a> {
    /// Version names are absolute symbols, and a program's copy of a library's variable is that library's.
    #[inline]
    fn is_own(&self) -> bool {
        is_definition(self.symbol)
            && self.symbol.st_type() != elf::STT_NOTYPE
            && self.symbol.st_shndx.get(LE) != elf::SHN_ABS
            && self.tables.versions.entry(self.index) & elf::VERSYM_HIDDEN == 0
            && self.tables.relocated.get(self.index as usize) != Some(&Some(true))
    }

    pub fn index(&self) -> u32 {
        self.index
    }

    pub fn name(&self) -> &'a [u8] {
        bytes::c_string_at(self.tables.names(), self.symbol.st_name.get(LE) as usize).unwrap_or_default()
    }

    /// GNU's hash of the name without its low bit, which is how the hash table holds it.
    #[inline]
    pub fn hash(&self) -> u32 {
        self.tables.hash.stored_hash(self.index).unwrap_or_else(|| Key::new(self.name()).hash()) >> 1
    }

    pub fn version(&self) -> Option<Version<'a>> {
        self.tables.versions.named(self.tables.versions.entry(self.index), &self.tables.strings)
    }

    /// What the loader looks up for a relocation that names this entry.
    pub fn reference(&self) -> Option<Reference<'a>> {
        let name = Some(self.name()).filter(|name| !name.is_empty())?;
        Some(Reference { key: Key::new(name), version: self.version(), weak: false, copy: false })
    }

    pub fn address(&self) -> u64 {
        self.symbol.st_value.get(LE)
    }

    pub fn size(&self) -> u64 {
        self.symbol.st_size.get(LE)
    }

    pub fn linkage(&self) -> Linkage {
        Linkage::of_global(self.symbol.st_bind())
    }

    #[inline]
    pub fn is_function(&self) -> bool {
        matches!(self.symbol.st_type(), elf::STT_FUNC | elf::STT_GNU_IFUNC)
    }

    pub fn is_thread_local(&self) -> bool {
        self.symbol.st_type() == elf::STT_TLS
    }

    pub fn is_protected(&self) -> bool {
        self.symbol.st_visibility() == elf::STV_PROTECTED
    }

    /// Whether one of the file's relocations names it.
    #[inline]
    pub fn is_relocated(&self) -> bool {
        self.tables.relocated.get(self.index as usize).is_some_and(Option::is_some)
    }
}
