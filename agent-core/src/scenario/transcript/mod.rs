//! Scenarios from recorded conversations.

mod mask;
mod read;
mod write;

pub(crate) use read::TranscriptError;
pub(crate) use write::from_conversations;
