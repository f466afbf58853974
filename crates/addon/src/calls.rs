//! Every call that TypeScript can make. Each is a `fn(&Run, Request) -> Result<Answer>`.
//!
//! A call that takes `(Vec<Item>, Argument)` and answers with [`crate::batches::for_each`] can be shared among threads.

use crate::{
    bind, bundles,
    declarations::Declarations,
    device, duplicates, files, link, locate, names,
    runs::{Run, find_run, guarded, internal},
    search, system,
};
use linkcheck_formats::Result;
use napi_derive::napi;
use serde::{Serialize, de::DeserializeOwned};

macro_rules! calls {
    ($($name:ident => $function:path,)*) => {
        /// The answer is `{"Ok": value}` or `{"Err": {"code", "message"}}`.
        #[napi]
        pub fn call(handle: u32, name: String, request: String) -> napi::Result<String> {
            match name.as_str() {
                $(stringify!($name) => serve(handle, &request, $function),)*
                _ => Err(napi::Error::from_reason(format!("the native addon has no {name}: rebuild it"))),
            }
        }

        /// The TypeScript side of the calls, for the build.
        #[napi]
        pub fn declarations() -> napi::Result<String> {
            let mut declarations = Declarations::default();
            $(declarations.add_call(stringify!($name), $function);)*
            declarations.text().map_err(napi::Error::from_reason)
        }
    };
}

calls! {
    listDirectory => files::list_directory,
    openFiles => files::open_files,
    parseFiles => files::parse_files,
    requireObjects => files::require_objects,
    describeFiles => files::describe_files,
    listVersions => files::list_versions,
    measureStaticFiles => files::measure_static_files,

    bindLoads => bind::bind_loads,
    listUnmetReferences => bind::list_unmet_references,
    findKeepingReferences => bind::find_keeping_references,
    listStaticTlsUses => bind::list_static_tls_uses,
    listVersionedReferences => bind::list_versioned_references,

    simulateLinks => link::simulate_links,
    findCxxRuntime => link::find_cxx_runtime,

    findDuplicates => duplicates::find_duplicates,
    findDroppedInitializers => duplicates::find_dropped_initializers,
    findHeldState => duplicates::find_held_state,

    surveyDevices => device::survey_devices,
    siftDeviceProviders => device::sift_device_providers,
    linkDevices => device::link_devices,
    findDeviceDefinitions => device::find_device_definitions,
    matchDeviceDefinitions => device::match_device_definitions,

    layOutBundles => bundles::lay_out_bundles,
    unpackBundles => bundles::unpack_bundles,
    cancelUnpacking => bundles::cancel_unpacking,
    removeDirectory => bundles::remove_directory,

    prepareQuery => search::prepare_query,
    searchFiles => search::search_files,
    countOverlaps => search::count_overlaps,
    readImports => search::read_imports,
    findUnmetUses => search::find_unmet_uses,

    locateReferences => locate::locate_references,

    demangleNames => names::demangle_names,
    outlineNames => names::outline_names,

    readLoaderCache => system::read_loader_cache,
    describeProcessor => system::describe_processor,
}

fn serve<Request: DeserializeOwned, Answer: Serialize>(
    handle: u32,
    request: &str,
    work: fn(&Run, Request) -> Result<Answer>,
) -> napi::Result<String> {
    let result = guarded(|| work(&*find_run(handle)?, serde_json::from_str(request).map_err(internal)?));
    serde_json::to_string(&result).map_err(|error| napi::Error::from_reason(error.to_string()))
}
