//! Allure results: a JSON file for each case, and a text file for each thing attached to it.

use std::collections::HashMap;

use maud::html;
use serde_json::{Value, json};

use super::words::{self, Words};
use super::{bug_report, excerpt, junit};
use crate::outcome::{CaseOutcome, CheckOutcome, Role, RunOutcome, StepOutcome, Verdict};
use crate::text::{digest, printable};

pub(crate) struct File {
    pub name: String,
    pub text: String,
}

/// A result comes after its attachments, so a tool that watches the folder finds them.
pub(crate) fn files(run: &RunOutcome) -> impl Iterator<Item = File> {
    let words = Words(run.lang);
    // A gap in the run belongs to no case, so it gets a test of its own.
    let reason = words.gaps(run).join("; ");
    let gap = (!reason.is_empty()).then(|| CaseOutcome { name: words.get("whole_run"), reason, ..Default::default() });
    let mut seen: HashMap<String, usize> = HashMap::new();
    run.each_case().chain(gap.map(std::borrow::Cow::Owned)).flat_map(move |case| {
        // Allure takes results with one id for retries of one test, and shows only the last.
        let name = digest(&[case.file.as_deref().unwrap_or_default(), words::title(&case)]);
        let repeats = seen.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        TestResult::new(run, &case, digest(&[&name, &repeats.to_string()])).files()
    })
}

struct TestResult<'a> {
    run: &'a RunOutcome,
    case: &'a CaseOutcome,
    words: Words,
    /// The same in every run, which gives the case its history.
    id: String,
    /// The same when one execution is written twice, as by a shard and then by `merge`.
    uuid: String,
    start: u64,
    files: Vec<File>,
}

impl<'a> TestResult<'a> {
    fn new(run: &'a RunOutcome, case: &'a CaseOutcome, id: String) -> Self {
        let of_run = || run.started.parse::<jiff::Timestamp>().ok()?.as_millisecond().try_into().ok();
        let start = case.steps.iter().map(|step| step.started_ms).filter(|at| *at > 0).min().or_else(of_run);
        let start = start.unwrap_or_default();
        let mut uuid = digest(&[&id, &start.to_string()]);
        [20, 16, 12, 8].into_iter().for_each(|at| uuid.insert(at, '-'));
        Self { run, case, words: Words(run.lang), id, uuid, start, files: Vec::new() }
    }

    fn files(mut self) -> Vec<File> {
        let (run, case, words) = (self.run, self.case, self.words);
        let steps: Vec<Value> = case.steps.iter().map(|step| self.step(step)).collect();
        let mut details = json!({"flaky": case.flaky});
        if let Some(details) = details.as_object_mut().filter(|_| case.verdict != Verdict::Pass) {
            let label = (case.verdict == Verdict::Inconclusive).then(|| words.term(case.verdict.label()));
            let message = label.map_or_else(|| case.reason.clone(), |label| words.labelled(&label, &case.reason));
            details.insert("message".into(), printable(&message).into());
            details
                .extend(words::is_problem(case).then(|| ("trace".into(), bug_report::render(run, case, words).into())));
        }
        let (class, name) = (junit::class_name(case), printable(words::title(case)));
        let result = json!({
            "uuid": self.uuid,
            "historyId": self.id,
            "testCaseId": self.id,
            "name": name,
            "fullName": format!("{class}#{name}"),
            "descriptionHtml": self.description(),
            "status": status(case.verdict),
            "statusDetails": details,
            "stage": "finished",
            "start": self.start,
            "stop": self.start.saturating_add(case.duration_ms),
            "labels": self.labels(&class),
            "parameters": [{"name": words.get("target"), "value": run.base_url, "excluded": true}],
            "steps": steps,
        });
        self.files.push(File { name: format!("{}-result.json", self.uuid), text: result.to_string() });
        self.files
    }

    fn labels(&self, class: &str) -> Vec<Value> {
        let (folder, file) = class.rsplit_once('.').unwrap_or(("", class));
        let places = [("framework", "test-agent"), ("package", class), ("parentSuite", folder), ("suite", file)];
        let labels = places.into_iter().chain(self.case.tags.iter().map(|tag| ("tag", tag.as_str())));
        labels
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| json!({"name": name, "value": value}))
            .collect()
    }

    /// As HTML, since Allure reads a plain description as Markdown.
    fn description(&self) -> String {
        let words = self.words;
        let task = self.case.task.iter().map(|task| (words.get("task"), task.clone()));
        let diagnosis = self.case.diagnosis.iter().map(|found| (words.diagnosis_label(found), found.summary.clone()));
        let warnings = self.run.warnings.iter().map(|warning| (words.get("warning"), warning.clone()));
        let lines = task.chain(diagnosis).chain(words.remarks(self.case)).chain(warnings);
        html! { @for (label, text) in lines { p { (printable(&words.labelled(&label, &text))) } } }.into_string()
    }

    fn step(&mut self, step: &StepOutcome) -> Value {
        let words = self.words;
        let (request, response) = (&step.request, &step.response);
        let mut texts = Vec::new();
        if step.has_detail() || request.body.is_some() {
            let call = format!("{} {}", request.method, request.url);
            texts.push(("request", excerpt::message(&call, &request.headers, request.body.as_ref())));
            texts.push((
                "response",
                excerpt::message(&words.step_status(step), &response.headers, response.body.as_ref()),
            ));
        }
        texts.extend(request.curl.iter().map(|curl| ("reproduce", curl.clone())));
        if let Some(turn) = &step.turn {
            texts.push(("user", turn.input.clone()));
            texts.extend(turn.tool_calls.iter().map(|call| ("tool", words::tool_use(call))));
            texts.extend(turn.response.iter().map(|said| ("agent", said.clone())));
        }
        let attachments: Vec<Value> = texts.iter().map(|(key, text)| self.attach(&words.get(key), text)).collect();
        let start = step.started_ms.max(self.start);
        let stop = start.saturating_add(step.duration_ms);
        let shown = step.checks.iter().filter(|check| !check.automatic || check.passed == Some(false));
        json!({
            "name": printable(&words.step_title(step)),
            "status": status(if step.role == Role::Repaired { Verdict::Skipped } else { words::step_verdict(step) }),
            "statusDetails": {"message": step.error.as_ref().map(|error| printable(&error.message))},
            "stage": "finished",
            "start": start,
            "stop": stop,
            "attachments": attachments,
            "steps": shown.map(|one| check(one, stop, words)).collect::<Value>(),
        })
    }

    fn attach(&mut self, name: &str, text: &str) -> Value {
        let source = format!("{}-{}-attachment.txt", self.uuid, self.files.len());
        self.files.push(File { name: source.clone(), text: printable(text.trim()).into_owned() });
        json!({"name": name, "source": source, "type": "text/plain"})
    }
}

fn check(check: &CheckOutcome, at: u64, words: Words) -> Value {
    let name = check.clause.as_ref().map_or_else(|| check.check.clone(), |clause| words.labelled(clause, &check.check));
    let message = (check.passed == Some(false)).then(|| printable(&words.finding(check)).into_owned());
    json!({
        "name": printable(&name),
        "status": status(words::check_verdict(check)),
        "statusDetails": {"message": message},
        "stage": "finished",
        "start": at,
        "stop": at,
    })
}

/// What was not tested must not show green, and pipelines pass over Allure's `unknown`.
fn status(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "passed",
        Verdict::Fail => "failed",
        Verdict::Error | Verdict::Inconclusive => "broken",
        Verdict::Skipped => "skipped",
    }
}
