//! The agent: a planner proposes, a second reading agrees, the runner runs. Budgets and memory surround them.

mod budget;
mod carry_out;
mod chat;
pub(crate) mod library;
mod machine;
mod memory;
mod models;
mod offline;
mod planner;
mod progress;
pub(crate) mod saving;
mod second_reading;
mod session;
mod state;
mod stop;
mod tool_log;
mod workspace;

pub(crate) use chat::Chat;
pub(crate) use machine::{Agent, Attempt};
pub(crate) use models::Models;
pub(crate) use planner::planner_tools;
pub(crate) use saving::{CaseFile, Saving};
pub(crate) use workspace::Workspace;

static SAY: crate::phrases::Phrases = crate::phrases::Phrases::new(include_str!("../../data/phrases/agent.toml"));
