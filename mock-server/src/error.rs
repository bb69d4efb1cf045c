//! Why the mock could not start.

use std::io;
use std::path::PathBuf;

/// Why the mock could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("port {0} is already in use: stop what listens there, or choose another with --port (0 picks a free one)")]
    PortTaken(u16),
    #[error("cannot listen on 127.0.0.1:{port}: {cause}")]
    Listen { port: u16, cause: io::Error },
    #[error("cannot open the log file {}: {cause}", path.display())]
    LogFile { path: PathBuf, cause: io::Error },
    #[error("there is no bug named `{0}`: --list-bugs prints the names")]
    UnknownBug(String),
}
