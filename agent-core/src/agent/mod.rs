//! The agent: planners, budgets and the state machine around them.

mod budget;
mod chat;
pub(crate) mod describe;
mod examiner;
mod guided;
pub(crate) mod library;
mod machine;
mod memory;
mod offline;
mod session;
mod state;
mod stop;
mod tool_calling;
mod tool_log;

#[cfg(test)]
mod lying_model;

pub(crate) use chat::Chat;
pub(crate) use machine::{Agent, Attempt, Models};

static SAY: crate::phrases::Phrases = crate::phrases::Phrases::new(include_str!("../../data/phrases/agent.toml"));
