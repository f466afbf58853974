//! Symbol names as people read them.

mod comparable;
mod identifiers;
mod outline;
mod special;
mod text;

pub use comparable::comparable;
pub use identifiers::spelled_identifiers;
pub use outline::{Outline, outline};

/// The C++ or Rust name as the GNU linker prints it.
pub fn demangle(name: &[u8]) -> Option<String> {
    if !name.starts_with(b"_Z") {
        return None;
    }
    let text = cpp_demangle::Symbol::new(name).ok()?.demangle().ok()?;
    Some(match text.strip_prefix("{vtable(").and_then(|rest| rest.strip_suffix(")}")) {
        Some(class) => format!("vtable for {class}"),
        None => text,
    })
}
