//! Success as the service means it: the subject `outcome`, for an API that reports failure inside a 200.

use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value};

use super::ast::{Check, Comparison, Expr, Subject, Test};
use super::compute::{Evaluator, spelt_number};
use super::failure::{Computed, SAY};
use super::operand::{Likeness, Operand, likeness};
use super::path::JsonPath;
use super::scope::{Observation, Scope, Unreadable};
use super::suspicion::Suspicion;
use crate::phrases::Lang;

/// The values of the subject `outcome`.
pub(super) const OUTCOMES: [&str; 3] = ["ok", "rejected", "broken"];

/// The project's `[envelope]`. None of its checks reads `outcome`.
#[derive(Debug, Clone)]
pub(crate) struct Envelope {
    /// All hold for a success.
    pub ok: Vec<Check>,
    pub message: Option<Subject>,
    /// Any of them makes the response a 401.
    pub expired: Vec<Check>,
    /// Any of them makes the response a 5xx.
    pub broken: Vec<Check>,
}

/// A failure that a 2xx response reports in its body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reported {
    Rejected,
    Expired,
    Broken,
}

impl Reported {
    /// The status that it is treated as.
    pub(crate) fn status(self) -> u16 {
        match self {
            Self::Rejected => 400,
            Self::Expired => 401,
            Self::Broken => 500,
        }
    }
}

impl Envelope {
    /// `None` for a success, and for a response that the envelope does not apply to.
    pub(crate) fn reported(&self, scope: &Scope<'_>) -> Option<Reported> {
        let scope = &Scope { envelope: None, ..*scope };
        let holds = |check: &Check| check.evaluate(scope).is_ok_and(|judgement| judgement.passed);
        if !self.applies(scope) {
            None
        } else if self.expired.iter().any(holds) {
            Some(Reported::Expired)
        } else if self.broken.iter().any(holds) {
            Some(Reported::Broken)
        } else {
            (!self.ok.iter().all(holds)).then_some(Reported::Rejected)
        }
    }

    /// Whether the response is a 2xx in JSON that has a field which `ok` reads.
    fn applies(&self, scope: &Scope<'_>) -> bool {
        let (Ok(body), Some(200..300)) = (&scope.observation.json, scope.observation.status) else { return false };
        self.fields().any(|field| match field {
            Subject::Path(path) => path.bound(scope.variables).is_ok_and(|path| !path.select(body).is_empty()),
            other => matches!(other.read(scope), Ok(Some(_))),
        })
    }

    /// Whether `body` has such a field.
    pub(crate) fn applies_to(&self, body: &Value) -> bool {
        self.code_in(body).is_some()
    }

    /// The check of `ok` that `body` misses by its type alone, as `{"code": "0"}` misses `$.code == 0`, and the value
    /// there. Such an envelope would take every success for a rejection.
    pub(crate) fn mistyped<'a>(&'a self, body: &'a Value) -> Option<(&'a Check, &'a Value)> {
        self.ok.iter().find_map(|check| {
            let Test::Compare(Comparison::Eq, Expr::Literal(wanted)) = &check.test else { return None };
            let found = first_at(check.left.subject()?, body)?;
            let is_padded = |text: &Value, number: &Value| {
                text.as_str().and_then(spelt_number).is_some_and(|spelt| crate::json::same(&spelt, number))
            };
            (likeness(found, wanted) == Likeness::OnlyTypeDiffers
                || is_padded(found, wanted)
                || is_padded(wanted, found))
            .then_some((check, found))
        })
    }

    /// Whether `side` names this very kind of failure, and not just any. Beside `ok = "$.success == true"`,
    /// `$.success == false` holds of a crash and of a stale token alike.
    pub(crate) fn is_singled_out_by(&self, reported: Reported, side: &Check) -> bool {
        let marks = match reported {
            Reported::Rejected => &self.ok,
            Reported::Expired => &self.expired,
            Reported::Broken => &self.broken,
        };
        let is_exact = match &side.test {
            Test::Compare(Comparison::Eq, Expr::Literal(Value::Bool(_))) => reported == Reported::Rejected,
            Test::Compare(Comparison::Eq, _) | Test::In { negated: false, .. } => true,
            _ => false,
        };
        let is_marked = |read: &&Subject| marks.iter().flat_map(Check::subjects).any(|field| is_within(read, field));
        marks.contains(side) || (is_exact && side.subjects().iter().any(is_marked))
    }

    /// [`Self::reported`], for a response that is known from the record of a run.
    pub(crate) fn reported_in(&self, status: u16, headers: &[(String, String)], body: &Value) -> Option<Reported> {
        recorded(status, headers, body, |scope| self.reported(scope))
    }

    /// Whether `field` has this value in a success, as `$.code` has 0 beside `ok = "$.code == 0"`.
    pub(crate) fn means_success(&self, field: &Expr, value: &Value) -> bool {
        let holds = |side: Check| {
            let check = Check { left: Expr::Literal(value.clone()), ..side };
            recorded(200, &[], &Value::Null, |scope| check.evaluate(scope).is_ok_and(|judgement| judgement.passed))
        };
        self.ok.iter().flat_map(Check::sides).filter(|side| side.left == *field).any(holds)
    }

    /// Whether `path` is the envelope's code or message, and so no part of the data.
    pub(crate) fn holds(&self, path: &JsonPath) -> bool {
        let read = Subject::Path(path.clone());
        self.fields().chain(&self.message).any(|field| is_within(&read, field))
    }

    /// The code in `body`: the first field that `ok` reads.
    pub(crate) fn code_in<'a>(&self, body: &'a Value) -> Option<&'a Value> {
        self.fields().find_map(|field| first_at(field, body))
    }

    pub(crate) fn message_in<'a>(&self, body: &'a Value) -> Option<&'a str> {
        first_at(self.message.as_ref()?, body)?.as_str()
    }

    /// The parts of a response that `ok` reads.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &Subject> {
        self.ok.iter().flat_map(Check::subjects).filter(|subject| is_field(subject))
    }

    /// Whether `check` looks at a field that `ok` reads, closely enough to tell a failure from a success.
    /// Beside `ok = "$.code == 0"`, `$.code != 0` does and `$.code is number` does not.
    pub(crate) fn is_judged_by(&self, check: &Check) -> bool {
        let tells = |ok: &Check, side: &Check| {
            let overlaps = |field: &&Subject| side.subjects().into_iter().any(|read| is_within(read, field));
            (asks_for_presence(ok) || !asks_for_presence(side))
                && ok.subjects().iter().filter(|field| is_field(field)).any(overlaps)
        };
        let ok: Vec<Check> = self.ok.iter().flat_map(Check::sides).collect();
        check.sides().iter().any(|side| ok.iter().any(|ok| tells(ok, side)))
    }
}

