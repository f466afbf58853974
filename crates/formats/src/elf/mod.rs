//! 64-bit little-endian ELF.
//!
//! A file has two tables of contents. The loader reads the program headers, and so does `dynamic`; a linker reads
//! the section headers, and so does `relocatable`.

mod header;
mod sections;

pub use header::{Header, MAGIC};
pub use sections::{Section, Sections, SymbolTable};
