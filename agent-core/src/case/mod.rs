//! The case and its file format.

mod approval;
mod approve;
mod data;
mod file;
mod find;
mod flow;
mod keys;
mod model;
mod read;
#[cfg(test)]
mod tests;
mod tool;
mod write;

pub(crate) use approve::approve;
pub(crate) use data::{Rows, Source, without_cells};
pub(crate) use file::{MAX_BYTES, Problem, parse, parse_file, read, read_text};
pub(crate) use find::{Found, is_never_entered, near, yaml_files};
pub(crate) use flow::{Flow, FlowStep, Flows};
pub(crate) use keys::{CASE as CASE_KEYS, NO_REASON};
pub(crate) use model::{
    Action, As, Body, Capture, Case, Expectation, IdempotencyKey, MarkerPlace, NextPage, Paginate, Part, PartContent,
    Poll, Repetition, Request, Step, Weight,
};
pub(crate) use read::skip as read_skip;
pub(crate) use tool::{ToolKind, ToolStep};

/// Any HTTP method, since a spec may define its own. Those of cases and operations are in upper case.
pub(crate) use hyper::Method;
pub(crate) use model::{DEFAULT_SERVICE, NO_SIGNER, on_service};
