//! What a finished run left on its streams.

use std::fmt;

use serde_json::Value;

/// A finished run. The assertions chain, and show all of it when they fail; so does `{run}` in a message.
#[derive(Clone)]
pub struct Output {
    pub(crate) description: String,
    /// The exit code, or -1 when a signal ended the run.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Standard output as one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("stdout is not JSON: {error}\n{self}"),
        }
    }

    #[track_caller]
    pub fn assert_code(&self, code: i32) -> &Self {
        assert!(self.code == code, "expected exit code {code}\n{self}");
        self
    }

    #[track_caller]
    pub fn assert_stdout_has(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "expected {text:?} on stdout\n{self}");
        self
    }

    #[track_caller]
    pub fn assert_stderr_has(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "expected {text:?} on stderr\n{self}");
        self
    }

    /// The text is on at least one of the two streams.
    #[track_caller]
    pub fn assert_has(&self, text: &str) -> &Self {
        assert!(self.has(text), "expected {text:?} in the output\n{self}");
        self
    }

    /// The text is on neither stream.
    #[track_caller]
    pub fn assert_lacks(&self, text: &str) -> &Self {
        assert!(!self.has(text), "did not expect {text:?} in the output\n{self}");
        self
    }

    fn has(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { description, code, stdout, stderr } = self;
        write!(f, "$ {description}\nexit code {code}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
