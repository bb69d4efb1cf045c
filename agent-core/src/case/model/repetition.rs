//! The ways in which a step is sent more than once.

use std::time::Duration;

use serde_json::Value;

use crate::case::keys::{POLL_EVERY, POLL_TIMEOUT};
use crate::check::{Check, JsonPath, Subject};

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
    pub(crate) fn key(self) -> &'static str {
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

impl Poll {
    /// With the default pace and timeout.
    pub(crate) fn until(until: Check) -> Self {
        Self { until, fail_if: None, every: POLL_EVERY, timeout: POLL_TIMEOUT }
    }
}
