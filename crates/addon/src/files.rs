//! Finding, opening and describing files.

use crate::{
    batches::{OrRefusal, for_each},
    runs::Run,
};
use linkcheck_formats::{Result, text};
use linkcheck_symbols::{
    store::{Content, Depth, Facts, FileId, FileVersions, lock},
    walk::{Listing, WalkOptions, read_directory, walk},
};
use std::{path::PathBuf, sync::Arc};

pub fn list_directory(run: &Run, (root, options): (String, WalkOptions)) -> Result<Listing> {
    let read = |directory: &PathBuf| {
        let known = lock(&run.directories).get(directory).cloned();
        known.unwrap_or_else(|| {
            let level = Arc::new(read_directory(directory));
            Arc::clone(lock(&run.directories).entry(directory.clone()).or_insert(level))
        })
    };
    Ok(walk(&text::to_path(&root), &options, |directories| run.threads.map(directories, read)))
}

pub fn open_files(run: &Run, (paths, depth): (Vec<String>, Depth)) -> Result<Vec<OrRefusal<FileId>>> {
    for_each(run, &paths, |path| Ok(run.store.open(&text::to_path(path), depth)?.id))
}

/// Reads more of files that are open.
pub fn parse_files(run: &Run, (ids, depth): (Vec<FileId>, Depth)) -> Result<Vec<OrRefusal<()>>> {
    for_each(run, &ids, |&id| run.store.get(id)?.deepen(depth))
}

/// Refuses each archive that has members, and no object among them.
pub fn require_objects(run: &Run, (ids, ()): (Vec<FileId>, ())) -> Result<Vec<OrRefusal<()>>> {
    for_each(run, &ids, |&id| match &run.store.get(id)?.content {
        Content::Archive(archive) => archive.require_object(),
        _ => Ok(()),
    })
}

pub fn describe_files(run: &Run, ids: Vec<FileId>) -> Result<Vec<OrRefusal<Facts>>> {
    for_each(run, &ids, |&id| run.store.get(id)?.facts())
}

pub fn list_versions(run: &Run, id: FileId) -> Result<FileVersions> {
    run.store.get(id)?.linked()?.versions()
}

/// The bytes of the archives and objects among these files.
pub fn measure_static_files(run: &Run, ids: Vec<FileId>) -> Result<u64> {
    let files = run.store.get_all(&ids)?;
    Ok(files.iter().filter(|file| !matches!(file.content, Content::Linked(_))).map(|file| file.source.size()).sum())
}
