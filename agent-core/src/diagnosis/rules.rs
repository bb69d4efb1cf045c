//! The first answer, from code alone: from the log if it shows a cause, else the error, the status or the failed check.

use super::failure::Failure;
use super::finding::{Finding, SAY, without_ids};
use super::log_search::{LogSearch, Quote};
use super::{business_code, checks, status};
use crate::outcome::{Category, Diagnosis, ErrorKind, StepError};
use crate::runner::Runner;
use crate::tools::logs::Level;
use crate::tools::named::presentable;
use crate::tools::signals::SignalMatch;

pub(super) fn first_answer(runner: &Runner, failure: &Failure<'_>, search: &LogSearch) -> Diagnosis {
    let (project, lang) = (runner.project(), runner.lang());
    let found = search.by_case.get(&failure.index);
    let quotes = found.map(|found| found.quotes.as_slice()).unwrap_or_default();
    let is_status = |error: &&StepError| error.kind == ErrorKind::HttpStatus;
    let finding = from_log(failure, quotes)
        .or_else(|| failure.error().filter(|error| !is_status(error)).and_then(|error| from_error(failure, error)))
        .or_else(|| business_code::explain(project, failure))
        .or_else(|| status::explain(project, failure))
        .or_else(|| checks::explain(project, failure, lang))
        .unwrap_or_else(|| Finding::new(Category::Unknown, "no_evidence").at(failure).about(&failure.case.reason));

    let mut diagnosis = finding.into_diagnosis(lang);
    diagnosis.evidence.extend(quotes.iter().map(|quote| quote.evidence.clone()));
    for (name, cause) in &search.problems {
        let cause = presentable(runner.redactor(), cause, 400);
        diagnosis.notes.push(SAY.say(lang, "log_unreadable", &[("name", name), ("cause", &cause)]));
    }
    let note = match found {
        Some(found) if found.by_time => Some("by_time"),
        _ if !failure.is_breakdown() || !quotes.is_empty() => None,
        Some(_) if !search.logs.is_empty() => Some("no_entries"),
        None if diagnosis.category == Category::Unknown => Some("no_logs"),
        _ => None,
    };
    diagnosis.notes.extend(note.map(|key| SAY.say(lang, key, &[])));
    diagnosis
}

/// Services log an exception for an ordinary 404 too, and warn of things that do no harm. So when the service
/// answered, only an error counts; and after a 4xx, only one that blames the environment or the data.
fn from_log(failure: &Failure<'_>, quotes: &[Quote]) -> Option<Finding> {
    let is_refusal = failure.status().is_some_and(|status| (400..500).contains(&status));
    let is_error = |quote: &&Quote| quote.level == Some(Level::Error);
    let relevant = quotes.iter().filter(|quote| failure.is_breakdown() || is_error(quote));
    let signal = relevant.filter_map(|quote| quote.signal.as_ref()).min_by_key(|signal| signal.rank);
    match signal {
        Some(signal) => (!is_refusal || signal.category != Category::Code).then(|| Finding::of(signal)),
        None => {
            let quote =
                quotes.iter().find(is_error).filter(|_| failure.is_breakdown() && !status::is_gateway(failure))?;
            Some(Finding::new(Category::Code, "logged_error").quoting(&quote.headline))
        }
    }
}

fn from_error(failure: &Failure<'_>, error: &StepError) -> Option<Finding> {
    use Category::{Environment, Test, Unknown};
    if failure.step().is_some_and(|step| step.failed_checks().next().is_some()) {
        return None;
    }
    let everywhere = |category, rule| Some(Finding::new(category, rule).citing("error", &error.message));
    let here = |category, rule| everywhere(category, rule).map(|finding| finding.about(without_ids(&error.message)));
    match error.kind {
        ErrorKind::ConnectionRefused | ErrorKind::Dns => everywhere(Environment, "unreachable"),
        ErrorKind::Connection | ErrorKind::TruncatedBody => everywhere(Environment, "connection_lost"),
        ErrorKind::Tls => everywhere(Environment, "tls"),
        ErrorKind::Model => everywhere(Environment, "model_failed"),
        ErrorKind::Timeout => Some(Finding::new(Unknown, "timeout").at(failure)),
        ErrorKind::Refused | ErrorKind::InvalidRequest => here(Test, "not_sent"),
        ErrorKind::Login
            if error.retryable
                || SignalMatch::find(&error.message, None).is_some_and(|s| s.category == Environment) =>
        {
            here(Environment, "login_unavailable")
        }
        ErrorKind::Login => here(Test, "login"),
        ErrorKind::Redirect => here(Test, "redirect"),
        ErrorKind::Capture => here(Test, "capture"),
        ErrorKind::Database if error.retryable => everywhere(Environment, "database_unreachable"),
        ErrorKind::Database => here(Test, "query_rejected"),
        ErrorKind::Command | ErrorKind::Logs | ErrorKind::Journal => here(Environment, "tool_failed"),
        _ => None,
    }
}
