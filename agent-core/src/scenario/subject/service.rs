//! Any HTTP service: a request template, and JSONPaths into its answer.

use std::sync::Arc;

use hyper::Method;
use hyper::header::{COOKIE, HeaderMap, HeaderName, HeaderValue};
use indexmap::IndexMap;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};
use url::Url;

use super::error::SetupError;
use super::{Prompt, TurnError, openai};
use crate::check::{JsonPath, uuid};
use crate::llm::Stream;
use crate::outcome::{ErrorKind, ToolUse};
use crate::project::{Access, ServiceSettings};
use crate::runner::Runner;
use crate::scenario::reply::{NamelessCall, Reply, tool_uses};
use crate::secret::is_secret_name;
use crate::template::{self, Variables};
use crate::text::shorten;
use crate::tools::http::{self, Jar, Outgoing, Payload};
use crate::tools::net;

const BODY_QUOTED: usize = 300;

pub(in crate::scenario) struct Service {
    runner: Runner,
    client: net::Client,
    method: Method,
    url: String,
    headers: IndexMap<String, String>,
    body: Option<Value>,
    response: JsonPath,
    tool_calls: JsonPath,
    tool_list: JsonPath,
    conversation_id: Option<JsonPath>,
}

pub(in crate::scenario) struct ServiceChat<'a> {
    service: &'a Service,
    /// Null until a service that makes its own ids has given one.
    id: Value,
    messages: Vec<Value>,
    cookies: Jar,
}

/// A turn's own variables, over the scenario's.
struct TurnVariables<'a>(Map<String, Value>, &'a dyn Variables);

impl Variables for TurnVariables<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        self.0.get(name).cloned().or_else(|| self.1.get(name))
    }

    fn time_zone(&self) -> jiff::tz::TimeZone {
        self.1.time_zone()
    }

    fn redactor(&self) -> Option<&crate::secret::Redactor> {
        self.1.redactor()
    }
}

impl Service {
    pub(super) fn new(
        settings: &ServiceSettings,
        runner: &Runner,
        variables: &dyn Variables,
    ) -> Result<Self, SetupError> {
        let (project, method) = (runner.project(), settings.method.clone());
        let base = project.target.base_url.as_str().trim_end_matches('/');
        let url =
            if settings.url.starts_with('/') { template::escape(base) + &settings.url } else { settings.url.clone() };
        let usual = || json!({"input": "${input}", "conversation_id": "${conversation_id}"});
        let body = settings.json.clone().or_else(|| (method != Method::GET).then(usual));
        let names = template::names_in(&json!([url, body]))?;
        if !names.iter().any(|name| name == "input" || name == "messages") {
            return Err(SetupError::NoInput);
        }
        let address = address(&url, &said("", &json!("id"), &[], variables))?;
        if let Some(service) = project.service_at(&address, None)
            && let Some(below) =
                project.base_url(service).ok().and_then(|base| crate::project::below(base, address.path()))
            && let Access::Denied(why) = project.access_on(service, method.as_str(), below)
        {
            return Err(SetupError::Denied(why));
        }
        let service = Self {
            runner: runner.clone(),
            client: net::ClientPair::new(&address, &project.target.connection).map_err(SetupError::client)?.writes,
            method,
            url,
            headers: settings.headers.clone(),
            body,
            response: settings.response.clone(),
            tool_calls: settings.tool_calls.clone(),
            tool_list: settings.tool_list.clone(),
            conversation_id: settings.conversation_id.clone(),
        };
        service.request(&said("", &json!("id"), &[], variables))?;
        Ok(service)
    }

    pub(super) fn chat(&self) -> ServiceChat<'_> {
        let id = if self.conversation_id.is_some() { Value::Null } else { uuid().into() };
        ServiceChat { service: self, id, messages: Vec::new(), cookies: Jar::default() }
    }

    /// An id that is not known yet is left out of the headers and the body.
    fn request(&self, said: &TurnVariables<'_>) -> Result<Outgoing, SetupError> {
        let fill = |value: &Value| template::fill_value(value, said);
        let mut headers = HeaderMap::new();
        for (name, written) in &self.headers {
            let Some(value) = Some(fill(&written.as_str().into())?).filter(|value| !value.is_null()) else { continue };
            let value = template::as_text(value);
            if is_secret_name(name) {
                self.runner.redactor().learn_if_distinctive(value.rsplit(' ').next().unwrap_or(&value));
            }
            let invalid = || SetupError::Header(name.clone());
            headers.insert(
                HeaderName::try_from(name).map_err(|_| invalid())?,
                HeaderValue::try_from(value).map_err(|_| invalid())?,
            );
        }
        let mut body = self.body.as_ref().map(fill).transpose()?;
        body.iter_mut().filter_map(Value::as_object_mut).for_each(|fields| fields.retain(|_, value| !value.is_null()));
        let payload = body.map(|body| Arc::new(Payload::json(body)));
        // The turn's own limit bounds the request.
        let timeout = std::time::Duration::MAX;
        Ok(Outgoing {
            service: None,
            method: self.method.clone(),
            url: address(&self.url, said)?,
            headers,
            payload,
            timeout,
        })
    }

    fn calls(&self, body: &Value) -> Result<Option<Vec<ToolUse>>, NamelessCall> {
        if self.tool_list.select(body).iter().all(|list| list.is_null()) {
            return Ok(None);
        }
        let found = self.tool_calls.select(body);
        tool_uses(found.into_iter().flat_map(|item| item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice)))
            .map(Some)
    }
}

