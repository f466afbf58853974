//! A debug section, read one page at a time.
//!
//! A compressed section starts with a header that gives its codec and size, and can only be read forwards. In an object,
//! addresses and the offsets into other sections are still relocations, which each page gets as it is read.

use crate::ElfFile;
use linkcheck_formats::{
    Error, Region, Result, bytes,
    elf::{Section, SymbolTable},
};
use object::{LittleEndian as LE, elf};
use std::{
    cell::RefCell,
    collections::HashMap,
    io::{BufReader, Read},
    rc::Rc,
};

pub const PAGE: usize = 16 << 10;
/// For each section. When they are all in use, they are all forgotten.
const MAX_PAGES: usize = 2048;
/// Debug information compresses by 3 to 20 times. Only small sections, such as the abbreviations, do far better.
const MAX_RATIO: u64 = 256;
const SMALL_SECTION: u64 = 64 << 20;
/// How often a compressed section may be expanded in full, as reads go back to pages that are forgotten.
const MAX_PASSES: u64 = 4;

#[derive(Clone, Copy)]
enum Codec {
    Zlib,
    Zstd,
}

/// The value of a relocation, and its place.
struct Patch {
    offset: u64,
    value: u64,
    width: usize,
}

pub struct Pages<'a> {
    data: Region<'a>,
    codec: Option<Codec>,
    len: usize,
    /// In order of offset.
    patches: Vec<Patch>,
    state: RefCell<State<'a>>,
}

#[derive(Default)]
struct State<'a> {
    /// The page that was read last, with its number.
    current: Option<(usize, Rc<[u8]>)>,
    cache: HashMap<usize, Rc<[u8]>>,
    /// The decoder, and the number of the page that it gives next.
    stream: Option<(Box<dyn Read + 'a>, usize)>,
    expanded: u64,
}

