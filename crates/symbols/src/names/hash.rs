//! Sets of hundreds of thousands of names are kept as hashes.

use linkcheck_formats::relocatable::VersionedName;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

pub type NameHash = u64;

/// The same for every version of a name.
pub fn hash(spelling: &[u8]) -> NameHash {
    hash_unversioned(VersionedName::parse(spelling).name)
}

pub fn hash_unversioned(name: &[u8]) -> NameHash {
    FxBuildHasher.hash_one(name)
}
