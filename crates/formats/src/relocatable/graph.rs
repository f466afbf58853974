//! Which section of an object uses which symbol.
//!
//! A linker keeps or drops whole sections: all but the first COMDAT group of each signature, and under `--gc-sections`
//! whatever no root reaches. A `SHT_GROUP` section is a word of flags and then its members' indexes; its `sh_info` is
//! the symbol whose name is the signature.

use super::{Uses, is_c_identifier, is_listed, unwind, uses};
use crate::{
    Error, Format, Region, Result, bytes,
    elf::{Section, Sections, SymbolTable},
    names::NameBudget,
};
use object::{LittleEndian as LE, elf};
use std::ops::Range;

const SHF_GNU_RETAIN: u32 = 1 << 21;
/// The sections that start-up code reaches by position and not by a symbol.
const KEPT_NAMES: &[&[u8]] =
    &[b".init", b".fini", b".ctors", b".dtors", b".jcr", b".init_array", b".fini_array", b".preinit_array"];

#[derive(Default)]
pub struct Graph {
    /// One for each section, by index.
    pub nodes: Vec<Node>,
    /// The signature of each COMDAT group.
    pub groups: Vec<Vec<u8>>,
    /// In order of section and start.
    extents: Vec<Extent>,
}

#[derive(Default)]
pub struct Node {
    /// Whether `--gc-sections` keeps it even if nothing uses it.
    pub is_root: bool,
    pub group: Option<usize>,
    /// Its name, if `__start_NAME` can stand for it.
    pub bounded_name: Option<Vec<u8>>,
    pub edges: Vec<Edge>,
}

#[derive(Debug, Clone, Copy)]
pub struct Edge {
    pub target: Target,
    pub uses: Uses,
    pub offset: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Section(u32),
    /// A global symbol, by its position in [`super::Object::symbols`].
    Symbol(usize),
}

/// The bytes that a function or variable takes up.
struct Extent {
    section: u32,
    range: Range<u64>,
    symbol: usize,
}

fn is_root(section: &Section<'_>) -> bool {
    let is_named = |kept: &&[u8]| section.name.strip_prefix(*kept).is_some_and(|rest| matches!(rest, [] | [b'.', ..]));
    matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY)
        || section.kind == elf::SHT_NOTE && !section.has(elf::SHF_GROUP)
        || section.has(SHF_GNU_RETAIN)
        || KEPT_NAMES.iter().any(is_named)
}

fn keeps(section: u32) -> Edge {
    Edge { target: Target::Section(section), uses: Uses::default(), offset: 0 }
}

impl Graph {
    /// Bitcode has no sections, and gives an empty graph.
    pub fn read(file: Region<'_>) -> Result<Self> {
        let Format::Object(header) = Format::of(file)? else { return Ok(Self::default()) };
        Self::of_sections(&Sections::read(file, &header)?)
    }

    pub fn of_sections(sections: &Sections<'_>) -> Result<Self> {
        let table = sections.symbol_table(elf::SHT_SYMTAB)?;
        let mut graph = Self::default();
        graph.read_nodes(sections)?;
        let targets = graph.read_symbols(&table);
        graph.read_edges(sections, &table, &targets)?;
        graph.read_groups(sections, &table)?;
        Ok(graph)
    }

    /// The function or variable that holds an offset, by its position in [`super::Object::symbols`].
    pub fn symbol_at(&self, section: u32, offset: u64) -> Option<usize> {
        let after = self.extents.partition_point(|it| (it.section, it.range.start) <= (section, offset));
        let extent = self.extents.get(after.checked_sub(1)?)?;
        (extent.section == section && extent.range.contains(&offset)).then_some(extent.symbol)
    }

    fn add_edge(&mut self, section: u32, edge: Edge) {
        if let Some(node) = self.nodes.get_mut(section as usize) {
            node.edges.push(edge);
        }
    }

