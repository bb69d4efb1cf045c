//! `[service.NAME]`, and the `services` of an environment.

use indexmap::IndexMap;

use super::table::{Setting, Table};
use super::{env, keys, sections};
use crate::case::DEFAULT_SERVICE;
use crate::check::Envelope;

/// A service that only an environment names has an empty one.
#[derive(Default)]
pub(in crate::project) struct ServiceTable {
    pub about: Option<String>,
    pub spec: Option<String>,
    pub base_path: Option<String>,
    /// `None` takes the project's, and `Some(None)` is `envelope = false`.
    pub envelope: Option<Option<Envelope>>,
}

pub(super) fn read(name: &str, setting: &Setting<'_>) -> Option<ServiceTable> {
    check_name(name, setting);
    let Some(table) = setting.table(keys::SERVICE) else { return Some(ServiceTable::default()) };
    Some(ServiceTable {
        about: table.optional("about", sections::phrase),
        spec: table.optional("spec", Setting::text),
        base_path: table.optional("base_path", Setting::text),
        envelope: table.get("envelope").map(|own| if own.is_false() { None } else { sections::envelope(own) }),
    })
}

/// Name to base URL. A faulty URL is empty, so that its service is not reported as unknown too.
pub(super) fn urls(environment: &Table<'_>) -> IndexMap<String, String> {
    environment.named("services", |name, setting| {
        check_name(name, setting);
        Some(env::base_url(setting).unwrap_or_default())
    })
}

fn check_name(name: &str, setting: &Setting<'_>) {
    if name == DEFAULT_SERVICE {
        setting.fault(format!("`{name}` is the service at the environment's `base_url`; choose another name"));
    } else if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
        setting.fault(format!("`{name}` cannot be the name of a service; use letters, digits, `_` and `-`"));
    }
}
