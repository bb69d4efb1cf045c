//! Reading a task for the first time, as a turn of a conversation, and again once a response's shape is known.

use std::ops::Range;

use super::context::{Context, Occasion};
use super::pass::{Pass, read};
use super::request::writes;
use super::scan::{Form, scan};
use super::vocabulary::Seen;
use crate::project::{Field, Project};
use crate::shape::Shape;
use crate::task::{Call, Clause, Meaning, Reading};

/// What a reading keeps in order to be read again, or to be followed by another turn.
#[derive(Debug, Clone, Default)]
pub(in crate::task) struct Memory {
    spans: Vec<Range<usize>>,
    start: Context,
    end: Context,
    seen: Vec<Seen>,
}

impl Reading {
    pub(crate) fn new(task: &str, project: &Project) -> Self {
        Self::from_context(task, project, Context::default(), Vec::new())
    }

    /// A turn of a conversation: "那它的状态呢?", "now do the same for X", or the bare answer to a `Meaning::Missing`.
    /// After a bare answer, the reading is of the earlier task together with the answer.
    pub(crate) fn after(task: &str, project: &Project, previous: &Self) -> Self {
        previous.answered(task, project).unwrap_or_else(|| {
            let end = &previous.memory.end;
            // Each turn makes its own calls, and never repeats a write just to look at its answer again.
            let afresh = |subjects: &[Occasion]| -> Vec<Occasion> {
                let reads = subjects.iter().filter_map(|subject| super::interpret::as_read(&subject.call, project));
                reads.map(|call| Occasion { call, writes: 0 }).collect()
            };
            let start = Context {
                current: afresh(&end.current),
                recent: afresh(&end.recent),
                borrowed: true,
                lost: end.lost,
                repeatable: end.repeatable.clone(),
                ..Context::default()
            };
            Self::from_context(task, project, start, previous.memory.seen.clone())
        })
    }

    /// Reads again now that a call's response shape is known, which places fields that no spec describes.
    /// Clauses and calls keep their number and text; a meaning that was `Some` stays as it was.
    pub(crate) fn learn(&mut self, project: &Project, call: usize, shape: &Shape) {
        let Some(call) = self.calls.get(call).cloned() else { return };
        let fields = shape.fields.iter().map(|seen| Field {
            path: seen.path.clone(),
            kind: seen.kind.clone(),
            ..Field::default()
        });
        self.memory.seen.retain(|(known, _)| *known != call);
        self.memory.seen.push((call, fields.collect()));
        if self.clauses.iter().all(|clause| clause.meaning.is_some()) {
            return;
        }
        let again = read(&self.task, project, self.memory.start.clone(), &self.memory.seen);
        // With more understood, the task as a whole may prove unclear: it may fetch something and never check it.
        let is_withdrawn = |(new, span): (&Clause, &Range<usize>)| {
            let mut earlier = self.clauses.iter().zip(&self.memory.spans);
            new.meaning.is_none()
                && earlier.any(|(old, own)| old.meaning.is_some() && own.start < span.end && span.start < own.end)
        };
        if again.clauses.iter().zip(&again.spans).any(is_withdrawn) {
            return;
        }
        // Numbers of calls mean the same in both readings only as far as the lists agree.
        let shared = self.calls.iter().zip(&again.calls).take_while(|(old, new)| old == new).count();
        for (clause, span) in
            self.clauses.iter_mut().zip(&self.memory.spans).filter(|(clause, _)| clause.meaning.is_none())
        {
            let from = again.spans.partition_point(|new| new.end <= span.start);
            let overlapping =
                again.clauses.iter().zip(&again.spans).skip(from).take_while(|(_, new)| new.start < span.end);
            let new: Vec<&Clause> = overlapping.map(|(clause, _)| clause).collect();
            if new.iter().flat_map(|clause| &clause.calls).all(|&call| call < shared) {
                adopt(clause, &new);
            }
        }
        if self.clauses.iter().all(|clause| clause.meaning.is_some()) {
            self.memory.end = again.context;
        }
    }

