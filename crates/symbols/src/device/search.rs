//! Finds device definitions by name.

use super::{
    Contents,
    contents::Part,
    targets::{self, Target},
};
use crate::search::{Likeness, Patterns};
use linkcheck_formats::{
    offload::{Binding, Image, Symbol, Toolchain},
    text,
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

/// A symbol that one device link lacks.
#[derive(Deserialize)]
pub struct Want {
    name: String,
    arch: String,
    toolchain: Toolchain,
}

/// What stands between a definition and the link that wants it, the least first.
#[derive(Serialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
enum Obstacle {
    None,
    OtherArch,
    Linked,
    Local,
    OtherToolchain,
}

#[derive(Serialize)]
pub struct Definition {
    /// Its position among the wants.
    want: usize,
    member: Option<String>,
    obstacle: Obstacle,
    /// All that this object defines it for.
    architectures: BTreeSet<String>,
}

/// Wants, by name.
pub struct Wanted<'a>(FxHashMap<Cow<'a, [u8]>, Vec<(usize, &'a Want)>>);

impl<'a> Wanted<'a> {
    pub fn new(wants: &'a [Want]) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (position, want) in wants.iter().enumerate() {
            by_name.entry(text::to_bytes(&want.name)).or_default().push((position, want));
        }
        Self(by_name)
    }

    /// For each want, the best that each part of the file has to offer.
    pub fn definitions_in(&self, contents: &Contents) -> Vec<Definition> {
        contents.parts.iter().flat_map(|part| self.definitions_in_part(contents, part).into_values()).collect()
    }

    fn definitions_in_part(&self, contents: &Contents, part: &Part) -> BTreeMap<usize, Definition> {
        let mut found = BTreeMap::new();
        for image in &part.code.images {
            for symbol in image.symbols.iter().filter(|symbol| symbol.binding != Binding::Needed) {
                for &(position, want) in self.0.get(symbol.name.as_slice()).into_iter().flatten() {
                    let obstacle = obstacle(contents, image, symbol.binding, want);
                    let definition = found.entry(position).or_insert_with(|| Definition {
                        want: position,
                        member: part.member.clone(),
                        obstacle,
                        architectures: BTreeSet::new(),
                    });
                    definition.obstacle = definition.obstacle.min(obstacle);
                    definition.architectures.insert(image.arch.clone());
                }
            }
        }
        found
    }
}

fn obstacle(contents: &Contents, image: &Image, binding: Binding, want: &Want) -> Obstacle {
    let target = Target { family: targets::family(want.toolchain), arch: &want.arch };
    if contents.is_linked || !image.relocatable {
        Obstacle::Linked
    } else if binding == Binding::Local {
        Obstacle::Local
    } else if targets::family(image.toolchain) != target.family {
        Obstacle::OtherToolchain
    } else if target.takes(image) {
        Obstacle::None
    } else {
        Obstacle::OtherArch
    }
}

#[derive(Serialize)]
pub struct Match {
    pattern: usize,
    likeness: Likeness,
    member: Option<String>,
    name: String,
    arch: String,
}

/// The global definitions that match a pattern. A name is demangled once, not once for each architecture.
pub fn matches(contents: &Contents, patterns: &Patterns) -> Vec<Match> {
    let mut verdicts = FxHashMap::default();
    let mut found = Vec::new();
    for Part { member, code } in &contents.parts {
        let mut seen = FxHashSet::default();
        for Image { symbols, arch, .. } in &code.images {
            for Symbol { name, .. } in symbols.iter().filter(|it| matches!(it.binding, Binding::Strong | Binding::Weak))
            {
                let verdict = verdicts.entry(name).or_insert_with(|| patterns.matches(name));
                if !verdict.is_empty() && seen.insert((name, arch)) {
                    found.extend(verdict.iter().map(|&(pattern, likeness)| Match {
                        pattern,
                        likeness,
                        member: member.clone(),
                        name: text::from_bytes(name),
                        arch: arch.clone(),
                    }));
                }
            }
        }
    }
    found
}
