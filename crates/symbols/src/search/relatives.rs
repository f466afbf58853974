//! Finds the few definitions that resemble each missing symbol. What a resemblance means is for the caller to say.
//!
//! One has the same qualified name, but for template arguments and one inner namespace; a global name also but for case
//! and final underscores. Or it lies in the same class or namespace.

use super::{
    definitions::{Definition, Filter, definitions},
    mangled_head::innermost_identifiers,
};
use crate::{
    names::{Outline, demangle, outline},
    store::Binary,
};
use linkcheck_formats::{Result, text};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::collections::BTreeSet;
use ts_rs::TS;

/// A template can have thousands of instances. Only this many on either side in sorted order are told.
const NEIGHBOURS: usize = 4;
/// No real name is nested so deeply, and a path's variants cost the square of its length.
const MAX_DEPTH: usize = 32;
/// Never part of what the programmer wrote.
const TRANSPARENT: &[&str] = &["__cxx11", "__1", "__2", "__ndk1", "__fs", "_V2", "(anonymous namespace)"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Resemblance {
    /// The same name but for template arguments, one inner namespace, case or underscores.
    SameName,
    /// Another member of the same class.
    SameScope,
}

type Family = (Resemblance, String);

#[derive(Serialize, TS)]
pub struct Relative {
    /// The index of the name that it resembles.
    wanted: usize,
    resemblance: Resemblance,
    #[serde(flatten)]
    definition: Definition,
}

/// A name taken apart.
struct Entry {
    families: Vec<Family>,
    /// Without return type or `vtable for`, so that a class's symbols sort together.
    text: String,
}

pub struct Relatives {
    texts: Vec<String>,
    by_family: FxHashMap<Family, Vec<usize>>,
    /// A related C++ name has one of these among its innermost identifiers.
    anchors: FxHashSet<Vec<u8>>,
    stems: FxHashSet<Vec<u8>>,
    /// The lengths of both without final underscores, as bits. They rule out most names before any is hashed.
    lengths: u64,
}

impl Relatives {
    /// Takes demangled names. `with_scope` asks for the other members of their classes and namespaces too.
    pub fn new(wanted: &[String], with_scope: bool) -> Self {
        let (mut by_family, mut anchors, mut stems) = <(FxHashMap<_, Vec<_>>, FxHashSet<_>, FxHashSet<_>)>::default();
        let mut texts = Vec::new();
        for (number, name) in wanted.iter().enumerate() {
            let outline = outline(name);
            anchors.extend(
                anchors_of(&outline).take(if with_scope { 2 } else { 1 }).map(|anchor| anchor.as_bytes().to_vec()),
            );
            if let [global] = outline.path.as_slice() {
                stems.insert(stem(global.as_bytes()));
            }
            let entry = Entry::new(&outline);
            let families = entry.families.into_iter().filter(|it| with_scope || it.0 == Resemblance::SameName);
            families.for_each(|family| by_family.entry(family).or_default().push(number));
            texts.push(entry.text);
        }
        let lengths = anchors.iter().chain(&stems).fold(0, |bits, name| bits | length_bit(name));
        Self { texts, by_family, anchors, stems, lengths }
    }

    fn may_be_related(&self, name: &[u8]) -> bool {
        let may_fit = |it: &[u8]| self.lengths & length_bit(it) != 0;
        let is_anchor = |it: &[u8]| may_fit(it) && self.anchors.contains(it);
        let has_stem = |it: &[u8]| may_fit(it) && !self.stems.is_empty() && self.stems.contains(&stem(it));
        match innermost_identifiers(name) {
            Some([b"", only]) => is_anchor(only) || has_stem(only),
            Some(identifiers) => identifiers.into_iter().any(is_anchor),
            None => has_stem(name),
        }
    }

    pub fn search(&self, binary: &Binary, with_private: bool) -> Result<Vec<Relative>> {
        let found = definitions(binary, Filter { accepts: &|name| self.may_be_related(name), with_private })?;
        let entries: Vec<Entry> = found.iter().map(|definition| Entry::of_symbol(&definition.name)).collect();
        let mut families = FxHashMap::<&Family, Vec<(&str, usize)>>::default();
        for (position, entry) in entries.iter().enumerate() {
            for family in entry.families.iter().filter(|family| self.by_family.contains_key(family)) {
                families.entry(family).or_default().push((&entry.text, position));
            }
        }
        let mut links = BTreeSet::new();
        for (family, members) in families {
            let shelf = Shelf::new(members);
            for &wanted in self.by_family.get(family).into_iter().flatten() {
                let text = self.texts.get(wanted).map_or("", String::as_str);
                links.extend(shelf.near(text).map(|position| (wanted, family.0, position)));
            }
        }
        let relative = |(wanted, resemblance, at): (usize, Resemblance, usize)| {
            Some(Relative { wanted, resemblance, definition: found.get(at)?.clone() })
        };
        Ok(links.into_iter().filter_map(relative).collect())
    }
}

impl Entry {
    fn of_symbol(name: &str) -> Self {
        Self::new(&outline(demangle(&text::to_bytes(name)).as_deref().unwrap_or(name)))
    }

    fn new(outline: &Outline) -> Self {
        let path: Vec<&str> =
            outline.path.iter().map(String::as_str).filter(|it| !TRANSPARENT.contains(it)).take(MAX_DEPTH).collect();
        let whole = match path.as_slice() {
            [global] => text::from_bytes(&stem(global.as_bytes())),
            nested => nested.join("::"),
        };
        let without = |skipped: usize| -> Vec<&str> {
            (0..).zip(&path).filter(|&(at, _)| at != skipped).map(|(_, &it)| it).collect()
        };
        let last = path.len().saturating_sub(1);
        let names_a_class =
            outline.special.as_deref().is_some_and(|it| it == "vtable" || it == "VTT" || it.starts_with("typeinfo"));
        let class = if names_a_class { path.join("::") } else { without(last).join("::") };
        let mut families = vec![(Resemblance::SameName, whole)];
        families.extend((1..last).map(|inner| (Resemblance::SameName, without(inner).join("::"))));
        families.extend((!class.is_empty()).then_some((Resemblance::SameScope, class)));
        Self { families, text: format!("{}{}", outline.qualified, outline.parameters.as_deref().unwrap_or_default()) }
    }
}

/// One family's names in two orders, so that those with the most alike start or end are found by bisection.
struct Shelf<'a> {
    by_start: Vec<(&'a str, usize)>,
    by_end: Vec<(&'a str, usize)>,
}

impl<'a> Shelf<'a> {
    fn new(mut by_start: Vec<(&'a str, usize)>) -> Self {
        by_start.sort_unstable();
        let mut by_end = by_start.clone();
        by_end.sort_by(|a, b| a.0.bytes().rev().cmp(b.0.bytes().rev()));
        Self { by_start, by_end }
    }

    fn near(&self, text: &str) -> impl Iterator<Item = usize> {
        let start = self.by_start.partition_point(|it| it.0 < text);
        let end = self.by_end.partition_point(|it| it.0.bytes().rev().lt(text.bytes().rev()));
        [(&self.by_start, start), (&self.by_end, end)].into_iter().flat_map(|(order, middle)| {
            order.iter().take(middle + NEIGHBOURS).skip(middle.saturating_sub(NEIGHBOURS)).map(|it| it.1)
        })
    }
}

/// What Fortran compilers leave of a name.
fn stem(name: &[u8]) -> Vec<u8> {
    without_underscores(name).to_ascii_lowercase()
}

fn without_underscores(mut name: &[u8]) -> &[u8] {
    while let [rest @ .., b'_'] = name {
        name = rest;
    }
    name
}

fn length_bit(name: &[u8]) -> u64 {
    1 << (without_underscores(name).len() % 64)
}

/// What [`innermost_identifiers`] finds in the mangled form of a name. An operator has no identifier.
fn anchors_of(outline: &Outline) -> impl Iterator<Item = &str> {
    let head = outline.qualified.split('<').next().unwrap_or_default();
    let path = outline.path.iter().take(head.matches("::").count() + 1).map(String::as_str);
    let is_operator = |it: &str| {
        it.strip_prefix("operator").is_some_and(|rest| !rest.starts_with(|it: char| it.is_alphanumeric() || it == '_'))
    };
    path.rev().take(2).map(move |it| if is_operator(it) { "" } else { it })
}
