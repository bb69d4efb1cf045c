//! Logging in: once a run for each identity, however many cases ask at once, and again when that has expired.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hyper::Method;
use hyper::header::HeaderMap;
use serde_json::{Map, Value};
use tokio::sync::Mutex;

use super::call::{Call, Purpose, Sender, explain};
use super::context::Context;
use super::exchange::Exchange;
use super::failure::error_text;
use super::identity::{ANONYMOUS, Credentials, INVALID, Session, UNNAMED, basic, bearer, fill_identity};
use super::judge::{Judge, judge};
use super::request::{draft, fill_headers};
use super::target::locate;
use super::variables::{CaseState, Lookup, new_unique};
use crate::case::{Case, Step};
use crate::outcome::{ErrorKind, StepError};
use crate::project::{Identity, OAuth2, Project};
use crate::template::{self, TemplateError};
use crate::tools::http::{self, Jar, Outgoing, Payload};
use crate::tools::net;

/// A token is renewed this long before its end, or a tenth of its life if that is less.
const MARGIN: Duration = Duration::from_secs(30);
const TOKEN: &str = "access_token";

/// A refusal is kept too: trying a wrong password once for each case would lock the account.
type Obtained = Option<Result<Arc<Credentials>, StepError>>;

pub(super) struct Logins(HashMap<String, Mutex<Obtained>>);

impl Logins {
    pub(super) fn new(project: &Project) -> Self {
        let names = project.identities.keys().map(String::as_str).chain([ANONYMOUS, INVALID, UNNAMED]);
        Self(names.map(|name| (name.to_owned(), Mutex::default())).collect())
    }
}

/// What a log-in gave.
#[derive(Default)]
struct Grant {
    variables: Map<String, Value>,
    cookies: Jar,
    lifetime: Option<Duration>,
}

/// Finds the credentials of an identity, and logs in when it must.
pub(super) struct Authenticator<'a> {
    pub context: &'a Context,
    sender: Sender<'a>,
}

impl<'a> Authenticator<'a> {
    pub(super) fn new(sender: Sender<'a>) -> Self {
        Self { context: sender.context, sender }
    }

    /// The identity's credentials; new ones if they have expired, or are those that the server `rejected`.
    pub(super) async fn credentials(
        &self,
        name: &str,
        rejected: Option<&Arc<Credentials>>,
    ) -> Result<Arc<Credentials>, StepError> {
        let Some(slot) = self.sender.logins.0.get(name) else { return self.obtain(name).await.map(Arc::new) };
        let mut slot = slot.lock().await;
        let is_stale = |credentials: &Arc<Credentials>| {
            rejected.is_some_and(|rejected| Arc::ptr_eq(rejected, credentials))
                || credentials.expires.is_some_and(|expires| expires <= SystemTime::now())
        };
        match &*slot {
            Some(Ok(credentials)) if !is_stale(credentials) => Ok(credentials.clone()),
            Some(Err(error)) if !error.retryable => Err(error.clone()),
            _ => slot.insert(self.obtain(name).await.map(Arc::new)).clone(),
        }
    }

    pub(super) async fn log_in(&self, name: &str, identity: &Identity) -> Result<Credentials, StepError> {
        let failed = |cause: StepError| StepError {
            retryable: cause.retryable,
            ..self.context.fault(ErrorKind::Login, "login", &[("identity", &name), ("cause", &cause.message)])
        };
        let mut identity = identity.clone();
        let grant = match (&identity.login, &identity.oauth2) {
            (Some(step), _) => self.by_request(step, self.context.project().login_signer_name(&identity)).await,
            (None, Some(oauth2)) => self.by_client_credentials(oauth2).await,
            (None, None) => Ok(Grant::default()),
        };
        let grant = grant.map_err(failed)?;
        grant.variables.values().for_each(|value| self.context.redactor().learn(&template::as_text(value.clone())));
        let places = [identity.headers.expose(), identity.query.expose()];
        if identity.oauth2.is_some() && !places.iter().flat_map(|place| place.values()).any(uses_token) {
            identity.headers.extend(bearer(&format!("${{{TOKEN}}}")));
        }

        let lookup = Lookup {
            locals: Some(&grant.variables),
            ..Lookup::of_project(self.context.project(), self.context.redactor())
        };
        let credentials = fill_identity(self.context, &identity, true, &lookup);
        let mut credentials = credentials.map_err(|error| failed(self.context.unbuildable(&error)))?;
        credentials.cookies.absorb(&grant.cookies);
        credentials.renewable = true;
        let lifetime = grant.lifetime.or_else(|| grant.variables.values().filter_map(jwt_lifetime).min());
        credentials.expires = lifetime.and_then(|life| SystemTime::now().checked_add(life - MARGIN.min(life / 10)));
        credentials.granted = grant.variables;
        Ok(credentials)
    }

