//! Clang's offload bundle.
//!
//! The magic string and a 64-bit count are followed by that many entries: an offset from the bundle's start, a size,
//! and an id with its length. The bundle ends with its furthest entry.

use super::{
    Language, Toolchain, compressed, image,
    reader::{self, Fields, Origin, Reader},
};
use crate::{Error, Region, Result, bitcode};

/// Also the start of the name of a section that holds one bare entry, whose id follows.
pub const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

const MAX_ID_LEN: u64 = 1024;
const MAX_ENTRIES: u64 = 4096;

/// `kind-triple-target`, as in `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+`. The number of dashes varies, and a target
/// may hold some of its own.
pub struct Id(String);

impl Id {
    pub fn new(id: &[u8]) -> Self {
        Self(String::from_utf8_lossy(id).into_owned())
    }

    pub fn is_host(&self) -> bool {
        self.0.starts_with("host-")
    }

    pub fn toolchain(&self) -> Toolchain {
        Toolchain::classic(match self.0.split('-').next() {
            Some("sycl") => Language::Sycl,
            Some("openmp") => Language::OpenMp,
            Some("cuda") => Language::Cuda,
            _ => Language::Hip,
        })
    }

    /// The target, or else the first part of the triple.
    pub fn arch(&self) -> &str {
        let target = ["-gfx", "-sm_", "-amdgcnspirv"].iter().find_map(|start| self.0.get(self.0.find(start)? + 1..));
        target.or_else(|| self.0.split('-').nth(1)).unwrap_or(&self.0)
    }
}

pub struct Entry {
    pub id: Id,
    offset: u64,
    size: u64,
}

pub struct Table {
    entries: Vec<Entry>,
    /// The size of the whole bundle.
    pub end: u64,
}

impl Table {
    pub fn read(bundle: Region<'_>) -> Result<Self> {
        const WHAT: &str = "a bundle's table";
        let count = reader::header(bundle, MAGIC, 32, "an offload bundle")?.number(24, 8);
        if count > MAX_ENTRIES {
            return Err(Error::malformed("a bundle has an impossible number of entries"));
        }
        let mut entries = Vec::new();
        let mut position = 32;
        for _ in 0..count {
            let fields = Fields::read(bundle, position, 24, WHAT)?;
            let id_len = fields.number(16, 8);
            if !(1..=MAX_ID_LEN).contains(&id_len) {
                return Err(Error::malformed("a bundle's entry has an id of impossible length"));
            }
            let id = Id::new(&bundle.read(position + 24, id_len, WHAT)?);
            entries.push(Entry { id, offset: fields.number(0, 8), size: fields.number(8, 8) });
            position += 24 + id_len;
        }
        let end = entries.iter().map(|entry| entry.offset.saturating_add(entry.size)).fold(position, u64::max);
        reader::check_disjoint(entries.iter().map(|entry| entry.size), end, "a bundle's entries")?;
        Ok(Self { entries, end })
    }

    pub fn device_entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.id.is_host() && entry.size > 0)
    }
}

/// Reads the bundle, plain or compressed, at the start of `rest`, and returns its size.
pub fn read(reader: &mut Reader, rest: Region<'_>, relocatable: bool) -> Result<u64> {
    if rest.peek(0, 4)?.starts_with(compressed::MAGIC) {
        return compressed::read(reader, rest, relocatable);
    }
    read_plain(reader, rest, relocatable)
}

pub fn read_plain(reader: &mut Reader, rest: Region<'_>, relocatable: bool) -> Result<u64> {
    let table = Table::read(rest)?;
    for Entry { id, offset, size } in table.device_entries() {
        let code = rest.slice(*offset, *size, &format!("the code for {}", id.arch()))?;
        image::read(reader, Origin { toolchain: id.toolchain(), relocatable }, id.arch(), code)?;
    }
    rest.slice(0, table.end, "a bundle").map(|bundle| bundle.len())
}

/// Whether a file with this `start` is a bundle of host and device bitcode, as `clang -c -fgpu-rdc -flto` writes.
pub fn is_lto_bundle(start: &[u8], file: Region<'_>) -> Result<bool> {
    Ok(start.starts_with(MAGIC) && bitcode::is_bitcode(&host_part(file)?.peek(0, 4)?))
}

/// The host's entry of a file that is a bundle, or all of any other file.
pub fn host_part(file: Region<'_>) -> Result<Region<'_>> {
    if *file.peek(0, MAGIC.len() as u64)? != *MAGIC {
        return Ok(file);
    }
    let host = Table::read(file)?.entries.into_iter().find(|entry| entry.id.is_host());
    host.map_or(Ok(Region::Memory(&[])), |entry| file.slice(entry.offset, entry.size, "the bundle's host code"))
}