impl<'a> ElfFile<'a> {
    /// The section of that name, or an empty one. `symbols` is an object's table.
    pub(crate) fn pages(&self, name: &str, symbols: &SymbolTable<'_>) -> Result<Pages<'a>> {
        // `.zdebug_info` is how GNU tools named a compressed section before ELF had a flag for it.
        let old_name = name.replacen('.', ".z", 1);
        let Some(section) = self.section(name.as_bytes()).or_else(|| self.section(old_name.as_bytes())) else {
            return Ok(Pages::empty());
        };
        let whole = self.sections.region(&section)?;
        let (codec, header_size, len) = compression_of(&section, &whole.peek(0, 24)?)?;
        if len > SMALL_SECTION && len / MAX_RATIO > whole.len() {
            return Err(Error::limit_exceeded("a debug section expands more than 256 times"));
        }
        let data = whole.slice(header_size, whole.len().saturating_sub(header_size), "a debug section")?;
        let patches = if self.is_object { self.patches_of(&section, symbols)? } else { Vec::new() };
        Ok(Pages { data, codec, len: len as usize, patches, state: RefCell::default() })
    }

    fn patches_of(&self, section: &Section<'_>, symbols: &SymbolTable<'_>) -> Result<Vec<Patch>> {
        let table = self.sections.of_kind(elf::SHT_RELA).find(|it| it.info == section.index);
        let data = table.map(|table| self.sections.data(&table)).transpose()?.unwrap_or_default();
        let patch = |relocation: &elf::Rela64<LE>| {
            let width = match relocation.r_type(LE, false) {
                elf::R_X86_64_64 => 8,
                elf::R_X86_64_32 => 4,
                _ => return None,
            };
            let index = relocation.r_sym(LE, false) as usize;
            let symbol = symbols.entries().get(index)?;
            let is_code = |&home: &u32| self.sections.is_allocated(home);
            let start = self
                .address_in(symbols.section_of(index, symbol).filter(is_code).unwrap_or(0), symbol.st_value.get(LE));
            let value = start.wrapping_add_signed(relocation.r_addend.get(LE));
            Some(Patch { offset: relocation.r_offset.get(LE), value, width })
        };
        let mut patches: Vec<_> = bytes::records(&data).iter().filter_map(patch).collect();
        patches.sort_by_key(|patch| patch.offset);
        Ok(patches)
    }
}

/// The codec, the size of the header, and the size of the contents.
fn compression_of(section: &Section<'_>, header: &[u8]) -> Result<(Option<Codec>, u64, u64)> {
    let damaged = || Error::malformed("a compressed section has a damaged header");
    if section.name.starts_with(b".z") {
        return Ok((Some(Codec::Zlib), 12, bytes::u64_at(header, 4).ok_or_else(damaged)?.swap_bytes()));
    }
    if !section.has(elf::SHF_COMPRESSED) {
        return Ok((None, 0, section.size));
    }
    let codec = match bytes::u32_at(header, 0) {
        Some(elf::ELFCOMPRESS_ZLIB) => Codec::Zlib,
        Some(elf::ELFCOMPRESS_ZSTD) => Codec::Zstd,
        _ => return Err(damaged()),
    };
    Ok((Some(codec), 24, bytes::u64_at(header, 8).ok_or_else(damaged)?))
}

impl<'a> Pages<'a> {
    pub fn empty() -> Self {
        Self { data: Region::Memory(&[]), codec: None, len: 0, patches: Vec::new(), state: RefCell::default() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Hands `read` the bytes from `offset` to the end of their page. None if they cannot be read.
    pub fn with_bytes<T>(&self, offset: usize, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let mut state = self.state.borrow_mut();
        let number = offset / PAGE;
        if state.current.as_ref().is_none_or(|(current, _)| *current != number) {
            let page = state.cache.get(&number).cloned().or_else(|| self.load(&mut state, number))?;
            state.current = Some((number, page));
        }
        state.current.as_ref()?.1.get(offset % PAGE..).filter(|bytes| !bytes.is_empty()).map(read)
    }

    fn load(&self, state: &mut State<'a>, number: usize) -> Option<Rc<[u8]>> {
        let bytes = match self.codec {
            None => self.data.peek((number * PAGE) as u64, PAGE as u64).ok()?.into_owned(),
            Some(codec) => self.expand(state, codec, number)?,
        };
        if state.cache.len() >= MAX_PAGES {
            state.cache.clear();
        }
        let page = self.patched(number, bytes);
        state.cache.insert(number, Rc::clone(&page));
        Some(page)
    }

    /// The pages on the way are kept while there is room to spare, so that a small section is expanded only once.
    fn expand(&self, state: &mut State<'a>, codec: Codec, wanted: usize) -> Option<Vec<u8>> {
        let (mut stream, next) = match state.stream.take().filter(|(_, next)| *next <= wanted) {
            Some(open) => open,
            None => (self.decoder(codec)?, 0),
        };
        let mut bytes = Vec::new();
        for number in next..=wanted {
            bytes.resize(self.len.saturating_sub(number * PAGE).min(PAGE), 0);
            state.expanded += bytes.len() as u64;
            stream.read_exact(&mut bytes).ok().filter(|()| state.expanded <= MAX_PASSES * self.len as u64)?;
            if number < wanted && state.cache.len() < MAX_PAGES / 2 {
                state.cache.insert(number, self.patched(number, bytes.clone()));
            }
        }
        state.stream = Some((stream, wanted + 1));
        Some(bytes)
    }

    fn decoder(&self, codec: Codec) -> Option<Box<dyn Read + 'a>> {
        let input = BufReader::with_capacity(4 * PAGE, self.data.reader());
        Some(match codec {
            // After each read, zlib copies up to 32 KiB of its output aside, which is more than a page.
            Codec::Zlib => {
                Box::new(BufReader::with_capacity(self.len.min(16 * PAGE), flate2::bufread::ZlibDecoder::new(input)))
            }
            Codec::Zstd => Box::new(zstd::Decoder::with_buffer(input).ok()?),
        })
    }

    fn patched(&self, number: usize, mut bytes: Vec<u8>) -> Rc<[u8]> {
        let start = (number * PAGE) as u64;
        // A value may begin on the page before.
        let first = self.patches.partition_point(|patch| patch.offset.saturating_add(8) <= start);
        for patch in self.patches.iter().skip(first).take_while(|patch| patch.offset < start + PAGE as u64) {
            for (offset, byte) in (patch.offset..).zip(patch.value.to_le_bytes().into_iter().take(patch.width)) {
                offset
                    .checked_sub(start)
                    .and_then(|at| bytes.get_mut(at as usize))
                    .into_iter()
                    .for_each(|it| *it = byte);
            }
        }
        bytes.into()
    }
}
