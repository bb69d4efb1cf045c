//! `merge` and `approve`.

use std::path::PathBuf;

use agent_core::{Report, Tester};
use clap::Args;

use crate::context::{Context, Failure};
use crate::{output, wildcards};

#[derive(Args)]
#[command(after_help = "Example:\n  test-agent merge shard-*.json --report-html report.html --report-junit junit.xml")]
pub(crate) struct MergeArgs {
    /// Files written by --report-json: every shard of one suite, or separate runs
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
}

pub(crate) async fn merge(args: MergeArgs, context: &Context) -> Result<u8, Failure> {
    output::report(&Report::merge(&wildcards::expand(&args.reports)?, context.settings().lang)?, context)
}

#[derive(Args)]
#[command(after_help = "Example:\n  test-agent approve cases/refund.yaml")]
pub(crate) struct ApproveArgs {
    /// Case files, or folders of them, whose checks you have read
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
}

pub(crate) fn approve(args: &ApproveArgs, context: &Context) -> Result<u8, Failure> {
    Ok(super::setup::show(&Tester::approve(&wildcards::expand(&args.paths)?, &context.settings())?, context))
}
