//! The Node-API surface: thin and coarse.
//!
//! Each function takes a run's handle and one JSON request, and returns one JSON answer. Bad input comes back as
//! data. `src/native` holds the other side of each type.

pub mod ahead;
pub mod batches;
pub mod bind;
pub mod device;
pub mod files;
pub mod link;
pub mod names;
pub mod runs;
pub mod search;
pub mod system;

/// A run fills tens of megabytes once. mimalloc takes them in huge pages, which saves most of the page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
