//! `${variable}` and `${expression}` inside text and JSON.

mod target;

use std::fmt::Display;

use jiff::tz::TimeZone;
use serde_json::{Map, Value};

use crate::check::Expr;
use crate::secret::Redactor;
use crate::text::shorten;

pub(crate) use target::{IN_VALUE, fill_target};

/// Where variables come from. Names are whole: `id`, `unique`, `env.TOKEN`, `identity.bob.password`.
pub(crate) trait Variables {
    fn get(&self, name: &str) -> Option<Value>;

    /// Of `now()`, and of a time that has no offset.
    fn time_zone(&self) -> TimeZone {
        TimeZone::system()
    }

    /// It is told of each value that is computed from a secret.
    fn redactor(&self) -> Option<&Redactor> {
        None
    }
}

impl Variables for Map<String, Value> {
    fn get(&self, name: &str) -> Option<Value> {
        Map::get(self, name).cloned()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum TemplateError {
    #[error("the variable `{0}` is not defined")]
    Undefined(String),
    #[error("{0}")]
    Invalid(String),
}

/// A part of a template.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Piece<'a> {
    /// Text that stands for itself, with `$${` already read as `${`.
    Text(&'a str),
    Variable(&'a str, Form),
    /// The source of a well-formed expression, such as `price * 2`.
    Expression(&'a str, Form),
}

/// What follows the colon in `${name:…}`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Natural,
    String,
    Path,
}

pub(crate) fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_name_char)
}

/// Whether the program defines the variable, so that a case cannot.
pub(crate) fn is_built_in(name: &str) -> bool {
    name == "unique" || name.starts_with("env.") || name.starts_with("identity.")
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

pub(crate) fn pieces(text: &str) -> Result<Vec<Piece<'_>>, TemplateError> {
    split(text, true)
}

/// Without `expressions`, only names may stand in `${…}`: an expression does not nest in another.
pub(crate) fn split(text: &str, expressions: bool) -> Result<Vec<Piece<'_>>, TemplateError> {
    if !text.is_empty() && !text.contains('$') {
        return Ok(vec![Piece::Text(text)]);
    }
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            pieces.extend([Piece::Text(before), Piece::Text("${")]);
            rest = after;
            continue;
        }
        let (piece, after) = placeholder(after, expressions)?;
        pieces.extend([Piece::Text(before), piece]);
        rest = after;
    }
    pieces.push(Piece::Text(rest));
    pieces.retain(|piece| *piece != Piece::Text(""));
    Ok(pieces)
}

/// What follows a `${`, and the text after its `}`.
pub(crate) fn placeholder(text: &str, expressions: bool) -> Result<(Piece<'_>, &str), TemplateError> {
    let (inside, _) = text.split_once('}').ok_or_else(|| {
        TemplateError::Invalid("`${` is never closed; add `}`, or write `$${` for the characters themselves".into())
    })?;
    let refuse = |fix: &str| {
        let shown = shorten(inside, 40);
        TemplateError::Invalid(format!(
            "`${{{shown}}}` is not a variable or an expression: {fix}; `$${{` is a literal `${{`"
        ))
    };
    // A name comes first, so `${order-id}` and `${1}` are variables.
    let start = text.trim_start();
    let (name, after) = start.split_at(start.find(|c| !is_name_char(c)).unwrap_or(start.len()));
    if let Some((form, rest)) = closing(after).filter(|_| !name.is_empty()) {
        return Ok((Piece::Variable(name, form), rest));
    }
    if !expressions {
        return Err(refuse("inside another expression, write it without `${` and `}`"));
    }
    let (_, after) = Expr::read_embedded(text).map_err(|error| refuse(&error.message))?;
    match closing(after) {
        Some((form, rest)) => Ok((Piece::Expression(text.strip_suffix(after).unwrap_or(text).trim(), form), rest)),
        None if after.starts_with(':') => Err(refuse("only `:string` or `:path` may follow")),
        None => Err(refuse("a name has letters, digits, `_`, `-` and `.`, and `}` must follow the value")),
    }
}

/// `}`, `:string}` or `:path}`, and the text after it.
fn closing(text: &str) -> Option<(Form, &str)> {
    let forms = [(":string", Form::String), (":path", Form::Path), ("", Form::Natural)];
    forms
        .into_iter()
        .find_map(|(suffix, form)| Some((form, text.strip_prefix(suffix)?.trim_start().strip_prefix('}')?)))
}

impl Piece<'_> {
    fn expression(self) -> Option<Expr> {
        if let Self::Expression(source, _) = self { Expr::parse_embedded(source).ok() } else { None }
    }

    fn value(self, variables: &dyn Variables) -> Result<Value, TemplateError> {
        match self {
            Self::Text(text) => Ok(text.into()),
            Self::Variable(name, _) => look_up(name, variables),
            Self::Expression(source, _) => {
                let refuse = |why: &dyn Display| TemplateError::Invalid(format!("`${{{source}}}`: {why}"));
                let expr = Expr::parse_embedded(source).map_err(|why| refuse(&why))?;
                expr.compute(variables).map_err(|why| {
                    let undefined = expr.variables().into_iter().find(|name| variables.get(name).is_none());
                    undefined.map_or_else(|| refuse(&why), TemplateError::Undefined)
                })
            }
        }
    }
}

/// Whether `text` is one `${…}` and nothing else.
pub(crate) fn is_one_placeholder(text: &str) -> bool {
    matches!(pieces(text).as_deref(), Ok([Piece::Variable(..) | Piece::Expression(..)]))
}

