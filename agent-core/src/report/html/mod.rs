//! One self-contained page. It is complete without scripts, which filter, search, page and copy, so it still reads in
//! a mail preview or behind a strict content policy.
//!
//! Search passes over what has the class `own` (the page's own words), and finds what has the class `aside` (hosts,
//! headers) only by a long word, such as a trace id.
//!
//! The templates are `maud`'s, which escape every value that is not marked `PreEscaped`.

mod case;
mod fold;
mod groups;
mod page;
mod review;
mod step;
mod timeline;
mod top;

pub(crate) use page::render;

/// For text that came from a run: a response or a log line may hold terminal colours and control characters.
use crate::text::printable as plain;

/// One of our own sentences, with its commands set as code.
fn with_code(sentence: &str) -> maud::Markup {
    maud::html! {
        @for (index, part) in sentence.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}
