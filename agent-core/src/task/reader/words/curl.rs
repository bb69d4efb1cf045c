//! A pasted `curl` command, as the request that it would send.
//!
//! An option that is not listed here could change the request, so a command that has one is not read at all. Nor is
//! one that needs a file or a variable of the shell.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::scan::is_method;
use super::shell::Words;
use crate::case::{Body, Part};
use crate::json;
use crate::project::{escape_task, typed_variables};

/// They change only what curl prints, or how it connects.
const IDLE: &str =
    "-s --silent -S --show-error -i --include -v --verbose -k --insecure -g --globoff --compressed --http1.1 --http2";
const WITH_VALUE: &str = "-X --request -H --header -A --user-agent -e --referer -b --cookie -u --user --url -d --data \
    --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string";
/// The client sets these itself, to fit the connection and what it can decode.
const OF_THE_CONNECTION: [&str; 3] = ["content-length", "connection", "accept-encoding"];

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Curl {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// Its text is escaped, so that none of it is taken for a variable.
    pub body: Option<Body>,
    pub follow_redirects: bool,
}

/// Why a command cannot be repeated exactly.
pub(crate) enum Inexact {
    /// The shell would put something into it, or a quote is never closed.
    Shell,
    /// This option is not known, or its value names a file.
    Option(String),
    /// It has no URL, or two kinds of body.
    Arguments,
}

/// The command that `text` starts with, if it can be repeated exactly, and its length in bytes.
pub(crate) fn read(text: &str) -> Option<(Option<Curl>, usize)> {
    command(text).map(|(command, length)| (command.ok(), length))
}

/// [`read`], with the reason.
pub(crate) fn command(text: &str) -> Option<(Result<Curl, Inexact>, usize)> {
    let mut words = (text.starts_with("curl ") || text.starts_with("curl.exe ")).then(|| Words::new(text))?;
    let mut end = words.next()?.end;
    let (mut options, mut is_exact) = (Vec::new(), true);
    while let Some(word) = words.next() {
        let is_option = word.text.starts_with('-') && word.text.len() > 1;
        let is_url = word.text.contains("://") || options.iter().all(|(name, _)| name != "--url");
        if !is_option && !is_url {
            break;
        }
        (end, is_exact) = (word.end, is_exact && !word.is_unknown);
        let mut given = if is_option { split(&word.text) } else { vec![("--url".to_owned(), Some(word.text))] };
        if let Some((_, value @ None)) = given.last_mut().filter(|(name, _)| is_among(name, WITH_VALUE))
            && let Some(next) = words.next()
        {
            (end, is_exact, *value) = (next.end, is_exact && !next.is_unknown, Some(next.text));
        }
        options.extend(given);
    }
    let mut failed = None;
    let curl = request(options, &mut failed).ok_or_else(|| failed.map_or(Inexact::Arguments, Inexact::Option));
    Some((if is_exact { curl } else { Err(Inexact::Shell) }, end))
}

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// `-sXPOST` is `-s` and `-X POST`.
fn split(word: &str) -> Vec<(String, Option<String>)> {
    if word.starts_with("--") {
        return vec![(word.to_owned(), None)];
    }
    let (mut options, mut letters) = (Vec::new(), word.chars().skip(1));
    while let Some(letter) = letters.next() {
        let name = format!("-{letter}");
        let value = is_among(&name, WITH_VALUE).then(|| letters.by_ref().collect::<String>());
        options.push((name, value.filter(|value| !value.is_empty())));
    }
    options
}

