//! The tables that the loader reads: dependencies, symbols, versions and relocations.
//!
//! No tag gives the number of symbols. It follows from the hash table, which reaches every definition, and from the
//! relocations, which reach every reference.

mod entries;
mod hash;
mod relocations;
mod strings;
mod versions;

pub use entries::Entry;
pub use hash::{HashTable, Key};
pub use versions::Version;

use super::Image;
use crate::{Error, Region, Result, bytes};
use object::{LittleEndian as LE, elf};
use std::borrow::Cow;
use strings::{Span, Strings};
use versions::Versions;

type RawSymbol = elf::Sym64<LE>;

#[derive(Default)]
pub struct Dynamic {
    strings: Strings,
    soname: Option<Span>,
    symbols: Vec<u8>,
    hash: HashTable,
    versions: Versions,
    references: Vec<RawReference>,
    /// For each symbol that a relocation names, whether a copy relocation does.
    relocated: Vec<Option<bool>>,
    initial_exec: Vec<u32>,
}

struct RawReference {
    index: u32,
    name: Span,
    hash: u32,
    weak: bool,
    copy: bool,
}

/// A symbol that a relocation names and the file does not define.
pub struct Reference<'a> {
    pub key: Key<'a>,
    pub version: Option<Version<'a>>,
    pub weak: bool,
    /// A copy relocation's symbol looks defined, yet must be found in another file.
    pub copy: bool,
}

/// A symbol that other files can bind to.
#[derive(Clone, Copy)]
pub struct Export<'a> {
    pub name: &'a [u8],
    pub version: Option<Version<'a>>,
    /// 0 or 1 for no version; 2 is the file's first.
    pub version_index: u16,
    /// `name@V` rather than `name@@V`: only for those who ask for that version.
    pub is_hidden_version: bool,
    pub weak: bool,
    /// The file's own references always reach this definition.
    pub protected: bool,
    /// One of the `STT_` constants.
    pub kind: u8,
}

/// Reads part of a table. The segments are known to be whole, so an overrun is a wrong size and not a cut file.
fn read_table<'a>(table: Region<'a>, offset: u64, size: u64, what: &str) -> Result<Cow<'a, [u8]>> {
    let part = table.slice(offset, size, what).map_err(|_| Error::malformed(format!("{what} overruns its segment")))?;
    part.read_all(what)
}

impl Dynamic {
    pub fn read(file: Region<'_>, image: &Image) -> Result<Self> {
        const SYMBOLS: &str = "the dynamic symbol table";
        if image.tags().is_empty() {
            return Ok(Self::default());
        }
        let strings = Strings::read(file, image)?;
        let hash = HashTable::read(file, image)?;
        let relocations::Relocations { named, initial_exec } = relocations::read(file, image)?;
        let count = hash.symbol_count().max(named.iter().map(|it| u64::from(it.index) + 1).max().unwrap_or(0));
        let table = image.table(file, elf::DT_SYMTAB, SYMBOLS)?.unwrap_or(Region::Memory(&[]));
        let symbols = read_table(table, 0, count * size_of::<RawSymbol>() as u64, SYMBOLS)?.into_owned();
        let versions = Versions::read(file, image, &strings, count)?;
        let relocated = relocations::by_symbol(&named, symbols.len() / size_of::<RawSymbol>());
        let soname = image.tag(elf::DT_SONAME).map(|name| strings.span(name, &mut strings.budget())).transpose()?;
        let references = Vec::new();
        let mut dynamic = Self { strings, soname, symbols, hash, versions, references, relocated, initial_exec };
        dynamic.references = dynamic.find_references()?;
        Ok(dynamic)
    }

    #[inline]
    fn symbols(&self) -> &[RawSymbol] {
        bytes::records(&self.symbols)
    }

    fn find_references(&self) -> Result<Vec<RawReference>> {
        let mut budget = self.strings.budget();
        let mut references = Vec::new();
        for ((index, symbol), &copy) in (0..).zip(self.symbols()).zip(&self.relocated) {
            let Some(copy) = copy else { continue };
            if is_visible(symbol) && (copy || symbol.st_shndx.get(LE) == elf::SHN_UNDEF) {
                let name = self.strings.span(symbol.st_name.get(LE).into(), &mut budget)?;
                let hash = Key::new(self.strings.get(name)).hash();
                references.push(RawReference { index, name, hash, weak: symbol.st_bind() == elf::STB_WEAK, copy });
            }
        }
        Ok(references)
    }

    /// The strings that tags of the given kinds point to, such as `DT_NEEDED`, in order.
    pub fn tag_strings(&self, image: &Image, kinds: &[u32]) -> Result<Vec<(u32, &[u8])>> {
        let mut budget = self.strings.budget();
        let tags = image.tags().iter().filter(|(tag, _)| kinds.contains(tag));
        tags.map(|&(tag, offset)| Ok((tag, self.strings.get(self.strings.span(offset, &mut budget)?)))).collect()
    }

    pub fn soname(&self) -> Option<&[u8]> {
        self.soname.map(|name| self.strings.get(name))
    }

