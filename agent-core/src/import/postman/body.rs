//! The body of a Postman request, in each of its modes.

use serde_json::{Map, Value, json};

use super::expand::template_of;
use super::script::Machine;
use super::value::{Form, Ty, Val};
use super::{entries, string, url};
use crate::case::{Body, Part, PartContent};
use crate::json;

/// Stand around the number of a variable while JSON is parsed. They are for private use, so no request has them.
const IN_STRING: char = '\u{f8f0}';
const BARE: char = '\u{f8f1}';

impl Machine {
    /// The body, and the `Content-Type` that Postman gives it when the request has none and a case would give another.
    pub(super) fn body(&mut self, body: &Value, content_type: Option<&str>) -> (Option<Body>, Option<&'static str>) {
        let mode = string(body, "mode");
        let Some(content) = body.get(&mode).filter(|_| body.get("disabled") != Some(&Value::Bool(true))) else {
            return (None, None);
        };
        let body = match mode.as_str() {
            "raw" => {
                let language = body.pointer("/options/raw/language").and_then(Value::as_str).unwrap_or_default();
                return self.raw(&string(body, "raw"), language, content_type);
            }
            "urlencoded" if content.is_string() => Some(Body::Text(self.expand_text(&string(body, &mode)))),
            "urlencoded" => {
                let mut fields = Map::new();
                for (key, entry) in entries(content) {
                    url::add(&mut fields, self.expand_text(&key), self.expand_text(&string(entry, "value")));
                }
                Some(fields).filter(|fields| !fields.is_empty()).map(Body::Form)
            }
            "formdata" => {
                let parts: Vec<_> = entries(content).flat_map(|(key, entry)| self.parts(&key, entry)).collect();
                Some(parts).filter(|parts| !parts.is_empty()).map(Body::Multipart)
            }
            "graphql" => {
                let query = self.expand_text(&string(content, "query"));
                let written = string(content, "variables");
                let parts = self.expand(&written);
                let mut fields = Map::from_iter([("query".to_owned(), json!(query))]);
                if !written.trim().is_empty() {
                    fields
                        .insert("variables".to_owned(), json_of(&parts).unwrap_or_else(|| template_of(&parts).into()));
                }
                Some(Body::Json(fields.into()))
            }
            "file" => Some(Body::File(self.file(&string(content, "src")))),
            _ => None,
        };
        (body, None)
    }

    fn raw(&mut self, text: &str, language: &str, content_type: Option<&str>) -> (Option<Body>, Option<&'static str>) {
        if text.is_empty() {
            return (None, None);
        }
        let parts = self.expand(text);
        let is_json = content_type.map_or(language == "json", |declared| declared.to_lowercase().contains("json"));
        if let Some(value) = json_of(&parts).filter(|_| is_json) {
            return (Some(Body::Json(value)), None);
        }
        let implied = match language {
            "json" => "application/json",
            "xml" => "application/xml",
            "html" => "text/html",
            "javascript" => "application/javascript",
            _ => "text/plain",
        };
        (Some(Body::Text(template_of(&parts))), Some(implied))
    }

    fn parts(&mut self, key: &str, entry: &Value) -> Vec<(String, Part)> {
        let content_type = Some(string(entry, "contentType")).filter(|declared| !declared.is_empty());
        let key = self.expand_text(key);
        if string(entry, "type") != "file" {
            let value = self.expand_text(&string(entry, "value"));
            return vec![match content_type {
                Some(_) => (key, Part::Typed { content: PartContent::Text(value), content_type, filename: None }),
                None => (key, Part::Text(value)),
            }];
        }
        let files = match entry.get("src") {
            Some(Value::Array(files)) if !files.is_empty() => {
                files.iter().filter_map(Value::as_str).map(str::to_owned).collect()
            }
            _ => vec![string(entry, "src")],
        };
        let part =
            |file: String| Part::File { file: self.file(&file), content_type: content_type.clone(), filename: None };
        files.into_iter().map(part).map(|part| (key.clone(), part)).collect()
    }

