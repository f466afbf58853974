//! What an archive or object uses, and neither it nor some other files define.
//!
//! A build tree has hundreds of archives, each with dozens of dependencies, and is nearly always sound. No member is
//! extracted here, so the question is one of sets: we read symbol tables alone, and compare hashes of names. Only a
//! member with an unmet name has its relocations read, which tell whether and where the name is used.

use super::definitions::trusted_index;
use crate::{
    link::CxxRuntime,
    names::{NameHash, demangle, hash},
    store::{Binary, Content, FileId, Lazy, lock},
};
use linkcheck_formats::{
    Error, ErrorCode, Format, Region, Result,
    elf::{Header, Key, Sections},
    relocatable::{Code, Graph, Object, State, Target, VersionedName},
    text,
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::{
    ops::Range,
    sync::{Arc, Mutex},
};
use ts_rs::TS;

/// The sections that hold GPU code.
const DEVICE_SECTIONS: &[&[u8]] =
    &[b".hip_fatbin", b".nv_fatbin", b"__nv_relfatbin", b".llvm.offloading", b"__CLANG_OFFLOAD_BUNDLE__"];
/// Code that is not yet compiled keeps its symbols outside `.symtab`.
const GCC_LTO_SECTIONS: &[&[u8]] = &[b".gnu.lto_"];
/// Those that hold source lines, or lead to a file that does.
const DEBUG_SECTIONS: &[&[u8]] = &[b".debug_", b".zdebug_", b".gnu_debuglink", b".note.gnu.build-id"];
/// Host code calls one of these to launch a kernel.
const LAUNCHERS: &[&[u8]] = &[b"__hip", b"__cuda", b"__tgt_"];

#[derive(Default, Clone, Copy, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Imports {
    cxx_runtime: Option<CxxRuntime>,
    /// False if it certainly has nothing to do with GPUs.
    may_use_devices: bool,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct UnmetUse {
    name: String,
    version: Option<String>,
    hidden: bool,
    member: Option<String>,
    /// Demangled.
    function: Option<String>,
    may_have_line: bool,
}

/// The strong references that a file does not meet itself.
#[derive(Default)]
struct Undefined {
    imports: Imports,
    text: Vec<u8>,
    /// Each name's place in `text`.
    names: FxHashMap<NameHash, Range<usize>>,
    /// The names of each member.
    by_member: Vec<(Option<usize>, Vec<NameHash>)>,
}

#[derive(Default)]
struct Tables {
    defined: Lazy<FxHashSet<NameHash>>,
    undefined: Lazy<Undefined>,
}

/// The names of the files that a run checks or lends, read once.
#[derive(Default)]
pub struct NameCache(Mutex<FxHashMap<FileId, Arc<Tables>>>);

impl NameCache {
    fn tables(&self, file: &Binary) -> Arc<Tables> {
        Arc::clone(lock(&self.0).entry(file.id).or_default())
    }

    pub fn imports(&self, file: &Binary) -> Result<Imports> {
        Ok(self.tables(file).undefined(file)?.imports)
    }

    /// How many of the names an archive or object defines. The shorter side is walked.
    pub(super) fn count_defined<T>(&self, file: &Binary, names: &FxHashMap<NameHash, T>) -> usize {
        match self.tables(file).defined(file) {
            Ok(defined) if defined.len() < names.len() => defined.iter().filter(|it| names.contains_key(it)).count(),
            Ok(defined) => names.keys().filter(|it| defined.contains(it)).count(),
            Err(_) => 0,
        }
    }

    /// The uses of the names that no lender defines. A lender that cannot be read defines nothing.
    pub fn unmet(&self, file: &Binary, lenders: &[Arc<Binary>], provided: &[String]) -> Result<Vec<UnmetUse>> {
        let tables = self.tables(file);
        let undefined = tables.undefined(file)?;
        let provided: FxHashSet<NameHash> = provided.iter().map(|name| hash(name.as_bytes())).collect();
        let mut open: Vec<_> = undefined.names.iter().filter(|(name, _)| !provided.contains(name)).collect();
        for lender in lenders.iter().filter(|lender| lender.linked().is_err()) {
            if let Ok(defined) = self.tables(lender).defined(lender) {
                open.retain(|(name, _)| !defined.contains(name));
            }
        }
        let libraries: Vec<_> = lenders.iter().filter_map(|lender| lender.linked().ok()?.dynamic().ok()).collect();
        open.retain(|&(_, place)| {
            let bare = VersionedName::parse(undefined.text.get(place.clone()).unwrap_or_default()).name;
            let key = Key::new(bare);
            // The linker defines these for a section that any file of the link may have.
            let is_bound = bare.starts_with(b"__start_") || bare.starts_with(b"__stop_");
            !is_bound && !libraries.iter().any(|library| library.lookup(&key).next().is_some())
        });
        let unmet: FxHashSet<NameHash> = open.into_iter().map(|(&name, _)| name).collect();
        let users = undefined.by_member.iter().filter_map(|(member, names)| {
            let own: FxHashSet<NameHash> = names.iter().copied().filter(|name| unmet.contains(name)).collect();
            (!own.is_empty()).then_some((*member, own))
        });
        let uses = users.map(|(member, names)| uses_in(file, member, &names));
        Ok(uses.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

impl Tables {
    fn defined(&self, file: &Binary) -> Result<&FxHashSet<NameHash>> {
        self.defined.get(|| {
            if let Content::Archive(archive) = &file.content
                && trusted_index(archive)?.is_some()
            {
                return Ok(archive.indexed_names()?.iter().copied().collect());
            }
            let mut defined = FxHashSet::default();
            for_each_part(file, |_, bytes| {
                let Some(object) = symbols_of(bytes)? else { return Ok(()) };
                defined.extend(object.definitions().filter(|(_, symbol)| !symbol.local).map(|(name, _)| hash(name)));
                Ok(())
            })?;
            Ok(defined)
        })
    }

    fn undefined(&self, file: &Binary) -> Result<&Undefined> {
        self.undefined.get(|| {
            let defined = self.defined(file)?;
            let mut undefined = Undefined::default();
            for_each_part(file, |member, bytes| {
                let mut names = Vec::new();
                let has_device_code = for_each_reference(bytes, |name| {
                    let hash = hash(name);
                    if !defined.contains(&hash) {
                        undefined.add(name, hash);
                        names.push(hash);
                    }
                })?;
                undefined.by_member.push((member, names));
                undefined.imports.may_use_devices |= has_device_code;
                Ok(())
            })?;
            Ok(undefined)
        })
    }
}

impl Undefined {
    fn add(&mut self, name: &[u8], hash: NameHash) {
        self.names.entry(hash).or_insert_with(|| {
            self.imports.cxx_runtime = self.imports.cxx_runtime.max(CxxRuntime::of(name));
            self.imports.may_use_devices |= LAUNCHERS.iter().any(|prefix| name.starts_with(prefix));
            self.text.extend(name);
            self.text.len() - name.len()..self.text.len()
        });
    }
}

/// Visits an object file, or each member of an archive.
fn for_each_part(file: &Binary, mut visit: impl FnMut(Option<usize>, Region<'_>) -> Result<()>) -> Result<()> {
    file.source.with_open(|open| match &file.content {
        Content::Archive(archive) => (0..)
            .zip(archive.members()?)
            .try_for_each(|(number, member)| archive.read_member(open, member, |bytes| visit(Some(number), bytes))),
        _ => visit(None, open.region()),
    })
}

/// The sections of an object whose `.symtab` tells all.
fn plain_sections<'a>(
    bytes: Region<'a>,
    read: fn(Region<'a>, &Header) -> Result<Sections<'a>>,
) -> Result<Option<Sections<'a>>> {
    let Ok(Format::Object(header)) = Format::of(bytes) else { return Ok(None) };
    Ok(Some(read(bytes, &header)?).filter(|sections| !sections.has_data_named(GCC_LTO_SECTIONS)))
}

/// Visits the strong references of an object, and tells whether it may hold GPU code.
fn for_each_reference(bytes: Region<'_>, mut visit: impl FnMut(&[u8])) -> Result<bool> {
    if let Some(sections) = plain_sections(bytes, Sections::read_unbounded)? {
        sections.for_each_strong_reference(visit)?;
        return Ok(sections.has_data_named(DEVICE_SECTIONS));
    }
    let Some(object) = symbols_of(bytes)? else { return Ok(true) };
    let references = object.symbols.iter().filter(|symbol| symbol.state == State::Undefined && !symbol.weak);
    references.for_each(|symbol| visit(object.name(symbol)));
    Ok(true)
}

/// None for a member that is no object.
fn symbols_of(bytes: Region<'_>) -> Result<Option<Object>> {
    if let Some(sections) = plain_sections(bytes, Sections::read)? {
        return Object::from_symbol_table(&sections).map(Some);
    }
    match Format::of(bytes) {
        Ok(Format::Object(_) | Format::Bitcode) => Object::read(bytes).map(Some),
        Ok(_) | Err(Error { code: ErrorCode::NotABinary | ErrorCode::Empty, .. }) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The first use of each of the names in one object. A name that no relocation uses troubles no linker.
fn uses_in(file: &Binary, member: Option<usize>, names: &FxHashSet<NameHash>) -> Result<Vec<UnmetUse>> {
    let read = |bytes: Region<'_>| {
        let Some(sections) = plain_sections(bytes, Sections::read)? else {
            return Ok((symbols_of(bytes)?, Graph::read(bytes)?, true));
        };
        let object = Object::from_symbol_table(&sections)?;
        Ok((Some(object), Graph::of_sections(&sections)?, sections.has_data_named(DEBUG_SECTIONS)))
    };
    let ((symbols, graph, may_have_line), member) = match (&file.content, member) {
        (Content::Archive(archive), Some(number)) => {
            (archive.read_numbered(number, read)?, Some(archive.member_name(number)?))
        }
        _ => (file.source.read(read)?, None),
    };
    let Some(object) = symbols else { return Ok(Vec::new()) };
    let mut first_users = vec![None; object.symbols.len()];
    for (section, node) in (0..).zip(&graph.nodes) {
        for edge in &node.edges {
            if let Target::Symbol(position) = edge.target {
                first_users.get_mut(position).map(|first| first.get_or_insert((section, edge.offset)));
            }
        }
    }
    let unmet = object.symbols.iter().zip(first_users).filter(|(symbol, first)| {
        let is_used = first.is_some() || object.code != Code::Machine;
        symbol.state == State::Undefined && is_used && names.contains(&hash(object.name(symbol)))
    });
    Ok(unmet
        .map(|(symbol, first)| {
            let VersionedName { name, version, .. } = VersionedName::parse(object.name(symbol));
            let user = first.and_then(|(section, offset)| object.symbols.get(graph.symbol_at(section, offset)?));
            UnmetUse {
                name: text::from_bytes(name),
                version: version.map(text::from_bytes),
                hidden: symbol.hidden || symbol.protected,
                member: member.clone(),
                function: user.map(|it| object.name(it)).map(|it| demangle(it).unwrap_or_else(|| text::from_bytes(it))),
                may_have_line,
            }
        })
        .collect())
}
