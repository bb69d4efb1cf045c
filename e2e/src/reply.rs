//! What a test server answers, and how badly.

use std::io::{self, Write};
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

/// An answer. `Content-Length` is added unless it is given, or `Transfer-Encoding` is.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reply {
    /// Without one, the body is all that is sent.
    status: Option<u16>,
    headers: Vec<(String, String)>,
    body: Arc<Vec<u8>>,
    delay: Duration,
    drip: Option<Duration>,
    cut_after: Option<usize>,
}

impl Reply {
    /// A status with no body.
    pub fn status(status: u16) -> Self {
        Self { status: Some(status), ..Self::default() }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::json_text(status, body.to_string())
    }

    /// Text that claims to be JSON, sent as it is: for duplicate keys, `NaN` and exact digits.
    pub fn json_text(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::bytes(status, "application/json", body)
    }

    pub fn text(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::bytes(status, "text/plain; charset=utf-8", body)
    }

    pub fn html(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::bytes(status, "text/html; charset=utf-8", body)
    }

    pub fn bytes(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Arc::new(body.into()), ..Self::status(status) }.header("Content-Type", content_type)
    }

    /// Exactly these bytes, status line and all, and then the connection closes.
    pub fn raw(bytes: impl Into<Vec<u8>>) -> Self {
        Self { body: Arc::new(bytes.into()), ..Self::default() }
    }

    /// Keeps the client waiting for as long as the test lasts.
    pub fn never() -> Self {
        Self::hang_up().delay(Duration::MAX)
    }

    /// Closes the connection without a word.
    pub fn hang_up() -> Self {
        Self::default()
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    /// Waits before sending anything.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Sends the body a byte at a time, with this pause before each.
    pub fn drip(self, pause: Duration) -> Self {
        Self { drip: Some(pause), ..self }
    }

    /// Announces the whole body, sends only this many bytes of it, and closes the connection.
    pub fn cut_after(self, bytes: usize) -> Self {
        Self { cut_after: Some(bytes), ..self }
    }

    /// Sends the reply, and says whether the connection can carry another.
    pub(crate) fn send(&self, stream: &mut impl Write, head_only: bool) -> io::Result<bool> {
        sleep(self.delay);
        if let Some(status) = self.status {
            stream.write_all(self.head(status).as_bytes())?;
        }
        let length = if head_only && self.status.is_some() { 0 } else { self.cut_after.unwrap_or(usize::MAX) };
        let body = &self.body[..length.min(self.body.len())];
        match self.drip {
            None => stream.write_all(body)?,
            Some(pause) => {
                for byte in body.chunks(1) {
                    stream.flush()?;
                    sleep(pause);
                    stream.write_all(byte)?;
                }
            }
        }
        stream.flush()?;
        Ok(self.status.is_some() && self.cut_after.is_none() && self.value_of("connection") != Some("close"))
    }

    fn head(&self, status: u16) -> String {
        let mut head = format!("HTTP/1.1 {status} \r\n");
        for (name, value) in &self.headers {
            head += &format!("{name}: {value}\r\n");
        }
        if self.value_of("content-length").or(self.value_of("transfer-encoding")).is_none() {
            head += &format!("Content-Length: {}\r\n", self.body.len());
        }
        head + "\r\n"
    }

    fn value_of(&self, header: &str) -> Option<&str> {
        self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(header)).map(|(_, value)| value.as_str())
    }
}
