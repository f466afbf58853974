//! What one file says about GPUs, without regard to any other.

use super::{Contents, arch};
use crate::store::{Binary, Content};
use linkcheck_formats::{
    Error,
    elf::Key,
    offload::{Language, Toolchain},
};
use serde::Serialize;
use std::collections::BTreeSet;

/// Host code that launches a kernel calls the first of each pair, and the code that registers kernels the second.
const LAUNCH_AND_REGISTER: [(Language, &[u8], &[u8]); 3] = [
    (Language::Hip, b"__hipPopCallConfiguration", b"__hipRegisterFatBinary"),
    (Language::Cuda, b"__cudaPopCallConfiguration", b"__cudaRegisterFatBinary"),
    (Language::OpenMp, b"__tgt_target_kernel", b"__tgt_register_lib"),
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    devices: BTreeSet<String>,
    /// The requested architectures that none of the code runs on.
    uncovered: Vec<String>,
    /// The file, or its members, that count on a device link and have not had one.
    awaiting: Vec<Awaiting>,
    error: Option<Error>,
}

#[derive(Serialize)]
struct Awaiting {
    member: Option<String>,
    toolchain: Toolchain,
    /// Whether a host link alone would leave its kernels unregistered with nothing undefined.
    silent: bool,
}

/// None for a file that has nothing to do with GPUs.
pub fn survey(binary: &Binary, contents: &Contents, requested: &[String]) -> Option<Survey> {
    let mut awaiting: Vec<_> = contents
        .parts
        .iter()
        .filter_map(|part| {
            let toolchain = part.code.awaits_link?;
            Some(Awaiting { member: part.member.clone(), toolchain, silent: part.code.has_kernel_table })
        })
        .collect();
    if contents.parts.is_empty() && contents.error.is_none() {
        awaiting.push(Awaiting { member: None, toolchain: launches_unregistered(binary)?, silent: true });
    }
    let devices = devices(contents);
    let is_uncovered = |request: &&String| !devices.iter().any(|code| arch::runs_on(code, request));
    let is_known = !devices.is_empty() && contents.error.is_none();
    let uncovered = requested.iter().filter(|_| is_known).filter(is_uncovered).cloned().collect();
    Some(Survey { devices, uncovered, awaiting, error: contents.error.clone() })
}

/// nvcc's device link leaves the relocatable code beside its result. Only the PTX of that can still run.
fn devices(contents: &Contents) -> BTreeSet<String> {
    let images = || contents.parts.iter().flat_map(|part| &part.code.images).filter(|image| arch::is_gpu(&image.arch));
    let is_spent = contents.is_linked && images().any(|image| !image.relocatable);
    let live = images().filter(|image| !(is_spent && image.relocatable) || image.arch.starts_with("compute_"));
    live.map(|image| image.arch.clone()).collect()
}

/// `--gc-sections` removes the table of kernels too, and leaves this as the only trace of a missing device link.
fn launches_unregistered(binary: &Binary) -> Option<Toolchain> {
    let Content::Linked(linked) = &binary.content else { return None };
    let dynamic = linked.dynamic().ok()?;
    // This runs on every file of a sweep, so it compares the hashes that are at hand before it touches any name.
    let launches = LAUNCH_AND_REGISTER.map(|(language, launch, register)| (language, Key::new(launch), register));
    dynamic.references().find_map(|reference| {
        let key = reference.key;
        let launch = launches.iter().find(|(_, launch, _)| launch.hash() == key.hash() && launch.name() == key.name());
        let &(language, _, register) = launch.filter(|_| !reference.weak)?;
        memchr::memmem::find(dynamic.names(), register).is_none().then_some(Toolchain::new_driver(language))
    })
}
