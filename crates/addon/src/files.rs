//! Finding, opening and describing files.

use crate::runs::{answer, guarded};
use linkcheck_formats::{Error, ErrorCode, Result, text};
use linkcheck_symbols::{
    store::{Depth, FileId},
    walk::{WalkOptions, walk},
};
use napi_derive::napi;
use serde::Serialize;

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome<T> {
    Done(T),
    Refused {
        #[serde(flatten)]
        error: Error,
        /// An ELF file for another machine, which a search passes over.
        foreign: bool,
    },
}

/// One bad file, even one that makes the parser panic, costs the others in a call nothing.
fn outcome<T>(work: impl FnOnce() -> Result<T>) -> Outcome<T> {
    match guarded(work) {
        Ok(value) => Outcome::Done(value),
        Err(error) => Outcome::Refused { foreign: error.code == ErrorCode::ForeignMachine, error },
    }
}

#[napi]
pub fn list_directory(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |_, (root, options): (String, WalkOptions)| Ok(walk(&text::to_path(&root), options)))
}

#[napi]
pub fn open_files(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (paths, depth): (Vec<String>, Depth)| {
        let open = |path: &String| outcome(|| Ok(run.store.open(&text::to_path(path), depth)?.id));
        Ok(paths.iter().map(open).collect::<Vec<_>>())
    })
}

#[napi]
pub fn describe_files(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, ids: Vec<FileId>| {
        Ok(ids.into_iter().map(|id| outcome(|| run.store.get(id)?.facts())).collect::<Vec<_>>())
    })
}
