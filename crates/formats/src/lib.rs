//! Bytes to symbol tables. Nothing here knows about Node, or decides what counts as a fault.

pub mod bitcode;
pub mod bytes;
pub mod elf;
mod error;
mod region;

pub use error::{Error, ErrorCode, Result};
pub use region::Region;
