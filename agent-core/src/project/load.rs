//! Finds the project file and joins it with the flags, the environment and the spec.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value};
use url::Url;

use super::AgentSettings;
use super::catalogue::{Catalogue, Declared, Mount};
use super::file::ProjectFile;
use super::policy::Policy;
use super::{Command, Identity, LogSource, Query, Rule, Service, Signer, Target, dotenv, origin, target};
use crate::case::ToolKind;
use crate::check::{Check, Envelope};
use crate::options::Settings;
use crate::secret::{Secret, hide_from_errors, is_secret_variable};
use crate::text;

pub(crate) const FILE_NAME: &str = "test-agent.toml";
const FILE_LIMIT: u64 = 1 << 20;
const BUILTIN_PROJECT: &str = include_str!("../../data/orders/test-agent.toml");
const BUILTIN_SPEC: &str = include_str!("../../data/orders/openapi.json");

/// Says why the steps of a plan may not run.
type Screen = fn(&Project, Vec<crate::case::Step>) -> Option<String>;

/// Strings that the user wrote stay templates (`${env.X}`), filled when used: an unset variable of an identity or
/// database that the run never uses is no error.
#[derive(Clone)]
pub(crate) struct Project {
    /// The project file, if any.
    pub file: Option<PathBuf>,
    /// Its folder, or the current one. Runs are kept in `root/.test-agent`.
    pub root: PathBuf,
    pub builtin: bool,
    /// One line that tells the model what the API is.
    pub about: Option<String>,
    pub target: Target,
    pub catalogue: Arc<Catalogue>,
    pub always: Vec<Check>,
    pub envelope: Option<Envelope>,
    /// Those beside the default one.
    pub services: IndexMap<String, Service>,
    pub signers: IndexMap<String, Signer>,
    pub identities: IndexMap<String, Identity>,
    pub rules: IndexMap<String, Rule>,
    pub words: IndexMap<String, Vec<String>>,
    pub logs: IndexMap<String, LogSource>,
    /// Name to URL.
    pub databases: IndexMap<String, Secret>,
    pub queries: IndexMap<String, Query>,
    pub commands: IndexMap<String, Command>,
    /// A faulty table stops only the scenarios that name it.
    pub agents: Arc<IndexMap<String, Result<AgentSettings, ProjectError>>>,
    /// `cases = [...]`: where the saved cases are; by default `root/cases`, else `root`.
    pub cases: Vec<PathBuf>,
    /// `[vars]`, the environment's `vars` and `--var`.
    pub vars: Map<String, Value>,
    /// The process environment over the `.env` file.
    pub environment: IndexMap<String, String>,
    pub warnings: Vec<String>,
    /// Set for a task that does not come from the user, but from a client of the MCP server.
    pub screen: Option<Screen>,
    pub(super) flows: Arc<super::flows::LazyFlows>,
    pub(super) policy: Policy,
    declared: Vec<Declared>,
    base_path: Option<String>,
    pending_spec: Option<Url>,
    text: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct ProjectError(pub(super) String);

impl From<text::TextError> for ProjectError {
    fn from(error: text::TextError) -> Self {
        Self(error.to_string())
    }
}

/// All that a project is made from, once it has been read.
#[derive(Default)]
pub(super) struct Sources {
    pub file: Option<PathBuf>,
    pub root: PathBuf,
    /// `None` for the built-in project.
    pub text: Option<String>,
    pub environment: IndexMap<String, String>,
    pub warnings: Vec<String>,
}

impl Sources {
    fn read(settings: &Settings) -> Result<Self, ProjectError> {
        let here = std::env::current_dir()
            .map_err(|error| ProjectError(format!("the current folder cannot be read: {error}")))?;
        let file = match &settings.config {
            Some(path) if path.is_dir() => Some(here.join(path).join(FILE_NAME)),
            Some(path) => Some(here.join(path)),
            None => here.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file()),
        };
        let root = file.as_deref().and_then(Path::parent).map_or(here, Path::to_owned);
        let text = match &file {
            Some(path) => Some(text::read(path, FILE_LIMIT)?),
            None => settings.spec.as_ref().map(|_| String::new()),
        };
        let (environment, warnings) = dotenv::environment(&root);
        Ok(Self { file, root, text, environment, warnings })
    }
}

impl Project {
    /// Reads the project file, and the spec when it is a file. A spec at a URL is left for [`Project::add_spec`].
    pub(crate) fn load(settings: &Settings) -> Result<Self, ProjectError> {
        Self::assemble(Sources::read(settings)?, settings, None)
    }

