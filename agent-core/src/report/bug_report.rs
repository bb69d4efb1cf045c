//! One case as plain text that can be pasted into any tracker: steps, expected, actual, `curl` and log lines.

use super::words::{self, Words};
use super::{excerpt, trace};
use crate::outcome::{CaseOutcome, Role, RunOutcome, StepOutcome};
use crate::text::printable;

const VALUE_LIMIT: usize = 2000;

pub(super) fn render(run: &RunOutcome, case: &CaseOutcome, words: Words) -> String {
    let labelled = |key: &str, text: &str| words.labelled(&words.get(key), text);
    let facts = [
        ("bug_case", words::place(case, words::failing_line(case)).unwrap_or_default()),
        ("target", run.base_url.clone()),
        ("started", local_time(&run.started)),
        ("run", run.run.clone()),
    ];
    let facts = facts.iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| labelled(key, text));
    let title = format!("[{}] {}", words.term(words::label(case)), words::title(case));
    let mut parts = vec![std::iter::once(title).chain(facts).collect::<Vec<_>>().join("\n")];
    let mut add = |key: &str, lines: Vec<String>| {
        parts.extend((!lines.is_empty()).then(|| format!("{}\n{}", labelled(key, "").trim_end(), lines.join("\n"))));
    };

    let steps = || case.steps.iter().filter(|step| step.role != Role::Repaired);
    add("bug_steps", steps().zip(1..).flat_map(|(step, number)| step_lines(step, number, words)).collect());
    let wrong = || steps().zip(1..).filter(|(step, _)| step.went_wrong());
    let (expected, actual) = wrong().flat_map(|(step, number)| differences(step, number, words)).unzip();
    add("bug_expected", expected);
    add("bug_actual", actual);
    add("reproduce", words::culprit(case).and_then(|step| step.request.curl.clone()).into_iter().collect());
    if let Some(diagnosis) = &case.diagnosis {
        let quoted = diagnosis.evidence.iter().filter(|evidence| evidence.source != "check");
        add(
            "bug_evidence",
            quoted.map(|one| format!("{}  {}", words.term(&words::source(one)), trace::readable(&one.text))).collect(),
        );
        let summary = words.labelled(&words.diagnosis_label(diagnosis), &diagnosis.summary);
        parts.push(std::iter::once(&summary).chain(&diagnosis.notes).cloned().collect::<Vec<_>>().join("\n"));
    }
    let remarks: Vec<_> = words.remarks(case).iter().map(|(label, text)| words.labelled(label, text)).collect();
    parts.extend((!remarks.is_empty()).then(|| remarks.join("\n")));
    printable(&parts.join("\n\n")).into_owned()
}

fn step_lines(step: &StepOutcome, number: usize, words: Words) -> Vec<String> {
    let line = |key: &str, text: &str| format!("   {}", words.labelled(&words.get(key), text));
    let status = words.term(&words.step_status(step));
    let mut lines = vec![format!("{number}. {}  {status}", words.step_title(step)).trim_end().to_owned()];
    lines.extend(excerpt::of_request(step).map(|sent| line("sent", &sent)));
    if let Some(turn) = &step.turn {
        lines.push(line("user", &turn.input));
        lines.extend(turn.tool_calls.iter().map(|call| line("tool", &words::tool_use(call))));
        lines.extend(turn.response.iter().map(|response| line("agent", response)));
    }
    let held = step.checks.iter().filter(|check| check.passed == Some(true) && !check.automatic);
    lines.extend(held.map(|check| format!("   ✓ {}", check.check)));
    if let Some(received) = excerpt::of_response(step).filter(|_| step.went_wrong()) {
        lines.push(format!("   {}", words.labelled(&received.label(words), &received.text)));
    }
    lines
}

/// What was expected of a step, and what happened, each under the step's number.
fn differences(step: &StepOutcome, number: usize, words: Words) -> Vec<(String, String)> {
    let error = step.error.iter().map(|error| (words.get("bug_works"), error.message.clone()));
    let checks = step.failed_checks().map(|check| {
        let expected =
            check.clause.as_ref().map_or_else(|| check.check.clone(), |said| words.labelled(said, &check.check));
        let note = check.note.as_ref().map(|note| format!("\n   {note}")).unwrap_or_default();
        (expected, words.finding_within(check, VALUE_LIMIT) + &note)
    });
    error
        .chain(checks)
        .map(|(expected, actual)| (format!("{number}. {expected}"), format!("{number}. {actual}")))
        .collect()
}

/// In this machine's zone, with its offset.
pub(super) fn local_time(time: &str) -> String {
    let zoned = time.parse::<jiff::Timestamp>().map(|time| time.to_zoned_datetime(jiff::tz::TimeZone::system()));
    zoned.map_or_else(|_| time.to_owned(), |time| time.strftime("%Y-%m-%d %H:%M:%S %:z").to_string())
}
