//! One entry of a log: a JSON line, or a line of text with the stack trace under it.

use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use serde_json::{Map, Value};

use super::stamp::Stamp;
use crate::text;
use crate::tools::process::decode;

const MAX_ENTRY_BYTES: usize = 64 * 1024;
/// Level and time are looked for this far into a line, so that words of the message are not taken for them.
const HEAD_BYTES: usize = 120;
const LEVEL_KEYS: [&str; 7] = ["level", "severity", "levelname", "log.level", "level_name", "lvl", "@l"];
const TIME_KEYS: [&str; 6] = ["time", "timestamp", "@timestamp", "ts", "@t", "asctime"];

type Pattern = LazyLock<Option<Regex>>;

static FRAME: Pattern = LazyLock::new(|| Regex::new(r#"(?-u)^(\s+at |at [\w.$/<>]+\(|\s*File ")"#).ok());
static EXCEPTION: Pattern = LazyLock::new(|| {
    Regex::new(r"(?-u)^(Caused by: |([a-z_]\w*\.)+[A-Z][\w.$]*(:|\s*$)|\w*(Error|Exception|Interrupt|Exit)(:|\s*$))")
        .ok()
});
static TRACE_TEXT: Pattern = LazyLock::new(|| {
    Regex::new(r"(?-u)^(\s|$|Traceback \(|During handling of|The above exception|goroutine \d|[Ss]tack ?(back)?trace:|### |\}\s*$)").ok()
});
static HEADER: Pattern =
    LazyLock::new(|| Regex::new(r"(?-u)^\{|^\w+=|\d\d:\d\d:\d\d|\b(GET|POST|PUT|PATCH|DELETE) /").ok());
static LEVEL: Pattern = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?-u)\b(TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL|PANIC|INF|WRN|ERR)\b",
        r#"|(?i:\blevel="?(\w+)|\[(debug|info|notice|warn|warning|error|crit|alert|emerg)\]|\t(debug|info|warn|error)\t)"#,
        r"|\[([DIWEF])\]|^([IWEF])\d{4} |^(info|warn|error|fail|crit|panic): ",
    ))
    .ok()
});

fn is(pattern: &Pattern, line: &[u8]) -> bool {
    pattern.as_ref().is_some_and(|pattern| pattern.is_match(head(line)))
}

fn head(line: &[u8]) -> &[u8] {
    line.get(..HEAD_BYTES).unwrap_or(line)
}

/// Whether the line names a place in the code, as the lines of a stack trace do.
pub(crate) fn is_frame(line: &str) -> bool {
    is(&FRAME, line.as_bytes())
}