    async fn by_request(&self, step: &Step, signer: Option<&str>) -> Result<Grant, StepError> {
        let request = step.request().ok_or_else(|| self.context.unbuildable(&"a log-in must be a request"))?;
        let mut state = CaseState::new(&Case::default(), &new_unique(), self.context, &[], &Map::new());
        let locals = Map::new();
        let (draft, credentials) = {
            let lookup = state.lookup(self.context.project(), self.context.redactor(), &locals);
            let credentials = fill_identity(self.context, &Identity::default(), true, &lookup);
            (draft(self.context, request, &lookup)?, credentials.map_err(|error| self.context.unbuildable(&error))?)
        };
        state.sessions.push(Session { credentials: Arc::new(credentials), ..Session::default() });
        let call = Call { draft, session: 0, signer: signer.map(str::to_owned), write: false, purpose: Purpose::Login };
        let exchange = self.sender.call(&call, step, &mut state, &locals).await;
        let judged = judge(self.context, None, step, &exchange, &state, &locals, Purpose::Login);
        let failed_check = judged.checks.iter().find(|check| check.passed == Some(false));
        let failed_check =
            failed_check.map(|check| self.context.fault(ErrorKind::Login, "check_failed", &[("check", &check.check)]));
        if let Some(error) = judged.error.or(failed_check) {
            return Err(self.with_message(error, &exchange, &state));
        }
        let body = exchange.result.as_ref().ok().and_then(|observation| observation.json.as_ref().ok());
        Ok(Grant {
            variables: judged.captured,
            cookies: state.sessions.pop().unwrap_or_default().jar,
            lifetime: body.and_then(stated_lifetime),
        })
    }

    /// A missing token or a failed check is only the symptom, and the service's message has the cause.
    fn with_message(&self, error: StepError, exchange: &Exchange, state: &CaseState) -> StepError {
        let (context, locals) = (self.context, Map::new());
        let (Ok(observation), ErrorKind::Capture | ErrorKind::Login) = (&exchange.result, error.kind) else {
            return error;
        };
        let lookup = state.lookup(context.project(), context.redactor(), &locals);
        let said = Judge::new(context, exchange, observation, lookup).said();
        match said.or_else(|| error_text(observation, false, context.redactor())) {
            Some(said) => context.fault(error.kind, "poll_saying", &[("note", &error.message), ("said", &said)]),
            None => error,
        }
    }

    /// Servers must accept the client's credentials as Basic authentication, yet some only read them in the form.
    async fn by_client_credentials(&self, oauth2: &OAuth2) -> Result<Grant, StepError> {
        let mut observation = self.ask_for_token(oauth2, Proof::EncodedBasic).await?;
        for proof in [Proof::Form, Proof::RawBasic] {
            if matches!(observation.status, Some(400 | 401 | 403)) && self.is_another_way(oauth2, proof) {
                observation = self.ask_for_token(oauth2, proof).await?;
            }
        }
        let body = observation.json.as_ref().ok();
        let Some(token) = body.and_then(|body| body.get(TOKEN)).filter(|token| token.is_string()) else {
            let status = observation.status.unwrap_or_default();
            let said = error_text(&observation, (200..300).contains(&status), self.context.redactor())
                .unwrap_or_else(|| format!("no `{TOKEN}`"));
            let error = self.context.fault(ErrorKind::Login, "status_saying", &[("status", &status), ("said", &said)]);
            return Err(StepError { retryable: http::is_transient(ErrorKind::HttpStatus, Some(status)), ..error });
        };
        let variables = [TOKEN, "token"].map(|name| (name.to_owned(), token.clone()));
        Ok(Grant { variables: Map::from_iter(variables), lifetime: body.and_then(stated_lifetime), ..Grant::default() })
    }

