//! A path as a tree.

use serde_json::Value;

use crate::check::Comparison;

/// An RFC 9535 query. Equality and `Display` are on a normal form, so `$['a']` equals `$.a`.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct JsonPath {
    pub(in crate::check) steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Segment {
    Name(String),
    Index(i64),
    Wildcard,
}

/// What the RFC calls a segment.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::check) struct Step {
    pub(super) descendant: bool,
    pub(super) selectors: Vec<Selector>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Selector {
    Name(String),
    Index(i64),
    /// A name or an index with a variable in it.
    Template(String),
    Wildcard,
    Slice {
        start: Option<i64>,
        end: Option<i64>,
        step: i64,
    },
    Filter(Box<Filter>),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Filter {
    Or(Vec<Filter>),
    And(Vec<Filter>),
    Not(Box<Filter>),
    Exists(Query),
    Compare(Term, Comparison, Term),
    /// `match` (`whole`) or `search`.
    Pattern {
        whole: bool,
        text: Term,
        pattern: Term,
    },
}

/// A path inside a filter: from `@` when `relative`, else from `$`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Query {
    pub relative: bool,
    pub steps: Vec<Step>,
}

/// One value inside a filter, or nothing.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Term {
    Literal(Value),
    /// A string with a variable in it, or a bare variable.
    Template(String),
    Singular(Query),
    Length(Box<Term>),
    Count(Query),
    Value(Query),
}

impl Step {
    pub(super) fn child(selector: Selector) -> Self {
        Self { descendant: false, selectors: vec![selector] }
    }

    /// Its selector, when it looks at children only and has just one.
    pub(super) fn only(&self) -> Option<&Selector> {
        match self.selectors.as_slice() {
            [selector] if !self.descendant => Some(selector),
            _ => None,
        }
    }

    pub(in crate::check) fn is_singular(&self) -> bool {
        matches!(self.only(), Some(Selector::Name(_) | Selector::Index(_) | Selector::Template(_)))
    }
}

/// Whether the steps can lead to one value at most.
pub(in crate::check) fn is_singular(steps: &[Step]) -> bool {
    steps.iter().all(Step::is_singular)
}

impl JsonPath {
    pub(crate) fn from_segments(segments: &[Segment]) -> Self {
        let selector = |segment: &Segment| match segment {
            Segment::Name(name) => Selector::Name(name.clone()),
            Segment::Index(index) => Selector::Index(*index),
            Segment::Wildcard => Selector::Wildcard,
        };
        Self { steps: segments.iter().map(selector).map(Step::child).collect() }
    }

    /// `None` when the path has a filter, a slice, a union, a variable or a descendant segment.
    pub(crate) fn segments(&self) -> Option<Vec<Segment>> {
        let segment = |step: &Step| match step.only()? {
            Selector::Name(name) => Some(Segment::Name(name.clone())),
            Selector::Index(index) => Some(Segment::Index(*index)),
            Selector::Wildcard => Some(Segment::Wildcard),
            _ => None,
        };
        self.steps.iter().map(segment).collect()
    }

    /// Where it may lead, with a wildcard for each filter, slice, union or variable. `None` when it has `..`.
    pub(crate) fn outline(&self) -> Option<Vec<Segment>> {
        let segment = |step: &Step| match step.only() {
            _ if step.descendant => None,
            Some(Selector::Name(name)) => Some(Segment::Name(name.clone())),
            Some(Selector::Index(index)) => Some(Segment::Index(*index)),
            _ => Some(Segment::Wildcard),
        };
        self.steps.iter().map(segment).collect()
    }

    /// Whether it can lead to one value at most.
    pub(crate) fn is_singular(&self) -> bool {
        is_singular(&self.steps)
    }
}