    /// A path on the author's machine means nothing here, so its last part is looked for in the project.
    fn file(&mut self, path: &str) -> String {
        let path = path.replace('\\', "/");
        let is_absolute = path.starts_with('/') || path.contains(':');
        self.expand_text(path.rsplit('/').next().filter(|_| is_absolute).unwrap_or(&path))
    }
}

/// The text as JSON, without its comments. `"{{id}}"` stays text, and a bare `{{id}}` is whatever it spells.
fn json_of(parts: &[Val]) -> Option<Value> {
    let mut marked = String::new();
    for (number, part) in parts.iter().enumerate() {
        match part {
            Val::Const(Value::String(text)) => marked.push_str(text),
            _ => marked.push_str(&format!("{IN_STRING}{number}{IN_STRING}")),
        }
    }
    let (mut clean, mut rest, mut in_string) = (String::new(), marked.as_str(), false);
    while let Some(c) = rest.chars().next() {
        let after = rest.get(c.len_utf8()..)?;
        rest = match c {
            '\\' if in_string => {
                let escaped = after.chars().next()?;
                clean.extend([c, escaped]);
                after.get(escaped.len_utf8()..)?
            }
            '/' if !in_string && after.starts_with('/') => after.split_once('\n').map_or("", |(_, next)| next),
            '/' if !in_string && after.starts_with('*') => after.split_once("*/")?.1,
            IN_STRING if !in_string => {
                let (number, after) = after.split_once(IN_STRING)?;
                match parts.get(number.parse::<usize>().ok()?)?.as_str() {
                    Some(known) if json::scalar(known.trim()).is_none_or(|value| !value.is_number()) => {
                        clean.push_str(known)
                    }
                    _ => clean.push_str(&format!("\"{BARE}{number}\"")),
                }
                after
            }
            _ => {
                in_string ^= c == '"';
                clean.push(c);
                after
            }
        };
    }
    unmarked(json::parse(&clean).ok()?, parts)
}

fn unmarked(value: Value, parts: &[Val]) -> Option<Value> {
    let part = |number: &str| parts.get(number.parse::<usize>().ok()?).cloned();
    let text = |text: &str| {
        let pieces = text.split(IN_STRING).enumerate();
        let pieces = pieces.map(|(at, piece)| if at % 2 == 0 { Some(Val::text(piece)) } else { part(piece) });
        Val::joined(pieces.collect::<Option<Vec<_>>>()?).template()
    };
    let is_spelt = |bare: &Val| bare.ty() == Ty::Text && !matches!(bare.form(), None | Some(Form::Joined(_)));
    match value {
        Value::String(written) => match written.strip_prefix(BARE).and_then(part) {
            Some(bare) if is_spelt(&bare) && bare.as_str().is_some() => bare.numeric().template(),
            Some(bare) if is_spelt(&bare) => Val::applied("parse_json", &[&bare], Ty::Any).template(),
            Some(bare) => bare.template(),
            None => text(&written),
        },
        Value::Array(items) => match items.as_slice() {
            // `[{{ids}}]`, where the text may spell several.
            [Value::String(only)]
                if let Some(ids) = only.strip_prefix(BARE).and_then(part)
                    && is_spelt(&ids)
                    && ids.as_str().is_none() =>
            {
                let list = Val::applied("concat", &[&Val::text("["), &ids, &Val::text("]")], Ty::Text);
                Val::applied("parse_json", &[&list], Ty::Any).template()
            }
            _ => items.into_iter().map(|item| unmarked(item, parts)).collect(),
        },
        Value::Object(fields) => {
            let field =
                |(key, field): (String, Value)| Some((text(&key)?.as_str()?.to_owned(), unmarked(field, parts)?));
            fields.into_iter().map(field).collect()
        }
        other => Some(other),
    }
}
