//! Section headers, and the symbol tables that they lead to.
//!
//! From 65,280 sections on, the count and the name table's index move into section 0, and symbols' section indexes
//! into a table of their own.

use super::Header;
use crate::{Error, Region, Result, bytes, names::NameBudget};
use object::{LittleEndian as LE, elf};
use std::borrow::Cow;

type RawSection = elf::SectionHeader64<LE>;
const ENTRY_SIZE: u64 = size_of::<RawSection>() as u64;

pub struct Sections<'a> {
    file: Region<'a>,
    headers: Cow<'a, [u8]>,
    names: Cow<'a, [u8]>,
    names_index: u32,
}

#[derive(Clone, Copy)]
pub struct Section<'s> {
    pub index: u32,
    pub name: &'s [u8],
    /// One of the `SHT_` constants.
    pub kind: u32,
    pub flags: u64,
    pub address: u64,
    pub link: u32,
    pub info: u32,
    pub size: u64,
    pub offset: u64,
}

impl Section<'_> {
    /// Whether one of the `SHF_` flags is set.
    pub fn has(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }
}

impl<'a> Sections<'a> {
    /// A file without section headers has no sections; that is no error.
    pub fn read(file: Region<'a>, header: &Header) -> Result<Self> {
        let sections = Self::read_unbounded(file, header)?;
        sections.bound_names()?;
        Ok(sections)
    }

    /// For a caller that makes no pass over the names, and so need not pay for one that bounds them.
    pub fn read_unbounded(file: Region<'a>, header: &Header) -> Result<Self> {
        const WHAT: &str = "the section headers";
        let offset = header.0.e_shoff.get(LE);
        let mut sections = Self { file, headers: Cow::default(), names: Cow::default(), names_index: 0 };
        if offset == 0 {
            return Ok(sections);
        }
        if u64::from(header.0.e_shentsize.get(LE)) != ENTRY_SIZE {
            return Err(Error::malformed("the section headers have an impossible size"));
        }
        let first = || -> Result<RawSection> { bytes::record(&file.read(offset, ENTRY_SIZE, WHAT)?, WHAT).copied() };
        let count = match header.0.e_shnum.get(LE) {
            0 => first()?.sh_size.get(LE),
            count => count.into(),
        };
        let names_index = match header.0.e_shstrndx.get(LE) {
            elf::SHN_XINDEX => first()?.sh_link.get(LE),
            index => index.into(),
        };
        sections.headers = file.read(offset, count.saturating_mul(ENTRY_SIZE), WHAT)?;
        if names_index != 0 {
            sections.names = sections.data(&sections.get(names_index)?)?;
            sections.names_index = names_index;
        }
        Ok(sections)
    }

    /// Each pass over the sections scans their names, which must not cost the square of the file's size.
    fn bound_names(&self) -> Result<()> {
        let mut budget = NameBudget::for_table(&self.names);
        self.raw().iter().try_for_each(|raw| {
            let rest = self.names.get(raw.sh_name.get(LE) as usize..).unwrap_or_default();
            // Any number of sections may share a short name, such as `.text`.
            budget.spend(memchr::memchr(0, rest).unwrap_or(rest.len()).saturating_sub(ENTRY_SIZE as usize))
        })
    }

    /// The table of section names.
    pub fn names(&self) -> &[u8] {
        &self.names
    }

    fn raw(&self) -> &[RawSection] {
        bytes::records(&self.headers)
    }

    fn describe(&self, index: u32, raw: &RawSection) -> Section<'_> {
        Section {
            index,
            name: bytes::c_string_at(&self.names, raw.sh_name.get(LE) as usize).unwrap_or_default(),
            kind: raw.sh_type.get(LE),
            flags: raw.sh_flags.get(LE),
            address: raw.sh_addr.get(LE),
            link: raw.sh_link.get(LE),
            info: raw.sh_info.get(LE),
            size: raw.sh_size.get(LE),
            offset: raw.sh_offset.get(LE),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Section<'_>> {
        (0..).zip(self.raw()).map(|(index, raw)| self.describe(index, raw))
    }

