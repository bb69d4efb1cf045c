//! `import`.

use std::path::PathBuf;

use agent_core::{ImportOptions, Tester};
use clap::Args;

use super::run::PlanningArgs;
use super::setup::show;
use crate::context::{Context, Failure};
use crate::wildcards;

#[derive(Args)]
#[command(after_help = "Examples:
  test-agent import shop.postman_collection.json --out cases
  test-agent import shop.json --environment staging.json --data users.csv --out cases
  test-agent import session.har requests.sh cases.xlsx --out cases

Exit codes: 0 everything was carried over, 4 something was not, 2 bad flags or files.")]
pub(crate) struct ImportArgs {
    /// Postman collections, HAR files, files of curl commands, or tables (xlsx, xls, CSV)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The folder to write to. Files there that you have edited are left alone
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A Postman environment, or its globals; may be repeated
    #[arg(long = "environment", value_name = "FILE")]
    environments: Vec<PathBuf>,
    /// Newman's data file, CSV or JSON
    #[arg(long, value_name = "FILE", alias = "iteration-data")]
    data: Option<PathBuf>,
    #[command(flatten)]
    planning: PlanningArgs,
}

pub(crate) async fn import(args: ImportArgs, context: &Context) -> Result<u8, Failure> {
    let mut options = ImportOptions::default();
    options.environments = args.environments;
    options.data = args.data;
    options.planning = args.planning.options();
    let tester = context.watched(Tester::open_for_setup(context.settings())?);
    Ok(show(&tester.import(&wildcards::expand(&args.files)?, &args.out, &options).await?, context))
}
