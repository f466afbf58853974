//! Traces of a host link that succeeded without its device link.
//!
//! Clang's new driver and SYCL leave nothing undefined in such a file. The host linker drops the device code, and
//! keeps the table of kernels that the device link would have registered.

use super::{Image, Language, Toolchain, binary};
use crate::{
    Result, bytes,
    elf::{Section, Sections},
};
use object::elf as raw;

/// The local symbols of the code that the new driver's device link adds. LTO may append to their names.
const REGISTRARS: [&[u8]; 4] = [b".hip.fatbin_", b".cuda.fatbin_", b".omp_offloading.descriptor", b".fatbin_"];

pub fn is_kernel_table(section: &[u8]) -> bool {
    section.ends_with(b"_offloading_entries") || matches!(section, b"llvm_offload_entries" | b".tgtsym")
}

pub fn missing_link(sections: &Sections<'_>, images: &[Image]) -> Result<Option<Toolchain>> {
    for section in sections.iter().filter(|section| section.size > 0 && section.kind != raw::SHT_NOBITS) {
        if section.name == b".tgtsym" && !sections.iter().any(|other| other.name == b".tgtimg") {
            return Ok(Some(Toolchain::classic(Language::Sycl)));
        }
        if let Some(language) = kernel_table(sections, &section)?
            && !is_registered(sections, images, language)?
        {
            return Ok(Some(Toolchain::new_driver(language)));
        }
    }
    Ok(None)
}

fn kernel_table(sections: &Sections<'_>, section: &Section<'_>) -> Result<Option<Language>> {
    Ok(match section.name {
        b"hip_offloading_entries" => Some(Language::Hip),
        b"cuda_offloading_entries" => Some(Language::Cuda),
        b"omp_offloading_entries" => Some(Language::OpenMp),
        // Here each entry gives its own kind, after 8 reserved bytes and a version. An empty table has one blank entry.
        b"llvm_offload_entries" => {
            let start = sections.region(section)?.peek(0, 2 * 56)?;
            let kind = start.chunks(56).filter_map(|entry| bytes::u16_at(entry, 10)).find(|&kind| kind != 0);
            kind.map(|kind| binary::language(kind.into()))
        }
        _ => None,
    })
}

fn is_registered(sections: &Sections<'_>, images: &[Image], language: Language) -> Result<bool> {
    if language == Language::OpenMp {
        // Up to clang 14 the image has no section of its own, so the call that registers it is the only sign.
        return Ok(images.iter().any(|image| image.toolchain.new_driver) || imports(sections, b"__tgt_register_lib")?);
    }
    if images.iter().all(|image| image.relocatable) {
        return Ok(false);
    }
    // The linked code may be that of other objects, compiled without -fgpu-rdc. Only local symbols can tell.
    let table = sections.symbol_table(raw::SHT_SYMTAB)?;
    let locals = table.entries().iter().filter(|entry| entry.st_bind() == raw::STB_LOCAL);
    let names: Vec<_> = locals.filter_map(|entry| table.name(entry).ok()).collect();
    let has = |prefix: &[u8]| names.iter().any(|name| name.starts_with(prefix));
    Ok(!has(b".offloading.entry_name") || REGISTRARS.into_iter().any(has))
}

fn imports(sections: &Sections<'_>, name: &[u8]) -> Result<bool> {
    let table = sections.symbol_table(raw::SHT_DYNSYM)?;
    Ok(table.entries().iter().any(|entry| table.name(entry) == Ok(name)))
}