    /// The names of every symbol and version, each ended by a NUL.
    pub fn names(&self) -> &[u8] {
        self.strings.all()
    }

    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.references.iter().map(|raw| self.describe(raw))
    }

    /// The reference at this position of [`Self::references`].
    pub fn reference(&self, position: usize) -> Option<Reference<'_>> {
        self.references.get(position).map(|raw| self.describe(raw))
    }

    /// Whether initial-exec code uses the file's own thread-local storage, which then has to be static.
    pub fn has_initial_exec_tls(&self) -> bool {
        let is_own = |symbol: &RawSymbol| symbol.st_shndx.get(LE) != elf::SHN_UNDEF;
        self.initial_exec.iter().any(|&index| index == 0 || self.symbols().get(index as usize).is_some_and(is_own))
    }

    /// The thread-local variables of other files that initial-exec code uses.
    pub fn initial_exec_references(&self) -> impl Iterator<Item = Reference<'_>> {
        let position = |index: &u32| self.references.binary_search_by_key(index, |raw| raw.index).ok();
        self.initial_exec.iter().filter_map(move |index| self.reference(position(index)?))
    }

    #[inline]
    fn describe(&self, raw: &RawReference) -> Reference<'_> {
        Reference {
            key: Key::with_hash(self.strings.get(raw.name), raw.hash),
            version: self.versions.named(self.versions.entry(raw.index), &self.strings),
            weak: raw.weak,
            copy: raw.copy,
        }
    }

    #[inline]
    fn export<'a>(&'a self, index: u32, symbol: &RawSymbol, name: &'a [u8]) -> Export<'a> {
        let entry = self.versions.entry(index);
        Export {
            name,
            version: self.versions.named(entry, &self.strings),
            version_index: entry & elf::VERSYM_VERSION,
            is_hidden_version: entry & elf::VERSYM_HIDDEN != 0,
            weak: symbol.st_bind() != elf::STB_GLOBAL,
            protected: symbol.st_visibility() == elf::STV_PROTECTED,
            kind: symbol.st_type(),
        }
    }

    /// Rules out most absent names at once, so that a search of many libraries is quick.
    #[inline]
    pub fn may_export(&self, key: &Key<'_>) -> bool {
        self.hash.may_hold(key)
    }

    /// The definitions of one name, under whatever versions, found through the file's own hash table.
    #[inline]
    pub fn lookup<'a>(&'a self, key: &'a Key<'a>) -> impl Iterator<Item = Export<'a>> {
        self.hash.candidates(key).filter_map(move |index| {
            let symbol = self.symbols().get(index as usize)?;
            let matches = is_definition(symbol) && self.strings.holds(symbol.st_name.get(LE), key.name());
            matches.then(|| self.export(index, symbol, key.name()))
        })
    }

    pub fn symbol_count(&self) -> usize {
        self.symbols().len()
    }

    /// Every definition. One whose name is damaged cannot be bound to, and is left out.
    pub fn exports(&self) -> impl Iterator<Item = Export<'_>> {
        let mut budget = self.strings.budget();
        (0..).zip(self.symbols()).filter(|(_, symbol)| is_definition(symbol)).filter_map(move |(index, symbol)| {
            let name = self.strings.span(symbol.st_name.get(LE).into(), &mut budget).ok()?;
            Some(self.export(index, symbol, self.strings.get(name)))
        })
    }

    /// Every undefined symbol, as a linker sees them: its name, its version and whether it is weak.
    pub fn undefined(&self) -> impl Iterator<Item = (&[u8], Option<Version<'_>>, bool)> {
        let mut budget = self.strings.budget();
        let is_undefined = |symbol: &RawSymbol| is_visible(symbol) && symbol.st_shndx.get(LE) == elf::SHN_UNDEF;
        (0..).zip(self.symbols()).filter(move |(_, symbol)| is_undefined(symbol)).filter_map(move |(index, symbol)| {
            let name = self.strings.span(symbol.st_name.get(LE).into(), &mut budget).ok()?;
            let version = self.versions.named(self.versions.entry(index), &self.strings);
            Some((self.strings.get(name), version, symbol.st_bind() == elf::STB_WEAK))
        })
    }

    /// Whether the file has `DT_VERSYM`.
    pub fn has_version_table(&self) -> bool {
        self.versions.has_table()
    }

    pub fn defined_versions(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.versions.defined(&self.strings)
    }

    pub fn defines_version(&self, name: &[u8]) -> bool {
        self.versions.defines(name, &self.strings)
    }

    /// Each library's name, with the versions that it must define for the file to load.
    pub fn needed_versions(&self) -> impl Iterator<Item = (&[u8], impl Iterator<Item = &[u8]>)> {
        self.versions.needs(&self.strings)
    }
}

#[inline]
fn is_visible(symbol: &RawSymbol) -> bool {
    matches!(symbol.st_bind(), elf::STB_GLOBAL | elf::STB_WEAK | elf::STB_GNU_UNIQUE)
        && matches!(symbol.st_visibility(), elf::STV_DEFAULT | elf::STV_PROTECTED)
}

#[inline]
fn is_definition(symbol: &RawSymbol) -> bool {
    use elf::{STT_COMMON, STT_FUNC, STT_GNU_IFUNC, STT_NOTYPE, STT_OBJECT, STT_TLS};
    let section = symbol.st_shndx.get(LE);
    is_visible(symbol)
        && section != elf::SHN_UNDEF
        && matches!(symbol.st_type(), STT_NOTYPE | STT_OBJECT | STT_FUNC | STT_COMMON | STT_TLS | STT_GNU_IFUNC)
        && (symbol.st_value.get(LE) != 0 || section == elf::SHN_ABS || symbol.st_type() == STT_TLS)
}
