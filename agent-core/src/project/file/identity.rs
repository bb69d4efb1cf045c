//! `[identity.NAME]`.

use reqwest::header::HeaderName;
use serde_json::{Map, Value};

use super::keys;
use super::table::{Entry, Table};
use crate::case::{Body, Step};
use crate::project::{Identity, OAuth2};

const USER_FIELDS: [&str; 8] = ["user", "username", "loginname", "login", "account", "email", "phone", "name"];
const PASSWORD_FIELDS: [&str; 4] = ["password", "passwd", "pwd", "pass"];

pub(super) fn read(name: &str, entry: &Entry<'_>) -> Option<Identity> {
    if ["anonymous", "invalid"].contains(&name) {
        return entry.accept(Err("this identity is built in; choose another name"));
    }
    let table = entry.table(keys::IDENTITY)?;
    let mut headers = headers(&table);
    let has_header = headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
    let ways = ["bearer", "basic"].iter().filter(|key| table.get(key).is_some()).count() + usize::from(has_header);
    if ways > 1 {
        entry.fault(format!("[{}] sets Authorization twice; keep one of `bearer`, `basic` and the header", entry.name));
    }
    if let Some(token) = table.optional("bearer", Entry::template) {
        headers.insert("Authorization".to_owned(), format!("Bearer {token}").into());
    }
    let basic = table.optional("basic", basic);
    let login = table.optional("login", login);
    let credential = |key, of_basic: Option<&String>, fields: &[&str]| {
        table.optional(key, Entry::template).or(of_basic.cloned()).or_else(|| login_field(login.as_ref()?, fields))
    };
    Some(Identity {
        headers,
        query: table.templates("query"),
        cookies: table.templates("cookies"),
        oauth2: table.optional("oauth2", oauth2),
        user: credential("user", basic.as_ref().map(|(user, _)| user), &USER_FIELDS),
        password: credential("password", basic.as_ref().map(|(_, password)| password), &PASSWORD_FIELDS),
        basic,
        login,
    })
}

pub(super) fn headers(table: &Table<'_>) -> Map<String, Value> {
    let headers = table.templates("headers");
    let unfit = headers.keys().find(|name| HeaderName::from_bytes(name.as_bytes()).is_err());
    if let Some((name, entry)) = unfit.zip(table.get("headers")) {
        entry.fault(format!("`{name}` cannot be the name of a header; use letters, digits and `-`"));
    }
    headers
}

fn basic(entry: &Entry<'_>) -> Option<(String, String)> {
    let table = entry.table(keys::BASIC)?;
    table.required("user", Entry::template).zip(table.required("password", Entry::template))
}

fn login(entry: &Entry<'_>) -> Option<Step> {
    match Step::from_value(&entry.json()?) {
        Ok(step) if step.when.is_some() => entry.accept(Err("a log-in is always sent; remove `when`")),
        Ok(step) if step.request().is_some() => Some(step),
        Ok(_) => entry.accept(Err("a log-in must be a `request`")),
        Err(problems) => {
            problems.iter().for_each(|problem| entry.fault(format!("`{}`: {}", entry.name, problem.message)));
            None
        }
    }
}

fn oauth2(entry: &Entry<'_>) -> Option<OAuth2> {
    let table = entry.table(keys::OAUTH2)?;
    let [token_url, client_id, client_secret] =
        ["token_url", "client_id", "client_secret"].map(|key| table.required(key, Entry::template));
    Some(OAuth2 {
        scope: Some(table.list("scope", Entry::template).join(" ")).filter(|scope| !scope.is_empty()),
        audience: table.optional("audience", Entry::template),
        token_url: token_url?,
        client_id: client_id?,
        client_secret: client_secret?,
    })
}

/// The first of `names` that the log-in sends, at the top of its body or in one wrapping object.
fn login_field(login: &Step, names: &[&str]) -> Option<String> {
    let body = match login.request()?.body.as_ref()? {
        Body::Json(Value::Object(fields)) | Body::Form(fields) => fields,
        _ => return None,
    };
    let fields = || body.iter().chain(body.values().filter_map(Value::as_object).flatten());
    names.iter().find_map(|name| {
        let mut named = fields().filter(|(key, _)| key.replace(['_', '-'], "").eq_ignore_ascii_case(name));
        named.find_map(|(_, value)| value.as_str()).map(str::to_owned)
    })
}
