use crate::{Error, Result};

/// How many times its own size a table may hand out. Real names overlap little, if at all.
const MAX_REUSE: usize = 16;

/// The string table that follows a group of modules. Names are ranges in it, without terminators.
pub struct Strings<'a> {
    bytes: &'a [u8],
    budget: usize,
}

impl<'a> Strings<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, budget: bytes.len() * MAX_REUSE + (1 << 24) }
    }

    /// A leading byte 1 tells LLVM to take the rest as it is.
    pub fn name(&mut self, offset: u64, len: u64) -> Result<Vec<u8>> {
        let name = self.bytes.get(offset as usize..).and_then(|rest| rest.get(..len as usize));
        let name = name.ok_or_else(|| Error::malformed("a symbol's name lies outside the bitcode's string table"))?;
        self.copy(name.strip_prefix(b"\x01").unwrap_or(name))
    }

    /// Copies text for a symbol, so long as a small file does not grow into gigabytes of names.
    pub fn copy(&mut self, text: &[u8]) -> Result<Vec<u8>> {
        let left = self.budget.checked_sub(text.len());
        self.budget = left.ok_or_else(|| Error::limit_exceeded("the bitcode's names are far larger than the file"))?;
        Ok(text.to_vec())
    }
}
