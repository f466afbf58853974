//! Picks the pairs of files that are worth a close look. This is all that a sound file costs.
//!
//! Each file gives the hashes of its telling names, which for exports its own hash table holds already. One pass over
//! all files finds the hashes that occur twice, so the work grows with the files, and not with their pairs or closures.

use super::{
    DuplicateSearch, ProcessScopes,
    sources::Source,
    telling::{self, Name},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

/// Where many files share a name, each is compared with the first few.
const MAX_RIVALS: usize = 3;

/// Two files, in load order, and some processes in which their references bind alike.
pub struct Suspect {
    pub files: (usize, usize),
    pub processes: Vec<usize>,
}

pub fn find(sources: &[Source], search: &DuplicateSearch) -> Vec<Suspect> {
    let mut company = Company::of(search);
    let (names, with_tables) = repeated_names(sources, search, &company.strangers(sources));
    let mut groups = groups_of(&names, sources, &mut company);
    // What the objects of a link keep to themselves has no hashes, so they meet every file that shows what it hides.
    let links: Vec<u32> = (0..).zip(sources).filter(|(_, it)| it.contents.is_some()).map(|(file, _)| file).collect();
    for &link in &links {
        groups.extend(with_tables.iter().chain(&links).filter(|&&it| it != link).map(|&other| vec![link, other]));
    }
    loading_together(&groups, &search.processes)
}

/// Two bits for each of many slots: whether a name's hash falls there, and whether a second does.
struct Tally(Vec<(u64, u64)>);

impl Tally {
    fn of(names: &[Name]) -> Self {
        let mut tally = Self(vec![(0, 0); (names.len() / 2).next_power_of_two()]);
        for name in names {
            if let Some(((once, twice), bit)) = tally.slot(name) {
                *twice |= *once & bit;
                *once |= bit;
            }
        }
        tally
    }

    fn slot(&mut self, name: &Name) -> Option<(&mut (u64, u64), u64)> {
        let mixed = (u64::from(name.hash).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
        let word = (mixed >> 6) & (self.0.len() - 1);
        Some((self.0.get_mut(word)?, 1 << (mixed & 63)))
    }

    /// Counts a name only where it may be the second, and tells whether it is.
    fn repeat(&mut self, name: &Name) -> bool {
        self.slot(name).is_some_and(|((once, twice), bit)| {
            *twice |= *once & bit;
            *once & bit != 0
        })
    }

    fn is_repeated(&mut self, name: &Name) -> bool {
        self.slot(name).is_some_and(|((_, twice), bit)| *twice & bit != 0)
    }
}

/// The names that may occur twice, sorted, and the files whose `.symtab` gave some. They are few. The exports of
/// `strangers`, which are most names, need only be held against those of the other files.
fn repeated_names(sources: &[Source], search: &DuplicateSearch, strangers: &[bool]) -> (Vec<Name>, Vec<u32>) {
    let files = |wanted: bool| (0..).zip(sources).zip(strangers).filter(move |it| *it.1 == wanted).map(|it| it.0);
    // Room for every symbol, so that it is never copied. What stays unused is never touched.
    let mut names = Vec::with_capacity(sources.iter().map(Source::symbol_count).sum());
    for (file, source) in files(false) {
        telling::exported_names(file, source, &search.known, |name| names.push(name));
    }
    let with_tables = telling::add_private_names(sources, search, &mut names);
    let mut tally = Tally::of(&names);
    for (file, source) in files(true) {
        telling::exported_names(file, source, &search.known, |name| names.extend(tally.repeat(&name).then_some(name)));
    }
    names.retain(|name| tally.is_repeated(name));
    names.sort_unstable_by_key(|name| u64::from(name.hash) << 32 | u64::from(name.file));
    (names, with_tables)
}

/// Tells which files meet in a process. Several releases of one library share thousands of names, and mostly never do.
struct Company {
    processes_by_file: Vec<Vec<usize>>,
    known: FxHashMap<Vec<u32>, bool>,
}

impl Company {
    fn of(search: &DuplicateSearch) -> Self {
        let mut processes_by_file = vec![Vec::new(); search.files.len()];
        for (number, process) in search.processes.iter().enumerate() {
            for file in process.files() {
                if let Some(processes) = processes_by_file.get_mut(file).filter(|it| it.last() != Some(&number)) {
                    processes.push(number);
                }
            }
        }
        Self { processes_by_file, known: FxHashMap::default() }
    }

    /// Marks files of which no two meet, taking the largest first.
    fn strangers(&self, sources: &[Source]) -> Vec<bool> {
        let mut marks = vec![false; sources.len()];
        let mut files: Vec<_> =
            sources.iter().map(Source::symbol_count).zip(self.processes_by_file.iter().zip(&mut marks)).collect();
        files.sort_by_key(|&(size, _)| Reverse(size));
        let mut taken: FxHashSet<usize> = FxHashSet::default();
        for (_, (processes, mark)) in files {
            *mark = !processes.iter().any(|it| taken.contains(it));
            taken.extend(processes.iter().filter(|_| *mark));
        }
        marks
    }

    fn has_two_of(&mut self, files: Vec<u32>) -> bool {
        *self.known.entry(files).or_insert_with_key(|files| {
            let mut seen = FxHashSet::default();
            let mut processes = files.iter().filter_map(|&file| self.processes_by_file.get(file as usize)).flatten();
            processes.any(|process| !seen.insert(process))
        })
    }
}

/// Each set of files that share a telling name, once.
fn groups_of(sorted: &[Name], sources: &[Source], company: &mut Company) -> BTreeSet<Vec<u32>> {
    fn tells(same: &[Name]) -> bool {
        let Some(first) = same.first() else { return false };
        same.iter().any(|it| it.file != first.file) && same.iter().any(|it| it.size.is_none() || it.size != first.size)
    }
    fn files_of(same: &[Name]) -> Vec<u32> {
        same.chunk_by(|a, b| a.file == b.file).filter_map(|it| Some(it.first()?.file)).collect()
    }
    let mut groups = BTreeSet::new();
    let by_hash = sorted.chunk_by(|a, b| a.hash == b.hash);
    for same_hash in by_hash.filter(|it| tells(it) && company.has_two_of(files_of(it))) {
        let mut by_name: BTreeMap<u32, Vec<Name>> = BTreeMap::new();
        for (hash, name) in same_hash.iter().filter_map(|it| Some((it.second_hash(sources)?, *it))) {
            by_name.entry(hash).or_default().push(name);
        }
        groups.extend(by_name.values().filter(|it| tells(it)).map(|it| files_of(it)));
    }
    groups
}

fn loading_together(groups: &BTreeSet<Vec<u32>>, processes: &[ProcessScopes]) -> Vec<Suspect> {
    let mut groups_by_file: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (group, files) in groups.iter().enumerate() {
        files.iter().for_each(|&file| groups_by_file.entry(file as usize).or_default().push(group));
    }
    // For each group, the process that last had any of its files, and the first few of them there.
    let mut earlier: Vec<(usize, Vec<usize>)> = vec![(usize::MAX, Vec::new()); groups.len()];
    let mut suspects: BTreeMap<(_, Vec<usize>), Vec<usize>> = BTreeMap::new();
    for (number, process) in processes.iter().enumerate() {
        let mut pairs = BTreeSet::new();
        let mut seen = FxHashSet::default();
        for file in process.files() {
            for &group in groups_by_file.get(&file).filter(|_| seen.insert(file)).into_iter().flatten() {
                let Some((last, files)) = earlier.get_mut(group) else { continue };
                if std::mem::replace(last, number) != number {
                    files.clear();
                }
                pairs.extend(files.iter().map(|&first| (first, file)));
                files.extend((files.len() < MAX_RIVALS).then_some(file));
            }
        }
        for &(first, second) in &pairs {
            // Only a file that shares a name with one of the two can change where their references bind.
            let rivals = pairs.iter().filter(|it| it.1 == first || it.1 == second).map(|it| it.0);
            let is_apart = !process.scopes.iter().any(|it| it.contains(&first) && it.contains(&second));
            let key = rivals.chain(is_apart.then_some(usize::MAX)).collect();
            suspects.entry(((first, second), key)).or_default().push(number);
        }
    }
    suspects.into_iter().map(|((files, _), processes)| Suspect { files, processes }).collect()
}
