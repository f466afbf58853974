//! Bounds on the names that one string table can stand for.
//!
//! Names may overlap, so a million symbols could each cite the same megabyte. Linkers share only suffixes, and real
//! tables expand to little more than their own size.

use crate::{Error, Result};

/// Real C++ names reach some tens of kilobytes.
pub const MAX_NAME: usize = 1 << 20;
const MAX_EXPANSION: usize = 16;

pub struct NameBudget(usize);

fn overspent() -> Error {
    Error::limit_exceeded("the names add up to more than 16 times their string table")
}

impl NameBudget {
    pub fn for_table(table: &[u8]) -> Self {
        Self(table.len().saturating_mul(MAX_EXPANSION).saturating_add(4 * MAX_NAME))
    }

    /// Counts a name that was found by other means.
    pub fn spend(&mut self, length: usize) -> Result<()> {
        self.0 = self.0.checked_sub(length).ok_or_else(overspent)?;
        Ok(())
    }

    /// The NUL-terminated name at `offset`.
    pub fn name_at<'a>(&mut self, table: &'a [u8], offset: usize) -> Result<&'a [u8]> {
        let rest = table.get(offset..).unwrap_or_default();
        let reach = rest.get(..self.0.min(MAX_NAME + 1)).unwrap_or(rest);
        let name = crate::bytes::c_string_at(reach, 0);
        self.0 -= name.map_or(reach.len(), <[u8]>::len);
        name.ok_or_else(|| match reach.len() {
            length if length == rest.len() => Error::malformed("a name lies outside the string table"),
            length if length > MAX_NAME => Error::limit_exceeded("a name is longer than 1 MiB"),
            _ => overspent(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorCode;

    #[test]
    fn one_long_name_cannot_be_cited_without_end() {
        let table = [vec![b'x'; MAX_NAME], vec![0]].concat();
        let mut budget = NameBudget::for_table(&table);
        let refusal = (0..100).find_map(|_| budget.name_at(&table, 0).err());
        assert_eq!(refusal.unwrap().code, ErrorCode::LimitExceeded);
    }

    #[test]
    fn a_name_has_a_longest_length_and_must_end() {
        let table = [vec![b'x'; MAX_NAME + 1], b"\0open".to_vec()].concat();
        let name_at = |offset| NameBudget::for_table(&table).name_at(&table, offset).map(<[u8]>::len);
        assert_eq!(name_at(0).unwrap_err().code, ErrorCode::LimitExceeded);
        assert_eq!(name_at(1), Ok(MAX_NAME));
        assert_eq!(name_at(MAX_NAME + 2).unwrap_err().code, ErrorCode::Malformed);
    }
}
