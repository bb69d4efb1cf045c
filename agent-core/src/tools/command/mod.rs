//! Existing test suites: a fixed argument list whose results are read from JUnit XML.

mod arguments;
mod error;
mod reports;
mod shells;
mod suite;

pub(crate) use arguments::parameters;
pub(crate) use suite::{implied_checks, run};
