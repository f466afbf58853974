//! GPU code: what a file holds, what a link unit lacks, and where that is defined.

use crate::{batches::outcomes, runs::answer};
use linkcheck_formats::{Result, offload::Depth};
use linkcheck_symbols::{
    device::{self, Contents, Input, Want},
    search::Patterns,
    store::FileId,
};
use napi_derive::napi;
use serde::Deserialize;

#[derive(Deserialize)]
struct SurveyOptions {
    requested: Vec<String>,
    /// Whether the files' symbols will be needed again. A sweep keeps nothing.
    keep: bool,
}

#[napi]
pub fn survey_devices(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (ids, SurveyOptions { requested, keep }): (Vec<FileId>, _)| {
        let survey = |id| {
            let binary = run.store.get(id)?;
            let contents =
                if keep { run.devices.get(&binary) } else { Contents::read(&binary, Depth::Relocatable).into() };
            Ok(device::survey(&binary, &contents, &requested))
        };
        Ok(outcomes(&ids, |&id| survey(id)))
    })
}

#[napi]
pub fn sift_device_providers(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (ids, ()): (Vec<FileId>, ())| {
        Ok(outcomes(&ids, |&id| Ok(device::is_likely_provider(&*run.store.get(id)?))))
    })
}

#[derive(Deserialize)]
struct LinkInput {
    file: FileId,
    taken: Option<Vec<String>>,
}

#[napi]
pub fn link_devices(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (inputs, requested): (Vec<LinkInput>, Vec<String>)| {
        let read = |input: &LinkInput| Ok(run.devices.get(&*run.store.get(input.file)?));
        let contents = inputs.iter().map(read).collect::<Result<Vec<_>>>()?;
        let inputs =
            inputs.iter().zip(&contents).map(|(input, contents)| Input { contents, taken: input.taken.as_deref() });
        device::link(&inputs.collect::<Vec<_>>(), &requested)
    })
}

#[derive(Deserialize)]
struct Search {
    wants: Vec<Want>,
    /// Whether to look into linked code too, which explains a fault and never mends one.
    linked: bool,
}

#[napi]
pub fn find_device_definitions(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (ids, Search { wants, linked }): (Vec<FileId>, _)| {
        let wanted = device::Wanted::new(&wants);
        let search = |id| {
            let binary = run.store.get(id)?;
            let contents = if linked { Contents::read(&binary, Depth::All).into() } else { run.devices.get(&binary) };
            Ok(wanted.definitions_in(&contents))
        };
        Ok(outcomes(&ids, |&id| search(id)))
    })
}

#[napi]
pub fn match_device_definitions(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (ids, patterns): (Vec<FileId>, Vec<String>)| {
        let patterns = Patterns::new(&patterns, true)?;
        let search = |id| Ok(device::matches(&Contents::read(&*run.store.get(id)?, Depth::All), &patterns));
        Ok(outcomes(&ids, |&id| search(id)))
    })
}
