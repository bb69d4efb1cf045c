//! What an exchange means for its step: whether the call worked, which checks held, what was captured.

use serde_json::{Map, Value};

use super::call::Purpose;
use super::context::Context;
use super::drift::Drift;
use super::exchange::Exchange;
use super::secrets::{hide_in_check, is_secret_subject};
use super::target::path_of;
use super::variables::{CaseState, Lookup};
use crate::case::{Action, Capture, Expectation, Poll, Repetition, Step, Weight};
use crate::check::{Check, Envelope, NoSchema, Observation, Reported, Scope, Subject, Test, Unreadable};
use crate::outcome::{Basis, CheckOutcome, ErrorKind, StepError};
use crate::project::Operation;
use crate::secret::{Redactor, is_secret_name};
use crate::template::{Variables, as_text};
use crate::tools::http::{Outgoing, header, is_converted};
use crate::tools::implied_checks;

#[derive(Default)]
pub(super) struct Judged {
    /// The id of the operation that was called.
    pub operation: Option<String>,
    pub error: Option<StepError>,
    pub checks: Vec<CheckOutcome>,
    pub tolerated: Vec<CheckOutcome>,
    pub captured: Map<String, Value>,
}

/// Evaluates checks and captures against one observation.
pub(super) struct Judge<'a> {
    pub context: &'a Context,
    pub observation: &'a Observation,
    pub envelope: Option<&'a Envelope>,
    /// The failure that the envelope finds inside a 200.
    pub reported: Option<Reported>,
    lookup: Lookup<'a>,
    /// With the values of its path parameters.
    pub operation: Option<(&'a Operation, Map<String, Value>)>,
    is_response: bool,
    is_head: bool,
}

/// With `drift`, a response that differs from the spec is noted there.
pub(super) fn judge(
    context: &Context,
    drift: Option<&Drift>,
    step: &Step,
    exchange: &Exchange,
    state: &CaseState,
    locals: &Map<String, Value>,
    purpose: Purpose,
) -> Judged {
    let observation = match &exchange.result {
        Ok(observation) => observation,
        Err(error) => return Judged { error: Some(error.clone()), ..unjudged(context, step, state) },
    };
    let judge = Judge::new(context, exchange, observation, state.lookup(context.project(), context.redactor(), locals));
    let operation = judge.operation.as_ref().map(|(operation, _)| operation.id.clone());
    let unmet = judge.unmet_premise(step).filter(|_| purpose == Purpose::Test);
    let worked = match (observation.status, purpose) {
        (Some(404 | 410), Purpose::Cleanup) if !judge.has_no_route() => {
            return Judged { operation, ..Judged::default() };
        }
        (Some(301..=303), Purpose::Login | Purpose::Cleanup) => true,
        _ => unmet.is_some() || judge.is_left_to_checks(step),
    };
    if !worked {
        return Judged { operation, error: Some(judge.failure_of(step)), ..unjudged(context, step, state) };
    }

    if let Some(error) = judge.unfinished(step, exchange).or_else(|| judge.unread_envelope()) {
        return Judged { operation, error: Some(error), ..unjudged(context, step, state) };
    }

    let mut judged = Judged { operation, ..Judged::default() };
    // First, so that the redactor knows a secret before a check can show it.
    judge.learn_session(step);
    let due = step.captures.iter().filter(|capture| capture.when.iter().all(|check| judge.holds(check)));
    let captures: Vec<_> = due.map(|capture| (capture, judge.capture(capture))).collect();
    judged.checks.reserve_exact(step.checks.len() + exchange.checks.len());
    judged.checks.extend(exchange.checks.iter().cloned());
    if let Some(until) = step.stream_until() {
        let (outcome, error) = judge.awaited(until, exchange);
        let automatic = state.planned && outcome.passed == Some(true);
        judged.checks.push(CheckOutcome { automatic, line: step.line, ..outcome });
        judged.error = error;
    }
    let is_moot = unmet.is_some() || judged.checks.iter().any(|check| check.passed == Some(false));
    let implied = match &step.action {
        Action::Tool(tool) => implied_checks(tool.kind),
        Action::Request(_) | Action::Flow(_) => Vec::new(),
    };
    let is_lost = judge.operation.is_none() && judge.lost_its_way(step);
    let own = step.checks.iter().map(|expectation| (&*expectation.check, Some(expectation)));
    for (check, expectation) in implied.iter().map(|check| (check, None)).chain(own) {
        let (mut outcome, error) = match expectation {
            _ if is_moot => (judge.skipped(check), None),
            Some(own) => judge.check_with(check, own.check.text().to_owned(), &judge.lookup),
            None => judge.check(check),
        };
        if is_lost && outcome.passed == Some(true) && check.names_outcome() {
            outcome = CheckOutcome { note: Some(context.say("no_route_to_refuse", &[])), ..judge.skipped(check) };
        }
        if unmet == Some(check) {
            outcome.note = Some(context.say("premise_unmet", &[("said", &judge.said().unwrap_or_default())]));
        }
        // Leniency is for what a service lets through, and never for its breaking down.
        let is_tolerated = outcome.passed == Some(false)
            && expectation.is_some_and(|expectation| expectation.weight == Weight::Lenient)
            && judge.status() < Some(500);
        let list = if is_tolerated { &mut judged.tolerated } else { &mut judged.checks };
        list.push(labelled(outcome, expectation, step));
        judged.error = judged.error.or(error);
    }
    let wrong_status = judged.checks.iter().any(|check| check.passed == Some(false)) && !judge.is_success();
    if purpose != Purpose::Login && !is_moot {
        let (rules, error) = judge.rules();
        judged.checks.extend(rules);
        judged.error = judged.error.or(error);
        drift.into_iter().for_each(|drift| judge.watch_for_drift(drift, step));
    }
    // A failed check already says what is wrong. That the rest of such a response cannot be read only follows.
    let failed = judged.checks.iter().any(|check| check.passed == Some(false));
    judged.error = judged.error.filter(|_| !wrong_status);
    let is_undecided = purpose == Purpose::Test && judged.checks.iter().any(CheckOutcome::is_undecided);
    for (capture, value) in captures {
        match value {
            Ok(value) => drop(judged.captured.insert(capture.name.clone(), value)),
            Err(_) if capture.optional => {}
            // A step that expects to be refused captures an id only to clean up should it be accepted.
            Err(_) if judge.is_rejection() && is_for_cleanup(capture, step) => {}
            Err(error) if !failed && !is_undecided => judged.error = judged.error.or(Some(error)),
            Err(_) => {}
        }
    }
    judged
}

