//! `eval`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use agent_core::{ErrorKind, EvalOptions};
use clap::Args;

use super::run::PlanningArgs;
use crate::args::OutputFormat;
use crate::context::{Context, Failure};
use crate::output;

#[derive(Args)]
pub(crate) struct EvalArgs {
    /// Labelled tasks, one JSON object a line with `task` and `verdict`; or a folder of .jsonl files
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Run each task N times
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,
    /// Run N tasks at once [default: 1]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Keep each task's case in this folder, as 01.yaml, 02.yaml and so on
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Only the tasks whose `service` is NAME
    #[arg(long, value_name = "NAME")]
    service: Option<String>,
    /// Only the first N tasks
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Also run the tasks in this folder, and add to it those that go wrong [default: regression_cases]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = "regression_cases")]
    regressions: Option<PathBuf>,
    /// Exit 1 when a smaller share of the verdicts is right
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_right: Option<f64>,
    #[command(flatten)]
    planning: PlanningArgs,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("write a percentage from 0 to 100")
}

pub(crate) async fn eval(args: EvalArgs, context: &Context) -> Result<u8, Failure> {
    let shared = &context.shared;
    let others = [&shared.report_junit, &shared.report_html, &shared.report_md, &shared.report_allure];
    if others.iter().any(|path| path.is_some()) {
        return Err(Failure::usage("eval writes its figures as text or JSON only; use --report-json"));
    }
    let mut options = EvalOptions::default();
    options.task = args.planning.options();
    options.repeat = args.repeat.map(NonZeroUsize::get);
    options.jobs = args.jobs.map(NonZeroUsize::get);
    options.save = args.save;
    options.service = args.service;
    options.limit = args.limit.map(NonZeroUsize::get);
    options.regressions = args.regressions;
    options.min_right = args.min_right;
    let evaluation = context.tester().await?.evaluate(&args.file, &options, output::notice).await?;
    output::print(&match shared.format {
        OutputFormat::Text => evaluation.to_text(),
        OutputFormat::Json => evaluation.to_json(),
    });
    evaluation.warning().into_iter().for_each(output::notice);
    if let Some(path) = &shared.report_json {
        let written = path
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::write(path, evaluation.to_json()));
        let code = ErrorKind::Environment.exit_code();
        written.map_err(|error| Failure { message: format!("cannot write {}: {error}", path.display()), code })?;
    }
    Ok(evaluation.exit_code())
}
