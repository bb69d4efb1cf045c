//! Finds the secrets that a person typed in a sentence: `{"password": "…"}`, `?api_key=…`, `Bearer …`, `密码:…`.
//!
//! What is found here is taken out of a task, so prose must be left alone: "Password: must be long" holds no secret.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::names::{is_password_name, is_reference, is_secret_name};
use super::value::Secret;

/// Tests send these to be refused, and hiding one would hide the same word in all that is said about the test.
const ORDINARY: &str = "wrong bad invalid incorrect expired bogus fake missing required optional empty blank none null \
                        true false string test admin password secret token bearer basic";
const SCHEMES: [&str; 6] = ["bearer", "basic", "token", "apikey", "api-key", "key"];
/// In a query these name a credential, although in a body they are ordinary fields.
const KEY_PARAMETERS: [&str; 5] = ["key", "sig", "signature", "auth", "pass"];
const QUOTES: [(&str, &str); 7] =
    [("\"", "\""), ("\\\"", "\\\""), ("'", "'"), ("`", "`"), ("“", "”"), ("‘", "’"), ("「", "」")];

static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new("(?i-u:(?:api|access|secret|private) key)|[A-Za-z][A-Za-z0-9_-]*|密码|口令|令牌|密钥").ok()
});
/// What may stand between a name and its value. The groups are those of [`Link`].
static LINK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let marked = r#"(?:\\?["'`”’]\]?)?[ \t]*(?:([=!]=)|([:：=]))[ \t]*"#;
    let spoken = r"[ \t]*((?:is|to|of)[ \t]|(?:改|设|设置|修改)?[是为成])[ \t]*[:：]?[ \t]*";
    Regex::new(&format!(r"^(?:{marked}|{spoken}|(>)|[ \t]*)")).ok()
});
/// `https://user:password@host`, and curl's `-u user:password`.
static USER_INFO: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"://[^\s/:@"']*:([^\s/"']+)@|\s(?:-u|--user) ["']?[^\s:"']+:([^\s"']+)"#).ok());

/// A secret in a text.
pub(crate) struct Typed {
    pub range: Range<usize>,
    /// What the text calls it, such as `api_key`.
    pub name: String,
    /// Without the escapes of the JSON or the URL around it.
    pub value: Secret,
    /// It stands in JSON as a number.
    pub is_number: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// `$.token == "…"`
    Compared,
    /// `password: …`
    Marked,
    /// "the password is …"
    Spoken,
    /// `<password>…</password>`
    Tag,
    /// "with password …"
    Beside,
}

/// The secrets of `text`, in order and without overlaps.
pub(crate) fn find_typed(text: &str) -> Vec<Typed> {
    find_typed_under(text, &[])
}

/// The same, with the names under which one project sends its credentials.
pub(crate) fn find_typed_under(text: &str, own_names: &[&str]) -> Vec<Typed> {
    let mut found: Vec<Typed> = Vec::new();
    for captures in USER_INFO.iter().flat_map(|pattern| pattern.captures_iter(text)) {
        let password = captures.get(1).or(captures.get(2));
        found.extend(password.and_then(|password| typed(text, password.range(), "password")));
    }
    for name in NAME.iter().flat_map(|pattern| pattern.find_iter(text)) {
        let is_variable = text.get(..name.start()).is_some_and(|before| before.ends_with("${"));
        if name.as_str().eq_ignore_ascii_case("bearer") {
            let range = word(text, after_spaces(text, name.end()));
            found.extend(typed(text, range, "token").filter(|token| looks_random(token.value.expose(), 6)));
        } else if !is_variable && is_secret_name(name.as_str()) {
            found.extend(values_of(text, name.range()).into_iter().flatten());
        } else if !is_variable && own_names.iter().any(|own| own.eq_ignore_ascii_case(name.as_str())) {
            let values = values_of(text, name.range()).into_iter().flatten();
            found.extend(values.filter(|typed| super::is_distinctive(typed.value.expose())));
        }
    }
    found.sort_by_key(|typed| typed.range.start);
    found.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    found
}

/// Those that are in quotes, in a URL or after `Bearer`. In `reset_password.yaml:12` there is none.
pub(crate) fn find_unmistakable(text: &str) -> Vec<Typed> {
    let is_unmistakable = |typed: &Typed| {
        let (before, after) = (text.get(..typed.range.start), text.get(typed.range.end..));
        before.is_some_and(|before| before.ends_with(['"', '\'', '=']) || before.ends_with("Bearer "))
            || after.is_some_and(|after| after.starts_with('@'))
    };
    find_typed(text).into_iter().filter(is_unmistakable).collect()
}

