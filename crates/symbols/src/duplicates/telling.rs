//! The names of a file that would tell of a duplicate if another file had them too.

use super::{DuplicateSearch, KnownState, known, names, sources::Source};
use linkcheck_formats::elf::{
    Key,
    code::{Definition, FullTable, Linkage, Storage},
};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::{BuildHasher, Hash};

/// Reading more than this would take longer than all the rest of a file's check, many times over.
const LARGE_TABLE: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub struct Name {
    /// As a GNU hash table holds it.
    pub hash: u32,
    pub file: u32,
    /// For a constant or a weak variable, which tells only if its sizes differ.
    pub size: Option<u32>,
    spelling: Spelling,
}

/// What tells names of one hash apart.
#[derive(Clone, Copy)]
enum Spelling {
    /// An index of the dynamic symbols, so that the name is read only if its hash is repeated.
    Entry(u32),
    Hashed(u32),
}

impl Name {
    fn of(file: u32, name: &[u8]) -> Self {
        Self { hash: Key::new(name).hash() >> 1, file, size: None, spelling: Spelling::Hashed(second_hash(name)) }
    }

    /// For what no export can equal.
    fn of_parts(file: u32, parts: impl Hash) -> Self {
        let hash = FxBuildHasher.hash_one(parts);
        Self { hash: (hash >> 33) as u32, file, size: None, spelling: Spelling::Hashed(hash as u32) }
    }

    pub fn second_hash(&self, sources: &[Source]) -> Option<u32> {
        match self.spelling {
            Spelling::Hashed(hash) => Some(hash),
            Spelling::Entry(index) => {
                let name = sources.get(self.file as usize)?.linked()?.1.entry(index)?.name();
                (!names::is_everywhere(name)).then(|| second_hash(name))
            }
        }
    }
}

fn second_hash(name: &[u8]) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

/// Gives the files whose `.symtab` was read for them.
pub fn add_private_names(sources: &[Source], search: &DuplicateSearch, all: &mut Vec<Name>) -> Vec<u32> {
    let (mut read, mut large, mut with_identities) = (Vec::new(), Vec::new(), FxHashSet::default());
    for (file, source) in pointed_to(sources, search) {
        match source.read_table(if source.is_built { u64::MAX } else { LARGE_TABLE }) {
            Some(table) => {
                with_identities.extend(private_names(file, source, &table, &search.known, all).then_some(file));
                read.push(file);
            }
            None => large.push((file, source)),
        }
    }
    // A large table is worth its cost only beside a file that hides a known identity, or beside another large one.
    with_identities.extend(large.iter().map(|&(file, _)| file));
    for (file, source) in large {
        let is_partner = |it: &usize| *it != file as usize && with_identities.contains(&(*it as u32));
        let mut processes = search.processes.iter().filter(|it| it.files().any(|it| it == file as usize));
        if let Some(table) = processes.any(|it| it.files().any(|it| is_partner(&it))).then(|| source.table()).flatten()
        {
            private_names(file, source, table, &search.known, all);
            read.push(file);
        }
    }
    read
}

/// The files with a `.symtab` that have constructors or pass C++ values, and load with another that does the same.
fn pointed_to<'a>(sources: &'a [Source], search: &DuplicateSearch) -> Vec<(u32, &'a Source)> {
    let has_table = |source: &Source| source.linked().is_some_and(|(linked, _)| linked.image.may_have_symbol_table());
    let mut is_open: Vec<bool> = sources.iter().map(has_table).collect();
    let mut found = Vec::new();
    let constructs = |it: &Source| it.has_initializers();
    let passes_values = |it: &Source| it.passes_values(&search.known);
    for process in &search.processes {
        for file in process.files() {
            let Some((source, is_open)) = sources.get(file).zip(is_open.get_mut(file)).filter(|it| *it.1) else {
                continue;
            };
            let others = || process.files().filter(|&it| it != file).filter_map(|it| sources.get(it));
            let is_shared = |trait_: &dyn Fn(&Source) -> bool| {
                !source.is_runtime() && trait_(source) && others().any(|it| !it.is_runtime() && trait_(it))
            };
            if is_shared(&constructs) || is_shared(&passes_values) {
                *is_open = false;
                found.push((file as u32, source));
            }
        }
    }
    found
}

pub fn exported_names(file: u32, source: &Source, known: &[KnownState], mut take: impl FnMut(Name)) {
    if source.is_runtime() {
        return;
    }
    source.contents.iter().flat_map(|it| &it.strong).for_each(|name| take(Name::of(file, name)));
    let Some((linked, dynamic)) = source.linked() else { return };
    // A shared function may have a shared constructor beside it, or a static variable behind it.
    let may_hide_state = source.has_initializers() || linked.image.may_have_symbol_table();
    let storage = linked.image.storage_map();
    dynamic.definitions().for_each(|it| {
        let is_strong = it.linkage() == Linkage::Strong;
        let mut add = |size| take(Name { hash: it.hash(), file, size, spelling: Spelling::Entry(it.index()) });
        if !it.is_function() {
            let is_state = is_strong && (it.is_thread_local() || storage.at(it.address()) != Storage::Constant);
            add((!is_state).then_some(it.size() as u32));
        } else if may_hide_state && is_strong {
            add(None);
        }
    });
    let entry_points = known.iter().flat_map(|it| &it.entry_points).map(String::as_bytes);
    let defined = entry_points.filter(|it| dynamic.definition(&Key::new(it)).is_some()).map(|it| Name::of(file, it));
    defined.chain(source.soname().map(|soname| Name::of_parts(file, names::release_of(soname).0))).for_each(take);
}

/// Tells whether a known identity is among them.
fn private_names(file: u32, source: &Source, table: &FullTable, known: &[KnownState], all: &mut Vec<Name>) -> bool {
    let Some((linked, dynamic)) = source.linked() else { return false };
    let (storage, constructs, mut has_identity) = (linked.image.storage_map(), source.has_initializers(), false);
    // Whoever has the other copy of a registering object may be stripped, and show only that object's functions.
    let registers = constructs && dynamic.references().any(|it| known::registrar(known, it.key.name()).is_some());
    let wants = |it: &Definition<'_>, start: &[u8]| match (it.is_function, it.linkage) {
        (true, Linkage::Static) => constructs && start.starts_with(b"_GLOBAL__sub_I"),
        (true, Linkage::Hidden) => registers || known::entry_point_at(known, start),
        (false, Linkage::Static | Linkage::Hidden) => storage.at(it.address) != Storage::Constant,
        _ => false,
    };
    for it in table.definitions(wants) {
        let is_identity = known::identity(known, it.name).is_some();
        has_identity |= is_identity;
        let is_state = || !names::is_generated(it.name) && !names::is_runtime(it.name) && source.may_pass(it.name);
        if it.is_function || is_identity || is_state() {
            let is_static = it.linkage == Linkage::Static;
            all.push(if is_static {
                Name::of_parts(file, (it.source, it.name, it.size))
            } else {
                Name::of(file, it.name)
            });
        }
    }
    // In C a constructor has a name like any other, so its source file stands in for it.
    let in_c = table.sources().filter(|it| it.ends_with(b".c") && *it != b"crtstuff.c");
    all.extend(in_c.filter(|_| constructs).map(|it| Name::of_parts(file, it)));
    has_identity
}