/// `failed` is left at the option that could not be taken.
fn request(options: Vec<(String, Option<String>)>, failed: &mut Option<String>) -> Option<Curl> {
    let mut curl = Curl::default();
    let (mut data, mut parts, mut in_query, mut is_json) = (Vec::new(), Vec::new(), false, false);
    for (name, value) in options {
        *failed = name.split('=').next().map(str::to_owned);
        match (name.as_str(), value) {
            (idle, None) if is_among(idle, IDLE) => {}
            ("-L" | "--location", None) => curl.follow_redirects = true,
            ("-G" | "--get", None) => in_query = true,
            ("-I" | "--head", None) => "HEAD".clone_into(&mut curl.method),
            ("-X" | "--request", Some(method)) if is_method(&method) => curl.method = method.to_uppercase(),
            ("--url", Some(url)) if curl.url.is_empty() => {
                // Browsers escape these against curl's patterns for several URLs.
                let url = ["[", "]", "{", "}"].iter().fold(url, |url, sign| url.replace(&format!("\\{sign}"), sign));
                curl.url = if url.contains("://") { url } else { format!("http://{url}") }
            }
            ("-H" | "--header", Some(header)) if header.ends_with(';') && !header.contains(':') => {
                curl.headers.push((header.trim_end_matches(';').to_owned(), String::new()));
            }
            ("-H" | "--header", Some(header)) => {
                let (name, value) = header.split_once(':')?;
                curl.add_header(name.trim(), value.trim())?;
            }
            ("-A" | "--user-agent", Some(agent)) => curl.add_header("User-Agent", &agent)?,
            ("-e" | "--referer", Some(page)) => curl.add_header("Referer", &page)?,
            // Without a `=`, it names a file of cookies.
            ("-b" | "--cookie", Some(cookies)) if cookies.contains('=') => curl.add_header("Cookie", &cookies)?,
            ("-u" | "--user", Some(pair)) => {
                let (user, password) = pair.split_once(':')?;
                let encoded = match typed_secret(password).filter(|_| !user.contains(['"', '\\', '$', '{', '}'])) {
                    Some(variable) => format!("${{base64(concat(\"{user}:\", {variable}))}}"),
                    None => STANDARD.encode(Some(&pair).filter(|pair| !pair.contains("${"))?),
                };
                curl.add_header("Authorization", &format!("Basic {encoded}"))?;
            }
            ("--data-raw", Some(text)) => data.push(text),
            ("-d" | "--data" | "--data-binary" | "--data-ascii" | "--json", Some(text)) if !text.starts_with('@') => {
                is_json |= name == "--json";
                data.push(text);
            }
            ("--data-urlencode", Some(pair)) => {
                let (name, value) = pair.split_once('=').filter(|(name, _)| !name.is_empty())?;
                data.push(match typed_secret(value) {
                    Some(variable) => format!("{name}=${{url_encode({variable})}}"),
                    None if pair.contains("${") => return None,
                    None => format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC)),
                });
            }
            ("-F" | "--form" | "--form-string", Some(pair)) => {
                let (field, value) = pair.split_once('=')?;
                let text = if name == "--form-string" { value.to_owned() } else { text_of_part(value)? };
                parts.push((escape_task(field), Part::Text(escape_task(&text))));
            }
            _ => return None,
        }
    }
    *failed = None;
    match (data.is_empty(), parts.is_empty()) {
        (true, true) => {}
        (true, false) => curl.body = Some(Body::Multipart(parts)),
        (false, true) if in_query => {
            curl.url = format!("{}{}{}", curl.url, if curl.url.contains('?') { '&' } else { '?' }, data.join("&"));
        }
        (false, true) => curl.set_body(&data.join("&"), is_json),
        (false, false) => return None,
    }
    if curl.method.is_empty() {
        if curl.body.is_some() { "POST" } else { "GET" }.clone_into(&mut curl.method);
    }
    (!curl.url.is_empty()).then_some(curl)
}

/// What `-F name=VALUE` sends. `None` where it names a file, or has options after a `;`.
fn text_of_part(value: &str) -> Option<String> {
    let Some(inner) = value.strip_prefix('"') else {
        return (!value.starts_with(['@', '<']) && !value.contains(';')).then(|| value.to_owned());
    };
    let pieces = inner.strip_suffix('"')?.split(r"\\");
    let unescaped = |piece: &str| (!piece.replace("\\\"", "").contains('"')).then(|| piece.replace("\\\"", "\""));
    Some(pieces.map(unescaped).collect::<Option<Vec<_>>>()?.join("\\"))
}

/// The variable of a typed secret, if `text` is nothing else.
fn typed_secret(text: &str) -> Option<String> {
    typed_variables(text).pop().filter(|variable| text == format!("${{{variable}}}"))
}

impl Curl {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// `None` for a header that is given twice, is taken away (`Accept:`), or names another host.
    fn add_header(&mut self, name: &str, value: &str) -> Option<()> {
        if name.eq_ignore_ascii_case("host") && self.url.split('/').nth(2) == Some(value) {
            return Some(());
        }
        let is_plain = self.header(name).is_none() && !value.is_empty() && !name.eq_ignore_ascii_case("host");
        if !OF_THE_CONNECTION.contains(&name.to_lowercase().as_str()) {
            self.headers.push((name.to_owned(), value.to_owned()));
        }
        is_plain.then_some(())
    }

    /// JSON and forms are kept as data, so that the secrets in them are known by their names.
    pub(crate) fn set_body(&mut self, text: &str, is_json: bool) {
        const FORM: &str = "application/x-www-form-urlencoded";
        if self.header("content-type").is_none() {
            self.headers.push(("Content-Type".to_owned(), if is_json { "application/json" } else { FORM }.to_owned()));
        }
        if is_json && self.header("accept").is_none() {
            self.headers.push(("Accept".to_owned(), "application/json".to_owned()));
        }
        let kind = self.header("content-type").unwrap_or_default();
        let json = json::parse(&escape_task(text)).ok().filter(|_| kind.contains("json")).map(Body::Json);
        let form = || form(text).filter(|_| kind.starts_with(FORM));
        self.body = Some(json.or_else(form).unwrap_or_else(|| Body::Text(escape_task(text))));
    }
}

/// `None` unless encoding the fields gives the same text again.
fn form(text: &str) -> Option<Body> {
    let fields: indexmap::IndexMap<_, _> = form_urlencoded::parse(text.as_bytes()).collect();
    let again = form_urlencoded::Serializer::new(String::new()).extend_pairs(&fields).finish();
    let fields = fields.iter().map(|(name, value)| (escape_task(name), escape_task(value).into()));
    (again == text).then(|| Body::Form(fields.collect()))
}
