//! The engine of `test-agent`: a model proposes API tests, and code runs and judges them.

mod agent;
mod api;
mod audit;
mod case;
mod check;
mod diagnosis;
mod eval;
mod generate;
mod json;
mod llm;
mod monitor;
mod outcome;
mod phrases;
mod project;
mod prompts;
mod report;
mod runner;
mod scenario;
mod secret;
mod setup;
mod shape;
mod task;
mod template;
mod text;
mod tools;
mod yaml;

pub use api::*;
pub use monitor::Interrupt;
pub use outcome::Verdict;
pub use phrases::Lang;
