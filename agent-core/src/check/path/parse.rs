//! From text to a path.

use serde_json::Value;

use super::ast::{Filter, JsonPath, Query, Selector, Step, Term, is_singular};
use crate::check::cursor::{Cursor, Escapes, Parsed};
use crate::check::{hints, pattern};
use crate::json;
use crate::text::shorten;

/// The RFC keeps indices to what every JSON reader holds exactly.
const MAX_INDEX: u64 = (1 << 53) - 1;

impl JsonPath {
    pub(crate) fn parse(text: &str) -> Parsed<Self> {
        let mut cursor = Cursor::new(text);
        let parsed = Self::read(&mut cursor).and_then(|path| match cursor.rest {
            "" => Ok(path),
            rest => cursor.fail(format!("unexpected `{}` after the path", shorten(rest, 20))),
        });
        parsed.map_err(|error| hints::blame_look_alike(text, error))
    }

    /// The path at the cursor, up to its last segment.
    pub(in crate::check) fn read(cursor: &mut Cursor<'_>) -> Parsed<Self> {
        if !cursor.eat("$") {
            return cursor.fail("a path starts with `$`, as in `$.data.id`");
        }
        if cursor.peek().is_some_and(char::is_alphabetic) {
            let word = shorten(cursor.word(), 40);
            return cursor.fail(format!("write `$.{word}` for a field, or `${{{word}}}` for a variable"));
        }
        steps(cursor).map(|steps| Self { steps })
    }
}

fn steps(cursor: &mut Cursor<'_>) -> Parsed<Vec<Step>> {
    let mut steps = Vec::new();
    loop {
        let mut ahead = *cursor;
        ahead.skip_spaces();
        let descendant = ahead.eat("..");
        let selectors = if ahead.eat("[") {
            bracketed(&mut ahead)?
        } else if descendant || ahead.eat(".") {
            vec![shorthand(&mut ahead)?]
        } else {
            return Ok(steps);
        };
        steps.push(Step { descendant, selectors });
        *cursor = ahead;
    }
}

/// The RFC lets any character beyond ASCII into a name. Those that pass for an operator, a quote or a space are kept
/// out, or `$.a。b missing` would always hold.
fn is_name_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || c == '_';
    }
    !c.is_control()
        && hints::plain_form(c).is_none_or(|plain| plain.contains(|c: char| c.is_alphanumeric() || "()_".contains(c)))
}

fn shorthand(cursor: &mut Cursor<'_>) -> Parsed<Selector> {
    if cursor.eat("*") {
        return Ok(Selector::Wildcard);
    }
    if cursor.rest.starts_with("${") {
        return cursor.variable().map(|variable| Selector::Template(variable.to_owned()));
    }
    let start = *cursor;
    let name = cursor.take_while(|c| is_name_char(c) || c == '-');
    let shown = shorten(name, 40);
    match name {
        "" => {
            start.fail(format!("expected a name after `.` {}; any name can be written ['name']", start.whereabouts()))
        }
        _ if name.contains('-') => {
            start.fail(format!("a name with `-` is written ['{shown}']; to subtract, put a space on each side of `-`"))
        }
        _ if name.starts_with(|c: char| c.is_ascii_digit()) => {
            start.fail(format!("an index is written [{shown}], and a name that starts with a digit ['{shown}']"))
        }
        _ if cursor.peek() == Some('(') => start.fail("a function goes around the path, as in `length($.items)`"),
        _ => Ok(Selector::Name(name.to_owned())),
    }
}

fn bracketed(cursor: &mut Cursor<'_>) -> Parsed<Vec<Selector>> {
    cursor.skip_spaces();
    let selectors = separated(cursor, ",", selector)?;
    cursor.close("]").map(|()| selectors)
}

fn separated<T>(cursor: &mut Cursor<'_>, separator: &str, item: fn(&mut Cursor<'_>) -> Parsed<T>) -> Parsed<Vec<T>> {
    let mut items = vec![item(cursor)?];
    while cursor.eat_spaced(separator) {
        items.push(item(cursor)?);
    }
    Ok(items)
}

fn selector(cursor: &mut Cursor<'_>) -> Parsed<Selector> {
    if cursor.eat("*") {
        return Ok(Selector::Wildcard);
    }
    if cursor.eat_spaced("?") {
        return filter(cursor).map(|filter| Selector::Filter(Box::new(filter)));
    }
    if cursor.rest.starts_with("${") {
        return cursor.variable().map(|variable| Selector::Template(variable.to_owned()));
    }
    if matches!(cursor.peek(), Some('"' | '\'')) {
        return cursor.string(Escapes::Json).map(|name| Selector::from_template(name.into()));
    }
    let start = index(cursor)?;
    if !cursor.eat_spaced(":") {
        let wanted = "an index, 'a name' in quotes, `*` or a filter such as `?@.id == 1`";
        return start.map_or_else(
            || cursor.fail(format!("expected {wanted} {}", cursor.whereabouts())),
            |index| Ok(Selector::Index(index)),
        );
    }
    let end = index(cursor)?;
    let step = if cursor.eat_spaced(":") { index(cursor)? } else { None };
    Ok(Selector::Slice { start, end, step: step.unwrap_or(1) })
}