/// Whether `value` is a word that is never taken for a secret.
pub(crate) fn is_ordinary(value: &str) -> bool {
    ORDINARY.split(' ').any(|word| word.eq_ignore_ascii_case(value))
}

/// Whether a parameter of a URL's query gives access: `api_key=…`, `key=…`, `sig=…`, or any long random value.
pub(crate) fn is_secret_parameter(name: &str, value: &str) -> bool {
    let is_named = is_secret_name(name) || KEY_PARAMETERS.iter().any(|key| key.eq_ignore_ascii_case(name));
    let is_random = value.split(['-', '_', '.', '/', ' ']).any(|run| looks_random(run, 16));
    !is_reference(value) && (is_named || is_random)
}

fn values_of(text: &str, place: Range<usize>) -> Option<Vec<Typed>> {
    let (before, name) = (text.get(..place.start)?, text.get(place.clone())?);
    let linking = LINK.as_ref()?.captures(text.get(place.end..)?)?;
    let links = [Link::Compared, Link::Marked, Link::Spoken, Link::Tag].into_iter().zip(1..);
    let link = links.filter(|(_, group)| linking.get(*group).is_some()).map(|(link, _)| link).next();
    let (link, between) = (link.unwrap_or(Link::Beside), linking.get(0)?.as_str());
    let start = place.end + between.len();
    let rest = text.get(start..)?;
    let lower = name.to_lowercase();
    let one = match link {
        Link::Tag => {
            let (content, after) = rest.split_once('<')?;
            let is_element = after.starts_with('/') && after.split('>').next()?.ends_with(name);
            typed(text, start..start + content.len(), name).filter(|_| is_element && !before.ends_with('/'))
        }
        Link::Marked if rest.starts_with('[') => return Some(list(text, start + 1, name)),
        Link::Marked if lower.ends_with("cookie") => return Some(cookies(text, inside_quote(text, start))),
        Link::Marked if lower.ends_with("authorization") => credential(text, inside_quote(text, start)),
        Link::Marked => quoted(text, start, name).unwrap_or_else(|| marked(text, start, (before, name, between))),
        Link::Compared => quoted(text, start, name)?.filter(|typed| is_one_word(typed.value.expose())),
        // In `"grant_type":"password","user"` the quote after the name closes its text, and opens no value.
        Link::Beside if between.is_empty() && closes_a_quote(rest) => None,
        Link::Spoken | Link::Beside => {
            // "Without a token BK-1001 is refused" and `a token "deploy"` give no token.
            let is_surely_its_value = link == Link::Spoken || is_password_name(name);
            let shortest = if is_surely_its_value { 6 } else { 16 };
            match quoted(text, start, name) {
                Some(typed) => typed.filter(|typed| {
                    let value = typed.value.expose();
                    is_one_word(value) && (is_password_name(name) || looks_random(value, shortest))
                }),
                None => typed(text, word(text, start), name).filter(|one| looks_random(one.value.expose(), shortest)),
            }
        }
    };
    Some(one.into_iter().collect())
}

fn closes_a_quote(rest: &str) -> bool {
    let after = QUOTES.iter().find_map(|(_, close)| rest.strip_prefix(close));
    after.is_some_and(|after| after.starts_with([',', '}', ']']))
}

/// The value without quotes that follows `name:` or `name=`.
fn marked(text: &str, start: usize, (before, name, between): (&str, &str, &str)) -> Option<Typed> {
    let mut range = word(text, start);
    if between == "=" {
        let written = text.get(range.clone())?.split('&').next()?;
        range.end = start + written.len();
        let found = typed(text, range, name)?;
        let decoded = Secret::new(percent_decode_str(written).decode_utf8_lossy());
        return Some(if before.ends_with(['?', '&']) { Typed { value: decoded, ..found } } else { found });
    }
    let (value, after) = (text.get(range.clone())?, text.get(range.end..)?);
    let found = typed(text, range, name)?;
    let is_digits = value.bytes().all(|byte| byte.is_ascii_digit());
    if between.starts_with('"') {
        return Some(Typed { is_number: true, ..found }).filter(|_| is_digits && value.len() > 3);
    }
    // "No token: 401" and "Forgot password: send a mail" give no secret.
    let goes_on = after.starts_with(' ') && !after.starts_with(" and ");
    let is_prose = match is_plain_word(value) {
        true => value.len() < 16 && (!is_password_name(name) || goes_on && (between.ends_with(' ') || value.len() < 8)),
        false => value.len() <= 3 || !is_digits && !value.contains(char::is_alphabetic),
    };
    (!is_prose).then_some(found)
}

