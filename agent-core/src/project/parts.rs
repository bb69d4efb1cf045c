//! The parts of a project, as the rest of the program uses them.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;
use url::Url;

use crate::case::Step;
use crate::check::Check;
use crate::secret::{Secret, SecretFields};

/// The selected environment, after flags and variables.
#[derive(Clone)]
pub(crate) struct Target {
    pub name: Option<String>,
    /// May have a path prefix.
    pub base_url: Url,
    /// A base URL was given by flag, variable or file, as opposed to the default.
    pub explicit: bool,
    pub writes: bool,
    pub protected: bool,
    pub timeout: Duration,
    pub retries: usize,
    /// How many cases it can take at once.
    pub jobs: Option<usize>,
    pub identity: Option<String>,
    pub signer: Option<String>,
    pub headers: SecretFields,
    pub idempotency_header: String,
    pub connection: Connection,
    /// The environment's own; see [`Self::time_zone`].
    pub timezone: Option<jiff::tz::TimeZone>,
}

impl Target {
    /// Of `now()`, and of a time that has no offset. The machine's is looked up only when it is needed, since that
    /// takes longer than a request on loopback.
    pub(crate) fn time_zone(&self) -> jiff::tz::TimeZone {
        self.timezone.clone().unwrap_or_else(jiff::tz::TimeZone::system)
    }
}

/// How to reach a server; the target and the model each have their own.
#[derive(Clone, Default)]
pub(crate) struct Connection {
    /// A URL, which may hold a password.
    pub proxy: Option<Secret>,
    pub ca: Option<PathBuf>,
    pub client_cert: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
    /// The server's certificate is not checked.
    pub insecure: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Identity {
    pub headers: SecretFields,
    pub query: SecretFields,
    pub cookies: SecretFields,
    pub basic: Option<(String, Secret)>,
    /// Its captures are secret variables of `headers`, `query` and `cookies`; its cookies are kept.
    pub login: Option<Step>,
    pub oauth2: Option<OAuth2>,
    /// In place of the environment's.
    pub signer: Option<String>,
    /// Stated, or taken from `basic` or the log-in: `${identity.NAME.user}` and `${identity.NAME.password}`.
    pub user: Option<String>,
    pub password: Option<Secret>,
}

impl Identity {
    /// Its headers, query parameters and cookies, exposed.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        [&self.headers, &self.query, &self.cookies].into_iter().flat_map(SecretFields::expose)
    }
}

#[derive(Clone, Default)]
pub(crate) struct OAuth2 {
    /// A path on the target, or a whole URL: the one other origin that a project file can name.
    pub token_url: String,
    pub client_id: String,
    pub client_secret: Secret,
    pub scope: Option<String>,
    pub audience: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Rule {
    pub about: Vec<String>,
    pub check: Check,
    /// Uses `${expected}`.
    pub expecting: Option<Check>,
}

#[derive(Debug, Clone)]
pub(crate) enum LogSource {
    /// Globs, from the project's root.
    Files(Vec<String>),
    Command(Vec<String>),
}

#[derive(Debug, Clone)]
pub(crate) struct Query {
    pub database: String,
    pub sql: String,
    pub about: Option<String>,
    pub max_rows: usize,
    pub timeout: Duration,
}

#[derive(Debug, Clone)]
pub(crate) struct Command {
    pub run: Vec<String>,
    pub about: Option<String>,
    /// A glob, for tools that choose where their JUnit files go; otherwise `${junit}` in `run`.
    pub junit: Option<String>,
    pub timeout: Duration,
}
