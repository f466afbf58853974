//! Looks for what matters only to some linker, or under some option, and so is not worth reading for every object.

use super::{Linker, interner::SymbolKey};
use crate::store::{Binary, Content};
use linkcheck_formats::{
    Format, Region, Result,
    elf::{Section, Sections},
    relocatable::{Code, Object, Place},
};
use object::elf;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const SHT_CREL: u32 = 0x4000_0014;
const DW_UT_TYPE: u8 = 2;
/// Linkers gather `.text.NAME` and the like into one output section.
const GATHERED: &[&[u8]] = &[b".text.", b".data.", b".rodata.", b".bss.", b".tdata.", b".tbss.", b".gcc_except_table."];

#[derive(Deserialize, Serialize, Clone, Copy, PartialEq, Eq, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Inspection {
    /// LLVM's CREL format.
    CompactRelocations,
    /// More than a 16-bit index can number.
    ManyOutputSections,
    Dwarf64,
    /// Those of DWARF 5, which lie in `.debug_info`.
    TypeUnits,
    /// Fat or slim, and in any member of an archive, taken or not.
    GccLtoSections,
    /// A library asks for `name@V`, and `name` has no default version.
    OldVersionOnly,
}

impl Inspection {
    /// Whether the symbols, which are at hand, leave it possible.
    fn may_be_in(self, object: &Object) -> bool {
        let mut symbols = object.symbols.iter();
        match self {
            Self::CompactRelocations => object.local_uses.is_empty() && symbols.all(|it| it.uses.is_empty()),
            Self::ManyOutputSections => {
                symbols.any(|it| matches!(it.place, Place::Section(index) if index >= elf::SHN_LORESERVE.into()))
            }
            _ => true,
        }
    }

    fn is_in(self, file: Region<'_>) -> Result<bool> {
        let Format::Object(header) = Format::of(file)? else { return Ok(false) };
        let sections = Sections::read(file, &header)?;
        let mut units = sections.iter().filter_map(|section| start_of_unit(&sections, &section));
        Ok(match self {
            Self::CompactRelocations => sections.iter().any(|section| section.kind == SHT_CREL),
            Self::ManyOutputSections => count_output_sections(&sections) >= elf::SHN_LORESERVE.into(),
            Self::Dwarf64 => units.any(|start| matches!(start, [0xff, 0xff, 0xff, 0xff, ..])),
            Self::TypeUnits => units.any(|start| {
                matches!(start, [_, _, _, _, 5, 0, DW_UT_TYPE, ..] | [0xff, 0xff, 0xff, 0xff, .., 5, 0, DW_UT_TYPE])
            }),
            Self::GccLtoSections => sections.has_data_named(&[b".gnu.lto_.symtab."]),
            Self::OldVersionOnly => false,
        })
    }
}

/// A unit begins with its length in 4 or 12 bytes, its version in two, and its type.
fn start_of_unit(sections: &Sections<'_>, section: &Section<'_>) -> Option<[u8; 15]> {
    if section.name != b".debug_info" || section.has(elf::SHF_COMPRESSED) {
        return None;
    }
    sections.region(section).ok()?.read(0, 15, "a unit's header").ok()?.as_ref().try_into().ok()
}

fn count_output_sections(sections: &Sections<'_>) -> usize {
    let names = sections.iter().filter(|section| section.has(elf::SHF_ALLOC)).map(|section| section.name);
    names.filter(|name| !GATHERED.iter().any(|prefix| name.starts_with(prefix))).collect::<FxHashSet<_>>().len()
}

/// Damage is reported where the object is parsed, if the link takes it.
fn holds(file: &Binary, member: Option<usize>, inspection: Inspection) -> bool {
    let found = match (&file.content, member) {
        (Content::Archive(archive), Some(member)) => archive.read_numbered(member, |bytes| inspection.is_in(bytes)),
        (Content::Object(_), _) => file.source.read(|bytes| inspection.is_in(bytes)),
        _ => Ok(false),
    };
    found.unwrap_or(false)
}

impl Linker<'_, '_> {
    pub(super) fn inspect(&mut self) {
        for &inspection in &self.job.inspections {
            let places = match inspection {
                Inspection::OldVersionOnly => self.users_of_old_versions(),
                Inspection::GccLtoSections => self.inputs_holding(inspection),
                _ => self.first_part_holding(inspection).into_iter().collect(),
            };
            for (input, member) in places {
                self.outcome.inspected.push((inspection, self.site(input, member)));
            }
        }
    }

    fn first_part_holding(&self, inspection: Inspection) -> Option<(usize, Option<usize>)> {
        let compiled = self.objects.parts.iter().filter(|part| part.object.code == Code::Machine);
        let mut places = compiled.filter(|part| inspection.may_be_in(part.object)).map(|it| (it.input, it.member));
        places.find(|&(input, member)| self.files.get(input).is_some_and(|file| holds(file, member, inspection)))
    }

    /// Each file once, with its first such member.
    fn inputs_holding(&self, inspection: Inspection) -> Vec<(usize, Option<usize>)> {
        let mut seen = FxHashSet::default();
        let files = self.files.iter().enumerate().filter(|(_, file)| seen.insert(file.id));
        let places = files.filter_map(|(input, file)| {
            let members = match &file.content {
                Content::Archive(archive) => (0..archive.members().ok()?.len()).map(Some).collect(),
                _ => vec![None],
            };
            members.into_iter().find(|&member| holds(file, member, inspection)).map(|member| (input, member))
        });
        places.collect()
    }

    fn users_of_old_versions(&mut self) -> Vec<(usize, Option<usize>)> {
        let mut users = Vec::new();
        for &(name, library) in &self.libraries.references {
            let key = self.interner.name(name);
            if key.version.is_some() && self.table.get(name).import.is_some() {
                let plain = self.interner.id(SymbolKey { version: None, ..key });
                let is_met = self.table.get(plain).is_defined() || self.best_import(plain).is_some();
                users.extend((!is_met && !users.contains(&(library, None))).then_some((library, None)));
            }
        }
        users
    }
}
