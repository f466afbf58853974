//! Finds the relocations that the linker cannot apply in this kind of output.

use super::{
    Link,
    catalog::NameId,
    job::{Binding, Use},
    liveness::Sections,
    objects::Part,
    outcome::{Objection, Refusal},
};
use linkcheck_formats::relocatable::{Code, Edge, Kind, Place, State, Symbol, Target, Uses};

impl Use {
    fn is_among(self, uses: Uses) -> bool {
        uses.has(match self {
            Self::ShortAddress => Uses::SHORT_ADDRESS,
            Self::Relative => Uses::RELATIVE,
            Self::ReadOnlyAddress => Uses::READ_ONLY_ADDRESS,
            Self::LocalExec => Uses::LOCAL_EXEC,
        })
    }
}

impl<'a> Link<'a, '_> {
    /// One refusal for each object, since the remedy is the same for all its relocations.
    pub(super) fn find_refused_relocations(&mut self, sections: &mut Sections) {
        for (number, part) in self.objects.parts.clone().iter().enumerate() {
            self.find_thread_local_mismatch(part);
            let is_suspect = self.refused(part.object.local_uses, || Some(Binding::Internal)).is_some()
                || part.symbols().any(|(name, _, it)| self.refused(it.uses, || self.binding(name, it)).is_some());
            if !is_suspect {
                continue;
            }
            let edges = self.live_edges(sections, number, |link, edge| link.objection_to(part, edge).is_some());
            if let Some((objection, first)) = edges.first().and_then(|it| Some((self.objection_to(part, &it.1)?, *it)))
            {
                let site = self.site_of(number, Some(first));
                self.outcome.refusals.push(Refusal { site, objection });
            }
        }
    }

    fn refused(&self, uses: Uses, binding: impl FnOnce() -> Option<Binding>) -> Option<Use> {
        let mut relevant = self.job.refused_uses.iter().filter(|(r#use, _)| r#use.is_among(uses)).peekable();
        let binding = relevant.peek().and_then(|_| binding())?;
        relevant.find(|&&(_, refused)| refused == binding).map(|&(r#use, _)| r#use)
    }

    fn objection_to(&self, part: &Part<'a>, edge: &Edge) -> Option<Objection> {
        let global = match edge.target {
            Target::Section(_) => None,
            Target::Symbol(position) => Some(part.symbol_at(position)?),
        };
        let binding = || global.map_or(Some(Binding::Internal), |(name, symbol)| self.binding(name, symbol));
        let r#use = self.refused(edge.uses, binding)?;
        Some(Objection::Relocation { r#use, symbol: global.map(|(name, _)| self.catalog.name(name).spelling()) })
    }

    /// None for a constant, which any relocation can hold.
    fn binding(&self, own: NameId, symbol: &Symbol) -> Option<Binding> {
        let name = self.redirect(own, symbol);
        let entry = self.table.get(name);
        if let Some((_, defined)) = entry.definition.and_then(|definition| self.defining_symbol(definition)) {
            let exports = &self.job.exports;
            let (can_be_replaced, binding) = match defined.kind {
                Kind::Function => (exports.replaceable_functions, Binding::ReplaceableFunction),
                _ => (exports.replaceable_data, Binding::ReplaceableData),
            };
            let is_replaceable = can_be_replaced && !entry.protected && !self.is_private(name);
            let moves = !matches!(defined.place, Place::Absolute(_));
            return moves.then_some(if is_replaceable { binding } else { Binding::Internal });
        }
        match entry.import.filter(|_| entry.accepts_import()) {
            _ if entry.is_defined() => None,
            Some(import) if import.kind == Kind::Function => Some(Binding::ImportedFunction),
            Some(_) => Some(Binding::ImportedData),
            None if self.is_required(name, symbol) => Some(Binding::Undefined),
            None => Some(Binding::UndefinedWeak),
        }
    }

    /// A variable that is thread-local where it is used and not where it is defined, or the reverse.
    fn find_thread_local_mismatch(&mut self, part: &Part<'a>) {
        if !self.job.traits.matches_thread_locals || part.object.code != Code::Machine {
            return;
        }
        let is_mismatch = |&(name, _, symbol): &(NameId, usize, &Symbol)| {
            let entry = self.table.get(self.redirect(name, symbol));
            let defined = entry.definition.and_then(|definition| self.defining_symbol(definition));
            let kind = match defined {
                Some((definer, defined)) => (definer.object.code == Code::Machine).then_some(defined.kind),
                None => entry.import.map(|import| import.kind),
            };
            kind.is_some_and(|kind| (kind == Kind::ThreadLocal) != (symbol.kind == Kind::ThreadLocal))
        };
        let mut used =
            part.symbols().filter(|(.., symbol)| symbol.state == State::Undefined && !symbol.uses.is_empty());
        if let Some((name, ..)) = used.find(is_mismatch) {
            let symbol = self.catalog.name(name).spelling();
            self.refuse(part.input, part.member, Objection::ThreadLocalMismatch { symbol });
        }
    }
}
