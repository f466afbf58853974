//! `ar` archives.
//!
//! After eight magic bytes come the members, each behind a 60-byte text header and padded to even length. GNU keeps
//! long names in the member `//` and cites them as `/offset`; BSD's `#1/N` puts the name in the first N bytes of the
//! data. A thin archive holds no data but its own tables: its names are paths, relative to the archive.

mod index;

pub use index::Index;

use crate::{Error, Region, Result};
use std::borrow::Cow;

const MAGIC: &[u8] = b"!<arch>\n";
const THIN_MAGIC: &[u8] = b"!<thin>\n";
const FIRST_HEADER: u64 = MAGIC.len() as u64;
const HEADER_SIZE: u64 = 60;
/// Linux allows no longer path.
const MAX_NAME: usize = 4096;

pub fn is_archive(start: &[u8]) -> bool {
    start.starts_with(MAGIC) || start.starts_with(THIN_MAGIC)
}

#[derive(Debug)]
pub struct Member {
    /// Names may repeat. In a thin archive this is a path.
    pub name: Vec<u8>,
    /// Where the header lies; the index cites members by this.
    pub position: u64,
    pub data: Data,
}

#[derive(Debug, Clone, Copy)]
pub enum Data {
    Inside {
        offset: u64,
        size: u64,
    },
    /// The file that the name leads to.
    Outside,
    /// The member at this position of the archive that the name leads to.
    Nested(u64),
}

struct Header {
    name: Vec<u8>,
    data_offset: u64,
    size: u64,
}

impl Header {
    fn read(file: Region<'_>, position: u64) -> Result<Self> {
        let raw = file.read(position, HEADER_SIZE, "a member's header")?;
        let size = raw.get(48..58).and_then(decimal).filter(|_| raw.ends_with(b"`\n"));
        let size = size.ok_or_else(|| Error::malformed(format!("the member header at byte {position} is damaged")))?;
        let name = raw.get(..16).unwrap_or_default().trim_ascii_end().to_vec();
        Ok(Self { name, data_offset: position + HEADER_SIZE, size })
    }

    /// The name and the data, once a BSD name is taken off the data's front.
    fn split_bsd_name(&self, file: Region<'_>) -> Result<(Vec<u8>, Data)> {
        let Some(digits) = self.name.strip_prefix(b"#1/") else {
            let name = self.name.strip_suffix(b"/").unwrap_or(&self.name);
            return Ok((name.to_vec(), Data::Inside { offset: self.data_offset, size: self.size }));
        };
        let length = decimal(digits).filter(|&length| length <= self.size.min(MAX_NAME as u64));
        let length = length.ok_or_else(|| Error::malformed("a member's name is longer than the member"))?;
        let padded = file.read(self.data_offset, length, "a member's name")?;
        let name = padded.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok((name.to_vec(), Data::Inside { offset: self.data_offset + length, size: self.size - length }))
    }
}

fn decimal(field: &[u8]) -> Option<u64> {
    str::from_utf8(field.trim_ascii()).ok()?.parse().ok()
}

/// The name that `/offset` cites, and the position in a nested archive that `/offset:position` adds.
fn long_name(table: &[u8], citation: &[u8]) -> Option<(Vec<u8>, Option<u64>)> {
    let mut numbers = citation.split(|&byte| byte == b':').map(decimal);
    let rest = table.get(numbers.next()?? as usize..)?;
    let line = rest.get(..rest.iter().take(MAX_NAME).position(|&byte| matches!(byte, b'\n' | 0))?)?;
    Some((line.strip_suffix(b"/").unwrap_or(line).to_vec(), numbers.next().flatten()))
}

/// Every member but the archive's own tables, in order. It reads headers only.
pub fn members(file: Region<'_>) -> Result<Vec<Member>> {
    let thin = file.peek(0, FIRST_HEADER)?.starts_with(THIN_MAGIC);
    let mut long_names = Cow::default();
    let mut members = Vec::new();
    let mut position = FIRST_HEADER;
    while position < file.len() {
        let header = Header::read(file, position)?;
        let mut stored = header.size;
        match header.name.as_slice() {
            b"/" | b"/SYM64/" => drop(file.slice(header.data_offset, header.size, "the symbol index")?),
            b"//" => long_names = file.read(header.data_offset, header.size, "the table of long names")?,
            _ => {
                let member = describe(file, &header, &long_names, thin)?;
                stored = if thin { 0 } else { stored };
                file.slice(header.data_offset, stored, "").map_err(|_| {
                    let name = String::from_utf8_lossy(&member.name);
                    Error::truncated(format!("the data ends before the end of member {name}"))
                })?;
                members.extend((!member.name.starts_with(b"__.SYMDEF")).then_some(member));
            }
        }
        position = (header.data_offset + stored).next_multiple_of(2);
    }
    Ok(members)
}

fn describe(file: Region<'_>, header: &Header, long_names: &[u8], thin: bool) -> Result<Member> {
    let (mut name, mut data) = header.split_bsd_name(file)?;
    let mut nested = None;
    if let Some(citation) = header.name.strip_prefix(b"/") {
        let citation = citation.strip_suffix(b"/").unwrap_or(citation);
        (name, nested) = long_name(long_names, citation)
            .ok_or_else(|| Error::malformed("a member's name lies outside the table of long names"))?;
    }
    if thin {
        data = nested.map_or(Data::Outside, Data::Nested);
    }
    Ok(Member { name, position: header.data_offset - HEADER_SIZE, data })
}

/// The data of the member whose header lies at `position` of an ordinary archive.
pub fn data_at(file: Region<'_>, position: u64) -> Result<Region<'_>> {
    let header = Header::read(file, position)?;
    file.slice(header.data_offset, header.size, "the member")
}
