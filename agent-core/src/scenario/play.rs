//! One run of one scenario, against a fresh subject.

use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use super::SAY;
use super::assertion::{Answered, Kind};
use super::file::{Scenario, Turn};
use super::loops::Watch;
use super::reply::Reply;
use super::scope::Scope;
use super::subject::{Agent, Prompt, Subject, TurnError};
use crate::outcome::{self, CaseOutcome, CheckOutcome, ErrorKind, StepError, StepOutcome, ToolUse};
use crate::runner::Runner;
use crate::template::{self, TemplateError, Variables};
use crate::text::{print_duration, shorten};

/// What a report keeps of one turn. Assertions see all of it.
const RESPONSE_KEPT: usize = 8000;
const CALLS_KEPT: usize = 100;
const QUOTE_KEPT: usize = 100;
const VALUE_KEPT: usize = 4000;

impl Turn {
    pub(super) fn filled(&self, variables: &dyn Variables) -> Result<Self, TemplateError> {
        let mut turn = self.clone();
        turn.input = template::fill_text(&self.input, variables)?;
        for assertion in &mut turn.assertions {
            assertion.kind = assertion.kind.filled(variables)?;
        }
        for result in turn.tool_results.values_mut() {
            *result = template::fill_value(result, variables)?;
        }
        Ok(turn)
    }
}

impl Scenario {
    /// An outcome with nothing run yet.
    pub(super) fn heading(&self, runner: &Runner) -> CaseOutcome {
        CaseOutcome {
            name: runner.redactor().known(&self.name),
            file: self.file.as_deref().map(crate::text::portable),
            line: Some(self.line),
            tags: self.tags.clone(),
            ..CaseOutcome::default()
        }
    }
}

pub(super) async fn play(scenario: &Scenario, agent: &Agent, runner: &Runner) -> CaseOutcome {
    let scope = Scope::new(runner);
    let mut play = Play { scenario, runner, scope, started: Instant::now(), watch: Watch::default() };
    let mut case = scenario.heading(runner);
    let mut subject = agent.subject();
    let mut over = false;
    for (turn, number) in scenario.turns.iter().zip(1..) {
        let step = play.turn(turn, number, (!over).then_some(&mut subject)).await;
        over |= step.is_broken();
        case.steps.push(step);
    }
    case.duration_ms = milliseconds(play.started.elapsed());
    case.warnings.extend(agent.warning());
    subject.end().await;
    if scenario.turns.iter().all(|turn| turn.assertions.is_empty()) {
        case.stopped = Some(SAY.say(runner.lang(), "no_assertion", &[]));
    }
    case.decide(runner.lang());
    case
}

struct Play<'a> {
    scenario: &'a Scenario,
    runner: &'a Runner,
    scope: Scope<'a>,
    started: Instant,
    watch: Watch,
}

