//! Conversations out of a file of JSON lines: chat messages in OpenAI's format, or one of our own journals.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use crate::outcome::{CaseOutcome, Role, ToolUse, Turn};
use crate::scenario::reply::tool_use;
use crate::{json, text};

const MAX_BYTES: u64 = 256 << 20;
const ID_KEYS: [&str; 4] = ["conversation_id", "session_id", "thread_id", "chat_id"];

#[derive(Debug, thiserror::Error)]
pub(crate) enum TranscriptError {
    #[error(transparent)]
    Unreadable(#[from] text::TextError),
    #[error("{file}:{line}: {why}; each line must be a conversation, {{\"messages\": […]}}, or one message")]
    Line { file: String, line: usize, why: LineError },
    #[error("{0} holds no message from a user")]
    Empty(String),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum LineError {
    #[error("not JSON ({0})")]
    NotJson(json::JsonError),
    #[error("it has neither `messages` nor `role`")]
    NoMessage,
    #[error("a tool call has no name")]
    NamelessCall,
    #[error(transparent)]
    Journal(#[from] serde_json::Error),
}

pub(super) fn conversations(path: &Path) -> Result<Vec<Vec<Turn>>, TranscriptError> {
    let text = text::read(path, MAX_BYTES)?;
    let file = path.display().to_string();
    let fault = |line, why| TranscriptError::Line { file: file.clone(), line, why };
    let mut found = Found::default();
    // An export is sometimes one indented document instead of lines.
    if let Ok(whole) = json::parse(&text) {
        found.record(&whole).map_err(|why| fault(1, why))?;
    } else {
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let record = json::parse(line).map_err(|error| fault(number, LineError::NotJson(error)))?;
            found.record(&record).map_err(|why| fault(number, why))?;
        }
    }
    let conversations: Vec<_> = found.conversations.into_values().filter(|turns| !turns.is_empty()).collect();
    // The cases of a chat are its turns over again.
    [conversations, found.tasks].into_iter().find(|found| !found.is_empty()).ok_or(TranscriptError::Empty(file))
}

#[derive(Default)]
struct Found {
    /// By the id that single messages carry, and by a number for the rest.
    conversations: IndexMap<Result<String, usize>, Vec<Turn>>,
    /// Of the conversation that single messages without an id belong to.
    current: usize,
    in_journal: bool,
    tasks: Vec<Vec<Turn>>,
}

impl Found {
    fn record(&mut self, record: &Value) -> Result<(), LineError> {
        let messages = record.get("messages").unwrap_or(record).as_array();
        match messages {
            Some(messages) if messages.iter().all(|message| message.get("role").is_some()) => {
                self.current += 1;
                let turns = self.conversations.entry(Err(self.current)).or_default();
                messages.iter().try_for_each(|message| add_message(turns, message))?;
                self.current += 1;
                Ok(())
            }
            Some(records) if record.is_array() => records.iter().try_for_each(|record| self.record(record)),
            _ if record.get("role").is_some() => {
                self.current += usize::from(record.get("role").is_some_and(|role| role == "system"));
                let id = ID_KEYS.iter().find_map(|key| record.get(key)).map(Value::to_string);
                add_message(self.conversations.entry(id.ok_or(self.current)).or_default(), record)
            }
            _ => self.journal_entry(record),
        }
    }

    /// A chat or a scenario notes its turns. A task is a conversation of one turn, whose steps are its calls.
    fn journal_entry(&mut self, entry: &Value) -> Result<(), LineError> {
        self.in_journal |= entry.pointer("/run/format").is_some();
        if !self.in_journal {
            return Err(LineError::NoMessage);
        }
        if let Some(turn) =
            entry.pointer("/note/data").filter(|_| entry.pointer("/note/kind").is_some_and(|kind| kind == "turn"))
        {
            let id = turn.get("conversation").map(Value::to_string).ok_or(self.current);
            let turn = serde_json::from_str(&turn.to_string())?;
            self.conversations.entry(id).or_default().push(turn);
        } else if let Some(case) = entry.pointer("/case/outcome") {
            let case: CaseOutcome = serde_json::from_str(&case.to_string())?;
            let sent = case.steps_of(Role::Test).filter(|step| !step.skipped);
            let tool_calls = sent.map(|step| ToolUse { name: step.tool.clone(), arguments: Value::Null }).collect();
            self.tasks.extend(case.task.map(|input| vec![Turn { input, response: Some(case.reason), tool_calls }]));
        }
        Ok(())
    }
}

fn add_message(turns: &mut Vec<Turn>, message: &Value) -> Result<(), LineError> {
    let text = match message.get("content") {
        Some(Value::Array(parts)) => {
            parts.iter().filter_map(|part| part.get("text")?.as_str()).collect::<Vec<_>>().join("\n")
        }
        content => content.and_then(Value::as_str).unwrap_or_default().to_owned(),
    };
    match (message.get("role").and_then(Value::as_str), turns.last_mut()) {
        // Messages that a user sent in a row were answered together.
        (Some("user"), Some(turn)) if turn.response.is_none() => turn.input = format!("{}\n{text}", turn.input),
        (Some("user"), _) => turns.push(Turn { input: text, ..Turn::default() }),
        (Some("assistant"), Some(turn)) => {
            let listed = message.get("tool_calls").and_then(Value::as_array).into_iter().flatten();
            for call in listed.chain(message.get("function_call").filter(|call| !call.is_null())) {
                turn.tool_calls.push(tool_use(call).ok_or(LineError::NamelessCall)?);
            }
            turn.response = Some(text);
        }
        _ => {}
    }
    Ok(())
}
