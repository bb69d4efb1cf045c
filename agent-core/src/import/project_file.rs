//! The project file that imported cases need, or what an existing one lacks.

use serde_json::{Map, Value};

use super::hosts::Hosts;
use super::identities::Identities;
use super::operations::Operations;
use crate::options::Settings;
use crate::project::Project;

/// Leaves room for edits below the limit of a project file.
const MOST_BYTES: usize = 800 << 10;
/// For a service whose address the source does not give. The name never resolves.
const NO_URL: &str = "http://unknown.invalid";

pub(super) struct Needs<'a> {
    pub hosts: &'a Hosts,
    pub vars: &'a Map<String, Value>,
    pub identities: &'a Identities,
    pub operations: &'a Operations,
}

pub(super) struct Written {
    pub text: String,
    /// The tables without which some case cannot run.
    pub required: Vec<String>,
    /// How many operations there was room for.
    pub operations: usize,
}

impl Needs<'_> {
    pub(super) fn whole_file(&self, settings: &Settings, about: &str) -> Written {
        let env = settings.env.as_deref().unwrap_or("test");
        let mut lines = vec![
            format!("format = 1\nabout = {}\ndefault_env = {}\n\n[env.{}]", string(about), string(env), key(env)),
            match settings.base_url.as_ref().or(self.hosts.default.url.as_ref()) {
                Some(url) => format!("base_url = {}", string(url)),
                None => "# base_url = \"http://localhost:3000\"".to_owned(),
            },
            format!("writes = {} # true lets tests create, change and delete data here", settings.allow_writes),
            "retries = 0 # a request that fails is not sent again".to_owned(),
        ];
        lines.extend(self.identities.usual().map(|name| format!("identity = {}", string(name))));
        let mut written = self.tables(env, None);
        written.text = format!("{}\n{}{}", lines.join("\n"), written.text, include_str!("../../data/starter.toml"));
        written
    }

    /// Only what `project` lacks.
    pub(super) fn tables(&self, env: &str, project: Option<&Project>) -> Written {
        let mut written = Written { text: String::new(), required: Vec::new(), operations: 0 };
        let is_new = |name: &str| project.is_none_or(|project| !project.services.contains_key(name));
        let services = self.hosts.services.iter().filter(|(name, _)| is_new(name));
        let urls: Map<_, _> =
            services.map(|(name, host)| (name.clone(), host.url.as_deref().unwrap_or(NO_URL).into())).collect();
        if !urls.is_empty() {
            written.required.push(format!("[env.{}.services]", key(env)));
            written.text += &table(&format!("env.{}.services", key(env)), &urls);
        }
        if !self.vars.is_empty() && project.is_none() {
            written.text += &table(&format!("env.{}.vars", key(env)), self.vars);
        }
        for (name, (keys, _)) in &self.identities.0 {
            if project.is_none_or(|project| !project.identities.contains_key(name)) {
                written.required.push(format!("[identity.{}]", key(name)));
                written.text += &table(&format!("identity.{}", key(name)), keys);
            }
        }
        for (id, keys) in &self.operations.declared {
            let id = super::free_name(id, '_', |id| project.is_some_and(|project| project.catalogue.get(id).is_some()));
            if written.text.len() < MOST_BYTES {
                written.text += &table(&format!("operation.{id}"), keys);
                written.operations += 1;
            }
        }
        written
    }
}

fn table(name: &str, keys: &Map<String, Value>) -> String {
    let line = |name: String, value: &Value| inline(value).map(|value| format!("{name} = {value}\n"));
    let lines = keys.iter().flat_map(|(name, value)| match value {
        Value::Object(step) if name == "login" => {
            step.iter().map(|(own, value)| line(format!("login.{own}"), value)).collect()
        }
        _ => vec![line(key(name), value)],
    });
    format!("\n[{name}]\n{}", lines.flatten().collect::<String>())
}

/// `None` for what TOML cannot hold: `null`, and a number with too many digits.
pub(super) fn inline(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(_) => value.to_string(),
        Value::Number(number) => {
            let written = number.to_string();
            (number.is_i64() || (written.contains('.') && written.len() <= 15 && !written.contains(['e', 'E'])))
                .then_some(written)?
        }
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Option<Vec<_>>>()?.join(", ")),
        Value::Object(fields) if fields.is_empty() => "{}".to_owned(),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(name, field)| Some(format!("{} = {}", key(name), inline(field)?)));
            format!("{{ {} }}", fields.collect::<Option<Vec<_>>>()?.join(", "))
        }
    })
}

/// JSON's escapes are TOML's too, which has one more character to escape.
fn string(text: &str) -> String {
    Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if is_bare { name.to_owned() } else { string(name) }
}
