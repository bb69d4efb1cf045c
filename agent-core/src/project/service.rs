//! The services of a project. Wherever one is named by an `Option`, `None` is the default one, at the `base_url`.

use std::sync::Arc;

use url::Url;

use super::catalogue::Catalogue;
use super::policy::{Access, Policy};
use super::{Operation, Project};
use crate::case::Request;
use crate::check::Envelope;
use crate::text;

/// A service beside the default one, in the selected environment.
#[derive(Clone)]
pub(crate) struct Service {
    pub about: Option<String>,
    /// Only a run that uses the service needs it.
    pub base_url: Result<Url, ServiceError>,
    pub envelope: Option<Envelope>,
    /// That envelope, or the lack of one, is not the project's.
    pub own_envelope: bool,
    pub(super) policy: Policy,
    pub(super) spec: Option<String>,
    pub(super) base_path: Option<String>,
    /// Its URLs in all the project's environments.
    pub(super) known: Vec<Url>,
    pub(super) pending_spec: Option<Url>,
    /// Its own operations, which the project's catalogue has too.
    pub(super) catalogue: Arc<Catalogue>,
}

/// Why no request can go to a service.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum ServiceError {
    #[error("the project has no service `{name}`; {hint}")]
    Unknown { name: String, hint: String },
    #[error("the service `{name}` has no URL here; add `services = {{ {name} = \"http://…\" }}` to [env.{env}]")]
    NoUrl { name: String, env: String },
    #[error("the service `{name}` has no URL here, since no environment is selected; choose one with --env")]
    NoEnvironment { name: String },
    #[error("`services.{name}` of [env.{env}]: {why}")]
    BadUrl { name: String, env: String, why: String },
}

impl Service {
    /// What its spec calls it.
    pub(crate) fn title(&self) -> &str {
        &self.catalogue.title
    }

    pub(crate) fn is_protected(&self) -> bool {
        self.policy.protected
    }
}

impl Project {
    pub(crate) fn base_url(&self, service: Option<&str>) -> Result<&Url, ServiceError> {
        let Some(name) = service else { return Ok(&self.target.base_url) };
        let service = self.services.get(name).ok_or_else(|| self.unknown_service(name))?;
        service.base_url.as_ref().map_err(ServiceError::clone)
    }

    fn unknown_service(&self, name: &str) -> ServiceError {
        let names: Vec<&str> = self.services.keys().map(String::as_str).collect();
        let hint = match text::nearest(name, names.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None if names.is_empty() => "give its URL in the `services` of an [env.NAME]".to_owned(),
            None => format!("it has {}", names.join(", ")),
        };
        ServiceError::Unknown { name: name.to_owned(), hint }
    }

    /// Each service that has a URL, the default one first.
    pub(crate) fn base_urls(&self) -> impl Iterator<Item = (Option<&str>, &Url)> {
        let named = self.services.iter().filter_map(|(name, own)| Some((Some(&**name), own.base_url.as_ref().ok()?)));
        std::iter::once((None, &self.target.base_url)).chain(named)
    }

    /// The service that `url` belongs to, if it is on a configured origin. Behind a gateway several share an origin:
    /// then the longest base path decides, and among equals the `preferred` one, or else the first.
    pub(crate) fn service_at(&self, url: &Url, preferred: Option<&str>) -> Option<Option<&str>> {
        let is_plain = url.username().is_empty() && url.password().is_none();
        let here = self.base_urls().filter(|(_, base)| {
            is_plain && (url.scheme(), url.host(), url.port()) == (base.scheme(), base.host(), base.port())
        });
        let rank = |(name, base): &(Option<&str>, &Url)| {
            (below(base, url.path()).map_or(usize::MAX, str::len), *name != preferred)
        };
        here.min_by_key(rank).map(|(name, _)| name)
    }

    /// The path of `url` as cases and the catalogue write it: below the service's base URL.
    pub(crate) fn path_on<'a>(&self, service: Option<&str>, url: &'a Url) -> &'a str {
        let rest = self.base_url(service).ok().and_then(|base| below(base, url.path()));
        rest.map_or(url.path(), |path| if path.is_empty() { "/" } else { path })
    }

    pub(crate) fn envelope_of(&self, service: Option<&str>) -> Option<&Envelope> {
        service.and_then(|name| self.services.get(name)).map_or(&self.envelope, |own| &own.envelope).as_ref()
    }

    /// `path` is as in a case: below the service's base URL, perhaps percent-encoded.
    pub(crate) fn access_on(&self, service: Option<&str>, method: impl AsRef<str>, path: &str) -> Access {
        self.policy_of(service).access(method.as_ref(), path)
    }

    pub(crate) fn access_of(&self, request: &Request) -> Access {
        self.access_on(request.service.as_deref(), &request.method, request.path())
    }

    pub(crate) fn access_to(&self, operation: &Operation) -> Access {
        self.access_on(operation.service.as_deref(), &operation.method, &operation.path)
    }

    /// Whether `allow` or `deny` rules the operation out, whatever is permitted of writes.
    pub(crate) fn excludes(&self, operation: &Operation) -> bool {
        self.policy_of(operation.service.as_deref()).refusal(operation.method.as_str(), &operation.path).is_some()
    }

    fn policy_of(&self, service: Option<&str>) -> &Policy {
        service.and_then(|name| self.services.get(name)).map_or(&self.policy, |own| &own.policy)
    }
}

/// What follows the base URL's own path in `path`, if it lies below it.
pub(crate) fn below<'a>(base: &Url, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(base.path().trim_end_matches('/')).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
}
