//! A Postman URL as a host, a path and a query.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::script::Machine;
use super::value::{Ty, Val};
use super::{entries, string};
pub(super) use crate::import::address::add;
use crate::import::source::{Host, Variable};
use crate::template::{self, Piece, as_text};
use crate::words::split_words;

/// The last word of a response's field whose value may have a `/` in it.
const PATHS: [&str; 6] = ["path", "url", "uri", "href", "dir", "folder"];

#[derive(Default)]
pub(super) struct Address {
    pub host: Host,
    pub target: String,
    pub query: Map<String, Value>,
    /// From `user:password@`.
    pub user: Option<(String, String)>,
}

impl Machine {
    pub(super) fn address(&mut self, url: &Value) -> Address {
        let written = from_parts(url).unwrap_or_else(|| raw_parts(url).0.to_owned());
        let segments: Vec<String> = written.split('/').map(|segment| with_path_variable(segment, url)).collect();
        let mut parts = self.expand(&segments.join("/"));
        let mut address = take_host(&mut parts);
        let path: String = parts.into_iter().map(|part| self.in_path(part)).collect();
        // A URL from a response stands for itself.
        address.target = if path.starts_with("${") {
            path.replacen(":path}", "}", 1)
        } else {
            format!("/{}", path.trim_start_matches('/'))
        };
        let pairs: Vec<_> = query_of(url).into_iter().flat_map(|pair| self.spelt_out(pair)).collect();
        for (key, value) in pairs {
            let Some(value) = value else {
                let separator = if address.target.contains('?') { "&" } else { "?" };
                address.target += &format!("{separator}{}", self.expand_text(&key));
                continue;
            };
            let (key, value) = (self.decoded(&key), self.decoded(&value));
            add(&mut address.query, key, value);
        }
        address
    }

    /// `?{{filter}}` may stand for several parameters, which are known only if it is a setting.
    fn spelt_out(&mut self, pair: (String, Option<String>)) -> Vec<(String, Option<String>)> {
        if pair.1.is_some() || !pair.0.contains("{{") {
            return vec![pair];
        }
        let whole = Val::joined(self.expand(&pair.0));
        let is_open = |part: &Val| part.as_str().is_none() && part.term().is_some_and(|term| !term.draws);
        self.sending.is_altered |= whole.parts().iter().any(|part| is_open(part) && part.ty() != Ty::Number);
        whole.as_str().map_or(vec![pair], pairs_in)
    }

    /// Postman sends `%20` and `+` as they are typed, and a case encodes what it holds.
    fn decoded(&mut self, text: &str) -> String {
        let parts = self.expand(text);
        let decode = |part: Val| match &part {
            Val::Const(Value::String(text)) => {
                let spaced = text.replace('+', " ");
                Val::text(percent_decode_str(&spaced).decode_utf8().map_or(spaced.clone(), Into::into))
            }
            _ if part.as_str().is_some_and(|known| known.contains(['%', '+'])) => {
                Val::applied("url_decode", &[&part], Ty::Text)
            }
            _ => self.unencoded(part),
        };
        super::expand::template_of(&parts.into_iter().map(decode).collect::<Vec<_>>())
    }

    /// A script encodes a value for a URL, since Postman does not. A case would encode it a second time.
    fn unencoded(&self, part: Val) -> Val {
        let is_encoded = self.ingredients(&part).iter().any(|text| text.contains("url_encode("));
        if is_encoded { Val::applied("url_decode", &[&part], Ty::Text) } else { part }
    }

    /// A part of a path. Postman leaves a `/` in a value as it is, and a case does only where it is told to.
    fn in_path(&self, part: Val) -> String {
        let literal = |text: &str| text.replace('{', "%7B").replace('}', "%7D");
        let (is_named, known) = (part.term().is_some_and(|term| term.name().is_some()), part.as_str());
        if let Some(text) = known.filter(|text| !is_named || text.contains(['/', '?', '%'])) {
            return literal(text);
        }
        let may_span = |text: &String| {
            let written = template::pieces(text).unwrap_or_default();
            text.starts_with("$.") && split_words(text).last().is_some_and(|last| PATHS.contains(&last.as_str()))
                || written.iter().any(|piece| matches!(piece, Piece::Text(text) if text.contains('/')))
        };
        let texts = self.ingredients(&part);
        let spans = is_named && texts.iter().any(may_span) && !texts.iter().any(|text| text.contains("url_encode("));
        let written = self.unencoded(part).text_template().unwrap_or_default();
        if spans { written.replace('}', ":path}") } else { written }
    }

    /// The part as a template, and whatever its variables are computed or captured from.
    fn ingredients(&self, part: &Val) -> Vec<String> {
        let (mut texts, mut seen, mut next) = (Vec::from_iter(part.text_template()), HashSet::new(), 0);
        while let Some(names) = texts.get(next).map(|text| template::names(text).unwrap_or_default()) {
            next += 1;
            for name in names.into_iter().filter(|name| seen.insert(name.clone())) {
                if let Some(Variable::Computed(written)) = self.store.variables.get(&name) {
                    texts.push(as_text(written.clone()));
                }
                let mut captures = self.source.calls.iter().rev().flat_map(|call| &call.step.captures);
                texts.extend(captures.find(|capture| capture.name == name).map(|capture| capture.from.to_string()));
            }
        }
        texts
    }
}

