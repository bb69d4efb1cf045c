//! Named, read-only queries.

mod error;
mod lists;
#[cfg(feature = "databases")]
mod mysql;
#[cfg(feature = "databases")]
mod postgres;
mod query;
#[cfg(feature = "databases")]
mod rows;
#[cfg(feature = "databases")]
mod sqlite;
mod statement;

pub(crate) use query::query;
pub(crate) use statement::parameters;
