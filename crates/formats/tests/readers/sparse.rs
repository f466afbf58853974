//! A sparse file can hold a table of any size at no cost, so its length alone bounds nothing.

use crate::{
    ARCHIVES, LINKED, OBJECTS,
    linked::{set_tag, stretch},
    locate, patch,
};
use linkcheck_formats::{ErrorCode, OpenFile, Result};
use linkcheck_testing::{
    probes::{self, Probe},
    run,
};
use object::elf;
use std::{fs, io::Write, thread};

const FILE_SIZE: u64 = 1 << 40;
/// One that a read may hold, and one that it may not.
const TABLE_SIZES: [u64; 2] = [96 << 20, 96 << 30];

fn with_a_hole(probe: Probe, start: &[u8]) -> Result<()> {
    let name = format!("sparse-{}-{:?}", std::process::id(), thread::current().id());
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    let mut file = fs::File::create_new(&path).unwrap();
    fs::remove_file(path).unwrap();
    file.write_all(start).unwrap();
    file.set_len(FILE_SIZE).unwrap();
    probe(OpenFile::new(file, FILE_SIZE).region())
}

fn assert_refused(probe: Probe, start: &[u8]) {
    assert_eq!(with_a_hole(probe, start).map_err(|error| error.code), Err(ErrorCode::LimitExceeded));
}

/// An object whose section has moved into the hole.
fn moved(object: &[u8], section: &str, size: u64) -> Vec<u8> {
    let mut file = object.to_vec();
    patch(&mut file, locate(object, section).0 + 24, &[1 << 20, size].map(u64::to_le_bytes).concat());
    file
}

#[test]
fn a_hole_that_no_table_lies_in_is_not_read() {
    assert_eq!(with_a_hole(probes::linked, &LINKED["gnu-hash.so"]), Ok(()));
    assert_eq!(with_a_hole(probes::object, &moved(&OBJECTS["library.o"], ".data", 96 << 30)), Ok(()));
}

#[test]
fn dynamic_tables() {
    for (start_tag, size_tag) in [(elf::DT_STRTAB, elf::DT_STRSZ), (elf::DT_RELA, elf::DT_RELASZ)] {
        for size in TABLE_SIZES {
            let mut file = LINKED["gnu-hash.so"].clone();
            let address = stretch(&mut file, 1 << 20, FILE_SIZE);
            set_tag(&mut file, start_tag, address);
            set_tag(&mut file, size_tag, size);
            assert_refused(probes::linked, &file);
        }
    }
}

#[test]
fn sections() {
    for section in [".symtab", ".strtab", ".shstrtab", ".rela.text"] {
        for size in TABLE_SIZES {
            assert_refused(probes::object, &moved(&OBJECTS["library.o"], section, size));
        }
    }
}

#[test]
fn an_archive_index() {
    let mut file = ARCHIVES["indexed.a"].clone();
    patch(&mut file, 56, b"100000000 ");
    let index: Probe = |file| linkcheck_formats::archive::Index::read(file).map(drop);
    assert_refused(index, &file);
}

#[test]
fn padding_between_device_containers() {
    let object = run("f=$(mktemp); echo '.section .nv_fatbin,\"a\"; .byte 0' | as -o $f && cat $f && rm $f", &[]);
    assert_refused(probes::offload, &moved(&object, ".nv_fatbin", 96 << 30));
}
