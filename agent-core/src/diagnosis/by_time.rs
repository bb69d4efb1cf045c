//! For logs without ids: an entry belongs to a request when its time and path fit that request and no other.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::failure::{Failure, ended_ms, path_of};
use super::log_search::{LogSearch, QuotesByCase};
use super::owners::Owners;
use crate::outcome::CaseOutcome;
use crate::secret::Redactor;
use crate::tools::logs::{Level, LogEntry, has_word};

/// Every entry is compared with every candidate, so their number is bounded.
const MAX_FAILURES: usize = 100;
/// Tried in turn: clocks differ a little, and an entry may be written after the answer has left.
const SLACKS_MS: [u64; 2] = [2, 1000];
/// One of these is in nearly every entry of an error; its level is then read properly.
const ERROR_WORDS: [&str; 10] =
    ["ERR", "error", "Error", "Exception", "SEVERE", "FATAL", "CRITICAL", "panic", "[E]", "\"level\":50"];

struct Request {
    case: usize,
    /// It is the failed request of a case that still lacks entries.
    wanted: bool,
    from_ms: u64,
    to_ms: u64,
    statuses: Vec<u16>,
}

#[derive(Default)]
struct Requests {
    /// Passing requests too, since they compete for an entry.
    by_path: HashMap<String, Vec<Request>>,
    /// Requests that got a 5xx or no answer: an error that names no path could be about any of them.
    breakdowns: Vec<Request>,
}

/// For the failures where the search by id found no entry, or no error to explain a 5xx or a lost connection.
pub(super) async fn fill(search: &mut LogSearch, redactor: &Redactor, cases: &[CaseOutcome], failures: &[Failure<'_>]) {
    let is_lacking = |failure: &&Failure<'_>| {
        let found = search.by_case.get(&failure.index).filter(|_| failure.received().is_some());
        found.is_some_and(|found| found.quotes.is_empty() || (failure.is_breakdown() && !found.has_error()))
    };
    let lacking: Vec<&Failure<'_>> = failures.iter().filter(is_lacking).take(MAX_FAILURES).collect();
    if lacking.is_empty() {
        return;
    }
    let requests = Arc::new(Requests::around(&lacking, cases));
    let mut needles: Vec<String> = requests.by_path.keys().cloned().collect();
    needles.extend(ERROR_WORDS.map(String::from));
    for log in &search.logs {
        let (requests, owners, redactor) = (Arc::clone(&requests), Arc::clone(&search.owners), redactor.clone());
        let keep = move |by_case: &mut QuotesByCase, entry: LogEntry| {
            if let Some(found) = requests.owner(&entry, &owners).and_then(|case| by_case.get_mut(&case)) {
                found.add(&entry, &redactor);
                found.by_time = true;
            }
            ControlFlow::Continue(())
        };
        // The search by id has already noted a log that cannot be read.
        search.by_case = log.search(needles.clone(), std::mem::take(&mut search.by_case), keep).await.0;
    }
}

impl Requests {
    fn around(lacking: &[&Failure<'_>], cases: &[CaseOutcome]) -> Self {
        let wanted: HashMap<_, _> = lacking.iter().map(|failure| (failure.index, failure.step_index)).collect();
        let paths = lacking.iter().filter_map(|failure| path_of(failure.step()?));
        let mut requests = Self { by_path: paths.map(|path| (path, Vec::new())).collect(), ..Self::default() };
        for (case, outcome) in cases.iter().enumerate() {
            for (index, step) in outcome.steps.iter().enumerate().filter(|(_, step)| !step.trace_ids.is_empty()) {
                let wanted = wanted.get(&case) == Some(&Some(index));
                let statuses =
                    || step.attempts.iter().filter_map(|one| one.http_status).chain(step.http_status).collect();
                let request =
                    || Request { case, wanted, from_ms: step.started_ms, to_ms: ended_ms(step), statuses: statuses() };
                if let Some(rivals) = path_of(step).and_then(|path| requests.by_path.get_mut(&path)) {
                    rivals.push(request());
                }
                if step.attempts.iter().any(|attempt| attempt.http_status.is_none_or(|status| status >= 500)) {
                    requests.breakdowns.push(request());
                }
            }
        }
        requests
    }

    fn owner(&self, entry: &LogEntry, owners: &Owners) -> Option<usize> {
        if !owners.named_in(&entry.text).is_empty() {
            return None;
        }
        let named = self.by_path.iter().filter(|(path, _)| has_word(&entry.text, path));
        let mut candidates: Vec<&Request> = named.flat_map(|(_, requests)| requests).collect();
        let is_named = !candidates.is_empty();
        candidates.retain(|request| !reports_another_success(entry, request));
        if !is_named && entry.level == Some(Level::Error) && entry.stamp.is_some() && !names_a_request(entry) {
            candidates.extend(&self.breakdowns);
        }
        let fitting = |slack: u64| -> Vec<&Request> {
            let fits = |request: &&Request| match entry.stamp {
                Some(stamp) => stamp.within(request.from_ms.saturating_sub(slack), request.to_ms + slack, entry.recent),
                None => entry.recent,
            };
            candidates.iter().copied().filter(fits).collect()
        };
        let fitting = SLACKS_MS.into_iter().map(fitting).find(|fitting| !fitting.is_empty())?;
        let case = fitting.iter().find(|request| request.wanted)?.case;
        fitting.iter().all(|request| request.case == case).then_some(case)
    }
}

/// The line of an access log about a success is not that of a request which was refused or broke.
fn reports_another_success(entry: &LogEntry, request: &Request) -> bool {
    let first = entry.text.lines().next().unwrap_or_default();
    let has = |status: &u16| first.contains(&format!(" {status} "));
    entry.level != Some(Level::Error)
        && [200, 201, 204].iter().any(has)
        && !request.statuses.is_empty()
        && request.statuses.iter().all(|status| *status >= 400 && !has(status))
}

/// An entry that names some other request, by path or by trace id, is not about ours, even if the time fits.
fn names_a_request(entry: &LogEntry) -> bool {
    let first = entry.text.lines().next().unwrap_or_default();
    let is_trace_id = |word: &str| word.len() == 32 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    ["GET /", "POST /", "PUT /", "PATCH /", "DELETE /", "\"path\":\"/", "path=/"]
        .iter()
        .any(|mark| first.contains(mark))
        || first.split(|c: char| !c.is_ascii_alphanumeric()).any(is_trace_id)
}
