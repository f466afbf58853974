//! The offload binary of clang's new driver.
//!
//! The header is the magic, a 32-bit version and three 64-bit fields: the total size, and the offset and size of the
//! entry (in version 2, the number of entries). An entry gives the kinds of image and of offload, and locates the
//! image and a list of key and value strings. Offsets count from the binary's start.

use super::{
    Language, Toolchain, fatbin, image,
    reader::{self, Fields, Origin, Reader},
};
use crate::{Error, Region, Result, bytes};

pub const MAGIC: &[u8] = b"\x10\xff\x10\xad";

const HEADER_SIZE: u64 = 32;
const ENTRY_SIZE: u64 = 40;
const MAX_STRINGS: u64 = 256;
const MAX_STRING_LEN: u64 = 256;

/// Reads the binary at the start of `rest`, and returns its size.
pub fn read(reader: &mut Reader, rest: Region<'_>, relocatable: bool) -> Result<u64> {
    let header = reader::header(rest, MAGIC, HEADER_SIZE, "an offload binary")?;
    let (count, pair_size) = match header.number(4, 4) {
        1 => (1, 16),
        2 => (header.number(24, 8), 24),
        version => return Err(Error::unsupported(format!("an offload binary of version {version}"))),
    };
    let binary = rest.slice(0, header.number(8, 8), "an offload binary")?;
    let table = binary.slice(header.number(16, 8), count.saturating_mul(ENTRY_SIZE), "an offload binary's entry")?;
    if count == 0 {
        return Err(Error::malformed("an offload binary has no entries"));
    }
    let entries = (0..count).map(|index| Fields::read(table, index * ENTRY_SIZE, ENTRY_SIZE, "an entry"));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    for entry in &entries {
        binary.slice(entry.number(24, 8), entry.number(32, 8), "an offload binary's image")?;
    }
    let size_of = |entry: &Fields| entry.number(32, 8).saturating_add(entry.number(16, 8).saturating_mul(pair_size));
    reader::check_disjoint(entries.iter().map(size_of), binary.len(), "an offload binary's entries")?;
    for entry in entries.iter().filter(|entry| entry.number(32, 8) > 0) {
        let origin = Origin { toolchain: Toolchain::new_driver(language(entry.number(2, 2))), relocatable };
        let code = binary.slice(entry.number(24, 8), entry.number(32, 8), "an image")?;
        if code.peek(0, 4)?.starts_with(fatbin::MAGIC) {
            fatbin::read(reader, code, origin)?;
        } else {
            image::read(reader, origin, &arch(binary, entry, pair_size)?, code)?;
        }
    }
    Ok(binary.len())
}

/// The kinds were numbered 1, 2, 3 up to clang 20, and are bits since.
pub fn language(offload_kind: u64) -> Language {
    match offload_kind {
        2 => Language::Cuda,
        3 | 4 => Language::Hip,
        8 => Language::Sycl,
        _ => Language::OpenMp,
    }
}

/// The `arch` string where it names a processor, or else the first part of the `triple` string.
fn arch(binary: Region<'_>, entry: &Fields, pair_size: u64) -> Result<String> {
    let count = entry.number(16, 8);
    if count > MAX_STRINGS {
        return Err(Error::malformed("an offload binary has an impossible number of strings"));
    }
    let pairs = Fields::read(binary, entry.number(8, 8), count * pair_size, "an offload binary's strings")?;
    let (mut arch, mut triple) = (String::new(), String::new());
    for offset in (0..count).map(|index| (index * pair_size) as usize) {
        match string(binary, pairs.number(offset, 8))?.as_str() {
            "arch" => arch = string(binary, pairs.number(offset + 8, 8))?,
            "triple" => triple = string(binary, pairs.number(offset + 8, 8))?,
            _ => {}
        }
    }
    match (arch.as_str(), triple.split('-').next().unwrap_or_default()) {
        ("" | "generic", "") => Err(Error::malformed("an offload binary names no target")),
        ("" | "generic", machine) | (_, machine @ "x86_64") => Ok(machine.to_owned()),
        _ => Ok(arch),
    }
}

fn string(binary: Region<'_>, offset: u64) -> Result<String> {
    let start = binary.peek(offset, MAX_STRING_LEN)?;
    let text =
        bytes::c_string_at(&start, 0).ok_or_else(|| Error::malformed("an offload binary's string has no end"))?;
    Ok(String::from_utf8_lossy(text).into_owned())
}
