//! How far demangling goes. A few hundred mangled bytes can stand for terabytes of text, or nest without end.

/// The longest name that is demangled, in bytes.
pub const MAX_MANGLED_LENGTH: usize = 128 << 10;

/// The most that one name may cost to print: a unit for each byte written and for each part visited.
pub const MAX_EXPANSION: usize = 1 << 20;

/// How deep the parts of a C++ name may nest. This keeps within a stack of 1 MiB, in a debug build too.
pub const MAX_DEPTH: usize = 256;
