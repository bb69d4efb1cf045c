//! The public surface: [`Tester`], its options and its [`Report`]. Every name here is a promise.

mod chat;
mod error;
mod eval;
mod generate;
mod report;
mod requirements;
mod scenario;
mod setup;
mod stored;
mod suite;
mod task;
mod tester;

pub use chat::*;
pub use error::Error;
pub use eval::*;
pub use generate::*;
pub use report::*;
pub use scenario::*;
pub use setup::*;
pub use stored::StoredRun;
pub use suite::*;
pub use task::*;
pub use tester::{Settings, Tester};
