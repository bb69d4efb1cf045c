//! Gathers the log entries of all the failures of a run, in one pass over each log.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;

use super::by_time;
use super::failure::{Failure, ended_ms};
use super::finding::{SAY, without_ids};
use super::owners::{Owner, Owners};
use crate::outcome::{CaseOutcome, Evidence};
use crate::runner::Runner;
use crate::secret::Redactor;
use crate::tools::logs::{Level, Log, LogEntry, Reach, now_ms};
use crate::tools::named::presentable;
use crate::tools::signals::{SignalMatch, around};

/// How long after the last failure the logs are read: at once, and again while an entry that is due is missing.
const FLUSH_DELAYS_MS: [u64; 3] = [0, 300, 1500];
/// This many failures keep whole stack traces. Later ones keep the start of one entry, which bounds the report.
const FULLY_QUOTED: usize = 100;
const FULL: QuoteLimit = QuoteLimit { entries: 3, characters: 16_000 };
const BRIEF: QuoteLimit = QuoteLimit { entries: 1, characters: 500 };

#[derive(Clone, Copy)]
struct QuoteLimit {
    entries: usize,
    characters: usize,
}

/// An entry, redacted and read.
#[derive(Clone)]
pub(super) struct Quote {
    pub evidence: Evidence,
    pub level: Option<Level>,
    pub signal: Option<SignalMatch>,
    pub headline: String,
}

/// The entries of one failure, errors first.
#[derive(Clone)]
pub(super) struct CaseQuotes {
    pub quotes: Vec<Quote>,
    pub by_time: bool,
    limit: QuoteLimit,
}

impl CaseQuotes {
    pub(super) fn add(&mut self, entry: &LogEntry, redactor: &Redactor) {
        let is_full = self.quotes.len() == self.limit.entries;
        if is_full && self.quotes.iter().all(|kept| weight(kept.level) > weight(entry.level)) {
            return;
        }
        let wording = presentable(redactor, &entry.wording(), usize::MAX);
        let headline = around(wording.lines().next().unwrap_or_default(), 0);
        // Each retry leaves the same entry again.
        let gist = without_ids(&headline);
        if self.quotes.iter().any(|kept| kept.level == entry.level && without_ids(&kept.headline) == gist) {
            return;
        }
        let signal =
            (weight(entry.level) > weight(Some(Level::Info))).then(|| SignalMatch::find(&wording, None)).flatten();
        let evidence = evidence(entry, redactor, self.limit.characters);
        self.quotes.push(Quote { evidence, level: entry.level, signal, headline });
        self.quotes
            .sort_by_key(|quote| (Reverse(weight(quote.level)), quote.signal.as_ref().map_or(usize::MAX, |s| s.rank)));
        self.quotes.truncate(self.limit.entries);
    }

    pub(super) fn has_error(&self) -> bool {
        self.quotes.iter().any(|quote| quote.level == Some(Level::Error) || quote.signal.is_some())
    }
}

/// An entry that names no level may be anything, so it ranks between information and a warning.
fn weight(level: Option<Level>) -> u8 {
    match level {
        Some(Level::Debug) => 0,
        Some(Level::Info) => 1,
        None => 2,
        Some(Level::Warn) => 3,
        Some(Level::Error) => 4,
    }
}

pub(super) fn evidence(entry: &LogEntry, redactor: &Redactor, limit: usize) -> Evidence {
    let source = presentable(redactor, &entry.source, 300);
    Evidence { source, line: Some(entry.line), text: presentable(redactor, &entry.text, limit) }
}

/// By the index of the case.
pub(super) type QuotesByCase = HashMap<usize, CaseQuotes>;

/// The logs of the run, and what they hold about its failures.
#[derive(Default)]
pub(super) struct LogSearch {
    pub by_case: QuotesByCase,
    pub logs: Vec<Log>,
    pub owners: Arc<Owners>,
    /// Why a log could not be searched, by its name.
    pub problems: IndexMap<String, String>,
}

