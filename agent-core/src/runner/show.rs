//! A run's trace, for people: what was asked, what was chosen, what was sent and what came back.

use std::fmt::Display;

use serde_json::Value;

use super::journal::Past;
use crate::outcome::{CaseOutcome, RunOutcome, StepOutcome};
use crate::phrases::{Lang, Phrases};
use crate::template::as_text;
use crate::text::{printable, shorten};

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/show.toml"));

const LINE_LIMIT: usize = 400;
const BODY_LINES: usize = 40;

/// All but the checks and the verdict, which the report that follows it shows.
pub(crate) fn trace(past: &Past, run: &RunOutcome) -> String {
    let mut page = Page { lang: run.lang, text: String::new() };
    page.say(0, "run", &[("run", &run.run), ("started", &run.started), ("base_url", &run.base_url)]);
    if !past.folder.is_finished() {
        page.say(0, if past.folder.is_live() { "live" } else { "unfinished" }, &[("run", &run.run)]);
    }
    if past.notes.iter().any(|(kind, _)| kind != "settings") {
        page.text.push('\n');
    }
    past.notes.iter().for_each(|(kind, data)| page.note(kind, data));
    run.cases.iter().filter(|case| case.steps.iter().any(StepOutcome::has_detail)).for_each(|case| page.case(case));
    page.text
}

struct Page {
    lang: Lang,
    text: String,
}

impl Page {
    fn note(&mut self, kind: &str, data: &Value) {
        let field = |of: &Value, name: &str| of.get(name).filter(|value| !value.is_null()).cloned().map(as_text);
        let text = |name: &str| field(data, name).unwrap_or_default();
        let list = |pointer: &str| data.pointer(pointer).and_then(Value::as_array).into_iter().flatten();
        match kind {
            "task" => {
                self.say(0, "task", &[("task", &text("task"))]);
                for (index, clause) in list("/clauses").enumerate() {
                    self.line(2, &format!("{}. {}", index + 1, as_text(clause.clone())));
                }
            }
            "state" => match field(data, "planner") {
                Some(planner) => self.say(0, "state_planner", &[("state", &text("state")), ("planner", &planner)]),
                None => self.say(0, "state", &[("state", &text("state"))]),
            },
            "model" => {
                self.say(2, "model", &[("purpose", &text("purpose"))]);
                let words = data.get("message").and_then(|message| field(message, "content"));
                self.block(4, "", &words.unwrap_or_default());
            }
            "review" => {
                self.say(2, "review", &[("model", &text("model")), ("n", &list("/findings").count())]);
                list("/findings").for_each(|finding| self.line(4, &as_text(finding.clone())));
            }
            "tool" => {
                let accepted = data.get("accepted").and_then(Value::as_bool).unwrap_or(false);
                let answer = SAY.say(self.lang, if accepted { "accepted" } else { "refused" }, &[]);
                let arguments = shorten(&text("arguments"), LINE_LIMIT / 2).into_owned();
                self.say(2, "tool", &[("name", &text("name")), ("arguments", &arguments), ("answer", &answer)]);
                self.block(4, "", &text("result"));
            }
            "turn" => {
                self.say(0, "user", &[("text", &text("input"))]);
                for call in list("/tool_calls") {
                    let [name, arguments] = ["name", "arguments"].map(|name| field(call, name).unwrap_or_default());
                    self.line(2, &format!("{name} {arguments}"));
                }
                self.say(0, "agent", &[("text", &text("response"))]);
            }
            _ => {}
        }
    }

    fn case(&mut self, case: &CaseOutcome) {
        self.text.push('\n');
        self.say(0, "case", &[("name", &case.name)]);
        for (index, step) in case.steps.iter().enumerate().filter(|(_, step)| !step.skipped) {
            let name =
                if step.tool == step.name { step.name.clone() } else { format!("{} ({})", step.name, step.tool) };
            self.say(2, "step", &[("n", &(index + 1)), ("name", &name)]);
            self.exchange(step);
        }
    }

    fn exchange(&mut self, step: &StepOutcome) {
        let (request, response) = (&step.request, &step.response);
        let first = (!request.url.is_empty()).then(|| format!("{} {}", request.method, request.url));
        self.message("> ", first, &request.headers, request.body.as_ref());
        for (index, attempt) in step.attempts.iter().enumerate().filter(|_| step.attempts.len() > 1) {
            let fault = || attempt.error.and_then(|kind| serde_json::to_value(kind).ok()).map(as_text);
            let result = attempt.http_status.map(|status| status.to_string()).or_else(fault).unwrap_or_default();
            self.say(4, "attempt", &[("n", &(index + 1)), ("result", &result), ("ms", &attempt.duration_ms)]);
        }
        let first = step.http_status.map(|status| format!("HTTP {status}"));
        self.message("< ", first, &response.headers, response.body.as_ref());
        if let Some(error) = &step.error {
            self.block(4, "! ", &error.message);
        }
    }

    fn message(&mut self, mark: &str, first: Option<String>, headers: &[(String, String)], body: Option<&Value>) {
        let headers = headers.iter().map(|(name, value)| format!("{name}: {value}"));
        first.into_iter().chain(headers).for_each(|line| self.block(4, mark, &line));
        if let Some(body) = body {
            self.block(4, mark, &body.as_str().map_or_else(|| format!("{body:#}"), str::to_owned));
        }
    }

    fn block(&mut self, indent: usize, mark: &str, text: &str) {
        text.lines()
            .take(BODY_LINES)
            .for_each(|line| self.line(indent, &format!("{mark}{}", shorten(line, LINE_LIMIT))));
        if let Some(more @ 1..) = text.lines().count().checked_sub(BODY_LINES) {
            self.say(indent, "more_lines", &[("n", &more)]);
        }
    }

    fn say(&mut self, indent: usize, key: &str, values: &[(&str, &dyn Display)]) {
        self.line(indent, &SAY.say(self.lang, key, values));
    }

    fn line(&mut self, indent: usize, text: &str) {
        for line in printable(text).lines() {
            self.text += &format!("{:indent$}{line}\n", "");
        }
    }
}
