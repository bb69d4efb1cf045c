//! From a step's body, with its templates and files, to the bytes that are sent.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::context::Context;
use super::styles::Styles;
use crate::case::{Body, Part, PartContent};
use crate::template::{self, TemplateError, Variables};
use crate::tools::http::{FormPart, PartSource, Payload};

const UPLOAD_LIMIT: u64 = 64 << 20;
const UPLOAD_TYPES: [(&str, &str); 12] = [
    ("csv", "text/csv"),
    ("gif", "image/gif"),
    ("jpeg", "image/jpeg"),
    ("jpg", "image/jpeg"),
    ("json", "application/json"),
    ("ndjson", "application/x-ndjson"),
    ("pdf", "application/pdf"),
    ("png", "image/png"),
    ("txt", "text/plain"),
    ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    ("xml", "application/xml"),
    ("zip", "application/zip"),
];

pub(super) fn payload(
    context: &Context,
    body: &Body,
    styles: &Styles<'_>,
    variables: &dyn Variables,
) -> Result<Payload, TemplateError> {
    Ok(match body {
        Body::Json(value) => Payload::json(fill_json(context, value, variables)?),
        Body::Form(fields) => Payload::form(&styles.form(fields, variables)?),
        Body::Text(text) => Payload::text(template::fill_text(text, variables)?),
        Body::File(path) => {
            let path = template::fill_text(path, variables)?;
            let (content_type, content) = (guessed_type(&path), content(context, &path)?);
            Payload::file(path, content_type, content)
        }
        Body::Multipart(parts) => {
            let fill = |(name, part): &(String, Part)| form_part(context, name, part, variables);
            Payload::multipart(parts.iter().map(fill).collect::<Result<_, _>>()?)
        }
    })
}

fn fill_json(context: &Context, value: &Value, variables: &dyn Variables) -> Result<Value, TemplateError> {
    template::fill_value(value, variables).inspect(|value| context.redactor().learn_fields(value))
}

fn form_part(context: &Context, name: &str, part: &Part, variables: &dyn Variables) -> Result<FormPart, TemplateError> {
    let fill = |text: &String| template::fill_text(text, variables);
    let (source, content_type, filename) = match part {
        Part::Text(text) => (PartSource::Text(fill(text)?), &None, &None),
        Part::Typed { content: PartContent::Text(text), content_type, filename } => {
            (PartSource::Text(fill(text)?), content_type, filename)
        }
        Part::Typed { content: PartContent::Json(value), content_type, filename } => {
            (PartSource::Json(fill_json(context, value, variables)?), content_type, filename)
        }
        Part::File { file, content_type, filename } => {
            let path = fill(file)?;
            (PartSource::File { content: content(context, &path)?, path }, content_type, filename)
        }
    };
    let mut content_type = content_type.as_ref().map(fill).transpose()?;
    let mut filename = filename.as_ref().map(fill).transpose()?;
    match &source {
        PartSource::Text(text) if crate::secret::is_secret_name(name) => context.redactor().learn_if_distinctive(text),
        PartSource::Text(_) => content_type = content_type.or_else(|| filename.as_deref().map(guessed_type)),
        PartSource::Json(_) => content_type = content_type.or_else(|| Some("application/json".to_owned())),
        PartSource::File { path, .. } => {
            content_type = content_type.or_else(|| Some(guessed_type(path)));
            filename = filename.or_else(|| Some(Path::new(path).file_name()?.to_string_lossy().into_owned()));
        }
    }
    Ok(FormPart { name: name.to_owned(), source, content_type, filename })
}

fn guessed_type(path: &str) -> String {
    let extension = path.rsplit('.').next().unwrap_or_default();
    let known = UPLOAD_TYPES.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension));
    known.map_or("application/octet-stream", |(_, content_type)| content_type).to_owned()
}

fn content(context: &Context, path: &str) -> Result<Vec<u8>, TemplateError> {
    let file = upload(&context.project().root, path)?;
    crate::text::read_bytes(&file, UPLOAD_LIMIT).map_err(|error| TemplateError::Invalid(error.to_string()))
}

/// A file to upload. It lies inside the project, and is none of its hidden files, where `.env` is.
pub(super) fn upload(root: &Path, path: &str) -> Result<PathBuf, TemplateError> {
    let refuse = |cause: &dyn Display| TemplateError::Invalid(format!("cannot upload `{path}`: {cause}"));
    let outside = || refuse(&"it is outside the project's folder");
    if crate::text::leaves_this_machine(root, path) {
        return Err(outside());
    }
    let root = root.canonicalize().map_err(|error| refuse(&error))?;
    let missing = |error| refuse(&format!("{error}; the path is read from {}", root.display()));
    let file = root.join(path).canonicalize().map_err(missing)?;
    let inside = file.strip_prefix(&root).map_err(|_| outside())?;
    if inside.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) {
        return Err(refuse(&"hidden files are never sent"));
    }
    Ok(file)
}
