//! From text to a check.

use serde_json::{Map, Value};

use super::ast::{Check, Comparison, Expr, Function, Kind, Operator, Quantifier, Subject, Test, Word};
use super::cursor::{Cursor, Escapes, Parsed};
use super::envelope::OUTCOMES;
use super::observe::COOKIE_ATTRIBUTES;
use super::path::JsonPath;
use super::{hints, pattern};
use crate::json;
use crate::template::{self, Form, Piece};
use crate::text::{parse_duration, shorten};

impl Check {
    pub(crate) fn parse(text: &str) -> Parsed<Self> {
        whole(text, alternatives)
    }
}

impl Subject {
    pub(crate) fn parse(text: &str) -> Parsed<Self> {
        whole(text, |cursor| match value(cursor, true)? {
            Expr::Subject(subject) => Ok(subject),
            _ => cursor.fail("expected a part of the response, such as `$.id`, `header.Location` or `body`"),
        })
    }
}

impl Expr {
    /// What a capture takes its value from.
    pub(crate) fn parse_capture(text: &str) -> Parsed<Self> {
        whole(text, |cursor| match expression(cursor, true)? {
            // `"$.id"` in quotes of its own would capture those characters.
            Self::Literal(value) if template::names_in(&value).is_ok_and(|names| names.is_empty()) => {
                cursor.fail("expected a part of the response, such as `$.id`, `header.Location` or `body`")
            }
            expr => Ok(expr),
        })
    }
}

fn whole<T>(text: &str, parse: impl FnOnce(&mut Cursor<'_>) -> Parsed<T>) -> Parsed<T> {
    let mut cursor = Cursor::new(text);
    cursor.skip_spaces();
    let parsed = parse(&mut cursor).and_then(|parsed| {
        cursor.skip_spaces();
        if cursor.rest.is_empty() { Ok(parsed) } else { cursor.fail(hints::leftover(cursor.rest)) }
    });
    parsed.map_err(|error| hints::blame_look_alike(text, error))
}

/// One check, or several with `or` between them.
fn alternatives(cursor: &mut Cursor<'_>) -> Parsed<Check> {
    let mut last = side(cursor)?;
    let mut all = last.clone();
    while eat_or(cursor) {
        cursor.deepen()?;
        // `$.id is number or string`
        let mut ahead = *cursor;
        last = match (Kind::named(ahead.word()), &last.test) {
            (Some(kind), Test::Is(_)) if ends_side(ahead) => {
                *cursor = ahead;
                Check { quantifier: None, left: last.left, test: Test::Is(kind) }
            }
            _ => side(cursor)?,
        };
        all = all.or(last.clone());
    }
    Ok(all)
}

fn eat_or(cursor: &mut Cursor<'_>) -> bool {
    let mut ahead = *cursor;
    ahead.skip_spaces();
    let found = ahead.word() == "or";
    if found {
        ahead.skip_spaces();
        *cursor = ahead;
    }
    found
}

fn ends_side(mut cursor: Cursor<'_>) -> bool {
    cursor.rest.trim().is_empty() || eat_or(&mut cursor)
}

fn side(cursor: &mut Cursor<'_>) -> Parsed<Check> {
    let start = *cursor;
    let check = check(cursor)?;
    objection(&check).filter(|_| ends_side(*cursor)).map_or(Ok(check), |objection| start.fail(objection))
}

fn check(cursor: &mut Cursor<'_>) -> Parsed<Check> {
    let mut ahead = *cursor;
    let quantifier = Quantifier::named(ahead.word());
    if quantifier.is_some() {
        *cursor = ahead;
    }
    let left = expression(cursor, true)?;
    cursor.skip_spaces();
    let test = match &left {
        Expr::Call(function, _) if function.is_predicate() && ends_side(*cursor) => Test::Holds,
        Expr::Subject(subject) if subject.is_flag() && ends_side(*cursor) => {
            Test::Compare(Comparison::Eq, Expr::Literal(Value::Bool(true)))
        }
        _ => test(cursor)?,
    };
    Ok(Check { quantifier, left, test })
}

fn test(cursor: &mut Cursor<'_>) -> Parsed<Test> {
    let start = *cursor;
    for (written, meant) in [("===", "=="), ("!==", "!="), ("<>", "!=")] {
        if cursor.eat(written) {
            return start.fail(format!("unknown comparison `{written}`; did you mean `{meant}`?"));
        }
    }
    if let Some(comparison) = cursor.comparison() {
        return Ok(Test::Compare(comparison, expression(cursor, false)?));
    }
    let mut word = cursor.word();
    let negated = word == "not";
    if negated {
        cursor.skip_spaces();
        word = cursor.word();
    }
    cursor.skip_spaces();
    match word {
        "in" => Ok(Test::In { negated, list: expression(cursor, false)? }),
        "contains" => Ok(Test::Contains { negated, part: expression(cursor, false)? }),
        "matches" => Ok(Test::Matches { negated, pattern: regular_expression(cursor)? }),
        "exists" if negated => start.fail("there is no `not exists`; write `missing`"),
        _ if negated => start.fail("`not` goes before `in`, `contains` or `matches`; otherwise use `!=`"),
        "is" => {
            let (test, word): (fn(Kind) -> Test, _) = match cursor.word() {
                "not" if cursor.skip_spaces() => (Test::IsNot, cursor.word()),
                word => (Test::Is, word),
            };
            Kind::named(word).map_or_else(|| start.fail(hints::unknown_kind(word)), |kind| Ok(test(kind)))
        }
        "exists" => Ok(Test::Exists),
        "missing" => Ok(Test::Missing),
        "conforms" => Ok(Test::Conforms),
        _ => start.fail(hints::unknown_test(start.rest)),
    }
}

fn regular_expression(cursor: &mut Cursor<'_>) -> Parsed<Expr> {
    let start = *cursor;
    match cursor.peek() {
        Some('$') => value(cursor, false),
        Some('"' | '\'') => {
            let text = cursor.string(Escapes::Pattern)?;
            if let Ok([Piece::Text(fixed)]) = template::pieces(&text).as_deref() {
                pattern::regex(fixed).or_else(|why| start.fail(why))?;
            }
            Ok(Expr::Literal(Value::String(text)))
        }
        _ => cursor.fail("`matches` takes a regular expression in quotes, such as \"^ORD\\d+$\""),
    }
}

/// Why a check that is well formed could never say what its writer meant.
fn objection(check: &Check) -> Option<&'static str> {
    let is = |expr: &Expr, subject: Subject| *expr == Expr::Subject(subject);
    match (&check.left, &check.test) {
        _ if check.quantifier.is_some() && check.axis().is_none() => {
            Some("`every` and `any` need a path to many values, such as `$.items[*].price`")
        }
        (left, test) if is(left, Subject::Outcome) && !fits_outcome(test) => {
            Some("`outcome` is \"ok\", \"rejected\" or \"broken\"; compare it with `==`, `!=` or `in`")
        }
        (left, Test::Conforms) if !is(left, Subject::Body) => {
            Some("only the whole body conforms; write `body conforms`")
        }
        (left, Test::Exists | Test::Missing) if !matches!(left, Expr::Subject(_)) => {
            Some("`exists` and `missing` take a path, a header, a cookie or a form field")
        }
        (left, Test::Compare(_, Expr::Literal(Value::Number(_)))) if is(left, Subject::Duration) => {
            Some("a duration needs a unit, such as 500ms or 2s")
        }
        (_, Test::Compare(comparison, Expr::StatusClass(_)))
            if !matches!(comparison, Comparison::Eq | Comparison::Ne) =>
        {
            Some("a class such as 4xx goes with `==`, `!=` or `in [...]`; for an order, use a number")
        }
        (_, Test::In { list: Expr::Literal(Value::Array(items)), .. }) if items.is_empty() => {
            Some("the list after `in` is empty, so the check would test nothing")
        }
        (_, Test::In { list: Expr::StatusClass(_), .. }) => Some("`in` takes a list; write `== 4xx` or `in [4xx]`"),
        (_, Test::In { list: Expr::Literal(list), .. }) if !list.is_array() && check.variables().is_empty() => {
            Some("`in` takes a list, such as [\"a\", \"b\"]; for a part of a string, use `contains`")
        }
        _ => None,
    }
}

