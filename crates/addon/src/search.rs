//! Searching for definitions. A query is prepared once, and then put to any number of files, from any thread.

use crate::{batches::outcomes, runs::answer};
use linkcheck_formats::{Error, ErrorCode};
use linkcheck_symbols::{
    search::{Query, Question, overlaps},
    store::{FileId, lock},
};
use napi_derive::napi;
use std::sync::Arc;

#[napi]
pub fn prepare_query(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, question: Question| {
        let query = Arc::new(Query::new(question)?);
        let mut queries = lock(&run.queries);
        queries.push(query);
        Ok(queries.len() - 1)
    })
}

#[napi]
pub fn search_files(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (files, (query, with_private)): (Vec<FileId>, (usize, bool))| {
        let query = lock(&run.queries).get(query).cloned();
        let query = query.ok_or_else(|| Error::new(ErrorCode::Internal, "there is no such query"))?;
        Ok(outcomes(&files, |&id| query.search(&*run.store.get(id)?, with_private)))
    })
}

#[napi]
pub fn count_overlaps(handle: u32, request: String) -> napi::Result<String> {
    answer(handle, &request, |run, (artifact, others): (FileId, Vec<FileId>)| {
        Ok(overlaps(&*run.store.get(artifact)?, run.store.get_all(&others)?.iter().map(Arc::as_ref)))
    })
}
