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
use std::{
    cell::Cell,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

/// A file takes some tens of microseconds, as does the start of a thread.
const ITEMS_PER_THREAD: usize = 8;
const MAX_THREADS: usize = 8;

thread_local! {
    /// How many threads a call on this one may use. Workers keep the cores busy by themselves.
    static THREADS: Cell<usize> = const { Cell::new(1) };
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
        static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        THREADS.set(MAX_THREADS.min(*CORES));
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
    let next = AtomicUsize::new(0);
    let work_off = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            done.push((index, outcome(|| work(item))));
        }
    };
    let threads = THREADS.get().min(items.len() / ITEMS_PER_THREAD);
    let mut done = thread::scope(|scope| {
        // Where the system grants no thread, this one does all the work.
        let helpers: Vec<_> = (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work_off)).collect();
        let mut done = work_off();
        done.extend(helpers.into_iter().flat_map(|helper| helper.join().unwrap_or_default()));
        done
    });
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}
