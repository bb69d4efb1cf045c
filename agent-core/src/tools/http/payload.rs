//! A request's body: its bytes, and what it was made from.

use bytes::Bytes;
use serde_json::{Map, Value};

use crate::secret::Redactor;

pub(crate) struct Payload {
    pub bytes: Bytes,
    pub content_type: String,
    pub(super) source: Source,
}

pub(super) enum Source {
    Json(Value),
    Text,
    Multipart(Vec<(String, FormPart)>),
}

pub(crate) enum FormPart {
    Text(String),
    File { path: String, filename: String, content_type: String, content: Vec<u8> },
}

impl Payload {
    pub(crate) fn json(value: Value) -> Self {
        let bytes = value.to_string().into();
        Self { bytes, content_type: "application/json".to_owned(), source: Source::Json(value) }
    }

    pub(crate) fn text(text: String) -> Self {
        Self { bytes: text.into(), content_type: "text/plain; charset=utf-8".to_owned(), source: Source::Text }
    }

    pub(crate) fn form(pairs: &[(String, String)]) -> Self {
        let encoded = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        Self { content_type: "application/x-www-form-urlencoded".to_owned(), ..Self::text(encoded) }
    }

    pub(crate) fn multipart(mut parts: Vec<(String, FormPart)>) -> Self {
        let boundary = format!("test-agent-{:032x}", fastrand::u128(..));
        // As browsers do: a name cannot end its quotes or its line.
        let inline = |text: &str| text.replace('\r', "%0D").replace('\n', "%0A");
        let quoted = |text: &str| inline(text).replace('"', "%22");
        let mut bytes = Vec::new();
        for (name, part) in &mut parts {
            bytes.extend(format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{}\"", quoted(name)).bytes());
            match part {
                FormPart::Text(text) => bytes.extend(format!("\r\n\r\n{text}").bytes()),
                FormPart::File { filename, content_type, content, .. } => {
                    let (filename, content_type) = (quoted(filename), inline(content_type));
                    bytes.extend(format!("; filename=\"{filename}\"\r\nContent-Type: {content_type}\r\n\r\n").bytes());
                    bytes.extend(std::mem::take(content));
                }
            }
            bytes.extend(b"\r\n");
        }
        bytes.extend(format!("--{boundary}--\r\n").bytes());
        let content_type = format!("multipart/form-data; boundary={boundary}");
        Self { bytes: bytes.into(), content_type, source: Source::Multipart(parts) }
    }

    /// The body for the record, without its secrets.
    pub(crate) fn shown(&self, redactor: &Redactor) -> Value {
        match &self.source {
            Source::Json(value) => redactor.value(value),
            Source::Text => redactor.text(&String::from_utf8_lossy(&self.bytes)).into(),
            Source::Multipart(parts) => {
                let describe = |(name, part): &(String, FormPart)| match part {
                    FormPart::Text(text) => (name.clone(), Value::from(text.as_str())),
                    FormPart::File { path, .. } => (name.clone(), format!("@{path}").into()),
                };
                redactor.value(&parts.iter().map(describe).collect::<Map<_, _>>().into())
            }
        }
    }
}
