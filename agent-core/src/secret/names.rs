//! Secrets that are known by their name or their form, not by their value.

use std::ops::Range;
use std::sync::LazyLock;

/// What a secret's name ends in, once case and separators are gone.
const ENDINGS: [&str; 32] = [
    "password",
    "passwd",
    "pwd",
    "passphrase",
    "secret",
    "secrets",
    "token",
    "tokens",
    "passwords",
    "apikeys",
    "apikey",
    "appkey",
    "accesskey",
    "secretkey",
    "privatekey",
    "masterkey",
    "subscriptionkey",
    "credential",
    "credentials",
    "authorization",
    "cookie",
    "sessid",
    "sessionkey",
    "sessionid",
    "accesskeys",
    "secretkeys",
    "csrf",
    "jwt",
    "密码",
    "口令",
    "令牌",
    "密钥",
];
/// What may follow `password` or `pwd` in a name, as in `password_old`.
const QUALIFIERS: [&str; 9] = ["old", "new", "current", "confirm", "confirmation", "repeat", "again", "plain", "hash"];
static LAST_LETTERS: LazyLock<[u32; ENDINGS.len() + QUALIFIERS.len()]> = LazyLock::new(|| {
    let mut endings = ENDINGS.iter().chain(&QUALIFIERS);
    std::array::from_fn(|_| endings.next().map_or(0, |ending| last_letters(ending)))
});
/// Tokens that only mark a place in a list, a model's counts of tokens, and a header of CORS.
const HARMLESS: [&str; 14] = [
    "pagetoken",
    "nexttoken",
    "continuationtoken",
    "paginationtoken",
    "synctoken",
    "totaltokens",
    "maxtokens",
    "prompttokens",
    "completiontokens",
    "inputtokens",
    "outputtokens",
    "cachedtokens",
    "reasoningtokens",
    "allowcredentials",
];
const PASSWORDS: [&str; 6] = ["password", "passwd", "pwd", "passphrase", "密码", "口令"];
const LONGEST_NAME: usize = 64;

/// Whether a field, header or variable of this name is taken to hold a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let name = name.get(..name.len() - name.bytes().rev().take_while(u8::is_ascii_digit).count()).unwrap_or(name);
    // This runs on every field of every response, and the last three letters rule out nearly all.
    LAST_LETTERS.contains(&last_letters(name))
        && (ENDINGS.iter().any(|ending| ends_in(name, ending)) || is_password_name(name))
        && !HARMLESS.iter().any(|harmless| ends_in(name, harmless))
}

/// The same for a variable of the environment or the project, where `STRIPE_KEY` and `DB_PASS` count too.
pub(crate) fn is_secret_variable(name: &str) -> bool {
    let is_folder = matches!(name, "PWD" | "OLDPWD");
    !is_folder && (is_secret_name(name) || name.ends_with("_KEY") || name.ends_with("_PASS"))
}

pub(super) fn is_password_name(name: &str) -> bool {
    let qualifier = QUALIFIERS.iter().find(|qualifier| ends_in(name, qualifier)).map_or(0, |qualifier| qualifier.len());
    PASSWORDS.iter().any(|password| {
        let mut letters = letters_backwards(name).skip(qualifier);
        password.bytes().rev().all(|wanted| letters.next() == Some(wanted))
    })
}

fn ends_in(name: &str, ending: &str) -> bool {
    let mut letters = letters_backwards(name);
    ending.bytes().rev().all(|wanted| letters.next() == Some(wanted))
}

/// The last three, as one number.
fn last_letters(name: &str) -> u32 {
    let mut letters = 0;
    for letter in letters_backwards(name) {
        letters = letters << 8 | u32::from(letter);
        if letters >> 16 != 0 {
            break;
        }
    }
    letters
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
    found.extend(memchr::memmem::find_iter(text.as_bytes(), b"</").filter_map(|at| element_content(text, at)));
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

/// What stands between `<password>` and the `</password>` that begins at `close`.
fn element_content(text: &str, close: usize) -> Option<Range<usize>> {
    let name = text.get(until(text, close + 2, |c| !c.is_alphanumeric() && !"_-:.".contains(c)))?;
    let before = text.get(..close).filter(|_| is_secret_name(name))?;
    let tag = if before.ends_with("]]>") { before.rfind("<![CDATA[")? } else { close };
    let open = before.get(..tag)?.rfind('<')?;
    let (opening, content) = before.get(open + 1..)?.split_once('>')?;
    (opening.starts_with(name) && !is_reference(content.trim())).then_some(close - content.len()..close)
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
        let prose = after.starts_with(' ')
            && ["token", "tokens", "credentials"].iter().any(|noun| ends_in(name, noun))
            && is_word(value);
        if prose || value.starts_with(['{', '[']) || matches!(value, "null" | "true" | "false") {
            return None;
        }
        start..start + value.len()
    };
    (!is_reference(text.get(range.clone())?)).then_some(range)
}

/// Up to the closing quote, or the end of the line when the text was cut before it.
pub(super) fn quoted(text: &str, start: usize, quote: &str) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    let mut escaped = false;
    let end = rest.char_indices().find(|&(at, c)| {
        let closes = !escaped && rest.get(at..).is_some_and(|rest| rest.starts_with(quote));
        escaped = !escaped && c == '\\';
        closes || c == '\n'
    });
    start..start + end.map_or(rest.len(), |(at, _)| at)
}
