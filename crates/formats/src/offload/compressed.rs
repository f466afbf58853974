//! A compressed offload bundle.
//!
//! The magic, a 16-bit version and a 16-bit method are followed by the total size (not in version 1), the expanded
//! size and the first 8 bytes of the content's MD5. Sizes have 32 bits, or 64 in version 3. The stream comes last.

use super::{
    Language, Toolchain,
    bundle::{self, Table},
    expand::{self, Codec},
    reader::{self, Origin, Reader},
};
use crate::{Error, Region, Result, bytes};

pub const MAGIC: &[u8] = b"CCOB";

/// Holds the table of a bundle of 100 architectures.
const TABLE_SIZE: u64 = 8192;

struct Header {
    codec: Codec,
    len: u64,
    total: Option<u64>,
    expanded: u64,
    digest: u64,
}

impl Header {
    fn read(rest: Region<'_>) -> Result<Self> {
        let fields = |len| reader::header(rest, MAGIC, len, "a compressed bundle");
        let start = fields(8)?;
        let (len, width) = match start.number(4, 2) {
            1 => (20, 4),
            2 => (24, 4),
            3 => (32, 8),
            version => return Err(Error::unsupported(format!("a compressed bundle of version {version}"))),
        };
        let codec = match start.number(6, 2) {
            0 => Codec::Zlib,
            1 => Codec::Zstd,
            method => return Err(Error::unsupported(format!("a bundle compressed by method {method}"))),
        };
        let fields = fields(len as u64)?;
        Ok(Self {
            codec,
            len: len as u64,
            total: (len > 20).then(|| fields.number(8, width)),
            expanded: fields.number(len - 8 - width, width),
            digest: fields.number(len - 8, 8),
        })
    }
}

/// Reads the bundle at the start of `rest`, and returns its compressed size.
pub fn read(reader: &mut Reader, rest: Region<'_>, relocatable: bool) -> Result<u64> {
    let header = Header::read(rest)?;
    let stream_len = header.total.unwrap_or(rest.len()).checked_sub(header.len);
    let stream_len = stream_len.ok_or_else(|| Error::malformed("a compressed bundle is smaller than its header"))?;
    let stream = rest.slice(header.len, stream_len, "a compressed bundle")?;

    let origin = Origin { toolchain: Toolchain::classic(Language::Hip), relocatable };
    if let Some(total) = header.total
        && !reader.wants_symbols(origin)
        && !reader.budget.can_verify(header.expanded)
        && let Some(table) = table_alone(&header, stream)
    {
        table.device_entries().for_each(|entry| reader.list(origin, entry.id.arch(), None));
        return Ok(total);
    }

    let content = expand::stream(header.codec, stream, header.expanded, &mut reader.budget)?;
    if header.digest != 0 && bytes::u64_at(&md5::compute(&content.bytes).0, 0) != Some(header.digest) {
        return Err(Error::malformed("a compressed bundle does not match its checksum"));
    }
    bundle::read_plain(reader, Region::Memory(&content.bytes), relocatable)?;
    Ok(header.total.unwrap_or(header.len + content.consumed))
}

/// The table at the start of the stream, if it is whole and agrees with the header.
fn table_alone(header: &Header, stream: Region<'_>) -> Option<Table> {
    let start = expand::start_of_stream(header.codec, stream, TABLE_SIZE).ok()?;
    Table::read(Region::Memory(&start.bytes)).ok().filter(|table| table.end == header.expanded)
}
