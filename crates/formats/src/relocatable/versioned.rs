/// A name in an object, where the version is part of it: `name`, `name@V` or `name@@V`.
#[derive(Debug, PartialEq, Eq)]
pub struct VersionedName<'a> {
    pub name: &'a [u8],
    pub version: Option<&'a [u8]>,
    /// Whether it meets a reference to the plain name.
    pub is_default: bool,
}

impl<'a> VersionedName<'a> {
    pub fn parse(spelling: &'a [u8]) -> Self {
        match memchr::memchr(b'@', spelling).and_then(|at| spelling.split_at_checked(at)) {
            Some((name, [_, b'@', version @ ..])) => Self { name, version: Some(version), is_default: true },
            Some((name, [_, version @ ..])) => Self { name, version: Some(version), is_default: false },
            _ => Self::plain(spelling),
        }
    }

    pub fn plain(name: &'a [u8]) -> Self {
        Self { name, version: None, is_default: true }
    }
}
