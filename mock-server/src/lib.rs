//! The order API that test-agent's demo, examples and tests run against.
//!
//! ```
//! # #[tokio::main] async fn main() -> Result<(), mock_server::Error> {
//! let mock = mock_server::Mock::start(mock_server::Options::default()).await?;
//! println!("{}/api/orders/ORDER1001", mock.url());
//! mock.shutdown().await;
//! # Ok(()) }
//! ```

mod app;
mod bugs;
mod enveloped;
mod error;
mod incident;
mod log;
mod reply;
mod route;
mod samples;
mod server;
mod shop;
mod trace;

pub use bugs::{SeededBug, seeded_bugs};
pub use error::Error;
pub use server::{Mock, Options};
