//! The words in an API's names, and what its verbs say that a request does.

mod names;
mod verbs;

pub(crate) use names::{is_id_name, singular, split_words};
pub(crate) use verbs::{Verb, sounds_like_a_write};
