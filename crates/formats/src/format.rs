//! Tells a file's format from its first bytes, whatever it is called.

use crate::{Error, ErrorCode, Region, Result, archive, bitcode, bytes, elf, offload};
use object::elf::{ET_CORE, ET_DYN, ET_EXEC, ET_REL};

#[derive(Clone, Copy)]
pub enum Format {
    /// A shared library or executable.
    Linked(elf::Header),
    Object(elf::Header),
    Bitcode,
    Archive,
}

const OTHER_FORMATS: &[(&[u8], &str)] = &[
    (b"\xcf\xfa\xed\xfe", "a Mach-O file"),
    (b"\xce\xfa\xed\xfe", "a Mach-O file"),
    (b"\xfe\xed\xfa\xcf", "a Mach-O file"),
    (b"\xfe\xed\xfa\xce", "a Mach-O file"),
    (b"\xca\xfe\xba\xbe\0\0\0", "a universal Mach-O or Java class file"),
    (b"\0asm", "a WebAssembly module"),
    (b"<bigaf>\n", "an AIX archive"),
    (b"\x64\x86", "a Windows COFF object"),
];

impl Format {
    pub fn of(file: Region<'_>) -> Result<Self> {
        let start = file.peek(0, elf::HEADER_SIZE)?;
        if start.is_empty() {
            Err(Error::new(ErrorCode::Empty, "the file is empty"))
        } else if start.starts_with(elf::MAGIC) {
            Self::of_elf(elf::Header::read_x86_64(Region::Memory(&start))?)
        } else if archive::is_archive(&start) {
            Ok(Self::Archive)
        } else if bitcode::is_bitcode(&start) || offload::is_lto_bundle(&start, file)? {
            Ok(Self::Bitcode)
        } else if let Some(name) = other_format(&start) {
            Err(Error::unsupported(format!("{name}; only x86-64 ELF is supported")))
        } else {
            Err(Error::new(ErrorCode::NotABinary, "not an ELF file, an archive or LLVM bitcode"))
        }
    }

    fn of_elf(header: elf::Header) -> Result<Self> {
        match header.file_type() {
            ET_REL => Ok(Self::Object(header)),
            ET_EXEC | ET_DYN => Ok(Self::Linked(header)),
            ET_CORE => Err(Error::unsupported("a core dump")),
            other => Err(Error::malformed(format!("the ELF header has the unknown file type {other}"))),
        }
    }
}

fn other_format(start: &[u8]) -> Option<&'static str> {
    // Text may begin with `MZ` too, but holds no NUL.
    if start.starts_with(b"MZ") && bytes::c_string_at(start, 0).is_some() {
        return Some("a Windows PE file");
    }
    OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)).map(|&(_, name)| name)
}
