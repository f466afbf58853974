//! Dynamic binding.

use crate::{batches::outcomes, runs::answer};
use linkcheck_symbols::bind::{Load, PlainLoad, bind, is_sound, versioned_references};
use napi_derive::napi;

#[napi]
pub fn bind_loads(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (loads, ()): (Vec<Load>, ())| {
        Ok(outcomes(&loads, |load| bind(&run.store, &run.witnesses, load)))
    })
}

#[napi]
pub fn screen_loads(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (loads, ()): (Vec<PlainLoad>, ())| {
        Ok(outcomes(&loads, |load| is_sound(&run.store, &run.witnesses, load)))
    })
}

#[napi]
pub fn list_versioned_references(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (load, holder): (Load, usize)| versioned_references(&run.store, &load, holder))
}
