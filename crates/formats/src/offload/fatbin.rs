//! NVIDIA's fatbin. The layout is not published; this is what nvcc writes.
//!
//! The header is the magic, a 16-bit version, its own 16-bit size and the 64-bit size of the entries. Each entry has
//! a header of its own, followed by its payload: a cubin (ELF), PTX (text) or LTO IR, perhaps compressed.

use super::{
    expand::{self, Codec},
    image,
    reader::{self, Fields, Origin, Reader},
};
use crate::{Error, Region, Result};

pub const MAGIC: &[u8] = b"\x50\xed\x55\xba";

const HEADER_SIZE: u64 = 16;
const MIN_ENTRY_HEADER_SIZE: u64 = 48;

const PTX: u64 = 1;
const CUBIN: u64 = 2;
const LTO_IR: u64 = 8;

const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
const ARCH_SPECIFIC: u64 = 0x10_0000;
const FAMILY_SPECIFIC: u64 = 0x20_0000;

struct Entry<'a> {
    kind: u64,
    number: u64,
    flags: u64,
    compressed_size: u64,
    expanded_size: u64,
    payload: Region<'a>,
    /// With the header.
    size: u64,
}

impl<'a> Entry<'a> {
    fn read(entries: Region<'a>, offset: u64) -> Result<Self> {
        const WHAT: &str = "a fatbin's entry";
        let available = (entries.len() - offset).clamp(MIN_ENTRY_HEADER_SIZE, 64);
        let fields = Fields::read(entries, offset, available, WHAT)?;
        let header_size = fields.number(4, 4);
        if header_size < MIN_ENTRY_HEADER_SIZE {
            return Err(Error::malformed("a fatbin's entry has a header of impossible size"));
        }
        let payload = entries.slice(offset + header_size, fields.number(8, 8), WHAT)?;
        Ok(Self {
            kind: fields.number(0, 2),
            number: fields.number(28, 4),
            flags: fields.number(40, 8),
            compressed_size: fields.number(16, 4),
            expanded_size: fields.number(56, 8),
            payload,
            size: header_size + payload.len(),
        })
    }

    fn arch(&self) -> String {
        let prefix = match self.kind {
            PTX => "compute",
            LTO_IR => "lto",
            _ => "sm",
        };
        let suffix = match self.flags & (ARCH_SPECIFIC | FAMILY_SPECIFIC) {
            0 => "",
            FAMILY_SPECIFIC => "f",
            _ => "a",
        };
        format!("{prefix}_{}{suffix}", self.number)
    }

    fn opaque(&self) -> Option<&'static str> {
        match self.kind {
            LTO_IR => Some("NVIDIA LTO IR"),
            PTX | CUBIN if self.compressed_size == 0 || self.flags & (LZ4 | ZSTD) != 0 => None,
            PTX | CUBIN => Some("a fatbin entry with an unknown compression"),
            _ => Some("a fatbin entry of an unknown kind"),
        }
    }

    fn expand(&self, reader: &mut Reader) -> Result<Vec<u8>> {
        let input = self.payload.slice(0, self.compressed_size, "the compressed code")?;
        if self.flags & LZ4 != 0 {
            return expand::lz4_block(input, self.expanded_size, &mut reader.budget);
        }
        Ok(expand::stream(Codec::Zstd, input, self.expanded_size, &mut reader.budget)?.bytes)
    }
}

/// Reads the fatbin at the start of `rest`, and returns its size.
pub fn read(reader: &mut Reader, rest: Region<'_>, origin: Origin) -> Result<u64> {
    let header = reader::header(rest, MAGIC, HEADER_SIZE, "a fatbin")?;
    let header_size = header.number(6, 2);
    if header_size < HEADER_SIZE {
        return Err(Error::malformed("a fatbin has a header of impossible size"));
    }
    let entries = rest.slice(header_size, header.number(8, 8), "a fatbin")?;
    let mut offset = 0;
    while offset < entries.len() {
        let entry = Entry::read(entries, offset)?;
        read_entry(reader, &entry, origin)?;
        offset += entry.size;
    }
    Ok(header_size + entries.len())
}

fn read_entry(reader: &mut Reader, entry: &Entry<'_>, origin: Origin) -> Result<()> {
    let arch = entry.arch();
    let opaque = entry.opaque();
    if opaque.is_none() && entry.compressed_size == 0 {
        return image::read(reader, origin, &arch, entry.payload);
    }
    if opaque.is_none() && (reader.wants_symbols(origin) || reader.budget.can_verify(entry.expanded_size)) {
        let code = entry.expand(reader).map_err(|error| image::locate(error, &arch))?;
        return image::read(reader, origin, &arch, Region::Memory(&code));
    }
    reader.list(origin, &arch, opaque);
    Ok(())
}
