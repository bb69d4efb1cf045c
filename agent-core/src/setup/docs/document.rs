//! An API document without its secrets, in parts that a model can take.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::secret::{MASK, Redactor, find_typed, is_distinctive, is_secret_name};
use crate::{table, text};

const LARGEST_FILE: u64 = 1 << 20;
const CHARACTERS_A_PART: usize = 5000;
const CHARACTERS_OF_BEGINNING: usize = 2500;

static WORD: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"[A-Za-z0-9_@#$%!+./:=~-]{6,}").ok());
/// They have digits and letters as a password has, and are none.
static TERM: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^(?i:(?:hmac-?)?(?:sha|aes|rsa|hs|rs|es|base|oauth|u?int|utf|iso|rfc|varchar)-?[0-9.]+)$").ok()
});

#[derive(Debug, thiserror::Error)]
pub(super) enum DocumentError {
    #[error(transparent)]
    Unreadable(#[from] text::TextError),
    #[error("{0}: {1}")]
    Unfit(String, &'static str),
}

pub(super) struct Document {
    pub text: String,
}

impl Document {
    pub(super) fn read(file: &Path, known: &Redactor) -> Result<Self, DocumentError> {
        let unfit = |why| Err(DocumentError::Unfit(file.display().to_string(), why));
        let bytes = text::read_bytes(file, LARGEST_FILE)?;
        if bytes.starts_with(b"%PDF") || table::is_workbook(&bytes) {
            return unfit("this is a PDF or an Office file; copy its text into a Markdown or text file");
        }
        let content = text::read(file, LARGEST_FILE)?;
        let json = serde_json::from_str::<serde_json::Value>(&content).unwrap_or_default();
        let starts_line = |key| content.lines().next().is_some_and(|line| line.starts_with(key));
        if content.trim().is_empty() {
            unfit("it is empty")
        } else if json.get("openapi").or(json.get("swagger")).is_some() || starts_line("openapi:") {
            unfit("this is an API spec already; give it to `init --spec`")
        } else if json.get("item").or(json.get("log")).is_some() {
            unfit("this is a Postman collection or a HAR file; give it to `import`")
        } else {
            Ok(Self { text: known.known(&without_secrets(&text::printable(&content))) })
        }
    }

    pub(super) fn beginning(&self) -> String {
        self.text.chars().take(CHARACTERS_OF_BEGINNING).collect()
    }

    /// Once a part is long enough, it ends before the next heading of the highest level that comes soon.
    pub(super) fn parts(&self) -> Vec<String> {
        let (mut parts, mut part, mut length, mut in_fence) = (Vec::new(), String::new(), 0, false);
        let lines = self.text.split_inclusive('\n').flat_map(|line| {
            line.chars().collect::<Vec<_>>().chunks(CHARACTERS_A_PART).map(String::from_iter).collect::<Vec<_>>()
        });
        for line in lines {
            let level = if in_fence { 0 } else { line.bytes().take_while(|byte| *byte == b'#').count() };
            in_fence ^= line.starts_with("```");
            let halves = match level {
                1 | 2 => 2,
                3 => 3,
                4.. => 4,
                0 if line.trim().is_empty() && !in_fence => 5,
                0 => 6,
            };
            if length * 2 >= CHARACTERS_A_PART * halves {
                // Text with no headings is cut anywhere, so the next part repeats what may start its operation.
                let from = part.floor_char_boundary(part.len().saturating_sub(if level == 0 { 1500 } else { 0 }));
                let repeated = part.get(from..).unwrap_or_default().to_owned();
                parts.push(std::mem::replace(&mut part, repeated));
                length = 0;
            }
            length += line.chars().count();
            part.push_str(&line);
        }
        parts.extend(Some(part).filter(|part| !part.trim().is_empty()));
        parts
    }
}

/// Hides what is named as a secret, what stands in a table's row or column of that name, and whatever looks like a key.
fn without_secrets(content: &str) -> String {
    let (mut text, mut found) = (content.to_owned(), Vec::new());
    // A description in Chinese may follow a secret's name, and is none.
    for typed in find_typed(content).into_iter().rev().filter(|typed| typed.value.expose().is_ascii()) {
        found.push(typed.value.expose().to_owned());
        text.replace_range(typed.range, MASK);
    }
    let names_secret = |text: &str| text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).any(is_secret_name);
    let (mut lines, mut secret_columns) = (Vec::new(), None::<Vec<bool>>);
    for line in text.lines() {
        let mut cells: Vec<&str> = line.split('|').collect();
        match &secret_columns {
            _ if cells.len() == 1 => secret_columns = None,
            None => secret_columns = Some(cells.iter().map(|cell| names_secret(cell)).collect()),
            Some(columns) => {
                let secrets = cells
                    .iter_mut()
                    .zip(columns)
                    .filter(|(cell, is)| **is && cell.is_ascii() && cell.contains(char::is_alphanumeric));
                secrets.for_each(|(cell, _)| found.push(std::mem::replace(cell, MASK).trim().to_owned()));
            }
        }
        let (line, is_named) = (cells.join("|"), cells.len() > 1 && names_secret(line));
        let hide = |word: &Captures<'_>| {
            let word = word.get(0).map_or("", |whole| whole.as_str());
            let is_address = word.starts_with('/') || word.contains("://");
            let is_term = TERM.as_ref().is_some_and(|term| term.is_match(word));
            let is_mixed = |run: &str| run.contains(|c: char| c.is_ascii_digit()) && run.contains(char::is_alphabetic);
            let is_key = word.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| run.len() >= 24 && is_mixed(run));
            if !is_address && !is_term && (is_key || (is_named && word.contains(|c: char| c.is_ascii_digit()))) {
                found.push(word.to_owned());
                return MASK.to_owned();
            }
            word.to_owned()
        };
        lines.push(WORD.as_ref().map_or(line.clone(), |word| word.replace_all(&line, hide).into_owned()));
    }
    found.retain(|secret| is_distinctive(secret) && secret.contains(|c: char| !c.is_ascii_alphabetic() && c != '_'));
    found.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    found.iter().fold(lines.join("\n"), |text, secret| text.replace(secret, MASK))
}
