//! GPU code: what a file holds, what a link unit lacks, and where that is defined.

use crate::{
    ahead::work_ahead,
    batches::outcomes,
    runs::{Run, answer},
};
use linkcheck_formats::{Result, offload::Depth};
use linkcheck_symbols::{
    device::{self, Care, Contents, Input, Survey, Want},
    search::Patterns,
    store::FileId,
};
use napi_derive::napi;
use serde::Deserialize;

fn survey(run: &Run, &(id, care): &(FileId, Care), requested: &[String]) -> Result<Option<Survey>> {
    Ok(run.surveys.get(&run.devices, &*run.store.get(id)?, care, requested))
}

#[napi]
pub fn survey_devices(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (files, requested): (Vec<(FileId, Care)>, Vec<String>)| {
        Ok(outcomes(&files, |file| survey(run, file, &requested)))
    })
}

/// Returns at once. A later [`survey_devices`] finds done whatever a spare core had the time for.
#[napi]
pub fn survey_ahead(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |_, files: Vec<(FileId, Care)>| {
        work_ahead(handle, files, |run, file| survey(run, file, &[]));
        Ok(())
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
