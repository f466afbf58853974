//! The readers of host files: against binutils on intact ones, and against their own promises on damaged ones.
#![cfg(test)]

mod archive;
mod damage;
mod format;
mod ld_cache;
mod linked;
mod object;
mod sparse;

use linkcheck_testing::{run, specimens};
use std::{collections::BTreeMap, sync::LazyLock};

type Specimens = LazyLock<BTreeMap<String, Vec<u8>>>;

static LINKED: Specimens = LazyLock::new(|| specimens("linked"));
static OBJECTS: Specimens = LazyLock::new(|| specimens("object"));
static ARCHIVES: Specimens = LazyLock::new(|| specimens("archive"));
static CACHES: Specimens = LazyLock::new(|| specimens("ld_cache"));

/// The lines that a tool prints about a file.
fn ask(tool: &str, file: &[u8]) -> Vec<String> {
    let output = run(&format!("f=$(mktemp); trap 'rm $f' EXIT; cat >$f; LC_ALL=C PATH=$PATH:/sbin {tool} $f"), file);
    text(&output).lines().map(str::to_owned).collect()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn patch(file: &mut [u8], offset: usize, bytes: &[u8]) {
    file[offset..][..bytes.len()].copy_from_slice(bytes);
}

/// Where the header of a section lies in an ELF file, and where its data.
fn locate(file: &[u8], name: &str) -> (usize, usize) {
    use linkcheck_formats::{Region, bytes, elf};
    let region = Region::Memory(file);
    let sections = elf::Sections::read(region, &elf::Header::read(region).unwrap()).unwrap();
    let section = sections.iter().find(|it| it.name == name.as_bytes()).unwrap();
    (bytes::u64_at(file, 40).unwrap() as usize + 64 * section.index as usize, section.offset as usize)
}