    /// Reads the names of no others, of which an object may have thousands.
    pub fn of_kind(&self, kind: u32) -> impl Iterator<Item = Section<'_>> {
        let all = (0..).zip(self.raw()).filter(move |(_, raw)| raw.sh_type.get(LE) == kind);
        all.map(|(index, raw)| self.describe(index, raw))
    }

    pub fn get(&self, index: u32) -> Result<Section<'_>> {
        let raw = self.raw().get(index as usize);
        raw.map(|raw| self.describe(index, raw)).ok_or_else(|| Error::malformed(format!("there is no section {index}")))
    }

    /// Whether a section of data has one of the prefixes. Most sections are functions, their groups and relocations.
    pub fn has_data_named(&self, prefixes: &[&[u8]]) -> bool {
        let is_data = |raw: &&RawSection| {
            raw.sh_flags.get(LE) & u64::from(elf::SHF_EXECINSTR) == 0
                && !matches!(raw.sh_type.get(LE), elf::SHT_GROUP | elf::SHT_RELA)
        };
        let data = self.raw().iter().filter(is_data);
        let mut names = data.filter_map(|raw| self.names.get(raw.sh_name.get(LE) as usize..));
        names.any(|name| prefixes.iter().any(|prefix| name.get(1) == prefix.get(1) && name.starts_with(prefix)))
    }

    pub fn is_allocated(&self, index: u32) -> bool {
        self.raw().get(index as usize).is_some_and(|raw| raw.sh_flags.get(LE) & u64::from(elf::SHF_ALLOC) != 0)
    }

    pub fn file_size(&self) -> u64 {
        self.file.len()
    }

    /// The section's bytes, unread.
    pub fn region(&self, section: &Section<'_>) -> Result<Region<'a>> {
        if matches!(section.kind, elf::SHT_NOBITS | elf::SHT_NULL) {
            return Ok(Region::Memory(&[]));
        }
        self.file.slice(section.offset, section.size, "it").map_err(|error| match section.name {
            b"" => error.within(format_args!("section {}", section.index)),
            name => error.within(format_args!("section {}", String::from_utf8_lossy(name))),
        })
    }

    pub fn data(&self, section: &Section<'_>) -> Result<Cow<'a, [u8]>> {
        self.region(section)?.read_all("a section")
    }

    /// Visits the data of many sections, with one read for each run of neighbours.
    pub fn for_each_data<'s>(
        &self,
        sections: &[Section<'s>],
        mut visit: impl FnMut(&Section<'s>, &[u8]) -> Result<()>,
    ) -> Result<()> {
        const MAX_GAP: u64 = 4096;
        let total = sections.iter().try_fold(0, |sum: u64, it| self.region(it).map(|data| sum + data.len()))?;
        if total > self.file.len() {
            return Err(Error::malformed("the sections overlap"));
        }
        let end = |section: &Section<'_>| section.offset.saturating_add(section.size);
        for run in sections.chunk_by(|a, b| b.offset.checked_sub(end(a)).is_some_and(|gap| gap <= MAX_GAP)) {
            let Some((first, last)) = run.first().zip(run.last()) else { continue };
            let bytes = self.file.read(first.offset, end(last) - first.offset, "a section")?;
            for section in run {
                let range = (section.offset - first.offset) as usize..(end(section) - first.offset) as usize;
                visit(section, bytes.get(range).unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// The table of the given kind, `SHT_SYMTAB` or `SHT_DYNSYM`; an empty one if the file has none.
    pub fn symbol_table(&self, kind: u32) -> Result<SymbolTable<'a>> {
        let (table, strings) = self.symbol_entries(kind)?;
        Ok(SymbolTable { strings: strings.read_all("a section")?, ..table })
    }

    /// Visits the name of each undefined symbol of `.symtab` that is not weak, and looks at no other name.
    pub fn for_each_strong_reference(&self, mut visit: impl FnMut(&[u8])) -> Result<()> {
        let Some(index) = self.raw().iter().rposition(|raw| raw.sh_type.get(LE) == elf::SHT_SYMTAB) else {
            return Ok(());
        };
        let table = self.get(index as u32)?;
        // LLVM keeps the names of sections and of symbols in one table.
        let strings = if table.link == self.names_index {
            Cow::Borrowed(self.names())
        } else {
            self.data(&self.get(table.link)?)?
        };
        let mut budget = NameBudget::for_table(&strings);
        for entry in bytes::records::<elf::Sym64<LE>>(&self.data(&table)?) {
            if entry.st_shndx.get(LE) == elf::SHN_UNDEF && entry.st_bind() == elf::STB_GLOBAL {
                visit(budget.name_at(&strings, entry.st_name.get(LE) as usize)?);
            }
        }
        Ok(())
    }

    /// The same table without its names, and those unread.
    pub fn symbol_entries(&self, kind: u32) -> Result<(SymbolTable<'a>, Region<'a>)> {
        let Some(table) = self.of_kind(kind).next() else {
            return Ok((SymbolTable::default(), Region::Memory(&[])));
        };
        let extension = self.of_kind(elf::SHT_SYMTAB_SHNDX).find(|section| section.link == table.index);
        let entries = self.data(&table)?;
        let strings = self.region(&self.get(table.link)?)?;
        let extended_indexes = extension.map(|section| self.data(&section)).transpose()?.unwrap_or_default();
        Ok((SymbolTable { entries, strings: Cow::default(), extended_indexes }, strings))
    }
}

#[derive(Default)]
pub struct SymbolTable<'a> {
    entries: Cow<'a, [u8]>,
    pub strings: Cow<'a, [u8]>,
    extended_indexes: Cow<'a, [u8]>,
}

impl SymbolTable<'_> {
    pub fn into_owned(self) -> SymbolTable<'static> {
        let [entries, strings, extended_indexes] =
            [self.entries, self.strings, self.extended_indexes].map(|bytes| Cow::Owned(bytes.into_owned()));
        SymbolTable { entries, strings, extended_indexes }
    }

    pub fn entries(&self) -> &[elf::Sym64<LE>] {
        bytes::records(&self.entries)
    }

    pub fn name(&self, symbol: &elf::Sym64<LE>) -> Result<&[u8]> {
        bytes::c_string_at(&self.strings, symbol.st_name.get(LE) as usize)
            .ok_or_else(|| Error::malformed("a symbol's name lies outside the string table"))
    }

    /// The section that holds entry `index`; none for an undefined, absolute or COMMON symbol.
    pub fn section_of(&self, index: usize, symbol: &elf::Sym64<LE>) -> Option<u32> {
        match symbol.st_shndx.get(LE) {
            elf::SHN_XINDEX => bytes::u32_at(&self.extended_indexes, index * 4),
            elf::SHN_UNDEF | elf::SHN_LORESERVE.. => None,
            section => Some(section.into()),
        }
    }
}
