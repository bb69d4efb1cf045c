//! A run in few words: its verdict, and for each case that did not pass, what went wrong and why.

use serde_json::{Value, json};

use super::PROMPTS;
use crate::error::Error;
use crate::outcome::{CaseOutcome, CheckOutcome, Diagnosis, Role, RunOutcome, StepOutcome, Summary, Verdict};
use crate::project::Project;
use crate::runner::project_redactor;
use crate::secret::Redacted;
use crate::text::shorten;

/// The bytes that the list in a result may take. Hosts cut a result that is much longer, and JSON does not survive it.
pub(super) const ROOM: usize = 20_000;
const ROOM_FOR_FAULTS: usize = 3000;
const LONGEST_TEXT: usize = 500;
const LONGEST_VALUE: usize = 300;
const LONGEST_LOOKUP: usize = 2000;
const LONGEST_REFUSAL: usize = 8000;
const MOST_LINES: usize = 8;

/// The result of a call that was not carried out.
pub(crate) fn refused(project: &Project, error: &Error, with_verdict: bool) -> Value {
    let message = project_redactor(project).known(&error.to_string());
    let mut result = json!({ "refused": shorten(&message, LONGEST_REFUSAL) });
    set(&mut result, "verdict", with_verdict.then(|| json!(Verdict::Error)));
    result
}

pub(crate) fn of_run(run: &Redacted<RunOutcome>) -> Value {
    let mut result = heading(run);
    // Worst first. A suite's plain passes are only counted.
    let mut cases: Vec<&CaseOutcome> = run.cases.iter().collect();
    cases.retain(|case| run.cases.len() == 1 || !matches!(case.verdict, Verdict::Pass | Verdict::Skipped));
    cases.sort_by_key(|case| std::cmp::Reverse(case.verdict.severity()));
    let (cases, left_out) = as_many_as_fit(cases.into_iter().map(with_faults), ROOM / 2);
    set(&mut result, "cases", Some(cases));
    set(&mut result, "cases_left_out", (left_out > 0).then_some(left_out));
    result
}

/// [`of_run`], and who planned the task.
pub(crate) fn of_task(run: &Redacted<RunOutcome>, has_model: bool) -> Value {
    let mut result = of_run(run);
    set(&mut result, "planner", run.planner.clone());
    set(&mut result, "note", Some(PROMPTS.text(if has_model { "read_with_model" } else { "read_without_model" }, &[])));
    result
}

pub(super) fn heading(run: &RunOutcome) -> Value {
    let mut result = json!({ "verdict": run.verdict(), "run": run.run });
    let Summary { cases, pass, fail, error, inconclusive, skipped, .. } = run.summary();
    let counts =
        json!({ "pass": pass, "fail": fail, "error": error, "inconclusive": inconclusive, "skipped": skipped });
    set(&mut result, "counts", (cases > 1).then_some(counts));
    set(&mut result, "interrupted", run.interrupted.then_some(true));
    set(&mut result, "incomplete", lines(&run.incomplete));
    set(&mut result, "warnings", lines(&run.warnings));
    result
}

/// Without its steps.
pub(super) fn of_case(case: &CaseOutcome) -> Value {
    let (name, reason) = (brief(&case.name), brief(&case.reason));
    let mut result = json!({ "case": case.position + 1, "name": name, "verdict": case.verdict, "reason": reason });
    set(&mut result, "file", case.file.as_deref().filter(|file| !file.contains(".test-agent")).map(brief));
    set(&mut result, "diagnosis", case.diagnosis.as_ref().map(diagnosis));
    set(&mut result, "uncovered", lines(&case.uncovered));
    let cleaned_up = case.steps_of(Role::Cleanup).filter(|step| step.success).count();
    set(&mut result, "cleanups_done", (cleaned_up > 0).then_some(cleaned_up));
    set(&mut result, "left_behind", lines(&case.left_behind));
    set(&mut result, "warnings", lines(&case.warnings));
    result
}

