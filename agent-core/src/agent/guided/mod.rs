//! The `guided` planner: code drives, and the model chooses among listed options.

mod ask;
mod drive;
mod exam;
mod forms;
mod menu;
mod scene;
mod subject;

pub(super) use drive::plan;
pub(super) use exam::examine;

static PROMPTS: crate::prompts::Prompts =
    crate::prompts::Prompts::new(include_str!("../../../data/prompts/guided.toml"));