    /// The project in effect, but in place of the built-in one, one that is yet to be written in the current folder.
    pub(crate) fn load_or_blank(settings: &Settings) -> Result<Self, ProjectError> {
        let sources = Sources::read(settings)?;
        match sources.file {
            Some(_) => Self::assemble(sources, settings, None),
            None => Self::without_file(&Settings { env: None, ..settings.clone() }, &sources.root),
        }
    }

    /// What the flags and the environment alone describe, for a project that is yet to be written in `root`.
    pub(crate) fn without_file(settings: &Settings, root: &Path) -> Result<Self, ProjectError> {
        let (environment, warnings) = dotenv::environment(root);
        let sources = Sources { file: None, root: root.to_owned(), text: Some(String::new()), environment, warnings };
        Self::assemble(sources, settings, None)
    }

    /// This project, as it would be with `tables` at the end of its file.
    pub(crate) fn with_tables(&self, tables: &str, settings: &Settings) -> Result<Self, ProjectError> {
        let (file, root, environment) = (self.file.clone(), self.root.clone(), self.environment.clone());
        let text = Some(format!("{}\n{tables}", self.text));
        Self::assemble(Sources { file, root, text, environment, warnings: Vec::new() }, settings, None)
    }

    pub(super) fn assemble(sources: Sources, settings: &Settings, spec: Option<&str>) -> Result<Self, ProjectError> {
        let Sources { file: path, root, text, environment, mut warnings } = sources;
        let variables = environment.iter().chain(settings.vars.iter().map(|(name, value)| (name, value)));
        variables.filter(|(name, _)| is_secret_variable(name)).for_each(|(_, value)| hide_from_errors(value));
        let builtin = text.is_none();
        let text = text.unwrap_or_else(|| BUILTIN_PROJECT.to_owned());
        let file = ProjectFile::parse(&text, &label(path.as_deref()))?;
        let selection = target::select(&file, settings, &environment, &root)?;
        warnings.extend(selection.warning);
        let warnings =
            warnings.iter().map(|warning| settings.lang.unwrap_or_default().translate_error(warning)).collect();

        let mut vars = file.vars;
        vars.extend(selection.vars);
        vars.extend(settings.vars.iter().map(|(name, value)| (name.clone(), typed(value))));
        let mut project = Self {
            file: path,
            cases: case_folders(&root, &file.cases),
            root,
            builtin,
            about: file.about,
            target: selection.target,
            catalogue: Arc::default(),
            always: file.always,
            envelope: file.envelope,
            services: selection.services,
            signers: file.signers,
            identities: file.identities,
            rules: file.rules,
            words: file.words,
            logs: file.logs,
            databases: file.databases,
            queries: file.queries,
            commands: file.commands,
            agents: Arc::new(file.agents),
            vars,
            environment,
            warnings,
            screen: None,
            flows: Arc::default(),
            policy: selection.policy,
            declared: file.operations,
            base_path: file.base_path,
            pending_spec: None,
            text,
        };
        match (spec.or(builtin.then_some(BUILTIN_SPEC)), &settings.spec, &file.spec) {
            (Some(text), ..) => project.add_spec(text)?,
            (None, Some(place), _) => project.open_spec(place, Path::new(""), &selection.known)?,
            (None, None, Some(place)) => project.open_spec(place, &project.root.clone(), &selection.known)?,
            (None, None, None) => project.adopt(Catalogue::default())?,
        }
        project.open_service_specs()?;
        Ok(project)
    }

    fn open_spec(&mut self, place: &str, folder: &Path, known: &[Url]) -> Result<(), ProjectError> {
        self.pending_spec = origin::spec_url(place, &self.target.base_url, known)?;
        if self.pending_spec.is_some() {
            return Ok(());
        }
        self.adopt(read_spec(place, folder, &self.mount())?)
    }

    /// The spec's URL on the target's origin, while it is still to be fetched.
    pub(crate) fn spec_url(&self) -> Option<Url> {
        self.pending_spec.clone()
    }

    pub(crate) fn add_spec(&mut self, text: &str) -> Result<(), ProjectError> {
        let name = self.pending_spec.take().map_or_else(|| "the spec".to_owned(), |url| origin::without_query(&url));
        self.adopt(Catalogue::from_text(text, &name, &self.mount()).map_err(|error| ProjectError(error.to_string()))?)
    }

