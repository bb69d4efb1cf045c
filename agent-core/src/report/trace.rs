//! Stack traces with a frame a line, however a logger or a response packed them.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::text::printable;

/// A frame after a line break that JSON or syslog has escaped: Java, JavaScript, .NET, Python, Go, PHP and Ruby.
static ESCAPED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(\\n|#012)((\\t|#011| )+(at |File \\?"|from |/\S+:\d)|#\d+ |[\w/.-]+:\d+:in )"#).ok()
});
/// A frame whose line break became a blank or a bar.
static RUN_ON: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(\S)[ \t|]+(at [\w.$/<>]+ ?\([^()]*(?::\d+|Native Method|Unknown Source)\)|Caused by: )").ok()
});

/// A line of a log, or other evidence. A JSON entry that holds a trace becomes its short fields, then the trace.
pub(super) fn readable(text: &str) -> String {
    let Ok(Value::Object(fields)) = crate::json::parse(text) else { return frames_apart(text) };
    let (mut short, mut long) = (Vec::new(), Vec::new());
    for (name, value) in &fields {
        match lines_of(value) {
            Some(lines) => long.push(format!("{name}: {lines}")),
            None => short.push(format!("{name}={value}")),
        }
    }
    if long.is_empty() {
        return text.to_owned();
    }
    printable(format!("{}\n{}", short.join(" "), long.join("\n")).trim()).into_owned()
}

/// The value as text, if that has several lines.
fn lines_of(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => frames_apart(text),
        Value::Array(frames) if frames.len() > 2 => {
            frames.iter().map(|frame| format!("\n\t{}", crate::template::as_text(frame.clone()))).collect()
        }
        _ => Some(value.to_string()).map(|flat| frames_apart(&flat))?,
    };
    text.trim().contains('\n').then_some(text)
}

/// Lines without a trace stay as they are.
pub(super) fn frames_apart(text: &str) -> String {
    let apart = |line: &str| match (ESCAPED.as_ref(), RUN_ON.as_ref()) {
        (Some(escaped), _) if escaped.is_match(line) => unescaped(line),
        (_, Some(run_on)) if line.matches(" at ").chain(line.matches("\tat ")).nth(1).is_some() => {
            // A match takes the last character of the frame before it, so one pass splits only every other frame.
            run_on.replace_all(&run_on.replace_all(line, "$1\n\t$2"), "$1\n\t$2").into_owned()
        }
        _ => line.to_owned(),
    };
    text.split('\n').map(apart).collect::<Vec<_>>().join("\n")
}

fn unescaped(line: &str) -> String {
    let escapes = [("\\r", ""), ("\\n", "\n"), ("\\t", "\t"), ("\\\"", "\""), ("#012", "\n"), ("#011", "\t")];
    // An escaped backslash, as in `C:\\new`, starts no escape.
    let pieces =
        line.split("\\\\").map(|piece| escapes.iter().fold(piece.to_owned(), |text, (a, b)| text.replace(a, b)));
    pieces.collect::<Vec<_>>().join("\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_pack_a_trace_gives_a_frame_a_line() {
        for packed in [
            r#"{"level":"ERROR","stack":"Boom\n\tat a.B.one(B.java:1)\n\tat a.B.two(B.java:2)\n\tat a.B.end(B.java:3)"}"#,
            r#"{"error":{"stack":"Boom\n    at one (b.js:1:1)\n    at two (b.js:2:1)\n    at end (b.js:3:1)"}}"#,
            r#"{"stack":["at one","at two","at end"]}"#,
            r#"{"exc":"Traceback\n  File \"one.py\", line 1\n  File \"two.py\", line 2\n  File \"end.py\", li…"#,
            "Boom#012#011at a.B.one(B.java:1)#012#011at a.B.two(B.java:2)#012#011at a.B.end(B.java:3)",
            "Boom at a.B.one(B.java:1) at a.B.two(B.java:2) at a.B.end(B.java:3)",
        ] {
            let text = readable(packed);
            let line = |word| text.lines().position(|line| line.contains(word)).unwrap();
            assert_eq!([line("two"), line("end")], [line("one") + 1, line("one") + 2], "{text}");
        }
    }

    #[test]
    fn other_text_stays_as_it_is() {
        for text in [r#"{"message":"fine","n":1.10}"#, r"cannot open C:\new\table", "at noon, at home (maybe) at last"]
        {
            assert_eq!(readable(text), text);
        }
    }
}
