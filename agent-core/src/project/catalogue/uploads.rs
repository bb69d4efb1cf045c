//! The parts of a multipart body: their media types, and which of them are files.

use serde_json::{Map, Value, json};

use super::RequestBody;
use super::document::Document;
use super::keywords::{members, string};
use super::media::is_json;
use super::schema_type;
use crate::json::JsonKind;

/// Takes each part's type from `encoding`, or else from its `contentMediaType`. OpenAPI 3.1 marks a file by that type
/// alone, so such a part is given the `format: binary` of earlier versions.
pub(super) fn describe_parts(document: &Document, media: &Value, body: &mut RequestBody) {
    let mut files = Map::new();
    for (name, schema) in members(&document.resolve(&body.schema), "properties") {
        let whole = document.resolve(schema);
        let part = document.resolve(whole.get("items").unwrap_or(&whole));
        let encoding = media.get("encoding").and_then(|all| all.get(name)).unwrap_or(&Value::Null);
        let stated = [string(encoding, "contentType"), string(&part, "contentMediaType")];
        let Some(listed) = stated.iter().find(|listed| !listed.is_empty()) else { continue };
        let first = listed.split(',').next().unwrap_or_default().trim();
        let is_raw = part.get("contentEncoding").is_none() && !["byte", "base64"].contains(&&*string(&part, "format"));
        let is_text = is_json(first) || first.starts_with("text/plain");
        if is_raw && !is_text && matches!(schema_type(&part), JsonKind::String | JsonKind::Unknown) {
            let file = json!({"type": "string", "format": "binary"});
            files.insert(name.clone(), if whole.get("items").is_some() { json!({"items": file}) } else { file });
        }
        if is_raw && !first.contains('*') {
            body.part_types.insert(name.clone(), first.to_owned());
        }
    }
    if !files.is_empty() {
        body.schema = json!({"allOf": [body.schema.take(), {"properties": files}]});
    }
}
