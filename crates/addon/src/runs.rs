//! The native state of each run. Statics are shared by all of a process's threads, so a handle serves workers too.

use crate::ahead::Urgency;
use linkcheck_formats::{Error, ErrorCode, Result};
use linkcheck_symbols::{
    bind::Witnesses,
    device,
    search::Query,
    store::{Store, lock},
    walk::Listing,
};
use napi_derive::napi;
use serde::{Serialize, de::DeserializeOwned};
use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering},
    },
};

#[derive(Default)]
pub struct Run {
    pub store: Store,
    pub devices: device::Cache,
    pub surveys: device::Surveys,
    pub urgency: Urgency,
    pub witnesses: Witnesses,
    pub queries: Mutex<Vec<Arc<Query>>>,
    /// By directory, and by whether those below it are included.
    pub listings: Mutex<BTreeMap<(String, bool), Listing>>,
}

static RUNS: Mutex<BTreeMap<u32, Arc<Run>>> = Mutex::new(BTreeMap::new());
static NEXT_HANDLE: AtomicU32 = AtomicU32::new(1);

#[napi]
pub fn begin_run() -> u32 {
    let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
    lock(&RUNS).insert(handle, Arc::default());
    handle
}

/// Frees the run's files, once no worker is using them.
#[napi]
pub fn end_run(handle: u32) {
    let run = lock(&RUNS).remove(&handle);
    // Off this thread, which has a report to write. Where no thread is granted, the closure is dropped here.
    let _ = std::thread::Builder::new().spawn(move || drop(run));
}

/// None once the run has ended.
pub fn find_run(handle: u32) -> Option<Arc<Run>> {
    lock(&RUNS).get(&handle).cloned()
}

fn internal(message: impl ToString) -> Error {
    Error::new(ErrorCode::Internal, message.to_string())
}

/// Turns a panic into an `internal` error.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        Err(internal(format_args!("the native parser panicked: {}", text.unwrap_or("no reason given"))))
    })
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome<T> {
    Done(T),
    Refused {
        #[serde(flatten)]
        error: Error,
        /// An ELF file for another machine, which a search passes over.
        foreign: bool,
    },
}

/// One bad file, even one that makes the parser panic, costs the others in a call nothing.
pub fn outcome<T>(work: impl FnOnce() -> Result<T>) -> Outcome<T> {
    match guarded(work) {
        Ok(value) => Outcome::Done(value),
        Err(error) => Outcome::Refused { foreign: error.code == ErrorCode::ForeignMachine, error },
    }
}

/// Serves one call. The answer is `{"Ok": value}` or `{"Err": {"code", "message"}}`.
pub fn answer<Request: DeserializeOwned, Answer: Serialize>(
    handle: u32,
    request: &str,
    work: impl FnOnce(&Run, Request) -> Result<Answer>,
) -> napi::Result<String> {
    let result = guarded(|| {
        let run = find_run(handle).ok_or_else(|| internal("the run has ended"))?;
        work(&run, serde_json::from_str(request).map_err(internal)?)
    });
    serde_json::to_string(&result).map_err(|error| napi::Error::from_reason(error.to_string()))
}
