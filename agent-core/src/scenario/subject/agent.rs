//! An agent is how to reach one; a subject is one conversation with it.

use std::fmt::Display;
use std::time::Duration;

use super::bare::{Bare, BareChat};
use super::error::AgentError;
use super::own::{Own, OwnChat};
use super::program::{Program, ProgramChat};
use super::service::{Service, ServiceChat};
use crate::agent::Workspace;
use crate::monitor::Interrupt;
use crate::outcome::{ErrorKind, ModelUsage};
use crate::project::AgentKind;
use crate::runner::Runner;
use crate::scenario::file::Turn;
use crate::scenario::reply::Reply;
use crate::template::Variables;
use crate::text::nearest;

pub(in crate::scenario) enum Agent {
    Own(Box<Own>),
    Program(Program),
    Service(Box<Service>),
    Bare(Bare),
}

pub(in crate::scenario) enum Subject<'a> {
    Own(OwnChat<'a>),
    Program(Box<ProgramChat<'a>>),
    Service(ServiceChat<'a>),
    Bare(BareChat<'a>),
}

pub(in crate::scenario) struct Prompt<'a> {
    /// With its variables filled in.
    pub turn: &'a Turn,
    pub variables: &'a (dyn Variables + Sync),
    pub limit: Duration,
    pub interrupt: &'a Interrupt,
}

/// A turn that brought no usable reply. The message is not yet redacted.
pub(in crate::scenario) struct TurnError {
    pub kind: ErrorKind,
    pub message: String,
}

impl TurnError {
    pub(in crate::scenario) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(super) fn subject(message: impl Display) -> Self {
        Self::new(ErrorKind::Subject, message)
    }
}

impl Prompt<'_> {
    /// Ends when the turn must.
    pub(super) async fn cut_off(&self) -> TurnError {
        tokio::select! {
            () = self.interrupt.triggered() => TurnError::new(ErrorKind::Interrupted, ""),
            () = tokio::time::sleep(self.limit) => TurnError::new(ErrorKind::Timeout, ""),
        }
    }

    async fn bound(&self, answer: impl Future<Output = Result<Reply, TurnError>>) -> Result<Reply, TurnError> {
        tokio::select! {
            biased;
            failure = self.cut_off() => Err(failure),
            answer = answer => answer,
        }
    }
}

impl Agent {
    /// Without a name it is test-agent's own agent.
    pub(in crate::scenario) fn named(
        name: Option<&str>,
        workspace: &Workspace,
        runner: &Runner,
        variables: &dyn Variables,
    ) -> Result<Self, AgentError> {
        let Some(name) = name else { return Own::new(workspace).map(|own| Self::Own(own.into())) };
        let agents = &workspace.project.agents;
        let settings = agents.get(name).ok_or_else(|| match nearest(name, agents.keys().map(String::as_str)) {
            Some(meant) => AgentError::Misspelt { name: name.to_owned(), meant: meant.to_owned() },
            None => AgentError::Unknown(name.to_owned()),
        })?;
        let settings = settings.as_ref().map_err(|faults| AgentError::Table(faults.to_string()))?;
        let agent = match &settings.kind {
            AgentKind::Program(program) => Program::new(program, runner, variables).map(Self::Program),
            AgentKind::Service(service) => Service::new(service, runner, variables).map(Box::new).map(Self::Service),
            AgentKind::Bare(bare) => Bare::new(bare, runner).map(Self::Bare),
        };
        agent.map_err(|cause| AgentError::Setup {
            name: name.to_owned(),
            place: settings.place.clone(),
            cause: runner.redactor().text(&cause.to_string()),
        })
    }

    pub(in crate::scenario) fn subject(&self) -> Subject<'_> {
        match self {
            Self::Own(own) => Subject::Own(own.chat()),
            Self::Program(program) => Subject::Program(program.chat().into()),
            Self::Service(service) => Subject::Service(service.chat()),
            Self::Bare(bare) => Subject::Bare(bare.chat()),
        }
    }

    /// Why a scenario's result for `tool` would go unused, if it would.
    pub(in crate::scenario) fn cannot_stub(&self, tool: &str) -> Option<String> {
        match self {
            Self::Bare(bare) if bare.offers(tool) => None,
            Self::Bare(_) => Some(format!("`tool_results` names `{tool}`, which is not among the agent's `tools`")),
            _ => Some("`tool_results` is for a bare model; this agent runs its own tools".to_owned()),
        }
    }

    pub(in crate::scenario) fn usage(&self) -> ModelUsage {
        match self {
            Self::Own(own) => own.usage(),
            Self::Bare(bare) => bare.model.usage(),
            Self::Program(_) | Self::Service(_) => ModelUsage::default(),
        }
    }

    pub(in crate::scenario) fn warning(&self) -> Option<String> {
        if let Self::Bare(bare) = self { bare.model.warning() } else { None }
    }
}

impl Subject<'_> {
    pub(in crate::scenario) async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Reply, TurnError> {
        match self {
            Self::Own(chat) => chat.answer(prompt).await,
            Self::Program(chat) => prompt.bound(chat.answer(&prompt.turn.input)).await,
            Self::Service(chat) => prompt.bound(chat.answer(prompt)).await,
            Self::Bare(chat) => prompt.bound(chat.answer(prompt.turn)).await,
        }
    }

    /// Ends a program after a turn went wrong: adds how it exited to `message`, and gives the end of its stderr.
    pub(in crate::scenario) async fn close_after_error(&mut self, message: &mut String) -> Option<String> {
        if let Self::Program(chat) = self { chat.close_after_error(message).await } else { None }
    }

    pub(in crate::scenario) async fn end(self) {
        if let Self::Program(chat) = self {
            chat.end().await;
        }
    }
}
