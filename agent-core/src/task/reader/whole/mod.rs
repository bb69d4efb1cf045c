//! From statements to the reading of a whole task.
//!
//! `pass` reads sentence by sentence, and stops at the first words that it does not understand. `scope` decides what
//! stands of that sentence, `doubts` withdraws what the rest of the task leaves unclear, `refusals` what an envelope
//! does not show, and `consent` the writes that are not plainly asked for. `turns` reads a task again with a response's
//! shape, or after another turn.

mod calls;
mod consent;
mod doubts;
mod pass;
mod refusals;
mod scope;
pub(super) mod turns;
