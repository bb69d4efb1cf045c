//! The public surface: [`Tester`], its options and its [`Report`]. Every name here is a promise.

mod error;
mod report;
mod setup;
mod suite;
mod task;
mod tester;

pub use error::Error;
pub use report::*;
pub use setup::*;
pub use suite::*;
pub use task::*;
pub use tester::{Settings, Tester};
