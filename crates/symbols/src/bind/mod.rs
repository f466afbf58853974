//! Binds references as the dynamic loader does. The caller has found the files and put them in order.

mod cache;
mod rules;
mod scope;
mod versions;

pub use cache::{BindCache, ListId};
pub use rules::Libc;

use crate::store::{FileId, Store};
use linkcheck_formats::{Result, elf::Reference, text};
use scope::Scope;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use versions::{LackingVersions, lacking_versions};

/// One artifact's load. Files are cited by their position in `scope`.
#[derive(Deserialize, TS)]
pub struct Load {
    libc: Libc,
    scope: Vec<FileId>,
    artifact: usize,
    /// The artifact and all that it needs, whose references must be met. Null stands for the whole scope.
    members: Option<Vec<usize>>,
    /// The libraries that the artifact lists.
    listed: Vec<usize>,
    /// Files that it may rely on without listing them, such as its host.
    granted: Vec<usize>,
    /// The names that a file's soname does not settle, each with the file that is loaded under it.
    aliases: Vec<(String, Option<usize>)>,
}

impl Load {
    fn members(&self) -> impl Iterator<Item = usize> {
        let all = if self.members.is_none() { self.scope.len() } else { 0 };
        self.members.iter().flatten().copied().chain(0..all)
    }

    /// The members but for the artifact.
    fn libraries(&self) -> impl Iterator<Item = usize> {
        self.members().filter(|&position| position != self.artifact)
    }
}

#[derive(Serialize, TS)]
pub struct BoundReference {
    name: String,
    version: Option<String>,
    /// The library that the version is needed from.
    library: Option<String>,
    binder: Option<usize>,
}

/// The strong references of one file that nothing meets.
#[derive(Serialize, TS)]
pub struct UnmetOf {
    holder: usize,
    /// For [`unmet_references`]. It is the same in every load in which the file lacks the same.
    list: ListId,
}

#[derive(Serialize, Default, TS)]
pub struct Binding {
    unmet: Vec<UnmetOf>,
    /// The artifact's strong references that only a file which is neither listed nor granted meets.
    indirect: Vec<BoundReference>,
    /// Listed libraries that nothing binds to.
    unused: Vec<usize>,
    versions: Vec<LackingVersions>,
}

impl BoundReference {
    fn new(reference: &Reference<'_>, binder: Option<usize>) -> Self {
        Self {
            name: text::from_bytes(reference.key.name()),
            version: reference.version.map(|version| text::from_bytes(version.name)),
            library: reference.version.and_then(|version| version.library).map(text::from_bytes),
            binder,
        }
    }
}

pub fn bind(store: &Store, cache: &BindCache, load: &Load) -> Result<Binding> {
    let binaries = store.get_all(&load.scope)?;
    let scope = Scope::new(&binaries, load.libc)?;
    let (mut binding, own) = bind_artifact(&scope, cache, load);
    let others = load.libraries().map(|holder| (holder, cache.unmet(&scope, holder)));
    for (holder, numbers) in [(load.artifact, own)].into_iter().chain(others).filter(|(_, it)| !it.is_empty()) {
        binding.unmet.extend(scope.get(holder).map(|(id, _)| UnmetOf { holder, list: cache.intern(id, numbers) }));
    }
    binding.unused.retain(|&library| !is_used_by_closure(&scope, load, library));
    binding.versions = lacking_versions(&scope, load);
    Ok(binding)
}

/// Also gives the numbers of the artifact's unmet references.
fn bind_artifact(scope: &Scope<'_>, cache: &BindCache, load: &Load) -> (Binding, Vec<usize>) {
    let (mut binding, mut unmet) = (Binding::default(), Vec::new());
    let mut is_used = vec![false; scope.len()];
    let declared = || load.listed.iter().chain(&load.granted).copied();
    for (number, reference) in scope.references(load.artifact).enumerate() {
        // A host or preloaded library may come first, and yet the listed one is needed where they are absent.
        match scope.first_among(declared(), load.artifact, &reference).and_then(|it| is_used.get_mut(it)) {
            Some(used) => *used = true,
            None if reference.weak => {}
            None => match scope.binder(load.artifact, &reference) {
                None => unmet.push(number),
                binder => binding.indirect.push(BoundReference::new(&reference, binder)),
            },
        }
    }
    let was_used = |position: &usize| is_used.get(*position) == Some(&true);
    let definers = (0..scope.len()).filter(was_used).chain(binding.indirect.iter().filter_map(|it| it.binder));
    cache.record(scope, load.artifact, definers, unmet.clone());
    binding.unused = load.listed.iter().copied().filter(|position| !was_used(position)).collect();
    (binding, unmet)
}

fn is_used_by_closure(scope: &Scope<'_>, load: &Load, library: usize) -> bool {
    load.libraries().filter(|&holder| holder != library).any(|holder| {
        scope.references(holder).any(|reference| {
            scope.first_among([library], holder, &reference).is_some()
                && scope.binder(holder, &reference) == Some(library)
        })
    })
}

/// Every reference of the file at `holder` that asks for a version, weak ones too, with the file that it binds to.
pub fn versioned_references(store: &Store, load: &Load, holder: usize) -> Result<Vec<BoundReference>> {
    let binaries = store.get_all(&load.scope)?;
    let scope = Scope::new(&binaries, load.libc)?;
    let versioned = scope.references(holder).filter(|reference| reference.version.is_some());
    Ok(versioned.map(|reference| BoundReference::new(&reference, scope.binder(holder, &reference))).collect())
}

/// For each pair of a file and a library, a reference of the file that the library meets. A strong one is preferred,
/// then one that the loader really binds there, then one that is not reserved to the implementation.
pub fn keeping_references(store: &Store, load: &Load, pairs: &[(usize, usize)]) -> Result<Vec<Option<BoundReference>>> {
    let binaries = store.get_all(&load.scope)?;
    let scope = Scope::new(&binaries, load.libc)?;
    let keeping = |&(holder, library): &(usize, usize)| {
        let met = scope.references(holder).filter(|it| scope.first_among([library], holder, it).is_some());
        let best = met.min_by_key(|it| {
            let name = it.key.name();
            (it.weak, scope.binder(holder, it) != Some(library), name.starts_with(b"__"), name.len())
        });
        best.map(|reference| BoundReference::new(&reference, scope.binder(holder, &reference)))
    };
    Ok(pairs.iter().map(keeping).collect())
}

pub fn unmet_references(store: &Store, cache: &BindCache, list: ListId) -> Result<Vec<BoundReference>> {
    let Some(list) = cache.list(list) else { return Ok(Vec::new()) };
    let binary = store.get(list.0)?;
    let tables = binary.linked()?.dynamic()?;
    Ok(list.1.iter().filter_map(|&number| Some(BoundReference::new(&tables.reference(number)?, None))).collect())
}

/// Pairs of a file with initial-exec code and a file whose thread-local storage that code needs to be static.
pub fn static_tls_uses(store: &Store, load: &Load) -> Result<Vec<(usize, usize)>> {
    let binaries = store.get_all(&load.scope)?;
    let scope = Scope::new(&binaries, load.libc)?;
    let mut uses = Vec::new();
    for user in load.members() {
        let Some((_, tables)) = scope.get(user) else { continue };
        let others = tables.initial_exec_references().filter_map(|reference| scope.binder(user, &reference));
        uses.extend(tables.has_initial_exec_tls().then_some(user).into_iter().chain(others).map(|owner| (user, owner)));
    }
    Ok(uses)
}
