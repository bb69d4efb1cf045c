//! That a response shows what a request sent.

use serde_json::Value;

use super::checks;
use super::context::Context;
use super::fresh::{UNIQUE, is_fresh};
use super::inputs::Inputs;
use super::lexicon::WORDS;
use super::names::{is_free_text, is_id, is_key, is_state, plain};
use super::roles::Role;
use crate::check::Check;
use crate::json::JsonKind;
use crate::project::{Field, Operation};
use crate::secret::is_secret_name;
use crate::shape::child_path;
use crate::{json, template};

pub(super) struct Echo {
    /// The field of the request that it is, or is inside.
    pub field: String,
    pub path: String,
    pub value: Value,
    pub is_nested: bool,
    pub check: Check,
}

/// One for each value that the spec says `shown_by` shows, and that a service has no reason to rewrite.
pub(super) fn of(context: &Context<'_>, sent: &Inputs, shown_by: &Operation, noun: &str, role: Role) -> Vec<Echo> {
    let place = context.resources.own_place(shown_by, noun);
    let shown = context.resources.shown(shown_by);
    let mut echoes = Vec::new();
    for (name, value) in sent.own_fields().filter(|(name, _)| !(is_state(name) && role == Role::Create)) {
        let top = child_path(&place, name);
        let mut pending = vec![(top.clone(), value)];
        while let Some((path, value)) = pending.pop() {
            match value {
                Value::Object(fields) => {
                    pending.extend(fields.iter().map(|(name, own)| (child_path(&path, name), own)))
                }
                // The order of several is the service's to choose.
                Value::Array(items) if items.len() == 1 => {
                    pending.extend(items.iter().map(|own| (format!("{path}[0]"), own)))
                }
                _ => {
                    let field = shown.iter().find(|field| field.path == path.replace("[0]", "[*]"));
                    let check = field.and_then(|field| comparison(context, field, &path, value, noun));
                    let (field, value, is_nested) = (name.clone(), value.clone(), path != top);
                    echoes.extend(check.map(|check| Echo { field, path, value, is_nested, check }));
                }
            }
        }
    }
    echoes
}

fn comparison(context: &Context<'_>, field: &Field, path: &str, value: &Value, noun: &str) -> Option<Check> {
    let name = field.name.as_str();
    if is_secret_name(name) || (WORDS.rewritten.ends(name) && value.is_string()) || plain(name) == "id" {
        return None;
    }
    let Value::String(text) = value else {
        return checks::equals(path, value)
            .filter(|_| field.kind == JsonKind::of(value) && !value.is_null() && !value.is_array());
    };
    if context.given.values().any(|given| text.contains(given)) {
        return None;
    }
    if template::is_one_placeholder(text) && text != UNIQUE {
        // An id may be a number in one place and its digits in another.
        let as_text = format!(r#"concat({path}, "") == concat({text}, "")"#);
        return Check::parse(&as_text).ok().filter(|_| matches!(field.kind, JsonKind::Number | JsonKind::String));
    }
    let is_plain = |c: char| c.is_alphanumeric() || [' ', '-', '_'].contains(&c);
    match json::scalar(text) {
        _ if field.kind != JsonKind::String => None,
        // "12.50" may come back as "12.500".
        Some(number @ Value::Number(_)) if text.contains('.') && !is_id(name) => {
            Check::parse(&format!("number({path}) == {number}")).ok()
        }
        // Codes and addresses are often stored in one letter case.
        _ if text.contains(UNIQUE) && is_key(name, noun) && !WORDS.labels.has(name) && *text == text.to_lowercase() => {
            Check::parse(&format!("lower({path}) == {value}")).ok()
        }
        _ => {
            let is_kept =
                is_fresh(value) || field.values.contains(value) || is_free_text(name) || text.chars().all(is_plain);
            checks::equals(path, value).filter(|_| is_kept && !text.is_empty())
        }
    }
}
