//! A conversation with the agent.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::{Error, Report, TaskOptions, Tester, task};
use crate::agent;
use crate::monitor::Interrupt;
use crate::outcome::RunKind;

/// A conversation. It remembers its subject; each turn has its own verdict and budget.
pub struct Chat(agent::Chat);

impl Tester {
    /// Starts a conversation.
    pub fn chat(&self, options: &TaskOptions) -> Result<Chat, Error> {
        agent::Models::configured(&self.project, options.planner)?;
        let runner = self.begin(RunKind::Task, json!({ "chat": true }), self.settings.lang.unwrap_or_default())?;
        agent::Chat::on(runner, &self.workspace(), options.clone()).map(Chat)
    }
}

impl Chat {
    /// Before the first write of a turn that was not allowed in advance, `ask` gets the request and says whether the
    /// turn may write. It may block. Without it, such writes are refused.
    #[must_use]
    pub fn with_consent(mut self, ask: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.0.consent = Some(Arc::new(move |write| ask(write)));
        self
    }

    /// One turn. `interrupt` ends it, and not the conversation.
    pub async fn say(&mut self, input: &str, interrupt: Interrupt) -> Result<Report, Error> {
        task::admit(input)?;
        Ok(Report { outcome: self.0.turn(input, interrupt).await?.outcome })
    }

    /// Saves the calls and checks so far as one case.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        task::save(
            path,
            &self.0.case().ok_or_else(|| Error::usage("there is nothing to save yet: no turn has made a call"))?,
        )
    }

    /// Ends the conversation. The report has a case for each turn.
    pub fn end(self) -> Report {
        Report { outcome: self.0.end() }
    }
}
