//! The wording that all renderings share, so that they say the same things. It returns plain text; each rendering
//! escapes it for its own format.

use std::fmt::Display;

use serde::Serialize;
use serde_json::Value;

pub(super) use super::terms::duration;
use crate::outcome::{
    Attempt, Basis, CaseOutcome, Category, CheckOutcome, Diagnosis, ErrorKind, Evidence, ReadBy, Role, RunKind,
    RunOutcome, Shard, StepOutcome, StepStatus, Summary, ToolUse, Verdict,
};
use crate::phrases::{Lang, Phrases};
use crate::text::shorten;

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/report.toml"));

const VALUE_LIMIT: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Words(pub Lang);

impl Words {
    pub(super) fn get(self, key: &str) -> String {
        self.say(key, &[])
    }

    pub(super) fn say(self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        SAY.say(self.0, key, values)
    }

    pub(super) fn number(self, key: &str, n: impl Display) -> String {
        self.say(key, &[("n", &n)])
    }

    /// For a phrase that has a singular.
    pub(super) fn plural(self, key: &str, n: usize) -> String {
        if n == 1 { self.get(&format!("{key}_one")) } else { self.number(key, n) }
    }

    pub(super) fn labelled(self, label: &str, text: &str) -> String {
        self.say("labelled", &[("label", &label), ("text", &text)])
    }

    pub(super) fn if_any(self, key: &str, n: usize) -> Option<String> {
        (n > 0).then(|| self.number(key, n))
    }

    pub(super) fn shard(self, shard: &Shard) -> String {
        self.say("shard", &[("index", &shard.index), ("count", &shard.count)])
    }

    /// Why the run as a whole cannot pass, whatever its cases say.
    pub(super) fn gaps(self, run: &RunOutcome) -> Vec<String> {
        let mut gaps = run.incomplete.clone();
        if run.interrupted {
            gaps.push(self.get("interrupted"));
        }
        gaps.extend(self.if_any("unfinished_cases", run.unfinished()));
        if gaps.is_empty() && run.cases.iter().all(|case| case.verdict == Verdict::Skipped) {
            gaps.push(self.get("nothing_ran"));
        }
        gaps
    }

    /// One line for each way in which the service is lenient.
    pub(super) fn notes(self, run: &RunOutcome) -> Vec<String> {
        let note = |(what, cases): (&str, Vec<&CaseOutcome>)| {
            let (first, count) = (title(cases.first()?), self.plural("cases", cases.len()));
            Some(self.say("leniency", &[("what", &what), ("cases", &count), ("first", &first)]))
        };
        run.leniencies().into_iter().filter_map(note).collect()
    }

    /// What a check found. The expected value is left out where the check spells it and a clause says it too.
    pub(super) fn finding(self, check: &CheckOutcome) -> String {
        self.finding_within(check, VALUE_LIMIT)
    }

    /// The same, with each value cut at `limit` characters.
    pub(super) fn finding_within(self, check: &CheckOutcome, limit: usize) -> String {
        let value = |value: &Value| shorten(&value.to_string(), limit).into_owned();
        let Some(passed) = check.passed else { return self.get("not_checked") };
        let actual =
            if check.absent { self.get("absent") } else { self.say("actual", &[("actual", &value(&check.actual))]) };
        let is_equality = check.check.contains(" == ");
        let spelt = check.check.contains(&check.expected.to_string());
        if passed || check.expected.is_null() || (spelt && (check.clause.is_some() || !is_equality)) {
            return actual;
        }
        let key = if is_equality { "expected" } else { "compared" };
        self.say(key, &[("expected", &value(&check.expected)), ("actual", &actual)])
    }

    /// A turn shows its reply and calls above its checks, so one that held need not repeat them.
    pub(super) fn finding_in(self, step: &StepOutcome, check: &CheckOutcome) -> String {
        if step.turn.is_some() && check.passed == Some(true) { String::new() } else { self.finding(check) }
    }

