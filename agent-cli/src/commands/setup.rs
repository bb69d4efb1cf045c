//! `init`, `doctor` and `operations`.

use std::path::PathBuf;

use agent_core::{Printout, Tester};
use clap::Args;

use crate::args::OutputFormat;
use crate::context::{Context, Failure};
use crate::output;

#[derive(Args)]
pub(crate) struct InitArgs {
    /// Replace an existing project file
    #[arg(long)]
    force: bool,
    /// Draft the spec from an API document in Markdown or text; needs a model
    #[arg(long, value_name = "FILE")]
    docs: Option<PathBuf>,
}

pub(crate) async fn init(args: InitArgs, context: &Context) -> Result<u8, Failure> {
    if let Some(document) = &args.docs {
        let tester = context.watched(Tester::open_for_setup(context.settings())?);
        return Ok(show(&tester.init_from_docs(document, args.force).await?, context));
    }
    Ok(show(&Tester::init(&context.settings(), args.force).await?, context))
}

#[derive(Args)]
pub(crate) struct DoctorArgs {}

pub(crate) async fn doctor(_: DoctorArgs, context: &Context) -> Result<u8, Failure> {
    Ok(show(&Tester::doctor(&context.settings()).await, context))
}

#[derive(Args)]
pub(crate) struct OperationsArgs {
    /// Words to search for, in English or Chinese; an operation's id shows it in full
    words: Vec<String>,
    /// Show at most this many [default: all, or 15 for a search]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub(crate) async fn operations(args: OperationsArgs, context: &Context) -> Result<u8, Failure> {
    let tester = Tester::open(context.settings()).await?;
    Ok(show(&tester.operations(&args.words.join(" "), args.limit), context))
}

/// Prints it in the format that was asked for, and gives its exit code.
pub(crate) fn show(printout: &Printout, context: &Context) -> u8 {
    match context.shared.format {
        OutputFormat::Text => output::print(printout.text()),
        OutputFormat::Json => output::print(&printout.json()),
    }
    printout.exit_code()
}
