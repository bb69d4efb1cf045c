//! The public surface: [`Tester`], its options and its [`Report`]. Every name here is a promise.

mod approve;
mod chat;
mod eval;
mod generate;
mod import;
mod mcp;
mod open_task;
mod report;
mod requirements;
mod results;
mod scenario;
mod setup;
mod stored;
mod suite;
mod task;
mod tester;

pub use chat::*;
pub use eval::*;
pub use generate::*;
pub use import::*;
pub use report::*;
pub use results::{CaseResult, CheckResult, StepResult};
pub use scenario::*;
pub use setup::*;
pub use stored::StoredRun;
pub use task::*;
pub use tester::Tester;

pub use crate::error::{Error, ErrorKind};
pub use crate::options::{Planner, Settings, SuiteOptions, TaskOptions};
