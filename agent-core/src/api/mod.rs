//! The public surface: [`Tester`], its options and its [`Report`]. Every name here is a promise.

mod approve;
mod chat;
mod eval;
mod generate;
mod import;
mod mcp;
mod open_task;
mod plan;
mod report;
mod requirements;
mod results;
mod scenario;
mod setup;
mod stored;
mod suite;
mod task;
mod tester;

pub use chat::Chat;
pub use eval::{EvalOptions, Evaluation};
pub use generate::{GenerateOptions, Generated};
pub use import::ImportOptions;
pub use plan::Plan;
pub use report::{Format, Report};
pub use results::{CaseResult, CheckResult, StepResult};
pub use scenario::ScenarioOptions;
pub use setup::Printout;
pub use stored::StoredRun;
pub use task::{parse_duration, read_task};
pub use tester::Tester;

pub use crate::error::{Error, ErrorKind};
pub use crate::options::{Planner, Settings, SuiteOptions, TaskOptions};
