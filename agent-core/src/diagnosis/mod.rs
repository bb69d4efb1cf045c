//! Explains a verdict, and cannot change it.

mod business_code;
mod by_model;
mod by_time;
mod case_summary;
mod checks;
mod diagnose;
mod explain;
mod failure;
mod finding;
mod log_search;
mod model_tools;
mod owners;
mod rules;
mod status;

pub(crate) use diagnose::diagnose;
pub(crate) use explain::explain;

#[cfg(test)]
mod tests;