/// The step's checks, all skipped.
pub(super) fn unjudged(context: &Context, step: &Step, state: &CaseState) -> Judged {
    let skipped = |check: &Check| skipped(check, context.redactor());
    let until = poll_of(step).map(|poll| &poll.until).or(step.stream_until());
    let until = until.map(|until| CheckOutcome { automatic: state.planned, ..skipped(until) });
    let own = step.checks.iter().map(|expectation| labelled(skipped(&expectation.check), Some(expectation), step));
    let operation = step.request().and_then(|request| context.project().catalogue.find_request(request));
    let operation = operation.map(|(operation, _)| operation.id.clone());
    Judged { operation, checks: until.into_iter().chain(own).collect(), ..Judged::default() }
}

impl<'a> Judge<'a> {
    pub(super) fn new(context: &'a Context, of: &Exchange, observation: &'a Observation, lookup: Lookup<'a>) -> Self {
        let sent = of.sent.as_ref();
        let catalogue = &context.project().catalogue;
        // A response is read by the envelope of the service that gave it.
        let answered = of.landed.as_deref().or(sent);
        Judge {
            operation: sent
                .filter(|_| !catalogue.operations.is_empty())
                .and_then(|sent| catalogue.find_on(sent.service.as_deref(), &sent.method, path_of(context, sent))),
            ..Judge::without_operation(context, answered.filter(|_| !of.gathered), observation, lookup)
        }
    }

    /// A judge that does not look for the operation, and so knows neither its rules nor its schema.
    pub(super) fn without_operation(
        context: &'a Context,
        answers: Option<&Outgoing>,
        observation: &'a Observation,
        lookup: Lookup<'a>,
    ) -> Self {
        let judge = Judge {
            context,
            observation,
            envelope: answers.and_then(|sent| context.project().envelope_of(sent.service.as_deref())),
            reported: None,
            lookup,
            operation: None,
            is_response: answers.is_some(),
            is_head: answers.is_some_and(|sent| sent.method == "HEAD"),
        };
        let reported = judge.envelope.and_then(|envelope| judge.within(&lookup, |scope| envelope.reported(scope)));
        Judge { reported, ..judge }
    }

    pub(super) fn holds(&self, check: &Check) -> bool {
        self.within(&self.lookup, |scope| check.evaluate(scope)).is_ok_and(|judgement| judgement.passed)
    }

    /// The check's outcome; skipped, with the reason, when it could not be made.
    pub(super) fn check(&self, check: &Check) -> (CheckOutcome, Option<StepError>) {
        self.check_with(check, check.to_string(), &self.lookup)
    }

    pub(super) fn read(&self, subject: &Subject) -> Result<Option<Value>, StepError> {
        self.within(&self.lookup, |scope| subject.read(scope)).map_err(|why| self.unreadable(why))
    }

