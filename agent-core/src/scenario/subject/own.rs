//! This product's own agent, as `chat` runs it.

use std::sync::{Mutex, PoisonError};

use serde_json::json;

use super::error::AgentError;
use super::{Prompt, TurnError};
use crate::agent::Chat;
use crate::agent::Workspace;
use crate::monitor::Interrupt;
use crate::outcome::{ErrorKind, ModelUsage, ToolUse};
use crate::scenario::reply::Reply;

pub(in crate::scenario) struct Own {
    workspace: Workspace,
    usage: Mutex<ModelUsage>,
}

pub(in crate::scenario) struct OwnChat<'a> {
    own: &'a Own,
    /// Started by the first turn.
    chat: Option<Box<Chat>>,
}

impl Own {
    pub(super) fn new(workspace: &Workspace) -> Result<Self, AgentError> {
        Chat::new(workspace).map_err(AgentError::Own)?;
        Ok(Self { workspace: workspace.clone(), usage: Mutex::default() })
    }

    pub(super) fn chat(&self) -> OwnChat<'_> {
        OwnChat { own: self, chat: None }
    }

    pub(super) fn usage(&self) -> ModelUsage {
        *self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl OwnChat<'_> {
    /// A turn that is cut off is told to stop and then waited for, so that its clean-up runs.
    pub(super) async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Reply, TurnError> {
        let chat = match &mut self.chat {
            Some(chat) => chat,
            unstarted => unstarted.insert(Chat::new(&self.own.workspace).map_err(TurnError::subject)?.into()),
        };
        let stop = Interrupt::default();
        let mut turn = Box::pin(chat.turn(&prompt.turn.input, stop.clone()));
        let (turn, cut_off) = tokio::select! {
            turn = &mut turn => (turn, None),
            failure = prompt.cut_off() => {
                stop.trigger();
                (turn.await, Some(failure))
            }
        };
        let turn = turn.map_err(TurnError::subject)?;
        self.own.usage.lock().unwrap_or_else(PoisonError::into_inner).add(turn.outcome.model);
        // With its model down the agent calls nothing, which must not pass for a refusal.
        let down = turn
            .outcome
            .cases
            .iter()
            .find_map(|case| case.error.as_ref())
            .filter(|error| error.kind == ErrorKind::Model);
        if let Some(failure) = cut_off.or_else(|| down.map(|error| TurnError::new(error.kind, &error.message))) {
            return Err(failure);
        }
        let calls = turn.tool_calls.into_iter().map(|(name, arguments)| ToolUse { name, arguments });
        let extra = [("verdict".to_owned(), json!(turn.outcome.verdict()))].into_iter().collect();
        Ok(Reply { response: turn.response, tool_calls: Some(calls.collect()), extra })
    }
}
