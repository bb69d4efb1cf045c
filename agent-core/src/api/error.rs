//! The error of the public surface.

use std::fmt::Display;

/// The work could not start, or its result could not be written: bad settings, a bad file, nothing selected.
/// The message names the cause and the fix. What goes wrong *in* a test is a verdict, not an `Error`.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    exit_code: u8,
}

impl Error {
    pub(crate) fn usage(message: impl Display) -> Self {
        Self { message: message.to_string(), exit_code: 2 }
    }

    /// Something outside the user's files did not work: the target that serves the spec, the model, the disk.
    pub(crate) fn environment(message: impl Display) -> Self {
        Self { message: message.to_string(), exit_code: 3 }
    }

    pub(crate) fn interrupted(self) -> Self {
        Self { exit_code: 130, ..self }
    }

    /// 2 for bad flags or files, 3 when something that the work needs could not be reached, 130 when interrupted.
    pub fn exit_code(&self) -> u8 {
        self.exit_code
    }
}