impl LogSearch {
    pub(super) async fn from_logs(runner: &Runner, cases: &[CaseOutcome], failures: &[Failure<'_>]) -> Self {
        if runner.project().logs.is_empty() {
            return Self::default();
        }
        runner.progress(SAY.say(runner.lang(), "searching", &[]));
        let mut search = Self { owners: Arc::new(Owners::of(cases)), ..Self::default() };
        let steps = || failures.iter().filter_map(Failure::received);
        // A resumed run may have failed before this process noted where each log ends.
        let is_resumed = steps().any(|step| ended_ms(step) + 1000 < runner.marks().taken_ms);
        let last_ms = steps().map(ended_ms).max().unwrap_or(0);
        for delay_ms in FLUSH_DELAYS_MS {
            let left_ms = (last_ms + delay_ms).saturating_sub(now_ms()).min(delay_ms);
            tokio::time::sleep(Duration::from_millis(left_ms)).await;
            let read_ms = now_ms();
            if search.open(runner, if is_resumed { Reach::All } else { Reach::Run }).await {
                search.read(runner, cases, failures).await;
            }
            if search.logs.is_empty() || !failures.iter().any(|failure| search.awaits(failure, read_ms)) {
                break;
            }
        }
        search
    }

    /// Whether an entry may still come. `read_ms` is when the logs were opened, since a slow read misses what follows.
    fn awaits(&self, failure: &Failure<'_>, read_ms: u64) -> bool {
        let is_fresh = |step| ended_ms(step) + FLUSH_DELAYS_MS.into_iter().max().unwrap_or(0) > read_ms;
        let is_lacking =
            |found: &CaseQuotes| if failure.is_breakdown() { !found.has_error() } else { found.quotes.is_empty() };
        failure.received().is_some_and(is_fresh) && self.by_case.get(&failure.index).is_none_or(is_lacking)
    }

    /// Whether there is anything new to search.
    async fn open(&mut self, runner: &Runner, reach: Reach) -> bool {
        let earlier = std::mem::take(&mut self.logs);
        for name in runner.project().logs.keys() {
            match Log::open(runner.project(), runner.redactor(), name, runner.marks(), reach).await {
                Ok(log) => self.logs.push(log),
                Err(error) => drop(self.problems.insert(name.clone(), error.to_string())),
            }
        }
        earlier.len() != self.logs.len()
            || !self.logs.iter().zip(&earlier).all(|(log, earlier)| log.is_same_as(earlier))
    }

    async fn read(&mut self, runner: &Runner, cases: &[CaseOutcome], failures: &[Failure<'_>]) {
        let mut wanted = HashMap::new();
        self.by_case.clear();
        for (count, failure) in failures.iter().enumerate() {
            let limit = if count < FULLY_QUOTED { FULL } else { BRIEF };
            self.by_case.insert(failure.index, CaseQuotes { quotes: Vec::new(), by_time: false, limit });
            wanted.extend(failure.received().and(failure.step_index).map(|step| (failure.index, step)));
        }
        let wanted = Arc::new(move |owner: Owner| wanted.get(&owner.case) == Some(&owner.step));
        let needles = self.owners.needles(&*wanted);
        for log in self.logs.iter().filter(|_| !needles.is_empty()) {
            let (owners, wanted, redactor) = (Arc::clone(&self.owners), Arc::clone(&wanted), runner.redactor().clone());
            let keep = move |by_case: &mut QuotesByCase, entry: LogEntry| {
                for owner in owners.named_in(&entry.text).into_iter().filter(|owner| wanted(*owner)) {
                    by_case.entry(owner.case).and_modify(|found| found.add(&entry, &redactor));
                }
                ControlFlow::Continue(())
            };
            let (by_case, ended) = log.search(needles.clone(), std::mem::take(&mut self.by_case), keep).await;
            self.by_case = by_case;
            self.problems.extend(ended.err().map(|error| (log.name.clone(), error.to_string())));
        }
        by_time::fill(self, runner.redactor(), cases, failures).await;
    }
}
