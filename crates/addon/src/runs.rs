//! The native state of each run. Statics are shared by all of a process's threads, so a handle serves workers too.

use crate::batches::Threads;
use linkcheck_bundles::Cancellation;
use linkcheck_formats::{Error, ErrorCode, Result};
use linkcheck_symbols::{
    bind::BindCache,
    device,
    search::{NameCache, Query},
    store::{Store, lock},
    walk::Level,
};
use napi_derive::napi;
use std::{
    collections::{BTreeMap, HashMap},
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering},
    },
};

#[derive(Default)]
pub struct Run {
    pub threads: Threads,
    pub store: Store,
    pub devices: device::Cache,
    pub bindings: BindCache,
    pub unpacking: Cancellation,
    pub names: NameCache,
    pub queries: Mutex<Vec<Arc<Query>>>,
    /// Each is read once, whatever walks lead through it.
    pub directories: Mutex<HashMap<PathBuf, Arc<Level>>>,
}

static RUNS: Mutex<BTreeMap<u32, Arc<Run>>> = Mutex::new(BTreeMap::new());
static NEXT_HANDLE: AtomicU32 = AtomicU32::new(1);

#[napi]
pub fn begin_run(jobs: Option<u32>) -> u32 {
    let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
    lock(&RUNS).insert(handle, Arc::new(Run { threads: Threads::new(jobs), ..Run::default() }));
    handle
}

/// Frees the run's files, once no worker is using them.
#[napi]
pub fn end_run(handle: u32) {
    let run = lock(&RUNS).remove(&handle);
    // Off this thread, which has a report to write. Where no thread is granted, the closure is dropped here.
    let _ = std::thread::Builder::new().spawn(move || drop(run));
}

pub fn find_run(handle: u32) -> Result<Arc<Run>> {
    lock(&RUNS).get(&handle).cloned().ok_or_else(|| internal("the run has ended"))
}

pub fn internal(message: impl ToString) -> Error {
    Error::new(ErrorCode::Internal, message.to_string())
}

/// Turns a panic into an `internal` error.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        Err(internal(format_args!("the native parser panicked: {}", text.unwrap_or("no reason given"))))
    })
}
