//! The `mock-server` command.

use std::io::{self, Write};
use std::process::ExitCode;

use mock_server::{Mock, Options};

#[tokio::main]
async fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut options = Options::default();
    options.port = 8000;
    let mock = Mock::start(options).await?;
    writeln!(io::stdout(), "Mock API Server: {}", mock.url())?;
    tokio::signal::ctrl_c().await?;
    mock.shutdown().await;
    Ok(ExitCode::SUCCESS)
}