    /// `create: POST /api/orders`, with its role where that is not the usual one.
    pub(super) fn step_title(self, step: &StepOutcome) -> String {
        let request = &step.request;
        let call = match request.url.as_str() {
            "" => step.tool.clone(),
            url => format!("{} {}", request.method, path_of(url)).trim().to_owned(),
        };
        let call = crate::case::on_service(step.service.as_deref(), call);
        let repeats_call = step.name == step.tool || step.name.starts_with(&format!("{} ", request.method));
        let title = match step.name.as_str() {
            name if call.is_empty() => name.to_owned(),
            name if name.is_empty() || repeats_call => call,
            name => format!("{name}: {call}"),
        };
        let title = step.flow.iter().fold(title, |title, flow| format!("[{flow}] {title}"));
        match step.role {
            Role::Test => title,
            Role::Cleanup => format!("[{}] {title}", self.get("cleanup")),
            Role::Repaired => format!("[{}] {title}", self.get("repaired")),
        }
    }

    /// `200 OK`, `timeout`, `not run`.
    pub(super) fn step_status(self, step: &StepOutcome) -> String {
        match (step.http_status, &step.error) {
            _ if step.turn.is_some() => turn_label(step).to_owned(),
            _ if step.skipped => match &step.unmet_when {
                Some(check) => self.say("unmet_when", &[("check", check)]),
                None => self.get("not_run"),
            },
            (Some(status), _) => {
                let reason = hyper::StatusCode::from_u16(status).ok().and_then(|code| code.canonical_reason());
                format!("{status} {}", reason.unwrap_or_default()).trim_end().to_owned()
            }
            (None, Some(error)) => self.term(&json_name(error.kind)),
            (None, None) => String::new(),
        }
    }

    /// `3 attempts: 500, 500, 200`, or the number of polls or pages.
    pub(super) fn effort(self, step: &StepOutcome) -> Option<String> {
        if step.attempts.len() < 2 {
            return (step.requests > 1).then(|| self.number("requests", step.requests));
        }
        let each = step.attempts.iter().map(|attempt| self.attempt(attempt));
        Some(self.say("attempts", &[("n", &step.attempts.len()), ("each", &each.collect::<Vec<_>>().join(", "))]))
    }

    /// Its status, or else the kind of its error.
    pub(super) fn attempt(self, attempt: &Attempt) -> String {
        let kind = || attempt.error.map(|kind| self.term(&json_name(kind)));
        attempt.http_status.map(|status| status.to_string()).or_else(kind).unwrap_or_default()
    }

    /// Why a person should read the check, if they should.
    pub(super) fn review(self, check: &CheckOutcome) -> Option<String> {
        let key = if check.basis == Basis::Recording { "review_recording" } else { "review" };
        check.basis.needs_review().then(|| self.get(key))
    }

    pub(super) fn causes_heading(self, run: &RunOutcome) -> String {
        self.get(if run.verdict() == Verdict::Inconclusive { "heading_untested" } else { "heading_causes" })
    }

    pub(super) fn diagnosis_label(self, diagnosis: &Diagnosis) -> String {
        let category = self.get(match diagnosis.category {
            Category::Environment => "category_environment",
            Category::Data => "category_data",
            Category::Code => "category_code",
            Category::Test => "category_test",
            Category::Unknown => "category_unknown",
        });
        self.say(if diagnosis.by_model { "diagnosis_by_model" } else { "diagnosis" }, &[("category", &category)])
    }

    /// What there is to say of a case beside its steps, as labels and texts.
    pub(super) fn remarks(self, case: &CaseOutcome) -> Vec<(String, String)> {
        let explained = case.steps.iter().any(|step| step.role != Role::Repaired && step.went_wrong())
            || case.stopped.is_some()
            || !case.uncovered.is_empty();
        let reason = match &case.error {
            Some(error) => Some(&error.message),
            None => (!explained && case.verdict != Verdict::Pass).then_some(&case.reason),
        };
        let read_by = case.read_by.as_ref().map(|read_by| match read_by {
            ReadBy::Reader => self.get("read_by_reader"),
            ReadBy::Agreement => self.get("read_by_agreement"),
            ReadBy::Review { model, right, asked } => {
                self.say("read_by_review", &[("model", model), ("right", right), ("asked", asked)])
            }
        });
        let groups: [(&str, Vec<&String>); 9] = [
            ("reason", reason.into_iter().collect()),
            ("stopped", case.stopped.iter().collect()),
            ("uncovered", case.uncovered.iter().collect()),
            ("background", case.background.iter().collect()),
            ("read_by", read_by.iter().collect()),
            ("left_behind", case.left_behind.iter().collect()),
            ("warning", case.warnings.iter().collect()),
            ("history", case.history.iter().collect()),
            ("explanation", case.explanation.iter().collect()),
        ];
        let labelled = |(key, texts): (&'static str, Vec<&String>)| -> Vec<(String, String)> {
            texts.into_iter().map(|text| (self.get(key), text.clone())).collect()
        };
        groups.into_iter().flat_map(labelled).collect()
    }
}

