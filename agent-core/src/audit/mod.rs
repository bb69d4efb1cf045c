//! The audit: accepts or refuses what a planner proposes. What it accepts forms the case. No I/O.

mod checks;
mod cleanup;
mod coverage;
mod cues;
mod disagreement;
mod draft;
mod exam;
mod fields;
mod parts;
mod refusal;
mod sending;
mod steps;
mod values;
mod verify;

pub(crate) use checks::CheckProposal;
pub(crate) use draft::{Draft, Earlier, Ticket};
pub(crate) use exam::{Paper, Question, Situation};
pub(crate) use refusal::Refusal;
pub(crate) use steps::StepProposal;
