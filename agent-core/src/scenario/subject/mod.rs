//! The agents that a scenario can talk to.

mod agent;
mod bare;
mod own;
mod program;
mod service;
mod settings;

pub(super) use agent::{Agent, Prompt, Subject, TurnError};
