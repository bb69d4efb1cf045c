//! From a case to its file, leaving out whatever is at its default.

use serde_json::{Map, Value, json};

use super::data::Source;
use super::keys;
use super::model::{
    Action, As, Body, Capture, Case, Expectation, IdempotencyKey, MarkerPlace, NextPage, Paginate, Part, PartContent,
    Repetition, Request, Step, Weight,
};
use crate::check::{Check, Comparison, Expr, Subject, Test};
use crate::outcome::Basis;
use crate::text::print_duration;
use crate::yaml;

/// A mapping, built in the order in which it reads best.
#[derive(Default)]
struct Mapping(Map<String, Value>);

impl Mapping {
    fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self
    }

    fn optional(self, key: &str, value: Option<impl Into<Value>>) -> Self {
        value.into_iter().fold(self, |mapping, value| mapping.set(key, value))
    }

    /// Left out when it is empty or false.
    fn filled(self, key: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        let is_default = value == false || value == "" || value == json!([]) || value == json!({});
        if is_default { self } else { self.set(key, value) }
    }

    /// When it has nothing but `key`, that key's value alone.
    fn or_just(mut self, key: &str) -> Value {
        let only = if self.0.len() == 1 { self.0.remove(key) } else { None };
        only.unwrap_or_else(|| self.into())
    }
}

impl From<Mapping> for Value {
    fn from(mapping: Mapping) -> Self {
        Self::Object(mapping.0)
    }
}

impl Case {
    /// A document that [`super::parse`] reads back as the same case.
    pub(crate) fn to_yaml(&self) -> String {
        yaml::print(&self.to_value())
    }

    pub(crate) fn to_value(&self) -> Value {
        let case = Mapping::default()
            .set("format", keys::FORMAT)
            .optional("flow", self.flow.as_deref())
            .filled("name", self.name.as_str())
            .optional("description", self.description.as_deref())
            .optional("task", self.task.as_deref())
            .filled("uncovered", self.uncovered.clone())
            .filled("background", self.background.clone())
            .filled("covers", self.covers.clone())
            .optional("approved", self.approved.as_deref())
            .filled("tags", self.tags.clone())
            .optional("skip", self.skip.as_deref())
            .filled("serial", self.serial)
            .filled("keep_going", self.keep_going)
            .optional("as", self.identity.as_ref().map(identity))
            .filled("vars", self.vars.clone())
            .optional(
                "data",
                self.data.as_ref().map(|data| match &data.source {
                    Source::File(name) => Value::from(name.as_str()),
                    Source::Inline(rows) => rows.clone().into(),
                }),
            )
            .set("steps", self.steps.iter().map(Step::to_value).collect::<Value>());
        case.into()
    }
}

impl Step {
    /// What [`Step::from_value`] reads back.
    pub(crate) fn to_value(&self) -> Value {
        self.mapping().into()
    }

    fn mapping(&self) -> Mapping {
        let step = Mapping::default().optional("name", self.name.as_deref());
        let step = step.optional("when", self.when.as_ref().map(ToString::to_string));
        let step = match &self.action {
            Action::Request(request) => {
                let step = step.set("request", format!("{} {}", request.method, request.target));
                let step = step.optional("service", request.service.as_deref());
                let step = step.optional("as", self.identity.as_ref().map(identity));
                with_request(step.optional("signer", request.signer.as_deref()), request)
            }
            Action::Flow(call) => {
                let step = step.set("use", call.name.as_str()).optional("as", self.identity.as_ref().map(identity));
                step.filled("with", call.with.clone())
            }
            Action::Tool(tool) => {
                step.set(tool.kind.traits().key, tool.name.as_str()).filled("with", tool.with.clone())
            }
        };
        let status = self.checks.first().and_then(short_status);
        let others = self.checks.iter().skip(usize::from(status.is_some()));
        self.repetition
            .iter()
            .fold(step, with_repetition)
            .optional("http_status", status)
            .filled("expect", others.map(expectation).collect::<Value>())
            .filled("capture", self.captures.iter().map(|one| (one.name.clone(), capture(one))).collect::<Map<_, _>>())
            .optional("cleanup", self.cleanup.as_ref().map(|cleanup| self.written_cleanup(cleanup)))
    }

    /// A clean-up that names no service is read as going to its step's.
    fn written_cleanup(&self, cleanup: &Self) -> Value {
        let leaves = self.service().is_some() && cleanup.request().is_some_and(|request| request.service.is_none());
        cleanup.mapping().optional("service", leaves.then_some(super::DEFAULT_SERVICE)).or_just("request")
    }
}

