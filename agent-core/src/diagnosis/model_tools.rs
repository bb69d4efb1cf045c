//! The tools of the model's diagnosis. They keep all that they show it, for checking its quotations afterwards.

use std::fmt::Display;
use std::ops::ControlFlow;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::case_summary::{describe_step, without_escapes};
use super::failure::Failure;
use super::finding::{SAY, body_text};
use super::log_search::{self, LogSearch};
use crate::check::JsonPath;
use crate::llm::Tool;
use crate::outcome::{ErrorKind, Evidence};
use crate::runner::Runner;
use crate::text::shorten;
use crate::tools::logs::LogEntry;
use crate::tools::named::presentable;
use crate::tools::sql;

pub(super) const CONCLUDE: &str = "conclude";
/// Characters of one entry, row set or piece of a response.
pub(super) const SHOWN_LIMIT: usize = 2500;
const MAX_ENTRIES: usize = 5;
/// Anything shorter is found everywhere, and proves nothing.
const MIN_QUOTATION_BYTES: usize = 8;

/// Why a tool gives no answer. The model reads the message.
#[derive(Debug, thiserror::Error)]
pub(super) enum ToolError {
    #[error("there is no such tool")]
    UnknownTool,
    #[error("{0}")]
    Arguments(String),
    #[error("there is no such step")]
    UnknownStep,
    #[error("that step has no recorded response")]
    NoResponse,
    #[error("there is nothing at that path and offset")]
    NothingThere,
    #[error("{0}")]
    Query(String),
    #[error("the request may be sent again only once")]
    AlreadyRepeated,
    #[error("this step is not safe to repeat")]
    UnsafeToRepeat,
}

#[derive(Deserialize)]
struct Definition {
    description: String,
    parameters: toml::Value,
}

pub(super) struct Toolbox<'a> {
    runner: &'a Runner,
    failure: Failure<'a>,
    search: &'a LogSearch,
    shown: Vec<Evidence>,
    has_rerun: bool,
    pub notes: Vec<String>,
}

impl<'a> Toolbox<'a> {
    pub(super) fn new(runner: &'a Runner, failure: Failure<'a>, search: &'a LogSearch) -> Self {
        let response =
            |body| Evidence { source: "response".into(), line: None, text: body_text(&without_escapes(body)) };
        let shown = failure.body().map(response).into_iter().collect();
        Self { runner, failure, search, shown, has_rerun: false, notes: Vec::new() }
    }

    /// Only those that this project gives something to work on.
    pub(super) fn tools(&self) -> Vec<Tool> {
        let source = include_str!("../../data/prompts/diagnose-tools.toml");
        let definitions: IndexMap<String, Definition> = toml::from_str(source).unwrap_or_default();
        let queries = &self.runner.project().queries;
        let tool = |(name, Definition { mut description, parameters }): (String, Definition)| {
            match name.as_str() {
                "search_logs" if self.search.logs.is_empty() => return None,
                "run_query" if queries.is_empty() => return None,
                "run_query" => description.extend(queries.iter().map(|(name, query)| {
                    let about = query.about.as_deref().unwrap_or_default();
                    format!("\n- {name}({}) {about}", sql::parameters(&query.sql).join(", "))
                })),
                _ => {}
            }
            Some(Tool { name, description, parameters: serde_json::to_value(parameters).ok()? })
        };
        definitions.into_iter().filter_map(tool).collect()
    }

    /// `arguments` are valid against the tool's schema. An error is an answer too, for the model to act on.
    pub(super) async fn apply(&mut self, name: &str, arguments: &Value) -> String {
        let text = |key| arguments.get(key).and_then(Value::as_str);
        let number =
            |key| arguments.get(key).and_then(Value::as_u64).and_then(|n| usize::try_from(n).ok()).unwrap_or(0);
        let answer = match name {
            "search_logs" => Ok(self.search_logs(text("text").unwrap_or_default()).await),
            "read_response" => self.read_response(number("step"), text("path"), number("offset")),
            "run_query" => self.run_query(text("name").unwrap_or_default(), arguments.get("values")).await,
            "rerun" => self.rerun().await,
            _ => Err(ToolError::UnknownTool),
        };
        answer.unwrap_or_else(refusal)
    }

    /// The evidence as the model reads it. From now on it may be quoted.
    pub(super) fn show(&mut self, evidence: &Evidence) -> String {
        let place = evidence.line.map(|line| format!(":{line}")).unwrap_or_default();
        self.shown.push(evidence.clone());
        format!("[{}{place}]\n{}\n", evidence.source, abridged(&evidence.text))
    }

    /// The source of a quotation, in the source's own words.
    pub(super) fn verify(&self, quotation: &str) -> Option<Evidence> {
        let quotation = comparable(quotation);
        let holds = |evidence: &&Evidence| comparable(&evidence.text).contains(&quotation);
        let source = self.shown.iter().rev().find(holds).filter(|_| quotation.len() >= MIN_QUOTATION_BYTES)?;
        let limit = if source.line.is_some() { usize::MAX } else { SHOWN_LIMIT };
        Some(Evidence { text: shorten(&source.text, limit).into_owned(), ..source.clone() })
    }

