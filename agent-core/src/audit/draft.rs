//! The case under construction, and how far each clause has got.

use std::sync::Arc;

use super::refusal::{Refusal, refuse};
use crate::case::{Capture, Case, Expectation, Step};
use crate::check::Check;
use crate::outcome::Basis;
use crate::project::{Operation, Project};
use crate::shape::Shape;
use crate::task::{Clause, Reading};
use crate::text;

const NAME_LIMIT: usize = 80;

/// Names a proposal, so that a refusal which comes later can be handed to whoever made it.
pub(crate) type Ticket = usize;

/// What the earlier turns of a conversation left to this one.
#[derive(Debug, Clone, Default)]
pub(crate) struct Earlier {
    /// The user's own words, which may name the thing under test.
    pub turns: Vec<String>,
    /// What was captured. A planner is told the names alone.
    pub variables: serde_json::Map<String, serde_json::Value>,
}

pub(crate) struct Draft {
    pub(super) project: Arc<Project>,
    pub(super) reading: Reading,
    pub(super) earlier: Earlier,
    pub(super) strict: bool,
    pub(super) steps: Vec<Planned>,
    pub(super) checks: Vec<Entry>,
    /// One for each clause.
    pub(super) progress: Vec<Progress>,
    pub(super) repairs: usize,
}

pub(super) struct Planned {
    /// Always named, and without its checks.
    pub step: Step,
    /// The reader's call that this step is, exactly.
    pub call: Option<usize>,
    pub clauses: Vec<usize>,
    pub shape: Option<Shape>,
}

pub(super) struct Entry {
    pub ticket: Ticket,
    pub step: usize,
    pub clause: usize,
    /// The claim of its clause that it was verified against.
    pub claim: Option<usize>,
    pub check: Check,
    pub basis: Basis,
    pub stage: Stage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Waiting for cross-examination.
    Proposed,
    /// Waiting for its step's shape, to see whether its fields exist.
    Held,
    /// Part of the case for good.
    Placed,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Progress {
    /// What covers it survived cross-examination.
    pub confirmed: bool,
    /// Proposed as a remark that asks for nothing.
    pub dismissed: Option<Ticket>,
    /// More steps must come before its steps alone are examined (again).
    pub wants_steps: bool,
    pub exams: usize,
    /// The last reason why what was offered for it did not cover it.
    pub refusal: Option<Refusal>,
}

impl Draft {
    pub(crate) fn new(project: Arc<Project>, reading: Reading, earlier: Earlier, strict: bool) -> Self {
        let progress = vec![Progress::default(); reading.clauses.len()];
        Self { project, reading, earlier, strict, steps: Vec::new(), checks: Vec::new(), progress, repairs: 0 }
    }

    pub(crate) fn reading(&self) -> &Reading {
        &self.reading
    }

    pub(crate) fn earlier(&self) -> &Earlier {
        &self.earlier
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.strict
    }

    pub(crate) fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Step `index` as the runner gets it, with the checks that are placed on it.
    pub(crate) fn step(&self, index: usize) -> Option<Step> {
        let mut step = self.steps.get(index)?.step.clone();
        let placed = self.checks.iter().filter(|entry| entry.step == index && entry.stage == Stage::Placed);
        step.checks = placed
            .map(|entry| Expectation {
                check: entry.check.clone(),
                clause: self.reading.clauses.get(entry.clause).map(|clause| clause.text.clone()),
                basis: entry.basis,
                line: None,
            })
            .collect();
        Some(step)
    }

    pub(crate) fn step_name(&self, index: usize) -> &str {
        self.steps.get(index).and_then(|planned| planned.step.name.as_deref()).unwrap_or_default()
    }

    pub(crate) fn has_step(&self, name: &str) -> bool {
        (0..self.steps.len()).any(|index| self.step_name(index) == name)
    }

    pub(crate) fn has_variable(&self, name: &str) -> bool {
        self.capture(name).is_some()
    }

    /// The step that makes the reader's call `call`.
    pub(crate) fn step_of_call(&self, call: usize) -> Option<usize> {
        self.steps.iter().position(|planned| planned.call == Some(call))
    }

    pub(crate) fn shape(&self, step: usize) -> Option<&Shape> {
        self.steps.get(step)?.shape.as_ref()
    }

    /// The case without its steps.
    pub(crate) fn heading(&self) -> Case {
        let task = self.reading.task.trim();
        let first_line = task.lines().next().unwrap_or_default().trim_end_matches([':', '：', ' ']);
        let name = text::shorten(&text::printable(first_line), NAME_LIMIT).into_owned();
        Case {
            name,
            task: Some(text::printable(task).into_owned()),
            vars: self.earlier.variables.clone(),
            ..Case::default()
        }
    }

    /// The case as it stands. It keeps its uncovered clauses, so that saving it cannot improve its verdict.
    pub(crate) fn case(&self) -> Case {
        let steps = (0..self.steps.len()).filter_map(|index| self.step(index)).collect();
        Case { steps, uncovered: self.uncovered(), ..self.heading() }
    }

    /// A fresh examiner gets a fresh allowance.
    pub(crate) fn forget_exams(&mut self) {
        self.progress.iter_mut().for_each(|progress| progress.exams = 0);
    }

    pub(super) fn clause(&self, index: usize) -> Result<&Clause, Refusal> {
        let count = self.reading.clauses.len();
        let unknown = || Refusal::new("unknown_clause", &[("clause", &index.wrapping_add(1)), ("count", &count)]);
        self.reading.clauses.get(index).ok_or_else(unknown)
    }

    /// The step called `name`, or with no name the latest.
    pub(super) fn find_step(&self, name: Option<&str>) -> Result<usize, Refusal> {
        let Some(last) = self.steps.len().checked_sub(1) else { return refuse("no_step", &[]) };
        let Some(name) = name else { return Ok(last) };
        (0..=last).find(|&index| self.step_name(index) == name).ok_or_else(|| {
            let names: Vec<&str> = (0..=last).map(|index| self.step_name(index)).collect();
            Refusal::new("unknown_step", &[("step", &name), ("steps", &names.join(", "))])
        })
    }

    pub(super) fn operation(&self, step: &Step) -> Option<&Operation> {
        let request = step.request()?;
        let path = request.target.split('?').next()?;
        Some(self.project.catalogue.find(&request.method, path)?.0)
    }

    /// The step that captures `variable`, and how.
    pub(super) fn capture(&self, variable: &str) -> Option<(usize, &Capture)> {
        self.steps.iter().enumerate().find_map(|(index, planned)| {
            Some((index, planned.step.captures.iter().find(|capture| capture.name == variable)?))
        })
    }

    pub(super) fn entries(&self, clause: usize) -> impl Iterator<Item = &Entry> {
        self.checks.iter().filter(move |entry| entry.clause == clause)
    }

    /// Whether the user wrote `words`, and not as a part of a longer id or number.
    pub(super) fn user_said(&self, words: &str) -> bool {
        let literals = self.reading.clauses.iter().flat_map(|clause| &clause.cues.literals);
        let mut texts = std::iter::once(&self.reading.task).chain(&self.earlier.turns);
        literals.into_iter().any(|literal| literal.value.as_str() == Some(words))
            || texts.any(|text| super::parts::holds_word(text, words))
    }
}
