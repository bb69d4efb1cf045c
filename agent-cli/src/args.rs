//! The command line: the commands, and the flags that they share.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use crate::commands::{chat, eval, generate, import, report, run, scenario, setup, suite};
use crate::output;

const EXAMPLES: &str = "Examples:
  test-agent                                     the demo; needs no key and no server
  test-agent run \"GET /health should answer 200\" --base-url http://localhost:3000
  test-agent run \"ORDER1001 的金额为 199\" --save cases/amount.yaml
  test-agent test cases --report-junit junit.xml

A model is optional: set LLM_BASE_URL, LLM_MODEL and, if it needs one, LLM_API_KEY.
Exit codes: 0 pass, 1 fail, 2 bad flags or files, 3 error, 4 inconclusive, 130 interrupted.";

/// An AI test agent for HTTP APIs. Say what to test in plain English or Chinese; code decides the verdict.
#[derive(Parser)]
#[command(name = "test-agent", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: run::RunArgs,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Plan, run and judge one task
    Run(run::RunCommand),
    /// Replay saved cases, with no model
    Test(suite::TestArgs),
    /// Talk with the agent
    Chat(chat::ChatArgs),
    /// Test an agent over many turns
    Scenario(scenario::ScenarioArgs),
    /// Design cases from a spec or requirements, or scenarios from transcripts
    Generate(generate::GenerateArgs),
    /// Turn the tests that you already have into cases
    Import(import::ImportArgs),
    /// Measure a planner and model on labelled tasks
    Eval(eval::EvalArgs),
    /// Show what happened in a run
    Show(suite::ShowArgs),
    /// Continue an interrupted run
    Resume(suite::ResumeArgs),
    /// Join the JSON reports of shards
    Merge(report::MergeArgs),
    /// Record that you have read the checks that are marked for review
    Approve(report::ApproveArgs),
    /// Write a project file for your API
    Init(setup::InitArgs),
    /// Check the target, the spec, the identities and the model
    Doctor(setup::DoctorArgs),
    /// List or search the API's operations
    Operations(setup::OperationsArgs),
    /// Serve coding agents over the Model Context Protocol, on standard input and output
    Mcp,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Cli {
    /// The flags of `run` also stand before any command, where a command would silently ignore them.
    pub(crate) fn read() -> Self {
        let mut definition = Self::command();
        let matches = definition.try_get_matches_from_mut(std::env::args_os()).unwrap_or_else(|error| refuse(&error));
        let own = definition.get_arguments().filter(|flag| !flag.is_global_set());
        let mut given = own.filter(|flag| {
            let id = flag.get_id().as_str();
            matches.try_contains_id(id).unwrap_or(false) && matches.value_source(id) == Some(ValueSource::CommandLine)
        });
        if let (Some(command), Some(flag)) = (matches.subcommand_name(), given.next().and_then(clap::Arg::get_long)) {
            let message = format!("--{flag} stands before `{command}`; write it after the command\n");
            refuse(&clap::Error::raw(ErrorKind::ArgumentConflict, message));
        }
        Self::from_arg_matches(&matches).unwrap_or_else(|error| refuse(&error))
    }

    pub(crate) fn completions(shell: clap_complete::Shell) -> String {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "test-agent", &mut script);
        String::from_utf8_lossy(&script).into_owned()
    }
}

/// Ends the program with clap's message. Help and the version come this way too, and are not translated.
fn refuse(error: &clap::Error) -> ! {
    if output::is_english() || !error.use_stderr() {
        error.exit();
    }
    output::error(error.to_string().trim_start_matches("error: "));
    std::process::exit(error.exit_code())
}

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub(crate) struct Shared {
    /// The project file [default: the nearest test-agent.toml upward, else the built-in order project]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The project's environment to use
    #[arg(long, global = true, value_name = "NAME")]
    pub env: Option<String>,
    /// The API under test [env: TEST_API_BASE_URL]
    #[arg(long, global = true, value_name = "URL")]
    pub base_url: Option<String>,
    /// An OpenAPI or Swagger document: a file, or a URL on the target
    #[arg(long, global = true, value_name = "FILE")]
    pub spec: Option<String>,
    /// Let requests change data
    #[arg(long, global = true)]
    pub allow_writes: bool,
    /// Set a variable; may be repeated
    #[arg(long = "var", global = true, value_name = "NAME=VALUE", value_parser = variable)]
    pub vars: Vec<(String, String)>,
    /// What to print on stdout
    #[arg(long, global = true, value_enum, default_value_t = OutputFormat::Text)]
    pub format: OutputFormat,
    /// Write the JSON report to a file
    #[arg(long, global = true, value_name = "FILE")]
    pub report_json: Option<PathBuf>,
    /// Write a JUnit XML report
    #[arg(long, global = true, value_name = "FILE")]
    pub report_junit: Option<PathBuf>,
    /// Write a self-contained HTML report
    #[arg(long, global = true, value_name = "FILE")]
    pub report_html: Option<PathBuf>,
    /// Write a Markdown report
    #[arg(long, global = true, value_name = "FILE")]
    pub report_md: Option<PathBuf>,
    /// Write Allure results into a folder
    #[arg(long, global = true, value_name = "DIR")]
    pub report_allure: Option<PathBuf>,
    /// The language of results and errors [default: the task's]
    #[arg(long, global = true, value_enum)]
    pub lang: Option<Language>,
    /// Show more: passing cases in full, and each wait; twice for debug logs
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum OutputFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Language {
    En,
    Zh,
}

fn variable(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().to_owned(), value.to_owned())),
        _ => Err("write it as NAME=VALUE".to_owned()),
    }
}
