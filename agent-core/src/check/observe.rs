//! Reading a check's subjects from what a step brought back.

use std::borrow::Cow;

use serde_json::Value;

use super::ast::{Expr, Subject};
use super::compute::Evaluator;
use super::failure::{Computed, Failure, Stop, fail, listed};
use super::html::form_field;
use super::operand::Operand;
use super::path::{JsonPath, Selection, Slip, slip_in_filter, walk};
use super::scope::{Scope, Unreadable};
use crate::json;
use crate::phrases::Lang;
use crate::template::fill_text;
use crate::text::{self, nearest};

pub(super) const COOKIE_ATTRIBUTES: [&str; 9] =
    ["HttpOnly", "Secure", "Partitioned", "SameSite", "Path", "Domain", "Max-Age", "Expires", "Value"];
const COOKIE_FLAGS: [&str; 3] = ["HttpOnly", "Secure", "Partitioned"];
const MAX_FILE_BYTES: u64 = 64 << 20;

impl Expr {
    /// Its value, for a capture; `None` when it is a subject that is absent.
    pub(crate) fn read(&self, scope: &Scope<'_>, lang: Lang) -> Result<Option<Value>, Unreadable> {
        if let Self::Subject(subject) = self {
            return subject.read(scope);
        }
        match Evaluator::new(scope, lang).value(self) {
            Ok(operand) => Ok(Some(operand.shown())),
            Err(Stop::Unreadable(unreadable)) => Err(unreadable),
            Err(Stop::Fail(failure)) => match (failure.actual, failure.note) {
                (Some(_), Some(note)) => Err(Unreadable::Other(format!("{self}: {note}"))),
                _ => Ok(None),
            },
        }
    }

    /// The subject that was probably meant, when one of its own is absent.
    pub(crate) fn near_miss(&self, scope: &Scope<'_>) -> Option<String> {
        match Evaluator::new(scope, Lang::En).value(self) {
            Err(Stop::Fail(failure)) => failure.near_miss,
            _ => None,
        }
    }
}

impl Subject {
    /// Its one value, for a capture; `None` when absent.
    pub(crate) fn read(&self, scope: &Scope<'_>) -> Result<Option<Value>, Unreadable> {
        match Evaluator::new(scope, Lang::En).quiet().subject(self) {
            Ok(operand) => Ok(Some(operand.shown())),
            Err(Stop::Unreadable(unreadable)) => Err(unreadable),
            Err(Stop::Fail(failure)) if failure.actual.is_none() => Ok(None),
            Err(Stop::Fail(_)) => Err(Unreadable::Other(format!("{self} finds several values, and one is needed"))),
        }
    }

    /// Whether only an HTTP response has it.
    pub(crate) fn needs_http(&self) -> bool {
        matches!(self, Self::HttpStatus | Self::Outcome | Self::Header(_) | Self::Cookie { .. } | Self::Form(_))
    }

    pub(super) fn is_flag(&self) -> bool {
        matches!(self, Self::Cookie { attribute: Some(attribute), .. } if COOKIE_FLAGS.contains(&attribute.as_str()))
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn subject(&self, subject: &Subject) -> Computed<Operand<'a>> {
        let observation = self.scope.observation;
        if subject.needs_http() && observation.status.is_none() {
            return Err(Unreadable::Other(format!("only an HTTP response has {subject}")).into());
        }
        let fill = |name: &str| fill_text(name, self.scope.variables);
        match subject {
            Subject::HttpStatus => Ok(Operand::owned(observation.status)),
            Subject::Outcome => self.outcome(),
            Subject::Duration => Ok(Operand::duration(observation.duration)),
            Subject::Body => Ok(self.body()),
            Subject::Header(name) => self.header(&fill(name)?),
            Subject::Cookie { name, attribute } => self.cookie(&fill(name)?, attribute.as_deref()),
            Subject::Form(name) => match form_field(&observation.text, &fill(name)?) {
                Some(value) => Ok(Operand::owned(value)),
                None => Err(self.absent(None, observation.text.to_ascii_lowercase().contains("<form")).into()),
            },
            Subject::File(name) => Ok(self.file(&fill(name)?).map_err(|error| Unreadable::Other(error.to_string()))?),
            Subject::Path(path) => self.one(path),
        }
    }

