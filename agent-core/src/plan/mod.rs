//! A plan: the steps and checks that somebody proposes for a task, before they count. No I/O.

mod agreement;
pub(crate) mod describe;
mod disagreement;
mod doubt;
mod edit;
pub(crate) mod flows;
mod from_reader;
pub(crate) mod parts;
mod steps;
mod task;

pub(crate) use agreement::{agreed, is_call};
pub(crate) use disagreement::disagreements;
pub(crate) use doubt::{is_doubtful, is_in_spec};
pub(crate) use edit::{Edit, EditError, History};
pub(crate) use from_reader::ReaderPlan;
pub(crate) use steps::{Plan, Planned};
pub(crate) use task::{Earlier, Task};
