//! Why a check could not get as far as comparing, in the reader's language.
//!
//! A note never quotes a value of the response: `actual` carries it whole, so that a secret in it can be redacted.

use std::fmt::Display;

use serde_json::Value;

use super::compute::Evaluator;
use super::operand::{Operand, Unordered};
use super::path::{Gap, JsonPath, locate, near_miss};
use super::scope::Unreadable;
use crate::json;
use crate::phrases::Phrases;
use crate::template::TemplateError;

pub(super) static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/check.toml"));

/// The most values that a report lists for one check.
pub(super) const MAX_SHOWN: usize = 20;

pub(super) type Computed<T> = Result<T, Stop>;

#[derive(Debug)]
pub(super) enum Stop {
    Unreadable(Unreadable),
    Fail(Box<Failure>),
}

#[derive(Debug, Default)]
pub(super) struct Failure {
    pub note: Option<String>,
    pub actual: Option<Value>,
    pub near_miss: Option<String>,
    /// The value is absent from a parent that is there, which is what `missing` asks for.
    pub cleanly_absent: bool,
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Fail(Box::new(failure))
    }
}

impl From<Unreadable> for Stop {
    fn from(unreadable: Unreadable) -> Self {
        Self::Unreadable(unreadable)
    }
}

impl From<TemplateError> for Stop {
    fn from(error: TemplateError) -> Self {
        Self::Unreadable(error.into())
    }
}

pub(super) fn fail<T>(note: String, actual: Value) -> Computed<T> {
    Err(Failure { note: Some(note), actual: Some(actual), ..Failure::default() }.into())
}

/// The first few of many values, as an array.
pub(super) fn listed(values: impl IntoIterator<Item = Value>) -> Value {
    let mut values = values.into_iter();
    let mut shown: Vec<Value> = values.by_ref().take(MAX_SHOWN).collect();
    shown.extend(values.next().map(|_| "…".into()));
    Value::Array(shown)
}

impl Evaluator<'_> {
    pub(super) fn say(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        SAY.say(self.lang, key, values)
    }

    /// Two notes as one.
    pub(super) fn join(&self, first: Option<String>, second: Option<String>) -> Option<String> {
        match (first, second) {
            (Some(first), Some(second)) => Some(self.say("both", &[("first", &first), ("second", &second)])),
            (first, second) => first.or(second),
        }
    }

    /// Where a value of the body is.
    pub(super) fn place(&self, value: &Value) -> Option<JsonPath> {
        locate(value, self.scope.observation.json.as_ref().ok().filter(|_| self.explains)?)
    }

    pub(super) fn wrong_type<T>(&self, user: &str, wanted: &str, operand: &Operand<'_>) -> Computed<T> {
        fail(self.needs(user, wanted, operand), operand.shown())
    }

    pub(super) fn needs(&self, user: &str, wanted: &str, operand: &Operand<'_>) -> String {
        self.say("needs", &[("user", &user), ("wanted", &wanted), ("found", &operand.type_name())])
    }

    pub(super) fn unordered(&self, why: Unordered, left: &Operand<'_>, right: &Operand<'_>) -> String {
        let key = match why {
            Unordered::Types => "no_order",
            Unordered::NumbersAsText => "numbers_as_text",
            Unordered::Zones => "zones",
            Unordered::NoTime => "not_a_datetime",
        };
        self.say(key, &[("left", &left.type_name()), ("right", &right.type_name())])
    }

    /// A header, cookie or form field that is not there.
    pub(super) fn absent(&self, meant: Option<String>, cleanly_absent: bool) -> Failure {
        let note = meant.as_ref().map(|meant| self.say("did_you_mean", &[("meant", meant)]));
        Failure { note, actual: None, near_miss: meant, cleanly_absent }
    }

    /// `path` broke off at `gap`.
    pub(super) fn broken(&self, path: &JsonPath, gap: Gap<'_>, root: &Value) -> Failure {
        let is_last = gap.step + 1 == path.steps.len();
        let cleanly_absent = is_last && gap.fits;
        let Some(parent) = self.place(gap.parent) else { return self.absent(None, cleanly_absent) };
        let step = path.steps.get(gap.step).map(ToString::to_string).unwrap_or_default();
        let through_many = path.steps.iter().take(gap.step + 1).any(|step| !step.is_singular());
        let key = match gap.parent {
            Value::Array(_) if matches!(step.as_str(), ".length" | ".size" | ".count") => Some("use_count"),
            _ if !gap.fits => Some("not_a_parent"),
            _ if !is_last || through_many => Some("nothing_at"),
            _ => None,
        };
        let values: [(&str, &dyn Display); 3] =
            [("parent", &parent), ("step", &step), ("found", &json::type_name(gap.parent))];
        let failure = self.absent(near_miss(path, gap, root).map(|meant| meant.to_string()), cleanly_absent);
        Failure { note: self.join(key.map(|key| self.say(key, &values)), failure.note), ..failure }
    }
}
