//! Demangling.

use crate::runs::answer;
use linkcheck_formats::text;
use linkcheck_symbols::names::{demangle, outline};
use napi_derive::napi;

#[napi]
pub fn demangle_names(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |_, names: Vec<String>| {
        Ok(names.iter().map(|name| demangle(&text::to_bytes(name))).collect::<Vec<_>>())
    })
}

#[napi]
pub fn outline_names(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |_, names: Vec<String>| Ok(names.iter().map(|name| outline(name)).collect::<Vec<_>>()))
}
