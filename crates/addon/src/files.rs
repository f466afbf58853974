//! Finding, opening and describing files.

use crate::{
    batches::{map, outcomes},
    runs::{answer, outcome},
};
use linkcheck_formats::text;
use linkcheck_symbols::{
    store::{Depth, FileId, lock},
    walk::{read_directory, walk},
};
use napi_derive::napi;
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WalkOptions {
    recursive: bool,
    likely_binaries_only: bool,
}

#[napi]
pub fn list_directory(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (root, options, is_shared): (String, WalkOptions, bool)| {
        let read_all = |directories: &[PathBuf]| map(directories, is_shared, |it| read_directory(it));
        let mut listings = lock(&run.listings);
        let listing = listings.entry((root, options.recursive));
        let listing = listing.or_insert_with_key(|(root, recursive)| walk(&text::to_path(root), *recursive, read_all));
        Ok(if options.likely_binaries_only { listing.likely_binaries() } else { listing.clone() })
    })
}

#[napi]
pub fn open_files(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (paths, depth): (Vec<String>, Depth)| {
        Ok(outcomes(&paths, |path| Ok(run.store.open(&text::to_path(path), depth)?.id)))
    })
}

#[napi]
pub fn describe_files(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, ids: Vec<FileId>| {
        Ok(ids.into_iter().map(|id| outcome(|| run.store.get(id)?.facts())).collect::<Vec<_>>())
    })
}
