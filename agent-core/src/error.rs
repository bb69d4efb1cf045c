//! The error of the public surface.

use std::fmt::Display;

use crate::exit::Exit;
use crate::secret::{self, Redacted};

/// The work could not start, or its result could not be written: bad settings, a bad file, nothing selected.
/// The message names the cause and the fix. What goes wrong *in* a test is a verdict, not an `Error`.
#[derive(Debug, thiserror::Error)]
#[error("{}", **message)]
pub struct Error {
    message: Redacted<String>,
    kind: ErrorKind,
}

/// What stood in the way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Bad settings or a bad file. Nothing was sent.
    Usage,
    /// Something that the work needs did not work: the target that serves the spec, the model, the disk.
    Environment,
    /// The [`Interrupt`](crate::Interrupt) was triggered.
    Interrupted,
}

impl ErrorKind {
    /// What the command line exits with for it.
    pub fn exit_code(self) -> u8 {
        let exit = match self {
            Self::Usage => Exit::Usage,
            Self::Environment => Exit::Error,
            Self::Interrupted => Exit::Interrupted,
        };
        exit.code()
    }
}

impl Error {
    pub(crate) fn usage(message: impl Display) -> Self {
        Self { message: secret::for_error(message.to_string()), kind: ErrorKind::Usage }
    }

    pub(crate) fn environment(message: impl Display) -> Self {
        Self { message: secret::for_error(message.to_string()), kind: ErrorKind::Environment }
    }

    pub(crate) fn interrupted(self) -> Self {
        Self { kind: ErrorKind::Interrupted, ..self }
    }

    /// What stood in the way.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// 2 for bad flags or files, 3 when something that the work needs could not be reached, 130 when interrupted.
    pub fn exit_code(&self) -> u8 {
        self.kind.exit_code()
    }
}
