//! A case in progress: its steps, one after another.

use std::collections::HashSet;
use std::time::Instant;

use serde_json::{Map, Value};

use super::Runner;
use super::call::Purpose;
use super::flow::Frame;
use super::journal::{Place, Trail};
use super::judge::{Judged, poll_of, unjudged};
use super::problems::misplaced_password;
use super::round::{Prepared, Round};
use super::target::label;
use super::variables::{CaseState, new_unique, round_count, round_variables};
use super::view::{StepView, shape};
use crate::case::{Action, Case, Method, Step};
use crate::outcome::{CaseOutcome, CheckOutcome, ErrorKind, ReadBy, Role, StepError, StepOutcome};
use crate::project::{Access, Project};

/// A response larger than this is cut down for the record at once, and not when its case ends.
const HELD_BYTES: u64 = 64 * 1024;
const TRACE_IDS_KEPT: usize = 256;

/// A case in progress. Steps are numbered from 0 in the order given.
pub(crate) struct Execution {
    pub(super) runner: Runner,
    /// The heading so far.
    pub(super) outcome: CaseOutcome,
    pub(super) started: Instant,
    pub(super) unique: String,
    pub(super) state: CaseState,
    pub(super) frame: Frame,
    pub(super) steps: Vec<Done>,
    pub(super) amendable: bool,
    /// Each round goes to the journal. A case that only reads is simply run again after a crash.
    pub(super) recording: bool,
    /// What the journal holds of this case from before an interruption.
    pub(super) trail: Trail,
    /// Captures that the journal could not keep, because they are secret.
    pub(super) lost: HashSet<String>,
    pub(super) lost_session: bool,
    /// Why a resumed case can go no further.
    pub(super) halted: Option<String>,
    /// An interruption kept a step from running to its end.
    pub(super) cut: bool,
}

pub(super) struct Done {
    /// At least one. A loop ends with the first round that goes wrong.
    pub rounds: Vec<Round>,
    pub planned: usize,
    pub captures: Vec<String>,
    /// Later steps may count on what this one changed, or waited for.
    pub changes: bool,
    /// The variables that its request needs; known only where it wrote.
    pub inputs: Vec<String>,
    /// Kept when it went wrong, so that diagnosis can send it again.
    pub failed: Option<Box<Step>>,
    /// It says `use`, and the steps of its flow stand before it.
    pub ends_flow: bool,
}

impl Done {
    pub(super) fn is_retired(&self) -> bool {
        self.rounds.iter().any(|round| round.outcome.role == Role::Repaired)
    }

    /// The first round that went wrong, or else the last.
    pub(super) fn reported_round(&self) -> usize {
        let wrong = self.rounds.iter().position(|round| round.outcome.went_wrong());
        wrong.unwrap_or(self.rounds.len().saturating_sub(1))
    }

    pub(super) fn holds_up(&self) -> bool {
        let is_in_doubt = |step: &StepOutcome| step.checks.iter().any(CheckOutcome::is_undecided);
        let mut outcomes = self.rounds.iter().map(|round| &round.outcome);
        !self.is_retired() && outcomes.any(|step| step.was_held_back() || step.went_wrong() || is_in_doubt(step))
    }
}

/// What only the planner or the case file knows; see the fields of `CaseOutcome`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Ending {
    pub uncovered: Vec<String>,
    pub background: Vec<String>,
    pub read_by: Option<ReadBy>,
    pub stopped: Option<String>,
    pub error: Option<StepError>,
    pub warnings: Vec<String>,
}

impl Execution {
    pub(super) fn new(runner: &Runner, heading: &Case, position: usize) -> Self {
        let trail = runner.journal().take_trail(position);
        let unique = trail.unique().map_or_else(new_unique, str::to_owned);
        let state = CaseState::new(heading, &unique, runner.context(), runner.given_names(), trail.vars());
        Self {
            runner: runner.clone(),
            outcome: runner.heading(heading, position),
            started: Instant::now(),
            lost: state.lost.iter().cloned().collect(),
            state,
            unique,
            frame: Frame::of(heading),
            steps: Vec::with_capacity(heading.steps.len()),
            amendable: false,
            recording: true,
            trail,
            lost_session: false,
            halted: None,
            cut: false,
        }
    }

    /// Keeps responses so that [`Execution::amend`] can judge them again. Replay does not need that.
    pub(crate) fn amendable(self) -> Self {
        Self { amendable: true, ..self }
    }

