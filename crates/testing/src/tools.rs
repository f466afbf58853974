//! Lets the tests pass on a machine that has only g++, and keeps CI from being one.

use std::{
    env,
    io::{self, Write},
    path::Path,
    sync::LazyLock,
};

const PROGRAMS: [&str; 5] = ["clang-19", "clang-offload-bundler-19", "llvm-nm-19", "ld.lld-19", "mold"];
const LIBRARY: &str = "/usr/lib/llvm-19/lib/libMLIR.so.19.1";

/// Whether LLVM 19 with clang, lld and MLIR is installed, and mold. Under CI it panics if not.
pub fn has_llvm() -> bool {
    static IS_INSTALLED: LazyLock<bool> = LazyLock::new(|| {
        let path = env::var_os("PATH").unwrap_or_default();
        let is_on_path = |program: &&str| env::split_paths(&path).any(|directory| directory.join(program).exists());
        let is_installed = PROGRAMS.iter().all(is_on_path) && Path::new(LIBRARY).exists();
        if !is_installed {
            // `eprintln` would be captured, and shown only if the test failed.
            let _ = writeln!(io::stderr(), "Skipping the tests that need LLVM 19 and mold; .ci/run installs them.");
        }
        is_installed
    });
    let is_ci = env::var("CI").is_ok_and(|value| !["", "0", "false"].contains(&value.as_str()));
    assert!(*IS_INSTALLED || !is_ci, "CI skips no test, and this one needs {PROGRAMS:?} and {LIBRARY}");
    *IS_INSTALLED
}

/// Ends a test early where [`has_llvm`] is false.
#[macro_export]
macro_rules! needs_llvm {
    () => {
        if !$crate::has_llvm() {
            return;
        }
    };
}