    /// The project's and the operation's `always`, where they apply.
    pub(super) fn rules(&self) -> (Vec<CheckOutcome>, Option<StepError>) {
        let observation = self.observation;
        if !self.is_response || self.is_head || !self.is_success() || observation.status == Some(204) {
            return (Vec::new(), None);
        }
        let is_json = match header(&observation.headers, "content-type") {
            _ if is_converted(observation) => false,
            Some(declared) if declared.contains("json") => !observation.bytes.is_empty(),
            _ => observation.json.as_ref().is_ok_and(Value::is_object),
        };
        let of_project = self.context.project().always.iter().filter(|_| is_json).map(|check| self.check(check));
        let of_operation = self.operation.iter().flat_map(|(operation, parameters)| {
            let lookup = Lookup { locals: Some(parameters), ..self.lookup };
            operation.always.iter().map(move |check| self.check_with(check, check.to_string(), &lookup))
        });
        let mut first_error = None;
        let automatic = |(outcome, error): (CheckOutcome, Option<StepError>)| {
            first_error = first_error.take().or(error);
            CheckOutcome { automatic: true, basis: Basis::Rule, ..outcome }
        };
        (of_project.chain(of_operation).map(automatic).collect(), first_error)
    }

    /// A 2xx whose envelope cannot be read may be a rejection.
    fn unread_envelope(&self) -> Option<StepError> {
        let is_lost = self.envelope.is_some() && self.is_success() && self.observation.is_broken_json();
        let why = self.observation.json.as_ref().err().filter(|_| is_lost)?;
        Some(self.context.unreadable_body(&why.to_string()))
    }

    /// What an identity would capture from its log-in is a secret too when a case sends that request itself.
    fn learn_session(&self, step: &Step) {
        let logins = self.context.project().identities.values().filter_map(|identity| identity.login.as_ref());
        let is_same = |login: &&Step| login.request().zip(step.request()).is_some_and(|(a, b)| a.goes_where(b));
        for capture in logins.filter(is_same).flat_map(|login| &login.captures) {
            if let Ok(Some(Value::String(text))) =
                self.within(&self.lookup, |scope| capture.from.read(scope, self.context.lang()))
            {
                self.context.redactor().learn_if_distinctive(&text);
            }
        }
    }

    fn watch_for_drift(&self, drift: &Drift, step: &Step) {
        if let (Some((operation, _)), Some(status), Ok(body)) =
            (&self.operation, self.observation.status, &self.observation.json)
            && self.is_response
            && self.reported.is_none()
            && !is_converted(self.observation)
            && !step.checks.iter().any(|expectation| expectation.check.test == Test::Conforms)
        {
            drift.watch(&self.context.project().catalogue, operation, status, self.media_type(), body);
        }
    }

    fn media_type(&self) -> Option<&str> {
        header(&self.observation.headers, "content-type")
    }

    pub(super) fn skipped(&self, check: &Check) -> CheckOutcome {
        skipped(check, self.context.redactor())
    }

    fn check_with(&self, check: &Check, text: String, variables: &dyn Variables) -> (CheckOutcome, Option<StepError>) {
        let judgement = match self.within(variables, |scope| check.evaluate_in(scope, self.context.lang())) {
            Ok(judgement) => judgement,
            Err(Unreadable::Undecided(why)) => return (CheckOutcome { note: Some(why), ..self.skipped(check) }, None),
            Err(why) => return (self.skipped(check), Some(self.unreadable(why))),
        };
        let said = (!judgement.passed && check.names_outcome() && !self.is_success()).then(|| self.said()).flatten();
        let note = match (judgement.note, said) {
            (Some(note), Some(said)) => Some(self.context.say("poll_saying", &[("note", &note), ("said", &said)])),
            (None, Some(said)) => Some(self.context.say("saying", &[("said", &said)])),
            (note, None) => note,
        };
        let mut outcome = CheckOutcome {
            check: text,
            passed: Some(judgement.passed),
            expected: judgement.expected.unwrap_or_default(),
            absent: judgement.actual.is_none(),
            actual: judgement.actual.unwrap_or_default(),
            note,
            near_miss: judgement.near_miss,
            ..CheckOutcome::default()
        };
        hide_in_check(check, &mut outcome, self.context.redactor());
        (outcome, None)
    }