    /// The user said yes to writes that are `Access::NeedsPermission`, from now on in this case.
    pub(crate) fn permit_writes(&mut self) {
        self.state.writes_permitted = true;
    }

    /// Whether the verdict is FAIL already. It tells when to stop planning, and is never passed on to a planner.
    pub(crate) fn has_failed_check(&self) -> bool {
        let mut rounds = self.steps.iter().filter(|done| !done.is_retired()).flat_map(|done| &done.rounds);
        rounds.any(|round| round.outcome.failed_checks().next().is_some())
    }

    /// What its steps have captured so far. It may hold secrets.
    pub(crate) fn variables(&self) -> Map<String, Value> {
        let names = self.steps.iter().flat_map(|done| &done.captures);
        names.filter_map(|name| Some((name.clone(), self.state.bindings.get(name)?.clone()?))).collect()
    }

    /// Also gives its number, which the steps of a flow count towards.
    pub(crate) async fn step(&mut self, step: &Step) -> (usize, StepView) {
        if let Some(request) = step.request() {
            self.runner.progress(format!("{} {}", request.method, request.target));
        }
        let refusal = misplaced_password(step).map(|problem| self.runner.context().unbuildable(&problem));
        self.take(step, refusal, true).await;
        (self.steps.len() - 1, self.view(self.steps.len() - 1, step))
    }

    /// Marks a rejected step `Role::Repaired`, so that it holds up nothing and stays out of the verdict. A step on
    /// which a check of the user's failed stays as it is.
    pub(crate) fn retire(&mut self, index: usize) {
        let Some(done) = self.steps.get_mut(index) else { return };
        if done.rounds.iter().flat_map(|round| round.outcome.failed_checks()).all(|check| check.automatic) {
            done.rounds.iter_mut().for_each(|round| round.outcome.role = Role::Repaired);
        }
    }

    /// With `watched`, a planner will want the response's shape.
    pub(super) async fn advance(&mut self, step: &Step, refusal: Option<StepError>, watched: bool) {
        let refusal = refusal.or_else(|| self.state.fault.take().map(|why| self.runner.context().unbuildable(&why)));
        let index = self.steps.len();
        let mut done = Done {
            rounds: Vec::with_capacity(1),
            planned: round_count(step),
            captures: step.captures.iter().map(|capture| capture.name.clone()).collect(),
            changes: poll_of(step).is_some() || step.stream_until().is_some() || !is_read(step, self.runner.project()),
            inputs: Vec::new(),
            failed: None,
            ends_flow: false,
        };
        for number in 0..done.planned {
            let place = Place { step: index, round: number, cleanup: None };
            let locals = self.locals(step, place, self.frame.inputs.clone());
            let recalled = self.recall(place, step, Purpose::Test);
            let is_live = recalled.is_none();
            let mut round = match (recalled, &refusal) {
                (Some(round), _) => round,
                (None, _) if self.is_held_back(step) => break,
                (None, Some(refusal)) => self.unsent(step, Purpose::Test, refusal.clone()),
                (None, None) => match (number == 0).then(|| self.not_due(step)).flatten() {
                    Some(round) => round,
                    None => self.send(place, step, &locals, Purpose::Test).await,
                },
            };
            if round.outcome.unmet_when.is_some() {
                if is_live {
                    self.save(place, step, &round, false);
                }
                done.changes = false;
                done.rounds.push(round);
                break;
            }
            round.locals = locals;
            self.apply(step, &mut round);
            if is_live {
                let observation = round.exchange.as_ref().and_then(|exchange| exchange.result.as_ref().ok());
                round.shape = observation.filter(|_| watched).map(|seen| shape(self.runner.context(), seen));
                self.save(place, step, &round, false);
            }
            if !self.amendable {
                self.lighten(done.rounds.last_mut(), &mut round);
            }
            let went_wrong = round.outcome.went_wrong();
            let is_in_doubt = round.outcome.checks.iter().any(CheckOutcome::is_undecided);
            done.rounds.push(round);
            if went_wrong {
                done.failed = Some(Box::new(step.clone()));
            }
            if went_wrong || is_in_doubt {
                break;
            }
        }
        if done.rounds.is_empty() {
            let round = self.skipped(step);
            self.bind(step, &round);
            done.rounds.push(round);
        }
        if done.rounds.iter().any(|round| round.wrote) {
            done.inputs = step.inputs();
        }
        self.steps.push(done);
    }

