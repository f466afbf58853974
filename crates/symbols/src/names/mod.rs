//! Symbol names as people read them.

mod comparable;
mod hash;
mod identifiers;
mod itanium;
mod limits;
mod outline;
mod rust;
mod special;
mod text;

pub use comparable::comparable;
pub use hash::{NameHash, hash, hash_unversioned};
pub use identifiers::spelled_identifiers;
pub use limits::{MAX_DEPTH, MAX_EXPANSION, MAX_MANGLED_LENGTH};
pub use outline::{Outline, outline};

/// The C++ or Rust name as the linker prints it. None for any other name, and for one past the limits.
pub fn demangle(name: &[u8]) -> Option<String> {
    if !name.starts_with(b"_") || name.len() > MAX_MANGLED_LENGTH {
        return None;
    }
    let name = str::from_utf8(name).ok()?;
    rust::demangle(name).or_else(|| itanium::demangle(name))
}