impl Play<'_> {
    /// Without a subject the turn is skipped.
    async fn turn(&mut self, written: &Turn, number: usize, subject: Option<&mut Subject<'_>>) -> StepOutcome {
        let filled = written.filled(&self.scope);
        let turn = filled.as_ref().unwrap_or(written);
        let mut step = self.unplayed(turn, number);
        let Some(subject) = subject else { return step };
        step.skipped = false;
        step.started_ms = milliseconds(SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default());
        let began = Instant::now();
        let answer = match &filled {
            Ok(_) => self.ask(turn, subject).await,
            Err(error) => Err(TurnError::new(ErrorKind::InvalidRequest, error)),
        };
        let took = began.elapsed();
        step.duration_ms = milliseconds(took);
        let judged = answer.and_then(|reply| {
            step.turn = Some(self.record(turn, Some(&reply)));
            self.judge(turn, number, &reply, took)
        });
        match judged {
            Ok(checks) => (step.success, step.checks) = (true, checks),
            Err(failure) => step.error = Some(self.explain(failure, subject).await),
        }
        if let Some(outcome::Turn { input, response, tool_calls }) = &step.turn {
            let conversation = &self.scope.unique;
            let note =
                json!({"input": input, "response": response, "tool_calls": tool_calls, "conversation": conversation});
            self.runner.journal().note("turn", note);
        }
        step
    }

    fn unplayed(&self, turn: &Turn, number: usize) -> StepOutcome {
        let name = turn.name.clone().unwrap_or_else(|| SAY.say(self.runner.lang(), "turn", &[("n", &number)]));
        StepOutcome {
            name,
            line: Some(turn.line),
            skipped: true,
            checks: turn.assertions.iter().map(|assertion| self.unmade(&assertion.kind, assertion.line)).collect(),
            turn: Some(self.record(turn, None)),
            ..StepOutcome::default()
        }
    }

    async fn ask(&self, turn: &Turn, subject: &mut Subject<'_>) -> Result<Reply, TurnError> {
        let left = |total: Duration| (total.saturating_sub(self.started.elapsed()), "scenario_timeout", total);
        let own = (turn.limits.latency, "turn_timeout", turn.limits.latency);
        let (limit, key, stated) = self.scenario.timeout.map(left).filter(|whole| whole.0 < own.0).unwrap_or(own);
        let prompt = Prompt { turn, variables: &self.scope, limit, interrupt: &self.runner.monitor().interrupt };
        subject.answer(&prompt).await.map_err(|failure| match failure.kind {
            ErrorKind::Timeout => {
                TurnError::new(failure.kind, SAY.say(self.runner.lang(), key, &[("limit", &print_duration(stated))]))
            }
            ErrorKind::Interrupted => TurnError::new(failure.kind, SAY.say(self.runner.lang(), "interrupted", &[])),
            _ => failure,
        })
    }

    async fn explain(&self, failure: TurnError, subject: &mut Subject<'_>) -> StepError {
        let mut message = failure.message;
        if let Some(stderr) = subject.close_after_error(&mut message).await {
            message = format!("{message}\n{}\n{stderr}", SAY.say(self.runner.lang(), "stderr", &[]));
        }
        StepError {
            kind: failure.kind,
            retryable: failure.kind == ErrorKind::Timeout,
            message: self.runner.redactor().text(&message),
        }
    }

    fn judge(
        &mut self,
        turn: &Turn,
        number: usize,
        reply: &Reply,
        took: Duration,
    ) -> Result<Vec<CheckOutcome>, TurnError> {
        let lang = self.runner.lang();
        if reply.tool_calls.is_none() && turn.assertions.iter().any(|assertion| assertion.kind.needs_tool_calls()) {
            return Err(TurnError::new(ErrorKind::Subject, SAY.say(lang, "tools_unreported", &[])));
        }
        let answered = Answered { reply, took, variables: &self.scope, root: &self.runner.project().root, lang };
        let mut checks = Vec::new();
        for assertion in &turn.assertions {
            checks.push(self.made(&assertion.kind, assertion.line, &answered)?);
        }
        if reply.tool_calls.is_some() && !turn.assertions.iter().any(|stated| matches!(stated.kind, Kind::MaxCalls(_)))
        {
            checks.push(CheckOutcome {
                automatic: true,
                ..self.made(&Kind::MaxCalls(turn.limits.tool_calls), turn.line, &answered)?
            });
        }
        if let Some(found) =
            self.watch.turn(&turn.input, &reply.response, reply.calls()).filter(|_| !self.scenario.allow_loops)
        {
            let key = if found.first_turn == number { "loop_in_turn" } else { "loop_across" };
            let named = CheckOutcome {
                check: "no loop".to_owned(),
                automatic: true,
                passed: Some(false),
                actual: self.kept(&found.calls.into()),
                note: Some(SAY.say(lang, key, &[("n", &found.first_turn)])),
                line: Some(turn.line),
                ..CheckOutcome::default()
            };
            // First, so that the case's reason names the loop and not one of its symptoms.
            checks.insert(0, named);
        }
        Ok(checks)
    }

    fn unmade(&self, kind: &Kind, line: usize) -> CheckOutcome {
        let (check, expected) = kind.written();
        let check = self.runner.redactor().text(&check);
        CheckOutcome { check, expected: self.kept(&expected), line: Some(line), ..CheckOutcome::default() }
    }

    fn made(&self, kind: &Kind, line: usize, answered: &Answered<'_>) -> Result<CheckOutcome, TurnError> {
        let judgement = kind.judge(answered).map_err(|why| TurnError::new(ErrorKind::InvalidBody, why))?;
        let unmade = self.unmade(kind, line);
        let actual = match self.kept(judgement.actual.as_ref().unwrap_or(&Value::Null)) {
            // The turn already holds the whole response.
            Value::String(text) => shorten(&text, QUOTE_KEPT).into(),
            other => other,
        };
        Ok(CheckOutcome {
            passed: Some(judgement.passed),
            expected: judgement.expected.map_or(unmade.expected.clone(), |expected| self.kept(&expected)),
            absent: judgement.actual.is_none(),
            actual,
            note: judgement.note.map(|note| self.runner.redactor().text(&note)),
            ..unmade
        })
    }

    fn record(&self, turn: &Turn, reply: Option<&Reply>) -> outcome::Turn {
        let redactor = self.runner.redactor();
        let call = |call: &ToolUse| ToolUse {
            name: shorten(&redactor.known(&call.name), QUOTE_KEPT).into(),
            arguments: self.kept(&call.arguments),
        };
        outcome::Turn {
            input: redactor.text(&turn.input),
            response: reply.map(|reply| shorten(&redactor.text(&reply.response), RESPONSE_KEPT).into_owned()),
            tool_calls: reply.into_iter().flat_map(Reply::calls).take(CALLS_KEPT).map(call).collect(),
        }
    }

    /// Redacted before it is cut, since half a secret is not recognised.
    fn kept(&self, value: &Value) -> Value {
        let value = self.runner.redactor().value(value);
        let text = template::as_text(value.clone());
        if text.len() > VALUE_KEPT { shorten(&text, VALUE_KEPT).into() } else { value }
    }
}

fn milliseconds(duration: Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}
