//! Lists the files below a directory.

use linkcheck_formats::{Error, text};
use serde::{Deserialize, Serialize};
use std::{
    ffi::OsStr,
    fs::{self, DirEntry},
    io,
    os::unix::ffi::OsStrExt,
    path::Path,
};

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub struct WalkOptions {
    pub recursive: bool,
    /// Leaves out files whose name shows that they are no library, object or program.
    pub likely_binaries_only: bool,
}

/// Each list is sorted. Links to directories are not followed, so a walk stays below its root and ends.
#[derive(Serialize, Default)]
pub struct Listing {
    pub files: Vec<String>,
    pub links: Vec<String>,
    /// FIFOs, sockets and devices.
    pub others: u32,
    pub unreadable: Vec<(String, Error)>,
}

pub fn walk(root: &Path, options: WalkOptions) -> Listing {
    let mut listing = Listing::default();
    let mut pending = vec![root.to_owned()];
    while let Some(directory) = pending.pop() {
        let entries = fs::read_dir(&directory).and_then(Iterator::collect::<io::Result<Vec<DirEntry>>>);
        let entries = entries.unwrap_or_else(|error| {
            listing.unreadable.push((text::from_path(&directory), error.into()));
            Vec::new()
        });
        for entry in entries {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => pending.extend(options.recursive.then(|| entry.path())),
                _ if options.likely_binaries_only && !may_name_a_binary(&entry.file_name()) => {}
                Ok(kind) if kind.is_symlink() => listing.links.push(text::from_path(&entry.path())),
                Ok(kind) if !kind.is_file() => listing.others += 1,
                // Opening an entry of unknown type gives its error.
                _ => listing.files.push(text::from_path(&entry.path())),
            }
        }
    }
    listing.files.sort_unstable();
    listing.links.sort_unstable();
    listing.unreadable.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    listing
}

fn may_name_a_binary(name: &OsStr) -> bool {
    const EXTENSIONS: &[&[u8]] = &[b"a", b"o", b"so", b"lo", b"obj", b"bc", b"node", b"out"];
    let parts = name.as_bytes().split(|&byte| byte == b'.').skip(1);
    let extension = parts.filter(|part| !part.first().is_some_and(u8::is_ascii_digit)).last();
    extension.is_none_or(|extension| EXTENSIONS.contains(&extension))
        || memchr::memmem::find(name.as_bytes(), b".so.").is_some()
}
