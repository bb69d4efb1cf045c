//! One self-contained page. It is complete without scripts, which only filter, search and page, so it still reads in
//! a mail preview or behind a strict content policy.

mod case;
mod page;
mod step;
mod timeline;

pub(crate) use page::render;
