//! Getting a project going: fetching its spec, `init`, `doctor` and `operations`.

mod docs;
mod doctor;
mod envelope;
mod fetch;
mod finding;
mod first_case;
mod init;
mod listing;
mod model_probe;
mod probe;
mod reading_posts;
mod services;
mod sign_in;

use crate::phrases::Phrases;

pub(crate) use docs::initialise_from;
pub(crate) use doctor::examine;
pub(crate) use fetch::fetch_spec;
pub(crate) use init::initialise;
pub(crate) use listing::{Listing, columns};

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/setup.toml"));
