//! From text to an expression: one side of a check, a capture, or the inside of `${…}`.

use serde_json::{Map, Value};

use super::ast::{Expr, Function, Operator, Subject, Word};
use super::builtin::Builtin;
use super::cursor::{Context, Cursor, Escapes, Parsed};
use super::hints;
use super::observe::COOKIE_ATTRIBUTES;
use super::path::JsonPath;
use crate::json;
use crate::template::{Form, Piece};
use crate::text::{parse_duration, shorten};

const NO_RESPONSE: &str = "there is no response to read here; capture the value in an earlier step, and use its name";

/// `is_subject` only shapes the advice for an unknown word: a field's name, or text without its quotes.
pub(super) fn expression(cursor: &mut Cursor<'_>, is_subject: bool) -> Parsed<Expr> {
    cursor.nested(|cursor| operations(cursor, false, is_subject))
}

/// A sum of products, or (`tight`) a product of values.
fn operations(cursor: &mut Cursor<'_>, tight: bool, is_subject: bool) -> Parsed<Expr> {
    let operand =
        |cursor: &mut Cursor<'_>| if tight { value(cursor, is_subject) } else { operations(cursor, true, is_subject) };
    let mut left = operand(cursor)?;
    loop {
        let mut ahead = *cursor;
        let spaced = ahead.skip_spaces();
        let operator = Operator::named(ahead.take_while(|c| "+-*/".contains(c)));
        // Only beside a path could `*` or `-` be anything but an operator.
        let is_apart = (spaced & ahead.skip_spaces()) || cursor.context == Context::Template;
        let Some(operator) = operator.filter(|operator| is_apart && operator.binds_tightly() == tight) else {
            return Ok(left);
        };
        *cursor = ahead;
        cursor.deepen()?;
        left = Expr::Binary(Box::new(left), operator, Box::new(operand(cursor)?));
    }
}

pub(super) fn value(cursor: &mut Cursor<'_>, is_subject: bool) -> Parsed<Expr> {
    cursor.skip_spaces();
    match cursor.peek() {
        Some('$') if cursor.rest.starts_with("${") => match cursor.placeholder()? {
            (_, Piece::Variable(name, Form::Natural)) => Ok(Expr::Variable(name.to_owned())),
            (_, Piece::Expression(source, Form::Natural)) => Expr::parse_embedded(source),
            (written, _) => Ok(Expr::Literal(written.into())),
        },
        Some('$') if cursor.context != Context::Response => cursor.fail(NO_RESPONSE),
        Some('$') => JsonPath::read(cursor).map(|path| Expr::Subject(Subject::Path(path))),
        Some('"' | '\'') => cursor.string(Escapes::Json).map(|text| Expr::Literal(Value::String(text))),
        Some('[') => list(cursor),
        Some('{') => object(cursor),
        Some('(') => bracketed(cursor, is_subject),
        Some('-' | '0'..='9') => numeral(cursor),
        Some(c) if c.is_alphabetic() || c == '_' => named(cursor, is_subject),
        Some('.' | '@') if is_subject => cursor.fail("a path starts with `$`, as in `$.data.id`"),
        _ => cursor.fail(format!("expected a value {}", cursor.whereabouts())),
    }
}

fn bracketed(cursor: &mut Cursor<'_>, is_subject: bool) -> Parsed<Expr> {
    cursor.eat("(");
    let inner = expression(cursor, is_subject)?;
    if cursor.rest.trim_start().starts_with(['+', '-', '*', '/']) {
        return cursor.fail(hints::leftover(cursor.rest.trim_start()));
    }
    cursor.close(")").map(|()| inner)
}

fn numeral(cursor: &mut Cursor<'_>) -> Parsed<Expr> {
    let start = *cursor;
    let written = cursor.numeral();
    if let Some(number) = json::scalar(written) {
        return Ok(Expr::Literal(number));
    }
    if let [class @ b'1'..=b'5', b'x' | b'X', b'x' | b'X'] = written.as_bytes() {
        return Ok(Expr::StatusClass(class - b'0'));
    }
    if let Some(days) = written.strip_suffix('d').and_then(|days| days.parse().ok()) {
        return Ok(Expr::Days(days));
    }
    parse_duration(written).map(Expr::Duration).or_else(|_| {
        let written = shorten(written, 40);
        start.fail(format!("`{written}` is not a JSON number or a duration; for text, write \"{written}\""))
    })
}

fn list(cursor: &mut Cursor<'_>) -> Parsed<Expr> {
    cursor.eat_spaced("[");
    let mut items = Vec::new();
    while if items.is_empty() { cursor.peek() != Some(']') } else { cursor.eat_spaced(",") } {
        items.push(expression(cursor, false)?);
    }
    cursor.close("]")?;
    Ok(Expr::list(items))
}

fn object(cursor: &mut Cursor<'_>) -> Parsed<Expr> {
    cursor.eat_spaced("{");
    let mut fields = Map::new();
    while if fields.is_empty() { cursor.peek() != Some('}') } else { cursor.eat_spaced(",") } {
        let start = *cursor;
        let key = cursor.string(Escapes::Json)?;
        cursor.close(":")?;
        let is_nested = |field: &Value| crate::template::is_computed(field);
        let field = as_template(expression(cursor, false)?);
        let Some(field) = field.filter(|field| cursor.context != Context::Template || !is_nested(field)) else {
            return start.fail("an object holds only JSON values and variables; check this field by itself");
        };
        if fields.insert(key, field).is_some() {
            return start.fail("this key is repeated; remove one");
        }
    }
    cursor.close("}").map(|()| Expr::Literal(Value::Object(fields)))
}

