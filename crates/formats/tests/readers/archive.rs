//! Members and the symbol index.

use crate::{ARCHIVES, ask, patch, text};
use linkcheck_formats::{
    ErrorCode, Region,
    archive::{Data, Index, members},
};
use linkcheck_testing::probes::{self, examine};

#[test]
fn members_agree_with_ar() {
    for name in ["indexed.a", "unindexed.a", "bsd.a"] {
        let file = &ARCHIVES[name];
        let members = members(Region::Memory(file)).unwrap();
        assert_eq!(Vec::from_iter(members.iter().map(|it| text(&it.name))), ask("ar t", file), "{name}");
        let Data::Inside { offset, size } = members[0].data else { panic!("{name} is not thin") };
        assert_eq!(file[offset as usize..][..size as usize], ARCHIVES["base.o"], "{name}");
    }
}

#[test]
fn a_thin_archive_leads_to_files_and_into_other_archives() {
    let inner = members(Region::Memory(&ARCHIVES["indexed.a"])).unwrap();
    let thin = members(Region::Memory(&ARCHIVES["thin.a"])).unwrap();
    assert_eq!(Vec::from_iter(thin.iter().map(|it| text(&it.name))), ["base.o", "indexed.a", "indexed.a"]);
    assert!(matches!(thin[0].data, Data::Outside));
    assert!(matches!(thin[2].data, Data::Nested(position) if position == inner[1].position));
}

#[test]
fn the_index_agrees_with_nm() {
    let file = Region::Memory(&ARCHIVES["indexed.a"]);
    let (index, members) = (Index::read(file).unwrap().unwrap(), members(file).unwrap());
    let member = |position| text(&members.iter().find(|it| it.position == position).unwrap().name);
    let ours = Vec::from_iter(index.entries().map(|(name, at)| format!("{} in {}", text(name), member(at))));
    let mut theirs = ask("nm --print-armap", &ARCHIVES["indexed.a"]);
    theirs.retain(|line| line.contains(" in "));
    assert_eq!(ours, theirs);
    assert!(Index::read(Region::Memory(&ARCHIVES["unindexed.a"])).unwrap().is_none());
}

#[test]
fn only_a_cut_between_members_leaves_an_archive() {
    let file = &ARCHIVES["indexed.a"];
    let whole: Vec<usize> = (8..file.len()).filter(|&len| members(Region::Memory(&file[..len])).is_ok()).collect();
    let is_between = |len: &usize| file[len.next_multiple_of(2) + 58..].starts_with(b"`\n");
    assert!(whole.len() >= 4 && whole.iter().all(is_between), "{whole:?}");
}

#[test]
fn a_size_or_count_is_checked_against_the_file() {
    let refusal = |offset, bytes: &[u8]| {
        let mut file = ARCHIVES["indexed.a"].clone();
        patch(&mut file, offset, bytes);
        examine(probes::archive, &file).unwrap_err().code
    };
    assert_eq!(refusal(56, b"9999999999"), ErrorCode::Truncated);
    assert_eq!(refusal(56, b"-60       "), ErrorCode::Malformed);
    assert_eq!(refusal(68, &[0xff; 4]), ErrorCode::Malformed);
}
