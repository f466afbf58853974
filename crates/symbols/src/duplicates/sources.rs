//! Where a file's symbols come from: the linked file, or the objects of its link. All is read on first use.

use super::{KnownState, SearchedFile, names};
use crate::{
    bind::Libc,
    link::{self, Contents},
    store::{Binary, Content, LinkedFile, Store},
};
use linkcheck_formats::{
    Error, Region, Result,
    elf::code::{FullTable, Layout, Linkage, Pages},
    elf::{Dynamic, Key, Reference},
};
use object::elf;
use rustc_hash::FxHashSet;
use std::{cell::OnceCell, sync::Arc};

#[derive(Default)]
pub struct Source {
    is_runtime: bool,
    binary: Option<Arc<Binary>>,
    pub contents: Option<Contents>,
    pub is_built: bool,
    table: OnceCell<Option<FullTable>>,
    namespaces: OnceCell<FxHashSet<Vec<u8>>>,
    passes_values: OnceCell<bool>,
    is_open: OnceCell<bool>,
    damage: OnceCell<Error>,
    objects: OnceCell<Vec<ObjectTables>>,
}

/// An object file or a member, with what its code is read by.
pub struct ObjectTables {
    pub file: Arc<Binary>,
    pub member: Option<usize>,
    pub layout: Layout,
    pub table: FullTable,
}

fn read_object<T>(file: &Binary, member: Option<usize>, read: impl FnOnce(Region<'_>) -> Result<T>) -> Result<T> {
    match (&file.content, member) {
        (Content::Archive(archive), Some(member)) => archive.read_numbered(member, read),
        _ => file.source.read(read),
    }
}

pub fn pages_of(file: &Binary, member: Option<usize>) -> Pages<'_> {
    Pages::new(move |offset, len| read_object(file, member, |bytes| Ok(bytes.peek(offset, len)?.into_owned())))
}

impl ObjectTables {
    /// A damaged object is the link engine's to report.
    pub fn read(file: &Arc<Binary>, member: Option<usize>, only_with_initializers: bool) -> Option<Self> {
        let (layout, table) = read_object(file, member, |bytes| Layout::read(bytes, only_with_initializers)).ok()??;
        Some(Self { file: Arc::clone(file), member, layout, table })
    }
}

impl Source {
    pub fn open(store: &Store, searched: &SearchedFile) -> Result<Self> {
        let binary = searched.file.map(|id| store.get(id)).transpose()?;
        let contents = searched.link.as_ref().map(|job| link::contents(store, job)).transpose()?;
        let source = Self { binary, contents, is_built: searched.is_built == Some(true), ..Self::default() };
        Ok(Self { is_runtime: source.soname().is_some_and(names::is_runtime_library), ..source })
    }

    pub fn binary(&self) -> Option<&Binary> {
        self.binary.as_deref()
    }

    pub fn linked(&self) -> Option<(&LinkedFile, &Dynamic)> {
        let linked = self.binary()?.linked().ok()?;
        Some((linked, linked.dynamic().ok()?))
    }

    pub fn symbol_count(&self) -> usize {
        self.linked().map_or(0, |(_, dynamic)| dynamic.symbol_count())
    }

    pub fn soname(&self) -> Option<&[u8]> {
        self.linked()?.1.soname()
    }

    pub fn is_runtime(&self) -> bool {
        self.is_runtime
    }

    /// Whether it has more than the one initializer that the start files bring.
    pub fn has_initializers(&self) -> bool {
        self.linked().is_none_or(|(linked, _)| linked.image.tag(elf::DT_INIT_ARRAYSZ).is_some_and(|size| size > 8))
    }

    /// Whether the loader would bind the reference to this file.
    pub fn offers(&self, reference: &Reference<'_>, libc: Libc) -> bool {
        match (self.linked(), &self.contents) {
            (Some((_, dynamic)), _) => libc.binds(reference, dynamic),
            (None, contents) => contents.as_ref().is_some_and(|it| it.exports.contains_key(reference.key.name())),
        }
    }

    /// What it leaves for the loader to find in other files.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        let linked = self.linked().into_iter().flat_map(|(_, dynamic)| dynamic.references());
        let imports = self.unlinked().into_iter().flat_map(|it| &it.imports);
        linked.chain(imports.map(|name| Reference { key: Key::new(name), version: None, weak: false, copy: false }))
    }

    /// The names that it imports, and the functions that it exports, inline ones aside.
    pub fn interface(&self) -> impl Iterator<Item = &[u8]> {
        let exports = self.linked().into_iter().flat_map(|(_, dynamic)| dynamic.definitions());
        let functions = exports.filter(|it| it.is_function() && it.linkage() == Linkage::Strong).map(|it| it.name());
        let foreseen =
            self.unlinked().into_iter().flat_map(|it| it.strong.iter().filter(|name| it.exports.contains_key(*name)));
        self.references().map(|it| it.key.name()).chain(functions).chain(foreseen.map(Vec::as_slice))
    }

    /// The contents of a file that does not exist yet.
    pub fn unlinked(&self) -> Option<&Contents> {
        self.contents.as_ref().filter(|_| self.binary.is_none())
    }

    /// The outermost namespaces and classes of the C++ names in its interface.
    fn namespaces(&self) -> &FxHashSet<Vec<u8>> {
        self.namespaces.get_or_init(|| {
            let all: FxHashSet<_> = self.interface().filter_map(names::outermost).collect();
            all.into_iter().map(<[u8]>::to_vec).collect()
        })
    }

    /// Whether C++ values, or those of a known C interface, can pass in or out.
    pub fn passes_values(&self, known: &[KnownState]) -> bool {
        let prefixes = || known.iter().filter_map(|it| it.interface.as_ref());
        let passes = |name: &[u8]| names::is_cxx(name) || prefixes().any(|it| name.starts_with(it.as_bytes()));
        *self.passes_values.get_or_init(|| self.interface().any(passes))
    }

    /// Whether it has a C++ interface that does not show what is private: a project's own, or one without namespaces.
    pub fn is_open(&self) -> bool {
        let is_unscoped = |name: &[u8]| name.get(2).is_some_and(u8::is_ascii_digit) && names::is_cxx(name);
        *self.is_open.get_or_init(|| self.interface().any(if self.is_built { names::is_cxx } else { is_unscoped }))
    }

    /// Whether its interface leaves it possible that a hidden variable matters to another file.
    pub fn may_pass(&self, name: &[u8]) -> bool {
        self.is_open() || names::outermost(name).is_some_and(|it| self.namespaces().contains(it))
    }

    /// `.symtab` unless it is larger than `limit`, read afresh: most are wanted once, and they are too large to keep.
    pub fn read_table(&self, limit: u64) -> Option<FullTable> {
        let (linked, _) = self.linked().filter(|(linked, _)| linked.image.may_have_symbol_table())?;
        let read = linked.full_table(limit).map_err(|error| self.damage.set(error));
        read.unwrap_or_else(|_| Some(FullTable::default()))
    }

    pub fn table(&self) -> Option<&FullTable> {
        self.table.get_or_init(|| self.read_table(u64::MAX)).as_ref()
    }

    pub fn objects(&self) -> &[ObjectTables] {
        let parts = || self.contents.iter().flat_map(|it| &it.parts);
        self.objects.get_or_init(|| parts().filter_map(|it| ObjectTables::read(&it.file, it.member, false)).collect())
    }

    pub fn damage(&self) -> Option<Error> {
        self.damage.get().cloned()
    }
}