/// What to say of the result of [`Envelope::mistyped`].
pub(crate) fn mistyped_note(lang: Lang, check: &Check, found: &Value) -> String {
    SAY.say(lang, "envelope_mistyped", &[("check", check), ("found", &crate::json::type_name(found))])
}

pub(super) fn recorded<T>(
    status: u16,
    headers: &[(String, String)],
    body: &Value,
    look: impl FnOnce(&Scope<'_>) -> T,
) -> T {
    let observation = Observation {
        status: Some(status),
        headers: headers.to_vec(),
        duration: Duration::ZERO,
        bytes: bytes::Bytes::new(),
        text: String::new(),
        json: Ok(body.clone()),
    };
    let (variables, conformance) = (&Map::new(), &|| Ok(Vec::new()));
    look(&Scope { observation: &observation, variables, root: Path::new(""), conformance, envelope: None })
}

fn first_at<'a>(field: &Subject, body: &'a Value) -> Option<&'a Value> {
    let Subject::Path(path) = field else { return None };
    path.select(body).into_iter().next()
}

fn is_field(subject: &Subject) -> bool {
    matches!(subject, Subject::Path(_) | Subject::Header(_))
}

fn is_within(read: &Subject, field: &Subject) -> bool {
    match (read, field) {
        (Subject::Path(read), Subject::Path(field)) => read.steps.starts_with(&field.steps),
        (Subject::Header(read), Subject::Header(field)) => read.eq_ignore_ascii_case(field),
        _ => false,
    }
}

fn asks_for_presence(side: &Check) -> bool {
    match &side.test {
        Test::Compare(Comparison::Eq | Comparison::Ne, Expr::Literal(Value::Null)) => true,
        test => matches!(test, Test::Exists | Test::Missing | Test::Is(_) | Test::IsNot(_)),
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn outcome(&self) -> Computed<Operand<'a>> {
        let observation = self.scope.observation;
        let reported = self.scope.envelope.and_then(|envelope| envelope.reported(self.scope));
        let outcome = match reported.map(Reported::status).or(observation.status).unwrap_or_default() {
            200..300 => "ok",
            400..500 => "rejected",
            500.. => "broken",
            status => return Err(Unreadable::Other(self.say("no_outcome", &[("status", &status)])).into()),
        };
        let Some(200..300) = observation.status else { return Ok(Operand::owned(outcome)) };
        if observation.is_broken_json() {
            self.root()?;
        }
        let (envelope, body) = (self.scope.envelope, observation.json.as_ref().ok());
        let mistyped = envelope.zip(body).and_then(|(envelope, body)| envelope.mistyped(body));
        if let Some((check, found)) = mistyped {
            return Err(Unreadable::Other(mistyped_note(self.lang, check, found)).into());
        }
        if !envelope.is_some_and(|envelope| envelope.applies(self.scope))
            && let Some(suspicion) = body.and_then(Suspicion::of)
        {
            let key = if envelope.is_some() { "past_the_envelope" } else { "needs_envelope" };
            return Err(Unreadable::Undecided(self.say(key, &[("lines", &suspicion)])).into());
        }
        Ok(Operand::owned(outcome))
    }
}
