//! The check language: parse, print, evaluate.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use crate::template::Variables;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Check {
    pub quantifier: Option<Quantifier>,
    pub left: Expr,
    pub test: Test,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quantifier {
    Every,
    Any,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Test {
    Compare(Comparison, Expr),
    In {
        negated: bool,
        list: Expr,
    },
    Contains {
        negated: bool,
        part: Expr,
    },
    Matches {
        negated: bool,
        pattern: Expr,
    },
    Is(Kind),
    Exists,
    Missing,
    Conforms,
    /// The left side is a predicate that stands alone: `sorted(P)`, `sorted_desc(P)`, `unique(P)`.
    Holds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    Eq,
    Ne,
    Gt,
    Ge,
    Lt,
    Le,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Boolean,
    Number,
    Integer,
    String,
    Datetime,
    Array,
    Object,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Expr {
    Subject(Subject),
    /// Any JSON value, arrays and objects too. Its strings are templates: `"run ${unique}"`.
    Literal(Value),
    /// A list with an element that is not a plain literal: `[${a}, 4xx]`.
    List(Vec<Expr>),
    /// `4xx` is `StatusClass(4)`.
    StatusClass(u8),
    Duration(Duration),
    Variable(String),
    Call(Function, Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Function {
    Count,
    Sum,
    Sorted,
    SortedDesc,
    Unique,
    Ceil,
    Floor,
    Round,
    Length,
    Number,
    Sha256,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Subject {
    HttpStatus,
    Duration,
    Body,
    Header(String),
    Cookie {
        name: String,
        attribute: Option<String>,
    },
    /// A field of an HTML form: `form._csrf`.
    Form(String),
    File(String),
    Path(JsonPath),
}

/// An RFC 9535 query. Equality and `Display` are on a normal form, so `$['a']` equals `$.a`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct JsonPath {}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Segment {
    Name(String),
    Index(i64),
    Wildcard,
}

impl JsonPath {
    pub(crate) fn parse(text: &str) -> Result<Self, ParseError> {
        todo!()
    }
    pub(crate) fn from_segments(segments: &[Segment]) -> Self {
        todo!()
    }
    /// `None` when the path has a filter, a slice, a union or a descendant segment.
    pub(crate) fn segments(&self) -> Option<Vec<Segment>> {
        todo!()
    }
    pub(crate) fn select<'a>(&self, root: &'a Value) -> Vec<&'a Value> {
        todo!()
    }
}

/// Says what is wrong and suggests the fix.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ParseError {
    pub message: String,
    /// In characters from the start of the check.
    pub column: usize,
}

/// What a step brought back, unredacted. A query, a command or a log search has only `json`.
#[derive(Debug, Clone)]
pub(crate) struct Observation {
    pub status: Option<u16>,
    pub headers: Vec<(String, String)>,
    pub duration: Duration,
    pub bytes: bytes::Bytes,
    /// The body, decoded.
    pub text: String,
    /// The body as JSON, or why it cannot be read as JSON.
    pub json: Result<Value, String>,
}

pub(crate) struct Scope<'a> {
    pub observation: &'a Observation,
    pub variables: &'a dyn Variables,
    /// `file("…")` stays inside this folder.
    pub root: &'a Path,
    /// For `body conforms`: the violations, or why there is no schema to conform to.
    pub conformance: &'a dyn Fn() -> Result<Vec<String>, String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Judgement {
    pub passed: bool,
    pub expected: Option<Value>,
    /// `None` when the value is absent.
    pub actual: Option<Value>,
    /// For a failure that expected and actual do not explain: "only the type differs", "did you mean $.data.amount?".
    pub note: Option<String>,
    /// The field that a path which found nothing was probably meant to be.
    pub near_miss: Option<String>,
}

/// The check could not be made (a body that is not JSON, an undefined variable): ERROR, not FAIL.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("{0}")]
    Body(String),
    #[error("{0}")]
    Other(String),
}

impl Check {
    pub(crate) fn parse(text: &str) -> Result<Self, ParseError> {
        todo!()
    }
    pub(crate) fn evaluate(&self, scope: &Scope<'_>) -> Result<Judgement, Unreadable> {
        todo!()
    }
    /// Every expression of the check, nested ones too, left to right.
    pub(crate) fn expressions(&self) -> Vec<&Expr> {
        todo!()
    }
    /// Variables used anywhere: bare, in strings and in paths.
    pub(crate) fn variables(&self) -> Vec<String> {
        todo!()
    }
    /// The check with the variable `name` replaced by the literal `value`.
    pub(crate) fn with(&self, name: &str, value: &Value) -> Self {
        todo!()
    }
    /// Whether this says which status is expected (`==`, `in`, an ordering; `!=` and `not in` name none).
    pub(crate) fn names_status(&self) -> bool {
        todo!()
    }
}

impl Subject {
    pub(crate) fn parse(text: &str) -> Result<Self, ParseError> {
        todo!()
    }
    /// Its one value, for a capture; `None` when absent.
    pub(crate) fn read(&self, scope: &Scope<'_>) -> Result<Option<Value>, Unreadable> {
        todo!()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}
impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}
impl fmt::Display for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}
