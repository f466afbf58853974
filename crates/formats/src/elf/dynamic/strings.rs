//! The dynamic string table.

use super::read_table;
use crate::{Error, Region, Result, elf::Image, names::NameBudget};
use object::elf;

#[derive(Default)]
pub struct Strings(Vec<u8>);

/// A string that is known to lie in the table.
#[derive(Clone, Copy, Default)]
pub struct Span {
    start: u32,
    length: u32,
}

impl Strings {
    pub fn read(file: Region<'_>, image: &Image) -> Result<Self> {
        const WHAT: &str = "the dynamic string table";
        match image.table(file, elf::DT_STRTAB, WHAT)?.zip(image.tag(elf::DT_STRSZ)) {
            Some((table, size)) => Ok(Self(read_table(table, 0, size, WHAT)?.into_owned())),
            None => Err(Error::malformed("the dynamic segment names no string table")),
        }
    }

    pub fn all(&self) -> &[u8] {
        &self.0
    }

    /// What one pass over the names may read.
    pub fn budget(&self) -> NameBudget {
        NameBudget::for_table(&self.0)
    }

    pub fn span(&self, offset: u64, budget: &mut NameBudget) -> Result<Span> {
        let name = budget.name_at(&self.0, offset as usize)?;
        Ok(Span { start: offset as u32, length: name.len() as u32 })
    }

    #[inline]
    pub fn get(&self, span: Span) -> &[u8] {
        self.0.get(span.start as usize..(span.start + span.length) as usize).unwrap_or_default()
    }

    /// Whether the string at `offset` is `name`.
    #[inline]
    pub fn holds(&self, offset: u32, name: &[u8]) -> bool {
        self.0
            .get(offset as usize..)
            .and_then(|rest| rest.strip_prefix(name))
            .is_some_and(|end| end.first() == Some(&0))
    }
}