/// Whether `line` belongs to the entry above it.
pub(super) fn continues(previous: &[u8], line: &[u8], next: &[u8]) -> bool {
    // Some loggers pad the level, so an indented line that has one and a time is still an entry of its own.
    if is(&HEADER, line) && is(&LEVEL, line) && !is(&EXCEPTION, line) && !is(&FRAME, line) {
        return false;
    }
    if is(&TRACE_TEXT, line) || is(&FRAME, line) || is(&EXCEPTION, line) {
        return true;
    }
    // The message of an exception may run over several lines.
    !is(&HEADER, line) && !is(&LEVEL, line) && (is(&EXCEPTION, previous) || is(&FRAME, next))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

impl Level {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "trace" | "debug" | "verbose" | "d" => Self::Debug,
            "info" | "information" | "notice" | "inf" | "i" => Self::Info,
            "warn" | "warning" | "wrn" | "w" => Self::Warn,
            "error" | "err" | "severe" | "critical" | "crit" | "fatal" | "panic" | "alert" | "emerg" | "fail" | "e"
            | "f" => Self::Error,
            _ => return None,
        })
    }

    /// Bunyan and pino write numbers.
    fn of(value: &Value) -> Option<Self> {
        match value.as_u64() {
            Some(10..30) => Some(Self::Debug),
            Some(30..40) => Some(Self::Info),
            Some(40..50) => Some(Self::Warn),
            Some(50..=60) => Some(Self::Error),
            _ => Self::named(value.as_str()?),
        }
    }

    fn in_line(line: &str) -> Option<Self> {
        let found = LEVEL.as_ref()?.captures(head(line.as_bytes()))?;
        Self::named(std::str::from_utf8(found.iter().skip(1).flatten().next()?.as_bytes()).ok()?)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Info => "info",
            Self::Warn => "warn",
            Self::Error => "error",
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct LogEntry {
    /// The file, from the project's root, or the name of a command's log.
    pub source: Arc<str>,
    /// Of its first line, from 1.
    pub line: u64,
    /// Without escape codes; not redacted.
    pub text: String,
    pub level: Option<Level>,
    pub stamp: Option<Stamp>,
    /// Of a JSON line.
    pub fields: Option<Map<String, Value>>,
    /// It is known to have been written during the run.
    pub recent: bool,
}

impl LogEntry {
    pub(super) fn read(source: Arc<str>, line: u64, bytes: &[u8], recent: bool) -> Self {
        let text = text::printable(decode(capped(bytes)).trim_start_matches('\u{feff}')).trim_end().to_owned();
        let first = text.lines().next().unwrap_or_default();
        let fields: Option<Map<String, Value>> =
            first.starts_with('{').then(|| serde_json::from_str(first).ok()).flatten();
        let (level, stamp) = match &fields {
            Some(fields) => (
                LEVEL_KEYS.iter().find_map(|key| Level::of(fields.get(*key)?)),
                TIME_KEYS.iter().find_map(|key| Stamp::of(fields.get(*key)?)),
            ),
            None => (Level::in_line(first), Stamp::find(&String::from_utf8_lossy(head(first.as_bytes())))),
        };
        let level = level.or_else(|| text.lines().any(is_frame).then_some(Level::Error));
        Self { source, line, text, level, stamp, fields, recent }
    }

    /// What the entry says, for matching words in it: a JSON line's values, each on a line, with the message first.
    pub(crate) fn wording(&self) -> String {
        let Some(fields) = &self.fields else { return self.text.clone() };
        let mut lines = Vec::new();
        gather(fields, &mut lines);
        lines.sort_by_key(|(key, _)| !["message", "msg", "event", "@m", "log"].contains(key));
        lines.iter().map(|(_, text)| text::printable(text)).collect::<Vec<_>>().join("\n")
    }
}

fn gather<'a>(fields: &'a Map<String, Value>, found: &mut Vec<(&'a str, &'a str)>) {
    for (key, value) in fields {
        match value {
            Value::String(text) => found.push((key, text)),
            Value::Object(inner) => gather(inner, found),
            _ => {}
        }
    }
}

/// Cut between words, so that no half of a secret or of a character is left.
fn capped(bytes: &[u8]) -> &[u8] {
    let Some(start) = bytes.get(..MAX_ENTRY_BYTES) else { return bytes };
    let end = start.iter().rposition(|byte| b" \n\",".contains(byte));
    end.and_then(|end| start.get(..end)).unwrap_or(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(text: &str) -> LogEntry {
        LogEntry::read("app.log".into(), 1, text.as_bytes(), true)
    }

    #[test]
    fn levels_are_read_as_common_loggers_write_them() {
        for (text, level) in [
            ("2024-01-01 10:00:00,1 INFO retry after ERROR", Some(Level::Info)),
            ("\x1b[2m10:00:00\x1b[0m \x1b[31mERROR\x1b[0m boom", Some(Level::Error)),
            ("time=1 level=warning msg=slow", Some(Level::Warn)),
            ("2024/01/01 10:00:00 [error] 7#7: upstream", Some(Level::Error)),
            ("2024/01/01 10:00:00 routers/x.go:1:f() [E] boom", Some(Level::Error)),
            (r#"{"level":50,"msg":"INFO"}"#, Some(Level::Error)),
            ("boom\n\tat a.B.c(B.java:1)", Some(Level::Error)),
            ("GET /api/orders/SERVER_ERROR 500", None),
        ] {
            assert_eq!(entry(text).level, level, "{text}");
        }
    }

    #[test]
    fn a_json_line_says_its_message_first_and_its_trace_on_lines() {
        let wording = entry(r#"{"id":"7","err":{"stack":"E: x\n  at f"},"msg":"\u001b[1m\u8d85\u65f6"}"#).wording();
        assert_eq!(wording, "超时\n7\nE: x\n  at f");
    }

    #[test]
    fn gbk_is_read() {
        assert_eq!(
            LogEntry::read("a".into(), 1, &encoding_rs::GBK.encode("ERROR 连接超时\r\n").0, true).text,
            "ERROR 连接超时"
        );
    }
}
