//! The loaded files, in the order in which the loader searches them.

use super::Libc;
use crate::store::{Binary, FileId};
use linkcheck_formats::{
    Result,
    elf::{Dynamic, Reference},
};
use rustc_hash::FxHashSet;
use std::sync::Arc;

pub struct Scope<'a> {
    pub libc: Libc,
    files: Vec<(FileId, &'a Dynamic)>,
    ids: FxHashSet<FileId>,
}

impl<'a> Scope<'a> {
    pub fn new(binaries: &'a [Arc<Binary>], libc: Libc) -> Result<Self> {
        let files = binaries.iter().map(|it| Ok((it.id, it.linked()?.dynamic()?))).collect::<Result<Vec<_>>>()?;
        Ok(Self { libc, ids: files.iter().map(|&(id, _)| id).collect(), files })
    }

    pub fn holds(&self, id: FileId) -> bool {
        self.ids.contains(&id)
    }

    pub fn len(&self) -> usize {
        self.files.len()
    }

    pub fn get(&self, position: usize) -> Option<(FileId, &'a Dynamic)> {
        self.files.get(position).copied()
    }

    pub fn ids_at(&self, positions: impl IntoIterator<Item = usize>) -> Vec<FileId> {
        positions.into_iter().filter_map(|position| Some(self.get(position)?.0)).collect()
    }

    pub fn references(&self, position: usize) -> impl Iterator<Item = Reference<'a>> + use<'a> {
        self.get(position).into_iter().flat_map(|(_, tables)| tables.references())
    }

    /// The first of the `candidates` that meets a reference of the file at `holder`.
    pub fn first_among(
        &self,
        candidates: impl IntoIterator<Item = usize>,
        holder: usize,
        reference: &Reference<'_>,
    ) -> Option<usize> {
        candidates.into_iter().find(|&position| {
            let is_own_copy = reference.copy && position == holder;
            !is_own_copy && self.get(position).is_some_and(|(_, tables)| self.libc.binds(reference, tables))
        })
    }

    /// The file that the loader binds the reference to.
    pub fn binder(&self, holder: usize, reference: &Reference<'_>) -> Option<usize> {
        self.first_among(0..self.len(), holder, reference)
    }
}
