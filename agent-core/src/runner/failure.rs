//! A response that is no success, by its status or inside a 200: whether its step expects that, and what to report.

use serde_json::Value;

use super::judge::{Judge, poll_checks, poll_of};
use crate::case::{Step, Weight};
use crate::check::{Check, Comparison, Observation, Reported, Subject, Test, mistyped_note};
use crate::outcome::{Category, ErrorKind, StepError};
use crate::secret::Redactor;
use crate::template::as_text;
use crate::text::{printable, shorten};
use crate::tools::http::{self, header};
use crate::tools::signals::SignalMatch;

/// Where APIs say what went wrong, most specific first.
const ERROR_PLACES: [&str; 14] = [
    "/error/message",
    "/error_description",
    "/error",
    "/errors/0/message",
    "/errors/0",
    "/data/error/message",
    "/data/error",
    "/data/failure_reason",
    "/failure_reason",
    "/reason",
    "/detail",
    "/message",
    "/msg",
    "/title",
];
const SAID_LIMIT: usize = 300;

impl Judge<'_> {
    /// The status that the response is treated as: 400, 401 or 500 for a failure inside a 200.
    pub(super) fn status(&self) -> Option<u16> {
        self.reported.map(Reported::status).or(self.observation.status)
    }

    /// A query, a command and a log search have no status.
    pub(super) fn is_success(&self) -> bool {
        self.status().is_none_or(|status| (200..300).contains(&status))
    }

    pub(super) fn is_rejection(&self) -> bool {
        matches!(self.status(), Some(400..500))
    }

    /// Whether a refusal, from a path that is no known operation, seems to be for the route and is not what the step asks for.
    pub(super) fn lost_its_way(&self, step: &Step) -> bool {
        if self.reported.is_some() {
            let signal = SignalMatch::find(&self.unescaped(), Some(404));
            return signal.is_some_and(|signal| signal.category == Category::Test) && !self.is_singled_out(step);
        }
        let is_for_the_route = || match SignalMatch::off_the_catalogue(&self.unescaped()) {
            Some(signal) => signal.category == Category::Test,
            None => self.context.project().knows_its_routes(),
        };
        self.observation.status == Some(404) && !expectations(step).any(Check::names_status) && is_for_the_route()
    }

    /// Whether a 404 says in so many words that there is no such route, so that it shows nothing to be gone.
    pub(super) fn has_no_route(&self) -> bool {
        let signal = || SignalMatch::find(&self.unescaped(), self.observation.status);
        // In JSON, a page may be the very thing that was deleted.
        let is_thing = |line: &str| {
            self.observation.json.is_ok() && (line.contains("页面") || line.to_lowercase().contains("page"))
        };
        self.operation.is_none()
            && !self.observation.text.contains('<')
            && signal().is_some_and(|signal| signal.category == Category::Test && !is_thing(&signal.line))
    }

    /// The body, with Chinese as it reads and not as `\u63a5`.
    fn unescaped(&self) -> String {
        self.observation.json.as_ref().map_or_else(|_| self.observation.text.clone(), Value::to_string)
    }

    /// The first `premise` that does not hold. A service that broke down is never excused by one.
    pub(super) fn unmet_premise<'s>(&self, step: &'s Step) -> Option<&'s Check> {
        let premises = step.checks.iter().filter(|own| own.weight == Weight::Premise && self.status() < Some(500));
        premises.map(|own| &*own.check).find(|check| !self.holds(check))
    }

    /// Whether the step's checks decide, and not the failure. A `fail_if` says what is not wanted, so it has no say.
    pub(super) fn is_left_to_checks(&self, step: &Step) -> bool {
        // `http_status == 404 or $.error missing` must not let a 500 pass by its second side.
        let takes_over = |check: &Check| {
            let (naming, others): (Vec<_>, Vec<_>) = check.sides().into_iter().partition(|side| self.is_named_by(side));
            others.is_empty() || naming.iter().any(|side| self.holds(side))
        };
        // A crash is not the refusal that `$.code != 0` is about.
        let would_pass_for_a_refusal = || {
            let mut naming = expectations(step).filter(|check| self.is_named_by(check));
            self.reported == Some(Reported::Broken)
                && naming.all(|check| self.holds(check))
                && !self.is_singled_out(step)
        };
        self.is_success() || (expectations(step).any(takes_over) && !would_pass_for_a_refusal())
    }

    /// Whether the step asks for this very failure, so that there is no retry and no new log-in.
    pub(super) fn is_wanted(&self, step: &Step) -> bool {
        // A poll that waits for a status, or says which it waits through, does its own asking again.
        if poll_of(step).is_some()
            && self.status() != Some(401)
            && (self.is_awaited(step) || poll_checks(step).any(|check| self.is_named_by(check)))
        {
            return true;
        }
        let mut naming = expectations(step).filter(|check| self.is_named_by(check)).peekable();
        naming.peek().is_some() && naming.all(|check| self.holds(check)) && self.is_singled_out(step)
    }

    /// Whether a check that holds names this very failure. A stale token or a rate limit is not the refusal that
    /// `outcome == "rejected"` is about.
    fn is_singled_out(&self, step: &Step) -> bool {
        let is_exact = |side: &Check| match self.envelope.zip(self.reported) {
            Some((_, reported)) if side.names_outcome() => reported == Reported::Broken,
            Some((envelope, reported)) => envelope.is_singled_out_by(reported, side),
            None => self.is_named_by(side) && (!self.is_rejection() || side.names_status()),
        };
        expectations(step).flat_map(Check::sides).any(|side| is_exact(&side) && self.holds(&side))
    }

    /// Whether the step lists the response's status in `retry_on`.
    pub(super) fn is_awaited(&self, step: &Step) -> bool {
        step.request().zip(self.observation.status).is_some_and(|(request, status)| request.retry_on.contains(&status))
    }

    fn is_named_by(&self, check: &Check) -> bool {
        match self.envelope.filter(|_| self.reported.is_some()) {
            Some(envelope) => check.names_outcome() || envelope.is_judged_by(check),
            None if self.is_rejection() && check.rules_out_success() => true,
            None => check.names_status() || (check.names_outcome() && self.status() >= Some(400)),
        }
    }

    /// The error of a step that does not expect the failure.
    pub(super) fn failure(&self) -> StepError {
        let context = self.context;
        let code = self.observation.status.unwrap_or_default();
        let reason = hyper::StatusCode::from_u16(code).ok().and_then(|status| status.canonical_reason());
        let status = reason.map_or(code.to_string(), |reason| format!("{code} {reason}"));
        if let Some(location) = header(&self.observation.headers, "location").filter(|_| (300..400).contains(&code)) {
            return context.fault(ErrorKind::Redirect, "redirect", &[("status", &status), ("location", &location)]);
        }
        let said = self.said().filter(|said| Some(said.as_str()) != reason);
        let body = self.observation.json.as_ref().ok().filter(|_| self.reported.is_some());
        if let Some((check, found)) = self.envelope.zip(body).and_then(|(envelope, body)| envelope.mistyped(body)) {
            let message = mistyped_note(context.lang(), check, found);
            return StepError { kind: ErrorKind::InvalidRequest, retryable: false, message };
        }
        let (kind, key) = match self.reported {
            Some(Reported::Rejected | Reported::Expired) => (ErrorKind::Rejected, "rejected"),
            Some(Reported::Broken) => (ErrorKind::HttpStatus, "broken"),
            None if said.is_some() => (ErrorKind::HttpStatus, "status_saying"),
            None => (ErrorKind::HttpStatus, "status"),
        };
        let error = context.fault(kind, key, &[("status", &status), ("said", &said.unwrap_or_default())]);
        StepError { retryable: http::is_transient(ErrorKind::HttpStatus, self.status()), ..error }
    }

    /// [`Self::failure`], with what the step lacks if it seems to expect this rejection by a field of its own.
    pub(super) fn failure_of(&self, step: &Step) -> StepError {
        let error = self.failure();
        let asks_for_it = |check: &Check| {
            matches!(check.test, Test::Compare(Comparison::Eq, _))
                && check.paths().next().is_some()
                && self.holds(check)
        };
        if error.kind != ErrorKind::Rejected || !expectations(step).any(asks_for_it) {
            return error;
        }
        StepError { message: self.context.say("if_expected", &[("cause", &error.message)]), ..error }
    }

    /// The response's own account of what went wrong: `out of stock ($.code = 30002)`.
    pub(super) fn said(&self) -> Option<String> {
        let redactor = self.context.redactor();
        let shown = |subject: &Subject| {
            let value = self.read(subject).ok()??;
            one_line(&as_text(redactor.value(Some(&value).filter(|value| !value.is_null())?)))
        };
        let envelope = self.envelope.filter(|_| !self.is_success());
        let message = envelope.and_then(|envelope| shown(envelope.message.as_ref()?));
        let message = message.or_else(|| error_text(self.observation, self.is_success(), redactor));
        let mut fields = envelope.filter(|_| self.reported.is_some()).into_iter().flat_map(|own| own.fields());
        match (message, fields.find_map(|field| Some(format!("{field} = {}", shown(field)?)))) {
            (Some(message), Some(code)) if !code.contains(&message) => Some(format!("{message} ({code})")),
            (message, code) => message.or(code),
        }
    }
}

