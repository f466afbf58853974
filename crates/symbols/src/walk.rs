//! Lists the files below a directory.

use linkcheck_formats::{Error, text};
use serde::{Deserialize, Serialize};
use std::{
    fs::{self, DirEntry},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};
use ts_rs::TS;

/// Each list is sorted. Links to directories are not followed, so a walk stays below its root and ends.
#[derive(Serialize, Default, TS)]
pub struct Listing {
    pub files: Vec<String>,
    pub links: Vec<String>,
    /// FIFOs, sockets and devices.
    pub others: u32,
    pub unreadable: Vec<(String, Error)>,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WalkOptions {
    recursive: bool,
    /// Leaves out files whose name shows that they are no library, object or program.
    likely_binaries_only: bool,
}

/// What one directory holds, and the directories in it.
pub type Level = (Listing, Vec<PathBuf>);

/// Goes down level by level. `read_all` gives [`read_directory`] of each directory, on as many threads as it likes.
pub fn walk(root: &Path, options: &WalkOptions, read_all: impl Fn(&[PathBuf]) -> Vec<Arc<Level>>) -> Listing {
    let is_wanted = |path: &&String| !options.likely_binaries_only || may_name_a_binary(path);
    let mut listing = Listing::default();
    let mut pending = vec![root.to_owned()];
    while !pending.is_empty() {
        for level in read_all(&std::mem::take(&mut pending)) {
            let (part, below) = &*level;
            listing.files.extend(part.files.iter().filter(is_wanted).cloned());
            listing.links.extend(part.links.iter().filter(is_wanted).cloned());
            listing.others += part.others;
            listing.unreadable.extend_from_slice(&part.unreadable);
            pending.extend(below.iter().filter(|_| options.recursive).cloned());
        }
    }
    // These are runs that are sorted already.
    listing.files.sort();
    listing.links.sort();
    listing.unreadable.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    listing
}

pub fn read_directory(directory: &Path) -> Level {
    let (mut listing, mut below) = Level::default();
    let entries = fs::read_dir(directory).and_then(Iterator::collect::<io::Result<Vec<DirEntry>>>);
    let entries = entries.unwrap_or_else(|error| {
        listing.unreadable.push((text::from_path(directory), error.into()));
        Vec::new()
    });
    for entry in entries {
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => below.push(entry.path()),
            Ok(kind) if kind.is_symlink() => listing.links.push(text::from_path(&entry.path())),
            Ok(kind) if !kind.is_file() => listing.others += 1,
            // Opening an entry of unknown type gives its error.
            _ => listing.files.push(text::from_path(&entry.path())),
        }
    }
    listing.files.sort_unstable();
    listing.links.sort_unstable();
    (listing, below)
}

fn may_name_a_binary(path: &str) -> bool {
    const EXTENSIONS: &[&str] = &["a", "o", "so", "lo", "obj", "bc", "node", "out"];
    let name = path.rsplit('/').next().unwrap_or(path);
    let extension = name.split('.').skip(1).filter(|part| !part.starts_with(|it: char| it.is_ascii_digit())).last();
    extension.is_none_or(|extension| EXTENSIONS.contains(&extension)) || name.contains(".so.")
}
