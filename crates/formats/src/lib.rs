//! Bytes to symbol tables. Nothing here knows about Node, or decides what counts as a fault.

pub mod archive;
pub mod bitcode;
mod format;
pub mod ld_cache;
pub mod names;
pub mod relocatable;
pub mod text;
pub mod bytes;
pub mod elf;
mod error;
mod region;

pub use error::{Error, ErrorCode, Result};
pub use format::Format;
pub use region::Region;
