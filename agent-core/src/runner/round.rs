//! One round of a step: a step without a loop has one.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Map, Value};

use super::call::{Call, Purpose, Sender};
use super::cleanup::Pending;
use super::context::Context;
use super::drift::Drift;
use super::exchange::Exchange;
use super::journal::Saved;
use super::judge::{Judged, judge, poll_of};
use super::login::Authenticator;
use super::request::draft;
use super::target::{admit, label};
use super::variables::CaseState;
use super::{pages, record};
use crate::case::{Action, Repetition, Step, ToolStep};
use crate::check::{Observation, Reported};
use crate::outcome::{Attempt, ErrorKind, Role, StepError, StepOutcome};
use crate::secret::Redactor;
use crate::shape::Shape;
use crate::template::{self, Variables};
use crate::tools;
use crate::tools::logs::Marks;

/// All that can fail before anything is sent has been done.
pub(super) enum Prepared {
    Call(Box<Call>),
    /// With its variables filled in.
    Tool(ToolStep),
    /// What a flow has captured.
    Captured(Value),
}

/// Its outcome is not yet redacted, because a later step may show a value in it to be a secret.
#[derive(Default)]
pub(super) struct Round {
    pub outcome: StepOutcome,
    /// Until its detail is on the record, or is known not to be wanted.
    pub exchange: Option<Box<Exchange>>,
    pub locals: Map<String, Value>,
    pub captured: Map<String, Value>,
    /// The server may have acted on it.
    pub effect: bool,
    pub wrote: bool,
    /// What it has deleted, as [`Execution::deletion`](super::execution::Execution::deletion) spells it.
    pub deleted: Option<String>,
    /// The response opened a session that only its cookies stand for.
    pub opened_session: bool,
    pub shape: Option<Shape>,
    pub cleanup: Option<Arc<Pending>>,
}

impl Round {
    pub(super) fn of(step: &Step, purpose: Purpose, judged: Judged) -> Self {
        let tool = step.action.title();
        let role = if purpose == Purpose::Cleanup { Role::Cleanup } else { Role::Test };
        let name = step.name.clone().unwrap_or_else(|| tool.clone());
        let service = step.service().map(str::to_owned);
        let outcome = StepOutcome { name, tool, service, role, line: step.line, ..StepOutcome::default() };
        let mut round = Self { outcome, ..Self::default() };
        round.take(judged);
        round
    }

    pub(super) fn take(&mut self, judged: Judged) {
        if let Some(operation) = judged.operation {
            self.outcome.tool = operation;
        }
        self.outcome.success = judged.error.is_none();
        self.outcome.error = judged.error;
        self.outcome.checks = judged.checks;
        self.outcome.tolerated = judged.tolerated;
        self.captured = judged.captured;
    }

    /// Puts the detail on the record now, and lets go of the response.
    pub(super) fn settle(&mut self, redactor: &Redactor) {
        if let Some(exchange) = self.exchange.take() {
            record::add_detail(&mut self.outcome, &exchange, redactor);
        }
    }

    pub(super) fn saved(&self, detailed: bool, redactor: &Redactor) -> Saved {
        let mut outcome = self.outcome.clone();
        if let Some(exchange) = self.exchange.as_ref().filter(|_| detailed || outcome.went_wrong()) {
            record::add_detail(&mut outcome, exchange, redactor);
        }
        record::redact(&mut outcome, redactor);
        let (captured, lost): (Map<_, _>, Map<_, _>) =
            self.captured.clone().into_iter().partition(|(_, value)| redactor.value(value) == *value);
        Saved {
            outcome,
            captured,
            lost: lost.into_iter().map(|(name, _)| name).collect(),
            opened_session: self.opened_session,
            effect: self.effect,
            wrote: self.wrote,
            shape: self.shape.clone(),
            cleanup: self.cleanup.as_ref().map(|pending| pending.label.clone()),
        }
    }

    pub(super) fn recalled(saved: Saved) -> Self {
        let Saved { outcome, captured, opened_session, effect, wrote, shape, .. } = saved;
        Self { outcome, captured, opened_session, effect, wrote, shape, ..Self::default() }
    }
}

/// Runs one round of a step of any kind.
#[derive(Clone, Copy)]
pub(super) struct RoundRunner<'a> {
    pub context: &'a Context,
    pub sender: Sender<'a>,
    pub marks: &'a Marks,
    pub drift: &'a Drift,
}

