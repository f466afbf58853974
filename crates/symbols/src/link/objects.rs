//! Takes objects into the link: first their definitions, then their references.

use super::{
    Link,
    catalog::{self, NameId, Numbered},
    job::{ArchiveSearch, Strengthening},
    outcome::Objection,
    table::{Definition, Demand, Strength},
};
use linkcheck_formats::relocatable::{Code, Object, State, Symbol};
use rustc_hash::FxHashSet;

/// An object file or a member that is in the link.
#[derive(Clone)]
pub struct Part<'a> {
    pub input: usize,
    pub member: Option<usize>,
    pub object: &'a Object,
    pub globals: Numbered,
    /// Taken without being asked for.
    pub whole: bool,
}

impl<'a> Part<'a> {
    /// Each global symbol, with its name and position.
    pub fn symbols(&self) -> impl DoubleEndedIterator<Item = (NameId, usize, &'a Symbol)> {
        let symbols = &self.object.symbols;
        self.globals.iter().filter_map(move |&(name, position)| Some((name, position, symbols.get(position)?)))
    }

    pub fn symbol_at(&self, position: usize) -> Option<(NameId, &'a Symbol)> {
        let &(name, found) = self.globals.get(self.globals.partition_point(|&(_, at)| at < position))?;
        self.object.symbols.get(position).filter(|_| found == position).map(|symbol| (name, symbol))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Object,
    /// A COMMON symbol, which some linkers try to replace with a member's definition.
    Common,
    Library,
    Command,
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub name: NameId,
    pub demand: Demand,
    pub source: Source,
}

impl Reference {
    pub fn new(name: NameId, weak: bool, source: Source) -> Self {
        Self { name, demand: if weak { Demand::Weak } else { Demand::Strong }, source }
    }

    pub fn from_command(name: NameId) -> Self {
        Self::new(name, false, Source::Command)
    }
}

#[derive(Default)]
pub struct Objects<'a> {
    pub parts: Vec<Part<'a>>,
    taken: FxHashSet<(usize, Option<usize>)>,
    /// A stack, so that members are taken depth first.
    pub pending: Vec<Reference>,
    /// What the parts that were taken whole define, if the linker ranks definitions.
    pub defined_outright: FxHashSet<NameId>,
    /// How many names were undefined when an object first referred to them.
    pub names_once_unmet: usize,
    /// Each strong definition that lost to another.
    pub rivals: Vec<(NameId, Definition)>,
}

impl<'a> Link<'a, '_> {
    /// Takes an object or a member, once. Its references wait for [`Self::settle`].
    pub(super) fn take(&mut self, input: usize, member: Option<usize>, whole: bool) {
        let Some((_, file)) = self.input(input).filter(|_| self.objects.taken.insert((input, member))) else { return };
        match catalog::object_of(file, member) {
            Ok(Some(object)) => {
                let globals = self.catalog.globals((file.id, member), object);
                self.add_part(Part { input, member, object, globals, whole });
            }
            Ok(None) if self.job.traits.refuses_non_objects => self.refuse(input, member, Objection::NotAnObject),
            Ok(None) => {}
            Err(error) => self.note_damaged_part(input, member, error),
        }
    }

    fn add_part(&mut self, part: Part<'a>) {
        self.note_joined(part.input);
        self.note_code(&part);
        let number = self.objects.parts.len() as u32;
        self.objects.parts.push(part.clone());
        for (name, position, symbol) in part.symbols().rev() {
            let name = if self.job.traits.wraps_afterwards { name } else { self.redirect(name, symbol) };
            self.table.update(name, |entry| {
                entry.hidden |= symbol.hidden;
                entry.protected |= symbol.protected;
            });
            match symbol.state {
                State::Undefined => self.objects.pending.push(Reference::new(name, symbol.weak, Source::Object)),
                State::Common => self.objects.pending.push(Reference::new(name, false, Source::Common)),
                State::Defined if part.whole && self.job.traits.archives == ArchiveSearch::Ranked => {
                    self.objects.defined_outright.insert(name);
                }
                State::Defined => {}
            }
            if symbol.state != State::Undefined {
                self.define(name, Definition { part: number, symbol: position as u32, strength: Strength::of(symbol) });
            }
        }
    }

    fn note_code(&mut self, part: &Part<'a>) {
        let traits = &self.job.traits;
        match part.object.code {
            Code::Machine => {}
            Code::GccLto if !traits.reads_gcc_lto => self.refuse(part.input, part.member, Objection::GccLto),
            Code::Bitcode if !traits.reads_bitcode => self.refuse(part.input, part.member, Objection::Bitcode),
            Code::GccLto | Code::Bitcode => self.outcome.uncompiled.push(part.input),
        }
        if part.object.may_embed_device_code {
            self.outcome.with_device_code.push(self.site(part.input, part.member));
        }
        if part.object.needs_fixed_address {
            self.outcome.fixed_address.push(part.input);
        }
    }

    fn define(&mut self, name: NameId, new: Definition) {
        let old = self.table.get(name).definition;
        let (winner, loser) = match old {
            Some(old) if old.strength > new.strength || old.strength == new.strength && !self.outranks(new, old) => {
                (old, Some(new))
            }
            _ => (new, old),
        };
        self.table.update(name, |entry| entry.definition = Some(winner));
        // `.symver` can leave one object with both `name` and `name@@V`.
        let rival = loser.filter(|loser| loser.strength == Strength::Strong && loser.part != winner.part);
        self.objects.rivals.extend(rival.map(|rival| (name, rival)));
    }

    /// A linker that ranks definitions goes by their places on the command line, and not by when they were taken.
    fn outranks(&self, new: Definition, old: Definition) -> bool {
        self.job.traits.archives == ArchiveSearch::Ranked
            && self.place_of(new.part as usize) < self.place_of(old.part as usize)
    }

    pub(super) fn place_of(&self, part: usize) -> Option<(usize, Option<usize>)> {
        self.objects.parts.get(part).map(|part| (part.input, part.member))
    }

    /// Works off the pending references, and those of whatever they take.
    pub(super) fn settle(&mut self) {
        while let Some(reference) = self.objects.pending.pop() {
            self.refer(reference);
        }
    }

    fn refer(&mut self, reference: Reference) {
        let Reference { name, demand, source } = reference;
        let before = self.table.get(name);
        let libraries_strengthen = self.job.traits.strengthened_by != Strengthening::Objects;
        self.table.update(name, |entry| {
            entry.first_from_library |= source == Source::Library && entry.demand == Demand::None;
            match source {
                Source::Object => entry.from_objects = entry.from_objects.max(demand),
                Source::Library => entry.from_libraries = entry.from_libraries.max(demand),
                Source::Command => entry.from_command = true,
                Source::Common => return,
            }
            if source != Source::Library || libraries_strengthen || entry.demand == Demand::None {
                entry.demand = entry.demand.max(demand);
            }
        });
        if before.demand == Demand::None && source != Source::Common {
            self.look_in_libraries(name);
        }
        if source == Source::Object && before.from_objects == Demand::None {
            self.objects.names_once_unmet += usize::from(!self.table.get(name).is_met());
        }
        if demand == Demand::Strong || source == Source::Library && self.job.traits.weak_library_references_extract {
            self.look_in_archives(reference);
        }
    }

    pub(super) fn defining_symbol(&self, definition: Definition) -> Option<(&Part<'a>, &'a Symbol)> {
        let part = self.objects.parts.get(definition.part as usize)?;
        Some((part, part.object.symbols.get(definition.symbol as usize)?))
    }
}
