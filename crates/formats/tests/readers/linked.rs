//! The program headers and the dynamic tables.

use crate::{LINKED, ask, locate, patch, text};
use linkcheck_formats::{
    ErrorCode, Region, Result, bytes,
    elf::{Dynamic, Header, Image, Key},
};
use linkcheck_testing::mutations;
use object::elf;
use std::collections::BTreeSet;

fn read(file: &[u8]) -> Result<(Image, Dynamic)> {
    let file = Region::Memory(file);
    let image = Image::read(file, Header::read_x86_64(file)?)?;
    Dynamic::read(file, &image).map(|dynamic| (image, dynamic))
}

fn refusal(file: &[u8]) -> ErrorCode {
    read(file).map(drop).unwrap_err().code
}

fn exports(dynamic: &Dynamic) -> BTreeSet<String> {
    dynamic.exports().map(|it| text(it.name)).collect()
}

pub fn set_tag(file: &mut [u8], tag: u32, value: u64) {
    let mut entries = (locate(file, ".dynamic").1..file.len()).step_by(16);
    let entry = entries.find(|&at| bytes::u64_at(file, at) == Some(tag.into())).unwrap();
    patch(file, entry + 8, &value.to_le_bytes());
}

/// Makes the last segment reach to byte `end` of the file, and returns the address of byte `offset`.
pub fn stretch(file: &mut [u8], offset: usize, end: u64) -> u64 {
    let headers = (0..usize::from(bytes::u16_at(file, 56).unwrap())).map(|index| 64 + 56 * index);
    let last = headers.rev().find(|&at| bytes::u32_at(file, at) == Some(elf::PT_LOAD)).unwrap();
    let [start, address] = [8, 16].map(|field| bytes::u64_at(file, last + field).unwrap());
    patch(file, last + 32, &(end - start).to_le_bytes());
    address + offset as u64 - start
}

/// A specimen in which a tag leads to a table of these words.
fn with_table(specimen: &str, tag: u32, words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    let mut file = LINKED[specimen].clone();
    let offset = file.len();
    file.extend(words.into_iter().flat_map(u32::to_le_bytes));
    let end = file.len() as u64;
    let address = stretch(&mut file, offset, end);
    set_tag(&mut file, tag, address);
    file
}

#[test]
fn definitions_agree_with_nm_and_can_be_looked_up() {
    for (name, file) in LINKED.iter() {
        let (_, dynamic) = read(file).unwrap();
        let theirs = ask("nm -Dj --defined-only --without-symbol-versions", file);
        assert_eq!(exports(&dynamic), theirs.iter().cloned().collect(), "{name}");
        for symbol in theirs {
            assert_eq!(dynamic.lookup(&Key::new(symbol.as_bytes())).count(), 1, "{symbol} in {name}");
            assert_eq!(dynamic.lookup(&Key::new(&symbol.as_bytes()[1..])).count(), 0, "{symbol} in {name}");
        }
    }
}

#[test]
fn references_and_their_versions_agree_with_nm() {
    for (name, file) in LINKED.iter() {
        let (_, dynamic) = read(file).unwrap();
        let spelled = dynamic.references().filter(|it| !it.copy).map(|it| match it.version {
            Some(version) => format!("{}@{}", text(it.key.name()), text(version.name)),
            None => text(it.key.name()),
        });
        assert_eq!(BTreeSet::from_iter(spelled), BTreeSet::from_iter(ask("nm -Dju", file)), "{name}");
    }
    let (_, program) = read(&LINKED["program"]).unwrap();
    assert_eq!(Vec::from_iter(program.references().filter(|it| it.copy).map(|it| text(it.key.name()))), ["base_value"]);
}

#[test]
fn damage_to_what_the_loader_does_not_read_changes_nothing() {
    let file = &LINKED["gnu-hash.so"];
    let (loaded, unloaded) = file.split_at(locate(file, ".symtab").1);
    let intact = exports(&read(file).unwrap().1);
    for rest in mutations(unloaded, 200) {
        assert_eq!(exports(&read(&[loaded, &rest].concat()).unwrap().1), intact);
    }
}

#[test]
fn no_cut_goes_unnoticed() {
    let file = &LINKED["gnu-hash.so"];
    for len in 4..file.len() {
        let noticed = read(&file[..len]).map_or_else(|it| it.code == ErrorCode::Truncated, |it| it.0.is_cut_short);
        assert!(noticed, "at {len}");
    }
}

#[test]
fn a_cyclic_hash_chain_is_refused() {
    let chains = |links: [u32; 3]| with_table("sysv-hash.so", elf::DT_HASH, [1, 3, 1].into_iter().chain(links));
    assert!(read(&chains([0, 2, 0])).is_ok());
    assert_eq!(refusal(&chains([0, 1, 0])), ErrorCode::Malformed);
    assert_eq!(refusal(&chains([0, 2, 1])), ErrorCode::Malformed);
}

#[test]
fn a_hash_chain_without_an_end_is_refused() {
    let table = [1, 1, 1, 0, u32::MAX, u32::MAX, 1].into_iter().chain(vec![2; 100_000]);
    assert_eq!(refusal(&with_table("gnu-hash.so", elf::DT_GNU_HASH, table)), ErrorCode::Malformed);
}

#[test]
fn a_hash_chain_that_makes_every_lookup_a_scan_is_refused() {
    let table = [1, 100_000, 1, 0].into_iter().chain(2..100_000).chain([0]);
    assert_eq!(refusal(&with_table("sysv-hash.so", elf::DT_HASH, table)), ErrorCode::LimitExceeded);
}

#[test]
fn a_version_chain_that_leads_back_is_refused() {
    let back = 16_u32.wrapping_neg();
    let needs = |next_need, next_version| {
        with_table("gnu-hash.so", elf::DT_VERNEED, [1 | 1 << 16, 1, 16, next_need, 0, 2 << 16, 1, next_version])
    };
    assert!(read(&needs(0, 0)).is_ok());
    assert_eq!(refusal(&needs(back, 0)), ErrorCode::Malformed);
    assert_eq!(refusal(&needs(0, back)), ErrorCode::Malformed);
    let definitions = with_table("libbase.so.1", elf::DT_VERDEF, [1, 2 | 1 << 16, 0, 20, back, 1, 0]);
    assert_eq!(refusal(&definitions), ErrorCode::Malformed);
}

#[test]
fn libraries_cannot_all_cite_one_long_list_of_versions() {
    const COUNT: u32 = 20_000;
    let step = |index| if index == COUNT - 1 { 0 } else { 16 };
    let needs = (0..COUNT).flat_map(|index| [1 | 1 << 16, 1, 16 * (COUNT - index), step(index)]);
    let versions = (0..COUNT).flat_map(|index| [0, 2 << 16, 1, step(index)]);
    assert_eq!(refusal(&with_table("gnu-hash.so", elf::DT_VERNEED, needs.chain(versions))), ErrorCode::Malformed);
}

#[test]
fn a_size_is_checked_against_the_file() {
    for tag in [elf::DT_STRSZ, elf::DT_RELASZ, elf::DT_PLTRELSZ] {
        for size in [1 << 20, 1 << 40, u64::MAX] {
            let mut file = LINKED["gnu-hash.so"].clone();
            set_tag(&mut file, tag, size);
            assert_eq!(refusal(&file), ErrorCode::Malformed, "tag {tag} at {size}");
        }
    }
}
