//! Cases from requirements: the model writes test points, and each is planned like any task.

mod clean_up;
mod document;
pub(crate) mod layout;
mod points;
mod prose;
mod table;
mod trace;

pub(crate) use clean_up::without_added_clean_up;
pub(crate) use document::{Document, Requirement};
pub(crate) use points::design;
pub(crate) use trace::{Trace, Unfit};

pub(crate) static SAY: crate::phrases::Phrases =
    crate::phrases::Phrases::new(include_str!("../../../data/phrases/requirements.toml"));
