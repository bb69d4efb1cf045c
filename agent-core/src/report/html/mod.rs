//! One self-contained page. It is complete without scripts, which only filter, search and page, so it still reads in
//! a mail preview or behind a strict content policy.
//!
//! The templates are `maud`'s, which escape every value that is not marked `PreEscaped`.

mod case;
mod page;
mod step;
mod timeline;

pub(crate) use page::render;

/// For text that came from a run: a response or a log line may hold terminal colours and control characters.
use crate::text::printable as plain;
