//! Finds the definitions of many names at once, by their exact spelling.

use super::definitions::{Definition, Filter, definitions, trusted_index};
use crate::{
    names::{NameHash, hash_unversioned},
    store::{ArchiveFile, Binary, Content},
};
use linkcheck_formats::{
    Result,
    elf::Key,
    relocatable::{Object, State, VersionedName},
    text,
};
use rustc_hash::FxHashSet;
use serde::Serialize;
use ts_rs::TS;

/// Up to this many names, a library's hash table is asked before its larger tables are read.
const FEW: usize = 512;

#[derive(Serialize, TS)]
pub struct Referenced {
    member: Option<String>,
    name: String,
}

pub struct ExactNames {
    names: FxHashSet<Vec<u8>>,
    hashes: FxHashSet<NameHash>,
    /// With the hashes that libraries use.
    keys: Vec<(Vec<u8>, u32)>,
}

impl ExactNames {
    pub fn new(names: &[String]) -> Self {
        let mut keys: Vec<_> = names.iter().map(|name| text::to_bytes(name).into_owned()).map(with_hash).collect();
        keys.sort_unstable();
        keys.dedup();
        let hashes = keys.iter().map(|(name, _)| hash_unversioned(name)).collect();
        Self { names: keys.iter().map(|(name, _)| name.clone()).collect(), hashes, keys }
    }

    fn keys(&self) -> impl Iterator<Item = Key<'_>> {
        self.keys.iter().map(|(name, hash)| Key::with_hash(name, *hash))
    }

    pub fn search(&self, binary: &Binary) -> Result<Vec<Definition>> {
        if let Content::Linked(linked) = &binary.content {
            let tables = match self.keys.len() {
                ..=FEW => linked.dynamic_defining_any(&self.keys().collect::<Vec<_>>())?,
                _ => Some(linked.dynamic()?),
            };
            let Some(tables) = tables else { return Ok(Vec::new()) };
            // Whichever side is shorter is walked, so that many names and many files do not multiply.
            if self.keys.len() <= tables.symbol_count() {
                let mut found = Vec::new();
                self.keys().for_each(|key| found.extend(tables.lookup(&key).map(Definition::from)));
                return Ok(found);
            }
        }
        if let Content::Archive(archive) = &binary.content
            && trusted_index(archive)?.is_some()
            && self.last_in_index(archive)?.is_none()
        {
            return Ok(Vec::new());
        }
        definitions(binary, Filter { accepts: &|name| self.names.contains(name), with_private: false })
    }

    /// No later entry of the index has one of the names.
    fn last_in_index(&self, archive: &ArchiveFile) -> Result<Option<usize>> {
        Ok(archive.indexed_names()?.iter().rposition(|name| self.hashes.contains(name)))
    }

    /// Like [`Self::search`], but takes the word of an archive's index, which tells only the member.
    pub fn search_by_index(&self, binary: &Binary) -> Result<Vec<Definition>> {
        let Content::Archive(archive) = &binary.content else { return self.search(binary) };
        let Some(index) = trusted_index(archive)? else { return self.search(binary) };
        let Some(last) = self.last_in_index(archive)? else { return Ok(Vec::new()) };
        let entries = index.entries().zip(archive.indexed_names()?).take(last + 1);
        entries
            .filter(|(_, name)| self.hashes.contains(name))
            .map(|((spelling, position), _)| (VersionedName::parse(spelling), position))
            .filter(|(spelling, _)| self.names.contains(spelling.name))
            .map(|(spelling, position)| {
                Ok(Definition::listed(spelling, archive.member_name(archive.member_at(position)?)?))
            })
            .collect()
    }

    /// The names that a file, or each member of an archive, leaves undefined.
    pub fn referenced_by(&self, binary: &Binary) -> Result<Vec<Referenced>> {
        match &binary.content {
            Content::Linked(linked) => {
                let references = linked.dynamic()?.references().filter(|it| self.names.contains(it.key.name()));
                Ok(references.map(|it| Referenced { member: None, name: text::from_bytes(it.key.name()) }).collect())
            }
            Content::Object(file) => {
                Ok(self.undefined_in(file.object()?).map(|name| Referenced { member: None, name }).collect())
            }
            Content::Archive(archive) => {
                archive.read_members()?;
                let mut found = Vec::new();
                for number in 0..archive.members()?.len() {
                    // A damaged member refers to nothing.
                    let Ok(Some(object)) = archive.object(number) else { continue };
                    for name in self.undefined_in(object) {
                        found.push(Referenced { member: Some(archive.member_name(number)?), name });
                    }
                }
                Ok(found)
            }
        }
    }

    fn undefined_in<'a>(&'a self, object: &'a Object) -> impl Iterator<Item = String> + 'a {
        let undefined = object.symbols.iter().filter(|symbol| symbol.state == State::Undefined && !symbol.weak);
        let names = undefined.map(|symbol| VersionedName::parse(object.name(symbol)).name);
        names.filter(|&name| self.names.contains(name)).map(text::from_bytes)
    }
}

fn with_hash(name: Vec<u8>) -> (Vec<u8>, u32) {
    let hash = Key::new(&name).hash();
    (name, hash)
}
