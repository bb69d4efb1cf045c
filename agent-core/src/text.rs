//! Text as people save it, and text that is safe to show.

use std::borrow::Cow;
use std::path::Path;

/// Names the file, the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct TextError(String);

/// Reads a file of at most `limit` bytes through [`decode`].
pub(crate) fn read(path: &Path, limit: u64) -> Result<String, TextError> {
    todo!()
}

/// UTF-8, UTF-16 or GBK, with or without a BOM; line ends become `\n`.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, TextError> {
    todo!()
}

/// Without terminal escape sequences and control characters (`\n` and `\t` stay).
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    todo!()
}

/// At most `limit` characters, ending in `…` when cut.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    todo!()
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    todo!()
}

/// `500ms`, `2s`, `1.5s`, `3m`, `1h`.
pub(crate) fn parse_duration(text: &str) -> Result<std::time::Duration, TextError> {
    todo!()
}

/// Writes through a temporary file and a rename, making parent folders.
pub(crate) fn write_atomically(path: &Path, content: &[u8]) -> std::io::Result<()> {
    todo!()
}