    /// Credentials that encoding leaves as they are have been tried as Basic already.
    fn is_another_way(&self, oauth2: &OAuth2, proof: Proof) -> bool {
        let lookup = Lookup::of_project(self.context.project(), self.context.redactor());
        let changes = |text: &str| template::fill_text(text, &lookup).is_ok_and(|text| form_encoded(&text) != text);
        proof != Proof::RawBasic || changes(&oauth2.client_id) || changes(oauth2.client_secret.expose())
    }

    async fn ask_for_token(&self, oauth2: &OAuth2, proof: Proof) -> Result<crate::check::Observation, StepError> {
        let target = &self.context.project().target;
        let unbuildable = |error: TemplateError| self.context.unbuildable(&error);
        let lookup = Lookup::of_project(self.context.project(), self.context.redactor());
        let fill = |text: &str| template::fill_text(text, &lookup).map_err(unbuildable);
        let address = fill(&oauth2.token_url)?;
        let url = url::Url::parse(&address).or_else(|_| locate(self.context, None, &address, false))?;
        let (id, secret) = (fill(&oauth2.client_id)?, fill(oauth2.client_secret.expose())?);

        let mut form = vec![("grant_type".to_owned(), "client_credentials".to_owned())];
        for (name, value) in [("scope", &oauth2.scope), ("audience", &oauth2.audience)] {
            form.extend(value.as_deref().map(fill).transpose()?.map(|value| (name.to_owned(), value)));
        }
        let mut fields = match proof {
            Proof::EncodedBasic => basic(self.context, &form_encoded(&id), &form_encoded(&secret)),
            Proof::RawBasic => basic(self.context, &id, &secret),
            Proof::Form => {
                form.extend([("client_id".to_owned(), id), ("client_secret".to_owned(), secret)]);
                Map::new()
            }
        };
        let payload = Payload::form(&form);
        fields.insert("Content-Type".to_owned(), payload.content_type.as_str().into());
        fields.insert("Accept".to_owned(), "application/json".into());
        let mut headers = HeaderMap::new();
        fill_headers(&fields, &lookup, &mut headers).map_err(unbuildable)?;

        let client = net::Client::new(&url, &target.connection).map_err(|error| self.context.unbuildable(&error))?;
        let payload = Some(Arc::new(payload));
        let outgoing = Outgoing { service: None, method: Method::POST, url, headers, payload, timeout: target.timeout };
        http::send(&client, &outgoing).await.map_err(|broken| explain(self.context, &broken, &outgoing, false))
    }
}

/// How a client's id and secret go to the token endpoint.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Proof {
    /// Each form-encoded, as RFC 6749 (2.3.1) asks.
    EncodedBasic,
    Form,
    /// For a server that does not decode them.
    RawBasic,
}

fn form_encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn uses_token(value: &Value) -> bool {
    template::names_in(value).is_ok_and(|names| names.iter().any(|name| name == TOKEN || name == "token"))
}

fn stated_lifetime(body: &Value) -> Option<Duration> {
    let places = ["/expires_in", "/data/expires_in", "/expiresIn", "/data/expiresIn"];
    let seconds = places.into_iter().find_map(|place| body.pointer(place))?.as_u64();
    seconds.filter(|seconds| *seconds > 0).map(Duration::from_secs)
}

/// One that is already over by our clock is left for the server to judge.
fn jwt_lifetime(token: &Value) -> Option<Duration> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.as_str()?.split('.').nth(1)?).ok()?;
    let expiry = serde_json::from_slice::<Value>(&claims).ok()?.get("exp")?.as_u64()?;
    UNIX_EPOCH.checked_add(Duration::from_secs(expiry))?.duration_since(SystemTime::now()).ok()
}
