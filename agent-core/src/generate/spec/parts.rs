//! The fields of a multipart body as parts, each with the type that the spec gives it.

use serde_json::Value;

use super::sample::FILE;
use crate::case::{Part, PartContent};
use crate::project::RequestBody;
use crate::template::{self, as_text};

/// A list gives a part for each item, unless it has a style. `upload` is the file to send.
pub(super) fn parts(body: &RequestBody, fields: &Value, upload: &str) -> Vec<(String, Part)> {
    let mut parts = Vec::new();
    for (name, value) in fields.as_object().into_iter().flatten() {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        match body.styles.get(name).filter(|_| !items.iter().any(|item| item == FILE)) {
            Some(style) => {
                let pairs = style.plain_pairs(name, value.clone());
                parts.extend(pairs.into_iter().map(|(name, text)| (name, Part::Text(text))));
            }
            None => {
                parts.extend(items.iter().map(|item| (name.clone(), part(item, body.part_types.get(name), upload))))
            }
        }
    }
    parts
}

fn part(value: &Value, media_type: Option<&String>, upload: &str) -> Part {
    let content_type = media_type.map(|name| template::escape(name));
    let wants_json = media_type.is_some_and(|name| name.contains("json"));
    let content = match value {
        Value::String(text) if text == FILE => {
            // A file that the user names has the type of its extension.
            let content_type = content_type.filter(|_| !template::is_one_placeholder(upload));
            return Part::File { file: upload.to_owned(), content_type, filename: None };
        }
        Value::String(text) if wants_json && crate::json::parse(text).is_ok() => PartContent::Text(text.clone()),
        _ if wants_json || value.is_object() || value.is_array() => PartContent::Json(value.clone()),
        _ if content_type.is_none() => return Part::Text(as_text(value.clone())),
        _ => PartContent::Text(as_text(value.clone())),
    };
    Part::Typed { content, content_type, filename: None }
}
