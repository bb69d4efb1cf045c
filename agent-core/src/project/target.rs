//! Selects the environment: a flag beats a variable, which beats the project file.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Map, Value};
use url::Url;

use super::dotenv::{self, Environment};
use super::file::{Env, ProjectFile, ServiceTable};
use super::origin::{may_be_same_server, parse_base_url};
use super::policy::Policy;
use super::service::ServiceError;
use super::{Connection, ProjectError, Service, Target};
use crate::options::Settings;
use crate::secret::Secret;
use crate::text;

const BASE_URL_VARIABLE: &str = "TEST_API_BASE_URL";
const DEFAULT_BASE_URL: &str = "http://127.0.0.1:8000";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const DEFAULT_RETRIES: usize = 2;

pub(super) struct Selection {
    pub target: Target,
    pub policy: Policy,
    pub services: IndexMap<String, Service>,
    pub vars: Map<String, Value>,
    /// The base URLs of all the project's environments.
    pub known: Vec<Url>,
    pub warning: Option<String>,
}

pub(super) fn select(
    file: &ProjectFile,
    settings: &Settings,
    environment: &Environment,
    root: &Path,
) -> Result<Selection, ProjectError> {
    let given = given_base_url(settings, environment)?;
    // An environment that is not in use may lack its variables.
    let located: Vec<(&Env, Url)> =
        file.envs.values().filter_map(|env| Some((env, own_base_url(env, environment).ok()?))).collect();
    let unnamed = Env::default();
    let chosen = choose(file, settings, given.as_ref(), &located)?;
    let env = chosen.unwrap_or(&unnamed);
    let own = own_base_url(env, environment);
    let at_home = given.as_ref().is_none_or(|given| own.as_ref().is_ok_and(|own| own.origin() == given.origin()));
    let base_url = given.clone().map_or(own, Ok)?;

    let servers = Servers::of(file, &located, environment);
    let writes = settings.allow_writes || (env.writes && at_home);
    let policy = servers.policy(env, None, &base_url, at_home, writes);
    let protected = policy.protected;
    let service = |(name, table): (&String, &ServiceTable)| {
        let base_url = chosen.ok_or_else(|| ServiceError::NoEnvironment { name: name.clone() });
        let base_url = base_url.and_then(|env| service_url(env, name, environment));
        // What makes the default service read-only makes the whole environment so.
        let mut own =
            base_url.as_ref().map_or(policy.clone(), |url| servers.policy(env, Some(name), url, true, writes));
        own.protected |= protected;
        let service = Service {
            about: table.about.clone(),
            base_url,
            envelope: table.envelope.clone().unwrap_or_else(|| file.envelope.clone()),
            own_envelope: table.envelope.is_some(),
            policy: own,
            spec: table.spec.clone(),
            base_path: table.base_path.clone(),
            known: servers.urls(Some(name)),
            pending_spec: None,
            catalogue: Arc::default(),
        };
        (name.clone(), service)
    };
    let services = file.services.iter().map(service).collect();

    let warning = (settings.env.is_some() && settings.base_url.is_none() && !at_home && env.base_url.is_some())
        .then(|| format!("{BASE_URL_VARIABLE} is set, and replaces the base URL of [env.{}]", env.name));
    let target = Target {
        name: chosen.map(|env| env.name.clone()),
        explicit: given.is_some() || env.base_url.is_some(),
        base_url,
        writes: !protected && writes,
        protected,
        timeout: env.timeout.unwrap_or(DEFAULT_TIMEOUT),
        retries: env.retries.unwrap_or(DEFAULT_RETRIES),
        jobs: env.jobs,
        identity: env.identity.clone(),
        signer: env.signer.clone(),
        headers: env.headers.clone().into(),
        idempotency_header: env.idempotency_header.clone().unwrap_or_else(|| "Idempotency-Key".to_owned()),
        connection: connection(env, environment, root)?,
        timezone: env.timezone.clone(),
    };
    Ok(Selection { target, policy, services, vars: env.vars.clone(), known: servers.urls(None), warning })
}

/// Every base URL of every environment, with the name of its service.
struct Servers<'a> {
    file: &'a ProjectFile,
    all: Vec<(&'a Env, Option<&'a str>, Url)>,
}

