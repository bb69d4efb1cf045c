//! Writing the journal.
//!
//! Each entry is one `write` of one line, with no buffer of ours and no `fsync`: it outlives the process at once, and
//! a crash can tear only the last line.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::entry::{Header, JournalLine, Next, Saved, Spot};
use super::past::Past;
use super::store::{Claim, Folder};
use super::trail::Trail;
use crate::monitor::Notes;
use crate::outcome::{CaseOutcome, RunKind, RunOutcome, Verdict};
use crate::project::Project;
use crate::runner::{RunnerError, SAY};
use crate::secret::{Redacted, Redactor};

/// These go back to a planner in a resumed run, so `"token": "$.token"` in them must survive.
const REPLAYED_NOTES: [&str; 2] = ["task", "model"];

/// Shared, because the first failure is also the answer to every later write.
type WriteError = Arc<io::Error>;

/// Append-only JSON lines, redacted on the way in. Clones share the file.
#[derive(Clone, Default)]
pub(crate) struct Journal(Option<Arc<Kept>>);

struct Kept {
    redactor: Redactor,
    folder: Option<Folder>,
    /// Or why nothing more can be written.
    file: Mutex<Result<File, WriteError>>,
    claim: Mutex<Option<Claim>>,
    earlier: Mutex<Earlier>,
}

#[derive(Default)]
struct Earlier {
    notes: Vec<(String, Value)>,
    cases: BTreeMap<usize, (Next, CaseOutcome)>,
    trails: BTreeMap<usize, Trail>,
    torn: bool,
}

impl Journal {
    /// Where no journal can be made, as in a read-only checkout, the run still reads, and refuses to write.
    pub(in crate::runner) fn create(project: &Project, header: &Header, redactor: &Redactor) -> Self {
        let made = Folder::create(project, &header.run).map_err(Arc::new);
        let file = made.as_ref().map_err(Arc::clone).and_then(|(folder, _)| {
            File::options().append(true).create_new(true).open(folder.journal()).map_err(Arc::new)
        });
        let (folder, claim) = made.ok().unzip();
        let journal = Self::of(Kept {
            redactor: redactor.clone(),
            folder: folder.filter(|_| file.is_ok()),
            file: Mutex::new(file),
            claim: Mutex::new(claim),
            earlier: Mutex::default(),
        });
        journal.add(&JournalLine::Run(Cow::Borrowed(header)));
        journal
    }

    pub(in crate::runner) fn reopen(past: Past, redactor: &Redactor) -> Result<Self, RunnerError> {
        let Past { folder, claim, notes, cases, trails, torn_at, .. } = past;
        let path = folder.journal();
        let fault = |cause: &dyn std::fmt::Display| RunnerError(format!("cannot write {}: {cause}", path.display()));
        if let Some(length) = torn_at {
            File::options().write(true).open(&path).and_then(|file| file.set_len(length)).map_err(|e| fault(&e))?;
        }
        let file = File::options().append(true).open(&path).map_err(|error| fault(&error))?;
        let journal = Self::of(Kept {
            redactor: redactor.clone(),
            folder: Some(folder),
            file: Mutex::new(Ok(file)),
            claim: Mutex::new(claim),
            earlier: Mutex::new(Earlier { notes, cases, trails, torn: torn_at.is_some() }),
        });
        journal
            .write(&JournalLine::Resumed { at: jiff::Timestamp::now().to_string() })
            .map_err(|cause| fault(&cause))?;
        Ok(journal)
    }

    fn of(kept: Kept) -> Self {
        Self(Some(Arc::new(kept)))
    }

    /// An entry from above the runner. `show` renders these kinds:
    /// `task` {task, clauses: [text]}, `state` {state, planner}, `model` {purpose, key, message, usage},
    /// `tool` {name, arguments, accepted, result}, `turn` {input, response, tool_calls: [{name, arguments}]}.
    pub(crate) fn note(&self, kind: &str, data: Value) {
        if let Some(Kept { redactor, .. }) = self.0.as_deref() {
            let data = if REPLAYED_NOTES.contains(&kind) { redactor.known_value(&data) } else { redactor.value(&data) };
            self.note_as_is(kind, data);
        }
    }

    /// For data that holds no secret, and that redaction could spoil: a path with a folder named like a password.
    pub(crate) fn note_as_is(&self, kind: &str, data: Value) {
        self.add(&JournalLine::Note { kind: kind.into(), data });
    }

