//! Configuration and the catalogue of operations, as data.

use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Map, Value};
use url::Url;

use crate::api::Settings;
use crate::case::Step;
use crate::check::Check;

/// Strings that the user wrote stay templates (`${env.X}`), filled when used: an unset variable of an identity or
/// database that the run never uses is no error.
pub(crate) struct Project {
    /// The project file, if any.
    pub file: Option<PathBuf>,
    /// Its folder, or the current one. Runs are kept in `root/.test-agent`.
    pub root: PathBuf,
    pub builtin: bool,
    pub target: Target,
    pub catalogue: Catalogue,
    pub always: Vec<Check>,
    pub identities: IndexMap<String, Identity>,
    pub rules: IndexMap<String, Rule>,
    pub words: IndexMap<String, Vec<String>>,
    pub logs: IndexMap<String, LogSource>,
    /// Name to URL.
    pub databases: IndexMap<String, String>,
    pub queries: IndexMap<String, Query>,
    pub commands: IndexMap<String, Command>,
    /// `[agent.*]` as written; the scenario module reads it.
    pub agents: Map<String, Value>,
    /// `cases = [...]`: where the saved cases are; by default `root/cases`, else `root`.
    pub cases: Vec<PathBuf>,
    /// `[vars]`, the environment's `vars` and `--var`.
    pub vars: Map<String, Value>,
    /// The process environment over the `.env` file.
    pub environment: IndexMap<String, String>,
    pub warnings: Vec<String>,
}

/// The selected environment, after flags and variables.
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
    pub identity: Option<String>,
    pub headers: Map<String, Value>,
    pub idempotency_header: String,
    pub connection: Connection,
}

/// How to reach a server; the target and the model each have their own.
#[derive(Debug, Clone, Default)]
pub(crate) struct Connection {
    pub proxy: Option<String>,
    pub ca: Option<PathBuf>,
    pub client_cert: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Identity {
    pub headers: Map<String, Value>,
    pub query: Map<String, Value>,
    pub cookies: Map<String, Value>,
    pub basic: Option<(String, String)>,
    /// Its captures are secret variables of `headers`, `query` and `cookies`; its cookies are kept.
    pub login: Option<Step>,
    pub oauth2: Option<OAuth2>,
    /// Stated, or taken from `basic` or the log-in: `${identity.NAME.user}` and `${identity.NAME.password}`.
    pub user: Option<String>,
    pub password: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct OAuth2 {
    /// A path on the target, or a whole URL: the one other origin that a project file can name.
    pub token_url: String,
    pub client_id: String,
    pub client_secret: String,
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

/// What the policy says of a request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Access {
    /// Safe to send, and to send again.
    Read,
    Write,
    /// A write that `--allow-writes`, `writes = true` or the user's yes would allow.
    NeedsPermission,
    /// With the reason.
    Denied(String),
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct ProjectError(String);

impl Project {
    /// Reads the project file, and the spec when it is a file. A spec at a URL is left for [`Project::add_spec`].
    pub(crate) fn load(settings: &Settings) -> Result<Self, ProjectError> {
        todo!()
    }

    /// The spec's URL on the target's origin, while it is still to be fetched.
    pub(crate) fn spec_url(&self) -> Option<Url> {
        todo!()
    }

    pub(crate) fn add_spec(&mut self, text: &str) -> Result<(), ProjectError> {
        todo!()
    }

    /// `path` is as in a case: below the base URL, without a query, perhaps percent-encoded.
    pub(crate) fn access(&self, method: &str, path: &str) -> Access {
        todo!()
    }

    /// `root/.test-agent`, made on demand with a `.gitignore` of its own.
    pub(crate) fn state_dir(&self) -> std::io::Result<PathBuf> {
        todo!()
    }

    /// Changes when the project file, the spec or the variables do.
    pub(crate) fn fingerprint(&self) -> String {
        todo!()
    }

    /// For tests: a project file's text with a spec's text, or with neither the built-in project.
    #[cfg(test)]
    pub(crate) fn for_test(toml: Option<&str>, spec: Option<&str>) -> Self {
        todo!()
    }
}

#[derive(Default)]
pub(crate) struct Catalogue {
    pub title: String,
    pub operations: Vec<Operation>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Operation {
    /// Unique, and fit to be a tool's name (`^[a-zA-Z][a-zA-Z0-9_-]{2,63}$`): the `operationId` where that fits.
    pub id: String,
    pub method: String,
    /// Below the base URL, as a case writes it, so with the spec's base path unless the base URL already ends in it.
    pub path: String,
    pub summary: String,
    pub description: String,
    pub tags: Vec<String>,
    pub deprecated: bool,
    pub parameters: Vec<Parameter>,
    /// Swagger's `body` and `formData` parameters become this.
    pub body: Option<RequestBody>,
    pub responses: Vec<Response>,
    /// It cannot be called without credentials.
    pub secured: bool,
    /// Path parameters are variables here.
    pub always: Vec<Check>,
}

#[derive(Debug, Clone)]
pub(crate) struct Parameter {
    pub name: String,
    pub place: Place,
    pub required: bool,
    pub description: String,
    pub schema: Value,
    pub example: Option<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Path,
    Query,
    Header,
    Cookie,
}

#[derive(Debug, Clone)]
pub(crate) struct RequestBody {
    pub content_type: String,
    pub required: bool,
    pub schema: Value,
    pub example: Option<Value>,
}

#[derive(Debug, Clone)]
pub(crate) struct Response {
    /// `200`, `4XX` or `default`.
    pub status: String,
    pub description: String,
    pub schema: Option<Value>,
}

/// One node of a schema, flattened.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Field {
    /// As in `ShapeField`: `$.data.items[*].id`.
    pub path: String,
    /// The last name of the path.
    pub name: String,
    /// A `json::type_name` (integers are `number`), or empty when unknown.
    pub kind: String,
    pub description: String,
    pub required: bool,
    /// Its `enum`.
    pub values: Vec<Value>,
}

impl Catalogue {
    pub(crate) fn get(&self, id: &str) -> Option<&Operation> {
        todo!()
    }

    /// The most specific operation for a concrete path (a `${variable}` segment matches any parameter), with the
    /// decoded values of its path parameters.
    pub(crate) fn find(&self, method: &str, path: &str) -> Option<(&Operation, Map<String, Value>)> {
        todo!()
    }

    /// Best first. Chinese words find English operations, and the other way round.
    pub(crate) fn search(&self, words: &str, limit: usize) -> Vec<&Operation> {
        todo!()
    }

    /// One level of a schema as JSON Schema: `$ref` followed, `allOf` merged. A dangling `$ref` is `{}`.
    pub(crate) fn resolve<'a>(&'a self, schema: &'a Value) -> std::borrow::Cow<'a, Value> {
        todo!()
    }

    /// Containers too, in document order; bounded on recursive schemas, shallow fields kept first.
    pub(crate) fn fields(&self, schema: &Value) -> Vec<Field> {
        todo!()
    }

    /// The fields of the operation's 2xx responses.
    pub(crate) fn response_fields(&self, operation: &Operation) -> Vec<Field> {
        todo!()
    }

    /// How `body` departs from the schema for `status`, or why there is no schema. Validators are built once.
    pub(crate) fn violations(&self, operation: &Operation, status: u16, body: &Value) -> Result<Vec<String>, String> {
        todo!()
    }
}
