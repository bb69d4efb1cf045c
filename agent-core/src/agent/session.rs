//! Where every planner meets the audit and the runner: proposals in, answers out.

use std::sync::Arc;

use serde_json::Value;

use super::budget::Budget;
use super::state::State;
use super::stop::Stop;
use super::{examiner, guided};
use crate::audit::{CheckProposal, Draft, Refusal, StepProposal, Ticket};
use crate::case::{Capture, Step};
use crate::llm::Model;
use crate::outcome::ErrorKind;
use crate::project::Access;
use crate::runner::{Execution, Runner, StepView};

/// Asks the user whether a write, given as `METHOD /path`, may be sent.
pub(crate) type Consent = Arc<dyn Fn(&str) -> bool + Send + Sync>;

#[derive(Debug, Clone)]
pub(super) enum Proposal {
    /// With the name of the rejected step that it replaces, if it does.
    Step(Box<StepProposal>, Option<String>),
    /// A step that could not even be read. It still holds up the steps after it, and the clauses that it names.
    BadStep(Refusal, Vec<usize>),
    Check(CheckProposal),
    /// A check on the step that was proposed just before it.
    OwnCheck(CheckProposal),
    Capture(Option<String>, Capture),
    Dismiss(usize),
}

/// For an accepted step, its index.
pub(super) type Answer = Result<Option<usize>, Refusal>;

/// How cross-examination is put to the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Examination {
    /// The whole paper in one call.
    Sheet,
    /// In pieces that a small model can answer.
    OneByOne,
}

pub(super) struct Session {
    pub runner: Runner,
    pub draft: Draft,
    pub budget: Budget,
    pub planner: &'static str,
    /// Answers cross-examination.
    pub examiner: Option<Model>,
    pub examination: Examination,
    pub consent: Option<Consent>,
    pub refused_calls: u64,
    /// `None` in a dry run.
    execution: Option<Execution>,
    /// One for each step of the draft that has been given to the runner.
    ran: Vec<Ran>,
    /// Steps given to the runner, repaired ones included.
    given: usize,
    tickets: Ticket,
}

struct Ran {
    /// Its number in the execution.
    number: usize,
    step: Step,
    view: StepView,
}

impl Session {
    pub(super) fn new(runner: Runner, draft: Draft, budget: Budget, execution: Option<Execution>) -> Self {
        let (ran, planner) = (Vec::new(), "offline");
        Self {
            runner,
            draft,
            budget,
            planner,
            examiner: None,
            examination: Examination::Sheet,
            consent: None,
            refused_calls: 0,
            execution,
            ran,
            given: 0,
            tickets: 0,
        }
    }

    pub(super) fn is_dry(&self) -> bool {
        self.execution.is_none()
    }

    /// What became of step `index`; `None` until it has run.
    pub(super) fn view(&self, index: usize) -> Option<&StepView> {
        self.ran.get(index).map(|ran| &ran.view)
    }

    /// The step that did not work and that the planner may still put right. Later steps wait for it.
    pub(super) fn stuck(&self) -> Option<usize> {
        let index = self.ran.len().checked_sub(1)?;
        let Ran { step, view, .. } = self.ran.last()?;
        let was_rejected = view.failed_status.is_some_and(|status| status < 500);
        let may_be_expected = !step.checks.iter().any(|c| c.check.names_status()) && self.draft.awaits_a_status();
        let can_mend = match view.error? {
            ErrorKind::HttpStatus | ErrorKind::Redirect => {
                may_be_expected || was_rejected && self.draft.is_repairable(index)
            }
            ErrorKind::InvalidRequest | ErrorKind::Pagination => self.draft.is_repairable(index),
            ErrorKind::Capture => true,
            _ => false,
        };
        can_mend.then_some(index)
    }

    /// Nothing that a planner could add would change the verdict.
    pub(super) fn is_settled(&self) -> bool {
        let is_broken = self.ran.iter().any(|ran| ran.view.error.is_some() || ran.view.skipped);
        self.stuck().is_none() && (is_broken || self.draft.open_clauses().is_empty())
    }