impl RoundRunner<'_> {
    pub(super) async fn prepare(
        &self,
        step: &Step,
        state: &mut CaseState,
        locals: &Map<String, Value>,
        purpose: Purpose,
    ) -> Result<Prepared, StepError> {
        let draft = {
            let lookup = state.lookup(self.context.project(), self.context.redactor(), locals);
            match &step.action {
                Action::Request(request) => draft(self.context, request, &lookup)?,
                Action::Tool(tool) => return fill_tool(self.context, tool, &lookup),
                Action::Flow(call) => {
                    let flow = self.context.project().flows().get(&call.name).ok();
                    let names = flow.into_iter().flat_map(|flow| &flow.captures);
                    let captured = names.filter_map(|name| Some((name.clone(), state.bindings.get(name)?.clone()?)));
                    return Ok(Prepared::Captured(captured.collect()));
                }
            }
        };
        let write = admit(self.context, &draft.outgoing, state.writes_permitted)?;
        if write && !draft.has_key && poll_of(step).is_some() {
            return Err(self.context.fault(
                ErrorKind::Refused,
                "polled_write",
                &[("request", &label(self.context, &draft.outgoing))],
            ));
        }
        let authenticator = Authenticator::new(self.sender);
        let session = tokio::select! {
            biased;
            session = authenticator.session(step.identity.as_ref(), state, locals) => session?,
            () = self.context.monitor().interrupt.triggered(), if purpose == Purpose::Test => return Err(self.context.interruption()),
        };
        let project = self.context.project();
        let identity = state.sessions.get(session).and_then(|session| project.identities.get(&session.name));
        let signer = step.request().and_then(|request| project.signer_name(request, identity)).map(str::to_owned);
        Ok(Prepared::Call(Box::new(Call { draft, session, signer, write, purpose })))
    }

    /// Sends what was prepared, as often as its poll or its pages need, and judges the result.
    pub(super) async fn run(
        &self,
        step: &Step,
        prepared: Result<Prepared, StepError>,
        state: &mut CaseState,
        locals: &Map<String, Value>,
        purpose: Purpose,
    ) -> Round {
        let (clock, started) = (SystemTime::now(), Instant::now());
        let exchange = match (&prepared, &step.repetition) {
            (Err(error), _) => Exchange::of(Err(error.clone())),
            (Ok(prepared), Some(Repetition::Poll(poll))) => {
                Box::pin(self.poll(poll, prepared, step, state, locals, purpose)).await
            }
            (Ok(Prepared::Call(call)), Some(Repetition::Paginate(paginate))) => {
                Box::pin(pages::paginate(self.sender, paginate, call, step, state, locals)).await
            }
            (Ok(prepared), _) => self.perform(prepared, step, state, locals, purpose).await,
        };
        let mut round =
            Round::of(step, purpose, judge(self.context, Some(self.drift), step, &exchange, state, locals, purpose));
        round.outcome.started_ms = clock.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        round.outcome.duration_ms = started.elapsed().as_millis() as u64;
        round.effect = may_have_taken_effect(&exchange);
        match prepared {
            Ok(Prepared::Call(call)) => {
                let sets_cookie = |observation: &Observation| observation.headers.iter().any(|h| h.0 == "set-cookie");
                round.wrote = call.write && exchange.reached;
                round.opened_session = exchange.result.as_ref().is_ok_and(sets_cookie)
                    && state.sessions.get(call.session).is_some_and(|session| !session.credentials.identifying);
            }
            Ok(Prepared::Tool(tool)) => round.outcome.request.body = Some(tool.with.into()),
            Ok(Prepared::Captured(_)) | Err(_) => {}
        }
        round.keep(exchange);
        round
    }

    /// One request, query, command or search.
    pub(super) async fn perform(
        &self,
        prepared: &Prepared,
        step: &Step,
        state: &mut CaseState,
        locals: &Map<String, Value>,
        purpose: Purpose,
    ) -> Exchange {
        let tool = match prepared {
            Prepared::Call(call) => return self.sender.call(call, step, state, locals).await,
            Prepared::Tool(tool) => tool,
            Prepared::Captured(values) => return Exchange::of(Ok(observe(values.clone(), Duration::ZERO))),
        };
        let (project, redactor, started) = (self.context.project(), self.context.redactor(), Instant::now());
        let work = tools::run(project, redactor, tool, self.marks, &state.trace_ids);
        let result = tokio::select! {
            result = work => result,
            () = self.context.monitor().interrupt.triggered(), if purpose == Purpose::Test => Err(self.context.interruption()),
        };
        result.iter().for_each(|value| redactor.learn_fields(value));
        let result = result.map(|value| observe(value, started.elapsed()));
        Exchange { requests: 1, reached: true, ..Exchange::of(result) }
    }
}

impl Round {
    fn keep(&mut self, mut exchange: Exchange) {
        let outcome = &mut self.outcome;
        outcome.http_status = exchange.status;
        outcome.requests = exchange.requests;
        outcome.attempts = std::mem::take(&mut exchange.attempts);
        outcome.trace_ids = std::mem::take(&mut exchange.trace_ids);
        outcome.response.bytes = exchange.result.as_ref().map_or(0, |observation| observation.bytes.len() as u64);
        if let Some(sent) = &exchange.sent {
            outcome.service.clone_from(&sent.service);
            outcome.request.method = sent.method.as_str().to_owned();
            outcome.request.url = sent.url.as_str().to_owned();
        }
        self.exchange = Some(Box::new(exchange));
    }
}

fn fill_tool(context: &Context, tool: &ToolStep, variables: &dyn Variables) -> Result<Prepared, StepError> {
    let fill = |(name, value): (&String, &Value)| Ok((name.clone(), template::fill_value(value, variables)?));
    let with: Result<_, template::TemplateError> = tool.with.iter().map(fill).collect();
    with.map(|with| Prepared::Tool(ToolStep { kind: tool.kind, name: tool.name.clone(), with }))
        .map_err(|error| context.unbuildable(&error))
}

/// A 4xx, or a rejection inside a 200, is definite, unless an attempt or a hop before it got through.
fn may_have_taken_effect(exchange: &Exchange) -> bool {
    let is_4xx = |status: Option<u16>| matches!(status, Some(400..500));
    let in_body = is_4xx(exchange.reported.map(Reported::status));
    // Only the last attempt has no error, and that is the one whose body was read.
    let was_rejected = |attempt: &Attempt| is_4xx(attempt.http_status) || (in_body && attempt.error.is_none());
    let is_rejection = (in_body || is_4xx(exchange.status)) && exchange.attempts.iter().all(was_rejected);
    exchange.reached && !(is_rejection && exchange.landed.is_none())
}

pub(super) fn observe(value: Value, duration: Duration) -> Observation {
    let text = value.to_string();
    Observation { status: None, headers: Vec::new(), duration, bytes: text.clone().into(), text, json: Ok(value) }
}
