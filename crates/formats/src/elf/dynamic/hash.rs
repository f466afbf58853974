//! The two hash tables, either of which may be the only one.
//!
//! GNU's has a Bloom filter, buckets that give each chain's first symbol, and one word per symbol: its hash, with the
//! low bit marking a chain's end. System V's has buckets and a linked list through all symbols.

use super::read_table;
use crate::{Error, Region, Result, bytes, elf::Image};
use object::elf;
use std::{cell::OnceCell, iter};

const WHAT: &str = "the symbol hash table";
/// Real chains hold a few symbols. Without a bound, a crafted one makes every lookup a scan.
const MAX_CHAIN: usize = 1 << 16;

/// A name, hashed once for all the tables that it is looked up in.
pub struct Key<'a> {
    name: &'a [u8],
    gnu: u32,
    system_v: OnceCell<u32>,
}

impl<'a> Key<'a> {
    pub fn new(name: &'a [u8]) -> Self {
        Self::with_hash(name, gnu_hash(name))
    }

    pub fn with_hash(name: &'a [u8], gnu: u32) -> Self {
        Self { name, gnu, system_v: OnceCell::new() }
    }

    pub fn name(&self) -> &'a [u8] {
        self.name
    }

    pub fn hash(&self) -> u32 {
        self.gnu
    }
}

/// Times 33 and plus each byte. Four bytes at a step do not wait for each other, which long C++ names repay.
fn gnu_hash(name: &[u8]) -> u32 {
    let step = |hash: u32, &byte: &u8| hash.wrapping_mul(33).wrapping_add(byte.into());
    let (fours, rest) = name.as_chunks::<4>();
    let front = fours
        .iter()
        .fold(5381, |hash: u32, four| hash.wrapping_mul(33u32.pow(4)).wrapping_add(four.iter().fold(0, step)));
    rest.iter().fold(front, step)
}

#[derive(Default)]
pub struct HashTable {
    is_gnu: bool,
    bloom: Vec<u64>,
    bloom_shift: u32,
    /// The symbol that the first word of `chains` stands for.
    first_symbol: u32,
    buckets: Vec<u32>,
    chains: Vec<u32>,
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

impl HashTable {
    pub fn read(file: Region<'_>, image: &Image) -> Result<Self> {
        if let Some(table) = image.table(file, elf::DT_GNU_HASH, WHAT)? {
            Self::read_gnu(table)
        } else {
            image.table(file, elf::DT_HASH, WHAT)?.map_or_else(|| Ok(Self::default()), Self::read_system_v)
        }
    }

    fn read_gnu(table: Region<'_>) -> Result<Self> {
        let header = read_table(table, 0, 16, WHAT)?;
        let [bucket_count, first_symbol, bloom_count, bloom_shift] =
            [0, 4, 8, 12].map(|offset| bytes::u32_at(&header, offset).unwrap_or_default());
        if !bloom_count.is_power_of_two() {
            return Err(Error::malformed("the symbol hash table has a Bloom filter of impossible size"));
        }
        let bloom_size = 8 * u64::from(bloom_count);
        let front = read_table(table, 16, bloom_size + 4 * u64::from(bucket_count), WHAT)?;
        let (bloom, buckets) = front.split_at_checked(bloom_size as usize).unwrap_or_default();
        let bloom = bloom.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let buckets = words(buckets);
        let last_chain = buckets.iter().max().filter(|&&last| last > 0).and_then(|last| last.checked_sub(first_symbol));
        let chains = match last_chain {
            Some(start) => gnu_chains(table, 16 + front.len() as u64, start as usize)?,
            None => Vec::new(),
        };
        Ok(Self { is_gnu: true, bloom, bloom_shift, first_symbol, buckets, chains })
    }

