//! Scenarios from recorded conversations.

mod mask;
mod read;
mod write;

pub(crate) use write::from_conversations;