/// The step's checks, and its poll's `until`. A premise expects nothing.
fn expectations(step: &Step) -> impl Iterator<Item = &Check> {
    let own = step.checks.iter().filter(|expectation| expectation.weight != Weight::Premise);
    own.map(|expectation| &*expectation.check).chain(poll_of(step).map(|poll| &poll.until))
}

/// What a response says went wrong, in one of the usual places.
pub(super) fn error_text(observation: &Observation, is_success: bool, redactor: &Redactor) -> Option<String> {
    let text = match &observation.json {
        Ok(body) => {
            let is_telling = |value: &&Value| value.as_str().map_or(value.is_object(), |text| !text.is_empty());
            // A healthy envelope has a `message` too, which says "success".
            let places = ERROR_PLACES.iter().take_while(|place| !is_success || **place != "/message");
            let found = places.filter_map(|place| body.pointer(place).filter(is_telling).map(|value| (place, value)));
            let (place, value) = found.into_iter().next()?;
            let code = place.strip_suffix("message").and_then(|at| body.pointer(&format!("{at}code"))?.as_str());
            as_text(redactor.value(value)) + &code.map(|code| format!(" ({code})")).unwrap_or_default()
        }
        Err(_) if observation.text.len() > SAID_LIMIT || observation.text.contains('<') => return None,
        Err(_) => redactor.text(&observation.text),
    };
    one_line(&text)
}

fn one_line(text: &str) -> Option<String> {
    let line = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
    (!line.is_empty()).then(|| shorten(&line, SAID_LIMIT).into_owned())
}
