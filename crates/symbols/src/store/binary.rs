//! One file of any kind that linkcheck reads.

use super::{ArchiveFile, Depth, FileId, Lazy, LinkedFile, Source, linked::LinkedFacts};
use linkcheck_formats::{Error, ErrorCode, Format, Result, relocatable::Object};
use serde::Serialize;
use ts_rs::TS;

pub struct Binary {
    pub id: FileId,
    pub source: Source,
    pub content: Content,
}

pub enum Content {
    Linked(Box<LinkedFile>),
    Object(ObjectFile),
    Archive(ArchiveFile),
}

pub struct ObjectFile {
    source: Source,
    object: Lazy<Object>,
}

impl ObjectFile {
    pub fn object(&self) -> Result<&Object> {
        self.object.get(|| self.source.read(Object::read))
    }
}

/// What TypeScript needs to know of a file to make its decisions. It holds no symbols.
#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Facts {
    SharedLibrary(LinkedFacts),
    Executable(LinkedFacts),
    Archive { id: FileId, size: u64 },
    Object { id: FileId, size: u64 },
}

impl Binary {
    pub(super) fn read(source: Source, depth: Depth) -> Result<Self> {
        let content = source.read(|file| {
            Ok(match Format::of(file)? {
                Format::Linked(header) => Content::Linked(Box::new(LinkedFile::read(&source, file, header, depth)?)),
                Format::Archive => Content::Archive(ArchiveFile::new(source.clone())),
                Format::Object(_) | Format::Bitcode => {
                    Content::Object(ObjectFile { source: source.clone(), object: Lazy::default() })
                }
            })
        })?;
        Ok(Self { id: 0, source, content })
    }

    pub fn deepen(&self, depth: Depth) -> Result<()> {
        match (&self.content, depth) {
            (_, Depth::Headers) | (Content::Archive(_), Depth::Symbols) => Ok(()),
            (Content::Linked(linked), _) => linked.dynamic().map(drop),
            (_, Depth::Dynamic) => Ok(()),
            (Content::Object(file), _) => file.object().map(drop),
            (Content::Archive(archive), Depth::Tables) => archive.members().map(drop),
            (Content::Archive(archive), Depth::Members) => archive.read_members(),
        }
    }

    pub fn linked(&self) -> Result<&LinkedFile> {
        match &self.content {
            Content::Linked(linked) => Ok(linked),
            _ => Err(Error::new(ErrorCode::Internal, "an object or archive was taken for a linked file")),
        }
    }

    pub fn facts(&self) -> Result<Facts> {
        let (id, size) = (self.id, self.source.size());
        Ok(match &self.content {
            Content::Linked(linked) if linked.image.is_executable() => Facts::Executable(linked.facts(id)?),
            Content::Linked(linked) => Facts::SharedLibrary(linked.facts(id)?),
            Content::Archive(_) => Facts::Archive { id, size },
            Content::Object(_) => Facts::Object { id, size },
        })
    }
}
