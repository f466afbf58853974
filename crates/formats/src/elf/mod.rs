//! 64-bit little-endian ELF.
//!
//! A file has two tables of contents. The loader reads the program headers, and so does `dynamic`; a linker reads
//! the section headers, and so does `relocatable`.

pub mod code;
mod dynamic;
mod header;
mod image;
mod memory;
mod sections;

pub use dynamic::{Dynamic, Entry, Export, HashTable, Key, Reference, Version};
pub use header::{HEADER_SIZE, Header, MAGIC};
pub use image::{Image, Segment};
pub use sections::{Section, Sections, SymbolTable};
