//! `scenario`.

use std::path::PathBuf;

use agent_core::ScenarioOptions;
use clap::Args;

use super::suite::SuiteArgs;
use crate::context::{Context, Failure};
use crate::{output, wildcards};

#[derive(Args)]
#[command(after_help = "Examples:
  test-agent scenario scenarios/ --report-junit junit.xml
  test-agent scenario scenarios/ --agent support --repeat 10 --min-pass-rate 90%")]
pub(crate) struct ScenarioArgs {
    /// Scenario files and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The project's agent for scenarios that name none [default: test-agent's own]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Run each scenario this many times, and report the pass rate and pass^k
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeat: usize,
    /// The share of a scenario's runs that must pass, as 0.8 or 80%
    #[arg(long, visible_alias = "threshold", value_name = "SHARE", default_value = "100%", value_parser = share)]
    min_pass_rate: f64,
    #[command(flatten)]
    suite: SuiteArgs,
}

pub(crate) async fn scenario(args: ScenarioArgs, context: &Context) -> Result<u8, Failure> {
    let mut options = ScenarioOptions::default();
    options.suite = args.suite.options(context);
    options.agent = args.agent;
    options.repeat = args.repeat;
    options.min_pass_rate = args.min_pass_rate;
    output::report(&context.tester().await?.scenarios(&wildcards::expand(&args.paths)?, &options).await?, context)
}

fn share(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    number.trim().parse::<f64>().map(|number| number / whole).map_err(|_| "write it as 0.8 or 80%".to_owned())
}
