//! An archive in the store. Its index, its list of members and each member's symbols are read separately.

use super::{Lazy, Source};
use crate::names::{NameHash, hash_unversioned};
use linkcheck_formats::{
    Error, ErrorCode, Format, OpenFile, Region, Result,
    archive::{self, Data, Index, Member},
    relocatable::Object,
    text,
};
use rustc_hash::FxHashSet;
use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::Path};

pub struct ArchiveFile {
    source: Source,
    index: Lazy<Option<Index>>,
    indexed_names: Lazy<Vec<NameHash>>,
    indexed_positions: Lazy<FxHashSet<u64>>,
    listing: Lazy<Members>,
}

/// The members, and beside each its symbols.
type Members = (Vec<Member>, Vec<Lazy<Option<Object>>>);

impl ArchiveFile {
    pub(super) fn new(source: Source) -> Self {
        Self {
            source,
            index: Lazy::default(),
            indexed_names: Lazy::default(),
            indexed_positions: Lazy::default(),
            listing: Lazy::default(),
        }
    }

    /// GNU's symbol index, if the archive has one.
    pub fn index(&self) -> Result<Option<&Index>> {
        self.index.get(|| self.source.read(Index::read)).map(Option::as_ref)
    }

    /// Spares each later search a pass over the text of the index.
    pub fn indexed_names(&self) -> Result<&[NameHash]> {
        let hashes = || {
            let Some(index) = self.index()? else { return Ok(Vec::new()) };
            let mut hashes = Vec::with_capacity(index.symbol_count());
            hashes.extend(index.symbols().map(|(symbol, _)| hash_unversioned(symbol.name)));
            Ok(hashes)
        };
        self.indexed_names.get(hashes).map(Vec::as_slice)
    }

    fn listing(&self) -> Result<&Members> {
        self.listing.get(|| {
            let members = self.source.read(archive::members)?;
            let objects = members.iter().map(|_| Lazy::default()).collect();
            Ok((members, objects))
        })
    }

    pub fn members(&self) -> Result<&[Member]> {
        Ok(&self.listing()?.0)
    }

    /// The number of the member that an index entry cites.
    pub fn member_at(&self, position: u64) -> Result<usize> {
        let found = self.members()?.binary_search_by_key(&position, |member| member.position);
        found.map_err(|_| Error::malformed("the symbol index cites a member that is not there"))
    }

    pub fn member_name(&self, number: usize) -> Result<String> {
        Ok(text::from_bytes(&self.member(number)?.0.name))
    }

    fn member(&self, number: usize) -> Result<(&Member, &Lazy<Option<Object>>)> {
        let (members, objects) = self.listing()?;
        let found = members.get(number).zip(objects.get(number));
        found.ok_or_else(|| Error::new(ErrorCode::Internal, format!("there is no member {number}")))
    }

    /// Runs `read` on a member's bytes, wherever they are kept. An error names the member.
    pub fn read_member<T>(
        &self,
        open: &OpenFile,
        member: &Member,
        read: impl FnOnce(Region<'_>) -> Result<T>,
    ) -> Result<T> {
        let outside = || {
            let directory = self.source.path().parent().unwrap_or(Path::new(""));
            Source::find(&directory.join(OsStr::from_bytes(&member.name)))
        };
        let result = match member.data {
            Data::Inside { offset, size } => open.region().slice(offset, size, "the member").and_then(read),
            Data::Outside => outside().and_then(|source| source.read(read)),
            Data::Nested(at) => outside().and_then(|source| source.read(|file| read(archive::data_at(file, at)?))),
        };
        result.map_err(|error| error.within(format_args!("member {}", text::from_bytes(&member.name))))
    }

    /// As [`Self::read_member`], for one member by its number.
    pub fn read_numbered<T>(&self, number: usize, read: impl FnOnce(Region<'_>) -> Result<T>) -> Result<T> {
        let (member, _) = self.member(number)?;
        self.source.with_open(|open| self.read_member(open, member, read))
    }

    /// Whether a thin archive's member is no longer where the archive says.
    pub fn is_missing(&self, number: usize) -> bool {
        self.read_numbered(number, |_| Ok(())).is_err_and(|error| error.code == ErrorCode::NotFound)
    }

    /// A member's symbols; none if it is not an object, since linkers never extract such a member.
    pub fn object(&self, number: usize) -> Result<Option<&Object>> {
        let (member, object) = self.member(number)?;
        object.get(|| self.source.with_open(|open| self.read_object(open, member))).map(Option::as_ref)
    }

    /// A member that the index has symbols for was an object once, so it is damaged and not just another kind of file.
    fn read_object(&self, open: &OpenFile, member: &Member) -> Result<Option<Object>> {
        self.read_member(open, member, |bytes| match read_object(bytes)? {
            None if self.is_indexed(member) && !matches!(Format::of(bytes), Ok(Format::Linked(_))) => {
                Err(Error::malformed("it is no object, though the symbol index lists its definitions"))
            }
            object => Ok(object),
        })
    }

    fn is_indexed(&self, member: &Member) -> bool {
        let positions = || Ok(self.index()?.iter().flat_map(|index| index.entries()).map(|(_, at)| at).collect());
        self.indexed_positions.get(positions).is_ok_and(|positions| positions.contains(&member.position))
    }

    /// Fails if there are members and none is an object of ours, as in a library for another system.
    pub fn require_object(&self) -> Result<()> {
        let members = self.members()?;
        self.source.with_open(|open| {
            let mut foreign = None;
            for member in members {
                match self.read_member(open, member, Format::of) {
                    Err(error) if error.code == ErrorCode::Unsupported => drop(foreign.get_or_insert(error)),
                    Ok(Format::Linked(_) | Format::Archive) if !self.is_indexed(member) => {}
                    Err(Error { code: ErrorCode::NotABinary | ErrorCode::Empty, .. }) if !self.is_indexed(member) => {}
                    // Damage is reported where the member is parsed.
                    _ => return Ok(()),
                }
            }
            let no_object = || Error::unsupported("no member of this archive is an object");
            if members.is_empty() { Ok(()) } else { Err(foreign.unwrap_or_else(no_object)) }
        })
    }

    /// Reads every member's symbols in one go. A damaged member keeps its error for [`Self::object`].
    pub fn read_members(&self) -> Result<()> {
        let (members, objects) = self.listing()?;
        if objects.iter().all(Lazy::is_read) {
            return Ok(());
        }
        self.source.with_open(|open| {
            for (member, object) in members.iter().zip(objects) {
                let _ = object.get(|| self.read_object(open, member));
            }
            Ok(())
        })
    }
}

fn read_object(member: Region<'_>) -> Result<Option<Object>> {
    match Format::of(member) {
        Ok(Format::Object(_) | Format::Bitcode) => Object::read(member).map(Some),
        Ok(Format::Linked(_) | Format::Archive) => Ok(None),
        Err(error) if matches!(error.code, ErrorCode::NotABinary | ErrorCode::Empty) => Ok(None),
        Err(error) => Err(error),
    }
}