impl<'a> Servers<'a> {
    fn of(file: &'a ProjectFile, located: &[(&'a Env, Url)], environment: &Environment) -> Self {
        let mut all: Vec<_> = located.iter().map(|(env, url)| (*env, None, url.clone())).collect();
        for env in file.envs.values() {
            let located = |name: &'a String| Some((env, Some(&**name), service_url(env, name, environment).ok()?));
            all.extend(env.services.keys().filter_map(located));
        }
        Self { file, all }
    }

    fn urls(&self, service: Option<&str>) -> Vec<Url> {
        self.all.iter().filter(|(_, name, _)| *name == service).map(|(.., url)| url.clone()).collect()
    }

    /// The rules for `service` of `env`, when it is reached at `url`. `at_home` if that is where `env` has it.
    fn policy(&self, env: &Env, service: Option<&str>, url: &Url, at_home: bool, writes: bool) -> Policy {
        let here = || self.all.iter().filter(|(.., other)| may_be_same_server(other, url));
        let mut policy = Policy::at(url);
        policy.protected = env.protected || here().any(|(other, ..)| other.protected);
        policy.writes = writes;
        policy.safe.clone_from(&self.file.safe);
        // Reaching another environment's server by its URL does not shed that environment's lists.
        let others = || here().filter(|_| !at_home);
        for ruling in others().map(|(other, ..)| *other).chain([env]) {
            policy.deny.extend(ruling.deny.iter().cloned());
            policy.allow.extend(ruling.allow.clone());
        }
        let own = self.all.iter().filter(|(other, name, _)| other.name == env.name && *name == service);
        others().chain(own).for_each(|(.., url)| policy.add_prefix(url.path()));
        policy
    }
}

fn service_url(env: &Env, name: &str, environment: &Environment) -> Result<Url, ServiceError> {
    let written = env.services.get(name);
    let written = written.ok_or_else(|| ServiceError::NoUrl { name: name.to_owned(), env: env.name.clone() })?;
    let bad = |why: String| ServiceError::BadUrl { name: name.to_owned(), env: env.name.clone(), why };
    let text = dotenv::fill(written, environment).map_err(|why| bad(why.to_string()))?;
    parse_base_url(&text).map_err(|why| bad(format!("it {why}")))
}

fn given_base_url(settings: &Settings, environment: &Environment) -> Result<Option<Url>, ProjectError> {
    let variable = environment.get(BASE_URL_VARIABLE).filter(|text| !text.trim().is_empty());
    let given = (settings.base_url.as_ref().map(|text| ("--base-url", text)))
        .or(variable.map(|text| (BASE_URL_VARIABLE, text)));
    given.map(|(source, text)| parse_base_url(text).map_err(|why| ProjectError(format!("{source} {why}")))).transpose()
}

fn own_base_url(env: &Env, environment: &Environment) -> Result<Url, ProjectError> {
    let text = filled(env, "base_url", env.base_url.as_deref().unwrap_or(DEFAULT_BASE_URL), environment)?;
    parse_base_url(&text).map_err(|why| ProjectError(format!("`base_url` of [env.{}] {why}", env.name)))
}

fn filled(env: &Env, key: &str, text: &str, environment: &Environment) -> Result<String, ProjectError> {
    dotenv::fill(text, environment).map_err(|why| ProjectError(format!("`{key}` of [env.{}]: {why}", env.name)))
}

fn choose<'a>(
    file: &'a ProjectFile,
    settings: &Settings,
    given: Option<&Url>,
    located: &[(&'a Env, Url)],
) -> Result<Option<&'a Env>, ProjectError> {
    let names = || file.envs.keys().map(String::as_str);
    let listed = || names().collect::<Vec<_>>().join(", ");
    if let Some(name) = settings.env.as_ref().or(file.default_env.as_ref()) {
        return file.envs.get(name).map(Some).ok_or_else(|| {
            let hint = match text::nearest(name, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if file.envs.is_empty() => format!("add [env.{name}] to test-agent.toml"),
                None => format!("the project has: {}", listed()),
            };
            ProjectError(format!("there is no environment `{name}`; {hint}"))
        });
    }
    match given {
        _ if file.envs.len() <= 1 => Ok(file.envs.values().next()),
        Some(given) => Ok(located.iter().find(|(_, url)| url.origin() == given.origin()).map(|(env, _)| *env)),
        None => Err(ProjectError(format!("choose an environment with --env or `default_env`: {}", listed()))),
    }
}

fn connection(env: &Env, environment: &Environment, root: &Path) -> Result<Connection, ProjectError> {
    let setting =
        |key, text: &Option<String>| text.as_ref().map(|text| filled(env, key, text, environment)).transpose();
    let file = |key, text| Ok::<_, ProjectError>(setting(key, text)?.map(|path| root.join(path)));
    Ok(Connection {
        proxy: setting("proxy", &env.proxy)?.filter(|proxy| !proxy.is_empty()).map(Secret::new),
        ca: file("ca", &env.ca)?,
        client_cert: file("client_cert", &env.client_cert)?,
        client_key: file("client_key", &env.client_key)?,
        insecure: env.insecure,
    })
}
