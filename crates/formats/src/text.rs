//! Names are bytes, and reports are Unicode. Each byte that is not UTF-8 travels as the private-use character
//! U+10FE00 plus its value, so that nothing is lost on the way to JavaScript and back.

use std::{
    borrow::Cow,
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

const RAW_BYTE_BASE: u32 = 0x10_fe00;
/// The first byte of every such character in UTF-8.
const RAW_BYTE_LEAD: u8 = 0xf4;

fn raw_byte(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(RAW_BYTE_BASE)?).ok().filter(|byte| !byte.is_ascii())
}

fn escape(bytes: &[u8], text: &mut String) {
    text.extend(bytes.iter().filter_map(|&byte| char::from_u32(RAW_BYTE_BASE + u32::from(byte))));
}

pub fn from_bytes(bytes: &[u8]) -> String {
    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| text.is_ascii()) {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match raw_byte(character) {
                Some(_) => escape(character.encode_utf8(&mut [0; 4]).as_bytes(), &mut text),
                None => text.push(character),
            }
        }
        escape(chunk.invalid(), &mut text);
    }
    text
}

pub fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if !text.as_bytes().contains(&RAW_BYTE_LEAD) {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match raw_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Cow::Owned(bytes)
}

pub fn from_path(path: &Path) -> String {
    from_bytes(path.as_os_str().as_bytes())
}

pub fn to_path(text: &str) -> PathBuf {
    OsStr::from_bytes(&to_bytes(text)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_whole() {
        for name in [b"plain".as_slice(), "größe".as_bytes(), b"latin1-\xe9", "\u{10fee9}".as_bytes(), b"\xf4\xff"] {
            assert_eq!(to_bytes(&from_bytes(name)), name);
        }
        assert_eq!(from_bytes("größe".as_bytes()), "größe");
    }
}
