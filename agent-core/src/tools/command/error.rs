//! Why a command gave no result.

use std::time::Duration;

use crate::outcome::ErrorKind;
use crate::template::TemplateError;
use crate::tools::named::NameError;
use crate::tools::process::ProcessError;

#[derive(Debug, thiserror::Error)]
pub(super) enum CommandError {
    #[error(transparent)]
    Name(#[from] NameError),
    #[error("{0}; give it under `with`, in [vars] or in the environment")]
    Template(#[from] TemplateError),
    #[error("the value of `{name}` is refused: {reason}")]
    Value { name: String, reason: &'static str },
    #[error("nothing says where its results go: use ${{junit}} in `run`, or set `junit` to a glob")]
    NoDestination,
    #[error("`junit` is not a valid glob: {0}")]
    Glob(#[from] glob::PatternError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("cannot make a temporary folder for its results: {0}")]
    Folder(#[from] std::io::Error),
    #[error("it did not end within {timeout:?} and was killed; raise `timeout` if it needs longer{output}")]
    Timeout { timeout: Duration, output: String },
    #[error("it ended ({status}) without writing a new JUnit file{output}")]
    NoReport { status: String, output: String },
    #[error("cannot read the JUnit file {file}: {cause}")]
    Report { file: String, cause: String },
    #[error("it failed ({status}) although its JUnit file shows no failed test{output}")]
    Unexplained { status: String, output: String },
}

impl CommandError {
    pub(super) fn kind(&self) -> ErrorKind {
        match self {
            Self::Value { .. } => ErrorKind::Refused,
            Self::Name(_) | Self::Template(_) | Self::NoDestination | Self::Glob(_) => ErrorKind::InvalidRequest,
            Self::Timeout { .. } => ErrorKind::Timeout,
            _ => ErrorKind::Command,
        }
    }
}