impl ServiceChat<'_> {
    /// A turn is never sent twice: the service may have acted on it.
    pub(super) async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Reply, TurnError> {
        let (service, input) = (self.service, prompt.turn.input.as_str());
        self.messages.push(json!({"role": "user", "content": input}));
        let request = service.request(&said(input, &self.id, &self.messages, prompt.variables));
        let mut request = request.map_err(|why| TurnError::new(ErrorKind::InvalidRequest, why))?;
        if let Some(cookies) = self.cookies.header(&request.url).and_then(|cookies| cookies.parse().ok()) {
            request.headers.append(COOKIE, cookies);
        }
        let origin = request.url.origin().ascii_serialization();
        let sent = http::send(&service.client, &request).await;
        let answer =
            sent.map_err(|broken| TurnError::new(broken.kind, format!("no answer from {origin}: {}", broken.detail)))?;
        for (_, cookie) in answer.headers.iter().filter(|(name, _)| name == "set-cookie") {
            self.cookies
                .store(&request.url, cookie)
                .inspect(|value| service.runner.redactor().learn_if_distinctive(value));
        }
        let unusable = |kind, what: String| {
            TurnError::new(
                kind,
                format!("{what}: {}", shorten(&service.runner.redactor().text(&answer.text), BODY_QUOTED)),
            )
        };
        if let Some(status) = answer.status.filter(|status| !(200..300).contains(status)) {
            return Err(unusable(ErrorKind::HttpStatus, format!("the agent answered {status}")));
        }
        let gathered = Stream::of(&answer.text).filter(Stream::is_chat).map(|stream| stream.gather()).transpose();
        let gathered = gathered.map_err(|why| unusable(ErrorKind::InvalidBody, why.to_string()))?;
        let mut body = match (gathered, answer.json.clone()) {
            // The events stay beside the reply that they make up, for paths that read them.
            (Some(Value::Object(whole)), Ok(Value::Object(events))) => {
                Value::Object(whole.into_iter().chain(events).collect())
            }
            (Some(body), _) | (None, Ok(body)) => body,
            (None, Err(why)) => {
                return Err(unusable(ErrorKind::InvalidBody, format!("the answer is not JSON ({why})")));
            }
        };
        let extra = body.as_object().cloned().unwrap_or_default();
        openai::spell_out(&mut body);
        let body = &body;
        // A stream cuts its text anywhere, and a piece such as `42` has been read as JSON.
        let in_pieces = http::is_converted(&answer);
        let text = |found: &Value| match found {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) if in_pieces => Some(found.to_string()),
            _ => None,
        };
        let texts: Vec<_> = service.response.select(body).into_iter().filter_map(text).collect();
        if texts.is_empty() {
            return Err(unusable(
                ErrorKind::Subject,
                format!("the answer has no text at {} (`response`)", service.response),
            ));
        }
        if let Some(path) = &service.conversation_id {
            let given =
                path.select(body).into_iter().find(|id| !id.is_null()).or(Some(&self.id).filter(|id| !id.is_null()));
            self.id = given
                .cloned()
                .ok_or_else(|| unusable(ErrorKind::Subject, format!("the answer has no id at {path}")))?;
        }
        let response = texts.join(if in_pieces { "" } else { "\n" });
        // A service may pass the history on to a provider that refuses an empty message.
        if !response.trim().is_empty() {
            self.messages.push(json!({"role": "assistant", "content": response}));
        }
        let tool_calls = service.calls(body).map_err(TurnError::subject)?;
        Ok(Reply { response, tool_calls, extra })
    }
}

fn said<'a>(input: &str, id: &Value, messages: &[Value], outer: &'a dyn Variables) -> TurnVariables<'a> {
    let own = [("input", input.into()), ("conversation_id", id.clone()), ("messages", messages.into())];
    TurnVariables(own.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(), outer)
}

/// What the user and the service said is encoded, so it stays inside its segment; the project's variables are not.
fn address(url: &str, said: &TurnVariables<'_>) -> Result<Url, SetupError> {
    let encoded = |value: &Value| match value {
        Value::Null => String::new(),
        value => utf8_percent_encode(&template::as_text(value.clone()), NON_ALPHANUMERIC).to_string(),
    };
    let said =
        TurnVariables(said.0.iter().map(|(name, value)| (name.clone(), encoded(value).into())).collect(), said.1);
    let url = Url::parse(&template::fill_text(url, &said)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or(SetupError::Url)
}
