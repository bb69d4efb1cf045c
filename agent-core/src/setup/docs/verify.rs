//! Holds what the model says to the document's own text.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use super::answer::{Answer, Field};
use crate::secret::{MASK, is_secret_name};

/// A path that follows a method, or stands alone in backticks.
static WRITTEN_PATH: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?:\b(?:GET|POST|PUT|PATCH|DELETE)\b[ `*|]+|`)(/[A-Za-z][A-Za-z0-9_/{}:<>.-]*)").ok()
});

/// Drops each path and name that `text` does not have, and gives those. An example that it does not have is blanked.
pub(super) fn keep_what_occurs(answer: &mut Answer, text: &str) -> Vec<String> {
    // Markdown may escape the `_` of a name.
    let text = &text.replace("\\_", "_");
    let (lower, mut dropped) = (text.to_lowercase(), Vec::new());
    answer.operations.retain_mut(|operation| {
        operation.path = with_braces(operation.path.split('?').next().unwrap_or_default());
        let request = format!("{} {}", operation.method, operation.path);
        if !has_path(text, &operation.path) || !has_word(&lower, &operation.method.to_lowercase()) {
            dropped.push(request);
            return false;
        }
        let mut keep = |field: &mut Field| {
            if is_secret_name(&field.name) || field.example.contains(MASK) || !has_word(text, &field.example) {
                field.example.clear();
            }
            let occurs = field.name.split('.').all(|name| name == "[]" || has_word(text, name.trim_end_matches("[]")));
            dropped.extend((!occurs).then(|| format!("{request}: {}", field.name)));
            occurs
        };
        operation.parameters.retain_mut(&mut keep);
        operation.returns.retain_mut(&mut keep);
        true
    });
    let (credentials, envelope) = (&mut answer.credentials, &mut answer.envelope);
    for (what, value) in [
        ("credentials", &mut credentials.header),
        ("credentials", &mut credentials.prefix),
        ("envelope", &mut envelope.code_field),
        ("envelope", &mut envelope.success),
        ("envelope", &mut envelope.message_field),
        ("envelope", &mut envelope.not_logged_in),
    ] {
        if !value.is_empty() && !has_word(text, value.trim().trim_matches('"')) {
            dropped.push(format!("{what}: {}", std::mem::take(value)));
        }
    }
    dropped
}

/// The paths that the document writes out, and that are no part of any operation.
pub(super) fn missed_paths(answer: &Answer, text: &str) -> Vec<String> {
    let found = WRITTEN_PATH.iter().flat_map(|pattern| pattern.captures_iter(text)).filter_map(|found| found.get(1));
    let paths: IndexSet<String> = found.map(|path| with_braces(path.as_str().trim_end_matches(['.', '/']))).collect();
    let is_drafted = |path: &String| {
        answer.operations.iter().any(|operation| {
            let mut pairs = operation.path.split('/').zip(path.split('/'));
            path.split('/').count() <= operation.path.split('/').count()
                && pairs.all(|(own, written)| own == written || own.starts_with('{'))
        })
    };
    paths.into_iter().filter(|path| !is_drafted(path)).collect()
}

/// `/orders/:id` and `/orders/<id>` are `/orders/{id}`.
fn with_braces(path: &str) -> String {
    let segment = |segment: &str| match segment.strip_prefix([':', '<']) {
        Some(name) => format!("{{{}}}", name.trim_end_matches('>')),
        None => segment.to_owned(),
    };
    path.trim().split('/').map(segment).collect::<Vec<_>>().join("/")
}

/// The whole path, with any spelling of its parameters, and not just the start or the end of a longer one.
fn has_path(text: &str, path: &str) -> bool {
    let Some(path) =
        path.strip_prefix('/').filter(|rest| !rest.starts_with('/') && !rest.contains(char::is_whitespace))
    else {
        return false;
    };
    let segment = |segment: &str| match segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        Some(name) => format!(r"(?:\$?\{{+|:|<|\[){}(?:\}}+|>|\])?", regex::escape(name)),
        None => regex::escape(segment),
    };
    let path = path.split('/').map(segment).collect::<Vec<_>>().join("/");
    let end = r"(?:/?$|[^A-Za-z0-9_/{-]|/[^A-Za-z0-9_/{:<\[$-])";
    let pattern = format!(r"(?:^|[^A-Za-z0-9_/-]|://[^/\s]+)/?{path}{end}");
    Regex::new(&pattern).is_ok_and(|pattern| pattern.is_match(text))
}

fn has_word(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric() || c == '_';
    !word.is_empty()
        && text.match_indices(word).any(|(at, _)| {
            !text.get(..at).is_some_and(|before| before.ends_with(joins))
                && !text.get(at + word.len()..).is_some_and(|after| after.starts_with(joins))
        })
}
