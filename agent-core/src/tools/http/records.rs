//! Bodies that are a series of records: server-sent events, and lines of JSON.

use serde_json::{Value, json};

use super::body::BodyError;
use crate::json;

/// A record takes far more memory than its text, so the cap on bytes is not enough.
pub(super) const MOST_RECORDS: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RecordKind {
    Event,
    Line,
}

/// Reads records a line at a time.
pub(super) struct Records {
    kind: RecordKind,
    lines: usize,
    /// Of the event that is being read.
    name: Option<String>,
    id: Option<String>,
    data: Option<String>,
}

impl RecordKind {
    /// The `$` of a body with these records.
    pub(super) fn value(self, records: Vec<Value>) -> Value {
        match self {
            Self::Event => Value::Object([("events".to_owned(), records.into())].into_iter().collect()),
            Self::Line => records.into(),
        }
    }

    /// Adds to a `$` that [`Self::value`] gave.
    pub(super) fn append(self, value: &mut Value, record: Value) -> Result<(), BodyError> {
        let list = if self == Self::Event { value.get_mut("events") } else { Some(value) };
        let list = list.and_then(Value::as_array_mut).filter(|list| list.len() < MOST_RECORDS);
        list.map(|list| list.push(record)).ok_or(BodyError::TooManyRecords)
    }
}

impl Records {
    pub(super) fn new(kind: RecordKind) -> Self {
        Self { kind, lines: 0, name: None, id: None, data: None }
    }

    /// The `$` of a body that has ended.
    pub(super) fn of_whole(kind: RecordKind, text: &str) -> Result<Value, BodyError> {
        let (mut reader, mut value, mut is_empty) = (Self::new(kind), kind.value(Vec::new()), true);
        let mut rest = text;
        while !rest.is_empty() {
            let (line, after) = rest.split_at(first_line(rest.as_bytes()).unwrap_or(rest.len()));
            rest = after;
            if let Some(record) = reader.read(line)? {
                kind.append(&mut value, record)?;
                is_empty = false;
            }
        }
        match kind {
            _ if reader.name.is_some() || reader.data.is_some() => Err(BodyError::UnfinishedEvent),
            RecordKind::Event if is_empty => Err(BodyError::NoEvent),
            RecordKind::Line if is_empty => Err(BodyError::Empty),
            _ => Ok(value),
        }
    }

    /// Takes in one line, and gives the record that it completes.
    pub(super) fn read(&mut self, line: &str) -> Result<Option<Value>, BodyError> {
        self.lines += 1;
        let line = line.trim_end_matches(['\r', '\n']);
        let line = if self.lines == 1 { line.trim_start_matches('\u{feff}') } else { line };
        match self.kind {
            RecordKind::Line if line.trim().is_empty() => Ok(None),
            RecordKind::Line => json::parse(line).map(Some).map_err(|error| BodyError::Line(self.lines, error)),
            RecordKind::Event if line.is_empty() => Ok(self.take_event()),
            RecordKind::Event => {
                let (field, value) = line.split_once(':').unwrap_or((line, ""));
                let value = value.strip_prefix(' ').unwrap_or(value);
                match (field, &mut self.data) {
                    ("data", Some(data)) => data.extend(["\n", value]),
                    ("data", data) => *data = Some(value.to_owned()),
                    ("event", _) => self.name = Some(value.to_owned()).filter(|name| !name.is_empty()),
                    ("id", _) => self.id = Some(value.to_owned()),
                    // A comment, `retry`, or a field that the standard says to pass over.
                    _ => {}
                }
                Ok(None)
            }
        }
    }

    /// Unlike a browser, this keeps a named event that has no data, and gives no event the id of an earlier one: a
    /// tester asks what the server sent.
    fn take_event(&mut self) -> Option<Value> {
        let (name, id, data) = (self.name.take(), self.id.take(), self.data.take());
        (name.is_some() || data.is_some()).then(|| {
            let mut event = json!({"event": name.as_deref().unwrap_or("message"), "id": id});
            let data = data.map_or(Value::Null, |text| json::parse(&text).unwrap_or(Value::String(text)));
            event.as_object_mut().map(|event| event.insert("data".to_owned(), data));
            event
        })
    }
}

/// The length of the first line with its end, which is LF, CR or both; `None` if it has no end yet.
pub(super) fn first_line(bytes: &[u8]) -> Option<usize> {
    let at = memchr::memchr2(b'\r', b'\n', bytes)?;
    Some(at + if bytes.get(at..at + 2) == Some(b"\r\n") { 2 } else { 1 })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn events_read_back_as_they_were_written(
            texts in prop::collection::vec("x[a-z:订 \n]{0,12}", 1..5),
            end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        ) {
            let lines = |text: &String| text.split('\n').map(|line| format!("data: {line}{end}")).collect::<String>();
            let body: String = texts.iter().map(|text| format!(": ping{end}{}{end}", lines(text))).collect();
            let events: Value = texts.iter().map(|text| json!({"event": "message", "id": null, "data": text})).collect();
            prop_assert_eq!(Records::of_whole(RecordKind::Event, &body).unwrap(), json!({"events": events}));
            let cut = Records::of_whole(RecordKind::Event, body.strip_suffix(end).unwrap());
            prop_assert!(matches!(cut, Err(BodyError::UnfinishedEvent)));
        }
    }
}