fn index(cursor: &mut Cursor<'_>) -> Parsed<Option<i64>> {
    let start = *cursor;
    let written = cursor.take_while(|c| c.is_ascii_digit() || c == '-');
    match written.parse::<i64>() {
        Ok(index) if index.unsigned_abs() <= MAX_INDEX && index.to_string() == written => Ok(Some(index)),
        _ if written.is_empty() => Ok(None),
        _ => start.fail(format!("`{}` is not an index; write one such as 0, 12 or -1", shorten(written, 40))),
    }
}

fn filter(cursor: &mut Cursor<'_>) -> Parsed<Filter> {
    fn joined(filters: Vec<Filter>, join: fn(Vec<Filter>) -> Filter) -> Filter {
        <[Filter; 1]>::try_from(filters).map_or_else(join, |[only]| only)
    }
    let conjunction = |cursor: &mut Cursor<'_>| Ok(joined(separated(cursor, "&&", condition)?, Filter::And));
    cursor.nested(|cursor| Ok(joined(separated(cursor, "||", conjunction)?, Filter::Or)))
}

fn condition(cursor: &mut Cursor<'_>) -> Parsed<Filter> {
    let negated = cursor.eat_spaced("!");
    let start = *cursor;
    let condition = if cursor.eat_spaced("(") {
        let inner = filter(cursor)?;
        cursor.close(")").map(|()| inner)?
    } else if cursor.eat("match(") || cursor.eat("search(") {
        pattern_call(cursor, start.peek() == Some('m'))?
    } else {
        // Any query may be tested for existence, but only a singular one may be compared.
        let tested = if starts_query(cursor) { Err(query(cursor)?) } else { Ok(term(cursor)?) };
        if cursor.rest.trim_start().starts_with('=') && !cursor.rest.trim_start().starts_with("==") {
            return cursor.fail("in a filter, write `==` to compare, and `search(@.name, \"…\")` for a pattern");
        }
        match (tested, cursor.comparison()) {
            (_, Some(_)) if negated => return start.fail("put the comparison after `!` in brackets"),
            (left, Some(comparison)) => {
                Filter::Compare(left.or_else(|query| singular(&start, query))?, comparison, term(cursor)?)
            }
            (Err(query), None) => Filter::Exists(query),
            (Ok(_), None) => return cursor.fail(format!("expected a comparison {}", cursor.whereabouts())),
        }
    };
    Ok(if negated { Filter::Not(Box::new(condition)) } else { condition })
}

fn pattern_call(cursor: &mut Cursor<'_>, whole: bool) -> Parsed<Filter> {
    let text = term(cursor)?;
    cursor.close(",")?;
    let start = *cursor;
    let pattern = term(cursor)?;
    // To the RFC a broken pattern matches nothing, and `count(…) == 0` would hold.
    if let Term::Literal(Value::String(fixed)) = &pattern {
        pattern::interoperable(fixed, whole).or_else(|why| start.fail(why.to_string()))?;
    }
    cursor.close(")").map(|()| Filter::Pattern { whole, text, pattern })
}

fn starts_query(cursor: &Cursor<'_>) -> bool {
    cursor.rest.starts_with(['@', '$']) && !cursor.rest.starts_with("${")
}

fn query(cursor: &mut Cursor<'_>) -> Parsed<Query> {
    cursor.skip_spaces();
    let relative = cursor.eat("@");
    if !relative && !cursor.eat("$") {
        return cursor.fail(format!("expected a path from `@` or `$` {}", cursor.whereabouts()));
    }
    steps(cursor).map(|steps| Query { relative, steps })
}

fn singular(start: &Cursor<'_>, query: Query) -> Parsed<Term> {
    if !is_singular(&query.steps) {
        return start.fail("this path can lead to many values, and one is needed; use only names and indices in it");
    }
    Ok(Term::Singular(query))
}

fn term(cursor: &mut Cursor<'_>) -> Parsed<Term> {
    cursor.skip_spaces();
    let start = *cursor;
    match cursor.peek() {
        _ if starts_query(cursor) => return singular(&start, query(cursor)?),
        Some('$') => return cursor.variable().map(|variable| Term::Template(variable.to_owned())),
        Some('"' | '\'') => return cursor.string(Escapes::Json).map(|text| Term::from_template(text.into())),
        _ => {}
    }
    let word = if cursor.rest.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        cursor.numeral()
    } else {
        cursor.word()
    };
    let call = match word {
        "length" if cursor.eat("(") => Term::Length(Box::new(cursor.nested(term)?)),
        "count" if cursor.eat("(") => Term::Count(query(cursor)?),
        "value" if cursor.eat("(") => Term::Value(query(cursor)?),
        "" => return start.fail(format!("expected a value {}", start.whereabouts())),
        _ => {
            let shown = shorten(word, 40);
            let unknown = || start.fail(format!("in a filter, write `@.{shown}` for a field, or \"{shown}\" for text"));
            return json::scalar(word).map_or_else(unknown, |literal| Ok(Term::Literal(literal)));
        }
    };
    cursor.close(")").map(|()| call)
}
