//! The `mock-server` command.

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use mock_server::{Mock, Options, seeded_bugs};

/// A small order API on 127.0.0.1, to try test-agent on. It describes itself at /openapi.json.
#[derive(Parser)]
#[command(version)]
struct Flags {
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8000)]
    port: u16,
    /// Do not log each request to standard error
    #[arg(long, short)]
    quiet: bool,
    /// Append the service's own log to this file, as JSON lines
    #[arg(long, value_name = "FILE")]
    log_file: Option<PathBuf>,
    /// Switch on a seeded bug; may be repeated
    #[arg(long = "bug", value_name = "NAME")]
    bugs: Vec<String>,
    /// Answer every request with 200 and {code, msg, data}, and move log-in to a second port
    #[arg(long)]
    envelope: bool,
    /// That second port; by default the next after --port
    #[arg(long, value_name = "PORT", requires = "envelope")]
    login_port: Option<u16>,
    /// Print each seeded bug: its name, `spec` if the OpenAPI document reveals it or else `hidden`, and what it does
    #[arg(long)]
    list_bugs: bool,
}

#[tokio::main]
async fn main() -> ExitCode {
    let flags = Flags::parse();
    if flags.list_bugs {
        // The only likely failure is a reader, such as `head`, that has seen enough.
        list_bugs().ok();
        return ExitCode::SUCCESS;
    }
    match serve(flags).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn list_bugs() -> io::Result<()> {
    seeded_bugs().try_for_each(|bug| {
        writeln!(io::stdout(), "{}\t{}\t{}", bug.name, if bug.in_spec { "spec" } else { "hidden" }, bug.about)
    })
}

async fn serve(flags: Flags) -> Result<(), Box<dyn Error>> {
    tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).log_internal_errors(false).init();
    let mut options = Options::default();
    options.port = flags.port;
    options.log_requests = !flags.quiet;
    options.log_file = flags.log_file;
    options.bugs = flags.bugs;
    let next_port = if flags.port == 0 { 0 } else { flags.port.wrapping_add(1) };
    options.login_port = flags.envelope.then_some(flags.login_port.unwrap_or(next_port));
    let stop = stop_signal()?;
    let mock = Mock::start(options).await?;
    writeln!(io::stdout(), "Mock API Server: {}", mock.url())?;
    if let Some(url) = mock.login_url() {
        writeln!(io::stdout(), "Log-in service: {url}")?;
    }
    stop.await;
    mock.shutdown().await;
    Ok(())
}

/// Listens from the moment it is called, so that a signal sent right after the address is printed is not missed.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
