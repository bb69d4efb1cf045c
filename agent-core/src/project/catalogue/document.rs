//! A spec as one JSON value: its other files are folded in, so that every `$ref` that can be followed is local.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::discriminator::mapping_targets;
use super::joined::SERVICES;
use super::limits;
use crate::{text, yaml};

/// For all the files of one spec together.
pub(crate) const SPEC_LIMIT: u64 = 64 << 20;
const MOST_FILES: usize = 5000;
const LONGEST_CHAIN: usize = 32;
const OTHER_FILES: &str = "x-test-agent-files";
const FILE_NAMES: &str = "x-test-agent-file-names";

#[derive(Debug, thiserror::Error)]
pub(in crate::project) enum SpecError {
    #[error(transparent)]
    Unreadable(#[from] text::TextError),
    #[error("{0} {1}")]
    Unusable(String, Flaw),
}

/// What is wrong with a file. The message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub(in crate::project) enum Flaw {
    #[error("is over the limit of {MOST_FILES} files and {} MiB", SPEC_LIMIT >> 20)]
    TooLarge,
    #[error("is empty")]
    Empty,
    #[error(
        "is an HTML or XML page, not a spec. Give the JSON or YAML document that the page shows, often at \
         /openapi.json or /v3/api-docs"
    )]
    WebPage,
    #[error("starts with a comment, which JSON does not allow; remove it")]
    Comment,
    #[error("is not valid JSON: {0}")]
    Json(serde_json::Error),
    #[error("is not valid YAML: {0}")]
    Yaml(yaml::YamlError),
    #[error("has version {0}; Swagger 2.0 and OpenAPI 3.0 to 3.2 are supported")]
    Version(String),
    #[error("has `paths` that is not a mapping of paths to operations")]
    Paths,
    #[error("is a Postman collection; bring it in with `test-agent import FILE --out cases`")]
    Postman,
    #[error("has no `openapi` key; look for a no-break space or a full-width colon beside it")]
    MistypedKey,
    #[error(
        "is not an OpenAPI or Swagger document: it has no `openapi` or `swagger` key; for a document in prose, use `init --docs`"
    )]
    NotASpec,
}

#[derive(Clone, Default)]
pub(super) struct Document {
    pub root: Value,
    pub texts: Vec<String>,
}

impl Document {
    /// A spec with no folder of its own, so its references to other files dangle.
    pub(super) fn parse(text: &str, name: &str) -> Result<Self, SpecError> {
        let root = value(text, name)?;
        recognise(&root).map_err(|flaw| SpecError::Unusable(name.to_owned(), flaw))?;
        Ok(Self { root, texts: vec![text.to_owned()] })
    }

    pub(super) fn read(path: &Path) -> Result<Self, SpecError> {
        let text = text::read(path, SPEC_LIMIT)?;
        let mut document = Self::parse(&text, &path.display().to_string())?;
        let mut files = vec![path.canonicalize().unwrap_or_else(|_| path.to_owned())];
        localise(&mut document.root, 0, &mut files);
        let (mut others, mut names, mut size) = (Vec::new(), Vec::new(), text.len() as u64);
        while let Some(file) = files.get(others.len() + 1) {
            let text = text::read(file, SPEC_LIMIT)?;
            size += text.len() as u64;
            if size > SPEC_LIMIT || files.len() > MOST_FILES {
                return Err(SpecError::Unusable(path.display().to_string(), Flaw::TooLarge));
            }
            let mut other = value(&text, &file.display().to_string())?;
            names.push(file.file_name().unwrap_or_default().to_string_lossy().into_owned());
            localise(&mut other, others.len() + 1, &mut files);
            others.push(other);
            document.texts.push(text);
        }
        if let Some(root) = document.root.as_object_mut() {
            root.insert(OTHER_FILES.to_owned(), others.into());
            root.insert(FILE_NAMES.to_owned(), names.into());
        }
        Ok(document)
    }

