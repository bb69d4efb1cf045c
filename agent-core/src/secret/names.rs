//! Secrets that are known by their name or their form, not by their value.

use std::ops::Range;
use std::sync::LazyLock;

/// What a secret's name ends in, once case and separators are gone.
const ENDINGS: [&str; 28] = [
    "password",
    "passwd",
    "pwd",
    "passphrase",
    "passwordconfirm",
    "passwordconfirmation",
    "passwordhash",
    "secret",
    "token",
    "apikey",
    "appkey",
    "accesskey",
    "secretkey",
    "privatekey",
    "masterkey",
    "subscriptionkey",
    "credential",
    "authorization",
    "cookie",
    "sessid",
    "sessionkey",
    "jsessionid",
    "csrf",
    "jwt",
    "密码",
    "口令",
    "令牌",
    "密钥",
];
static LAST_PAIRS: LazyLock<[u16; ENDINGS.len()]> =
    LazyLock::new(|| ENDINGS.map(|ending| ending.as_bytes().last_chunk().map_or(0, |pair| u16::from_be_bytes(*pair))));
/// Tokens that only mark a place in a list.
const CURSORS: [&str; 5] = ["pagetoken", "nexttoken", "continuationtoken", "paginationtoken", "synctoken"];
const LONGEST_NAME: usize = 64;

/// Whether a field, header or variable of this name is taken to hold a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
    // This runs on every field of every response, and the last two letters rule out nearly all.
    let mut last = letters_backwards(name);
    let (Some(z), Some(y)) = (last.next(), last.next()) else { return false };
    LAST_PAIRS.contains(&u16::from_be_bytes([y, z]))
        && ENDINGS.iter().any(|ending| ends_in(name, ending))
        && !CURSORS.iter().any(|cursor| ends_in(name, cursor))
}

fn ends_in(name: &str, ending: &str) -> bool {
    let mut letters = letters_backwards(name);
    ending.bytes().rev().all(|wanted| letters.next() == Some(wanted))
}

fn letters_backwards(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().rev().filter(|byte| !matches!(byte, b'_' | b'-' | b' ')).map(|byte| byte.to_ascii_lowercase())
}

/// Whether `value` only refers to a secret (`${env.KEY}`, `$.data.token`), or is already hidden.
pub(super) fn is_reference(value: &str) -> bool {
    let last = value.rsplit(' ').next().unwrap_or(value);
    value.is_empty() || value.starts_with("$.") || last == super::MASK || last.starts_with("${")
}

/// The byte ranges of `text` that hold the value of a secret name, a bearer token or a URL's password.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for at in memchr::memchr2_iter(b'=', b':', text.as_bytes()) {
        if found.last().is_none_or(|last| last.end <= at) {
            found.extend(url_password(text, at).or_else(|| named_value(text, at)));
        }
    }
    for at in memchr::memchr_iter(b'B', text.as_bytes()) {
        let Some(rest) = text.get(at..).and_then(|rest| rest.strip_prefix("Bearer ")) else { continue };
        let start = text.len() - rest.len();
        let token = until(text, start, |c| !c.is_ascii_alphanumeric() && !"-._~+/=".contains(c));
        found.extend(text.get(token.clone()).filter(|token| !is_word(token)).map(|_| token));
    }
    found
}

/// Prose, as in "invalid token: expired" or "Bearer token required".
fn is_word(text: &str) -> bool {
    text.len() < 16 && text.trim_end_matches('.').chars().all(char::is_alphabetic)
}

fn until(text: &str, start: usize, ends: impl FnMut(char) -> bool) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    start..start + rest.find(ends).unwrap_or(rest.len())
}

fn url_password(text: &str, colon: usize) -> Option<Range<usize>> {
    text.get(colon..)?.strip_prefix("://")?;
    let authority = until(text, colon + 3, |c| c.is_whitespace() || "/\"'".contains(c));
    let (user, password) = text.get(authority.clone())?.rsplit_once('@')?.0.split_once(':')?;
    let start = authority.start + user.len() + 1;
    (!is_reference(password)).then_some(start..start + password.len())
}

fn named_value(text: &str, separator: usize) -> Option<Range<usize>> {
    let before = text.get(..separator)?.trim_end_matches([' ', '"', '\'', '\\']);
    let name = before.get(before.ceil_char_boundary(before.len().saturating_sub(LONGEST_NAME))..)?;
    let name = name.rsplit(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').next()?;
    let after = text.get(separator + 1..)?;
    if !is_secret_name(name) || after.starts_with(['=', ':']) {
        return None;
    }
    let rest = after.trim_start_matches([' ', '>']);
    let start = text.len() - rest.len();
    let range = if let Some(quote) = ["\"", "'", "\\\""].into_iter().find(|quote| rest.starts_with(quote)) {
        quoted(text, start + quote.len(), quote)
    } else if ends_in(name, "authorization") || ends_in(name, "cookie") {
        until(text, start, |c| "\r\n\"'".contains(c))
    } else {
        let range = until(text, start, |c| c.is_whitespace() || "&,;)\"'<".contains(c));
        let value = text.get(range.clone())?.trim_end_matches(['}', ']']);
        let prose = after.starts_with(' ') && ends_in(name, "token") && is_word(value);
        if prose || value.starts_with(['{', '[']) || matches!(value, "null" | "true" | "false") {
            return None;
        }
        start..start + value.len()
    };
    (!is_reference(text.get(range.clone())?)).then_some(range)
}

/// Up to the closing quote, or the end of the line when the text was cut before it.
fn quoted(text: &str, start: usize, quote: &str) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    let mut escaped = false;
    let end = rest.char_indices().find(|&(at, c)| {
        let closes = !escaped && rest.get(at..).is_some_and(|rest| rest.starts_with(quote));
        escaped = !escaped && c == '\\';
        closes || c == '\n'
    });
    start..start + end.map_or(rest.len(), |(at, _)| at)
}
