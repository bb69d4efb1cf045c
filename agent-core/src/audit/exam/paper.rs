//! Sets the paper for a plan, and marks the answers.

use serde_json::{Value, json};

use super::search;
use crate::audit::draft::{Draft, Stage, Ticket};
use crate::audit::parts;
use crate::audit::refusal::{Refusal, refuse};

/// A planner that could ask without end would in time meet a careless answer.
const MOST_EXAMS: usize = 3;

#[derive(Debug, Clone, Default)]
pub(crate) struct Paper {
    /// The plan's steps by name, as sent.
    pub steps: Vec<(String, Value)>,
    pub questions: Vec<Question>,
}

#[derive(Debug, Clone)]
pub(crate) struct Question {
    pub clause: usize,
    pub statement: String,
    /// It is about checks, and not about steps alone or a remark.
    pub on_checks: bool,
    pub situations: Vec<Situation>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Situation {
    /// `{"responses": {step: {…}}}`, or `{"carried_out": [step]}`.
    pub shown: Value,
    /// What the proposal implies; the examiner must arrive at the same.
    pub meets: bool,
}

impl Draft {
    /// The questions that are due, and the proposals that fell before any was asked.
    pub(crate) fn paper(&mut self) -> (Paper, Vec<(Ticket, Refusal)>) {
        let mut paper = Paper {
            steps: (0..self.steps.len())
                .filter_map(|at| Some((self.step_name(at).to_owned(), self.shown(at)?)))
                .collect(),
            questions: Vec::new(),
        };
        let mut refused = Vec::new();
        let has_proposal = |draft: &Self, clause: usize| {
            draft.entries(clause).any(|entry| entry.stage == Stage::Proposed)
                || draft.progress.get(clause).is_some_and(|progress| progress.dismissed.is_some())
        };
        let mut due: Vec<usize> =
            self.open_clauses().into_iter().filter(|&clause| has_proposal(self, clause)).collect();
        // Steps for a clause may come over several replies, so they are examined when nothing else is missing.
        let is_done = |clause: &usize| due.contains(clause) || self.progress.get(*clause).is_some_and(|p| p.confirmed);
        let rest: Vec<usize> = self.open_clauses().into_iter().filter(|clause| !is_done(clause)).collect();
        if rest.iter().all(|&clause| self.awaits_final_exam(clause) || !self.is_coverable(clause)) {
            due.extend(rest.into_iter().filter(|&clause| self.awaits_final_exam(clause)));
            due.sort_unstable();
        }
        for clause in due {
            match self.question(clause) {
                Ok(question) => paper.questions.push(question),
                Err(refusal) => refused.extend(self.reject(clause, &refusal)),
            }
        }
        (paper, refused)
    }

    /// `answers` has one list for each question. An answer that is missing is a disagreement.
    pub(crate) fn mark(&mut self, paper: &Paper, answers: &[Vec<bool>]) -> Vec<(Ticket, Refusal)> {
        let mut refused = Vec::new();
        for (at, question) in paper.questions.iter().enumerate() {
            let clause = question.clause;
            let given = |situation: usize| answers.get(at).and_then(|answers| answers.get(situation)).copied();
            let disputed =
                question.situations.iter().enumerate().find(|(at, situation)| given(*at) != Some(situation.meets));
            if let Some(progress) = self.progress.get_mut(clause) {
                progress.exams += 1;
                progress.confirmed = disputed.is_none();
            }
            let Some((at, situation)) = disputed else {
                let proposed = self.checks.iter_mut().filter(|e| e.clause == clause && e.stage == Stage::Proposed);
                proposed.for_each(|entry| entry.stage = Stage::Held);
                continue;
            };
            let code = match (given(at), question.on_checks, situation.meets) {
                (None, ..) => "exam_unanswered",
                (_, true, true) => "exam_too_weak",
                (_, true, false) => "exam_too_strict",
                (_, false, _) => "exam_not_done",
            };
            let refusal = Refusal::new(code, &[("clause", &(clause + 1)), ("situation", &situation.shown)]);
            refused.extend(self.reject(clause, &refusal));
        }
        refused.extend(self.place_held());
        refused
    }

    pub(in crate::audit) fn audit_examinable(&self, clause: usize) -> Result<(), Refusal> {
        if self.strict {
            return refuse("strict", &[("clause", &(clause + 1))]);
        }
        if self.progress.get(clause).is_some_and(|progress| progress.exams >= MOST_EXAMS) {
            return refuse("exams_spent", &[("clause", &(clause + 1))]);
        }
        Ok(())
    }

    /// Steps alone are offered for the clause.
    pub(in crate::audit) fn awaits_final_exam(&self, clause: usize) -> bool {
        !self.is_understood(clause)
            && self.audit_examinable(clause).is_ok()
            && self.progress.get(clause).is_some_and(|progress| !progress.wants_steps && !progress.confirmed)
            && self.entries(clause).next().is_none()
            && !self.steps_for(clause).is_empty()
    }

    fn question(&self, clause: usize) -> Result<Question, Refusal> {
        let statement = self.clause(clause)?.text.clone();
        let done = |steps: Vec<&str>, meets: bool| Situation { shown: json!({ "carried_out": steps }), meets };
        let on_checks = self.entries(clause).next().is_some();
        if !on_checks && self.progress.get(clause).is_some_and(|progress| progress.dismissed.is_some()) {
            return Ok(Question { clause, statement, on_checks, situations: vec![done(Vec::new(), true)] });
        }
        self.audit_whole(clause)?;
        let situations = if on_checks {
            search::situations(self, clause)?
        } else {
            let names = self.steps_for(clause).into_iter().map(|step| self.step_name(step)).collect();
            vec![done(names, true), done(Vec::new(), false)]
        };
        Ok(Question { clause, statement, on_checks, situations })
    }

    /// Drops what was proposed for the clause and not yet accepted.
    fn reject(&mut self, clause: usize, refusal: &Refusal) -> Vec<(Ticket, Refusal)> {
        let dropped = self.checks.extract_if(.., |entry| entry.clause == clause && entry.stage == Stage::Proposed);
        let mut tickets: Vec<Ticket> = dropped.map(|entry| entry.ticket).collect();
        if let Some(progress) = self.progress.get_mut(clause) {
            tickets.extend(progress.dismissed.take());
            progress.wants_steps = true;
        }
        self.reopen(clause, refusal);
        tickets.into_iter().map(|ticket| (ticket, refusal.clone())).collect()
    }

    fn shown(&self, index: usize) -> Option<Value> {
        let step = &self.steps.get(index)?.step;
        let mut shown = parts::with_lengths(parts::sent(step));
        let map = shown.as_object_mut()?;
        if let Some(operation) = self.operation(step).filter(|operation| !operation.summary.is_empty()) {
            map.insert("purpose".to_owned(), operation.summary.clone().into());
        }
        if !step.captures.is_empty() {
            let captures = step.captures.iter().map(|capture| (capture.name.clone(), capture.from.to_string().into()));
            map.insert("capture".to_owned(), Value::Object(captures.collect()));
        }
        Some(shown)
    }
}
