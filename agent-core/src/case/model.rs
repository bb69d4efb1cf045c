//! A case as data. Strings and the strings inside values are templates.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value};

use super::data::Data;
use super::{FlowStep, Method, ToolStep};
use crate::check::{Check, Expr, JsonPath, Subject};
use crate::outcome::Basis;
use crate::template;

/// What `service` calls the one at the environment's `base_url`.
pub(crate) const DEFAULT_SERVICE: &str = "default";
pub(crate) const NO_SIGNER: &str = "none";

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

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Request {
    /// `None` is the default service, at the environment's `base_url`.
    pub service: Option<String>,
    /// In place of the identity's or the environment's. [`NO_SIGNER`] sends the request unsigned.
    pub signer: Option<String>,
    pub method: Method,
    /// `/path`, perhaps with a query, or `${next}`.
    pub target: String,
    /// An array repeats its key.
    pub query: Map<String, Value>,
    pub headers: Map<String, Value>,
    pub body: Option<Body>,
    pub timeout: Option<Duration>,
    pub follow_redirects: bool,
    pub retry_on: Vec<u16>,
    pub idempotency_key: Option<IdempotencyKey>,
    pub stream: Option<Box<Stream>>,
}

/// The response is read until the check holds, it ends, or the request's time is up.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stream {
    pub until: Option<Check>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum IdempotencyKey {
    /// `true`: a new one for each step and each round of a loop, which its retries share.
    Fresh,
    Written(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Body {
    Json(Value),
    Form(Map<String, Value>),
    Multipart(Vec<(String, Part)>),
    Text(String),
    /// `body: {file: PATH}`
    File(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    Text(String),
    /// `{file, type, filename}`
    File {
        file: String,
        content_type: Option<String>,
        filename: Option<String>,
    },
    /// `{json, type, filename}` or `{value, type, filename}`
    Typed {
        content: PartContent,
        content_type: Option<String>,
        filename: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum PartContent {
    Json(Value),
    Text(String),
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
    pub check: Check,
    pub clause: Option<String>,
    pub basis: Basis,
    pub weight: Weight,
    pub line: Option<usize>,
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

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Repetition {
    /// `${index}` counts from 1. Checks hold for every round; a capture keeps the last.
    Repeat(usize),
    /// `each: {name: [..]}`: lists of one length, taken together.
    Each(Vec<(String, Vec<Value>)>),
    Poll(Box<Poll>),
    Paginate(Paginate),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Poll {
    pub until: Check,
    pub fail_if: Option<Check>,
    pub every: Duration,
    pub timeout: Duration,
}

/// Checks see `{"pages": [each body], "items": [the items of all pages]}`, with the last page's status and headers.
/// More than `max` pages is an error, never a silent stop.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Paginate {
    pub next: NextPage,
    /// `in`
    pub place: MarkerPlace,
    /// Where a page keeps its items; `$` by default.
    pub items: JsonPath,
    pub max: usize,
}

/// Where a request carries its page number, offset or cursor.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum MarkerPlace {
    #[default]
    Query,
    Json,
    Form,
}

impl MarkerPlace {
    /// The step's key for that place.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Query => "query",
            Self::Json => "json",
            Self::Form => "form",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum NextPage {
    /// `next: header.Link` (its `rel="next"`; the default), or `next: $.next`: a URL.
    Url(Subject),
    /// `next: $.cursor` with `param: cursor`: a value for that parameter.
    Cursor { from: Subject, param: String },
    /// `page: page`: that parameter counts up until a page is empty.
    Page(String),
    /// `offset: offset`: that parameter grows by the items seen until a page is empty.
    Offset(String),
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

/// `[users] GET /me`, or just the call when it goes to the default service.
pub(crate) fn on_service(service: Option<&str>, call: String) -> String {
    match service {
        Some(name) => format!("[{name}] {call}"),
        None => call,
    }
}

impl Request {
    /// The target without its query.
    pub(crate) fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    /// The paths of the files that it sends.
    pub(crate) fn files(&self) -> Vec<&String> {
        match &self.body {
            Some(Body::File(file)) => vec![file],
            Some(Body::Multipart(parts)) => {
                let files =
                    parts.iter().map(|(_, part)| if let Part::File { file, .. } = part { Some(file) } else { None });
                files.flatten().collect()
            }
            _ => Vec::new(),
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

    /// The variables that its checks, its poll and its captures read.
    pub(crate) fn judged_with(&self) -> Vec<String> {
        let poll = if let Some(Repetition::Poll(poll)) = &self.repetition { Some(poll) } else { None };
        let in_poll = poll.into_iter().flat_map(|poll| std::iter::once(&poll.until).chain(&poll.fail_if));
        let checks = self.checks.iter().map(|expectation| &expectation.check).chain(in_poll).chain(self.stream_until());
        checks.flat_map(Check::variables).chain(self.captures.iter().flat_map(Capture::variables)).collect()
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

impl Poll {
    /// With the default pace and timeout.
    pub(crate) fn until(until: Check) -> Self {
        Self { until, fail_if: None, every: super::keys::POLL_EVERY, timeout: super::keys::POLL_TIMEOUT }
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
