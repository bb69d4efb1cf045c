//! What touches the system under test.

pub(crate) mod command;
pub(crate) mod http;
pub(crate) mod junit;
pub(crate) mod logs;
pub(crate) mod named;
pub(crate) mod net;
pub(crate) mod process;
pub(crate) mod signals;
pub(crate) mod sql;
mod step;

pub(crate) use step::{implied_checks, run};
