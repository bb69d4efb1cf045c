//! Explains a verdict, and cannot change it.

mod by_time;
mod checks;
mod diagnose;
mod dossier;
mod explain;
mod failure;
mod finding;
mod inquiry;
mod instruments;
mod owners;
mod rules;
mod signals;
mod status;
mod trail;

pub(crate) use diagnose::diagnose;
pub(crate) use explain::explain;

#[cfg(test)]
mod tests;
