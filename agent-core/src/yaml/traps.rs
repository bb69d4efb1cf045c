//! YAML that is valid but does not say what its writer meant, and plain words for YAML that is not valid.

use saphyr_parser::{Marker, ScalarStyle, ScanError, Span};

use super::node::{Faults, Scalar, YamlError};
use super::print::quoted;
use crate::json::MAX_DEPTH;
use crate::text::shorten;

/// What a web page or a Chinese input method leaves where a space should be.
const ODD_SPACES: [char; 2] = ['\u{a0}', '\u{3000}'];

/// The text of a file, for looking at how a scalar was written.
pub(super) struct Source<'a> {
    lines: Vec<&'a str>,
    /// The last place looked at and the rest of its line, so that a very long line is walked only once.
    last: (Marker, &'a str),
}

impl<'a> Source<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { lines: text.lines().collect(), last: (Marker::default(), "") }
    }

    fn rest_of_line(&mut self, place: Marker) -> &'a str {
        let (last, rest) = self.last;
        let (rest, columns) = match place.col().checked_sub(last.col()) {
            Some(columns) if last.line() == place.line() => (rest, columns),
            _ => (self.lines.get(place.line().wrapping_sub(1)).copied().unwrap_or_default(), place.col()),
        };
        let mut chars = rest.chars();
        if columns > 0 {
            chars.nth(columns - 1);
        }
        self.last = (place, chars.as_str());
        chars.as_str()
    }

    /// Notes on `scalar` how it was written, and says why if it must be refused.
    pub(super) fn inspect(&mut self, scalar: &mut Scalar, style: ScalarStyle, span: Span) -> Option<String> {
        let later_lines = self.lines.get(span.start.line()..span.end.line()).unwrap_or_default();
        let swallows = later_lines.iter().any(|line| starts_a_node(line));
        match style {
            ScalarStyle::Literal | ScalarStyle::Folded => None,
            ScalarStyle::Plain if scalar.text.is_empty() => None,
            ScalarStyle::Plain if swallows => Some(
                "this value runs over two lines and swallows the next item; line the items up, or use `|` for long text"
                    .into(),
            ),
            ScalarStyle::Plain => {
                scalar.wrapped = !later_lines.is_empty();
                let rest = self.rest_of_line(span.end);
                scalar.comment = rest.trim_start().starts_with('#').then(|| rest.trim_end().to_owned());
                None
            }
            _ if swallows => Some(format!(
                "an unclosed quote swallows the lines up to {}; close it on this line, or use `|` for long text",
                span.end.line()
            )),
            _ => {
                let control = scalar.text.chars().find(|c| is_stray_control(*c))?;
                let code = format!("\\u{:04x}", u32::from(control));
                let lines = self.lines.get(span.start.line().wrapping_sub(1)..span.end.line()).unwrap_or_default();
                let spelt_out = lines.iter().any(|line| line.contains(&code) || line.contains(&code.replace('b', "B")));
                (!spelt_out).then(|| {
                    format!(
                        "inside double quotes a backslash makes the control character U+{:04X}; \
                         use single quotes to keep the backslash, or write {code} if you mean that character",
                        u32::from(control)
                    )
                })
            }
        }
    }
}

/// Whether a line reads as `- item` or `key: value`.
fn starts_a_node(line: &str) -> bool {
    let line = line.trim();
    let after_key = line.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_');
    line.starts_with("- ") || (after_key.len() < line.len() && (after_key == ":" || after_key.starts_with(": ")))
}

fn is_stray_control(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\r' | '\t')
}

/// Whether the text has any, each line with one being recorded.
pub(super) fn refuse_control_characters(text: &str, faults: &mut Faults) -> bool {
    // Looking at bytes, with no early exit, lets the compiler take many at once. U+0080 to U+009F begin with 0xC2.
    let is_suspect = |byte| matches!(byte, ..b' ' | 0x7f | 0xc2) & (byte != b'\n');
    if !text.bytes().fold(false, |any, byte| any | is_suspect(byte)) || !text.contains(is_stray_control) {
        return false;
    }
    for (line, number) in text.lines().zip(1..) {
        if let Some(code) = line.chars().find(|c| is_stray_control(*c)).map(u32::from) {
            let fix = format!("remove it, or write \\u{code:04x} inside double quotes");
            faults.add(number, format!("this line holds the control character U+{code:04X}; {fix}"));
        }
    }
    true
}

