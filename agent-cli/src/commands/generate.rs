//! `generate`.

use std::path::PathBuf;

use agent_core::{GenerateOptions, Generated};
use clap::Args;

use super::setup::show;
use crate::args::OutputFormat;
use crate::context::{Context, Failure};
use crate::output;

#[derive(Args)]
#[command(after_help = "Examples:
  test-agent generate --out cases/spec
  test-agent generate --out cases/spec --var owner=qa --var repo=demo --run --allow-writes")]
pub(crate) struct GenerateArgs {
    /// The folder to write to. Files there that you have edited are left alone
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Run the new cases, and add their verdicts
    #[arg(long)]
    run: bool,
    /// Also create things that no operation of the spec can delete
    #[arg(long)]
    leave_data: bool,
}

pub(crate) async fn generate(args: GenerateArgs, context: &Context) -> Result<u8, Failure> {
    let mut options = GenerateOptions::default();
    options.run = args.run;
    options.leave_data = args.leave_data;
    let tester = context.tester().await?;
    let generated = tester.generate_from_spec(&args.out, &options).await?;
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
