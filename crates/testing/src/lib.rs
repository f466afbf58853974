//! What the Rust tests and the fuzzers share. None of it is part of the addon.

mod inputs;
mod memory;
mod mutate;
pub mod probes;
mod tools;

pub use inputs::{run, specimens};
pub use memory::peak_memory;
pub use mutate::{Random, mutations};
pub use tools::has_llvm;
