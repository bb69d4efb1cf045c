//! Getting a project going: fetching its spec, `init` and `doctor`.

mod fetch;

pub(crate) use fetch::fetch_spec;