    /// Audits the proposals as a whole, then runs what was accepted. One answer for each.
    pub(super) async fn submit(&mut self, proposals: Vec<Proposal>) -> Result<Vec<Answer>, Stop> {
        let first = self.tickets;
        self.tickets += proposals.len();
        let mut answers: Vec<Answer> = Vec::new();
        let mut checks: Vec<(Ticket, CheckProposal)> = Vec::new();
        let mut lost_step = false;
        let mut own_step: Option<usize> = None;
        for (ticket, proposal) in (first..).zip(proposals) {
            let is_step = matches!(proposal, Proposal::Step(..) | Proposal::BadStep(..));
            let answer = match proposal {
                Proposal::Step(step, _) if lost_step => {
                    self.lose(Refusal::new("after_refused_step", &[]), &step.clauses)
                }
                Proposal::Step(step, replaces) => {
                    let clauses = step.clauses.clone();
                    self.add_step(*step, replaces.as_deref()).map(Some).or_else(|refusal| self.lose(refusal, &clauses))
                }
                Proposal::BadStep(refusal, clauses) => self.lose(refusal, &clauses),
                Proposal::Check(check) if lost_step && check.step.is_none() => {
                    Err(Refusal::new("step_was_refused", &[]))
                }
                Proposal::Check(check) => {
                    checks.push((ticket, self.draft.pin(check)));
                    Ok(None)
                }
                Proposal::OwnCheck(check) => {
                    own_step.ok_or_else(|| Refusal::new("step_was_refused", &[])).map(|step| {
                        checks.push((
                            ticket,
                            CheckProposal { step: Some(self.draft.step_name(step).to_owned()), ..check },
                        ));
                        None
                    })
                }
                Proposal::Capture(step, capture) => {
                    self.draft.propose_capture(step.as_deref(), capture, self.stuck()).map(|_| None)
                }
                Proposal::Dismiss(clause) => self.draft.propose_dismissal(ticket, clause).map(|()| None),
            };
            lost_step |= answer.as_ref().is_err_and(|refusal| refusal.stops_steps);
            if is_step {
                own_step = answer.clone().ok().flatten();
            }
            answers.push(answer);
        }

        let mut refused = Vec::new();
        // With no spec, the reader can place a field only once it has seen the shape.
        if checks.iter().any(|(_, check)| self.draft.would_gain_from_shapes(check, self.ran.len())) {
            refused.extend(self.execute().await?);
        }
        for (ticket, check) in checks {
            refused.extend(self.draft.propose_check(ticket, &check).err().map(|refusal| (ticket, refusal)));
        }
        refused.extend(self.cross_examine().await?);
        refused.extend(self.execute().await?);
        if self.is_dry() {
            refused.extend(self.draft.give_up_on_shapes());
        }
        for (ticket, refusal) in refused {
            if let Some(answer) = ticket.checked_sub(first).and_then(|at| answers.get_mut(at)) {
                *answer = Err(refusal);
            }
        }
        Ok(answers)
    }

    /// Hands the runner what planning left over, so that the outcome is that of the case as it would be replayed.
    pub(super) async fn close(mut self) -> (Draft, Option<Execution>) {
        self.amend();
        if let Some(execution) = &mut self.execution
            && self.ran.last().is_some_and(|ran| ran.view.error.is_some())
        {
            for step in (self.ran.len()..).map_while(|index| self.draft.step(index)) {
                execution.step(&step).await;
            }
        }
        (self.draft, self.execution)
    }

    /// Some accepted step was never sent.
    pub(super) fn has_unsent_steps(&self) -> bool {
        !self.is_dry() && self.ran.len() < self.draft.step_count()
    }

    fn lose(&mut self, refusal: Refusal, clauses: &[usize]) -> Answer {
        // A step that is already there leaves no gap in the plan.
        let leaves_gap = !["repeated_step", "step_name_taken", "step_not_asked"].contains(&refusal.code);
        if leaves_gap {
            self.draft.want_steps(clauses, true);
        }
        Err(Refusal { stops_steps: leaves_gap, ..refusal })
    }

