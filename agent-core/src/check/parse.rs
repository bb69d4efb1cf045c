//! From text to a check.

use serde_json::Value;

use super::ast::{Check, Comparison, Expr, Kind, Quantifier, Subject, Test, Word};
use super::cursor::{Context, Cursor, Escapes, Parsed};
use super::envelope::OUTCOMES;
use super::parse_value::{expression, value};
use super::{hints, pattern};
use crate::template::{self, Piece};

impl Check {
    pub(crate) fn parse(text: &str) -> Parsed<Self> {
        whole(text, alternatives)
    }

    /// A step's `when`: a check on variables, which may go by their bare names.
    pub(crate) fn parse_condition(text: &str) -> Parsed<Self> {
        whole(text, |cursor| {
            cursor.context = Context::Condition;
            alternatives(cursor)
        })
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
        "conforms" if ends_side(*cursor) => Ok(Test::Conforms),
        "conforms" => Ok(Test::ConformsTo(expression(cursor, false)?)),
        _ => start.fail(hints::unknown_test(start.rest)),
    }
}

fn is_call(mut cursor: Cursor<'_>) -> bool {
    !cursor.word().is_empty() && cursor.eat("(")
}

fn regular_expression(cursor: &mut Cursor<'_>) -> Parsed<Expr> {
    let start = *cursor;
    match cursor.peek() {
        // An expression that gives the pattern stays a template, the form in which `matches` reads it back.
        Some('$') if cursor.rest.starts_with("${") => cursor.placeholder().map(|(written, piece)| match piece {
            Piece::Variable(name, template::Form::Natural) => Expr::Variable(name.to_owned()),
            _ => Expr::Literal(written.into()),
        }),
        Some('$') => value(cursor, false),
        Some('"' | '\'') => {
            let text = cursor.string(Escapes::Pattern)?;
            if let Ok([Piece::Text(fixed)]) = template::pieces(&text).as_deref() {
                pattern::regex(fixed).or_else(|why| start.fail(why.to_string()))?;
            }
            Ok(Expr::Literal(Value::String(text)))
        }
        _ if is_call(*cursor) => value(cursor, false),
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
            Some("only the whole body conforms; write `body conforms`, or name a schema after `conforms`")
        }
        (left, Test::Exists | Test::Missing) if !left.may_be_absent() => {
            Some("`exists` and `missing` take a path, a header, a cookie, a form field or a variable")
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
