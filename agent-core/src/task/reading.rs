//! What the reader makes of a task.

use serde_json::{Map, Value};

use super::reader::Memory;
use crate::case::{Action, As, Body, Method, Request, Step};
use crate::check::{Check, JsonPath};

#[derive(Debug, Clone, Default)]
pub(crate) struct Reading {
    pub task: String,
    pub clauses: Vec<Clause>,
    /// The calls that the task names, in the order in which they must be made. A read is repeated only after a write.
    /// A write is here only if the task asks for it; a read may come from words that were not understood.
    pub calls: Vec<Call>,
    pub(super) memory: Memory,
}

/// `METHOD /path` or a `curl` command in the task, or an id (or an action with an id) that settles on one operation.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Call {
    pub operation: Option<String>,
    pub service: Option<String>,
    pub method: Method,
    /// As a case writes it, ready for `Request::target`; a value that is not a plain segment is encoded or refused.
    pub target: String,
    /// The task's values for the operation's parameters.
    pub arguments: Map<String, Value>,
    pub headers: Map<String, Value>,
    pub body: Option<Body>,
    pub follow_redirects: bool,
    pub identity: Option<String>,
    /// Its path names a change, as that of `GET /logout` does.
    pub sounds_like_a_write: bool,
}

impl Call {
    /// Whether it may change something, by its method or by its path.
    pub(crate) fn may_write(&self) -> bool {
        super::reader::writes(self) || self.sounds_like_a_write
    }

    /// The step that makes this call, with no name and no checks.
    pub(crate) fn step(&self) -> Step {
        let Self { service, method, target, headers, body, follow_redirects, .. } = self.clone();
        let request = Request { service, method, target, headers, body, follow_redirects, ..Request::default() };
        Step { identity: self.identity.clone().map(As::Named), ..Step::new(Action::Request(Box::new(request))) }
    }
}

/// One action, expectation or directive. Together the clauses hold every word of the task, list numbering aside.
/// From the first words that are not understood, the rest of each sentence is one clause.
#[derive(Debug, Clone, Default)]
pub(crate) struct Clause {
    /// The task's own words.
    pub text: String,
    /// `Some` only when every word is accounted for, and no neighbouring words that were not understood could change it.
    pub meaning: Option<Meaning>,
    /// The calls that it is about, named here or carried over from before; empty when that is not known.
    pub calls: Vec<usize>,
    /// The words that kept it from being understood, as the task writes them. Empty when it has a meaning, and when
    /// the cause is in another clause.
    pub unread: Vec<String>,
    /// It has no meaning because it names a refusal in words, and the service tells refusals apart by its own codes.
    pub needs_code: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Meaning {
    /// Only politeness, or "summarise the result", "if it fails, find out why": nothing to cover.
    Directive,
    /// Make the clause's `calls` ("test order X", "look it up").
    Action,
    /// All of these must hold.
    Expectation(Vec<Claim>),
    /// Understood but for a parameter that the task does not give: ask for it.
    Missing { operation: String, parameter: String },
    /// Run the saved cases that these words describe ("订单", "冒烟"); none means all.
    SavedCases(Vec<String>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Claim {
    pub call: usize,
    pub check: Check,
    /// The project rule that the check is, when the clause appeals to one ("the amount is valid").
    pub rule: Option<String>,
    /// In a comparison of two calls, the check is on the later one and uses a variable for the earlier one's field.
    pub borrow: Option<Borrow>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Borrow {
    pub variable: String,
    pub call: usize,
    pub path: JsonPath,
}
