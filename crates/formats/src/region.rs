use crate::{Error, Result};
use std::{borrow::Cow, fs::File, os::unix::fs::FileExt};

/// The most that one read may hold in memory. The largest real tables are a tenth of this.
const MAX_READ: u64 = 1 << 30;

/// A bounded run of bytes in a file or in memory.
///
/// Files are read by position and never mapped: a mapping that a running build truncates raises SIGBUS.
/// Every range is checked against the bounds before anything is allocated for it.
#[derive(Clone, Copy)]
pub enum Region<'a> {
    File { file: &'a File, start: u64, len: u64 },
    Memory(&'a [u8]),
}

impl<'a> Region<'a> {
    pub fn len(&self) -> u64 {
        match *self {
            Self::File { len, .. } => len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The `len` bytes at `offset`, unread. `what` names them in the error.
    pub fn slice(&self, offset: u64, len: u64, what: &str) -> Result<Region<'a>> {
        let overrun = || Error::truncated(format!("the data ends before the end of {what}"));
        let end = offset.checked_add(len).filter(|&end| end <= self.len()).ok_or_else(overrun)?;
        Ok(match *self {
            Self::File { file, start, .. } => Self::File { file, start: start + offset, len },
            Self::Memory(bytes) => Self::Memory(bytes.get(offset as usize..end as usize).ok_or_else(overrun)?),
        })
    }

    pub fn read(&self, offset: u64, len: u64, what: &str) -> Result<Cow<'a, [u8]>> {
        match self.slice(offset, len, what)? {
            Self::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::File { len, .. } if len > MAX_READ => {
                Err(Error::limit_exceeded(format!("{what} is larger than 1 GiB")))
            }
            Self::File { file, start, len } => {
                let mut bytes = vec![0; len as usize];
                file.read_exact_at(&mut bytes, start)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }

    pub fn read_all(&self, what: &str) -> Result<Cow<'a, [u8]>> {
        self.read(0, self.len(), what)
    }

    /// Up to `len` bytes at `offset`: fewer where the region ends first.
    pub fn peek(&self, offset: u64, len: u64) -> Result<Cow<'a, [u8]>> {
        let offset = offset.min(self.len());
        self.read(offset, len.min(self.len() - offset), "a header")
    }
}
