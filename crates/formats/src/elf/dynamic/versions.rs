//! Symbol versions.
//!
//! `DT_VERSYM` gives each symbol an index. Two linked lists give the indexes their names: the versions that the file
//! defines (`DT_VERDEF`), and those that it needs, grouped by the library that must define them (`DT_VERNEED`).

use super::{
    read_table,
    strings::{Span, Strings},
};
use crate::{Error, Region, Result, bytes, elf::Image};
use object::{LittleEndian as LE, Pod, elf};
use std::borrow::Cow;

const WHAT: &str = "the version table";
/// An index has 15 bits, so no file has more records than this.
const MAX_RECORDS: usize = 3 << 15;

#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub name: &'a [u8],
    /// The library that the version is needed from; none if this file defines it.
    pub library: Option<&'a [u8]>,
}

#[derive(Clone, Copy)]
struct Named {
    name: Span,
    library: Option<Span>,
}

#[derive(Default)]
pub struct Versions {
    table: Option<Vec<u8>>,
    /// Sorted by name.
    defined: Vec<Span>,
    /// By library. A weak need, about which the loader only warns, is left out.
    needed: Vec<(Span, Vec<Span>)>,
    by_index: Vec<Option<Named>>,
}

/// One of the lists. Its length is not stated, so the start is read at once and any more on demand.
struct List<'a> {
    region: Region<'a>,
    start: Cow<'a, [u8]>,
    records_read: usize,
}

impl<'a> List<'a> {
    fn open(file: Region<'a>, image: &Image, tag: u32) -> Result<Option<Self>> {
        let Some(region) = image.table(file, tag, WHAT)? else { return Ok(None) };
        Ok(Some(Self { region, start: region.peek(0, 2048)?, records_read: 0 }))
    }

    fn record<T: Pod>(&mut self, offset: u64) -> Result<T> {
        self.records_read += 1;
        if self.records_read > MAX_RECORDS {
            return Err(Error::malformed("the version table has no end"));
        }
        match self.start.get(offset as usize..offset as usize + size_of::<T>()) {
            Some(known) => bytes::record(known, WHAT).copied(),
            None => bytes::record(&read_table(self.region, offset, size_of::<T>() as u64, WHAT)?, WHAT).copied(),
        }
    }

    /// The records from `offset` on, each with its own offset. `step` gives the distance to the next, or 0.
    fn chain<T: Pod>(&mut self, mut offset: u64, step: impl Fn(&T) -> u32) -> Result<Vec<(u64, T)>> {
        let mut records = Vec::new();
        loop {
            let record = self.record(offset)?;
            records.push((offset, record));
            match step(&record) {
                0 => return Ok(records),
                distance => offset += u64::from(distance),
            }
        }
    }
}

impl Versions {
    pub fn read(file: Region<'_>, image: &Image, strings: &Strings, symbol_count: u64) -> Result<Self> {
        let mut versions = Self::default();
        if let Some(table) = image.table(file, elf::DT_VERSYM, WHAT)? {
            versions.table = Some(read_table(table, 0, 2 * symbol_count, WHAT)?.into_owned());
        }
        if let Some(list) = List::open(file, image, elf::DT_VERNEED)? {
            versions.read_needs(list, strings)?;
        }
        if let Some(list) = List::open(file, image, elf::DT_VERDEF)? {
            versions.read_definitions(list, strings)?;
        }
        Ok(versions)
    }

    fn read_needs(&mut self, mut list: List<'_>, strings: &Strings) -> Result<()> {
        let mut budget = strings.budget();
        for (offset, need) in list.chain(0, |need: &elf::Verneed<LE>| need.vn_next.get(LE))? {
            let first = offset + u64::from(need.vn_aux.get(LE));
            let library = strings.span(need.vn_file.get(LE).into(), &mut budget)?;
            let mut names = Vec::new();
            for (_, version) in list.chain(first, |version: &elf::Vernaux<LE>| version.vna_next.get(LE))? {
                let name = strings.span(version.vna_name.get(LE).into(), &mut budget)?;
                names.extend((version.vna_flags.get(LE) & elf::VER_FLG_WEAK == 0).then_some(name));
                self.assign(version.vna_other.get(LE), Named { name, library: Some(library) });
            }
            self.needed.extend((!names.is_empty()).then_some((library, names)));
        }
        Ok(())
    }

    fn read_definitions(&mut self, mut list: List<'_>, strings: &Strings) -> Result<()> {
        let mut budget = strings.budget();
        for (offset, definition) in list.chain(0, |definition: &elf::Verdef<LE>| definition.vd_next.get(LE))? {
            let own: elf::Verdaux<LE> = list.record(offset + u64::from(definition.vd_aux.get(LE)))?;
            let name = strings.span(own.vda_name.get(LE).into(), &mut budget)?;
            self.defined.push(name);
            // The base version is the file's own name, and its symbols count as unversioned.
            if definition.vd_flags.get(LE) & elf::VER_FLG_BASE == 0 {
                self.assign(definition.vd_ndx.get(LE), Named { name, library: None });
            }
        }
        self.defined.sort_unstable_by_key(|&name| strings.get(name));
        Ok(())
    }

    fn assign(&mut self, entry: u16, named: Named) {
        let index = usize::from(entry & elf::VERSYM_VERSION);
        self.by_index.resize(self.by_index.len().max(index + 1), None);
        if let Some(slot) = self.by_index.get_mut(index) {
            *slot = Some(named);
        }
    }

    pub fn has_table(&self) -> bool {
        self.table.is_some()
    }

    /// A symbol's index, with the bit that hides it.
    #[inline]
    pub fn entry(&self, symbol: u32) -> u16 {
        self.table.as_ref().and_then(|table| bytes::u16_at(table, 2 * symbol as usize)).unwrap_or(elf::VER_NDX_GLOBAL)
    }

    #[inline]
    pub fn named<'a>(&self, entry: u16, strings: &'a Strings) -> Option<Version<'a>> {
        let named = self.by_index.get(usize::from(entry & elf::VERSYM_VERSION))?.as_ref()?;
        Some(Version { name: strings.get(named.name), library: named.library.map(|span| strings.get(span)) })
    }

    pub fn defined<'a>(&'a self, strings: &'a Strings) -> impl ExactSizeIterator<Item = &'a [u8]> {
        self.defined.iter().map(|&name| strings.get(name))
    }

    pub fn defines(&self, wanted: &[u8], strings: &Strings) -> bool {
        self.defined.binary_search_by_key(&wanted, |&name| strings.get(name)).is_ok()
    }

    pub fn needs<'a>(
        &'a self,
        strings: &'a Strings,
    ) -> impl Iterator<Item = (&'a [u8], impl Iterator<Item = &'a [u8]>)> {
        self.needed.iter().map(|(library, names)| (strings.get(*library), names.iter().map(|&name| strings.get(name))))
    }
}