fn with_faults(case: &CaseOutcome) -> Value {
    let mut result = of_case(case);
    let steps = || case.steps.iter().zip(1..).filter(|(step, _)| step.role != Role::Repaired);
    let fault = |(step, number): (&StepOutcome, usize)| {
        let mut fault = of_step(step, number);
        let failed: Vec<Value> = step.failed_checks().take(MOST_LINES).map(of_check).collect();
        set(&mut fault, "failed_checks", Some(failed).filter(|failed| !failed.is_empty()));
        set(&mut fault, "response", step.response.body.as_ref().map(|body| clipped(body, LONGEST_TEXT)));
        fault
    };
    let (faults, _) = as_many_as_fit(steps().filter(|(step, _)| step.went_wrong()).map(fault), ROOM_FOR_FAULTS);
    set(&mut result, "failures", Some(faults).filter(|faults| !faults.is_empty()));
    let held_back = steps().filter(|(step, _)| step.was_held_back()).count();
    set(&mut result, "steps_not_run", (held_back > 0).then_some(held_back));
    // A case that checks nothing was sent to see the data.
    let last = case.steps_of(Role::Test).last().filter(|_| case.is_lookup());
    set(
        &mut result,
        "response",
        last.and_then(|step| step.response.body.as_ref()).map(|body| clipped(body, LONGEST_LOOKUP)),
    );
    result
}

/// Without its checks and bodies.
pub(super) fn of_step(step: &StepOutcome, number: usize) -> Value {
    let call = if step.request.url.is_empty() {
        step.tool.clone()
    } else {
        format!("{} {}", step.request.method, step.request.url)
    };
    let mut result = json!({ "step": number, "call": brief(&call) });
    set(&mut result, "line", step.line);
    set(&mut result, "role", (step.role != Role::Test).then(|| json!(step.role)));
    set(&mut result, "flow", step.flow.as_deref());
    set(&mut result, "skipped", step.skipped.then_some(true));
    set(&mut result, "http_status", step.http_status);
    set(
        &mut result,
        "error",
        step.error.as_ref().map(|error| json!({ "kind": error.kind, "message": brief(&error.message) })),
    );
    result
}

pub(super) fn of_check(check: &CheckOutcome) -> Value {
    let mut result = json!({ "check": brief(&check.check), "passed": check.passed });
    if check.passed == Some(false) {
        set(&mut result, "expected", Some(clipped(&check.expected, LONGEST_VALUE)).filter(|value| !value.is_null()));
        set(&mut result, "actual", (!check.absent).then(|| clipped(&check.actual, LONGEST_VALUE)));
        set(&mut result, "absent", check.absent.then_some(true));
    }
    set(&mut result, "note", check.note.as_deref().map(brief));
    result
}

fn diagnosis(diagnosis: &Diagnosis) -> Value {
    let mut result = json!({ "category": diagnosis.category, "summary": brief(&diagnosis.summary) });
    let evidence: Vec<String> = diagnosis.evidence.iter().take(3).map(|evidence| evidence.text.clone()).collect();
    set(&mut result, "evidence", lines(&evidence));
    set(&mut result, "by_model", diagnosis.by_model.then_some(true));
    result
}

/// Adds a field to an object, if there is a value for it.
pub(super) fn set(object: &mut Value, name: &str, value: Option<impl Into<Value>>) {
    if let (Value::Object(fields), Some(value)) = (object, value) {
        fields.insert(name.to_owned(), value.into());
    }
}

/// The first items, at least one, and how many were left out.
pub(super) fn as_many_as_fit(mut items: impl Iterator<Item = Value>, room: usize) -> (Vec<Value>, usize) {
    let (mut kept, mut used) = (Vec::new(), 0);
    while let Some(item) = items.next() {
        used += item.to_string().len();
        if used > room && !kept.is_empty() {
            return (kept, 1 + items.count());
        }
        kept.push(item);
    }
    (kept, 0)
}

/// The value, or if it is long the beginning of its text.
pub(super) fn clipped(value: &Value, limit: usize) -> Value {
    let text = crate::template::as_text(value.clone());
    if text.chars().nth(limit).is_none() { value.clone() } else { shorten(&text, limit).into() }
}

fn brief(text: &str) -> String {
    shorten(text, LONGEST_TEXT).into_owned()
}

fn lines(lines: &[String]) -> Option<Vec<String>> {
    let more = lines.len().checked_sub(MOST_LINES).filter(|more| *more > 0);
    let more = more.map(|more| PROMPTS.text("more_lines", &[("n", &more)]));
    (!lines.is_empty()).then(|| lines.iter().take(MOST_LINES).map(|line| brief(line)).chain(more).collect())
}
