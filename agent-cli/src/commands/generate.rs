//! `generate`.

use std::path::PathBuf;

use agent_core::{GenerateOptions, Generated};
use clap::Args;

use super::run::PlanningArgs;
use super::setup::show;
use crate::args::OutputFormat;
use crate::context::{Context, Failure};
use crate::output;

#[derive(Args)]
#[command(after_help = "Examples:
  test-agent generate --out cases/spec
  test-agent generate --out cases/spec --var owner=qa --var repo=demo --run --allow-writes
  test-agent generate --out cases/requirements --requirements requirements.md")]
pub(crate) struct GenerateArgs {
    /// The folder to write to. Files there that you have edited are left alone
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Design from these requirements, with the model: Markdown, text, CSV or a spreadsheet
    #[arg(long, value_name = "FILE")]
    requirements: Option<PathBuf>,
    /// Make scenarios from these recorded conversations (JSON lines)
    #[arg(long, value_name = "FILE", conflicts_with_all = ["requirements", "run"])]
    conversations: Option<PathBuf>,
    /// How many requests to the model may be open at once [default: 4]
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    /// Run the new cases, and add their verdicts
    #[arg(long)]
    run: bool,
    /// Also create things that no operation of the spec can delete
    #[arg(long)]
    leave_data: bool,
    #[command(flatten)]
    planning: PlanningArgs,
}

pub(crate) async fn generate(args: GenerateArgs, context: &Context) -> Result<u8, Failure> {
    let mut options = GenerateOptions::default();
    options.run = args.run;
    options.leave_data = args.leave_data;
    options.jobs = args.jobs;
    let tester = context.tester().await?;
    let generated = match (&args.requirements, &args.conversations) {
        (Some(file), _) => {
            tester.generate_from_requirements(file, &args.out, &options, &args.planning.options()).await?
        }
        (None, Some(file)) => tester.generate_from_conversations(file, &args.out)?,
        (None, None) => tester.generate_from_spec(&args.out, &options).await?,
    };
    present(&generated, context)
}

/// After a run, the report is what `--format json` prints, as for any other run.
fn present(generated: &Generated, context: &Context) -> Result<u8, Failure> {
    let Some(report) = &generated.report else { return Ok(show(&generated.summary, context)) };
    match context.shared.format {
        OutputFormat::Text => output::print(&format!("{}\n ", generated.summary.text())),
        OutputFormat::Json => output::notice(generated.summary.text()),
    }
    output::report(report, context)
}
