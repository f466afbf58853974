//! The loader's cache.

use crate::{CACHES, ask, patch};
use linkcheck_formats::{ErrorCode, Region, ld_cache::entries};
use linkcheck_testing::probes::{self, examine};

#[test]
fn entries_agree_with_ldconfig() {
    for (name, file) in CACHES.iter() {
        let ours = entries(file).unwrap().into_iter().map(|(name, path)| format!("\t{name} (libc6,x86-64) => {path}"));
        let mut theirs = ask("ldconfig -p -C", file);
        theirs.retain(|line| line.contains(" => "));
        assert_eq!(theirs.len(), 2, "{name}");
        assert_eq!(Vec::from_iter(ours), theirs, "{name}");
    }
}

#[test]
fn a_count_is_checked_against_the_file() {
    let mut file = CACHES["new.cache"].clone();
    patch(&mut file, 20, &[0xff; 4]);
    assert_eq!(examine(probes::ld_cache, &file).unwrap_err().code, ErrorCode::Truncated);
}

#[test]
fn entries_cannot_all_cite_one_long_path() {
    const COUNT: u32 = 50_000;
    let path = 48 + 24 * COUNT;
    let entry = [0x303, path, path, 0, 0, 0].map(u32::to_le_bytes).concat();
    let mut file = [&CACHES["new.cache"][..48], &entry.repeat(COUNT as usize), &[b'x'; 4000], &[0]].concat();
    patch(&mut file, 20, &COUNT.to_le_bytes());
    assert_eq!(probes::ld_cache(Region::Memory(&file)).unwrap_err().code, ErrorCode::LimitExceeded);
}