    fn add_step(&mut self, proposal: StepProposal, replaces: Option<&str>) -> Result<usize, Refusal> {
        let named = replaces.or(proposal.step.name.as_deref());
        match (self.stuck().filter(|&stuck| named == Some(self.draft.step_name(stuck))), replaces) {
            (Some(stuck), _) => {
                self.draft.repair_step(stuck, proposal)?;
                if let (Some(execution), Some(rejected)) = (&mut self.execution, self.ran.pop()) {
                    execution.retire(rejected.number);
                }
                Ok(stuck)
            }
            (None, Some(name)) => Err(Refusal::new("not_repairable", &[("step", &name)])),
            (None, None) => self.draft.propose_step(proposal),
        }
    }

    async fn cross_examine(&mut self) -> Result<Vec<(Ticket, Refusal)>, Stop> {
        let (paper, mut refused) = self.draft.paper();
        let answers = match &self.examiner {
            _ if paper.questions.is_empty() => Ok(Vec::new()),
            Some(model) => {
                let earlier = self.draft.earlier().turns.iter();
                let task: Vec<&str> = earlier.chain([&self.draft.reading().task]).map(String::as_str).collect();
                match self.examination {
                    Examination::Sheet => examiner::examine(model, &mut self.budget, &task.join("\n"), &paper).await,
                    Examination::OneByOne => guided::examine(model, &mut self.budget, &paper).await,
                }
            }
            None => Ok(Vec::new()),
        };
        refused.extend(self.draft.mark(&paper, answers.as_deref().unwrap_or_default()));
        answers.map(|_| refused)
    }

    async fn execute(&mut self) -> Result<Vec<(Ticket, Refusal)>, Stop> {
        let mut refused = self.amend();
        let first = self.ran.len();
        while self.stuck().is_none() && !self.is_dry() {
            let Some(step) = self.draft.step(self.ran.len()) else { break };
            if self.runner.monitor().interrupt.is_triggered() {
                return Err(Stop::Interrupted);
            }
            self.budget.has_time()?;
            if self.ran.len() == first {
                State::Execute.enter(self.runner.journal(), self.planner);
            }
            let is_allowed = self.ask_consent(&step).await;
            let Some(execution) = &mut self.execution else { break };
            if is_allowed {
                execution.permit_writes();
            }
            let view = execution.step(&step).await;
            self.ran.push(Ran { number: self.given, step, view });
            self.given += 1;
            refused.extend(self.amend());
        }
        Ok(refused)
    }

    /// Lets the audit see new shapes, and judges again each step that has gained a check or a capture since it ran.
    fn amend(&mut self) -> Vec<(Ticket, Refusal)> {
        let mut refused = Vec::new();
        let Some(execution) = &mut self.execution else { return refused };
        for (index, ran) in self.ran.iter_mut().enumerate() {
            loop {
                let worked = matches!(ran.view.error, None | Some(ErrorKind::Capture));
                if let Some(shape) = ran.view.shape.as_ref().filter(|_| worked && self.draft.shape(index).is_none()) {
                    refused.extend(self.draft.learn(index, shape.clone()));
                }
                let Some(step) = self.draft.step(index).filter(|step| *step != ran.step) else { break };
                ran.view = execution.amend(ran.number, &step);
                ran.step = step;
            }
        }
        refused
    }

    async fn ask_consent(&mut self, step: &Step) -> bool {
        let Some(request) = step.request() else { return false };
        let path = request.target.split('?').next().unwrap_or_default();
        let needs_it = self.runner.project().access(&request.method, path) == Access::NeedsPermission;
        let Some(consent) = self.consent.take_if(|_| needs_it) else { return false };
        let body = step.to_value().get("json").map(Value::to_string).unwrap_or_default();
        let write = self.runner.redactor().text(format!("{} {} {body}", request.method, request.target).trim_end());
        tokio::task::spawn_blocking(move || consent(&crate::text::printable(&write))).await.unwrap_or(false)
    }
}
