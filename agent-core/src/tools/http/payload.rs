//! A request's body: its bytes, and what it was made from.

use bytes::Bytes;
use hyper::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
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
    Form,
    /// Its path, as the case wrote it.
    File(String),
    Multipart(Vec<FormPart>),
}

pub(crate) struct FormPart {
    pub name: String,
    pub source: PartSource,
    pub content_type: Option<String>,
    pub filename: Option<String>,
}

pub(crate) enum PartSource {
    Text(String),
    Json(Value),
    File { path: String, content: Vec<u8> },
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
        let bytes = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().into();
        Self { bytes, content_type: "application/x-www-form-urlencoded".to_owned(), source: Source::Form }
    }

    pub(crate) fn file(path: String, content_type: String, content: Vec<u8>) -> Self {
        Self { bytes: content.into(), content_type, source: Source::File(path) }
    }

    pub(crate) fn multipart(mut parts: Vec<FormPart>) -> Self {
        let boundary = format!("test-agent-{:032x}", fastrand::u128(..));
        let mut bytes = Vec::new();
        for part in &mut parts {
            bytes.extend(format!("--{boundary}\r\n{}\r\n", part.disposition()).bytes());
            if let Some(content_type) = &part.content_type {
                bytes.extend(format!("Content-Type: {}\r\n", inline(content_type)).bytes());
            }
            bytes.extend(b"\r\n");
            match &mut part.source {
                PartSource::Text(text) => bytes.extend(text.bytes()),
                PartSource::Json(value) => bytes.extend(value.to_string().bytes()),
                PartSource::File { content, .. } => bytes.extend(std::mem::take(content)),
            }
            bytes.extend(b"\r\n");
        }
        bytes.extend(format!("--{boundary}--\r\n").bytes());
        let content_type = format!("multipart/form-data; boundary={boundary}");
        Self { bytes: bytes.into(), content_type, source: Source::Multipart(parts) }
    }

    pub(crate) fn as_json(&self) -> Option<&Value> {
        if let Source::Json(value) = &self.source { Some(value) } else { None }
    }

    /// Sets `Content-Type` among the headers of the environment and the identity.
    /// A type for all requests, such as `application/vnd.api+json`, cannot be meant for forms and files.
    pub(crate) fn declare(&self, shared: &mut HeaderMap) {
        let yields = matches!(self.source, Source::Json(_) | Source::Text) && shared.contains_key(CONTENT_TYPE);
        if !yields && let Ok(content_type) = HeaderValue::from_str(&self.content_type) {
            shared.insert(CONTENT_TYPE, content_type);
        }
    }

    /// Gives a multipart type that was written by hand the boundary that the body really has.
    pub(crate) fn mend_boundary(&self, headers: &mut HeaderMap) {
        if let (Source::Multipart(_), Some(written)) = (&self.source, headers.get_mut(CONTENT_TYPE))
            && let Some(bare) = without_boundary(written)
            && let Some((_, boundary)) = self.content_type.split_once(';')
            && let Ok(mended) = HeaderValue::from_str(&format!("{bare};{boundary}"))
        {
            *written = mended;
        }
    }

    /// The body for the record, without its secrets.
    pub(crate) fn shown(&self, redactor: &Redactor) -> Value {
        match &self.source {
            Source::Json(value) => redactor.value(value),
            Source::Text | Source::Form => redactor.text(&String::from_utf8_lossy(&self.bytes)).into(),
            Source::File(path) => redactor.known(&format!("@{path}")).into(),
            Source::Multipart(parts) => {
                let describe = |part: &FormPart| match &part.source {
                    PartSource::Text(text) => Value::from(text.as_str()),
                    PartSource::Json(value) => value.clone(),
                    PartSource::File { path, .. } => format!("@{path}").into(),
                };
                let named: Map<_, _> = parts.iter().map(|part| (part.name.clone(), describe(part))).collect();
                redactor.value(&named.into())
            }
        }
    }
}

impl FormPart {
    /// Its `Content-Disposition` line. As in browsers, a name cannot end its quotes or its line.
    pub(super) fn disposition(&self) -> String {
        let quoted = |text: &str| inline(text).replace('"', "%22");
        let filename = self.filename.as_ref().map(|filename| format!("; filename=\"{}\"", quoted(filename)));
        format!("Content-Disposition: form-data; name=\"{}\"{}", quoted(&self.name), filename.unwrap_or_default())
    }
}

/// `None` unless it is a multipart type.
pub(super) fn without_boundary(content_type: &HeaderValue) -> Option<String> {
    let starts = |text: &str, start: &str| text.trim_start().to_ascii_lowercase().starts_with(start);
    let written = content_type.to_str().ok().filter(|written| starts(written, "multipart/"))?;
    let kept = written.split(';').filter(|piece| !piece.trim().is_empty() && !starts(piece, "boundary"));
    Some(kept.collect::<Vec<_>>().join(";"))
}

fn inline(text: &str) -> String {
    text.replace('\r', "%0D").replace('\n', "%0A")
}
