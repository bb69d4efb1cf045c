//! The `tool-calling` planner: the model sends its plan as tool calls, and sees shapes and refusals.

mod arguments;
mod briefing;
mod dialogue;
mod intent;
mod registry;

use super::describe;
pub(super) use dialogue::plan;

static PROMPTS: crate::prompts::Prompts =
    crate::prompts::Prompts::new(include_str!("../../../data/prompts/planner.toml"));
