//! Which model to ask, and where, from the environment.

use std::time::Duration;

use hyper::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use indexmap::IndexMap;
use serde_json::{Map, Value};
use url::Url;

use super::ModelError;
use crate::project::{Connection, Project};
use crate::secret::{Redactor, Secret, is_secret_name};
use crate::template::as_text;
use crate::{json, text};

/// A local model on two cores can take minutes over one reply.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const COMPLETIONS: &str = "/chat/completions";
const RESPONSES: &str = "/responses";
/// Local servers are given keys such as `none` or `EMPTY`, and hiding such a word everywhere would garble reports.
const SHORTEST_REAL_KEY: usize = 8;

/// The variables that a configuration came from, so that a message can name the one to change.
#[derive(Clone, Copy)]
pub(super) struct Variables {
    pub url: &'static str,
    pub model: &'static str,
    pub key: &'static str,
    /// Of the optional settings.
    prefix: &'static str,
}

const LLM: Variables = Variables { url: "LLM_BASE_URL", model: "LLM_MODEL", key: "LLM_API_KEY", prefix: "LLM_" };
const AI: Variables = Variables { url: "AI_API_URL", model: "AI_MODEL", key: "AI_API_KEY", prefix: "LLM_" };
const FALLBACK: Variables = Variables {
    url: "LLM_FALLBACK_BASE_URL",
    model: "LLM_FALLBACK_MODEL",
    key: "LLM_FALLBACK_API_KEY",
    prefix: "LLM_FALLBACK_",
};

#[derive(Clone)]
pub(crate) struct ModelConfig {
    pub(super) url: Url,
    name: String,
    pub(super) api_key: Option<Secret>,
    pub(super) variables: Variables,
    pub(super) connection: Connection,
    pub(super) timeout: Duration,
    /// Unset, a stream is asked for once the endpoint turns out to need it.
    pub(super) stream: Option<bool>,
    headers: Vec<(String, Secret)>,
    /// Fields of one vendor, such as `enable_thinking`, added to every request.
    pub(super) extra_body: Map<String, Value>,
}

#[derive(Clone, Copy)]
pub(super) struct Environment<'a>(pub &'a IndexMap<String, String>);

impl ModelConfig {
    /// From `LLM_*`, else `AI_*`, in the project's environment. Half a configuration is an error.
    pub(crate) fn main(project: &Project) -> Result<Option<Self>, ModelError> {
        Environment(&project.environment).main()
    }

    /// The larger model for tasks that the first left inconclusive: `LLM_FALLBACK_*`.
    pub(crate) fn fallback(project: &Project) -> Result<Option<Self>, ModelError> {
        Environment(&project.environment).fallback()
    }

    #[cfg(test)]
    pub(crate) fn new(base_url: &str, model: &str, api_key: Option<&str>) -> Result<Self, ModelError> {
        Self::at(LLM, base_url, model, api_key)
    }

    fn at(variables: Variables, url: &str, model: &str, api_key: Option<&str>) -> Result<Self, ModelError> {
        Ok(Self {
            url: endpoint(url, variables)?,
            name: model.to_owned(),
            api_key: api_key.map(bare_key),
            variables,
            connection: Connection::default(),
            timeout: DEFAULT_TIMEOUT,
            stream: None,
            headers: Vec::new(),
            extra_body: Map::new(),
        })
    }

