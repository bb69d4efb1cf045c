//! HTTP calls to the target: one attempt at a time, with what is needed to build and repeat one.

mod body;
mod cookies;
mod curl;
mod payload;
mod retry;
mod send;

pub(crate) use body::{BODY_LIMIT, read as read_body};
pub(crate) use cookies::Jar;
pub(crate) use curl::curl;
pub(crate) use payload::{FormPart, Payload};
pub(crate) use retry::{is_transient, pause_before_retry};
pub(crate) use send::{Broken, Outgoing, header, send};
