//! How many of an artifact's own strong symbols another file defines again.

use super::{definitions::trusted_index, unmet::NameCache};
use crate::{
    names::{NameHash, hash},
    store::{Binary, Content},
};
use linkcheck_formats::{Result, elf::Key, relocatable::Object};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::LazyCell;

/// In symbols.
const LARGE: usize = 20_000;

/// Old linkers export these from every file.
const LAYOUT_SYMBOLS: &[&[u8]] = &[b"_init", b"_fini", b"_end", b"_edata", b"__bss_start"];

/// The strong global names that a file defines.
fn strong_names(binary: &Binary) -> Result<Vec<&[u8]>> {
    fn of_object(object: &Object) -> impl Iterator<Item = &[u8]> {
        object.definitions().filter(|(_, symbol)| !symbol.local && !symbol.weak).map(|(name, _)| name)
    }
    Ok(match &binary.content {
        Content::Linked(linked) => {
            // A version's own symbol is no code.
            let exports =
                linked.dynamic()?.exports().filter(|it| it.version.is_none_or(|version| version.name != it.name));
            exports.filter(|export| !export.weak).map(|export| export.name).collect()
        }
        Content::Object(file) => of_object(file.object()?).collect(),
        Content::Archive(archive) => {
            (0..archive.members()?.len()).filter_map(|it| archive.object(it).ok()?).flat_map(of_object).collect()
        }
    })
}

/// One count for each of `others`. A file that cannot be read repeats nothing.
pub fn overlaps<'a>(cache: &NameCache, artifact: &Binary, others: impl Iterator<Item = &'a Binary>) -> Vec<usize> {
    let own: LazyCell<FxHashMap<NameHash, &[u8]>, _> = LazyCell::new(|| {
        let names = strong_names(artifact).unwrap_or_default().into_iter();
        names.filter(|name| !LAYOUT_SYMBOLS.contains(name)).map(|name| (hash(name), name)).collect()
    });
    let repeats = |other: &Binary| match &other.content {
        Content::Linked(linked) => linked
            .dynamic()
            .map_or(0, |tables| own.values().filter(|name| tables.lookup(&Key::new(name)).next().is_some()).count()),
        _ => in_large_library(artifact, other).unwrap_or_else(|| cache.count_defined(other, &own)),
    };
    others.map(repeats).collect()
}

/// Asks a large library's hash table for the names of an archive, which is quicker than listing all of its own.
fn in_large_library(library: &Binary, archive: &Binary) -> Option<usize> {
    let Content::Archive(archive) = &archive.content else { return None };
    let tables = library.linked().ok()?.dynamic().ok().filter(|tables| tables.symbol_count() > LARGE)?;
    let names: FxHashSet<&[u8]> = trusted_index(archive).ok()??.entries().map(|(name, _)| name).collect();
    Some(names.iter().filter(|name| tables.lookup(&Key::new(name)).any(|export| !export.weak)).count())
}
