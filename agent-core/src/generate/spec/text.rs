//! Made-up text: new for each execution, wherever the schema leaves room for that.

use serde_json::Value;

use super::bounds::length;
use super::fresh::{self, UNIQUE, UNIQUE_LENGTH, UNLIKELY_UUID};
use super::lexicon::WORDS;
use super::names::plain;
use super::pattern;
use super::sample::Sampler;
use crate::project::keywords::string;
use crate::template;
use crate::words::split_words;

pub(super) const LONGEST_TEXT: usize = 5000;
/// A PNG of one pixel, in base64.
const IMAGE: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
const FORMATS: [(&str, &str); 10] = [
    ("date-time", "2099-01-01T00:00:00Z"),
    ("date", "2099-01-01"),
    ("time", "12:00:00Z"),
    ("uuid", UNLIKELY_UUID),
    ("uri", "https://example.invalid/"),
    ("url", "https://example.invalid/"),
    ("hostname", "example.invalid"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("byte", "dGVzdA=="),
];

/// The format that the schema states, or that the name implies.
pub(super) fn format_of(name: &str, schema: &Value) -> String {
    // The items of `redirect_uris` go by the name of their list.
    let last = split_words(name).pop().unwrap_or_default();
    let (stated, last) = (string(schema, "format"), last.strip_suffix('s').unwrap_or(&last));
    let is_decimal = || {
        let matches = |text| schema.get("pattern").and_then(|own| pattern::matches(own.as_str()?, text));
        matches("12.50") == Some(true) && matches("1a") == Some(false)
    };
    match last {
        _ if !stated.is_empty() => stated,
        _ if is_decimal() => "decimal".to_owned(),
        "url" | "uri" | "website" => "url".to_owned(),
        "date" | "email" => last.to_owned(),
        _ if about(name, schema).contains("base64") => "byte".to_owned(),
        _ => stated,
    }
}

fn about(name: &str, schema: &Value) -> String {
    format!("{} {}", plain(name), string(schema, "description")).to_lowercase()
}

impl Sampler<'_> {
    /// With `is_new`, it is unlike what exists even where a pattern or a format has no room for `${unique}`.
    pub(super) fn text(&self, name: &str, schema: &Value, is_new: bool) -> Option<String> {
        let lengths = length(schema, "minLength").unwrap_or(0)..=length(schema, "maxLength").unwrap_or(usize::MAX);
        let (format, about) = (format_of(name, schema), about(name, schema));
        let ending = match format.as_str() {
            "email" => "@example.com",
            _ if plain(name).ends_with("password") => "-Aa1!",
            _ if about.contains("filename") || about.contains("file name") => ".txt",
            _ => "",
        };
        let tail = format!("{}{ending}", self.suffix);
        let padding = "x".repeat(lengths.start().saturating_sub(UNIQUE_LENGTH + tail.len()).min(LONGEST_TEXT));
        let unique = format!("{UNIQUE}{padding}{tail}");
        let digits = (*lengths.end()).clamp(1, 9) - 1;
        let short = "t".repeat((*lengths.start()).clamp(1, LONGEST_TEXT).max(4).min(*lengths.end()));
        let candidates = match FORMATS.iter().find(|(known, _)| *known == format) {
            Some(("uuid", _)) if is_new => return Some(fresh::uuid(&self.suffix)),
            Some(("byte", _)) if WORDS.images.is_in(name) => vec![IMAGE.to_owned()],
            // A period has to end after it starts.
            Some((_, value)) if WORDS.endings.is_in(name) => vec![value.replace("-01-01", "-01-02")],
            Some((_, value)) => vec![(*value).to_owned()],
            None if format == "decimal" => vec![format!("1{}.50", self.suffix), format!("1{}", self.suffix)],
            None if WORDS.phones.is_in(name) => vec![format!("139{}", fresh::digits(8, &self.suffix))],
            None if !ending.is_empty() => vec![unique],
            None if is_new && digits >= 4 => vec![unique, format!("z{}", fresh::digits(digits, &self.suffix))],
            None if is_new => vec![short.replace('t', "z")],
            None => vec![unique, short],
        };
        let pattern = schema.get("pattern").and_then(Value::as_str);
        let is_valid = |text: &String| {
            // `${unique}` may come out as letters alone, or as digits after its first.
            [("abcdefghijkz", "0"), ("z01234567890", "9")].iter().all(|(word, digit)| {
                let spell =
                    |text: String, count| text.replace(&fresh::digits(count, &self.suffix), &digit.repeat(count));
                let text = [8, digits].into_iter().fold(text.replace(UNIQUE, word), spell);
                lengths.contains(&text.len()) && pattern.is_none_or(|p| pattern::matches(p, &text) == Some(true))
            })
        };
        let unusual = || pattern::unusual(pattern.filter(|_| is_new)?, &lengths, &self.suffix);
        (candidates.into_iter().find(is_valid).or_else(unusual))
            .or_else(|| Some(template::escape(&pattern::sample(pattern?, &lengths)?)))
    }
}
