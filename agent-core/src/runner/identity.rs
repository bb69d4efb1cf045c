//! Who a request is sent as.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::header::HeaderMap;
use serde_json::{Map, Value};

use super::context::Context;
use super::login::Authenticator;
use super::request::{fill_headers, fill_pairs};
use super::secrets::{self, is_ordinary_header};
use super::variables::{CaseState, Lookup};
use crate::case::As;
use crate::outcome::{ErrorKind, StepError};
use crate::project::{Identity, Project};
use crate::secret::{Secret, SecretFields, is_secret_name};
use crate::template::{self, TemplateError, Variables};
use crate::tools::http::Jar;

pub(super) const ANONYMOUS: &str = "anonymous";
pub(super) const INVALID: &str = "invalid";
/// No identity was named, so the environment's headers go as they are. `anonymous` drops the credentials among them.
pub(super) const UNNAMED: &str = "";
/// Made up, so that no real account is locked by the failed attempts.
const WRONG: &str = "invalid-credential";

/// What an identity adds to a request, with the environment's headers.
#[derive(Default)]
pub(super) struct Credentials {
    headers: HeaderMap,
    query: Vec<(String, String)>,
    fresh: Fresh,
    /// What the log-in captured, which a signer may use too.
    pub granted: Map<String, Value>,
    pub cookies: Jar,
    /// They were had by logging in, so they can expire and be had again.
    pub renewable: bool,
    pub expires: Option<SystemTime>,
    /// They hold a header or a parameter that says who is calling.
    pub identifying: bool,
}

/// The headers and parameters that read the clock or draw a value, as templates, with the variables that they use.
#[derive(Default)]
struct Fresh {
    headers: Map<String, Value>,
    query: Map<String, Value>,
    variables: Map<String, Value>,
}

impl Credentials {
    /// The headers and the query for one request.
    pub(super) fn for_request(&self, context: &Context) -> Result<(HeaderMap, Vec<(String, String)>), TemplateError> {
        let Fresh { headers: fresh_headers, query: fresh_query, variables } = &self.fresh;
        let lookup = Lookup { locals: Some(variables), ..Lookup::of_project(context.project(), context.redactor()) };
        let (mut headers, mut query) = (self.headers.clone(), self.query.clone());
        fill_headers(fresh_headers, &lookup, &mut headers)?;
        query.extend(fill_pairs(fresh_query, &lookup)?);
        Ok((headers, query))
    }
}

/// One identity in one case.
#[derive(Clone, Default)]
pub(super) struct Session {
    pub name: String,
    pub credentials: Arc<Credentials>,
    pub jar: Jar,
}

impl Session {
    pub(super) fn adopt(&mut self, credentials: Arc<Credentials>) {
        if !Arc::ptr_eq(&self.credentials, &credentials) {
            self.jar.absorb(&credentials.cookies);
            self.credentials = credentials;
        }
    }
}

/// The name of the identity in force, unless it is given inline.
pub(super) fn name_of<'a>(who: Option<&'a As>, project: &'a Project) -> Option<&'a str> {
    match who {
        None => Some(project.target.identity.as_deref().unwrap_or(UNNAMED)),
        Some(As::Named(name)) => Some(name),
        Some(_) => None,
    }
}

impl Authenticator<'_> {
    /// The place in `state.sessions` of the step's identity, which has logged in if it must.
    pub(super) async fn session(
        &self,
        who: Option<&As>,
        state: &mut CaseState,
        locals: &Map<String, Value>,
    ) -> Result<usize, StepError> {
        let who = who.or(state.identity.as_ref());
        let (name, credentials) = match name_of(who, self.context.project()) {
            Some(name) => (Cow::Borrowed(name), self.credentials(name, None).await?),
            None => {
                let lookup = state.lookup(self.context.project(), self.context.redactor(), locals);
                let credentials =
                    inline(self.context, who, &lookup).map_err(|error| self.context.unbuildable(&error))?;
                (format!("{:?}", credentials.headers).into(), Arc::new(credentials))
            }
        };
        let known = state.sessions.iter().position(|session| session.name == name);
        let place = known.unwrap_or(state.sessions.len());
        if known.is_none() {
            state.sessions.push(Session { name: name.into_owned(), ..Session::default() });
        }
        state.sessions.get_mut(place).into_iter().for_each(|session| session.adopt(credentials.clone()));
        Ok(place)
    }

    /// The credentials of an identity of the project, `anonymous` or `invalid`, logging in where that is needed.
    pub(super) async fn obtain(&self, name: &str) -> Result<Credentials, StepError> {
        let project = self.context.project();
        let unusable = |cause: &dyn std::fmt::Display| {
            self.context.fault(ErrorKind::Login, "identity", &[("identity", &name), ("cause", cause)])
        };
        let lookup = Lookup::of_project(project, self.context.redactor());
        let filled = match (project.identities.get(name), name) {
            (Some(identity), _) if identity.login.is_some() || identity.oauth2.is_some() => {
                return Box::pin(self.log_in(name, identity)).await;
            }
            (Some(identity), _) => fill_identity(self.context, identity, true, &lookup),
            (None, ANONYMOUS) => fill_identity(self.context, &Identity::default(), false, &lookup),
            (None, INVALID) => fill_identity(self.context, &invalid_identity(project), false, &lookup),
            (None, UNNAMED) => fill_identity(self.context, &Identity::default(), true, &lookup),
            (None, _) => return Err(unusable(&"the project has no such identity")),
        };
        filled.map_err(|error| unusable(&error))
    }
}

