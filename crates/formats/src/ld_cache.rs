//! `/etc/ld.so.cache`, where `ldconfig` lists the libraries of the configured directories.
//!
//! After a 48-byte header come 24-byte entries: flags, then the offsets of a name and a path. Before glibc 2.32 an
//! older table, of 12-byte entries, stands in front.

use crate::{Error, Result, bytes, names::NameBudget, text};

const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const OLD_MAGIC: &[u8] = b"ld.so-1.7.0";
const X86_64_LIBC6: u32 = 0x303;
/// Linux allows no longer path.
const MAX_PATH: usize = 4096;

fn skip_old_table(cache: &[u8]) -> Option<&[u8]> {
    if !cache.starts_with(OLD_MAGIC) {
        return Some(cache);
    }
    cache.get((16 + 12 * bytes::u32_at(cache, 12)? as usize).next_multiple_of(8)..)
}

/// The name and path of each x86-64 library, in the cache's order. Like the loader, it passes over a bad entry.
pub fn entries(cache: &[u8]) -> Result<Vec<(String, String)>> {
    let table = skip_old_table(cache).filter(|table| table.starts_with(MAGIC));
    let table = table.ok_or_else(|| Error::malformed("not a cache that ldconfig wrote"))?;
    let count = bytes::u32_at(table, MAGIC.len()).unwrap_or_default() as usize;
    let records =
        table.get(48..48 + 24 * count).ok_or_else(|| Error::truncated("the cache's entries are cut short"))?;
    let string = |record: &[u8], field: usize| {
        let rest = table.get(bytes::u32_at(record, field)? as usize..)?;
        bytes::c_string_at(rest.get(..MAX_PATH).unwrap_or(rest), 0).map(text::from_bytes)
    };
    let mut budget = NameBudget::for_table(table);
    records
        .chunks_exact(24)
        .filter(|record| bytes::u32_at(record, 0) == Some(X86_64_LIBC6))
        .filter_map(|record| Some((string(record, 4)?, string(record, 8)?)))
        .map(|(name, path)| budget.spend(name.len() + path.len()).map(|()| (name, path)))
        .collect()
}