    fn capture(&self, capture: &Capture) -> Result<Value, StepError> {
        let Capture { name, from, regex, secret, .. } = capture;
        let pattern = regex.as_deref().unwrap_or_default();
        let nothing =
            |key| self.context.fault(ErrorKind::Capture, key, &[("name", name), ("from", from), ("regex", &pattern)]);
        let is_empty = |value: &Value| value.is_null() || value.as_str() == Some("");
        let read = self.within(&self.lookup, |scope| from.read(scope, self.context.lang()));
        let mut value =
            read.map_err(|why| self.unreadable(why))?.filter(|value| !is_empty(value)).ok_or_else(|| {
                let error = nothing("capture_empty");
                let Some(meant) = self.within(&self.lookup, |scope| from.near_miss(scope)) else { return error };
                self.context.fault(ErrorKind::Capture, "did_you_mean", &[("cause", &error.message), ("meant", &meant)])
            })?;
        if regex.is_some() {
            let text = as_text(value);
            let groups = crate::check::regex(pattern).ok().and_then(|regex| regex.captures(&text));
            let found = groups.and_then(|groups| groups.get(usize::from(groups.len() > 1)));
            let found = found.filter(|found| !found.is_empty()).ok_or_else(|| nothing("capture_unmatched"))?;
            self.context.redactor().learn_if_cut(&text, found.range());
            value = found.as_str().into();
        }
        if *secret || is_secret_name(name) {
            learn_all(&value, self.context.redactor());
        } else if let Some(text) = value.as_str().filter(|_| from.subjects().into_iter().any(is_secret_subject)) {
            self.context.redactor().learn_if_distinctive(text);
        }
        Ok(value)
    }

    fn within<T>(&self, variables: &dyn Variables, evaluate: impl FnOnce(&Scope<'_>) -> T) -> T {
        let project = self.context.project();
        let conformance = || match (&self.operation, self.observation.status, &self.observation.json) {
            (_, _, Err(why)) => Err(NoSchema::NoJson(why.clone())),
            _ if is_converted(self.observation) => Err(NoSchema::Converted),
            (Some((operation, _)), Some(status), Ok(body)) if self.is_response => {
                project.catalogue.violations(operation, status, self.media_type(), body)
            }
            _ => Err(NoSchema::NoOperation),
        };
        let (observation, root) = (self.observation, &project.root);
        evaluate(&Scope { observation, variables, root, conformance: &conformance, envelope: self.envelope })
    }

    fn unreadable(&self, why: Unreadable) -> StepError {
        match why {
            Unreadable::Body(detail) => self.context.unreadable_body(&detail),
            Unreadable::Other(message) | Unreadable::Undecided(message) => {
                StepError { kind: ErrorKind::InvalidRequest, retryable: false, message }
            }
        }
    }
}

fn is_for_cleanup(capture: &Capture, step: &Step) -> bool {
    step.cleanup.as_ref().is_some_and(|cleanup| cleanup.inputs().contains(&capture.name))
}

fn learn_all(value: &Value, redactor: &Redactor) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| learn_all(item, redactor)),
        Value::Object(fields) => fields.values().for_each(|field| learn_all(field, redactor)),
        Value::String(_) | Value::Number(_) => redactor.learn(&as_text(value.clone())),
        Value::Null | Value::Bool(_) => {}
    }
}

fn skipped(check: &Check, redactor: &Redactor) -> CheckOutcome {
    let mut outcome = CheckOutcome { check: check.to_string(), ..CheckOutcome::default() };
    hide_in_check(check, &mut outcome, redactor);
    outcome
}

fn labelled(outcome: CheckOutcome, expectation: Option<&Expectation>, step: &Step) -> CheckOutcome {
    let Some(Expectation { clause, basis, weight, line, .. }) = expectation else {
        return CheckOutcome { line: step.line, ..outcome };
    };
    let automatic = matches!(weight, Weight::Guard | Weight::Premise);
    CheckOutcome { clause: clause.clone(), basis: *basis, automatic, line: *line, ..outcome }
}

pub(super) fn poll_of(step: &Step) -> Option<&Poll> {
    match &step.repetition {
        Some(Repetition::Poll(poll)) => Some(poll),
        _ => None,
    }
}

pub(super) fn poll_checks(step: &Step) -> impl Iterator<Item = &Check> {
    poll_of(step).into_iter().flat_map(|poll| std::iter::once(&poll.until).chain(&poll.fail_if))
}

pub(super) fn all_checks(step: &Step) -> impl Iterator<Item = &Check> {
    step.checks.iter().map(|expectation| &*expectation.check).chain(poll_checks(step)).chain(step.stream_until())
}

/// Whether the step looks into `$`.
pub(super) fn reads_paths(step: &Step) -> bool {
    let captured = step.captures.iter().flat_map(|capture| capture.from.subjects());
    matches!(step.repetition, Some(Repetition::Paginate(_)))
        || all_checks(step).flat_map(Check::subjects).chain(captured).any(|one| matches!(one, Subject::Path(_)))
}