/// Whether an expression, and not just a name, stands anywhere in `value`.
pub(crate) fn is_computed(value: &Value) -> bool {
    has_expression(value, &|_| true)
}

/// Whether `value` reads the clock or draws a random value, and so cannot be filled the same way twice.
pub(crate) fn is_volatile(value: &Value) -> bool {
    has_expression(value, &Expr::is_volatile)
}

fn has_expression(value: &Value, wanted: &dyn Fn(&Expr) -> bool) -> bool {
    let in_text = |text: &str| {
        let mut found = pieces(text).into_iter().flatten().filter_map(Piece::expression);
        found.any(|expr| wanted(&expr))
    };
    match value {
        Value::String(text) => in_text(text),
        Value::Array(items) => items.iter().any(|item| has_expression(item, wanted)),
        Value::Object(fields) => fields.iter().any(|(key, field)| in_text(key) || has_expression(field, wanted)),
        _ => false,
    }
}

/// Every variable that `text` uses, in expressions too, without `:path` or `:string`.
pub(crate) fn names(text: &str) -> Result<Vec<String>, TemplateError> {
    if !text.contains("${") {
        return Ok(Vec::new());
    }
    let names = pieces(text)?.into_iter().flat_map(|piece| match piece {
        Piece::Variable(name, _) => vec![name.to_owned()],
        other => other.expression().map(|expr| expr.variables()).unwrap_or_default(),
    });
    Ok(names.collect())
}

pub(crate) fn names_in(value: &Value) -> Result<Vec<String>, TemplateError> {
    let mut found = Vec::new();
    match value {
        Value::String(text) => return names(text),
        Value::Array(items) => {
            for item in items {
                found.extend(names_in(item)?);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                found.extend(names(key)?.into_iter().chain(names_in(field)?));
            }
        }
        _ => {}
    }
    Ok(found)
}

pub(crate) fn look_up(name: &str, variables: &dyn Variables) -> Result<Value, TemplateError> {
    variables.get(name).ok_or_else(|| TemplateError::Undefined(name.to_owned()))
}

/// A string as it is; any other value as JSON.
pub(crate) fn as_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

pub(crate) fn fill_text(text: &str, variables: &dyn Variables) -> Result<String, TemplateError> {
    fill_text_with(text, variables, |value| value)
}

/// Like [`fill_text`], with each value passed through `encode`.
pub(crate) fn fill_text_with(
    text: &str,
    variables: &dyn Variables,
    encode: impl Fn(String) -> String,
) -> Result<String, TemplateError> {
    if !text.contains("${") {
        return Ok(text.to_owned());
    }
    let mut filled = String::new();
    for piece in pieces(text)? {
        match piece {
            Piece::Text(text) => filled.push_str(text),
            placeholder => filled.push_str(&encode(as_text(placeholder.value(variables)?))),
        }
    }
    Ok(filled)
}

/// A variable that is a whole string keeps its type.
pub(crate) fn fill_value(value: &Value, variables: &dyn Variables) -> Result<Value, TemplateError> {
    match value {
        Value::String(text) if text.contains("${") => match pieces(text)?.as_slice() {
            [whole @ (Piece::Variable(_, Form::Natural) | Piece::Expression(_, Form::Natural))] => {
                whole.value(variables)
            }
            _ => fill_text(text, variables).map(Value::String),
        },
        Value::Array(items) => items.iter().map(|item| fill_value(item, variables)).collect(),
        Value::Object(fields) => {
            let mut filled = Map::with_capacity(fields.len());
            for (key, field) in fields {
                if filled.insert(fill_text(key, variables)?, fill_value(field, variables)?).is_some() {
                    return Err(TemplateError::Invalid(format!("the key `{key}` repeats another once it is filled")));
                }
            }
            Ok(Value::Object(filled))
        }
        other => Ok(other.clone()),
    }
}

/// `text` as a template that stands for itself (`${` becomes `$${`).
pub(crate) fn escape(text: &str) -> String {
    text.replace("${", "$${")
}

/// `value` as a template that stands for itself: every string and key goes through [`escape`].
pub(crate) fn escape_value(value: &Value) -> Value {
    match value {
        Value::String(text) => Value::String(escape(text)),
        Value::Array(items) => items.iter().map(escape_value).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (escape(key), escape_value(field))).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    pub(super) fn with_v(value: Value) -> Map<String, Value> {
        Map::from_iter([("v".to_owned(), value)])
    }

    #[test]
    fn a_whole_variable_keeps_its_type_and_a_value_is_never_filled_again() {
        let template = json!(["${v}", "${v:string}", "n${v}", "$${v}", {"k${v}": "$5"}]);
        assert_eq!(fill_value(&template, &with_v(json!(7))), Ok(json!([7, "7", "n7", "${v}", {"k7": "$5"}])));
        assert_eq!(fill_text("${v}", &with_v(json!("${env.KEY}"))).unwrap(), "${env.KEY}");
    }

    #[test]
    fn an_undefined_or_malformed_variable_is_an_error() {
        assert_eq!(fill_text("${id}", &Map::new()), Err(TemplateError::Undefined("id".into())));
        assert!(["${id", "${}", "${a b}", "${id:int}"].iter().all(|text| names(text).is_err()));
    }

    #[test]
    fn escaped_text_stands_for_itself() {
        for text in ["${a}", "$${a}", "$$${", "a$", "${${}}"] {
            assert_eq!(fill_text(&escape(text), &Map::new()).unwrap(), text);
        }
    }
}
