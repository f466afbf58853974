//! Section headers and the symbols of relocatable objects.

use crate::{OBJECTS, ask, locate, patch, text};
use linkcheck_formats::{
    ErrorCode, Region, bytes,
    relocatable::{Object, State},
};
use linkcheck_testing::probes::{self, examine};
use std::collections::BTreeSet;

#[test]
fn global_symbols_agree_with_nm() {
    for (name, file) in OBJECTS.iter().filter(|(name, _)| *name != "gcc-lto.o") {
        let object = Object::read(Region::Memory(file)).unwrap();
        for (undefined, flag) in [(true, "--undefined-only"), (false, "--defined-only")] {
            let ours = object.symbols.iter().filter(|it| !it.local && (it.state == State::Undefined) == undefined);
            let theirs = BTreeSet::from_iter(ask(&format!("nm -gj {flag}"), file));
            assert_eq!(BTreeSet::from_iter(ours.map(|it| text(object.name(it)))), theirs, "{name}");
        }
    }
}

#[test]
fn no_cut_goes_unnoticed() {
    let file = &OBJECTS["library.o"];
    for len in 4..file.len() {
        assert_eq!(examine(probes::object, &file[..len]).unwrap_err().code, ErrorCode::Truncated, "at {len}");
    }
}

/// An object in which each of many sections has the one name that fills the table.
fn all_named(name: &[u8]) -> Vec<u8> {
    const COUNT: u16 = 60_000;
    let mut file = OBJECTS["base.o"].clone();
    let (names_header, _) = locate(&file, ".shstrtab");
    assert_eq!(names_header + 64, file.len());
    file.resize(bytes::u64_at(&file, 40).unwrap() as usize + 64 * usize::from(COUNT), 0);
    let place = [file.len(), name.len()].map(usize::to_le_bytes).concat();
    patch(&mut file, 60, &COUNT.to_le_bytes());
    patch(&mut file, names_header + 24, &place);
    [&file, name].concat()
}

#[test]
fn sections_cannot_all_cite_one_long_name() {
    for end in [b'\0', b'.'] {
        let file = all_named(&[vec![b'.'; 1 << 19], vec![end]].concat());
        assert_eq!(examine(probes::object, &file).unwrap_err().code, ErrorCode::LimitExceeded);
    }
}