fn inline(context: &Context, who: Option<&As>, variables: &dyn Variables) -> Result<Credentials, TemplateError> {
    let mut identity = Identity::default();
    match who {
        Some(As::Bearer(token)) => identity.headers = bearer(token).into(),
        Some(As::Basic { user, password }) => identity.basic = Some((user.clone(), Secret::new(password))),
        Some(As::Headers(headers)) => identity.headers = headers.clone().into(),
        Some(As::Named(_)) | None => {}
    }
    // An inline password is often a deliberately wrong one, and a word that should stay readable.
    for value in identity.headers.expose().values().filter_map(|value| template::fill_value(value, variables).ok()) {
        secrets::learn_after_scheme(&template::as_text(value), context.redactor());
    }
    fill_identity(context, &identity, true, variables)
}

/// With `trusted`, the environment's own credentials go along.
pub(super) fn fill_identity(
    context: &Context,
    identity: &Identity,
    trusted: bool,
    variables: &dyn Variables,
) -> Result<Credentials, TemplateError> {
    let mut own = Map::new();
    if let Some((user, password)) = &identity.basic {
        let (user, password) =
            (template::fill_text(user, variables)?, template::fill_text(password.expose(), variables)?);
        context.redactor().learn_if_distinctive(&password);
        own = basic(context, &user, &password);
    }
    own.extend(identity.headers.expose().clone());
    let is_kept =
        |name: &String| (trusted || !is_secret_name(name)) && !own.keys().any(|it| it.eq_ignore_ascii_case(name));
    let shared = context.project().target.headers.expose().iter().filter(|(name, _)| is_kept(name));
    let (fresh_headers, headers) = by_freshness(shared.chain(&own));
    let (fresh_query, query) = by_freshness(identity.query.expose().iter());
    let mut fresh = Fresh { headers: fresh_headers, query: fresh_query, variables: Map::new() };
    for value in fresh.headers.values().chain(fresh.query.values()) {
        for name in template::names_in(value)? {
            fresh.variables.insert(name.clone(), template::look_up(&name, variables)?);
        }
    }
    let mut credentials = Credentials { query: fill_pairs(&query, variables)?, fresh, ..Credentials::default() };
    fill_headers(&headers, variables, &mut credentials.headers)?;
    for (name, value) in fill_pairs(identity.cookies.expose(), variables)? {
        credentials.cookies.set(name, value);
    }
    credentials.identifying = !identity.headers.is_empty()
        || !identity.query.is_empty()
        || identity.basic.is_some()
        || identity.signer.is_some();
    Ok(credentials)
}

/// The fields that give a new value each time, and the others.
fn by_freshness<'a>(fields: impl Iterator<Item = (&'a String, &'a Value)>) -> (Map<String, Value>, Map<String, Value>) {
    fields.map(|(name, value)| (name.clone(), value.clone())).partition(|(_, value)| template::is_volatile(value))
}

pub(super) fn basic(context: &Context, user: &str, password: &str) -> Map<String, Value> {
    let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
    context.redactor().learn(&encoded);
    Map::from_iter([("Authorization".to_owned(), format!("Basic {encoded}").into())])
}

pub(super) fn bearer(token: &str) -> Map<String, Value> {
    Map::from_iter([("Authorization".to_owned(), format!("Bearer {token}").into())])
}

/// The default identity's way of saying who is calling, with values that are wrong.
fn invalid_identity(project: &Project) -> Identity {
    let default = project.target.identity.as_ref().and_then(|name| project.identities.get(name));
    let mut real = default.or(project.identities.values().next()).cloned().unwrap_or_default();
    let of_environment = project.target.headers.expose().iter().filter(|(name, _)| is_secret_name(name));
    real.headers.extend(of_environment.map(|(name, value)| (name.clone(), value.clone())));
    let spoil = |fields: &SecretFields| -> SecretFields {
        let wrong = |value: &Value| match value.as_str().and_then(|text| text.split_once(' ')) {
            Some((scheme, _)) if scheme.chars().all(char::is_alphabetic) => format!("{scheme} {WRONG}"),
            _ => WRONG.to_owned(),
        };
        let credentials = fields.expose().iter().filter(|(name, _)| !is_ordinary_header(name));
        credentials.map(|(name, value)| (name.clone(), wrong(value).into())).collect::<Map<_, _>>().into()
    };
    let mut wrong = Identity {
        headers: spoil(&real.headers),
        query: spoil(&real.query),
        cookies: spoil(&real.cookies),
        basic: real.basic.map(|_| (WRONG.to_owned(), Secret::new(WRONG))),
        ..Identity::default()
    };
    if wrong.headers.is_empty() && wrong.query.is_empty() && wrong.cookies.is_empty() && wrong.basic.is_none() {
        wrong.headers = bearer(WRONG).into();
    }
    wrong
}
