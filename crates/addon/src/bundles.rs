//! Unpacking wheels and release archives.

use crate::{
    batches::{OrRefusal, for_each},
    runs::Run,
};
use linkcheck_bundles::{BundleLayout, Destination, Unpacked, lay_out, unpack};
use linkcheck_formats::{Result, text};
use linkcheck_symbols::store::Source;
use serde::Deserialize;
use std::{fs, io::ErrorKind};
use ts_rs::TS;

/// Null for each file that is no bundle.
pub fn lay_out_bundles(run: &Run, (paths, ()): (Vec<String>, ())) -> Result<Vec<OrRefusal<Option<BundleLayout>>>> {
    for_each(run, &paths, |path| {
        let is_named_as_zip = [".whl", ".zip", ".jar"].iter().any(|ending| path.ends_with(ending));
        Source::find(&text::to_path(path))?.with_open(|open| lay_out(open.file(), is_named_as_zip))
    })
}

#[derive(Deserialize, TS)]
pub struct BundlePart {
    path: String,
    /// One of the parts of its layout.
    members: Option<Vec<usize>>,
    /// Where to put them.
    directory: String,
}

pub fn unpack_bundles(run: &Run, (parts, ()): (Vec<BundlePart>, ())) -> Result<Vec<OrRefusal<Unpacked>>> {
    for_each(run, &parts, |BundlePart { path, members, directory }| {
        let directory = text::to_path(directory);
        let destination = Destination::new(&directory, &run.unpacking);
        Source::find(&text::to_path(path))?.with_open(|open| unpack(open.file(), members.as_deref(), destination))
    })
}

pub fn cancel_unpacking(run: &Run, (): ()) -> Result<()> {
    run.unpacking.cancel();
    Ok(())
}

/// With all that is in it; no symlink is followed. Node 20's `rmSync` makes more system calls for each entry.
pub fn remove_directory(_: &Run, path: String) -> Result<()> {
    match fs::remove_dir_all(text::to_path(&path)) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}
