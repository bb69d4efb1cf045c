//! The journal of a run: append-only JSON lines under `.test-agent/runs`, from which it is shown and resumed.

mod entry;
mod past;
pub(crate) mod store;
mod trail;
mod writer;

pub(crate) use entry::Header;
pub(super) use entry::{Drawn, Next, Place, Saved, Spot};
pub(crate) use past::Past;
pub(super) use trail::{Recollection, Trail};
pub(crate) use writer::Journal;
