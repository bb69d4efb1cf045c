//! `[env.NAME]`.

use std::time::Duration;

use indexmap::IndexMap;
use jiff::tz::{Offset, TimeZone};
use serde_json::{Map, Value};

use super::table::{Setting, reference};
use super::{identity, keys, service, signer};
use crate::project::origin::parse_base_url;
use crate::project::pattern::Pattern;

const MOST_JOBS: usize = 1000;
const MOST_RETRIES: usize = 10;

#[derive(Default)]
pub(in crate::project) struct Env {
    pub name: String,
    pub base_url: Option<String>,
    /// Name to base URL.
    pub services: IndexMap<String, String>,
    pub writes: bool,
    pub protected: bool,
    /// An empty list allows nothing.
    pub allow: Option<Vec<Pattern>>,
    pub deny: Vec<Pattern>,
    pub timeout: Option<Duration>,
    pub retries: Option<usize>,
    pub jobs: Option<usize>,
    pub identity: Option<String>,
    pub signer: Option<String>,
    pub headers: Map<String, Value>,
    pub vars: Map<String, Value>,
    pub idempotency_header: Option<String>,
    pub proxy: Option<String>,
    pub ca: Option<String>,
    pub client_cert: Option<String>,
    pub client_key: Option<String>,
    pub insecure: bool,
    pub timezone: Option<TimeZone>,
}

impl Env {
    pub(super) fn read(name: &str, setting: &Setting<'_>, identities: &[String], signers: &[String]) -> Option<Self> {
        let table = setting.table(keys::ENV)?;
        if table.get("client_key").is_some() && table.get("client_cert").is_none() {
            setting.fault(format!("[{}] has `client_key`, so it needs `client_cert`", setting.name));
        }
        let default_identity = |setting: &Setting<'_>| match setting.text()?.as_str() {
            "anonymous" => None,
            _ => reference(setting, "identity", identities),
        };
        Some(Self {
            name: name.to_owned(),
            base_url: table.optional("base_url", base_url),
            services: service::urls(&table),
            writes: table.optional("writes", Setting::flag).unwrap_or_default(),
            protected: table.optional("protected", Setting::flag).unwrap_or_default(),
            allow: table.get("allow").map(|setting| setting.list(pattern)),
            deny: table.list("deny", pattern),
            timeout: table.optional("timeout", Setting::duration),
            retries: table.optional("retries", |setting| setting.count(0..=MOST_RETRIES)),
            jobs: table.optional("jobs", |setting| setting.count(1..=MOST_JOBS)),
            identity: table.optional("identity", default_identity),
            signer: table.optional("signer", |setting| signer::chosen(setting, signers)),
            headers: identity::headers(&table),
            vars: table.templates("vars"),
            idempotency_header: table.optional("idempotency_header", Setting::text),
            proxy: table.optional("proxy", Setting::template),
            ca: table.optional("ca", Setting::template),
            client_cert: table.optional("client_cert", Setting::template),
            client_key: table.optional("client_key", Setting::template),
            insecure: table.optional("insecure", Setting::flag).unwrap_or_default(),
            timezone: table.optional("timezone", timezone),
        })
    }
}

/// Checked even in an environment that is not selected: a protected one with a mistyped URL would protect nothing.
pub(super) fn base_url(setting: &Setting<'_>) -> Option<String> {
    setting.template().filter(|text| text.contains("${") || setting.accept(parse_base_url(text)).is_some())
}

/// `Asia/Shanghai`, `UTC` or `+08:00`.
fn timezone(setting: &Setting<'_>) -> Option<TimeZone> {
    let name = setting.text()?;
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(&name).ok();
    let zone = zone.or_else(|| ["UTC", "Z"].contains(&name.as_str()).then(|| Offset::UTC.to_time_zone()));
    let fix = "write a name such as \"Asia/Shanghai\", or an offset such as \"+08:00\"";
    setting.accept(zone.ok_or_else(|| format!("this machine knows no time zone `{name}`; {fix}")))
}

pub(super) fn pattern(setting: &Setting<'_>) -> Option<Pattern> {
    setting.accept(Pattern::parse(&setting.text()?))
}