/// The text before the `?` of the URL as it was typed, and the text after it.
fn raw_parts(url: &Value) -> (&str, &str) {
    let raw = url.as_str().or_else(|| url.get("raw")?.as_str()).unwrap_or_default().trim();
    let raw = raw.split('#').next().unwrap_or_default();
    raw.split_once('?').unwrap_or((raw, ""))
}

/// The parameters that are switched on. One without a `=` has no value.
pub(super) fn query_of(url: &Value) -> Vec<(String, Option<String>)> {
    match url.get("query").filter(|query| query.is_array()) {
        Some(query) => entries(query)
            .map(|(key, entry)| (key, entry.get("value").filter(|v| !v.is_null()).map(|_| string(entry, "value"))))
            .collect(),
        None => pairs_in(raw_parts(url).1),
    }
}

fn pairs_in(query: &str) -> Vec<(String, Option<String>)> {
    let split = |pair: &str| {
        pair.split_once('=').map_or((pair.to_owned(), None), |(key, value)| (key.to_owned(), Some(value.to_owned())))
    };
    query.split('&').filter(|pair| !pair.is_empty()).map(split).collect()
}

/// Postman ignores `raw` where there are parts.
fn from_parts(url: &Value) -> Option<String> {
    let joined = |key, separator| match url.get(key)? {
        Value::Array(parts) => {
            let text = |part: &Value| if part.is_object() { string(part, "value") } else { as_text(part.clone()) };
            Some(parts.iter().map(text).collect::<Vec<_>>().join(separator))
        }
        other => other.as_str().map(|text| text.trim_start_matches('/').to_owned()),
    };
    let around =
        |before: &str, text: String, after: &str| if text.is_empty() { text } else { format!("{before}{text}{after}") };
    let path = joined("path", "/").map(|path| format!("/{path}")).unwrap_or_default();
    let (scheme, port) = (around("", string(url, "protocol"), "://"), around(":", string(url, "port"), ""));
    let host = joined("host", ".").or_else(|| (url.is_object() && url.get("raw").is_none()).then(String::new))?;
    let user = url.get("auth").map(|auth| format!("{}:{}@", string(auth, "user"), string(auth, "password")));
    Some(format!("{scheme}{}{host}{port}{path}", user.unwrap_or_default()))
}

/// `:id` takes its value from `url.variable`. One that is left blank there becomes a variable.
fn with_path_variable(segment: &str, url: &Value) -> String {
    let Some(rest) = segment.strip_prefix(':') else { return segment.to_owned() };
    let (name, ending) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
    let value = url.get("variable").into_iter().flat_map(entries).find(|(key, _)| key == name);
    match value.map(|(_, entry)| string(entry, "value")).filter(|value| !value.is_empty()) {
        Some(value) => value + ending,
        None if template::is_name(name) => format!("{{{{{name}}}}}{ending}"),
        None => segment.to_owned(),
    }
}

/// Removes the base URL from the front of `parts`. A variable that starts it may bring a path along.
fn take_host(parts: &mut Vec<Val>) -> Address {
    let (mut base, mut name, mut is_known) = (String::new(), None, true);
    while let Some(part) = parts.first().cloned() {
        let has_path = base.split_once("://").map_or(&*base, |(_, rest)| rest).contains('/');
        match (&part, part.settled()) {
            (Val::Const(Value::String(text)), _) => {
                let from = if has_path { 0 } else { text.find("://").map_or(0, |at| at + 3) };
                let end = text.get(from..).and_then(|rest| rest.find('/')).map_or(text.len(), |at| from + at);
                let (own, path) = text.split_at(if has_path { 0 } else { end });
                base.push_str(own);
                if !path.is_empty() {
                    parts.splice(..1, [Val::text(path)]);
                    break;
                }
            }
            _ if has_path => break,
            (Val::Term(term), Val::Const(known)) if known != "" => {
                name = name.or(term.name().filter(|_| base.is_empty() || base.ends_with("//")).map(str::to_owned));
                base.push_str(&as_text(known.clone()));
            }
            (Val::Term(term), Val::Const(_) | Val::Undefined) if base.is_empty() || base.ends_with(['/', ':', '.']) => {
                (name, is_known) = (name.or(term.name().map(str::to_owned)), false);
                base.push_str("unknown");
            }
            // A URL or a path from a response.
            _ => break,
        }
        parts.remove(0);
    }
    let (scheme, rest) = base.split_once("://").unwrap_or(("http", &base));
    let (user, rest) = match rest.split_once('@').filter(|(user, _)| !user.contains('/')) {
        Some((user, rest)) => (Some(user.split_once(':').unwrap_or((user, ""))), rest),
        None => (None, rest),
    };
    let url = url::Url::parse(&format!("{scheme}://{rest}")).ok().filter(|_| is_known && !rest.starts_with('/'));
    if rest.starts_with('/') || (rest.ends_with('/') && parts.first().is_some_and(|part| part.term().is_some())) {
        parts.insert(0, Val::text(if rest.starts_with('/') { rest } else { "/" }));
    }
    let plain = |text: &str| template::escape(&percent_decode_str(text).decode_utf8_lossy());
    Address {
        host: Host { name, url: url.map(|url| url.as_str().trim_end_matches('/').to_owned()) },
        user: user.map(|(user, password)| (plain(user), plain(password))),
        ..Address::default()
    }
}