/// `Bearer abc` or `abc`, after `Authorization:`.
fn credential(text: &str, start: usize) -> Option<Typed> {
    let first = word(text, start);
    let has_scheme =
        SCHEMES.iter().any(|scheme| text.get(first.clone()).is_some_and(|it| it.eq_ignore_ascii_case(scheme)));
    let range = if has_scheme { word(text, after_spaces(text, first.end)) } else { first };
    let shortest_word = if has_scheme { 10 } else { 16 };
    let is_given = |value: &str| value.len() >= shortest_word || (value.len() > 3 && !is_plain_word(value));
    typed(text, range, "token").filter(|typed| is_given(typed.value.expose()))
}

/// The values of `a=1; b=2`, less short ones such as a language.
fn cookies(text: &str, mut start: usize) -> Vec<Typed> {
    let mut found = Vec::new();
    loop {
        let pair = word(text, start);
        let Some((name, value)) = text.get(pair.clone()).and_then(|pair| pair.split_once('=')) else { return found };
        let is_secret = value.len() >= 6 || is_secret_name(name);
        found.extend(typed(text, pair.end - value.len()..pair.end, "cookie").filter(|_| is_secret));
        if !text.get(pair.end..).is_some_and(|rest| rest.starts_with(';')) {
            return found;
        }
        start = after_spaces(text, pair.end + 1);
    }
}

/// The strings of `["a", "b"]`.
fn list(text: &str, mut start: usize, name: &str) -> Vec<Typed> {
    let mut found = Vec::new();
    loop {
        let rest = text.get(start..).unwrap_or_default();
        start += rest.len() - rest.trim_start_matches([' ', ',', '\n']).len();
        let Some((range, close)) = between_quotes(text, start) else { return found };
        found.extend(quoted(text, start, name).flatten());
        start = range.end + close.len();
    }
}

/// `None` when no quoted text begins at `start`, and `Some(None)` when it is no secret.
fn quoted(text: &str, start: usize, name: &str) -> Option<Option<Typed>> {
    let (range, close) = between_quotes(text, start)?;
    let unescaped = serde_json::from_str::<String>(&format!("\"{}\"", text.get(range.clone())?)).ok();
    let value = unescaped.filter(|_| close == "\"").map(Secret::new);
    Some(typed(text, range, name).map(|typed| Typed { value: value.unwrap_or(typed.value), ..typed }))
}

fn between_quotes(text: &str, start: usize) -> Option<(Range<usize>, &'static str)> {
    let rest = text.get(start..)?;
    let (open, close) = QUOTES.into_iter().find(|(open, _)| rest.starts_with(open))?;
    let range = super::names::quoted(text, start + open.len(), close);
    text.get(range.end..)?.starts_with(close).then_some((range, close))
}

fn inside_quote(text: &str, start: usize) -> usize {
    between_quotes(text, start).map_or(start, |(range, _)| range.start)
}

fn typed(text: &str, range: Range<usize>, name: &str) -> Option<Typed> {
    let value = text.get(range.clone())?;
    let is_placeholder = value.starts_with('<') && value.ends_with('>') || value.chars().all(|c| " .*…".contains(c));
    let is_secret = !is_reference(value) && !value.contains("${") && !is_placeholder && !is_ordinary(value);
    is_secret.then(|| Typed { range, name: name.to_owned(), value: Secret::new(value), is_number: false })
}

/// The run of ASCII at `start`, without the punctuation of the sentence. Empty for a path, a URL or a structure.
fn word(text: &str, start: usize) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    if rest.starts_with(['/', '{', '[', '(', '<']) || rest.starts_with("http://") || rest.starts_with("https://") {
        return start..start;
    }
    let run = rest.split(|c: char| !c.is_ascii_graphic() || "\"'`,;\\".contains(c)).next().unwrap_or_default();
    start..start + run.trim_end_matches(['.', ':', '?', ')', ']', '}']).len()
}

