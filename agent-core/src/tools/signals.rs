//! Words in a log or a response that show the cause, such as "connection refused"; `data/signals.toml` lists them.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::logs::is_frame;
use crate::outcome::Category;
use crate::text::shorten;

const HEADLINE_LIMIT: usize = 200;

#[derive(Deserialize, Default)]
struct File {
    signal: Vec<Signal>,
}

#[derive(Deserialize)]
struct Signal {
    name: String,
    category: Category,
    status: Option<u16>,
    patterns: Vec<String>,
}

static SIGNALS: LazyLock<Vec<(Signal, Regex)>> = LazyLock::new(|| {
    let compile = |signal: Signal| {
        // With ASCII classes a word ends where Chinese begins, and the patterns compile much faster.
        let any = signal.patterns.join("|").replace(r"\b", r"(?-u:\b)").replace(r"\w", "[[:word:]]");
        RegexBuilder::new(&any).case_insensitive(true).build().ok().map(|pattern| (signal, pattern))
    };
    let file: File = toml::from_str(include_str!("../../data/signals.toml")).unwrap_or_default();
    file.signal.into_iter().filter_map(compile).collect()
});

/// A signal, and the line that matched it.
#[derive(Clone)]
pub(crate) struct SignalMatch {
    /// Lower is more specific.
    pub rank: usize,
    pub category: Category,
    pub name: &'static str,
    pub line: String,
}

impl SignalMatch {
    /// `text` is already redacted. `status` selects the signals for bodies with that status in place of the general ones.
    pub(crate) fn find(text: &str, status: Option<u16>) -> Option<Self> {
        let lines: Vec<&str> = text.lines().filter(|line| !is_frame(line)).collect();
        let mut applicable = SIGNALS.iter().enumerate().filter(|(_, (signal, _))| signal.status == status);
        applicable.find_map(|(rank, (signal, pattern))| {
            // The last, because a trace ends in its root cause.
            let (line, found) = lines.iter().rev().find_map(|line| Some((line, pattern.find(line)?)))?;
            Some(Self { rank, category: signal.category, name: &signal.name, line: around(line, found.start()) })
        })
    }

    /// The same for a 404 from a path that is no known operation. A web page is a server's answer to any wrong path.
    pub(crate) fn off_the_catalogue(text: &str) -> Option<Self> {
        let found = Self::find(text, Some(404));
        if !text.to_ascii_lowercase().contains("<html") {
            return found;
        }
        let line = found.map_or_else(|| "<html>".to_owned(), |found| found.line);
        Some(Self { rank: 0, category: Category::Test, name: "no_route", line })
    }
}

/// The line, or of a long one the part from shortly before `at`.
pub(crate) fn around(line: &str, at: usize) -> String {
    let from =
        line.get(..line.floor_char_boundary(at.saturating_sub(HEADLINE_LIMIT / 2))).and_then(|lead| lead.rfind(' '));
    match from.filter(|_| line.len() > HEADLINE_LIMIT).and_then(|from| line.get(from..)) {
        Some(rest) => format!("…{}", shorten(rest.trim(), HEADLINE_LIMIT)),
        None => shorten(line.trim(), HEADLINE_LIMIT).into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_signal_compiles_and_has_a_phrase() {
        assert_eq!(SIGNALS.len(), include_str!("../../data/signals.toml").matches("[[signal]]").count());
        for (signal, _) in SIGNALS.iter() {
            assert!(include_str!("../../data/phrases/diagnosis.toml").contains(&format!("signal_{} =", signal.name)));
        }
    }

    #[test]
    fn the_root_cause_beats_the_exception_that_wraps_it() {
        for (text, name) in [
            ("a.ServletException: failed\nCaused by: java.net.ConnectException: Connection refused", "dependency_down"),
            ("psycopg2.OperationalError: connection to server at \"db\", port 5432 failed", "database_down"),
            ("java.lang.NullPointerException\n\tat a.ConnectionError.of(ConnectionError.java:1)", "crash"),
            ("sqlite3.IntegrityError: UNIQUE constraint failed: t.id", "bad_data"),
            ("查询订单时数据库连接失败", "database_down"),
            ("抛出KeyError异常", "crash"),
        ] {
            assert_eq!(SignalMatch::find(text, None).unwrap().name, name, "{text}");
        }
    }

    #[test]
    fn a_bare_status_text_is_no_signal() {
        assert!(SignalMatch::find("Internal Server Error\nGET /api/orders/SERVER_ERROR", None).is_none());
        assert!(SignalMatch::find("Not Found\n404 Not Found", Some(404)).is_none());
    }
}
