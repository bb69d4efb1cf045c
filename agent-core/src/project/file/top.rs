//! The file as a whole.

use indexmap::IndexMap;
use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

use super::env::{self, Env};
use super::table::{Faults, Setting, Table, reference};
use super::{ServiceTable, agent, identity, keys, sections, service, signer};
use crate::check::{Check, Envelope};
use crate::project::catalogue::Declared;
use crate::project::pattern::Pattern;
use crate::project::{AgentSettings, Command, Identity, LogSource, ProjectError, Query, Rule, Signer};
use crate::secret::Secret;

const FORMAT: usize = 1;

pub(in crate::project) struct ProjectFile {
    pub about: Option<String>,
    pub spec: Option<String>,
    pub base_path: Option<String>,
    pub default_env: Option<String>,
    pub always: Vec<Check>,
    pub envelope: Option<Envelope>,
    pub safe: Vec<Pattern>,
    pub cases: Vec<String>,
    pub vars: Map<String, Value>,
    pub envs: IndexMap<String, Env>,
    pub services: IndexMap<String, ServiceTable>,
    pub signers: IndexMap<String, Signer>,
    pub identities: IndexMap<String, Identity>,
    pub operations: Vec<Declared>,
    pub rules: IndexMap<String, Rule>,
    pub words: IndexMap<String, Vec<String>>,
    pub logs: IndexMap<String, LogSource>,
    pub databases: IndexMap<String, Secret>,
    pub queries: IndexMap<String, Query>,
    pub commands: IndexMap<String, Command>,
    pub agents: IndexMap<String, Result<AgentSettings, ProjectError>>,
}

impl ProjectFile {
    /// `name` is how messages refer to the file.
    pub(in crate::project) fn parse(text: &str, name: &str) -> Result<Self, ProjectError> {
        let faults = Faults::new(text);
        let document = DeTable::parse(text).map_err(|error| faults.syntax(&error)).ok();
        let document = document.map(|table| DeValue::Table(table.into_inner()));
        let file = document.as_ref().and_then(|document| {
            let root = Setting::root(&faults, document);
            // The keys of a later format would only drown the one message that matters.
            has_known_format(&root).then(|| root.table(keys::TOP)).flatten().map(|top| Self::read(&top, name))
        });
        match (faults.report(name), file) {
            (None, Some(file)) => Ok(file),
            (report, _) => Err(ProjectError(report.unwrap_or_default())),
        }
    }

    fn read(top: &Table<'_>, file: &str) -> Self {
        let (identities, databases) = (top.names("identity"), top.names("database"));
        let signers = top.names("signer");
        let envs = top.named("env", |name, setting| Env::read(name, setting, &identities, &signers));
        let mut services = top.named("service", service::read);
        for name in envs.values().flat_map(|env| env.services.keys()) {
            services.entry(name.clone()).or_default();
        }
        let service_names: Vec<String> = services.keys().cloned().collect();
        let operations = top.named("operation", |name, setting| sections::operation(name, setting, &service_names));
        Self {
            about: top.optional("about", sections::phrase),
            spec: top.optional("spec", Setting::text),
            base_path: top.optional("base_path", Setting::text),
            default_env: top.optional("default_env", |setting| reference(setting, "env", &top.names("env"))),
            always: top.list("always", Setting::check),
            envelope: top.optional("envelope", sections::envelope),
            safe: top.list("safe", env::pattern),
            cases: top.list("cases", Setting::text),
            vars: top.templates("vars"),
            envs,
            services,
            signers: top.named("signer", signer::read),
            identities: top.named("identity", |name, setting| identity::read(name, setting, &service_names, &signers)),
            operations: operations.into_values().collect(),
            rules: top.named("rule", sections::rule),
            words: top.named("words", |_, setting| Some(setting.list(sections::phrase))),
            logs: top.named("logs", |_, setting| sections::logs(setting)),
            databases: top.named("database", |_, setting| {
                setting.table(keys::DATABASE)?.required("url", Setting::template).map(Secret::new)
            }),
            queries: top.named("query", |_, setting| sections::query(setting, &databases)),
            commands: top.named("command", |_, setting| sections::command(setting)),
            agents: top.named("agent", |_, setting| Some(setting.apart(file, |own| agent::read(own, file)))),
        }
    }
}

fn has_known_format(root: &Setting<'_>) -> bool {
    root.settings().get("format").is_none_or(|setting| match setting.count(1..=usize::from(u16::MAX)) {
        Some(FORMAT) | None => true,
        Some(later) => {
            setting
                .fault(format!("this file has format {later}, and this test-agent reads format {FORMAT}; upgrade it"));
            false
        }
    })
}
