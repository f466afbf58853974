//! Reads ahead on a core that would otherwise be idle while JavaScript works.
//!
//! Nobody waits for this work, and it answers nothing. It only fills the run's caches.

use crate::runs::{Run, find_run, guarded};
use linkcheck_formats::Result;
use linkcheck_symbols::store::lock;
use std::{
    sync::{Condvar, Mutex},
    thread,
};

/// Counts the batches that somebody is waiting for, which get all the cores.
#[derive(Default)]
pub struct Urgency {
    batches: Mutex<usize>,
    passed: Condvar,
}

impl Urgency {
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        *lock(&self.batches) += 1;
        let result = work();
        *lock(&self.batches) -= 1;
        self.passed.notify_all();
        result
    }

    fn wait_out(&self) {
        drop(self.passed.wait_while(lock(&self.batches), |batches| *batches > 0));
    }
}

/// Works through the items in their order, until the run ends.
pub fn work_ahead<Item: Send + 'static, T: 'static>(handle: u32, items: Vec<Item>, work: fn(&Run, &Item) -> Result<T>) {
    let work_off = move || {
        for item in &items {
            let Some(run) = find_run(handle) else { return };
            run.urgency.wait_out();
            // Whoever asks for this item later gets the error.
            let _ = guarded(|| work(&run, item));
        }
    };
    // Where the system grants no thread, the work is done when it is asked for.
    let _ = thread::Builder::new().spawn(work_off);
}
