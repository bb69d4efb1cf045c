//! Any program that reads a line of JSON and writes one.

use std::time::Duration;

use futures_util::FutureExt;
use serde_json::{Value, json};

use super::TurnError;
use super::error::SetupError;
use crate::json;
use crate::project::ProgramSettings;
use crate::runner::Runner;
use crate::scenario::reply::{Reply, tool_uses};
use crate::secret::Redactor;
use crate::template::{self, Variables};
use crate::text::shorten;
use crate::tools::process::{Dialogue, Launch, ProcessError};

/// For a program to tidy up once its input is closed.
const TIME_TO_LEAVE: Duration = Duration::from_secs(1);
const STDERR_LINES: usize = 20;
const LINE_LIMIT: usize = 300;
const PROTOCOL: &str = r#"write one line for each turn, {"response": "…", "tool_calls": []}, and send logs to stderr"#;

pub(in crate::scenario) struct Program {
    launch: Launch,
    redactor: Redactor,
}

pub(in crate::scenario) struct ProgramChat<'a> {
    program: &'a Program,
    /// Started by the first turn.
    child: Option<Dialogue>,
    has_left: bool,
}

impl Program {
    pub(super) fn new(
        settings: &ProgramSettings,
        runner: &Runner,
        variables: &dyn Variables,
    ) -> Result<Self, SetupError> {
        let ProgramSettings { command, env } = settings;
        let arguments = command.iter().map(|part| template::fill_text(part, variables)).collect::<Result<_, _>>()?;
        let mut launch = Launch::new(runner.project(), arguments);
        for (name, value) in env {
            launch.environment.insert(name.clone(), template::fill_text(value, variables)?);
        }
        Ok(Self { launch, redactor: runner.redactor().clone() })
    }

    pub(super) fn chat(&self) -> ProgramChat<'_> {
        ProgramChat { program: self, child: None, has_left: false }
    }

    fn quote(&self, line: &str) -> String {
        shorten(&self.redactor.text(line), LINE_LIMIT).into_owned()
    }

    fn read(&self, line: &str) -> Result<Reply, TurnError> {
        let no_reply = |why: &str| TurnError::subject(format!("{why}: `{}`; {PROTOCOL}", self.quote(line)));
        let Ok(Value::Object(mut extra)) = json::parse(line) else {
            return Err(no_reply("the agent wrote a line that is not a JSON object"));
        };
        let Some(Value::String(response)) = extra.shift_remove("response") else {
            return Err(no_reply("the agent's reply has no `response` text"));
        };
        let tool_calls = match extra.shift_remove("tool_calls") {
            None | Some(Value::Null) => None,
            Some(Value::Array(calls)) => Some(tool_uses(&calls).map_err(TurnError::subject)?),
            Some(_) => return Err(no_reply("the agent's `tool_calls` is not a list")),
        };
        Ok(Reply { response, tool_calls, extra })
    }

    /// A line that nobody asked for would be taken for the answer to the next turn.
    fn expect_silence(&self, child: &mut Dialogue) -> Result<(), TurnError> {
        match child.receive().now_or_never() {
            Some(Ok(Some(line))) if !line.trim().is_empty() => Err(TurnError::subject(format!(
                "the agent wrote more than one line: `{}`; {PROTOCOL}",
                self.quote(&line)
            ))),
            _ => Ok(()),
        }
    }
}

impl ProgramChat<'_> {
    pub(super) async fn answer(&mut self, input: &str) -> Result<Reply, TurnError> {
        let program = self.program;
        let child = match &mut self.child {
            Some(child) => program.expect_silence(child).map(|()| child)?,
            unstarted => unstarted.insert(program.launch.converse().map_err(TurnError::subject)?),
        };
        // If it has gone, reading finds that out.
        let _ = child.send(&json!({ "input": input }).to_string()).await;
        loop {
            let flooded =
                |error: ProcessError| TurnError::subject(format!("the agent's reply cannot be read: {error}"));
            match child.receive().await.map_err(flooded)? {
                Some(line) if line.trim().is_empty() => tokio::task::yield_now().await,
                Some(line) => {
                    return program.read(&line).and_then(|reply| program.expect_silence(child).map(|()| reply));
                }
                None => break,
            }
        }
        self.has_left = true;
        Err(TurnError::subject("the agent ended before it replied"))
    }

    pub(super) async fn close_after_error(&mut self, message: &mut String) -> Option<String> {
        let grace = if self.has_left { TIME_TO_LEAVE } else { Duration::ZERO };
        let finished = self.child.take()?.close(grace).await.ok()?;
        if let Some(status) = finished.status.filter(|_| self.has_left) {
            *message = format!("{message} ({status})");
        }
        let mut lines: Vec<_> = finished.stderr.trim_end().lines().rev().take(STDERR_LINES).collect();
        lines.reverse();
        let lines: Vec<_> = lines.into_iter().map(|line| self.program.quote(line)).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub(super) async fn end(self) {
        if let Some(child) = self.child {
            // Its group is killed either way, and how it leaves is no part of the scenario.
            let _ = child.close(TIME_TO_LEAVE).await;
        }
    }
}
