//! Before glibc binds anything, it checks that each library defines the versions that are needed from it.

use super::{Libc, Load, scope::Scope};
use linkcheck_formats::text;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::borrow::Cow;
use ts_rs::TS;

/// What the file at `holder` needs, and the library that is loaded as `name` does not define.
#[derive(Serialize, TS)]
pub struct LackingVersions {
    holder: usize,
    name: String,
    library: usize,
    /// Null if the library has no version information at all.
    versions: Option<Vec<String>>,
}

pub fn lacking_versions(scope: &Scope<'_>, load: &Load) -> Vec<LackingVersions> {
    let mut found: Vec<LackingVersions> = Vec::new();
    if load.libc != Libc::Glibc {
        return found;
    }
    let positions = positions_by_name(scope, load);
    for (holder, tables) in load.members().filter_map(|holder| Some((holder, scope.get(holder)?.1))) {
        for (name, wanted) in tables.needed_versions() {
            let Some(library) = positions.get(name).copied().flatten() else { continue };
            let Some((_, provider)) = scope.get(library) else { continue };
            let versions = match provider.defined_versions().len() {
                0 if provider.has_version_table() => continue, // That only draws a warning.
                0 => None,
                _ => Some(wanted.filter(|it| !provider.defines_version(it)).map(text::from_bytes).collect::<Vec<_>>()),
            };
            if versions.as_ref().is_none_or(|it| !it.is_empty()) {
                found.push(LackingVersions { holder, name: text::from_bytes(name), library, versions });
            }
        }
    }
    found
}

fn positions_by_name<'a>(scope: &Scope<'a>, load: &'a Load) -> FxHashMap<Cow<'a, [u8]>, Option<usize>> {
    let sonames = (0..scope.len()).filter_map(|at| Some((scope.get(at)?.1.soname()?.into(), Some(at))));
    sonames.chain(load.aliases.iter().map(|(name, at)| (text::to_bytes(name), *at))).collect()
}
