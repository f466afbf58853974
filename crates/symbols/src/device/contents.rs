//! The device code of a file in the store.

use crate::store::{Binary, Content, FileId, lock};
use linkcheck_formats::{
    Error, Result,
    offload::{self, Depth, DeviceCode},
    text,
};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// A file that is not an archive, or one member of an archive.
pub struct Part {
    pub member: Option<String>,
    pub code: DeviceCode,
}

#[derive(Default)]
pub struct Contents {
    pub is_linked: bool,
    /// Only those that have device code, or should have.
    pub parts: Vec<Part>,
    /// The first damage found. An archive's other members are still read.
    pub error: Option<Error>,
}

impl Contents {
    pub fn read(binary: &Binary, depth: Depth) -> Self {
        let mut contents = Self { is_linked: matches!(binary.content, Content::Linked(_)), ..Self::default() };
        let outcome = binary.source.with_open(|open| {
            let Content::Archive(archive) = &binary.content else {
                contents.add(offload::read(open.region(), depth), || None);
                return Ok(());
            };
            for member in archive.members()? {
                let code = archive.read_member(open, member, |region| offload::read(region, depth));
                contents.add(code, || Some(text::from_bytes(&member.name)));
            }
            Ok(())
        });
        contents.error = outcome.err().or(contents.error);
        contents
    }

    fn add(&mut self, code: Result<DeviceCode>, member: impl FnOnce() -> Option<String>) {
        match code {
            Ok(code) if code.images.is_empty() && code.awaits_link.is_none() => {}
            Ok(code) => self.parts.push(Part { member: member(), code }),
            Err(error) => drop(self.error.get_or_insert(error)),
        }
    }
}

/// The relocatable code of the files that a run links or searches, read once.
#[derive(Default)]
pub struct Cache(Mutex<FxHashMap<FileId, Arc<Contents>>>);

impl Cache {
    pub fn get(&self, binary: &Binary) -> Arc<Contents> {
        if let Some(known) = lock(&self.0).get(&binary.id) {
            return Arc::clone(known);
        }
        let contents = Arc::new(Contents::read(binary, Depth::Relocatable));
        lock(&self.0).insert(binary.id, Arc::clone(&contents));
        contents
    }
}
