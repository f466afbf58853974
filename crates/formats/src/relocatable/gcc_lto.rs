//! The symbols of a slim `gcc -flto` object.
//!
//! Its `.symtab` holds only a marker. The real symbols are in `.gnu.lto_.symtab.ID` sections, of which `ld -r` leaves
//! several. A record is the name and the COMDAT key, each ended by a NUL; a byte each for the kind and the visibility;
//! then the size and the slot, which we do not need.

use super::{Code, Object, State, Symbol};
use crate::{Error, Result, bytes, elf::Sections, names::MAX_NAME};

const MARKER: &[u8] = b"__gnu_lto_slim";
const FIXED_FIELDS: usize = 14;

pub(super) fn read_if_slim(sections: &Sections<'_>, object: &mut Object) -> Result<()> {
    let is_marker = |symbol: &Symbol| symbol.state == State::Common && object.name(symbol) == MARKER;
    let Some(marker) = object.symbols.iter().position(is_marker) else { return Ok(()) };
    object.symbols.remove(marker);
    object.code = Code::GccLto;
    let tables: Vec<_> = sections.iter().filter(|section| section.name.starts_with(b".gnu.lto_.symtab")).collect();
    sections.for_each_data(&tables, |_, mut rest| {
        while !rest.is_empty() {
            rest = read_record(rest, object).ok_or_else(|| Error::malformed("the GCC LTO symbol table is damaged"))?;
        }
        Ok(())
    })
}

/// Adds the first record's symbol, and returns what follows it.
fn read_record<'a>(table: &'a [u8], object: &mut Object) -> Option<&'a [u8]> {
    let name = bytes::c_string_at(table, 0).filter(|name| name.len() <= MAX_NAME)?;
    let comdat = bytes::c_string_at(table, name.len() + 1)?;
    let (&[kind, visibility, ..], rest) =
        table.get(name.len() + comdat.len() + 2..)?.split_first_chunk::<FIXED_FIELDS>()?;
    let (state, weak) = match kind {
        0 => (State::Defined, !comdat.is_empty()),
        1 => (State::Defined, true),
        2 => (State::Undefined, false),
        3 => (State::Undefined, true),
        4 => (State::Common, false),
        _ => return None,
    };
    let symbol = Symbol::uncompiled(object.add_name(name), state);
    object.symbols.push(Symbol { weak, hidden: matches!(visibility, 2 | 3), protected: visibility == 1, ..symbol });
    Some(rest)
}