fn after_spaces(text: &str, start: usize) -> usize {
    text.len() - text.get(start..).unwrap_or_default().trim_start_matches(' ').len()
}

fn is_one_word(value: &str) -> bool {
    value.chars().all(|c| c.is_ascii_graphic())
}

/// `word`, `Word`, `WORD`, `non-empty` or `user_id`.
fn is_plain_word(value: &str) -> bool {
    let is_all = |text: &str, is: fn(&char) -> bool| text.chars().all(|c| is(&c) || "-_/".contains(c));
    is_all(value, char::is_ascii_uppercase)
        || value.starts_with(char::is_alphabetic)
            && is_all(value.get(1..).unwrap_or_default(), char::is_ascii_lowercase)
}

/// Unlike a word, a range such as `8-20` or a setting such as `ttl=60`.
fn looks_random(value: &str, shortest: usize) -> bool {
    let is_digits = value.bytes().all(|byte| byte.is_ascii_digit());
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_mixed = value.contains(char::is_alphabetic) && (has_digit || value.contains(['@', '#', '$', '%', '^', '&']));
    let is_long = value.len() >= 20 && !is_plain_word(value);
    value.len() >= shortest && !value.trim_end_matches('=').contains('=') && (is_digits || is_mixed || is_long)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn values(text: &str) -> Vec<String> {
        find_typed(text).iter().map(|typed| typed.value.expose().to_owned()).collect()
    }

    #[test]
    fn a_secret_is_found_however_it_is_written() {
        for (text, secrets) in [
            (r#"POST /login {"user": "al", "password": "a \"b\" c"} gives 200"#, vec![r#"a "b" c"#]),
            (r#"{"password":123456,"api_keys": ["k1", "k2"]}"#, vec!["123456", "k1", "k2"]),
            ("GET /a?api_key=ab%2Fc&page=2 returns 200.", vec!["ab/c"]),
            ("with Authorization: Bearer ey.J-1, expect 200", vec!["ey.J-1"]),
            (r#"{"Authorization": "Basic YWw6cHc="}"#, vec!["YWw6cHc="]),
            ("curl -u al:pw1 -H 'Cookie: lang=en; sid=abcdef1'", vec!["pw1", "abcdef1"]),
            ("用户名:al，密码:Hunter2，应成功", vec!["Hunter2"]),
            ("密码：letmein，新密码为Abc12345", vec!["letmein", "Abc12345"]),
            ("Log in with password Hunter2. The API key is sk-live-1.", vec!["Hunter2", "sk-live-1"]),
            ("<a><password>p w</password></a> at https://al:pw2@host/", vec!["p w", "pw2"]),
            (r#"$.session_id == "s-1""#, vec!["s-1"]),
            (r#"用password"Hunter2"登录"#, vec!["Hunter2"]),
            (r#"{"grant_type":"password","user":"al","password":"pw1"}"#, vec!["pw1"]),
            (r#"-d "{\"by\":\"password\",\"a\":['password','b']}" {"方式":"密码","x":1} 密码"!pw2""#, vec!["!pw2"]),
        ] {
            assert_eq!(values(text), secrets, "{text}");
        }
    }

    #[test]
    fn words_about_secrets_are_not_secrets() {
        for text in [
            "Password: must have 8 characters. Forgot password: sending a mail works",
            "Without a token ORDER1001 is refused. No token: 401. Token: expired",
            "Log in with alice's user name and password and ttl_seconds 1, or password ttl_seconds=60",
            r#"{"password": "${identity.bob.password}", "token": "", "max_tokens": 5000, "secret": true}"#,
            r#"{"password": "wrong"}, a token "deploy", a Bearer token, Authorization: Bearer <token>"#,
            "不带token查询订单1871234567890124001。修改密码:POST /password，密码:8-20位",
            "GET /a?token=${token} has no password field, and $.token != null",
        ] {
            assert_eq!(values(text), [""; 0], "{text}");
        }
    }

    proptest! {
        #[test]
        fn every_range_can_be_cut_out(text in "(password|Cookie|tokens|Bearer|密码|[ :=\"'\\\\\\[<>/;“”a1是]){0,16}") {
            prop_assert!(find_typed(&text).iter().all(|typed| text.get(typed.range.clone()).is_some()));
        }
    }
}
