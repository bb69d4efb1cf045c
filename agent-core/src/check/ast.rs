//! A check as a tree, and the words for its parts.

use std::time::Duration;

use serde_json::Value;

use super::builtin::Builtin;
use super::path::JsonPath;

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
    IsNot(Kind),
    Exists,
    Missing,
    Conforms,
    /// `conforms SCHEMA`: the left side fits that JSON Schema.
    ConformsTo(Expr),
    /// The left side is a predicate that stands alone: `sorted(P)`, `sorted_desc(P)`, `unique(P)`.
    Holds,
    /// The left side passes this test, or else the other check holds. See [`Check::or`] and [`Check::sides`].
    Or(Box<Test>, Box<Check>),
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
    /// Anything but `null`, `false`, zero and `""`.
    Truthy,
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
    /// `30d`
    Days(u16),
    Variable(String),
    Call(Function, Box<Expr>),
    /// A function that makes a value: `uuid()`, `concat(a, b)`.
    Make(Builtin, Vec<Expr>),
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
    /// `"ok"`, `"rejected"` or `"broken"`, by the status and the project's envelope.
    Outcome,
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

impl From<Subject> for Expr {
    fn from(subject: Subject) -> Self {
        Self::Subject(subject)
    }
}

/// A part of the language that has a fixed spelling.
pub(super) trait Word: Copy + PartialEq + 'static {
    const ALL: &'static [(&'static str, Self)];

    fn named(word: &str) -> Option<Self> {
        Self::ALL.iter().find(|(name, _)| *name == word).map(|(_, value)| *value)
    }

    fn name(self) -> &'static str {
        Self::ALL.iter().find(|(_, value)| *value == self).map_or("", |(name, _)| name)
    }

    fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|(name, _)| *name)
    }
}

impl Word for Quantifier {
    const ALL: &'static [(&'static str, Self)] = &[("every", Self::Every), ("any", Self::Any)];
}

impl Word for Comparison {
    /// The longer spellings come first, so that `>=` is not read as `>`.
    const ALL: &'static [(&'static str, Self)] =
        &[("==", Self::Eq), ("!=", Self::Ne), (">=", Self::Ge), ("<=", Self::Le), (">", Self::Gt), ("<", Self::Lt)];
}

impl Word for Kind {
    const ALL: &'static [(&'static str, Self)] = &[
        ("null", Self::Null),
        ("boolean", Self::Boolean),
        ("number", Self::Number),
        ("integer", Self::Integer),
        ("string", Self::String),
        ("datetime", Self::Datetime),
        ("array", Self::Array),
        ("object", Self::Object),
        ("truthy", Self::Truthy),
    ];
}

impl Word for Function {
    const ALL: &'static [(&'static str, Self)] = &[
        ("count", Self::Count),
        ("sum", Self::Sum),
        ("sorted", Self::Sorted),
        ("sorted_desc", Self::SortedDesc),
        ("unique", Self::Unique),
        ("ceil", Self::Ceil),
        ("floor", Self::Floor),
        ("round", Self::Round),
        ("length", Self::Length),
        ("number", Self::Number),
        ("sha256", Self::Sha256),
    ];
}

impl Word for Operator {
    const ALL: &'static [(&'static str, Self)] =
        &[("+", Self::Add), ("-", Self::Subtract), ("*", Self::Multiply), ("/", Self::Divide)];
}

impl Comparison {
    /// The comparison that holds with the sides swapped.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            same => same,
        }
    }

    /// Whether two values in this order satisfy it.
    pub(super) fn accepts(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Gt => order.is_gt(),
            Self::Ge => order.is_ge(),
            Self::Lt => order.is_lt(),
            Self::Le => order.is_le(),
        }
    }
}

impl Function {
    /// Whether it takes many values.
    pub(super) fn is_aggregate(self) -> bool {
        matches!(self, Self::Count | Self::Sum) || self.is_predicate()
    }

    /// Whether it is a check by itself.
    pub(super) fn is_predicate(self) -> bool {
        matches!(self, Self::Sorted | Self::SortedDesc | Self::Unique)
    }
}

impl Operator {
    pub(super) fn binds_tightly(self) -> bool {
        matches!(self, Self::Multiply | Self::Divide)
    }
}
