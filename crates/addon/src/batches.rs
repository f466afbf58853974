//! Works off a batch of files in the background, on the cores that JavaScript leaves idle.
//!
//! A piscina worker takes some 50 ms to start, which most runs never repay. A bare thread takes a thousandth of that, so
//! it repays a single batch.

use crate::{
    bind, device, files,
    runs::{Outcome, find_run, outcome},
    search,
};
use linkcheck_formats::Result;
use napi::{Env, Task, bindgen_prelude::AsyncTask};
use napi_derive::napi;
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use std::{cell::Cell, sync::LazyLock, thread};

const MAX_THREADS: usize = 8;
/// One file may take as long as hundreds of others, so a thread takes only a few at a time.
const PIECE: usize = 4;

/// All batches share these, since more threads than cores only cost memory. None where the system grants no thread.
static THREADS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    ThreadPoolBuilder::new().num_threads(cores.min(MAX_THREADS)).build().ok()
});

thread_local! {
    /// Whether a call on this thread may use the others. Workers keep the cores busy by themselves.
    static SHARES_WORK: Cell<bool> = const { Cell::new(false) };
}

pub struct Batch {
    call: fn(u32, String) -> napi::Result<String>,
    handle: u32,
    request: String,
}

impl Task for Batch {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> napi::Result<String> {
        SHARES_WORK.set(true);
        let run = find_run(self.handle);
        let mut call = || (self.call)(self.handle, std::mem::take(&mut self.request));
        match run {
            Some(run) => run.urgency.during(call),
            None => call(),
        }
    }

    fn resolve(&mut self, _: Env, answer: String) -> napi::Result<String> {
        Ok(answer)
    }
}

/// Promises the answer of one of the functions that take `[items, argument]`.
#[napi]
pub fn call_in_background(handle: u32, name: String, request: String) -> napi::Result<AsyncTask<Batch>> {
    let call = match name.as_str() {
        "openFiles" => files::open_files,
        "screenLoads" => bind::screen_loads,
        "bindLoads" => bind::bind_loads,
        "searchFiles" => search::search_files,
        "surveyDevices" => device::survey_devices,
        "siftDeviceProviders" => device::sift_device_providers,
        "findDeviceDefinitions" => device::find_device_definitions,
        "matchDeviceDefinitions" => device::match_device_definitions,
        _ => return Err(napi::Error::from_reason(format!("{name} takes no batch"))),
    };
    Ok(AsyncTask::new(Batch { call, handle, request }))
}

/// One outcome for each item, in their order.
pub fn outcomes<Item: Sync, T: Send>(items: &[Item], work: impl Fn(&Item) -> Result<T> + Sync) -> Vec<Outcome<T>> {
    map(items, SHARES_WORK.get(), |item| outcome(|| work(item)))
}

/// One result for each item, in their order, from all the threads or from this one.
pub fn map<Item: Sync, T: Send>(items: &[Item], is_shared: bool, work: impl Fn(&Item) -> T + Sync) -> Vec<T> {
    match (is_shared && items.len() > PIECE).then(|| THREADS.as_ref()).flatten() {
        Some(threads) => threads.install(|| items.par_iter().with_max_len(PIECE).map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}
