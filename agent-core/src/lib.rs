//! The engine of `test-agent`: a model proposes API tests, and code runs and judges them.

mod agent;
mod api;
mod case;
mod check;
mod diagnosis;
mod error;
mod eval;
mod exit;
mod generate;
mod guard;
mod import;
mod json;
mod llm;
mod mcp;
mod monitor;
mod options;
mod outcome;
mod phrases;
mod plan;
mod project;
mod prompts;
mod report;
mod review;
mod runner;
mod scenario;
mod secret;
mod setup;
mod shape;
mod table;
mod task;
mod template;
mod text;
mod tools;
mod translate;
mod words;
mod yaml;

#[cfg(test)]
mod structure;

pub use api::*;
pub use monitor::Interrupt;
pub use outcome::Verdict;
pub use phrases::Lang;

/// A suite makes millions of small allocations, and frees many on another thread. This stands here because the command
/// line's own crate is built unoptimised, and every allocation would pass through its code.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
