//! One probe for each reader. A probe asks all that linkcheck asks of such a file, and panics if an answer breaks what
//! callers rely on. The mutation tests and the fuzzers run the same probes, so a fuzzer's find replays in a test.

use crate::peak_memory;
use linkcheck_debug::ElfFile;
use linkcheck_formats::{
    ErrorCode, Format, Region, Result,
    archive::{self, Data, Index},
    bitcode,
    elf::code::{self, Code, FullTable, Layout, LinkedCode, ObjectCode, Pages},
    elf::{Dynamic, HashTable, Header, Image, Key, Sections},
    ld_cache,
    offload::{self, Depth},
    relocatable::{Graph, Object, Target, VersionedName},
};
use object::elf::{DT_NEEDED, DT_RUNPATH, DT_SONAME};

pub type Probe = fn(Region<'_>) -> Result<()>;

/// Room for the tables of fixed size, and for the names that any string table may stand for.
const BASE_MEMORY: usize = 8 << 20;
const MEMORY_PER_BYTE: usize = 256;

/// Runs a probe. Whatever the bytes, its memory is in proportion to them, and it does not blame itself.
pub fn examine(probe: Probe, bytes: &[u8]) -> Result<()> {
    let (result, peak) = peak_memory(|| probe(Region::Memory(bytes)));
    assert!(peak <= BASE_MEMORY + MEMORY_PER_BYTE * bytes.len(), "{} bytes took {peak} of memory", bytes.len());
    assert!(!result.as_ref().is_err_and(|error| error.code == ErrorCode::Internal || error.message.is_empty()));
    result
}

pub fn linked(file: Region<'_>) -> Result<()> {
    Format::of(file)?;
    let header = Header::read(file)?;
    let image = Image::read(file, header)?;
    let private = Sections::read(file, &header).and_then(|sections| Object::from_symbol_table(&sections));
    let dynamic = Dynamic::read(file, &image)?;
    let table = HashTable::read(file, &image)?;

    let names = dynamic.exports().map(|it| it.name).chain(dynamic.undefined().map(|(name, ..)| name));
    for key in names.map(Key::new).chain(dynamic.references().map(|it| it.key)) {
        let found = dynamic.lookup(&key).count();
        assert!(found <= dynamic.symbol_count(), "a lookup goes round in a circle");
        assert!(found == 0 || dynamic.may_export(&key) && table.has_candidate(&key), "a filter hides a definition");
    }
    let versions =
        dynamic.defined_versions().chain(dynamic.needed_versions().flat_map(|(library, names)| names.chain([library])));
    let tags = dynamic.tag_strings(&image, &[DT_NEEDED, DT_SONAME, DT_RUNPATH])?;
    assert!(versions.chain(tags.into_iter().map(|(_, text)| text)).all(|text| !text.contains(&0)));
    private.map(drop)
}

pub fn object(file: Region<'_>) -> Result<()> {
    let graph = Graph::read(file);
    if let Ok(sections) = Header::read(file).and_then(|header| Sections::read_unbounded(file, &header)) {
        assert!(!sections.has_data_named(&[b".debug_"]) || !sections.names().is_empty());
        sections.for_each_strong_reference(|name| assert!(!name.contains(&0)))?;
    }
    let object = Object::read(file)?;
    for name in object.symbols.iter().map(|symbol| object.name(symbol)) {
        assert!(name.starts_with(VersionedName::parse(name).name));
    }
    let graph = graph?;
    for (section, node) in (0..).zip(&graph.nodes) {
        assert!(node.group.is_none_or(|group| group < graph.groups.len()));
        for edge in &node.edges {
            assert!(!matches!(edge.target, Target::Symbol(symbol) if symbol >= object.symbols.len()));
            assert!(graph.symbol_at(section, edge.offset).is_none_or(|symbol| symbol < object.symbols.len()));
        }
    }
    Ok(())
}

/// The machine code of an object or a linked file, and what it refers to.
pub fn code(file: Region<'_>) -> Result<()> {
    let pages = Pages::new(|offset, len| Ok(file.peek(offset, len)?.into_owned()));
    if let Some((layout, table)) = Layout::read(file, false)? {
        follow(&ObjectCode::new(pages, &layout, &table), &table);
        return Ok(());
    }
    let header = Header::read(file)?;
    let image = Image::read(file, header)?;
    let dynamic = Dynamic::read(file, &image)?;
    let table = FullTable::read(&Sections::read(file, &header)?, true)?;
    follow(&LinkedCode::new(pages, &image, &dynamic), &table);
    Ok(())
}

fn follow(code: &impl Code, table: &FullTable) {
    assert!(table.sources().all(|name| !name.contains(&0)));
    let mut targets = Vec::new();
    for address in code.initializers().into_iter().chain(code.functions()).take(64) {
        let operands = code.function(address).map_or(Vec::new(), |function| function.operands);
        assert!(operands.iter().filter_map(|it| it.second_argument_of).all(|call| call < operands.len()));
        targets.extend(operands.iter().map(|it| it.target));
    }
    for variable in table.definitions(|it, _| !it.is_function).take(64) {
        targets.extend(code.pointers(variable.address..variable.address.saturating_add(variable.size)));
    }
    for target in targets {
        match target {
            code::Target::Symbol(index) => assert!(code.reference(index).is_none_or(|it| !it.key.name().contains(&0))),
            code::Target::Address(address) => {
                code.storage(address);
                assert!(code.text(address).is_none_or(|text| text.is_ascii()));
            }
        }
    }
}

pub fn archive(file: Region<'_>) -> Result<()> {
    Format::of(file)?;
    let index = Index::read(file);
    let members = archive::members(file)?;
    assert!(members.is_sorted_by(|a, b| a.position < b.position), "members are searched by position");
    for member in &members {
        if let Data::Inside { offset, size } = member.data {
            assert!(file.slice(offset, size, "").is_ok_and(|data| data.len() == size));
            assert!(archive::data_at(file, member.position).is_ok_and(|data| data.len() >= size));
        }
    }
    let index = index?;
    let parsed = index.iter().flat_map(Index::entries).map(|(name, position)| (VersionedName::parse(name), position));
    assert!(parsed.eq(index.iter().flat_map(Index::symbols)));
    index.iter().flat_map(Index::entries).try_for_each(|(name, position)| {
        assert!(!name.contains(&0));
        file.slice(position, 1, "a member that the index cites").map(drop)
    })
}

pub fn bitcode(file: Region<'_>) -> Result<()> {
    let constants = bitcode::section_constants(file, |_| true);
    let calls = bitcode::call_graph(file);
    Object::read(file)?;
    match calls {
        // Host code has instructions that GPU code lacks, such as those of exceptions.
        Err(error) if error.code != ErrorCode::Unsupported => Err(error),
        _ => constants.map(drop),
    }
}

pub fn offload(file: Region<'_>) -> Result<()> {
    let listed = offload::read(file, Depth::Relocatable)?;
    let read = offload::read(file, Depth::All)?;
    offload::read(file, Depth::CallGraphs)?;
    let archs = |code: offload::DeviceCode| code.images.into_iter().map(|image| image.arch).collect::<Vec<_>>();
    assert_eq!(archs(listed), archs(read), "the images depend on the depth");
    Ok(())
}

/// What the `debug` specimens call.
pub const REFERENCED: &[u8] = b"decode";

pub fn debug(data: Region<'_>) -> Result<()> {
    let file = ElfFile::read(data)?;
    let link = file.debug_link();
    let root = std::path::Path::new("/root");
    assert!(link.candidates(root, root).iter().all(|it| it.starts_with(root) && !it.ends_with("..")));
    link.matches(data)?;
    let places = file.references(&[REFERENCED, b"limit"])?.concat();
    let (symbols, lines) = (file.symbols_around(&places), file.source_lines(&places)?);
    assert!(lines.iter().all(|(place, source)| places.contains(place) && source.line > 0));
    assert!(symbols?.keys().all(|place| places.contains(place)));
    Ok(())
}

pub fn ld_cache(file: Region<'_>) -> Result<()> {
    let entries = ld_cache::entries(&file.read_all("the cache")?)?;
    assert!(entries.iter().all(|(name, path)| !name.contains('\0') && !path.contains('\0')));
    Ok(())
}
