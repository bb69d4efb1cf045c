//! One file for each group of commands.

pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod setup;
pub(crate) mod suite;