    pub(in crate::runner) fn is_kept(&self) -> bool {
        self.0.is_some()
    }

    /// Whether a resumed run has a result for the case, or owes it a clean-up.
    pub(in crate::runner) fn has_begun(&self, position: usize) -> bool {
        self.past().is_some_and(|earlier| {
            earlier.cases.get(&position).is_some_and(|(next, _)| *next == Next::Finished)
                || earlier.trails.get(&position).is_some_and(Trail::has_written)
        })
    }

    pub(in crate::runner) fn take_finished(&self, position: usize) -> Option<CaseOutcome> {
        let (next, outcome) = self.past()?.cases.remove(&position)?;
        (next == Next::Finished).then_some(outcome)
    }

    pub(in crate::runner) fn take_trail(&self, position: usize) -> Trail {
        self.past().and_then(|mut earlier| earlier.trails.remove(&position)).unwrap_or_default().usable()
    }

    /// The entry is in the file when this returns `Ok`.
    pub(in crate::runner) fn sending(&self, spot: Spot, request: &Redacted<String>) -> Result<(), WriteError> {
        self.write(&JournalLine::Sending { spot, request: request.as_str().into() })
    }

    pub(in crate::runner) fn round(&self, spot: Spot, saved: Redacted<Saved>, amended: bool) {
        self.add(&JournalLine::Round { spot, amended, saved: Box::new(saved.into_inner()) });
    }

    pub(in crate::runner) fn case(&self, outcome: &Redacted<CaseOutcome>, next: Next) {
        self.add(&JournalLine::Case { next, outcome: Cow::Borrowed(outcome) });
    }

    /// Adds what there is to say about the journal itself to the warnings.
    pub(in crate::runner) fn end(&self, run: Redacted<RunOutcome>) -> RunOutcome {
        let mut run = run.into_inner();
        let Some(kept) = &self.0 else { return run };
        if lock(&kept.earlier).torn {
            run.warnings.push(SAY.say(run.lang, "torn_line", &[]));
        }
        let all = std::mem::take(&mut run.cases);
        let is_new = |case: &&CaseOutcome| run.kind != RunKind::Suite || case.verdict != Verdict::Pass;
        let cases = all.iter().filter(is_new).map(Cow::Borrowed).collect();
        let written = self.write(&JournalLine::End { run: Cow::Borrowed(&run), cases });
        run.cases = all;
        match (written, &kept.folder) {
            (Ok(()), Some(folder)) if !run.interrupted => folder.mark_finished(),
            (Ok(()), _) => {}
            (Err(detail), folder) => {
                let key = if folder.is_some() { "journal_broken" } else { "no_journal" };
                run.warnings.push(SAY.say(run.lang, key, &[("detail", &detail)]));
            }
        }
        lock(&kept.claim).take();
        run
    }

    fn past(&self) -> Option<MutexGuard<'_, Earlier>> {
        self.0.as_ref().map(|kept| lock(&kept.earlier))
    }

    /// A failure is kept: it refuses the next write to the target, and is a warning at the end.
    fn add(&self, entry: &JournalLine<'_>) {
        let _ = self.write(entry);
    }

    fn write(&self, entry: &JournalLine<'_>) -> Result<(), WriteError> {
        let Some(kept) = &self.0 else { return Ok(()) };
        // JSON is written a few bytes at a time, which a `BufWriter` takes much more cheaply than a `Vec`.
        let mut buffer = io::BufWriter::with_capacity(1024, Vec::with_capacity(8 * 1024));
        serde_json::to_writer(&mut buffer, entry).map_err(io::Error::from)?;
        let mut line = buffer.into_inner().map_err(io::Error::from)?;
        line.push(b'\n');
        let mut file = lock(&kept.file);
        let written = file.as_mut().map_err(|earlier| Arc::clone(earlier))?.write_all(&line).map_err(Arc::new);
        if let Err(detail) = &written {
            *file = Err(detail.clone());
            kept.folder.iter().for_each(Folder::mark_broken);
        }
        written
    }
}

impl Notes for Journal {
    fn note(&self, kind: &str, data: Value) {
        Journal::note(self, kind, data);
    }

    fn earlier(&self, kind: &str) -> Vec<Value> {
        let Some(earlier) = self.past() else { return Vec::new() };
        earlier.notes.iter().filter(|(known, _)| known == kind).map(|(_, data)| data.clone()).collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
