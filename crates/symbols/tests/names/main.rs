//! Names are checked against the real demanglers and linkers, which needs g++, LLVM 19 with clang and MLIR, and mold.
//!
//! The tests take a sample of what LLVM's libraries export. This takes all of it, and prints the rates:
//!
//!     ALL_NAMES=1 cargo test --release -p linkcheck-symbols --test names agreement -- --nocapture

#![cfg(test)]

mod agreement;
mod comparable;
mod corpus;
mod demangle;
mod hostile;
mod linkers;
mod outline;