fn with_request(step: Mapping, request: &Request) -> Mapping {
    let step = step.filled("query", request.query.clone()).filled("headers", request.headers.clone());
    let step = match &request.body {
        Some(Body::Json(value)) => step.set("json", value.clone()),
        Some(Body::Form(fields)) => step.set("form", fields.clone()),
        Some(Body::Multipart(parts)) => step.set("multipart", multipart(parts)),
        Some(Body::Text(text)) => step.set("body", text.as_str()),
        Some(Body::File(file)) => step.set("body", json!({ "file": file })),
        None => step,
    };
    step.optional("timeout", request.timeout.map(print_duration))
        .filled("follow_redirects", request.follow_redirects)
        .filled("retry_on", request.retry_on.clone())
        .optional(
            "idempotency_key",
            request.idempotency_key.as_ref().map(|key| match key {
                IdempotencyKey::Fresh => Value::Bool(true),
                IdempotencyKey::Written(key) => key.as_str().into(),
            }),
        )
        .optional(
            "stream",
            request.stream.as_ref().map(|stream| match &stream.until {
                Some(until) => json!({ "until": until.to_string() }),
                None => Value::Bool(true),
            }),
        )
}

fn multipart(parts: &[(String, Part)]) -> Map<String, Value> {
    let mut named = Map::new();
    for (name, part) in parts {
        let described = |key, content: Value, content_type: &Option<String>, filename: &Option<String>| -> Value {
            let part = Mapping::default().set(key, content).optional("type", content_type.as_deref());
            part.optional("filename", filename.as_deref()).into()
        };
        let part = match part {
            Part::Text(text) => text.as_str().into(),
            Part::File { file, content_type, filename } => described("file", json!(file), content_type, filename),
            Part::Typed { content, content_type, filename } => match content {
                PartContent::Json(value) => described("json", value.clone(), content_type, filename),
                PartContent::Text(text) => described("value", json!(text), content_type, filename),
            },
        };
        match named.entry(name).or_insert(Value::Null) {
            Value::Array(repeated) => repeated.push(part),
            free @ Value::Null => *free = part,
            first => *first = json!([first.take(), part]),
        }
    }
    named
}

fn identity(identity: &As) -> Value {
    match identity {
        As::Named(name) => name.as_str().into(),
        As::Bearer(token) => json!({ "bearer": token }),
        As::Basic { user, password } => json!({ "basic": { "user": user, "password": password } }),
        As::Headers(headers) => Mapping::default().set("headers", headers.clone()).into(),
    }
}

fn with_repetition(step: Mapping, repetition: &Repetition) -> Mapping {
    match repetition {
        Repetition::Repeat(count) => step.set("repeat", *count),
        Repetition::Each(lists) => step.set("each", lists.iter().cloned().collect::<Value>()),
        Repetition::Poll(poll) => {
            let written = Mapping::default()
                .set("until", poll.until.to_string())
                .optional("fail_if", poll.fail_if.as_ref().map(Check::to_string))
                .set("every", print_duration(poll.every))
                .set("timeout", print_duration(poll.timeout));
            step.set("poll", written)
        }
        Repetition::Paginate(pages) => step.set("paginate", paginate(pages)),
    }
}

fn paginate(paginate: &Paginate) -> Mapping {
    let written = Mapping::default();
    let written = match &paginate.next {
        NextPage::Url(from) => written.set("next", from.to_string()),
        NextPage::Cursor { from, param } => written.set("next", from.to_string()).set("param", param.as_str()),
        NextPage::Page(name) => written.set("page", name.as_str()),
        NextPage::Offset(name) => written.set("offset", name.as_str()),
    };
    written
        .optional("in", (paginate.place != MarkerPlace::Query).then(|| paginate.place.key()))
        .set("items", paginate.items.to_string())
        .optional("max", Some(paginate.max).filter(|max| *max != keys::MAX_PAGES))
}

/// The status, when `http_status: 201` says all that the check does.
fn short_status(expectation: &Expectation) -> Option<u64> {
    let Expectation { check, clause: None, basis: Basis::File, weight: Weight::Full, .. } = expectation else {
        return None;
    };
    match &**check {
        Check {
            quantifier: None,
            left: Expr::Subject(Subject::HttpStatus),
            test: Test::Compare(Comparison::Eq, Expr::Literal(status)),
        } => status.as_u64().filter(|status| (100..600).contains(status)),
        _ => None,
    }
}

fn expectation(expectation: &Expectation) -> Value {
    // An approval belongs to the case, so that the check is marked again when it lapses.
    let basis = if expectation.basis == Basis::Approved { Basis::Model } else { expectation.basis };
    Mapping::default()
        .set("check", expectation.check.to_string())
        .optional("clause", expectation.clause.as_deref())
        .optional("basis", (basis != Basis::File).then(|| json!(basis)))
        .filled("lenient", expectation.weight == Weight::Lenient)
        .filled("guard", expectation.weight == Weight::Guard)
        .filled("premise", expectation.weight == Weight::Premise)
        .or_just("check")
}

fn capture(capture: &Capture) -> Value {
    Mapping::default()
        .set("from", capture.from.to_string())
        .optional("regex", capture.regex.as_deref())
        .filled("secret", capture.secret)
        .filled("when", capture.when.iter().map(ToString::to_string).collect::<Value>())
        .filled("optional", capture.optional)
        .or_just("from")
}
