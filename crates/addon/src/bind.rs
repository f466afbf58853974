//! Dynamic binding.

use crate::runs::{answer, outcome};
use linkcheck_symbols::bind::{Load, bind, versioned_references};
use napi_derive::napi;

#[napi]
pub fn bind_loads(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (loads, ()): (Vec<Load>, ())| {
        Ok(loads.iter().map(|load| outcome(|| bind(&run.store, &run.witnesses, load))).collect::<Vec<_>>())
    })
}

#[napi]
pub fn list_versioned_references(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (load, holder): (Load, usize)| versioned_references(&run.store, &load, holder))
}
