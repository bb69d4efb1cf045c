//! A response's body as text, and as the value that `$` stands for.

use std::borrow::Cow;

use encoding_rs::{Encoding, GBK, UTF_8};
use serde_json::Value;

use super::records::{MOST_RECORDS, RecordKind, Records};
use super::send::header;
use super::sheet::{self, MOST_CELLS};
use crate::check::Observation;
use crate::json::{self, JsonError};
use crate::table::TableError;

const LINE_TYPES: [&str; 6] = ["ndjson", "jsonl", "jsonlines", "json-lines", "ldjson", "stream+json"];

/// Why a body has no `$`.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BodyError {
    #[error("the body is not valid {0}; it must declare its charset")]
    Charset(&'static str),
    #[error("the body is empty, not JSON")]
    Empty,
    #[error("the body is HTML or XML, not JSON")]
    Markup,
    #[error("the body cannot be read as JSON: {0}")]
    Json(JsonError),
    #[error("line {0} of the body cannot be read as JSON: {1}")]
    Line(usize, JsonError),
    #[error("the event stream holds no event")]
    NoEvent,
    #[error("the event stream ends inside an event; a blank line must follow each")]
    UnfinishedEvent,
    #[error("the body is over the limit of {MOST_RECORDS} events or lines")]
    TooManyRecords,
    #[error("the body is over the limit of {MOST_CELLS} cells")]
    TooManyCells,
    #[error("the body cannot be read as a table: {0}")]
    Table(Box<TableError>),
}

/// What a response's headers say that its body is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    /// JSON, or anything that is only text or bytes to us.
    Plain,
    Records(RecordKind),
    Table,
}

impl Format {
    pub(super) fn of(headers: &[(String, String)]) -> Self {
        let declared = header(headers, "content-type").and_then(|all| all.split(';').next()).unwrap_or_default();
        if declared == "application/json" {
            return Self::Plain;
        }
        let declared = declared.trim().to_ascii_lowercase();
        let subtype = declared.rsplit('/').next().unwrap_or_default();
        match subtype.trim_start_matches("x-") {
            "event-stream" => Self::Records(RecordKind::Event),
            subtype if LINE_TYPES.contains(&subtype) => Self::Records(RecordKind::Line),
            subtype if sheet::is_announced(subtype, headers) => Self::Table,
            _ => Self::Plain,
        }
    }
}

/// The body as text (a BOM beats the declared character set), and its `$` or why it has none.
pub(crate) fn read(bytes: &[u8], headers: &[(String, String)]) -> (String, Result<Value, BodyError>) {
    let (text, encoding, malformed) = charset(headers).unwrap_or(UTF_8).decode(bytes);
    let value = match Format::of(headers) {
        Format::Records(RecordKind::Line) => {
            // One document that is spread over several lines is no list of lines.
            Records::of_whole(RecordKind::Line, &text).or_else(|error| json::parse(&text).map_err(|_| error))
        }
        // A service that fails after it has set its headers sends its usual JSON under them.
        _ if is_object(&text) => as_json(&text),
        Format::Records(kind) => Records::of_whole(kind, &text),
        Format::Plain | Format::Table => as_json(&text),
    };
    let value = value.and_then(|value| if malformed { Err(BodyError::Charset(encoding.name())) } else { Ok(value) });
    let guessed = (malformed && charset(headers).is_none()).then(|| as_gbk(bytes, headers)).flatten();
    (guessed.unwrap_or(text).into_owned(), value)
}

/// Text that is not UTF-8 and does not say what it is. Left garbled, it would pass any `not contains`.
fn as_gbk<'a>(bytes: &'a [u8], headers: &[(String, String)]) -> Option<Cow<'a, str>> {
    let declared = header(headers, "content-type").unwrap_or_default();
    let is_text = ["text/", "json", "xml"].iter().any(|kind| declared.contains(kind)) || !is_plain(headers);
    is_text.then(|| GBK.decode_without_bom_handling_and_without_replacement(bytes))?
}

/// Whether `$` is our own view of the body, to which neither the spec's schemas nor the project's rules apply.
pub(crate) fn is_converted(observation: &Observation) -> bool {
    match Format::of(&observation.headers) {
        Format::Plain => false,
        Format::Records(RecordKind::Line) => true,
        _ => !is_object(&observation.text),
    }
}

/// Whether the headers announce nothing that we would convert.
pub(crate) fn is_plain(headers: &[(String, String)]) -> bool {
    Format::of(headers) == Format::Plain
}

pub(super) fn charset(headers: &[(String, String)]) -> Option<&'static Encoding> {
    let mut parameters = header(headers, "content-type")?.split(';').skip(1).filter_map(|one| one.split_once('='));
    let (_, label) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Encoding::for_label_no_replacement(label.trim().trim_matches('"').as_bytes())
}

fn is_object(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

fn as_json(text: &str) -> Result<Value, BodyError> {
    json::parse(text).map_err(|error| match text.trim_start().chars().next() {
        None => BodyError::Empty,
        Some('<') => BodyError::Markup,
        Some(_) => BodyError::Json(error),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn value(bytes: &[u8], content_type: &str) -> Result<Value, BodyError> {
        read(bytes, &[("content-type".to_owned(), content_type.to_owned())]).1
    }

    #[test]
    fn a_declared_charset_and_a_bom_are_honoured() {
        let gbk = encoding_rs::GBK.encode("\"已支付\"").0;
        assert_eq!(value(&gbk, "application/json; Charset=\"GBK\"").unwrap(), json!("已支付"));
        assert_eq!(value("\u{feff}\"已支付\"".as_bytes(), "text/plain; charset=gbk").unwrap(), json!("已支付"));
        assert!(matches!(value(&gbk, "application/json"), Err(BodyError::Charset(_))));
    }
}
