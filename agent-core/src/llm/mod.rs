//! The model client, and the differences between providers.
//!
//! Each kind of difference has one home: `dialect` for what a request may hold, `portable` for tools' schemas,
//! `completion` for what a reply looks like, `stream` for one in pieces, `wire` for how messages are written and what
//! must be echoed, `responses` for the Responses API, `fault` for errors and `config` for addresses and keys.
//! `message` and `conversation` know no provider.

mod completion;
mod config;
mod conversation;
mod dialect;
mod endpoint;
mod error;
mod fault;
mod message;
mod model;
mod portable;
mod prose;
mod responses;
mod stream;
mod structured;
#[cfg(test)]
mod tests;
mod transport;
mod wire;

pub(crate) use config::ModelConfig;
pub(crate) use conversation::{Conversation, Reply, ToolCall};
pub(crate) use error::ModelError;
pub(crate) use message::Tool;
pub(crate) use model::{Model, Purpose};
pub(crate) use stream::Stream;
pub(crate) use structured::object_schema;
