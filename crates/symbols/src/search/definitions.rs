//! The definitions in a file of any kind, reading no more of it than a search needs.

use crate::store::{ArchiveFile, Binary, Content};
use linkcheck_formats::{
    Result,
    archive::Index,
    elf::Export,
    relocatable::{Object, VersionedName},
    text,
};
use serde::Serialize;
use std::collections::BTreeSet;
use ts_rs::TS;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Exported,
    /// Global within a link, but never exported from its output.
    Hidden,
    /// Static, or private to a linked file.
    Local,
}

#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    pub member: Option<String>,
    pub name: String,
    version: Option<String>,
    /// Whether it meets a reference to the plain name.
    is_default: bool,
    visibility: Visibility,
    /// It may be repeated, as inline functions and templates are.
    weak: bool,
    /// Whether it lies in an object that cannot go into a shared library.
    needs_fixed_address: bool,
}

impl From<Export<'_>> for Definition {
    fn from(export: Export<'_>) -> Self {
        Self {
            member: None,
            name: text::from_bytes(export.name),
            version: export.version.map(|version| text::from_bytes(version.name)),
            is_default: !export.is_hidden_version,
            visibility: Visibility::Exported,
            weak: export.weak,
            needs_fixed_address: false,
        }
    }
}

impl Definition {
    /// An entry of an archive's index, taken for the commonest kind of definition.
    pub(super) fn listed(VersionedName { name, version, is_default }: VersionedName<'_>, member: String) -> Self {
        Self {
            member: Some(member),
            name: text::from_bytes(name),
            version: version.map(text::from_bytes),
            is_default,
            visibility: Visibility::Exported,
            weak: false,
            needs_fixed_address: false,
        }
    }
}

/// Which names a search wants to see.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    pub accepts: &'a dyn Fn(&[u8]) -> bool,
    /// Whether to read the symbol tables that hold local symbols.
    pub with_private: bool,
}

pub fn definitions(binary: &Binary, filter: Filter<'_>) -> Result<Vec<Definition>> {
    match &binary.content {
        Content::Object(file) => Ok(in_object(file.object()?, filter).collect()),
        Content::Archive(archive) => in_archive(archive, filter),
        Content::Linked(linked) => {
            let exports = linked.dynamic()?.exports().filter(|export| (filter.accepts)(export.name));
            let mut found: Vec<Definition> = exports.map(Definition::from).collect();
            // The loader needs no sections, so damage there costs only the private symbols.
            if let Some(Ok(table)) = filter.with_private.then(|| linked.symbol_table()) {
                let exported: BTreeSet<String> = found.iter().map(|definition| definition.name.clone()).collect();
                let private = in_object(table, filter).filter(|definition| !exported.contains(&definition.name));
                found.extend(private.map(|definition| Definition { visibility: Visibility::Local, ..definition }));
            }
            Ok(found)
        }
    }
}

fn in_object<'a>(object: &'a Object, filter: Filter<'a>) -> impl Iterator<Item = Definition> + 'a {
    object.definitions().filter(move |(_, symbol)| filter.with_private || !symbol.local).filter_map(
        move |(spelling, symbol)| {
            let VersionedName { name, version, is_default } = VersionedName::parse(spelling);
            (filter.accepts)(name).then(|| Definition {
                member: None,
                name: text::from_bytes(name),
                version: version.map(text::from_bytes),
                is_default,
                visibility: match (symbol.local, symbol.hidden) {
                    (true, _) => Visibility::Local,
                    (false, true) => Visibility::Hidden,
                    (false, false) => Visibility::Exported,
                },
                weak: symbol.weak,
                needs_fixed_address: object.needs_fixed_address,
            })
        },
    )
}

/// An `ar` without the compiler's plugin indexes LTO objects wrongly or not at all.
pub(super) fn trusted_index(archive: &ArchiveFile) -> Result<Option<&Index>> {
    let lists_members = |index: &&Index| index.entries().next().is_some_and(|(name, _)| name != b"__gnu_lto_slim");
    Ok(archive.index()?.filter(lists_members))
}

fn in_archive(archive: &ArchiveFile, filter: Filter<'_>) -> Result<Vec<Definition>> {
    let members: BTreeSet<usize> = match trusted_index(archive)? {
        Some(index) if !filter.with_private => {
            let wanted = index.symbols().filter(|(symbol, _)| (filter.accepts)(symbol.name));
            wanted.map(|(_, position)| archive.member_at(position)).collect::<Result<_>>()?
        }
        _ => {
            archive.read_members()?;
            (0..archive.members()?.len()).collect()
        }
    };
    let mut found = Vec::new();
    for number in members {
        // A damaged member provides nothing, and takes nothing from the others.
        if let Ok(Some(object)) = archive.object(number) {
            let member = Some(archive.member_name(number)?);
            found.extend(
                in_object(object, filter).map(|definition| Definition { member: member.clone(), ..definition }),
            );
        }
    }
    Ok(found)
}
