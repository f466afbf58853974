//! Real names, each with what the real demanglers make of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use linkcheck_symbols::names::demangle;

const SAMPLE_STEP: usize = 20;

pub struct Name {
    pub mangled: String,
    /// The mangled name where we cannot demangle it, as with the tools.
    pub ours: String,
    /// From `c++filt`, which writes out `std::string` and the streams.
    pub gnu: String,
    /// From `c++filt --no-verbose`, which is how bfd prints.
    pub bfd: String,
    pub llvm: String,
}

/// What libLLVM, libMLIR and libclang-cpp export.
pub static EXPORTED: LazyLock<Vec<Name>> = LazyLock::new(|| {
    let step = if std::env::var_os("ALL_NAMES").is_some() { 1 } else { SAMPLE_STEP };
    let libraries = "/usr/lib/llvm-19/lib/lib{LLVM,MLIR,clang-cpp}.so.19.1";
    names("exported", &format!("nm -Djp --defined-only --without-symbol-versions {libraries}"), step)
});

pub static FROM_GCC: LazyLock<Vec<Name>> = LazyLock::new(|| compiled("g++", "-fmodules-ts"));

pub static FROM_CLANG: LazyLock<Vec<Name>> = LazyLock::new(|| compiled("clang++-19", "-x c++-module"));

/// In the compiler's default mangling and in `v0`.
pub static FROM_RUSTC: LazyLock<Vec<Name>> = LazyLock::new(|| {
    let compile = "rustc --crate-type lib --emit obj $FIXTURES/paths.rs";
    names("rustc", &format!("{compile} -o a.o; {compile} -C symbol-mangling-version=v0 -o b.o; nm -j a.o b.o"), 1)
});

fn compiled(compiler: &str, module_flags: &str) -> Vec<Name> {
    let compile = format!("{compiler} -std=c++20 -w -c");
    let script = format!(
        "{compile} $FIXTURES/{{language,library}}.cpp; {compile} {module_flags} $FIXTURES/module.cpp; nm -j *.o"
    );
    names(compiler, &script, 1)
}

/// Every `step`th mangled name that the script prints.
fn names(label: &str, script: &str, step: usize) -> Vec<Name> {
    let directory = scratch(label);
    let listing = run(&directory, script);
    let mut mangled: Vec<&str> = listing.lines().filter(|it| it.starts_with("_Z") || it.starts_with("_R")).collect();
    mangled.sort_unstable();
    mangled.dedup();
    let mangled: Vec<&str> = mangled.into_iter().step_by(step).collect();
    assert!(mangled.len() > 50, "{label} gave only {} names", mangled.len());
    fs::write(directory.join("names"), mangled.join("\n") + "\n").unwrap();

    let outputs =
        ["c++filt", "c++filt --no-verbose", "llvm-cxxfilt-19"].map(|it| run(&directory, &format!("{it} <names")));
    let mut lines = outputs.each_ref().map(|output| output.lines());
    let describe = |mangled: &str| {
        let [gnu, bfd, llvm] = lines.each_mut().map(|it| it.next().unwrap().to_owned());
        let ours = demangle(mangled.as_bytes()).unwrap_or_else(|| mangled.to_owned());
        Name { mangled: mangled.to_owned(), ours, gnu, bfd, llvm }
    };
    mangled.into_iter().map(describe).collect()
}

/// An empty directory under `target/`.
pub fn scratch(label: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("names").join(label);
    fs::remove_dir_all(&directory).ok();
    fs::create_dir_all(&directory).unwrap();
    directory
}

/// What a shell script prints. `$FIXTURES` leads it to the sources.
pub fn run(directory: &Path, script: &str) -> String {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/names");
    let mut shell = Command::new("bash");
    // Without word splitting, a space in the path does no harm.
    shell.args(["-ec", &format!("IFS=; {script}")]).current_dir(directory).env("FIXTURES", fixtures).env("LC_ALL", "C");
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