/// `outcome != "failed"` would hold for every response.
fn fits_outcome(test: &Test) -> bool {
    let is_known = |value: &Value| value.as_str().is_some_and(|word| OUTCOMES.contains(&word) || word.contains("${"));
    match test {
        Test::Compare(Comparison::Eq | Comparison::Ne, Expr::Literal(value)) => is_known(value),
        Test::In { list: Expr::Literal(Value::Array(values)), .. } => values.iter().all(is_known),
        test => matches!(test, Test::Compare(Comparison::Eq | Comparison::Ne, _) | Test::In { .. }),
    }
}

/// `is_subject` only shapes the advice for an unknown word: a field's name, or text without its quotes.
fn expression(cursor: &mut Cursor<'_>, is_subject: bool) -> Parsed<Expr> {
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
        let Some(operator) =
            operator.filter(|operator| spaced && ahead.skip_spaces() && operator.binds_tightly() == tight)
        else {
            return Ok(left);
        };
        *cursor = ahead;
        cursor.deepen()?;
        left = Expr::Binary(Box::new(left), operator, Box::new(operand(cursor)?));
    }
}

fn value(cursor: &mut Cursor<'_>, is_subject: bool) -> Parsed<Expr> {
    cursor.skip_spaces();
    match cursor.peek() {
        Some('$') if cursor.rest.starts_with("${") => {
            let written = cursor.variable()?;
            Ok(match template::pieces(written).as_deref() {
                Ok([Piece::Variable(name, Form::Natural)]) => Expr::Variable((*name).to_owned()),
                _ => Expr::Literal(written.into()),
            })
        }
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
        let Some(field) = as_template(expression(cursor, false)?) else {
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
        _ => None,
    }
}

fn named(cursor: &mut Cursor<'_>, is_subject: bool) -> Parsed<Expr> {
    let start = *cursor;
    let word = cursor.word();
    if let Some(literal) = json::scalar(word) {
        return Ok(Expr::Literal(literal));
    }
    if let Some(function) = Function::named(word).filter(|_| cursor.rest.trim_start().starts_with('(')) {
        cursor.skip_spaces();
        return Ok(Expr::Call(function, Box::new(bracketed(cursor, true)?)));
    }
    let subject = match word {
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
