//! `METHOD /path` patterns, and the ways in which a server might read a path.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

const METHODS: [&str; 9] = ["GET", "HEAD", "OPTIONS", "QUERY", "POST", "PUT", "PATCH", "DELETE", "TRACE"];
const DECODING_ROUNDS: usize = 4;

#[derive(Debug, thiserror::Error)]
pub(super) enum PatternError {
    #[error("`{0}` must be a method or `*`, then a path with no query, as in \"* /admin/**\"")]
    Malformed(String),
    #[error("`{0}` is not a method; use `*` or one of {known}", known = METHODS.join(", "))]
    UnknownMethod(String),
}

/// An entry of `allow`, `deny` or `safe`. `*` and `{name}` stand for text within a segment, `**` for any segments.
#[derive(Debug, Clone)]
pub(super) struct Pattern {
    pub text: String,
    method: Option<String>,
    literal: Vec<String>,
    lenient: Vec<String>,
}

impl Pattern {
    pub(super) fn parse(text: &str) -> Result<Self, PatternError> {
        let text = text.trim();
        let (method, path) = match text.split_once(char::is_whitespace) {
            Some((method, path)) if !text.starts_with('/') => (method.to_uppercase(), path.trim()),
            _ => ("*".to_owned(), text),
        };
        if !path.starts_with('/') || path.contains(['?', '#']) {
            return Err(PatternError::Malformed(text.to_owned()));
        }
        // A misspelt method would deny nothing.
        if method != "*" && !METHODS.contains(&method.as_str()) {
            return Err(PatternError::UnknownMethod(method));
        }
        let mut pieces = path.split('{');
        let mut starred = pieces.next().unwrap_or_default().to_owned();
        starred.extend(pieces.flat_map(|piece| ["*", piece.split_once('}').map_or(piece, |(_, rest)| rest)]));
        let method = (method != "*").then_some(method);
        Ok(Self { text: text.to_owned(), method, literal: literal(&starred), lenient: lenient(&starred) })
    }

    /// Some server could take the request for this one.
    pub(super) fn may_match(&self, method: &str, path: &Readings) -> bool {
        self.has_method(method) && (any_fits(&self.literal, &path.literal) || any_fits(&self.lenient, &path.lenient))
    }

    /// Every server would take the request for this one.
    pub(super) fn must_match(&self, method: &str, path: &Readings) -> bool {
        self.has_method(method) && any_fits(&self.literal, &path.literal) && any_fits(&self.lenient, &path.lenient)
    }

    fn has_method(&self, method: &str) -> bool {
        self.method.as_ref().is_none_or(|own| own == method || (own == "GET" && method == "HEAD"))
    }
}

/// A path's segments as a strict server and as the most forgiving one would read them; whole, and below each prefix
/// that a pattern may have been written without.
pub(super) struct Readings {
    literal: Vec<Vec<String>>,
    lenient: Vec<Vec<String>>,
}

impl Readings {
    pub(super) fn of(path: &str, prefixes: &[String]) -> Self {
        let read = |segments: fn(&str) -> Vec<String>| {
            let whole = segments(path);
            let mut all: Vec<Vec<String>> = (prefixes.iter())
                .filter_map(|prefix| whole.strip_prefix(segments(prefix).as_slice()).map(<[String]>::to_vec))
                .collect();
            all.push(whole);
            all
        };
        Self { literal: read(literal), lenient: read(lenient) }
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn literal(path: &str) -> Vec<String> {
    path.split('/').filter(|segment| !segment.is_empty()).map(decoded).collect()
}

fn lenient(path: &str) -> Vec<String> {
    let plain = (0..DECODING_ROUNDS).fold(path.to_owned(), |text, _| decoded(&text));
    let plain = plain.nfkc().filter(|c| !matches!(c, '\t' | '\n' | '\r')).collect::<String>().to_lowercase();
    let mut segments = Vec::new();
    for segment in plain.split(['/', '\\']) {
        match segment.split([';', '\0', '?', '#']).next().unwrap_or_default().trim() {
            ".." => drop(segments.pop()),
            name => segments.extend(Some(name.trim_end_matches('.').to_owned()).filter(|name| !name.is_empty())),
        }
    }
    segments
}

fn any_fits(pattern: &[String], paths: &[Vec<String>]) -> bool {
    let segment_fits = |pattern: &String, segment: &String| {
        wildcard(pattern.as_bytes(), segment.as_bytes(), |byte| *byte == b'*', |a, b| a == b)
    };
    paths.iter().any(|path| wildcard(pattern, path, |segment| segment == "**", segment_fits))
}

/// Matching in which a star takes any run of items. Only the latest star is ever revisited, so time stays quadratic.
fn wildcard<T>(pattern: &[T], items: &[T], is_star: impl Fn(&T) -> bool, fits: impl Fn(&T, &T) -> bool) -> bool {
    let (mut at, mut next, mut star) = (0, 0, None);
    while let Some(item) = items.get(next) {
        match (pattern.get(at), star) {
            (Some(part), _) if is_star(part) => (at, star) = (at + 1, Some((at + 1, next))),
            (Some(part), _) if fits(part, item) => (at, next) = (at + 1, next + 1),
            (_, Some((after, taken))) => (at, next, star) = (after, taken + 1, Some((after, taken + 1))),
            (_, None) => return false,
        }
    }
    pattern.iter().skip(at).all(is_star)
}
