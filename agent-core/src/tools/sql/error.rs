//! Why a query gave no rows.

use std::time::Duration;

use crate::outcome::ErrorKind;
use crate::template::TemplateError;
use crate::tools::named::NameError;

#[derive(Debug, thiserror::Error)]
#[cfg_attr(not(feature = "databases"), allow(dead_code))]
pub(super) enum SqlError {
    #[error(transparent)]
    Name(#[from] NameError),
    #[error("in the database's URL, {0}")]
    Template(#[from] TemplateError),
    #[error("the database's URL must start with sqlite:, postgres:// or mysql://")]
    Scheme,
    #[error("its SQL {0}")]
    Statement(&'static str),
    #[error("it needs a value for `:{0}`; give it under `with`")]
    Missing(String),
    #[error(
        "`:{0}` is an empty list, with which `in` would test nothing; skip the step with `when` if that may happen"
    )]
    EmptyList(String),
    #[error("`:{0}` has more than {1} items; give it a shorter list")]
    LongList(String, usize),
    #[error("`:{0}` holds lists or objects, which `in` cannot compare; give it plain values, such as $.items[*].id")]
    NestedList(String),
    #[error("`:{0}` is a list, where the SQL takes one value; write `in (:{0})`, or pass it to a JSON function")]
    StrayList(String),
    #[cfg(not(feature = "databases"))]
    #[error("this build has no database drivers; build it with the `databases` feature")]
    NoDrivers,
    #[error("cannot reach the database: {0}")]
    Unreachable(String),
    #[error("the database refused it, because queries are read-only: {0}")]
    Write(String),
    #[error("the database rejected it: {0}")]
    Rejected(String),
    #[error("it did not end within {0:?}; narrow it, or raise its `timeout`")]
    Timeout(Duration),
    #[error("it has more than {0} rows; narrow it, or raise its `max_rows`")]
    TooManyRows(usize),
    #[error("its rows are larger than {0} MiB; select fewer columns")]
    TooLarge(usize),
    #[error("it has two columns named `{0}`; rename one with `as`")]
    RepeatedColumn(String),
}

impl SqlError {
    pub(super) fn kind(&self) -> ErrorKind {
        match self {
            Self::Name(_)
            | Self::Template(_)
            | Self::Scheme
            | Self::Statement(_)
            | Self::Missing(_)
            | Self::EmptyList(_)
            | Self::LongList(..)
            | Self::NestedList(_)
            | Self::StrayList(_) => ErrorKind::InvalidRequest,
            Self::Timeout(_) => ErrorKind::Timeout,
            _ => ErrorKind::Database,
        }
    }

    pub(super) fn is_passing(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Timeout(_))
    }
}
