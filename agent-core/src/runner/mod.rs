//! Executes cases and keeps the journal. Never the model.
//!
//! A [`Runner`] owns what the cases of a run share, and starts an [`Execution`] for each case. A step is one round, or
//! several if it has a loop. Each part borrows only what its job needs:
//!
//! | Part | Job |
//! | --- | --- |
//! | `context::Context` | The project, the secrets, the wording of errors, and Ctrl-C |
//! | `request`, `payload`, `target` | Build a request, and decide whether it may be sent |
//! | `login::Authenticator` | Find an identity's credentials |
//! | `ready`, `signing` | Add the credentials and the signature to one attempt |
//! | `call::Sender` | Send one request, with its retries and redirects |
//! | `round::RoundRunner` | Run one round of any kind of step, with `poll` and `pages` |
//! | `flow` | Run the steps of a flow, with its inputs |
//! | `judge::Judge` | Evaluate checks and captures |
//! | `record` | Put the redacted result on the record |

mod amend;
mod call;
mod cleanup;
mod clients;
mod condition;
mod context;
mod drift;
mod exchange;
mod execution;
mod failed_reads;
mod failure;
mod finish;
mod flow;
mod history;
mod holding;
mod identity;
pub(crate) mod journal;
mod judge;
pub(crate) mod library;
mod login;
mod next_page;
mod pace;
mod page_marker;
mod pages;
mod payload;
mod poll;
mod problems;
mod queued;
mod ready;
mod recall;
mod record;
mod request;
mod round;
mod run;
pub(crate) mod schedule;
mod secrets;
pub(crate) mod show;
mod signing;
mod stream;
mod styles;
mod target;
mod variables;
mod view;

pub(crate) use execution::{Ending, Execution};
pub(crate) use journal::Journal;
pub(crate) use pages::is_gathered;
pub(crate) use problems::problems;
pub(crate) use queued::Queued;
pub(crate) use run::{Runner, RunnerError};
pub(crate) use secrets::{is_secret_subject, project_redactor};
pub(crate) use view::StepView;

static SAY: crate::phrases::Phrases = crate::phrases::Phrases::new(include_str!("../../data/phrases/runner.toml"));
