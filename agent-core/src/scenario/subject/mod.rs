//! The agents that a scenario can talk to.

mod agent;
mod bare;
mod error;
mod openai;
mod own;
mod program;
mod service;

pub(super) use agent::{Agent, Prompt, Subject, TurnError};
