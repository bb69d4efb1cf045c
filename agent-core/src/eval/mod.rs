//! Measures a planner and a model on labelled tasks.

mod labels;
mod score;
mod view;

pub(crate) use labels::{Labelled, append, read};
pub(crate) use score::{Score, Trial};
pub(crate) use view::{progress, to_json, to_text};
