//! The project file, read strictly: every fault is listed with its line.

mod agent;
mod env;
mod identity;
mod keys;
mod sections;
mod service;
mod signer;
mod table;
mod top;

pub(super) use env::Env;
pub(super) use service::ServiceTable;
pub(super) use top::ProjectFile;
