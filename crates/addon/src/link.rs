//! The extraction engine.

use crate::runs::answer;
use linkcheck_symbols::{
    link::{self, Job},
    store::FileId,
};
use napi_derive::napi;

#[napi]
pub fn simulate_links(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, jobs: Vec<Job>| link::simulate(&run.store, &jobs))
}

#[napi]
pub fn find_cxx_runtime(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, ids: Vec<FileId>| Ok(link::cxx_runtime(&run.store.get_all(&ids)?)))
}
