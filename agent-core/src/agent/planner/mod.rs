//! A model as the planner. It sends its plan as tool calls or as JSON, and sees shapes, refusals and findings.

mod arguments;
mod briefing;
mod dialogue;
mod intent;
mod registry;
mod routing;
mod style;

pub(super) use dialogue::plan;
pub(crate) use registry::planner_tools;
pub(super) use style::Style;

static PROMPTS: crate::prompts::Prompts =
    crate::prompts::Prompts::new(include_str!("../../../data/prompts/planner.toml"));
