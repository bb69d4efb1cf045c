//! A request as a test server saw it.

use std::io::{BufRead, Read};

use serde_json::Value;

/// A request as it was on the wire: nothing in it is decoded.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    /// The path and the query together, as in the request line.
    pub target: String,
    pub path: String,
    /// What follows the `?`, or nothing.
    pub query: String,
    /// In the order sent, with names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    /// The first header of that name, in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The first query value of that name, still percent-encoded.
    pub fn param(&self, name: &str) -> Option<&str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// Such as `GET /orders?page=2`.
    pub fn line(&self) -> String {
        format!("{} {}", self.method, self.target)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body as JSON, or `null` when it is not.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// Gives nothing when the connection ends or does not speak HTTP.
    pub(crate) fn read(stream: &mut impl BufRead) -> Option<Self> {
        // A TLS greeting holds no line end to wait for.
        stream.fill_buf().ok()?.first().filter(|byte| byte.is_ascii_alphabetic())?;
        let first = read_line(stream)?;
        let mut words = first.split(' ');
        let (method, target) = (words.next()?.to_owned(), words.next()?.to_owned());
        let (path, query) = target.split_once('?').unwrap_or((&target, ""));
        let mut request = Self { method, path: path.to_owned(), query: query.to_owned(), target, ..Self::default() };
        while let Some((name, value)) = read_line(stream)?.split_once(':') {
            request.headers.push((name.to_ascii_lowercase(), value.trim().to_owned()));
        }
        if request.header("transfer-encoding").is_some() {
            loop {
                let size = u64::from_str_radix(&read_line(stream)?, 16).ok()?;
                request.read_body(stream, size)?;
                read_line(stream)?;
                if size == 0 {
                    break;
                }
            }
        } else if let Some(length) = request.header("content-length") {
            request.read_body(stream, length.parse().ok()?)?;
        }
        Some(request)
    }

    fn read_body(&mut self, stream: &mut impl BufRead, size: u64) -> Option<()> {
        let read = stream.take(size).read_to_end(&mut self.body).ok()?;
        (read as u64 == size).then_some(())
    }
}

fn read_line(stream: &mut impl BufRead) -> Option<String> {
    let mut line = Vec::new();
    stream.read_until(b'\n', &mut line).ok()?;
    line.ends_with(b"\n").then(|| String::from_utf8_lossy(&line).trim_end().to_owned())
}
