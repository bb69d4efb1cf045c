//! Reading a task for the first time, as a turn of a conversation, and again once a response's shape is known.

use super::pass::{Pass, read};
use crate::project::{Field, Project};
use crate::shape::Shape;
use crate::task::reader::grammar::request::writes;
use crate::task::reader::meaning::context::{Context, Occasion};
use crate::task::reader::meaning::interpret::as_read;
use crate::task::reader::names::subjects::{ById, segment};
use crate::task::reader::names::vocabulary::Seen;
use crate::task::reader::words::scan::{Form, scan};
use crate::task::{Call, Clause, Meaning, Reading};
use crate::template::as_text;

/// What a reading keeps in order to be read again, or to be followed by another turn.
#[derive(Debug, Clone, Default)]
pub(in crate::task) struct Memory {
    /// The task without the bare answer that completed it, and that answer.
    answered: Option<(String, Clause)>,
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
                let reads = subjects.iter().filter_map(|subject| as_read(&subject.call, project));
                reads.map(|call| Occasion { call, writes: 0 }).collect()
            };
            let start = Context {
                current: afresh(&end.current),
                recent: afresh(&end.recent),
                borrowed: true,
                is_heading: true,
                lost: end.lost,
                repeatable: end.repeatable.clone(),
                ..Context::default()
            };
            Self::from_context(task, project, start, previous.memory.seen.clone())
        })
    }

    /// Reads again now that a call's response shape is known, which places fields that no spec describes.
    /// Calls keep their numbers. More reads may follow them, but never a write that the first reading did not have.
    pub(crate) fn learn(&mut self, project: &Project, call: usize, shape: &Shape) {
        let Some(call) = self.calls.get(call).cloned() else { return };
        let fields =
            shape.fields.iter().map(|seen| Field { path: seen.path.clone(), kind: seen.kind, ..Field::default() });
        self.memory.seen.retain(|(known, _)| *known != call);
        self.memory.seen.push((call, fields.collect()));
        if self.clauses.iter().all(|clause| clause.meaning.is_some()) {
            return;
        }
        let (task, answer) = self.memory.answered.clone().unzip();
        let again = read(task.as_ref().unwrap_or(&self.task), project, self.memory.start.clone(), &self.memory.seen);
        if again.calls.strip_prefix(self.calls.as_slice()).is_some_and(|more| !more.iter().any(writes)) {
            (self.clauses, self.calls, self.memory.end) = (again.clauses, again.calls, again.context);
            self.clauses.extend(answer);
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
        let Pass { clauses, calls, context } = pass;
        Self { task: task.to_owned(), clauses, calls, memory: Memory { answered: None, start, end: context, seen } }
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
                as_text(call.arguments.values().next()?.clone())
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
            return Some(Self::new(&self.task.replace(&placeholder, &segment(&id)), project));
        }
        let by_id = ById::of(project.catalogue.get(operation)?, project).filter(|by_id| by_id.takes(&id))?;
        let start = borrowing(as_read(&by_id.call(&id), project)?);
        let mut reading = Self::from_context(&self.task, project, start, self.memory.seen.clone());
        reading.task = format!("{}\n{answer}", self.task);
        let clause = Clause { text: answer.trim().to_owned(), meaning: Some(Meaning::Directive), ..Clause::default() };
        reading.clauses.push(clause.clone());
        reading.memory.answered = Some((self.task.clone(), clause));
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