    fn read_nodes(&mut self, sections: &Sections<'_>) -> Result<()> {
        let mut budget = NameBudget::for_table(sections.names());
        for section in sections.iter() {
            budget.spend(section.name.len())?;
            let bounded_name = is_c_identifier(section.name).then(|| section.name.to_vec());
            let mut node = Node { is_root: is_root(&section), bounded_name, ..Node::default() };
            // What came before COMDAT groups: the section's name is the signature.
            if section.name.starts_with(b".gnu.linkonce.") {
                node.group = Some(self.groups.len());
                self.groups.push(section.name.to_vec());
            }
            self.nodes.push(node);
        }
        for section in sections.iter().filter(|section| section.has(elf::SHF_LINK_ORDER)) {
            self.add_edge(section.link, keeps(section.index));
        }
        Ok(())
    }

    /// Notes each symbol's extent, and returns what a relocation against each entry leads to.
    fn read_symbols(&mut self, table: &SymbolTable<'_>) -> Vec<Option<Target>> {
        let mut targets = Vec::with_capacity(table.entries().len());
        let mut symbol = 0;
        for (index, entry) in table.entries().iter().enumerate() {
            let section = table.section_of(index, entry);
            let is_global = is_listed(index, entry) && entry.st_bind() != elf::STB_LOCAL;
            targets.push(if is_global { Some(Target::Symbol(symbol)) } else { section.map(Target::Section) });
            if is_listed(index, entry) {
                let start = entry.st_value.get(LE);
                let range = start..start.saturating_add(entry.st_size.get(LE));
                let section = section.filter(|_| !range.is_empty());
                self.extents.extend(section.map(|section| Extent { section, range, symbol }));
                symbol += 1;
            }
        }
        self.extents.sort_by_key(|extent| (extent.section, extent.range.start));
        targets
    }

    fn read_edges(&mut self, sections: &Sections<'_>, table: &SymbolTable<'_>, to: &[Option<Target>]) -> Result<()> {
        let own_section = |index| table.section_of(index, table.entries().get(index)?).map(Target::Section);
        let mut has_unwind_table = false;
        uses::for_each_section(sections, |section, relocations| {
            let is_unwind = uses::is_unwind_table(section) && !has_unwind_table;
            let mut edges = Vec::new();
            for uses::Relocation { offset, symbol, uses } in relocations.filter(|it| it.symbol != 0) {
                let target = *to.get(symbol).ok_or_else(uses::no_such_symbol)?;
                let target = if is_unwind { own_section(symbol).or(target) } else { target };
                edges.extend(target.map(|target| Edge { target, uses, offset }));
            }
            if is_unwind {
                has_unwind_table = true;
                edges.sort_by_key(|edge| edge.offset);
                let shares = unwind::edges_by_function(&sections.data(section)?, &edges);
                shares.into_iter().for_each(|(function, edge)| self.add_edge(function, edge));
            } else if let Some(node) = self.nodes.get_mut(section.index as usize) {
                node.edges.append(&mut edges);
            }
            Ok(())
        })
    }

    fn read_groups(&mut self, sections: &Sections<'_>, table: &SymbolTable<'_>) -> Result<()> {
        let mut budget = NameBudget::for_table(&table.strings);
        let groups: Vec<_> = sections.of_kind(elf::SHT_GROUP).collect();
        sections.for_each_data(&groups, |group, data| {
            let mut words = bytes::records::<object::U32<LE>>(data).iter().map(|word| word.get(LE));
            if words.next().is_none_or(|flags| flags & elf::GRP_COMDAT == 0) {
                return Ok(());
            }
            let signature = signature(sections, table, group.info as usize)?;
            budget.spend(signature.len())?;
            for member in words {
                if let Some(node) = self.nodes.get_mut(member as usize) {
                    node.group = Some(self.groups.len());
                }
                // The members of a group live and die together.
                self.add_edge(member, keeps(group.index));
                self.add_edge(group.index, keeps(member));
            }
            self.groups.push(signature.to_vec());
            Ok(())
        })
    }
}

/// A section symbol has no name of its own, and stands for its section's.
fn signature<'a>(sections: &'a Sections<'_>, table: &'a SymbolTable<'_>, index: usize) -> Result<&'a [u8]> {
    let entry = table.entries().get(index).ok_or_else(|| Error::malformed("a section group has no signature"))?;
    match table.section_of(index, entry).filter(|_| entry.st_type() == elf::STT_SECTION) {
        Some(section) => Ok(sections.get(section)?.name),
        None => table.name(entry),
    }
}
