//! Shares the files of one call among the idle cores.
//!
//! A piscina worker takes some 50 ms to start, which most runs never repay. A bare thread takes a thousandth of that, so
//! it repays a single batch.

use crate::runs::{Outcome, Run, outcome};
use linkcheck_formats::Result;
use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

/// A file takes some tens of microseconds, as does the start of a thread.
const ITEMS_PER_THREAD: usize = 8;

/// One outcome for each item, in their order.
pub fn outcomes<Item: Sync, T: Send>(
    run: &Run,
    items: &[Item],
    work: impl Fn(&Item) -> Result<T> + Sync,
) -> Vec<Outcome<T>> {
    let next = AtomicUsize::new(0);
    let work_off = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            done.push((index, outcome(|| work(item))));
        }
    };
    let threads = run.threads().min(items.len() / ITEMS_PER_THREAD);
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
