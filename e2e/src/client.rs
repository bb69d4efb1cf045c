//! A plain HTTP client, for setting a server up and for looking at what a run left on it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

/// A request to one of the test's own servers: `Fetch::new("GET", format!("{}/api/catalog", mock.url())).send()`.
#[must_use = "nothing is sent before `send`"]
pub struct Fetch {
    host: String,
    head: String,
    body: Vec<u8>,
}

impl Fetch {
    /// The URL goes on the wire as it is written.
    pub fn new(method: &str, url: impl AsRef<str>) -> Self {
        let rest = url.as_ref().strip_prefix("http://").expect("a plain HTTP URL");
        let (host, target) = rest.split_once('/').unwrap_or((rest, ""));
        // HTTP/1.0, so that the answer is never chunked and ends with the connection.
        let head = format!("{method} /{target} HTTP/1.0\r\nHost: {host}\r\nConnection: close\r\n");
        Self { host: host.to_owned(), head, body: Vec::new() }
    }

    pub fn header(mut self, name: &str, value: impl AsRef<str>) -> Self {
        self.head += &format!("{name}: {}\r\n", value.as_ref());
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("Authorization", format!("Bearer {token}"))
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self }
    }

    pub fn json(self, body: &Value) -> Self {
        self.header("Content-Type", "application/json").body(body.to_string())
    }

    #[track_caller]
    pub fn send(self) -> Fetched {
        let mut stream = TcpStream::connect(&self.host).expect("the server accepts a connection");
        stream.set_read_timeout(Some(Duration::from_secs(120))).expect("a connected socket");
        let head = format!("{}Content-Length: {}\r\n\r\n", self.head, self.body.len());
        let mut bytes = Vec::new();
        // A server that refuses a body may answer and hang up before it has read it all.
        let sent = stream.write_all(&[head.as_bytes(), &self.body].concat());
        let read = stream.read_to_end(&mut bytes);
        let text = String::from_utf8_lossy(&bytes);
        let Some((head, body)) = text.split_once("\r\n\r\n") else { panic!("no answer: {sent:?} {read:?} {text:?}") };
        let status = head.split(' ').nth(1).and_then(|status| status.parse().ok()).expect("a status line");
        Fetched { status, head: head.to_owned(), text: body.to_owned() }
    }
}

/// The answer to a [`Fetch`].
#[derive(Debug)]
pub struct Fetched {
    pub status: u16,
    head: String,
    pub text: String,
}

impl Fetched {
    /// The first header of that name, in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(':'));
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    /// The body as JSON, or `null` when it is not.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }
}
