//! HTTP calls to the target: one attempt at a time, with what is needed to build and repeat one.

mod body;
mod coding;
mod cookies;
mod curl;
mod curl_shell;
mod payload;
mod records;
mod retry;
mod send;
mod sheet;
mod stream;

pub(crate) use body::{is_converted, is_plain, read as read_body};
pub(crate) use coding::BODY_LIMIT;
pub(crate) use cookies::Jar;
pub(crate) use curl::{Manner, curl};
pub(crate) use payload::{FormPart, PartSource, Payload};
pub(crate) use retry::{is_transient, pause_before_retry};
pub(crate) use send::{Broken, Outgoing, Received, Wanted, header, receive, send};
pub(crate) use sheet::read_rows;
