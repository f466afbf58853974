//! GNU's symbol index, the first member of an archive: a big-endian count, the position of the defining member for
//! each symbol, then the names. `/` has 32-bit numbers and `/SYM64/` 64-bit ones.

use super::{FIRST_HEADER, Header};
use crate::{Error, Region, Result, relocatable::VersionedName};

pub struct Index {
    bytes: Vec<u8>,
    width: usize,
    count: usize,
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

impl Index {
    /// None if the archive has no index, or only BSD's, which GNU linkers cannot read.
    pub fn read(file: Region<'_>) -> Result<Option<Self>> {
        if file.len() == FIRST_HEADER {
            return Ok(None);
        }
        let header = Header::read(file, FIRST_HEADER)?;
        let width = match header.name.as_slice() {
            b"/" => 4,
            b"/SYM64/" => 8,
            _ => return Ok(None),
        };
        let bytes = file.read(header.data_offset, header.size, "the symbol index")?.into_owned();
        let count = bytes.get(..width).map(big_endian).filter(|&count| count < (bytes.len() / width) as u64);
        let count = count.ok_or_else(|| Error::malformed("the symbol index counts more symbols than it holds"))?;
        Ok(Some(Self { bytes, width, count: count as usize }))
    }

    pub fn symbol_count(&self) -> usize {
        self.count
    }

    /// Every name, each ended by a NUL.
    pub fn names(&self) -> &[u8] {
        self.bytes.get((self.count + 1) * self.width..).unwrap_or_default()
    }

    /// Each defined name, with the position of its member.
    pub fn entries(&self) -> impl Iterator<Item = (&[u8], u64)> {
        let names = self.names();
        let positions = self.bytes.chunks_exact(self.width).skip(1).take(self.count).map(big_endian);
        let mut start = 0;
        memchr::memchr_iter(0, names)
            .map(move |end| names.get(std::mem::replace(&mut start, end + 1)..end).unwrap_or_default())
            .zip(positions)
    }

    /// The same, with the versions split off. Few archives have any, and one scan of all names is quicker than one each.
    pub fn symbols(&self) -> impl Iterator<Item = (VersionedName<'_>, u64)> {
        let parse =
            if memchr::memchr(b'@', self.names()).is_some() { VersionedName::parse } else { VersionedName::plain };
        self.entries().map(move |(spelling, position)| (parse(spelling), position))
    }
}