    /// `bound` and the variables of the step's own loop.
    pub(super) fn locals(&self, step: &Step, place: Place, mut bound: Map<String, Value>) -> Map<String, Value> {
        let lookup = self.state.lookup(self.runner.project(), self.runner.redactor(), &bound);
        let own = round_variables(step, place.cleanup.unwrap_or(place.round), &lookup);
        bound.extend(own);
        // A secret that the journal did not keep stays undefined: a new one would stand for something else.
        for (name, used) in self.trail.locals(place).into_iter().flatten() {
            if used.is_null() {
                bound.remove(name);
            } else {
                bound.insert(name.clone(), used.clone());
            }
        }
        bound
    }

    /// A write is in the journal before it leaves, so that no crash can make a resumed run send it twice.
    pub(super) async fn send(
        &mut self,
        place: Place,
        step: &Step,
        locals: &Map<String, Value>,
        purpose: Purpose,
    ) -> Round {
        let mut prepared = self.runner.rounds().prepare(step, &mut self.state, locals, purpose).await;
        if let Ok(Prepared::Call(call)) = &prepared
            && call.write
        {
            self.recording = true;
            let request = self.runner.redactor().redact(label(self.runner.context(), &call.draft.outgoing));
            let written = self.runner.journal().sending(self.spot(place, step, locals), &request);
            // Leaving data behind is worse than a clean-up that is not on record.
            if let (Err(detail), Purpose::Test) = (written, purpose) {
                let values: [(&str, &dyn std::fmt::Display); 2] = [("request", &*request), ("detail", &detail)];
                prepared = Err(self.runner.context().fault(ErrorKind::Journal, "journal_refusal", &values));
            }
        }
        let round = self.runner.rounds().run(step, prepared, &mut self.state, locals, purpose).await;
        self.cut |= round.outcome.has_error(ErrorKind::Interrupted);
        round
    }

    pub(super) fn unsent(&self, step: &Step, purpose: Purpose, error: StepError) -> Round {
        Round::of(step, purpose, Judged { error: Some(error), ..unjudged(self.runner.context(), step, &self.state) })
    }

    pub(super) fn skipped(&self, step: &Step) -> Round {
        let mut round = Round::of(step, Purpose::Test, unjudged(self.runner.context(), step, &self.state));
        (round.outcome.skipped, round.outcome.success) = (true, false);
        round
    }

    /// Takes a round's captures into the case, and registers its clean-up.
    pub(super) fn apply(&mut self, step: &Step, round: &mut Round) {
        let has_worked = round.outcome.success && matches!(round.outcome.http_status, Some(200 | 204));
        round.deleted = has_worked.then(|| self.deletion(step, &round.locals)).flatten();
        self.bind(step, round);
        round.cleanup = self.pending(step, round);
        if !self.runner.project().logs.is_empty() && self.state.trace_ids.len() < TRACE_IDS_KEPT {
            self.state.trace_ids.extend(round.outcome.trace_ids.iter().cloned());
        }
    }

    pub(super) fn bind(&mut self, step: &Step, round: &Round) {
        for capture in &step.captures {
            let value = round.captured.get(&capture.name).cloned();
            if value.is_some() {
                self.lost.remove(&capture.name);
            } else if !capture.when.is_empty() && self.state.bindings.contains_key(&capture.name) {
                continue;
            }
            self.state.bindings.insert(capture.name.clone(), value);
        }
    }

    fn lighten(&self, earlier: Option<&mut Round>, round: &mut Round) {
        if let Some(earlier) = earlier {
            (earlier.exchange, earlier.outcome.checks) = (None, Vec::new());
            (earlier.outcome.request, earlier.outcome.response) = Default::default();
        }
        if round.outcome.response.bytes > HELD_BYTES {
            round.settle(self.runner.redactor());
        }
        round.exchange.iter_mut().for_each(|exchange| exchange.shed());
    }
}

/// Those of its `when`, its action, its identity, its checks and its captures.
pub(super) fn variables_of(step: &Step) -> Vec<String> {
    [step.inputs(), step.judged_with()].concat()
}

pub(super) fn is_read(step: &Step, project: &Project) -> bool {
    match &step.action {
        Action::Request(request) => request.method == Method::GET || project.access_of(request) == Access::Read,
        Action::Tool(tool) => !tool.kind.traits().may_write,
        Action::Flow(_) => false,
    }
}