    /// Another model at the same endpoint.
    pub(crate) fn with_name(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Endpoint and name, without the key.
    pub(crate) fn fingerprint(&self) -> String {
        format!("{} at {}", self.name, self.address())
    }

    /// The endpoint without its user and query, which may hold secrets.
    pub(super) fn address(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    /// Whether the user named the Responses API.
    pub(super) fn is_responses(&self) -> bool {
        self.url.path().ends_with(RESPONSES)
    }

    pub(super) fn responses_url(&self) -> Option<Url> {
        self.beside(RESPONSES)
    }

    pub(super) fn models_url(&self) -> Option<Url> {
        self.beside("/models")
    }

    /// Another route of the same API, unless the endpoint's path is of the user's own making.
    fn beside(&self, route: &str) -> Option<Url> {
        let base = [COMPLETIONS, RESPONSES].iter().find_map(|own| self.url.path().strip_suffix(own))?;
        let mut url = self.url.clone();
        url.set_path(&format!("{base}{route}"));
        Some(url)
    }

    pub(super) fn header_map(&self) -> Result<HeaderMap, ModelError> {
        // Azure's classic endpoints take a bearer token to be an Entra log-in, not a key.
        let credential = self.api_key.as_ref().map(Secret::expose).map(|key| {
            match self.url.path().contains("/openai/deployments/") {
                true => ("api-key".to_owned(), key.to_owned()),
                false => (AUTHORIZATION.to_string(), format!("Bearer {key}")),
            }
        });
        let invalid = || {
            let key = self.variables.key;
            ModelError::Config(format!("{key} or LLM_HEADERS holds a character that a header cannot; copy it again"))
        };
        let mut headers = HeaderMap::new();
        for (name, value) in credential.into_iter().chain(self.own_headers()) {
            let mut value = HeaderValue::from_str(&value).ok().filter(|_| value.is_ascii()).ok_or_else(invalid)?;
            value.set_sensitive(true);
            headers.insert(HeaderName::from_bytes(name.as_bytes()).map_err(|_| invalid())?, value);
        }
        Ok(headers)
    }

    fn own_headers(&self) -> impl Iterator<Item = (String, String)> {
        self.headers.iter().map(|(name, value)| (name.clone(), value.expose().to_owned()))
    }

    pub(super) fn teach(&self, redactor: &Redactor) {
        self.connection.proxy.iter().for_each(|proxy| redactor.learn_password_of(proxy.expose()));
        let query = self.url.query_pairs().map(|(name, value)| (name.into_owned(), value.into_owned()));
        let named = query.chain(self.own_headers()).filter(|(name, _)| name == "key" || is_secret_name(name));
        let secrets = named
            .map(|(_, value)| value)
            .chain(self.api_key.iter().map(|key| key.expose().to_owned()))
            .chain(self.url.password().map(Into::into));
        for secret in secrets {
            if secret.len() < SHORTEST_REAL_KEY {
                redactor.learn_if_distinctive(&secret);
            } else {
                redactor.learn(&secret);
            }
        }
    }
}

impl<'a> Environment<'a> {
    pub(super) fn main(self) -> Result<Option<ModelConfig>, ModelError> {
        [LLM, AI].into_iter().find(|variables| self.mentions(*variables)).map(|found| self.read(found)).transpose()
    }

    pub(super) fn fallback(self) -> Result<Option<ModelConfig>, ModelError> {
        if !self.mentions(FALLBACK) {
            return Ok(None);
        }
        // The main key goes along only to the main endpoint.
        match (self.get(FALLBACK.url), self.get(FALLBACK.model), self.main()?) {
            (None, Some(name), Some(main)) => {
                let api_key = self.get(FALLBACK.key).map(bare_key).or(main.api_key.clone());
                let variables = Variables { model: FALLBACK.model, prefix: FALLBACK.prefix, ..main.variables };
                self.tuned(ModelConfig { api_key, variables, ..main.with_name(name) }).map(Some)
            }
            _ => self.read(FALLBACK).map(Some),
        }
    }

    /// CI sets a secret that does not exist to the empty string, so empty means unset.
    fn get(self, name: &str) -> Option<&'a str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    fn mentions(self, variables: Variables) -> bool {
        [variables.url, variables.model, variables.key].iter().any(|name| self.get(name).is_some())
    }

    fn read(self, variables: Variables) -> Result<ModelConfig, ModelError> {
        if let (Some(url), Some(model)) = (self.get(variables.url), self.get(variables.model)) {
            return self.tuned(ModelConfig::at(variables, url, model, self.get(variables.key))?);
        }
        let missing: Vec<_> = [variables.url, variables.model].into_iter().filter(|v| self.get(v).is_none()).collect();
        let set: Vec<_> =
            [variables.url, variables.model, variables.key].into_iter().filter(|v| self.get(v).is_some()).collect();
        Err(ModelError::Config(format!(
            "the model is only half configured: set {} too, or unset {} to go without it",
            missing.join(" and "),
            set.join(" and ")
        )))
    }

    fn tuned(self, mut config: ModelConfig) -> Result<ModelConfig, ModelError> {
        let prefix = config.variables.prefix;
        let setting = |prefix: &str, name: &str| {
            let variable = format!("{prefix}{name}");
            self.get(&variable).map(|value| (variable, value))
        };
        // How to reach the outside is shared by both models; headers and body fields belong to one vendor.
        let shared = |name: &str| setting(prefix, name).or_else(|| setting(LLM.prefix, name));
        config.connection.proxy = shared("PROXY").map(|(_, value)| Secret::new(value));
        config.connection.ca = shared("CA").map(|(_, value)| value.into());
        if let Some((variable, value)) = shared("TIMEOUT") {
            let timeout = value.parse().map(Duration::from_secs).or_else(|_| text::parse_duration(value)).ok();
            config.timeout = timeout.filter(|timeout| !timeout.is_zero()).ok_or_else(|| {
                ModelError::Config(format!("{variable} is not a length of time; write it as 90s or 10m"))
            })?;
        }
        if let Some((variable, value)) = setting(prefix, "STREAM") {
            config.stream = Some(match value.to_lowercase().as_str() {
                "true" | "1" => true,
                "false" | "0" => false,
                _ => return Err(ModelError::Config(format!("{variable} must be true or false"))),
            });
        }
        if let Some((variable, value)) = setting(prefix, "HEADERS") {
            config.headers = object(&variable, value)?
                .into_iter()
                .map(|(name, value)| (name, Secret::new(as_text(value))))
                .collect();
        }
        if let Some((variable, value)) = setting(prefix, "EXTRA_BODY") {
            config.extra_body = object(&variable, value)?;
        }
        Ok(config)
    }
}

/// People paste a key together with its scheme.
fn bare_key(key: &str) -> Secret {
    Secret::new(key.strip_prefix("Bearer ").unwrap_or(key))
}

fn object(variable: &str, text: &str) -> Result<Map<String, Value>, ModelError> {
    match json::parse(text) {
        Ok(Value::Object(fields)) => Ok(fields),
        _ => Err(ModelError::Config(format!(r#"{variable} must be a JSON object, such as {{"name": "value"}}"#))),
    }
}

/// `/v1` is added to a bare host only, since many providers have another prefix; a query is kept.
fn endpoint(text: &str, variables: Variables) -> Result<Url, ModelError> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        let variable = variables.url;
        ModelError::Config(format!(
            "{variable} must be a URL with http:// or https://, such as http://localhost:11434/v1"
        ))
    })?;
    let is_whole = variables.url == AI.url;
    let path = match url.path().trim_end_matches('/') {
        "" => format!("/v1{COMPLETIONS}"),
        path if path.ends_with(COMPLETIONS) || path.ends_with(RESPONSES) || (is_whole && !path.ends_with("/v1")) => {
            path.to_owned()
        }
        path => format!("{path}{COMPLETIONS}"),
    };
    url.set_path(&path);
    Ok(url)
}
