//! Finds what exists twice in a process and must exist once.
//!
//! `suspects` picks the pairs of files that share a telling name, from hashes alone. Only those files become a
//! [`module::Module`], whose code is read, and each pair is put to the rules: `releases`, `initializers` and `split`.

mod initializers;
mod known;
mod members;
mod module;
mod names;
mod pair;
mod releases;
mod sources;
mod split;
mod suspects;
mod telling;

pub use known::KnownState;
pub use members::{DroppedInitializer, HeldState, dropped_initializers, held_state};

use crate::{
    bind::Libc,
    link::LinkJob,
    store::{FileId, Store},
};
use initializers::Initializers;
use linkcheck_formats::{Error, Result};
use module::Module;
use pair::Pair;
use serde::{Deserialize, Serialize};
use sources::Source;
use std::cell::OnceCell;
use ts_rs::TS;

/// Files are cited by their position in `files`.
#[derive(Deserialize, TS)]
pub struct DuplicateSearch {
    files: Vec<SearchedFile>,
    processes: Vec<ProcessScopes>,
    known: Vec<KnownState>,
}

/// A linked file, the link that makes it, or both.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SearchedFile {
    file: Option<FileId>,
    /// It stands in for a file that is stripped or does not exist yet.
    #[ts(optional)]
    link: Option<LinkJob>,
    /// Whether a build tree builds it.
    #[ts(optional)]
    is_built: Option<bool>,
}

/// The files that load together.
#[derive(Deserialize, TS)]
pub struct ProcessScopes {
    libc: Libc,
    /// The order of lookup for each file that is opened. A file's references bind in the first scope that has it.
    scopes: Vec<Vec<usize>>,
}

/// The most telling first.
#[derive(Serialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    MixedReleases,
    ConstructedTwice,
    RegisteredTwice,
    Split,
}

#[derive(Serialize, PartialEq, TS)]
pub struct DuplicateState {
    harm: Harm,
    name: String,
    /// The source file, where the name is a static one.
    source: Option<String>,
    /// A global name of the same object, by which its archive can be found.
    marker: Option<String>,
    /// With `registered-twice`, the function or variable that both constructors reach.
    registry: Option<String>,
    /// The entry of `known` that applies.
    known: Option<usize>,
}

#[derive(Serialize, TS)]
pub struct DuplicatePair {
    /// In load order.
    files: (usize, usize),
    /// Those in which the harm is done.
    processes: Vec<usize>,
    states: Vec<DuplicateState>,
}

#[derive(Serialize, TS)]
pub struct DuplicatesFound {
    pairs: Vec<DuplicatePair>,
    /// The files whose full symbol table could not be read.
    damage: Vec<(usize, Error)>,
}

/// Enough to tell every origin of a pair.
const MAX_STATES: usize = 2000;

pub fn find(store: &Store, mut search: DuplicateSearch) -> Result<DuplicatesFound> {
    let sources = search.files.iter().map(|file| Source::open(store, file)).collect::<Result<Vec<_>>>()?;
    search.complete_scopes(&sources);
    let cells: Vec<OnceCell<Module<'_>>> = sources.iter().map(|_| OnceCell::new()).collect();
    let module =
        |file: usize| Some(cells.get(file)?.get_or_init(|| sources.get(file).map(Module::of).unwrap_or_default()));
    let initializers = Initializers::for_files(sources.len());
    let mut pairs: Vec<DuplicatePair> = Vec::new();
    let mut previous: Option<Pair<'_, '_>> = None;
    for suspect in suspects::find(&sources, &search) {
        let Some(process) = suspect.processes.first().and_then(|&first| search.processes.get(first)) else { continue };
        let again = previous.take().filter(|it| <(_, _)>::from(it.sides.map(|side| side.file)) == suspect.files);
        let fresh = || Pair::new(suspect.files, process, &sources, &module, &search.known);
        let Some(pair) = again.map(|it| it.in_process(process)).or_else(fresh) else { continue };
        let mut states = releases::mixed(&pair);
        if states.is_empty() {
            states.extend(initializers::run_twice(&pair, &initializers));
            states.extend(split::split_state(&pair));
        }
        states.sort_by(|a, b| a.rank().cmp(&b.rank()));
        states.dedup();
        states.truncate(MAX_STATES);
        match pairs.iter_mut().rfind(|it| it.files == suspect.files).filter(|it| it.states == states) {
            Some(same) => same.processes.extend(suspect.processes),
            None if states.is_empty() => {}
            None => pairs.push(DuplicatePair { files: suspect.files, processes: suspect.processes, states }),
        }
        previous = Some(pair);
    }
    let damage = sources.iter().enumerate().filter_map(|(file, source)| Some((file, source.damage()?))).collect();
    Ok(DuplicatesFound { pairs, damage })
}

impl ProcessScopes {
    /// In load order, with repeats.
    fn files(&self) -> impl Iterator<Item = usize> {
        self.scopes.iter().flatten().copied()
    }
}

impl DuplicateSearch {
    /// Only the link itself tells which of its libraries the output would load.
    fn complete_scopes(&mut self, sources: &[Source]) {
        for scope in self.processes.iter_mut().flat_map(|it| &mut it.scopes) {
            let Some(contents) = scope.first().and_then(|&first| sources.get(first)?.unlinked()) else { continue };
            scope.extend(
                contents.libraries.iter().filter_map(|&id| self.files.iter().position(|it| it.file == Some(id))),
            );
        }
    }
}

impl DuplicateState {
    fn new(harm: Harm, name: &[u8], source: &[u8]) -> Self {
        let text = linkcheck_formats::text::from_bytes;
        let source = (!source.is_empty()).then(|| text(source));
        Self { harm, name: text(name), source, marker: None, registry: None, known: None }
    }

    /// No order may depend on addresses, or a rebuild would change the name that a baseline holds.
    fn rank(&self) -> (bool, Harm, bool, usize, &str) {
        (self.known.is_none(), self.harm, self.source.is_some(), self.name.len(), &self.name)
    }
}
