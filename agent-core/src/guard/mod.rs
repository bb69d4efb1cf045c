//! Guards: what is wrong in a plan whatever language its task is in. They are functions of the plan, and do no I/O.
//!
//! A guard that had to understand a sentence would not be a guard. That is the reviewer's work.

mod checks;
mod cleanup;
mod flows;
mod ids;
mod origin;
mod own_data;
mod refusal;
mod sending;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use checks::holds_anyway;
pub(crate) use origin::created;
pub(crate) use own_data::foreign_write;
pub(crate) use refusal::{Code, Refusal};
pub(crate) use sending::is_forbidden_header;
pub(crate) use view::{Guards, missing_quote};
