//! Zip files. A directory at the end lists the members, and each is compressed by itself, so threads can share them.

use crate::{BundleLayout, Destination, check_limits, damaged};
use linkcheck_formats::{Error, Result};
use std::{
    cmp::Reverse,
    io::{BufReader, Read, Seek},
    thread,
};
use zip::{ZipArchive, result::ZipError};

/// Each part reads the directory again, which only a fair amount of work repays.
const MIN_PART_BYTES: u64 = 4 << 20;
const PARTS_PER_CORE: u64 = 2;
const MAX_PARTS: u64 = 8;
/// A member costs as much as this many bytes before its first one is read.
const MEMBER_COST: u64 = 8 << 10;

pub fn lay_out(file: impl Read + Seek) -> Result<BundleLayout> {
    let mut archive = open(file)?;
    check_limits(archive.len(), 0)?;
    if archive.file_names().any(|name| name.starts_with("pkg-") && name.ends_with(".tar.zst")) {
        return Err(Error::package("a conda package", "cph extract FILE --dest DIR"));
    }
    let count = archive.len();
    let size_of = |number| Ok((number, archive.by_index_raw(number).map_err(refused)?.size()));
    let mut sizes = (0..count).map(size_of).collect::<Result<Vec<_>>>()?;
    let bytes = sizes.iter().fold(0, |sum: u64, &(_, size)| sum.saturating_add(size));
    check_limits(count, bytes)?;

    // The largest first, each to the part that has the least so far.
    sizes.sort_by_key(|&(_, size)| Reverse(size));
    let cores = thread::available_parallelism().map_or(1, usize::from) as u64;
    let most = MAX_PARTS.min(PARTS_PER_CORE * cores);
    let mut parts = vec![(0, Vec::new()); (bytes / MIN_PART_BYTES).clamp(1, most) as usize];
    for (number, size) in sizes {
        if let Some((load, members)) = parts.iter_mut().min_by_key(|(load, _)| *load) {
            *load += size + MEMBER_COST;
            members.push(number);
        }
    }
    Ok(BundleLayout { bytes, parts: parts.into_iter().map(|(_, members)| Some(members)).collect() })
}

pub fn unpack(file: impl Read + Seek, members: &[usize], destination: &mut Destination<'_>) -> Result<()> {
    let mut archive = open(file)?;
    for &number in members {
        let mut member = archive.by_index(number).map_err(refused)?;
        let (name, size) = (member.name_raw().to_vec(), member.size());
        if member.is_symlink() {
            destination.add_link(&name, &crate::read_head(&mut member, 4096).map_err(damaged)?)?;
        } else if !member.is_dir() {
            destination.add_file(&name, size, &mut member)?;
        }
    }
    Ok(())
}

fn open<R: Read + Seek>(file: R) -> Result<ZipArchive<BufReader<R>>> {
    ZipArchive::new(BufReader::new(file)).map_err(|error| match error {
        ZipError::InvalidArchive(reason) => {
            Error::truncated(format!("the zip file has no whole directory at its end; was it cut short? ({reason})"))
        }
        other => refused(other),
    })
}

fn refused(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => damaged(error),
        ZipError::InvalidArchive(reason) => Error::malformed(format!("the bundle is corrupt ({reason})")),
        other => Error::unsupported(format!("{other}; unpack it with `unzip FILE -d DIR`, and check the directory")),
    }
}
