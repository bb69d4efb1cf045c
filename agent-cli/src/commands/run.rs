//! `run`, and what happens when no task is given.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use agent_core::{Plan, Planner, TaskOptions, Tester};
use clap::{Args, ValueEnum};

use crate::args::OutputFormat;
use crate::context::{Context, Failure};
use crate::{demo, output};

#[derive(Args)]
#[command(after_help = "Examples:
  test-agent run \"Order ORDER1001 costs 199 and is paid\"
  test-agent run \"GET /health 期望 200\" --base-url http://localhost:3000
  test-agent run --task-file task.txt --allow-writes --save cases/task.yaml")]
pub(crate) struct RunCommand {
    /// What to test, in plain English or Chinese; `-` reads it from standard input
    #[arg(value_name = "TASK", conflicts_with_all = ["task", "task_file"])]
    words: Option<String>,
    #[command(flatten)]
    args: RunArgs,
}

#[derive(Args)]
pub(crate) struct RunArgs {
    /// What to test; with this flag, `run` may be left out
    #[arg(long, value_name = "TASK", allow_hyphen_values = true, conflicts_with = "task_file")]
    task: Option<String>,
    /// Read the task from a file
    #[arg(long, value_name = "FILE")]
    task_file: Option<PathBuf>,
    /// Keep the case, which `test` replays with no model; a folder for an open task, which has many
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print the case and send nothing; exit 0 if it is complete
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    planning: PlanningArgs,
}

/// How a task is planned; shared by every command that plans one.
#[derive(Args)]
#[command(next_help_heading = "Planning")]
pub(crate) struct PlanningArgs {
    /// Who plans: auto is tool-calling with a model (guided if it cannot call tools), and offline without one
    #[arg(long, value_enum, default_value_t = PlannerName::Auto)]
    planner: PlannerName,
    /// Accept only a plan that the built-in reader reaches too
    #[arg(long)]
    strict: bool,
    /// Plan afresh, even if this task's plan is remembered
    #[arg(long)]
    no_cache: bool,
    /// Do not ask the model to explain or diagnose a result
    #[arg(long)]
    no_explain: bool,
    /// The most replies of the planner [default: 8, more for a long task]
    #[arg(long, value_name = "N")]
    max_rounds: Option<usize>,
    /// The most tool calls [default: 16 a round]
    #[arg(long, value_name = "N")]
    max_tool_calls: Option<usize>,
    /// The most tokens, prompts and replies together [default: 300000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// The most time for one task, such as 90s or 5m [default: 20m]
    #[arg(long, value_name = "TIME", value_parser = deadline)]
    deadline: Option<std::time::Duration>,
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
        let mut options = TaskOptions::default();
        options.planner = match self.planner {
            PlannerName::Auto => Planner::Auto,
            PlannerName::ToolCalling => Planner::ToolCalling,
            PlannerName::Guided => Planner::Guided,
            PlannerName::Offline => Planner::Offline,
        };
        options.strict = self.strict;
        options.no_cache = self.no_cache;
        options.no_explain = self.no_explain;
        options.max_rounds = self.max_rounds;
        options.max_tool_calls = self.max_tool_calls;
        options.max_tokens = self.max_tokens;
        options.deadline = self.deadline;
        options
    }
}

/// A bare number is seconds.
fn deadline(text: &str) -> Result<std::time::Duration, agent_core::Error> {
    let unit = if text.parse::<f64>().is_ok() { "s" } else { "" };
    agent_core::parse_duration(&format!("{text}{unit}"))
}

pub(crate) async fn command(RunCommand { words, mut args }: RunCommand, context: &Context) -> Result<u8, Failure> {
    args.task = args.task.or(words);
    run(args, context).await
}

pub(crate) async fn run(args: RunArgs, context: &Context) -> Result<u8, Failure> {
    let given = match (args.task, &args.task_file) {
        (Some(task), _) if task == "-" => Some(agent_core::read_task(Path::new("-"))?),
        (None, Some(file)) => Some(agent_core::read_task(file)?),
        (task, _) => task,
    };
    let mut options = args.planning.options();
    options.save = args.save;
    let tester = Tester::open(context.settings()).await?;
    let task = match given {
        Some(task) => task,
        None if tester.project_file().is_some() || context.shared.spec.is_some() => ask_for_task()?,
        None if tester.has_base_url() || args.dry_run => demo::first_task(context),
        None => return demo::run(&options, context).await,
    };
    let tester = context.watched(tester);
    if args.dry_run {
        return Ok(print_plan(&tester.plan(&task, &options).await?, context));
    }
    output::report(&tester.run(&task, &options).await?, context)
}

fn ask_for_task() -> Result<String, Failure> {
    let no_task = || Failure::usage("no task was given; try: test-agent run \"GET /health should answer 200\"");
    if !std::io::stdin().is_terminal() {
        return Err(no_task());
    }
    rustyline::DefaultEditor::new()
        .and_then(|mut editor| editor.readline("What should be tested? "))
        .map_err(|_| no_task())
}

fn print_plan(plan: &Plan, context: &Context) -> u8 {
    match context.shared.format {
        OutputFormat::Text => output::print(&plan.case),
        OutputFormat::Json => output::print(&plan.to_json()),
    }
    plan.notes.iter().for_each(|note| output::notice(note));
    plan.exit_code()
}