/// The key of what the run is made of.
pub(super) fn noun(run: &RunOutcome) -> &'static str {
    if run.kind == RunKind::Scenario { "scenarios" } else { "cases" }
}

/// The number of cases and its parts, each with the name that its heading and its filter go by.
pub(super) fn counts(summary: &Summary) -> [(&'static str, usize); 6] {
    [
        ("all", summary.cases),
        ("pass", summary.pass),
        ("fail", summary.fail),
        ("error", summary.error),
        ("inconclusive", summary.inconclusive),
        ("skipped", summary.skipped),
    ]
}

/// The verdict's label; a scenario that ended in a turn running out of time says so.
pub(super) fn label(case: &CaseOutcome) -> &'static str {
    let turn = culprit(case).filter(|step| step.turn.is_some() && case.verdict == Verdict::Error);
    turn.map_or(case.verdict.label(), turn_label)
}

pub(super) fn step_verdict(step: &StepOutcome) -> Verdict {
    match step.status() {
        _ if step.failed_checks().next().is_some() => Verdict::Fail,
        StepStatus::Broken => Verdict::Error,
        StepStatus::NotDue | StepStatus::HeldBack => Verdict::Skipped,
        StepStatus::Worked => Verdict::Pass,
    }
}

pub(super) fn check_verdict(check: &CheckOutcome) -> Verdict {
    check.passed.map_or(Verdict::Skipped, |passed| if passed { Verdict::Pass } else { Verdict::Fail })
}

fn turn_label(turn: &StepOutcome) -> &'static str {
    if turn.has_error(ErrorKind::Timeout) { "TIMEOUT" } else { step_verdict(turn).label() }
}

pub(super) fn tool_use(call: &ToolUse) -> String {
    format!("{}({})", call.name, if call.arguments.is_null() { String::new() } else { value(&call.arguments) })
}

/// Whether someone should look at the case.
pub(super) fn is_problem(case: &CaseOutcome) -> bool {
    !matches!(case.verdict, Verdict::Pass | Verdict::Skipped)
}

/// Worst first, and otherwise in the order of the run.
pub(super) fn worst_first(run: &RunOutcome) -> Vec<&CaseOutcome> {
    let mut cases: Vec<_> = run.cases.iter().collect();
    cases.sort_by_key(|case| (std::cmp::Reverse(case.verdict.severity()), !case.flaky));
    cases
}

/// The case's name, or its task when it has none.
pub(super) fn title(case: &CaseOutcome) -> &str {
    if case.name.is_empty() { case.task.as_deref().unwrap_or_default() } else { &case.name }
}

/// `file:line`, for a case that came from a file.
pub(super) fn place(case: &CaseOutcome, line: Option<usize>) -> Option<String> {
    let file = case.file.as_ref()?;
    Some(line.or(case.line).map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
}

/// The step that the verdict rests on: the first with a failed check, else the first that went wrong.
pub(super) fn culprit(case: &CaseOutcome) -> Option<&StepOutcome> {
    let failed = case.steps_of(Role::Test).find(|step| step.failed_checks().next().is_some());
    failed.or_else(|| case.steps.iter().find(|step| step.role != Role::Repaired && step.went_wrong()))
}

/// The line of the case's file to look at first.
pub(super) fn failing_line(case: &CaseOutcome) -> Option<usize> {
    culprit(case).and_then(|step| step.failed_checks().find_map(|check| check.line).or(step.line)).or(case.line)
}

/// `logs/app.log:12`, or `response`.
pub(super) fn source(evidence: &Evidence) -> String {
    evidence.line.map_or_else(|| evidence.source.clone(), |line| format!("{}:{line}", evidence.source))
}

pub(super) fn value(value: &Value) -> String {
    shorten(&value.to_string(), VALUE_LIMIT).into_owned()
}

/// What the JSON report calls a variant.
pub(super) fn json_name(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}

pub(super) fn path_of(url: &str) -> &str {
    let Some(rest) = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://")) else { return url };
    rest.find('/').and_then(|start| rest.get(start..)).unwrap_or("/")
}
