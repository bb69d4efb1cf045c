//! `test`, `show` and `resume`.

use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use agent_core::{StoredRun, SuiteOptions, Tester};
use clap::Args;

use crate::args::OutputFormat;
use crate::context::{Context, Failure};
use crate::{output, wildcards};

/// Selection and scheduling, for cases and for scenarios.
#[derive(Args)]
pub(crate) struct SuiteArgs {
    /// How many to run at once [default: 4]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Only those with this tag; may be repeated, and '!slow' leaves a tag out
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// Run the K-th of N even parts; `merge` joins their reports
    #[arg(long, value_name = "K/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    /// Start nothing more after a failure or an error
    #[arg(long)]
    fail_fast: bool,
    /// Only those that did not pass when they were last run
    #[arg(long)]
    failed: bool,
    /// Count a pass that took a retry as a failure
    #[arg(long)]
    fail_on_flaky: bool,
}

impl SuiteArgs {
    pub(crate) fn options(self, context: &Context) -> SuiteOptions {
        let mut options = SuiteOptions::default();
        options.jobs = self.jobs.map(NonZeroUsize::get);
        options.tags = self.tags;
        options.shard = self.shard;
        options.fail_fast = self.fail_fast;
        options.failed = self.failed;
        options.fail_on_flaky = self.fail_on_flaky;
        options.detailed = context.shared.verbose > 0;
        options
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  test-agent test cases/ --tag smoke --report-junit junit.xml
  test-agent test --shard 2/4 --report-json shard-2.json
  test-agent test --failed -v")]
pub(crate) struct TestArgs {
    /// Case files and folders [default: the project's saved cases]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    suite: SuiteArgs,
    /// Send at most this many requests a second
    #[arg(long, value_name = "N", value_parser = rate)]
    rate: Option<f64>,
    /// Let the configured model help to diagnose failures
    #[arg(long)]
    diagnose: bool,
    /// Fail where the service is only lenient, instead of noting it
    #[arg(long)]
    strict: bool,
}

#[derive(Args)]
pub(crate) struct ShowArgs {
    /// The run's name, or the beginning of it [default: the latest]
    #[arg(id = "run_name", value_name = "RUN")]
    run: Option<String>,
}

#[derive(Args)]
pub(crate) struct ResumeArgs {
    /// The run's name, or the beginning of it [default: the latest that was interrupted]
    #[arg(id = "run_name", value_name = "RUN")]
    run: Option<String>,
}

pub(crate) async fn test(args: TestArgs, context: &Context) -> Result<u8, Failure> {
    let mut options = args.suite.options(context);
    options.rate = args.rate;
    options.diagnose = args.diagnose;
    options.strict = args.strict;
    let report = context.tester().await?.test(&wildcards::expand(&args.paths)?, &options).await?;
    // The process is about to end, and freeing a large suite's results piece by piece would only delay that.
    output::report(&ManuallyDrop::new(report), context)
}

/// Showing a run works whatever its verdict was, so the exit code is 0.
pub(crate) async fn show(args: ShowArgs, context: &Context) -> Result<u8, Failure> {
    let run = StoredRun::open(&context.settings(), args.run.as_deref())?;
    if context.shared.format == OutputFormat::Text {
        output::print_inert(&(run.trace() + " "));
    }
    output::report(&run.report(), context).map(|_| 0)
}

pub(crate) async fn resume(args: ResumeArgs, context: &Context) -> Result<u8, Failure> {
    let given = context.settings();
    let run = StoredRun::interrupted(&given, args.run.as_deref())?;
    let tester = context.watched(Tester::open(run.settings(&given)?).await?);
    output::report(&tester.resume(run).await?, context)
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text.split_once('/').and_then(|(k, n)| Some((k.trim().parse().ok()?, n.trim().parse().ok()?)));
    numbers.filter(|(k, n)| (1..=*n).contains(k)).ok_or_else(|| "write it as K/N, with K from 1 to N".to_owned())
}

fn rate(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches("/s").parse::<f64>().ok();
    number
        .filter(|rate| (0.001..=1e9).contains(rate))
        .ok_or_else(|| "write a number above 0, such as 20 or 0.5".to_owned())
}
