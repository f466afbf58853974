//! A shared library or executable in the store.

use super::{Depth, FileId, Lazy, Source};
use linkcheck_formats::{
    Region, Result,
    elf::{Dynamic, HashTable, Header, Image, Key, Reference, Sections, code::FullTable},
    relocatable::Object,
    text,
};
use object::elf;
use serde::Serialize;
use ts_rs::TS;

pub struct LinkedFile {
    source: Source,
    pub image: Image,
    dynamic: Lazy<Dynamic>,
    symbol_table: Lazy<Object>,
}

#[derive(Serialize, Default, TS)]
#[serde(rename_all = "camelCase")]
pub struct LinkedFacts {
    id: FileId,
    interpreter: Option<String>,
    soname: Option<String>,
    needed: Vec<String>,
    filters: Vec<Filter>,
    rpath: Option<String>,
    runpath: Option<String>,
    /// `DF_1_NODEFLIB`
    no_default_directories: bool,
    /// glibc refuses to load such a file as a library.
    marked_executable: bool,
    /// The section headers lie past the end of the file.
    cut_short: bool,
    /// It certainly has no `.symtab`.
    stripped: bool,
    tls: Option<Tls>,
    /// Empty for nearly every file.
    traits: Vec<LoadTrait>,
}

/// A block of thread-local storage.
#[derive(Serialize, TS)]
struct Tls {
    size: u64,
    align: u64,
}

/// What makes some loader treat a file otherwise than by its libraries and symbols.
#[derive(Serialize, TS)]
#[serde(rename_all = "kebab-case")]
enum LoadTrait {
    /// Code reaches thread-local storage, its own or that of a library other than glibc, at a fixed offset.
    InitialExec,
    ExecutableStack,
    /// `DT_RELR`, without a need of the version by which glibc promises to apply it.
    UnmarkedRelr,
    Misaligned,
    CrowdedSegments,
    SubPageAlignment,
    /// `DF_1_NOOPEN`
    NoDlopen,
    /// Setuid or setgid.
    SetId,
}

#[derive(Serialize, TS)]
struct Filter {
    name: String,
    /// `DT_AUXILIARY` rather than `DT_FILTER`.
    optional: bool,
}

#[derive(Serialize, TS)]
pub struct FileVersions {
    defined: Vec<String>,
    needed: Vec<VersionNeeds>,
}

/// The versions that one library must define for the file to load.
#[derive(Serialize, TS)]
struct VersionNeeds {
    library: String,
    versions: Vec<String>,
}

impl LinkedFile {
    pub(super) fn read(source: &Source, file: Region<'_>, header: Header, depth: Depth) -> Result<Self> {
        let image = Image::read(file, header)?;
        let linked = Self { source: source.clone(), image, dynamic: Lazy::default(), symbol_table: Lazy::default() };
        if depth != Depth::Headers {
            linked.dynamic.get(|| Dynamic::read(file, &linked.image))?;
        }
        Ok(linked)
    }

    pub fn dynamic(&self) -> Result<&Dynamic> {
        self.dynamic.get(|| self.source.read(|file| Dynamic::read(file, &self.image)))
    }

    /// The dynamic tables, unless the hash table, a small part of them, shows that none of the names is defined.
    pub fn dynamic_defining_any(&self, keys: &[Key<'_>]) -> Result<Option<&Dynamic>> {
        if !self.dynamic.is_read() {
            let table = self.source.read(|file| HashTable::read(file, &self.image))?;
            if !keys.iter().any(|key| table.has_candidate(key)) {
                return Ok(None);
            }
        }
        self.dynamic().map(Some)
    }

    /// `.symtab`, which has the private symbols; empty once the file is stripped.
    pub fn symbol_table(&self) -> Result<&Object> {
        let read = |file: Region<'_>| Object::from_symbol_table(&Sections::read(file, &self.image.header)?);
        self.symbol_table.get(|| self.source.read(read))
    }

    /// `.symtab` with the extents of its symbols, unless it has more than `limit` bytes. It is not kept.
    pub fn full_table(&self, limit: u64) -> Result<Option<FullTable>> {
        self.source.read(|file| {
            let sections = Sections::read(file, &self.image.header)?;
            (FullTable::size(&sections) <= limit).then(|| FullTable::read(&sections, true)).transpose()
        })
    }

    pub fn versions(&self) -> Result<FileVersions> {
        let dynamic = self.dynamic()?;
        let needed = dynamic.needed_versions().map(|(library, versions)| VersionNeeds {
            library: text::from_bytes(library),
            versions: versions.map(text::from_bytes).collect(),
        });
        Ok(FileVersions {
            defined: dynamic.defined_versions().map(text::from_bytes).collect(),
            needed: needed.collect(),
        })
    }

    pub(super) fn facts(&self, id: FileId) -> Result<LinkedFacts> {
        use elf::{DT_AUXILIARY, DT_FILTER, DT_NEEDED, DT_RPATH, DT_RUNPATH};
        let dynamic = self.dynamic()?;
        let mut facts = LinkedFacts {
            id,
            soname: dynamic.soname().map(text::from_bytes),
            interpreter: self.image.interpreter.as_deref().map(text::from_bytes),
            no_default_directories: self.image.has_flag(elf::DF_1_NODEFLIB),
            marked_executable: self.image.is_marked_executable(),
            cut_short: self.image.is_cut_short,
            stripped: !self.image.may_have_symbol_table(),
            tls: self.image.tls().map(|(size, align)| Tls { size, align }),
            traits: self.traits(dynamic),
            ..LinkedFacts::default()
        };
        let kinds = [DT_NEEDED, DT_RPATH, DT_RUNPATH, DT_FILTER, DT_AUXILIARY];
        for (tag, value) in dynamic.tag_strings(&self.image, &kinds)? {
            let value = text::from_bytes(value);
            match tag {
                DT_NEEDED => facts.needed.push(value),
                DT_RPATH => facts.rpath = Some(value),
                DT_RUNPATH => facts.runpath = Some(value),
                _ => facts.filters.push(Filter { name: value, optional: tag == DT_AUXILIARY }),
            }
        }
        Ok(facts)
    }

    fn traits(&self, dynamic: &Dynamic) -> Vec<LoadTrait> {
        const DT_RELR: u32 = 36;
        let image = &self.image;
        let is_glibcs = |it: &Reference<'_>| it.version.is_some_and(|version| version.name.starts_with(b"GLIBC_"));
        let borrows_tls = dynamic.initial_exec_references().any(|it| !is_glibcs(&it));
        let is_relr_marked = || dynamic.needed_versions().flat_map(|it| it.1).any(|it| it == b"GLIBC_ABI_DT_RELR");
        let all = [
            (LoadTrait::InitialExec, dynamic.has_initial_exec_tls() || borrows_tls),
            (LoadTrait::ExecutableStack, image.wants_executable_stack()),
            (LoadTrait::UnmarkedRelr, image.tag(DT_RELR).is_some() && !is_relr_marked()),
            (LoadTrait::Misaligned, image.is_misaligned()),
            (LoadTrait::CrowdedSegments, image.has_crowded_segments()),
            (LoadTrait::SubPageAlignment, image.has_sub_page_alignment()),
            (LoadTrait::NoDlopen, image.has_flag(elf::DF_1_NOOPEN)),
            (LoadTrait::SetId, self.source.is_set_id()),
        ];
        all.into_iter().filter_map(|(it, applies)| applies.then_some(it)).collect()
    }
}