    async fn search_logs(&mut self, text: &str) -> String {
        let mut found: Vec<Evidence> = Vec::new();
        for log in &self.search.logs {
            let (owners, redactor) = (Arc::clone(&self.search.owners), self.runner.redactor().clone());
            let (case, text) = (self.failure.index, text.to_owned());
            let needles = vec![text.clone()];
            let keep = move |found: &mut Vec<Evidence>, entry: LogEntry| {
                let named = owners.named_in(&entry.text);
                if named.is_empty() || named.iter().any(|owner| owner.case == case) {
                    // Matched again after redaction, or a secret could be guessed piece by piece from the hits.
                    found.extend(
                        Some(log_search::evidence(&entry, &redactor, 16_000)).filter(|e| e.text.contains(&text)),
                    );
                }
                if found.len() > MAX_ENTRIES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            found = log.search(needles, found, keep).await.0;
        }
        let shown: String = found.iter().take(MAX_ENTRIES).map(|evidence| self.show(evidence)).collect();
        match found.len() {
            0 => "No entry holds that text.".to_owned(),
            1..=MAX_ENTRIES => shown,
            _ => format!("{shown}There are more; search for something narrower."),
        }
    }

    fn read_response(&mut self, step: usize, path: Option<&str>, offset: usize) -> Result<String, ToolError> {
        let recorded = self.failure.case.steps.get(step.wrapping_sub(1)).ok_or(ToolError::UnknownStep)?;
        let body = without_escapes(recorded.response.body.as_ref().ok_or(ToolError::NoResponse)?);
        let path = JsonPath::parse(path.unwrap_or("$")).map_err(|error| ToolError::Arguments(error.to_string()))?;
        let text = path.select(&body).into_iter().map(body_text).collect::<Vec<_>>().join("\n");
        let piece: String = text.chars().skip(offset).take(SHOWN_LIMIT).collect();
        if piece.is_empty() {
            return Err(ToolError::NothingThere);
        }
        let source = format!("response of step {step}");
        let shown = self.show(&Evidence { source, line: None, text: piece });
        let end = offset + SHOWN_LIMIT;
        Ok(if text.chars().count() > end { format!("{shown}It goes on at offset {end}.") } else { shown })
    }

    async fn run_query(&mut self, name: &str, values: Option<&Value>) -> Result<String, ToolError> {
        let redactor = self.runner.redactor();
        let with = values.and_then(Value::as_object).cloned().unwrap_or_default();
        let rows = sql::query(self.runner.project(), redactor, name, &with).await.map_err(|error| {
            if error.kind != ErrorKind::InvalidRequest {
                self.note("query_failed", &[("cause", &error.message)]);
            }
            ToolError::Query(error.message)
        })?;
        let text = presentable(redactor, &redactor.value(&without_escapes(&rows)).to_string(), SHOWN_LIMIT);
        let source = presentable(redactor, &format!("query.{name} {}", Value::Object(with)), 120);
        Ok(self.show(&Evidence { source, line: None, text }))
    }

    async fn rerun(&mut self) -> Result<String, ToolError> {
        if std::mem::replace(&mut self.has_rerun, true) {
            return Err(ToolError::AlreadyRepeated);
        }
        let index = self.failure.step_index.unwrap_or_default();
        let again = self.runner.again(self.failure.case, index).await.ok_or(ToolError::UnsafeToRepeat)?;
        // Where the call worked the first time too, only its response can tell whether anything changed.
        if self.failure.step().is_some_and(|first| first.is_broken()) {
            self.note(if again.went_wrong() { "steady_fault" } else { "passing_fault" }, &[]);
        }
        let text = describe_step(index, &again, SHOWN_LIMIT / 2).to_string();
        Ok(self.show(&Evidence { source: "second request".into(), line: None, text }))
    }

    pub(super) fn note(&mut self, key: &str, values: &[(&str, &dyn Display)]) {
        let note = SAY.say(self.runner.lang(), key, values);
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

pub(super) fn refusal(reason: impl Display) -> String {
    serde_json::json!({ "error": reason.to_string() }).to_string()
}

/// The start and the end, since a long trace has its root cause last.
fn abridged(text: &str) -> String {
    let excess = text.chars().count().saturating_sub(SHOWN_LIMIT);
    if excess == 0 {
        return text.to_owned();
    }
    let (start, end) = (text.chars().take(SHOWN_LIMIT / 2), text.chars().skip(SHOWN_LIMIT / 2 + excess));
    start.chain("\n…\n".chars()).chain(end).collect()
}

/// A model may quote a JSON line with or without its escapes, and spaces it as it likes.
pub(super) fn comparable(text: &str) -> String {
    text.replace("\\n", "").replace("\\t", "").replace(|c: char| c.is_whitespace() || c == '\\', "")
}
