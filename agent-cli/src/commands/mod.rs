//! One file for each group of commands.

pub(crate) mod chat;
pub(crate) mod eval;
pub(crate) mod generate;
pub(crate) mod import;
pub(crate) mod mcp;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod scenario;
pub(crate) mod setup;
pub(crate) mod suite;
