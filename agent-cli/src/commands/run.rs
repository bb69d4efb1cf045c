//! `run`.

use agent_core::{Planner, TaskOptions};
use clap::{Args, ValueEnum};

use crate::context::{Context, Failure};

#[derive(Args)]
pub(crate) struct RunArgs {}

/// How a task is planned; shared by every command that plans one.
#[derive(Args)]
#[command(next_help_heading = "Planning")]
pub(crate) struct PlanningArgs {
    /// Who plans: auto is tool-calling with a model (guided if it cannot call tools), and offline without one
    #[arg(long, value_enum, default_value_t = PlannerName::Auto)]
    planner: PlannerName,
    /// Accept only checks that code could verify against the task's words
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum PlannerName {
    Auto,
    ToolCalling,
    Guided,
    Offline,
}

impl PlanningArgs {
    pub(crate) fn options(&self) -> TaskOptions {
        todo!()
    }
}

pub(crate) async fn run(args: RunArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}