    fn body(&self) -> Operand<'a> {
        let observation = self.scope.observation;
        match &observation.json {
            // The result of a query or a command has no text of its own, and `not contains` must not pass for that.
            Ok(result) if observation.text.is_empty() => {
                let text = result.to_string();
                Operand::Content { bytes: Cow::Owned(text.clone().into_bytes()), text: Cow::Owned(text) }
            }
            _ => Operand::Content { bytes: Cow::Borrowed(&observation.bytes), text: Cow::Borrowed(&observation.text) },
        }
    }

    fn headers(&self, name: &str) -> Vec<&'a str> {
        let named = self.scope.observation.headers.iter().filter(|(own, _)| own.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.as_str()).collect()
    }

    fn header(&self, name: &str) -> Computed<Operand<'a>> {
        let values = self.headers(name);
        if values.is_empty() {
            let meant = nearest(name, self.scope.observation.headers.iter().map(|(name, _)| name.as_str()));
            return Err(self.absent(meant.map(|meant| format!("header.{meant}")), true).into());
        }
        Ok(Operand::owned(values.join(", ")))
    }

    fn cookie(&self, name: &str, attribute: Option<&str>) -> Computed<Operand<'a>> {
        let pair =
            |part: &'a str| part.split_once('=').map_or((part.trim(), ""), |(key, value)| (key.trim(), value.trim()));
        let cookies: Vec<Vec<(&str, &str)>> =
            self.headers("set-cookie").into_iter().map(|line| line.split(';').map(pair).collect()).collect();
        let mut latest_first = cookies.iter().rev().filter_map(|parts| parts.split_first());
        let Some(((_, value), attributes)) = latest_first.clone().find(|((own, _), _)| *own == name) else {
            let meant = nearest(name, latest_first.by_ref().map(|((own, _), _)| *own));
            let failure = self.absent(meant.map(|meant| format!("cookie.{meant}")), attribute.is_none());
            let note = self.join(Some(self.say("no_cookie", &[("name", &name)])), failure.note);
            return Err(Failure { note, ..failure }.into());
        };
        let Some(attribute) = attribute.filter(|attribute| *attribute != "Value") else {
            return Ok(Operand::owned(*value));
        };
        let found = attributes.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(attribute)).map(|(_, value)| *value);
        match (attribute, found) {
            _ if COOKIE_FLAGS.contains(&attribute) => Ok(Operand::owned(found.is_some())),
            (_, None) => Err(self.absent(None, true).into()),
            ("Max-Age", Some(seconds)) => Ok(Operand::owned(json::scalar(seconds).unwrap_or_else(|| seconds.into()))),
            ("SameSite", Some(policy)) => {
                let known = ["Lax", "Strict", "None"].into_iter().find(|known| known.eq_ignore_ascii_case(policy));
                Ok(Operand::owned(known.unwrap_or(policy)))
            }
            (_, Some(text)) => Ok(Operand::owned(text)),
        }
    }

    fn file(&self, name: &str) -> Result<Operand<'a>, text::TextError> {
        let bytes = text::read_bytes(&text::inside(self.scope.root, name)?, MAX_FILE_BYTES)?;
        let text = String::from_utf8(bytes.clone()).or_else(|_| text::decode(&bytes));
        let text = text.unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Operand::Content { bytes: Cow::Owned(bytes), text: Cow::Owned(text) })
    }

    pub(super) fn root(&self) -> Result<&'a Value, Unreadable> {
        self.scope.observation.json.as_ref().map_err(|why| Unreadable::Body(why.to_string()))
    }

    /// Follows `path`, from the element in hand if the path goes through it.
    pub(super) fn follow<'p>(&self, path: &'p JsonPath) -> Computed<Followed<'a, 'p>> {
        let root = self.root()?;
        let (skipped, start) = self.element_on(path).unwrap_or((0, root));
        let path = path.bound(self.scope.variables)?;
        let steps = path.steps.get(skipped..).unwrap_or_default();
        let mut selection = walk(steps, start, root);
        if selection.abandoned {
            return Err(Unreadable::Other(format!("{path} visits too many values; make it narrower")).into());
        }
        selection.gap.iter_mut().chain(&mut selection.end).for_each(|gap| gap.step += skipped);
        Ok(Followed { singular: super::path::is_singular(steps), path, selection, root })
    }

    /// The one value that a plain comparison needs.
    fn one(&self, path: &JsonPath) -> Computed<Operand<'a>> {
        let followed = self.follow(path)?;
        match followed.selection.values.as_slice() {
            [only] => Ok(Operand::borrowed(only)),
            [] => Err(self.nothing(&followed).into()),
            many => fail(self.say("many", &[("count", &many.len())]), listed(many.iter().copied().cloned())),
        }
    }

    /// Why a path found nothing.
    pub(super) fn nothing(&self, followed: &Followed<'a, '_>) -> Failure {
        let broken = |end| self.broken(&followed.path, end, followed.root);
        self.slip(followed).or_else(|| followed.selection.end.map(broken)).unwrap_or_default()
    }

    /// A mistake in the filter that left nothing.
    pub(super) fn slip(&self, followed: &Followed<'a, '_>) -> Option<Failure> {
        let end = followed.selection.end?;
        let (note, near_miss) = match slip_in_filter(followed.path.steps.get(end.step)?, end.parent)? {
            Slip::Misspelt { written, meant } => {
                (self.say("filter_slip", &[("written", &written), ("meant", &meant)]), Some(format!("@.{meant}")))
            }
            Slip::OnlyTypeDiffers { found, asked } => (
                self.say("filter_type", &[("left", &json::type_name(found)), ("right", &json::type_name(asked))]),
                None,
            ),
        };
        Some(Failure { note: Some(note), near_miss, ..Failure::default() })
    }

    /// Fails when some element lacked what the path asks of it.
    pub(super) fn refuse_gap(&self, followed: &Followed<'a, '_>) -> Computed<()> {
        followed.selection.gap.map_or(Ok(()), |gap| {
            Err(Failure { cleanly_absent: false, ..self.broken(&followed.path, gap, followed.root) }.into())
        })
    }
}

/// A path with its variables filled, and what it found.
pub(super) struct Followed<'a, 'p> {
    pub path: Cow<'p, JsonPath>,
    pub selection: Selection<'a>,
    /// Whether the part that was followed can lead to one value at most.
    pub singular: bool,
    root: &'a Value,
}
