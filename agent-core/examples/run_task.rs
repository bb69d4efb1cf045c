//! Runs one task from a program: `cargo run -p agent-core --example run_task -- BASE_URL TASK`.

use std::process::ExitCode;

use agent_core::{Error, Format, Settings, TaskOptions, Tester};

#[tokio::main]
async fn main() -> Result<ExitCode, Error> {
    let mut arguments = std::env::args().skip(1);
    let mut settings = Settings::default();
    settings.base_url = arguments.next();
    let task = arguments.next().unwrap_or_default();

    let report = Tester::open(settings).await?.run(&task, &TaskOptions::default()).await?;
    println!("{}", report.render(Format::Text));
    Ok(ExitCode::from(report.exit_code()))
}
