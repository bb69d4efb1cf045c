//! `merge`.

use std::path::PathBuf;

use agent_core::Report;
use clap::Args;

use crate::context::{Context, Failure};
use crate::output;

#[derive(Args)]
#[command(after_help = "Example:\n  test-agent merge shard-*.json --report-html report.html --report-junit junit.xml")]
pub(crate) struct MergeArgs {
    /// Files written by --report-json: every shard of one suite, or separate runs
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
}

pub(crate) async fn merge(args: MergeArgs, context: &Context) -> Result<u8, Failure> {
    output::report(&Report::merge(&args.reports, context.settings().lang)?, context)
}
