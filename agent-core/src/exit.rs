//! Every exit code. Scripts and CI depend on these numbers.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Success = 0,
    /// A check did not hold.
    Failed = 1,
    /// Bad flags or files.
    Usage = 2,
    /// A call did not work, or something that the work needs could not be reached.
    Error = 3,
    /// Nothing failed, but not everything was tested.
    Inconclusive = 4,
    /// Ctrl-C, numbered as shells do.
    Interrupted = 130,
}

impl Exit {
    pub(crate) fn code(self) -> u8 {
        self as u8
    }
}
