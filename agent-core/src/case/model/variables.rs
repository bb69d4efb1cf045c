//! Which variables a step reads.

use serde_json::{Map, Value};

use super::{Action, As, Body, Capture, IdempotencyKey, Part, PartContent, Repetition, Request, Step};
use crate::check::Check;
use crate::template;

impl Step {
    /// The variables that its checks, its poll and its captures read.
    pub(crate) fn judged_with(&self) -> Vec<String> {
        let poll = if let Some(Repetition::Poll(poll)) = &self.repetition { Some(poll) } else { None };
        let in_poll = poll.into_iter().flat_map(|poll| std::iter::once(&poll.until).chain(&poll.fail_if));
        let own = self.checks.iter().flat_map(|expectation| expectation.check.variables());
        let awaited = in_poll.chain(self.stream_until()).flat_map(Check::variables);
        own.chain(awaited).chain(self.captures.iter().flat_map(Capture::variables)).collect()
    }

    /// The variables needed to send it: `when`, action and identity, without checks and clean-up.
    pub(crate) fn inputs(&self) -> Vec<String> {
        let mut names = Names::default();
        names.add(self.when.iter().flat_map(Check::variables).collect());
        match &self.action {
            Action::Request(request) => names.request(request),
            Action::Tool(tool) => names.fields(&tool.with),
            Action::Flow(call) => names.fields(&call.with),
        }
        if let Some(identity) = &self.identity {
            names.add(identity.variables());
        }
        names.0
    }
}

impl Capture {
    /// The variables that it reads.
    pub(crate) fn variables(&self) -> Vec<String> {
        self.from.variables().into_iter().chain(self.when.iter().flat_map(Check::variables)).collect()
    }
}

impl As {
    pub(crate) fn variables(&self) -> Vec<String> {
        let mut names = Names::default();
        match self {
            Self::Named(_) => {}
            Self::Bearer(token) => names.texts([token]),
            Self::Basic { user, password } => names.texts([user, password]),
            Self::Headers(headers) => names.fields(headers),
        }
        names.0
    }
}

/// Names of variables, each once, in the order of their first use.
#[derive(Default)]
struct Names(Vec<String>);

impl Names {
    fn add(&mut self, names: Vec<String>) {
        for name in names {
            if !self.0.contains(&name) {
                self.0.push(name);
            }
        }
    }

    fn texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) {
        texts.into_iter().for_each(|text| self.add(template::names(text).unwrap_or_default()));
    }

    fn fields(&mut self, fields: &Map<String, Value>) {
        self.texts(fields.keys());
        fields.values().for_each(|value| self.add(template::names_in(value).unwrap_or_default()));
    }

    fn request(&mut self, request: &Request) {
        self.texts([&request.target]);
        if let Some(IdempotencyKey::Written(key)) = &request.idempotency_key {
            self.texts([key]);
        }
        self.fields(&request.query);
        self.fields(&request.headers);
        match &request.body {
            Some(Body::Json(value)) => self.add(template::names_in(value).unwrap_or_default()),
            Some(Body::Form(fields)) => self.fields(fields),
            Some(Body::Text(text) | Body::File(text)) => self.texts([text]),
            Some(Body::Multipart(parts)) => parts.iter().for_each(|(_, part)| match part {
                Part::Text(text) => self.texts([text]),
                Part::File { file: text, content_type, filename }
                | Part::Typed { content: PartContent::Text(text), content_type, filename } => {
                    self.texts([text].into_iter().chain(content_type).chain(filename));
                }
                Part::Typed { content: PartContent::Json(value), content_type, filename } => {
                    self.add(template::names_in(value).unwrap_or_default());
                    self.texts(content_type.iter().chain(filename));
                }
            }),
            None => {}
        }
    }
}
