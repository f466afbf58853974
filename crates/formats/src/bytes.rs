//! Checked little-endian reads from a slice.

use crate::{Error, Result};
use object::Pod;

fn array_at<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

pub fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    array_at(bytes, offset).map(u16::from_le_bytes)
}

pub fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    array_at(bytes, offset).map(u32::from_le_bytes)
}

pub fn u64_at(bytes: &[u8], offset: usize) -> Option<u64> {
    array_at(bytes, offset).map(u64::from_le_bytes)
}

/// The NUL-terminated string at `offset`, without its NUL.
pub fn c_string_at(bytes: &[u8], offset: usize) -> Option<&[u8]> {
    let rest = bytes.get(offset..)?;
    rest.get(..memchr::memchr(0, rest)?)
}

/// The record at the start of `bytes`. `what` names it in the error.
pub fn record<'a, T: Pod>(bytes: &'a [u8], what: &str) -> Result<&'a T> {
    object::from_bytes(bytes).map(|(record, _)| record).map_err(|()| Error::truncated(format!("{what} is cut short")))
}

/// As many whole records as `bytes` holds.
pub fn records<T: Pod>(bytes: &[u8]) -> &[T] {
    object::slice_from_bytes(bytes, bytes.len() / size_of::<T>()).map_or(&[], |(records, _)| records)
}
