//! `test-agent`: flags, terminal and exit code. The work is in `agent-core`.

mod args;
mod commands;
mod context;
mod demo;
mod output;
mod signals;
mod wildcards;

use std::process::ExitCode;

use agent_core::ErrorKind;
use args::{Cli, Command};
use context::{Context, Failure};

/// What Linux and macOS give a main thread. Windows gives an eighth of it.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    match std::thread::Builder::new().name("main".to_owned()).stack_size(STACK_BYTES).spawn(run) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => run(),
    }
}

fn run() -> ExitCode {
    let cli = Cli::read();
    let outcome = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .build()
        .map_err(|error| Failure::usage(format!("cannot start: {error}")))
        .and_then(|runtime| {
            let interrupted = ErrorKind::Interrupted.exit_code();
            let outcome = runtime.block_on(async {
                tokio::select! {
                    outcome = dispatch(cli) => outcome,
                    () = signals::told_twice() => Ok(interrupted),
                }
            });
            // Tasks that were cut short may still own processes. A blocked read must not hold up the exit.
            match outcome {
                Ok(code) if code == interrupted => runtime.shutdown_timeout(signals::LAST_MOMENT),
                _ => runtime.shutdown_background(),
            }
            outcome
        });
    ExitCode::from(outcome.unwrap_or_else(|failure| {
        output::error(&failure.message);
        failure.code
    }))
}

async fn dispatch(cli: Cli) -> Result<u8, Failure> {
    let context = Context::new(cli.shared);
    match cli.command {
        None => commands::run::run(cli.run, &context).await,
        Some(Command::Run(args)) => commands::run::command(args, &context).await,
        Some(Command::Test(args)) => commands::suite::test(args, &context).await,
        Some(Command::Chat(args)) => commands::chat::chat(args, &context).await,
        Some(Command::Scenario(args)) => commands::scenario::scenario(args, &context).await,
        Some(Command::Generate(args)) => commands::generate::generate(args, &context).await,
        Some(Command::Import(args)) => commands::import::import(args, &context).await,
        Some(Command::Eval(args)) => commands::eval::eval(args, &context).await,
        Some(Command::Show(args)) => commands::suite::show(args, &context).await,
        Some(Command::Resume(args)) => commands::suite::resume(args, &context).await,
        Some(Command::Merge(args)) => commands::report::merge(args, &context).await,
        Some(Command::Approve(args)) => commands::report::approve(&args, &context),
        Some(Command::Mcp) => commands::mcp::serve(&context).await,
        Some(Command::Completions { shell }) => {
            output::print(&Cli::completions(shell));
            Ok(0)
        }
        Some(Command::Init(args)) => commands::setup::init(args, &context).await,
        Some(Command::Doctor(args)) => commands::setup::doctor(args, &context).await,
        Some(Command::Operations(args)) => commands::setup::operations(args, &context).await,
    }
}
