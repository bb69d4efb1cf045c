//! Text on its way in from files, and on its way out to people.

mod duration;
mod encoding;
mod files;
mod shown;

pub(crate) use duration::{parse_duration, print_duration};
pub(crate) use encoding::decode;
pub(crate) use files::{digest, inside, leaves_this_machine, portable, read, read_bytes, write_atomically};
pub(crate) use shown::{nearest, one_line, printable, shorten};

/// Names the file, the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct TextError(String);