fn as_template(expr: Expr) -> Option<Value> {
    match expr {
        Expr::Literal(value) => Some(value),
        Expr::Variable(name) => Some(format!("${{{name}}}").into()),
        Expr::List(items) => items.into_iter().map(as_template).collect(),
        Expr::Call(..) | Expr::Make(..) | Expr::Binary(..) if expr.subjects().is_empty() => {
            Some(format!("${{{expr}}}")).filter(|text| crate::template::names(text).is_ok()).map(Value::from)
        }
        _ => None,
    }
}

fn named(cursor: &mut Cursor<'_>, is_subject: bool) -> Parsed<Expr> {
    let start = *cursor;
    let word = cursor.word();
    let is_call = cursor.rest.trim_start().starts_with('(');
    if let Some(builtin) = Builtin::named(word).filter(|_| is_call) {
        let arguments = arguments(cursor, builtin)?;
        return match builtin.objection(&arguments) {
            Some(objection) => start.fail(objection),
            None => Ok(Expr::Make(builtin, arguments)),
        };
    }
    if cursor.context != Context::Response && !is_call {
        *cursor = start;
        return bare_name(cursor);
    }
    if let Some(literal) = json::scalar(word) {
        return Ok(Expr::Literal(literal));
    }
    if let Some(function) = Function::named(word).filter(|_| is_call) {
        cursor.skip_spaces();
        return Ok(Expr::Call(function, Box::new(bracketed(cursor, true)?)));
    }
    let subject = match word {
        "file" if cursor.context != Context::Response => return start.fail("only a check or a capture reads a `file`"),
        _ if cursor.context != Context::Response => return start.fail(hints::unknown_value(word, "(", is_subject)),
        "http_status" => Subject::HttpStatus,
        "outcome" => Subject::Outcome,
        "duration" => Subject::Duration,
        "body" if cursor.peek() == Some('.') => return start.fail("a field of the body is written `$.name`"),
        "body" => Subject::Body,
        "header" => Subject::Header(member(cursor, "header.Content-Type")?),
        "form" => Subject::Form(member(cursor, "form._csrf")?),
        "cookie" => cookie(cursor)?,
        "file" if cursor.eat_spaced("(") => {
            let name = cursor.string(Escapes::Json)?;
            cursor.close(")").map(|()| Subject::File(name))?
        }
        _ => return start.fail(hints::unknown_value(word, cursor.rest, is_subject)),
    };
    Ok(Expr::Subject(subject))
}

fn arguments(cursor: &mut Cursor<'_>, of: Builtin) -> Parsed<Vec<Expr>> {
    cursor.eat_spaced("(");
    let mut arguments = Vec::new();
    while if arguments.is_empty() { cursor.peek() != Some(')') } else { cursor.eat_spaced(",") } {
        let is_pattern = matches!(of, Builtin::Replace | Builtin::Extract) && arguments.len() == 1;
        arguments.push(match cursor.peek() {
            Some('"' | '\'') if is_pattern => Expr::Literal(cursor.string(Escapes::Pattern)?.into()),
            _ => expression(cursor, false)?,
        });
    }
    cursor.close(")").map(|()| arguments)
}

/// Where there is no response, a name is a variable: `price`, `env.API_KEY`, `order-id`.
fn bare_name(cursor: &mut Cursor<'_>) -> Parsed<Expr> {
    let start = *cursor;
    match cursor.take_while(is_member_char) {
        "" => start.fail(format!("expected a value {}", start.whereabouts())),
        "http_status" if cursor.context == Context::Condition => start.fail(NO_RESPONSE),
        name => Ok(json::scalar(name).map_or_else(|| Expr::Variable(name.to_owned()), Expr::Literal)),
    }
}

/// Whether a header, cookie or form field with `c` in its name can be written after a dot.
pub(super) fn is_member_char(c: char) -> bool {
    (c.is_alphanumeric() && hints::plain_form(c).is_none()) || matches!(c, '_' | '-' | '.')
}

/// `.name` or `["name"]`.
fn member(cursor: &mut Cursor<'_>, example: &str) -> Parsed<String> {
    if cursor.eat("[") {
        let name = cursor.string(Escapes::Json)?;
        return cursor.close("]").map(|()| name);
    }
    match cursor.eat(".").then(|| cursor.take_while(is_member_char)) {
        None | Some("") => cursor.fail(format!("expected a name, as in `{example}`")),
        Some(name) => Ok(name.to_owned()),
    }
}

fn cookie(cursor: &mut Cursor<'_>) -> Parsed<Subject> {
    let start = *cursor;
    let written = member(cursor, "cookie.sid.HttpOnly")?;
    let in_brackets = start.peek() == Some('[');
    let split = if in_brackets {
        cursor.eat(".").then(|| (written.as_str(), cursor.take_while(is_member_char)))
    } else {
        written.rsplit_once('.')
    };
    let Some((name, last)) = split else { return Ok(Subject::Cookie { name: written, attribute: None }) };
    let fold = |text: &str| text.replace(['-', '_'], "").to_lowercase();
    let distance = |known: &&str| strsim::osa_distance(&fold(known), &fold(last));
    match COOKIE_ATTRIBUTES.into_iter().min_by_key(distance) {
        Some(known) if distance(&known) == 0 => {
            Ok(Subject::Cookie { name: name.into(), attribute: Some(known.into()) })
        }
        // Read as part of the name, a misspelt attribute would be `missing` from every response.
        Some(known) if in_brackets || distance(&known) * 4 < known.len() => {
            start.fail(format!("unknown cookie attribute `{}`; did you mean `{known}`?", shorten(last, 40)))
        }
        _ => Ok(Subject::Cookie { name: written, attribute: None }),
    }
}
