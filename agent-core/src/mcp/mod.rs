//! The tools of the Model Context Protocol server. The client's model writes cases, and the runner judges them.
//!
//! | Part | Job |
//! | --- | --- |
//! | `calls` | The tools' definitions, and their arguments |
//! | `briefing` | What a client is told of the project and its operations |
//! | `admission`, `rules`, `variables`, `files` | What a client's case may do, read and send |
//! | `saving` | Keep a case among the project's |
//! | `results`, `details` | A run in few words, and step by step |

mod admission;
pub(crate) mod briefing;
mod calls;
pub(crate) mod details;
pub(crate) mod files;
pub(crate) mod results;
mod rules;
pub(crate) mod saving;
mod variables;

use std::fmt::Display;

pub(crate) use admission::{admit_to_run, for_task};
pub(crate) use calls::{Call, definitions};

use crate::error::Error;
use crate::prompts::Prompts;

static PROMPTS: Prompts = Prompts::new(include_str!("../../data/prompts/mcp.toml"));

/// A call that is not carried out. The text under `key` says how to mend it.
fn refusal(key: &str, values: &[(&str, &dyn Display)]) -> Error {
    Error::usage(PROMPTS.text(key, values))
}
