//! How many of an artifact's own strong symbols another file defines again.

use super::definitions::trusted_index;
use crate::store::{Binary, Content};
use linkcheck_formats::{Result, elf::Key, relocatable::Object};
use rustc_hash::FxHashSet;

/// Old linkers export these from every file.
const LAYOUT_SYMBOLS: &[&[u8]] = &[b"_init", b"_fini", b"_end", b"_edata", b"__bss_start"];

/// The global names that a file defines, each with whether it is strong. An archive's index is quicker to read than
/// its members, but makes every name seem strong.
fn global_names(binary: &Binary, by_index: bool) -> Result<Vec<(&[u8], bool)>> {
    fn of_object(object: &Object) -> impl Iterator<Item = (&[u8], bool)> {
        object.definitions().filter(|(_, symbol)| !symbol.local).map(|(name, symbol)| (name, !symbol.weak))
    }
    Ok(match &binary.content {
        Content::Linked(linked) => {
            // A version's own symbol is no code.
            let exports =
                linked.dynamic()?.exports().filter(|it| it.version.is_none_or(|version| version.name != it.name));
            exports.map(|export| (export.name, !export.weak)).collect()
        }
        Content::Object(file) => of_object(file.object()?).collect(),
        Content::Archive(archive) => match trusted_index(archive)?.filter(|_| by_index) {
            Some(index) => index.entries().map(|(name, _)| (name, true)).collect(),
            None => {
                (0..archive.members()?.len()).filter_map(|it| archive.object(it).ok()?).flat_map(of_object).collect()
            }
        },
    })
}

/// One count for each of `others`. A file that cannot be read repeats nothing.
pub fn overlaps<'a>(artifact: &Binary, others: impl Iterator<Item = &'a Binary>) -> Vec<usize> {
    let own = global_names(artifact, false)
        .unwrap_or_default()
        .into_iter()
        .filter(|&(_, strong)| strong)
        .map(|(name, _)| name);
    let own: FxHashSet<&[u8]> = own.filter(|name| !LAYOUT_SYMBOLS.contains(name)).collect();
    let repeats = |other: &Binary| match &other.content {
        Content::Linked(linked) => linked
            .dynamic()
            .map_or(0, |tables| own.iter().filter(|name| tables.lookup(&Key::new(name)).next().is_some()).count()),
        _ => global_names(other, true).unwrap_or_default().iter().filter(|(name, _)| own.contains(name)).count(),
    };
    others.map(repeats).collect()
}