    fn from_context(task: &str, project: &Project, mut start: Context, seen: Vec<Seen>) -> Self {
        let mut pass = read(task, project, start.clone(), &seen);
        // "The amount must be 199. The order is X." names its subject late.
        if let [only] = pass.calls.as_slice()
            && asked(&pass.clauses).is_some_and(|(operation, _)| only.operation.as_deref() == Some(operation))
            && !writes(only)
        {
            start = borrowing(only.clone());
            pass = read(task, project, start.clone(), &seen);
        }
        let Pass { clauses, spans, calls, context } = pass;
        Self { task: task.to_owned(), clauses, calls, memory: Memory { spans, start, end: context, seen } }
    }

    /// This reading's task with the id that it lacked, if `answer` is nothing but that id.
    fn answered(&self, answer: &str, project: &Project) -> Option<Self> {
        let (operation, parameter) = asked(&self.clauses)?;
        let alone = Self::new(answer, project);
        let only_names =
            alone.clauses.iter().all(|clause| matches!(clause.meaning, Some(Meaning::Action | Meaning::Directive)));
        let atoms: Vec<_> = scan(answer).into_iter().filter(|atom| atom.form != Form::Stop).collect();
        let id = match (alone.calls.as_slice(), atoms.as_slice()) {
            ([call], _) if only_names && !writes(call) && call.arguments.len() == 1 => {
                call.arguments.values().next().map(|id| id.as_str().map_or_else(|| id.to_string(), str::to_owned))?
            }
            (_, [atom])
                if !only_names && atom.form != Form::Sign && (atom.text.is_ascii() || atom.form == Form::Quoted) =>
            {
                atom.text.clone()
            }
            _ => return None,
        };
        let placeholder = format!("{{{parameter}}}");
        if self.task.contains(&placeholder) {
            return Some(Self::new(&self.task.replace(&placeholder, &super::subjects::segment(&id)), project));
        }
        let by_id =
            super::subjects::ById::of(project.catalogue.get(operation)?, project).filter(|by_id| by_id.takes(&id))?;
        let start = borrowing(super::interpret::as_read(&by_id.call(&id), project)?);
        let mut reading = Self::from_context(&self.task, project, start, self.memory.seen.clone());
        reading.task = format!("{}\n{answer}", self.task);
        reading.memory.spans.push(self.task.len() + 1..reading.task.len());
        reading.clauses.push(Clause {
            text: answer.trim().to_owned(),
            meaning: Some(Meaning::Directive),
            ..Clause::default()
        });
        Some(reading)
    }
}

fn borrowing(call: Call) -> Context {
    let current = vec![Occasion { call, writes: 0 }];
    Context { recent: current.clone(), current, borrowed: true, repeatable: Some(Vec::new()), ..Context::default() }
}

fn asked(clauses: &[Clause]) -> Option<(&str, &str)> {
    clauses.iter().find_map(|clause| match &clause.meaning {
        Some(Meaning::Missing { operation, parameter }) => Some((operation.as_str(), parameter.as_str())),
        _ => None,
    })
}

/// Gives `clause` the meaning of the clauses that now hold its words, if all of those are understood.
fn adopt(clause: &mut Clause, new: &[&Clause]) {
    let mut claims = Vec::new();
    for other in new {
        match &other.meaning {
            Some(Meaning::Expectation(more)) => claims.extend(more.iter().cloned()),
            Some(Meaning::Action | Meaning::Directive) => {}
            _ => {
                if let [only] = new
                    && only.text == clause.text
                {
                    clause.cues = only.cues.clone();
                    clause.unread.clone_from(&only.unread);
                }
                return;
            }
        }
    }
    clause.calls = new.iter().flat_map(|other| other.calls.iter().copied()).collect();
    clause.calls.sort_unstable();
    clause.calls.dedup();
    clause.meaning = match claims.is_empty() {
        true => (!clause.calls.is_empty()).then_some(Meaning::Action),
        false => Some(Meaning::Expectation(claims)),
    };
    clause.unread.retain(|_| clause.meaning.is_none());
}