    /// What one `$ref` points at.
    pub(super) fn target(&self, reference: &str) -> Option<&Value> {
        let pointer = reference.strip_prefix('#')?;
        self.root.pointer(pointer).or_else(|| self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy()))
    }

    /// `value`, or the end of its chain of `$ref`s; `None` when that dangles or goes in a circle.
    pub(super) fn follow<'a>(&'a self, mut value: &'a Value) -> Option<&'a Value> {
        for _ in 0..LONGEST_CHAIN {
            match reference(value) {
                Some(next) => value = self.target(next)?,
                None => return Some(value),
            }
        }
        None
    }

    /// A reference as its author would know it: `Cake.yaml#/properties/size`, where it leads into another file.
    pub(super) fn as_written(&self, reference: &str) -> String {
        let in_other = reference.split_once(&format!("/{OTHER_FILES}/")).and_then(|(home, rest)| {
            let (number, pointer) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let file = self.target(&format!("{home}/{FILE_NAMES}/{number}"))?.as_str()?;
            Some(if pointer.is_empty() { file.to_owned() } else { format!("{file}#{pointer}") })
        });
        let of_service = || {
            let (service, pointer) = reference.strip_prefix(&format!("#/{SERVICES}/"))?.split_once('/')?;
            Some(format!("[{service}] #/{pointer}"))
        };
        let written = in_other.or_else(of_service);
        percent_decode_str(written.as_deref().unwrap_or(reference)).decode_utf8_lossy().into_owned()
    }

    pub(super) fn dangling(&self) -> Vec<&str> {
        let (mut pending, mut found) = (vec![&self.root], BTreeSet::new());
        while let Some(value) = pending.pop() {
            found.extend(reference(value).filter(|_| self.follow(value).is_none()));
            match value {
                Value::Object(members) => pending.extend(members.values()),
                Value::Array(items) => pending.extend(items),
                _ => {}
            }
        }
        found.into_iter().collect()
    }
}

pub(super) fn reference(value: &Value) -> Option<&str> {
    value.get("$ref")?.as_str()
}

fn value(text: &str, name: &str) -> Result<Value, SpecError> {
    let text = text.trim_start_matches('\u{feff}');
    let value = match text.trim_start().chars().next() {
        None => Err(Flaw::Empty),
        Some('<') => Err(Flaw::WebPage),
        Some('/') => Err(Flaw::Comment),
        Some('{' | '[') => serde_json::from_str(text).map_err(Flaw::Json),
        Some(_) => yaml::parse_lenient(text).map_err(Flaw::Yaml),
    };
    let mut value = value.map_err(|flaw| SpecError::Unusable(name.to_owned(), flaw))?;
    limits::normalise(&mut value);
    Ok(value)
}

fn recognise(root: &Value) -> Result<(), Flaw> {
    let version = root.get("openapi").or(root.get("swagger"));
    let version = version.map(|version| version.as_str().map_or_else(|| version.to_string(), str::to_owned));
    match version {
        Some(version) if !matches!(version.trim().split('.').next(), Some("2" | "3")) => {
            Err(Flaw::Version(text::shorten(&text::printable(&version), 20).into_owned()))
        }
        Some(_) if root.get("paths").is_some_and(|paths| !paths.is_object() && !paths.is_null()) => Err(Flaw::Paths),
        Some(_) => Ok(()),
        None if root.get("item").is_some() && root.get("info").is_some() => Err(Flaw::Postman),
        None if root.to_string().contains(['\u{a0}', '\u{3000}', '：']) && root.to_string().contains("openapi") => {
            Err(Flaw::MistypedKey)
        }
        None => Err(Flaw::NotASpec),
    }
}

/// Rewrites the references of file number `own` to point into the joined document, adding to `files` as it goes.
fn localise(value: &mut Value, own: usize, files: &mut Vec<PathBuf>) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                match member {
                    Value::String(reference) if key == "$ref" => {
                        if let Some(local) = local_reference(reference, own, files) {
                            *reference = local;
                        }
                    }
                    Value::Object(keywords) if key == "discriminator" && keywords.contains_key("propertyName") => {
                        for target in mapping_targets(keywords) {
                            if let Some(local) = local_reference(target, own, files) {
                                *target = local;
                            }
                        }
                    }
                    _ => localise(member, own, files),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| localise(item, own, files)),
        _ => {}
    }
}

fn local_reference(reference: &str, own: usize, files: &mut Vec<PathBuf>) -> Option<String> {
    let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
    let number = if file.is_empty() {
        own
    } else {
        let path = neighbour(files.get(own)?, file)?;
        files.iter().position(|known| *known == path).unwrap_or_else(|| {
            files.push(path);
            files.len() - 1
        })
    };
    Some(match number.checked_sub(1) {
        Some(position) => format!("#/{OTHER_FILES}/{position}{pointer}"),
        None => format!("#{pointer}"),
    })
}

/// Only JSON and YAML files at a relative path: a spec must not pull in a URL, or some other file of the machine.
fn neighbour(from: &Path, written: &str) -> Option<PathBuf> {
    let written = percent_decode_str(written).decode_utf8_lossy();
    let relative = Path::new(written.as_ref());
    let extension = relative.extension()?.to_str()?.to_lowercase();
    if written.contains(':') || relative.has_root() || !["json", "yaml", "yml"].contains(&extension.as_str()) {
        return None;
    }
    from.parent()?.join(relative).canonicalize().ok().filter(|path| path.is_file())
}
