//! Finding, opening and describing files.

use crate::{
    batches::outcomes,
    runs::{answer, outcome},
};
use linkcheck_formats::text;
use linkcheck_symbols::{
    store::{Depth, FileId},
    walk::{WalkOptions, walk},
};
use napi_derive::napi;

#[napi]
pub fn list_directory(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |_, (root, options): (String, WalkOptions)| Ok(walk(&text::to_path(&root), options)))
}

#[napi]
pub fn open_files(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (paths, depth): (Vec<String>, Depth)| {
        Ok(outcomes(run, &paths, |path| Ok(run.store.open(&text::to_path(path), depth)?.id)))
    })
}

#[napi]
pub fn describe_files(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, ids: Vec<FileId>| {
        Ok(ids.into_iter().map(|id| outcome(|| run.store.get(id)?.facts())).collect::<Vec<_>>())
    })
}