    fn mount(&self) -> Mount<'_> {
        Mount { base_url: &self.target.base_url, base_path: self.base_path.as_deref() }
    }

    fn adopt(&mut self, mut catalogue: Catalogue) -> Result<(), ProjectError> {
        self.declare(None, &mut catalogue)?;
        self.services.iter().for_each(|(name, service)| catalogue.join(name, &service.catalogue));
        catalogue.learn_words(&self.words);
        catalogue.prefixes().iter().for_each(|prefix| self.policy.add_spec_prefix(prefix));
        self.catalogue = Arc::new(catalogue);
        Ok(())
    }

    /// Adds the service's `[operation.NAME]` tables to its catalogue.
    pub(super) fn declare(&self, service: Option<&str>, catalogue: &mut Catalogue) -> Result<(), ProjectError> {
        let label = label(self.file.as_deref());
        let problems: Vec<String> = (self.declared.iter())
            .filter(|declared| declared.service.as_deref() == service)
            .filter_map(|declared| {
                let problem = catalogue.declare(declared, &self.vars).err()?;
                Some(format!("{label}:{}: {problem}", declared.line))
            })
            .collect();
        if problems.is_empty() { Ok(()) } else { Err(ProjectError(problems.join("\n"))) }
    }

    /// The names that a step of this kind may use.
    pub(crate) fn tool_names(&self, kind: ToolKind) -> Vec<&String> {
        match kind {
            ToolKind::Db => self.queries.keys().collect(),
            ToolKind::Command => self.commands.keys().collect(),
            ToolKind::Logs => self.logs.keys().collect(),
        }
    }

    /// `text` with its `${env.X}` filled in.
    pub(crate) fn fill(&self, text: &str) -> Result<String, super::FillError> {
        dotenv::fill(text, &self.environment)
    }

    /// The built-in project's operations say nothing of the other routes that a server may have.
    pub(crate) fn knows_its_routes(&self) -> bool {
        !self.builtin && !self.catalogue.operations.is_empty()
    }

    /// `root/.test-agent`, made on demand with a `.gitignore` of its own.
    pub(crate) fn state_dir(&self) -> std::io::Result<PathBuf> {
        let folder = self.root.join(".test-agent");
        let ignore = folder.join(".gitignore");
        if !ignore.exists() {
            std::fs::create_dir_all(&folder)?;
            std::fs::write(ignore, "*\n")?;
        }
        Ok(folder)
    }

    /// Changes when the project file, the spec or the variables do.
    pub(crate) fn fingerprint(&self) -> String {
        let vars = Value::Object(self.vars.clone()).to_string();
        let own = [&self.text, &vars, self.catalogue.prefix(), self.target.name.as_deref().unwrap_or_default()];
        text::digest(&own.into_iter().chain(self.catalogue.texts()).collect::<Vec<_>>())
    }

    /// For tests: a project file's text with a spec's text, or with neither the built-in project.
    #[cfg(test)]
    pub(crate) fn for_test(toml: Option<&str>, spec: Option<&str>) -> Self {
        let text = toml.or(spec.map(|_| "")).map(str::to_owned);
        let sources = Sources { text, root: std::env::temp_dir(), ..Sources::default() };
        Self::assemble(sources, &Settings::default(), spec).unwrap()
    }
}

/// A spec that is a file, found from `folder`.
pub(super) fn read_spec(place: &str, folder: &Path, mount: &Mount<'_>) -> Result<Catalogue, ProjectError> {
    let path = folder.join(place);
    if place.starts_with('/') && !path.exists() {
        return Err(ProjectError(format!(
            "the spec {place} does not exist. If the target serves it, give its URL, or '{}{place}'",
            origin::BASE_URL
        )));
    }
    Catalogue::from_file(&path, mount).map_err(|error| ProjectError(error.to_string()))
}

/// The project file as messages name it: from the current folder, where it is below that.
fn label(file: Option<&Path>) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    file.map_or_else(|| FILE_NAME.to_owned(), |path| path.strip_prefix(&here).unwrap_or(path).display().to_string())
}

fn case_folders(root: &Path, listed: &[String]) -> Vec<PathBuf> {
    if listed.is_empty() {
        let usual = root.join("cases");
        return vec![if usual.is_dir() { usual } else { root.to_owned() }];
    }
    listed.iter().map(|folder| root.join(folder)).collect()
}

/// A `--var` is a number or a boolean only when nothing of its spelling is lost that way.
fn typed(text: &str) -> Value {
    match serde_json::from_str::<Value>(text) {
        Ok(value @ (Value::Number(_) | Value::Bool(_))) if !looks_like_hash(text) && text.trim() == text => value,
        _ => Value::String(text.to_owned()),
    }
}

/// `1234e56` is a valid JSON number, and far more often a short commit hash.
fn looks_like_hash(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit()) && text.contains(['e', 'E']) && !text.contains(['.', '+', '-'])
}
