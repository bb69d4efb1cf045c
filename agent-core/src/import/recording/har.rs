//! A HAR file, read one entry at a time, so that its size does not matter.

use std::fmt;
use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::noise::{Noise, header};
use super::{Answer, Recording};
use crate::case::{Body, Part};
use crate::import::source::Source;
use crate::import::{SAY, address, status};
use crate::phrases::Lang;
use crate::task::curl::Curl;
use crate::template::{as_text, escape};

const LONGEST_RESPONSE: usize = 4 << 20;
const LONGEST_REQUEST: usize = 256 << 10;

/// Whether a file that starts with these bytes is a HAR.
pub(in crate::import) fn starts(head: &[u8]) -> bool {
    head.iter().filter(|byte| !byte.is_ascii_whitespace()).take(7).eq(b"{\"log\":")
}

pub(in crate::import) fn read(file: &Path, content: impl Read, lang: Lang) -> serde_json::Result<Source> {
    let mut recording = Recording::new(file, lang);
    let mut json = serde_json::Deserializer::from_reader(content);
    Within { keys: &["log", "entries"], recording: &mut recording }.deserialize(&mut json)?;
    json.end()?;
    Ok(recording.finish())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    request: Option<Message>,
    response: Option<Message>,
    #[serde(rename = "_resourceType")]
    purpose: Text,
}

/// A request or a response.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    method: Text,
    url: Text,
    status: Value,
    headers: Option<Vec<Pair>>,
    body_size: Value,
    #[serde(alias = "postData")]
    content: Option<Content>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Content {
    mime_type: Text,
    text: Text,
    encoding: Text,
    params: Option<Vec<Pair>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pair {
    name: Text,
    value: Text,
    file_name: Text,
}

/// A string that may be `null` or, as browsers write binary bodies, no valid Unicode. A long one is cut.
#[derive(Default)]
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(Text::default())
    }
}

impl<'de> Visitor<'de> for Text {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_none<E: Error>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(self)
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(String::from_utf8_lossy(bytes.get(..LONGEST_RESPONSE).unwrap_or(bytes)).into_owned()))
    }
}

/// Goes down through `keys`, and hands each item of the list there to the recording.
struct Within<'a> {
    keys: &'a [&'a str],
    recording: &'a mut Recording,
}

impl<'de> DeserializeSeed<'de> for Within<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.keys.is_empty() { deserializer.deserialize_seq(self) } else { deserializer.deserialize_map(self) }
    }
}

impl<'de> Visitor<'de> for Within<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of entries at `log.entries`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match self.keys.split_first() {
                Some((wanted, keys)) if *wanted == key => {
                    map.next_value_seed(Within { keys, recording: self.recording })?
                }
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(entry) = entries.next_element::<Entry>()? {
            add(self.recording, entry);
        }
        Ok(())
    }
}

impl Message {
    fn take_headers(&mut self) -> Vec<(String, String)> {
        self.headers.take().into_iter().flatten().map(|pair| (pair.name.0, pair.value.0)).collect()
    }
}

impl Content {
    /// `None` when it is not text.
    fn into_text(self) -> Option<String> {
        match self.encoding.0.as_str() {
            "base64" => String::from_utf8(STANDARD.decode(self.text.0.trim()).ok()?).ok(),
            _ => Some(self.text.0),
        }
    }
}

fn add(recording: &mut Recording, entry: Entry) {
    let place = format!("entry {}", recording.source.requests + 1);
    let (mut request, mut response) = (entry.request.unwrap_or_default(), entry.response.unwrap_or_default());
    let headers = request.take_headers();
    let sent = Curl { method: request.method.0.to_uppercase(), url: request.url.0, headers, ..Curl::default() };
    let (headers, content) = (response.take_headers(), response.content.unwrap_or_default());
    let declared = header(&headers, "content-type").unwrap_or(&content.mime_type.0);
    let media_type = declared.split(';').next().unwrap_or_default().trim().to_lowercase().replace("x-unknown", "");
    let status = status(&as_text(response.status)).unwrap_or_default();
    let noise = Noise::of_request(&sent.method, &sent.url, &sent.headers);
    if let Some(noise) = noise.or_else(|| Noise::of_answer(&sent.method, &entry.purpose.0, status, &media_type)) {
        return recording.count_noise(noise);
    }
    let has_body = request.body_size.as_i64().is_some_and(|size| size > 0);
    let Some(sent) =
        with_body(sent, request.content.unwrap_or_default()).filter(|sent| sent.body.is_some() || !has_body)
    else {
        return recording.leave(&place, SAY.say(recording.lang, "body_not_recorded", &[]));
    };
    let json = content.into_text().and_then(|text| crate::json::parse(&text).ok());
    let json = json.filter(|body| body.is_object() || body.is_array());
    recording.add(place, None, sent, Some(&Answer { status, media_type, headers, json }));
}

/// `None` when the body is binary or too long.
fn with_body(mut sent: Curl, mut content: Content) -> Option<Curl> {
    if header(&sent.headers, "content-type").is_none() && !content.mime_type.0.is_empty() {
        sent.headers.push(("Content-Type".to_owned(), content.mime_type.0.clone()));
    }
    let is_multipart = header(&sent.headers, "content-type").is_some_and(|kind| kind.starts_with("multipart/"));
    let params = content.params.take().unwrap_or_default();
    let text = content.into_text()?;
    if is_multipart && !params.is_empty() && (text.is_empty() || text.len() > LONGEST_REQUEST) {
        let part = |pair: Pair| match pair.file_name.0.as_str() {
            "" => (escape(&pair.name.0), Part::Text(escape(&pair.value.0))),
            file => (escape(&pair.name.0), Part::File { file: escape(file), content_type: None, filename: None }),
        };
        sent.body = Some(Body::Multipart(params.into_iter().map(part).collect()));
    } else if text.len() > LONGEST_REQUEST || (!is_multipart && text.contains(['\0', '\u{fffd}'])) {
        return None;
    } else if !text.is_empty() {
        sent.set_body(&text, false);
    } else if !params.is_empty() {
        let mut fields = serde_json::Map::new();
        params.iter().for_each(|pair| address::add(&mut fields, escape(&pair.name.0), escape(&pair.value.0)));
        sent.body = Some(Body::Form(fields));
    }
    Some(sent)
}