    fn read_system_v(table: Region<'_>) -> Result<Self> {
        let header = read_table(table, 0, 8, WHAT)?;
        let [bucket_size, chain_size] =
            [0, 4].map(|offset| 4 * u64::from(bytes::u32_at(&header, offset).unwrap_or_default()));
        let buckets = words(&read_table(table, 8, bucket_size, WHAT)?);
        let chains = words(&read_table(table, 8 + bucket_size, chain_size, WHAT)?);
        let table = Self { buckets, chains, ..Self::default() };
        let mut visits = table.buckets.iter().flat_map(|&first| table.linked_list(first));
        if visits.nth(table.chains.len()).is_some() {
            return Err(Error::malformed("the symbol hash table has a cyclic chain"));
        }
        drop(visits);
        if table.buckets.iter().any(|&first| table.linked_list(first).nth(MAX_CHAIN).is_some()) {
            return Err(Error::limit_exceeded("the symbol hash table has a chain of more than 65,536 symbols"));
        }
        Ok(table)
    }

    pub(super) fn symbol_count(&self) -> u64 {
        if self.chains.is_empty() { 0 } else { u64::from(self.first_symbol) + self.chains.len() as u64 }
    }

    #[inline]
    pub(super) fn may_hold(&self, key: &Key<'_>) -> bool {
        let word = self.bloom.get((key.gnu / 64) as usize & self.bloom.len().wrapping_sub(1));
        word.is_none_or(|word| {
            (word >> (key.gnu % 64)) & (word >> (key.gnu.wrapping_shr(self.bloom_shift) % 64)) & 1 != 0
        })
    }

    /// A symbol's hash, but for its low bit. Only GNU's table holds it.
    #[inline]
    pub(super) fn stored_hash(&self, index: u32) -> Option<u32> {
        self.chains.get(index.checked_sub(self.first_symbol)? as usize).copied().filter(|_| self.is_gnu)
    }

    /// False if the hashes alone show that the file does not define the name.
    pub fn has_candidate(&self, key: &Key<'_>) -> bool {
        self.candidates(key).next().is_some()
    }

    #[inline]
    fn bucket(&self, hash: u32) -> u32 {
        let slot = hash.checked_rem(self.buckets.len() as u32);
        slot.and_then(|slot| self.buckets.get(slot as usize)).copied().unwrap_or_default()
    }

    fn linked_list(&self, first: u32) -> impl Iterator<Item = u32> {
        iter::successors(Some(first), |&index| self.chains.get(index as usize).copied()).take_while(|&index| index != 0)
    }

    /// The symbols that may have this name.
    #[inline]
    pub(super) fn candidates(&self, key: &Key<'_>) -> impl Iterator<Item = u32> {
        let hash = key.gnu;
        let (gnu_first, system_v_first) = match self.is_gnu {
            true => (if self.may_hold(key) { self.bucket(hash) } else { 0 }, 0),
            false => (0, self.bucket(*key.system_v.get_or_init(|| elf::hash(key.name)))),
        };
        let start = gnu_first.checked_sub(self.first_symbol).filter(|_| gnu_first != 0);
        let chain = start.and_then(|start| self.chains.get(start as usize..)).unwrap_or_default();
        let length = chain.iter().take(MAX_CHAIN).position(|word| word & 1 != 0).map_or(0, |last| last + 1);
        let gnu = chain.iter().take(length).zip(gnu_first..u32::MAX).filter(move |(word, _)| (*word ^ hash) >> 1 == 0);
        gnu.map(|(_, index)| index).chain(self.linked_list(system_v_first))
    }
}

/// Reads up to the end of the chain that starts at word `last_start`.
fn gnu_chains(table: Region<'_>, offset: u64, last_start: usize) -> Result<Vec<u32>> {
    for beyond in [32, MAX_CHAIN] {
        let mut chains = words(&table.peek(offset, 4 * (last_start + beyond) as u64)?);
        if let Some(last) = chains.iter().skip(last_start).position(|word| word & 1 != 0) {
            chains.truncate(last_start + last + 1);
            return Ok(chains);
        }
    }
    Err(Error::malformed("the symbol hash table has a chain without an end"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_of_any_length_has_gnus_hash() {
        let name = b"_ZN4mlir6detail14TypeIDResolver\xff\xfe\xfd\xfc\x80";
        for end in 0..=name.len() {
            assert_eq!(Key::new(&name[..end]).hash(), elf::gnu_hash(&name[..end]));
        }
    }
}
