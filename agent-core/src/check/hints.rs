//! What the writer of a check that does not parse probably meant.

use super::ast::{Function, Kind, Word};
use super::builtin::Builtin;
use super::cursor::ParseError;
use crate::text::{nearest, shorten};

const TESTS: [&str; 7] = ["in", "contains", "matches", "is", "exists", "missing", "conforms"];
const SUBJECTS: [&str; 8] = ["http_status", "outcome", "duration", "body", "header", "cookie", "form", "file"];

/// The ASCII that a word processor or a Chinese input method replaced with `c`.
pub(super) fn plain_form(c: char) -> Option<String> {
    let plain = match c {
        '“' | '”' | '„' | '‘' | '’' | '「' | '」' => "\"",
        '≥' | '⩾' => ">=",
        '≤' | '⩽' => "<=",
        '≠' => "!=",
        '》' => ">",
        '《' => "<",
        '−' | '–' | '—' => "-",
        '×' => "*",
        '÷' => "/",
        '。' => ".",
        '、' => ",",
        '【' => "[",
        '】' => "]",
        '￥' => "$",
        '\u{a0}' | '\u{3000}' | '\u{2000}'..='\u{200a}' | '\u{202f}' => " ",
        '\u{200b}' | '\u{feff}' => "",
        '！'..='～' => return char::from_u32(u32::from(c) - 0xfee0).map(String::from),
        _ => return None,
    };
    Some(plain.to_owned())
}

/// Puts a look-alike character, if `text` has one outside its strings, in place of the error that it led to.
pub(super) fn blame_look_alike(text: &str, error: ParseError) -> ParseError {
    let mut first = None;
    let mut mended = String::new();
    let mut open_quote = None;
    let mut escaped = false;
    let unpaired = ['"', '\''].map(|quote| (text.matches(quote).count() % 2 == 1).then_some(quote));
    for c in text.chars() {
        let plain = plain_form(c);
        let is_smart_quote = plain.as_deref() == Some("\"");
        // In a string that plain quotes close, smart ones are ordinary text.
        let closes = open_quote.is_some_and(|open: char| {
            let smart_closes = !open.is_ascii() || unpaired.contains(&Some(open));
            !escaped && (c == open || (is_smart_quote && smart_closes) || (c == '"' && !open.is_ascii()))
        });
        match plain.filter(|_| open_quote.is_none() || closes) {
            Some(plain) => {
                first = first.or(Some((c, is_smart_quote)));
                mended.push_str(&plain);
            }
            None => mended.push(c),
        }
        if closes {
            open_quote = None;
        } else if open_quote.is_none() && (is_smart_quote || c == '"' || c == '\'') {
            open_quote = Some(c);
        }
        escaped = c == '\\' && !escaped;
    }
    let Some((c, is_smart_quote)) = first else { return error };
    let kind = if is_smart_quote { "a smart quote" } else { "a full-width or typographic character" };
    let message = format!("`{c}` (U+{:04X}) is {kind}; write it in ASCII: {}", u32::from(c), shorten(&mended, 200));
    ParseError { message }
}

fn functions() -> impl Iterator<Item = &'static str> {
    Function::names().chain(Builtin::names())
}

/// For a word where a value should be. `rest` is what follows it.
pub(super) fn unknown_value(word: &str, rest: &str, is_subject: bool) -> String {
    let lower = word.to_lowercase();
    let meant = match lower.as_str() {
        "status" | "status_code" | "statuscode" if is_subject => {
            return format!("unknown subject `{word}`; write `http_status`, or `$.{word}` for a field of the body");
        }
        "not" => return "`not` goes before `in`, `contains` or `matches`; otherwise use `!=` or `missing`".into(),
        "all" | "each" if is_subject => Some("every"),
        "some" if is_subject => Some("any"),
        "elapsed" | "latency" | "response_time" if is_subject => Some("duration"),
        "len" | "size" if rest.starts_with('(') => Some("length"),
        "none" | "nil" if !is_subject => return format!("write `null`, or \"{word}\" for the text"),
        _ if rest.starts_with('(') => nearest(word, functions().chain(["file"])),
        _ if is_subject => nearest(word, SUBJECTS.into_iter().chain(["every", "any"])),
        _ => ["true", "false", "null"].into_iter().find(|literal| *literal == lower),
    };
    let word = shorten(word, 40);
    let tail = |ends: &[char]| shorten(rest.split(ends).next().unwrap_or_default().trim_end(), 40).into_owned();
    match meant {
        Some(meant) if rest.starts_with('(') => format!("unknown function `{word}`; did you mean `{meant}`?"),
        Some(meant) => format!("unknown word `{word}`; did you mean `{meant}`?"),
        None if rest.starts_with('(') => {
            format!("unknown function `{word}`; there are {}", functions().collect::<Vec<_>>().join(", "))
        }
        None if is_subject => {
            format!("unknown subject `{word}`; a field of the body is written `$.{word}{}`", tail(&[' ', ')']))
        }
        None => format!("text needs quotes; write \"{word}{}\"", tail(&[',', ']', '}'])),
    }
}

/// For `rest`, which stands where a comparison should be.
pub(super) fn unknown_test(rest: &str) -> String {
    let word = rest.split([' ', '"']).next().unwrap_or_default();
    let meant = match word.to_lowercase().as_str() {
        "" if rest.is_empty() => return "a check needs a comparison, such as `== 1`, `> 0` or `exists`".into(),
        "=>" => Some(">="),
        "=<" => Some("<="),
        "=~" | "~" | "~=" | "like" | "startswith" | "endswith" | "starts_with" | "ends_with" => Some("matches"),
        "eq" | "equals" | "equal" => Some("=="),
        "ne" => Some("!="),
        "has" | "includes" => Some("contains"),
        "absent" => Some("missing"),
        _ if word.starts_with('=') => Some("=="),
        _ => nearest(word, TESTS),
    };
    match meant {
        Some(meant) => format!("unknown comparison `{}`; did you mean `{meant}`?", shorten(word, 20)),
        None if rest.starts_with(['+', '-', '*', '/']) => leftover(rest),
        None => format!("expected a comparison (== != > >= < <= {}) before `{}`", TESTS.join(" "), shorten(rest, 20)),
    }
}

/// For the word after `is`.
pub(super) fn unknown_kind(word: &str) -> String {
    let meant = match word.to_lowercase().as_str() {
        "empty" => return "there is no `is empty`; write `length(…) == 0`".into(),
        "missing" => return "leave out `is` before `missing`".into(),
        "int" => Some("integer"),
        "str" | "text" => Some("string"),
        "float" | "decimal" => Some("number"),
        "list" => Some("array"),
        "dict" | "map" => Some("object"),
        _ => nearest(word, Kind::names()),
    };
    match meant {
        Some(meant) => format!("unknown type `{word}`; did you mean `{meant}`?"),
        None => format!("`is` takes a type ({}); for a value, use `==`", Kind::names().collect::<Vec<_>>().join(", ")),
    }
}

/// For `rest`, which follows a complete value.
pub(super) fn leftover(rest: &str) -> String {
    let first = rest.split(' ').next().unwrap_or_default();
    let fix = match first {
        "||" | "OR" | "Or" => "for alternatives, write `or`",
        "and" | "&&" | "," | ";" | "<" | "<=" | ">" | ">=" => "write each comparison as a check of its own",
        _ if first.starts_with(['+', '-', '*', '/']) => "`+ - * /` need a space on each side, and text needs quotes",
        _ => "a check is one comparison, and text needs quotes",
    };
    format!("unexpected `{}`; {fix}", shorten(rest, 20))
}
