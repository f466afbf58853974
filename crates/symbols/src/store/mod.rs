//! The files of one run, each parsed once however many paths and threads lead to it.
//!
//! No descriptor stays open. A table that is needed later is read by opening the file again, and it is an error if
//! the file is no longer the same.

mod archive;
mod binary;
mod linked;
mod source;

pub use archive::ArchiveFile;
pub use binary::{Binary, Content, Facts, ObjectFile};
pub use linked::{FileVersions, LinkedFile};
pub use source::Source;

use linkcheck_formats::{Error, ErrorCode, Result};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::{
    path::Path,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};
use ts_rs::TS;

/// Names a file within its store. Threads race for the numbers, so no order may depend on them.
pub type FileId = u32;

/// How much of a file to read when it is opened. The rest is read on demand.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Depth {
    /// Enough to tell what the file is.
    Headers,
    /// Also a linked file's dynamic tables.
    Dynamic,
    /// Also an object's symbols.
    Symbols,
    /// Also an archive's list of members.
    Tables,
    /// Also the symbols of each member of an archive.
    Members,
}

type Slot = Arc<OnceLock<Result<Arc<Binary>>>>;

#[derive(Default)]
pub struct Store {
    by_stamp: Mutex<FxHashMap<source::Stamp, Slot>>,
    by_id: Mutex<Vec<Arc<Binary>>>,
}

/// A panic in another thread costs that thread's input, and leaves these collections whole.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Store {
    pub fn open(&self, path: &Path, depth: Depth) -> Result<Arc<Binary>> {
        let source = Source::find(path)?;
        let slot = Arc::clone(lock(&self.by_stamp).entry(source.stamp()).or_default());
        let binary = slot.get_or_init(|| Binary::read(source, depth).map(|binary| self.register(binary))).clone()?;
        binary.deepen(depth)?;
        Ok(binary)
    }

    fn register(&self, mut binary: Binary) -> Arc<Binary> {
        let mut by_id = lock(&self.by_id);
        binary.id = by_id.len() as FileId;
        let binary = Arc::new(binary);
        by_id.push(Arc::clone(&binary));
        binary
    }

    pub fn get(&self, id: FileId) -> Result<Arc<Binary>> {
        let binary = lock(&self.by_id).get(id as usize).cloned();
        binary.ok_or_else(|| Error::new(ErrorCode::Internal, format!("there is no file {id} in this run")))
    }

    pub fn get_all(&self, ids: &[FileId]) -> Result<Vec<Arc<Binary>>> {
        ids.iter().map(|&id| self.get(id)).collect()
    }
}

/// A table that is read on first use. A failure is kept too.
pub struct Lazy<T>(OnceLock<Result<T>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Lazy<T> {
    pub fn get(&self, read: impl FnOnce() -> Result<T>) -> Result<&T> {
        self.0.get_or_init(read).as_ref().map_err(Error::clone)
    }

    pub fn is_read(&self) -> bool {
        self.0.get().is_some()
    }
}
