//! Writing YAML for people to read.

use serde_json::Value;

use crate::text::parse_duration;

/// The longest list that is written on one line.
const INLINE_WIDTH: usize = 60;
/// YAML limits a key that is not introduced by `?` to 1024 characters.
const LONGEST_KEY: usize = 1000;

/// Readable block YAML that the strict reader reads back as the same value.
pub(crate) fn print(value: &Value) -> String {
    let mut out = String::new();
    match inline(value) {
        Some(text) => out.extend([&text, "\n"]),
        None => block(value, 0, &mut out),
    }
    out
}

/// Writes a list or a mapping, whose first line is already indented.
fn block(value: &Value, indent: usize, out: &mut String) {
    let margin = |position: usize| " ".repeat(if position == 0 { 0 } else { indent });
    for (position, item) in value.as_array().into_iter().flatten().enumerate() {
        out.extend([&margin(position), "-"]);
        child(item, " ", indent + 2, out);
    }
    for (position, (key, field)) in value.as_object().into_iter().flatten().enumerate() {
        let key = string(key);
        let key = if key.len() > LONGEST_KEY { format!("? {key}\n{}", margin(1)) } else { key };
        out.extend([&margin(position), &key, ":"]);
        child(field, &format!("\n{}  ", margin(1)), indent + 2, out);
    }
}

fn child(value: &Value, before_block: &str, indent: usize, out: &mut String) {
    if let Some(text) = value.as_str().filter(|text| suits_literal_block(text)) {
        out.push_str(if text.ends_with('\n') { " |\n" } else { " |-\n" });
        for line in text.lines() {
            out.extend([&" ".repeat(if line.is_empty() { 0 } else { indent }), line, "\n"]);
        }
    } else if let Some(text) = inline(value) {
        out.extend([" ", &text, "\n"]);
    } else {
        out.push_str(before_block);
        block(value, indent, out);
    }
}

/// The value on one line, unless it reads better as a block.
fn inline(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(string(text)),
        Value::Object(fields) => fields.is_empty().then(|| "{}".to_owned()),
        Value::Array(items) => {
            let is_word = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
            let words = items.iter().map(|item| match item {
                Value::Array(_) | Value::Object(_) => None,
                Value::String(text) if !is_word(text) => None,
                _ => inline(item),
            });
            let line = words.collect::<Option<Vec<_>>>()?.join(", ");
            (line.len() <= INLINE_WIDTH).then(|| format!("[{line}]"))
        }
        other => Some(other.to_string()),
    }
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_literal_block(text: &str) -> bool {
    text.trim_end().contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| !line.contains(needs_escape) && !line.ends_with(' '))
}

/// Plain only where every YAML reader, old ones too, would read a string.
fn string(text: &str) -> String {
    const TYPED: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let starts_as_text = text.starts_with(|c: char| c.is_alphabetic() || !c.is_ascii() || "$/_(".contains(c));
    let is_plain = (starts_as_text || parse_duration(text).is_ok())
        && text.trim() == text
        && !text.ends_with(':')
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(needs_escape)
        && !TYPED.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// `text` in the kind of YAML quotes that needs the fewest escapes.
pub(crate) fn quoted(text: &str) -> String {
    if text.contains(['"', '\\']) && !text.contains(needs_escape) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if needs_escape(c) => out.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => out.push(c),
        }
    }
    out + "\""
}
