//! A case as data. Strings and the strings inside values are templates.

mod repetition;
mod request;
mod variables;

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::data::Data;
use super::{FlowStep, ToolStep};
use crate::check::{Check, Expr, SharedCheck};
use crate::outcome::Basis;

pub(crate) use repetition::{MarkerPlace, NextPage, Paginate, Poll, Repetition};
pub(crate) use request::{
    Body, DEFAULT_SERVICE, IdempotencyKey, NO_SIGNER, Part, PartContent, Request, Stream, on_service,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Case {
    pub name: String,
    /// The name by which steps `use` it. With one, it is no test by itself.
    pub flow: Option<String>,
    pub description: Option<String>,
    pub tags: Vec<String>,
    /// `as`
    pub identity: Option<As>,
    pub skip: Option<String>,
    /// `serial: true`: runs while no other case does.
    pub serial: bool,
    /// `keep_going: true`: a step that goes wrong holds up only those that need what it did not capture.
    pub keep_going: bool,
    pub vars: Map<String, Value>,
    pub data: Option<Data>,
    /// In the case of one row of `data`: those of the `vars` that are its cells.
    pub columns: Vec<String>,
    pub task: Option<String>,
    pub uncovered: Vec<String>,
    /// The words of the task that were taken to ask for nothing.
    pub background: Vec<String>,
    /// The requirements that the case was designed from.
    pub covers: Vec<String>,
    /// What `approve` wrote: a digest of the checks that a person read.
    pub approved: Option<String>,
    pub steps: Vec<Step>,
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Step {
    pub name: Option<String>,
    /// A check on variables. Unless it holds, the step is skipped.
    pub when: Option<Check>,
    pub action: Action,
    pub identity: Option<As>,
    /// `http_status: 201` is the first of these.
    pub checks: Vec<Expectation>,
    pub captures: Vec<Capture>,
    pub cleanup: Option<Box<Step>>,
    pub repetition: Option<Repetition>,
    pub line: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Action {
    Request(Box<Request>),
    Tool(ToolStep),
    Flow(FlowStep),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum As {
    /// An identity of the project, `anonymous` or `invalid`.
    Named(String),
    Bearer(String),
    Basic {
        user: String,
        password: String,
    },
    Headers(Map<String, Value>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Expectation {
    pub check: SharedCheck,
    pub clause: Option<String>,
    pub basis: Basis,
    pub weight: Weight,
    pub line: Option<usize>,
}

impl Expectation {
    /// As a person writes it in a file: with no clause, and counting in full.
    pub(crate) fn new(check: impl Into<SharedCheck>) -> Self {
        Self { check: check.into(), clause: None, basis: Basis::File, weight: Weight::Full, line: None }
    }
}

/// What a check counts for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Weight {
    #[default]
    Full,
    /// `lenient: true`: where it does not hold, that is a note and no failure.
    Lenient,
    /// `guard: true`: it never earns a pass, and the step's clean-up is sent only if it held.
    Guard,
    /// `premise: true`: it never earns a pass, and where it does not hold the case ends INCONCLUSIVE.
    Premise,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Capture {
    pub name: String,
    /// Most often a subject; `count($.items)` works too.
    pub from: Expr,
    /// Its first group, or the whole match.
    pub regex: Option<String>,
    pub secret: bool,
    /// Checks on the response. Unless all hold, the variable stays as it was.
    pub when: Vec<Check>,
    /// Finding nothing is no error, and leaves the variable unset.
    pub optional: bool,
}

impl Action {
    /// `GET /orders/${id}`, or the name of the query, command or log.
    pub(crate) fn title(&self) -> String {
        match self {
            Self::Request(request) => format!("{} {}", request.method, request.target),
            Self::Tool(tool) => tool.name.clone(),
            Self::Flow(call) => format!("use {}", call.name),
        }
    }
}

impl Step {
    pub(crate) fn new(action: Action) -> Self {
        Self {
            name: None,
            when: None,
            action,
            identity: None,
            checks: Vec::new(),
            captures: Vec::new(),
            cleanup: None,
            repetition: None,
            line: None,
        }
    }

    pub(crate) fn request(&self) -> Option<&Request> {
        match &self.action {
            Action::Request(request) => Some(request),
            Action::Tool(_) | Action::Flow(_) => None,
        }
    }

    /// Whether it is sent as somebody, and so uses credentials and cookies.
    pub(crate) fn uses_identity(&self) -> bool {
        match &self.action {
            Action::Request(_) => true,
            // The steps of a flow are asked one by one.
            Action::Tool(_) | Action::Flow(_) => false,
        }
    }

    /// `None` for the default service, and for a step that is no request.
    pub(crate) fn service(&self) -> Option<&str> {
        self.request()?.service.as_deref()
    }

    pub(crate) fn send_to(&mut self, service: Option<&str>) {
        if let Action::Request(request) = &mut self.action {
            request.service = service.map(str::to_owned);
        }
    }

    /// What its stream is read until.
    pub(crate) fn stream_until(&self) -> Option<&Check> {
        self.request()?.stream.as_ref()?.until.as_ref()
    }
}

impl Capture {
    pub(crate) fn new(name: String, from: Expr) -> Self {
        Self { name, from, regex: None, secret: false, when: Vec::new(), optional: false }
    }
}