pub(super) fn implicit_null(key: &str) -> String {
    let key = shorten(key, 60);
    match key.split_once([':', '：']) {
        Some((name, value)) => format!("`{key}` is a key with no value (an implicit null); write `{name}: {value}`"),
        None => format!("`{key}` is empty (an implicit null); give it a value, `null` if you mean that, or remove it"),
    }
}

pub(super) fn repeated_key(key: &str, first: usize) -> String {
    let fix = match key {
        "request" => "start each step with `- `",
        "name" | "steps" => "start each step with `- `, and put `---` between cases",
        _ => "join the two, or remove one",
    };
    format!("the key `{}` is repeated (first on line {first}), so one would be lost; {fix}", shorten(key, 60))
}

/// A syntax error with the fix for its most likely cause.
pub(super) fn explain(error: &ScanError, text: &str) -> YamlError {
    let (cause, mut line) = (error.info(), error.marker().line());
    let written = |line: usize| text.lines().nth(line.wrapping_sub(1)).unwrap_or_default();
    // The parser notices an open quote, or a key without its colon, only further down.
    let opens_quote = |line: &usize| {
        let value = value_of(written(*line));
        value.chars().next().is_some_and(|quote| "\"'".contains(quote) && value.matches(quote).count() % 2 == 1)
    };
    if cause.contains("recursion limit") {
        return YamlError { line, message: format!("nesting is deeper than the limit of {MAX_DEPTH} levels") };
    }
    if let Some(line) = (line.saturating_sub(30)..=line).find(opens_quote).filter(|_| cause.contains("quote")) {
        return YamlError { line, message: "an unclosed quote starts here; close it on this line".into() };
    }
    if written(line).starts_with("```") {
        return YamlError { line, message: "this line is a Markdown code fence; remove it".into() };
    }
    if let Some(line) = (line.saturating_sub(1)..=line).find(|line| written(*line).contains(ODD_SPACES)) {
        let message = "a no-break or full-width space is not a space to YAML; retype the spaces of this line".into();
        return YamlError { line, message };
    }
    let full_width_colon = |line: &usize| written(*line).split(':').next().is_some_and(|key| key.contains('：'));
    line = (line.saturating_sub(1)..=line).find(full_width_colon).unwrap_or(line);
    let (source, value) = (written(line), value_of(written(line)));
    let fix = if full_width_colon(&line) {
        "write `: ` in place of the full-width `：`".to_owned()
    } else if source.chars().take_while(|c| c.is_whitespace()).any(|c| c != ' ') {
        "indent with plain spaces, not tabs".to_owned()
    } else if cause.contains("escape") {
        "use single quotes around text that has backslashes".to_owned()
    } else if value.starts_with(['{', '[']) && (value.contains("${") || value.contains("$.")) {
        "inside `{ }` and `[ ]`, put variables and checks in quotes: \"${id}\"".to_owned()
    } else if value.starts_with(['"', '\'', '*', '@', '`', '%', '>']) || value.contains(": ") && !value.starts_with('{')
    {
        format!("put the whole value in quotes: {}", quoted(&shorten(value, 100)))
    } else {
        "check the indentation, brackets and quotes here and on the line before".to_owned()
    };
    YamlError { line, message: format!("not valid YAML ({cause}); {fix}") }
}

/// What follows a line's `- ` and `key: `.
fn value_of(line: &str) -> &str {
    let item = line.trim().trim_start_matches("- ").trim_start();
    item.split_once(": ").filter(|(key, _)| !key.contains([' ', '"', '\''])).map_or(item, |(_, value)| value.trim())
}
