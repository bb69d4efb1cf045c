//! `[identity.NAME]`.

use hyper::header::HeaderName;
use serde_json::{Map, Value};

use super::table::{Setting, Table, known_name};
use super::{keys, signer};
use crate::case::{Body, NO_SIGNER, Step};
use crate::project::{Identity, OAuth2};
use crate::secret::Secret;

const USER_FIELDS: [&str; 8] = ["user", "username", "loginname", "login", "account", "email", "phone", "name"];
const PASSWORD_FIELDS: [&str; 4] = ["password", "passwd", "pwd", "pass"];

pub(super) fn read(name: &str, setting: &Setting<'_>, services: &[String], signers: &[String]) -> Option<Identity> {
    if ["anonymous", "invalid"].contains(&name) {
        return setting.accept(Err("this identity is built in; choose another name"));
    }
    let table = setting.table(keys::IDENTITY)?;
    let mut headers = headers(&table);
    let has_header = headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
    let ways = ["bearer", "basic"].iter().filter(|key| table.get(key).is_some()).count() + usize::from(has_header);
    if ways > 1 {
        setting.fault(format!(
            "[{}] sets Authorization twice; keep one of `bearer`, `basic` and the header",
            setting.name
        ));
    }
    if let Some(token) = table.optional("bearer", Setting::template) {
        headers.insert("Authorization".to_owned(), format!("Bearer {token}").into());
    }
    let basic = table.optional("basic", basic);
    let login = table.optional("login", login);
    if let Some((request, setting)) = login.as_ref().and_then(Step::request).zip(table.get("login")) {
        request.service.clone().and_then(|name| known_name(setting, name, "service", services));
        let signer = request.signer.clone().filter(|name| name != NO_SIGNER);
        signer.and_then(|name| known_name(setting, name, "signer", signers));
    }
    let credential = |key, of_basic: Option<&String>, fields: &[&str]| {
        table.optional(key, Setting::template).or(of_basic.cloned()).or_else(|| login_field(login.as_ref()?, fields))
    };
    Some(Identity {
        headers: headers.into(),
        query: table.templates("query").into(),
        cookies: table.templates("cookies").into(),
        oauth2: table.optional("oauth2", oauth2),
        signer: table.optional("signer", |setting| signer::chosen(setting, signers)),
        user: credential("user", basic.as_ref().map(|(user, _)| user), &USER_FIELDS),
        password: credential("password", basic.as_ref().map(|(_, password)| password), &PASSWORD_FIELDS)
            .map(Secret::new),
        basic: basic.map(|(user, password)| (user, Secret::new(password))),
        login,
    })
}

pub(super) fn headers(table: &Table<'_>) -> Map<String, Value> {
    let headers = table.templates("headers");
    let unfit = headers.keys().find(|name| HeaderName::from_bytes(name.as_bytes()).is_err());
    if let Some((name, setting)) = unfit.zip(table.get("headers")) {
        setting.fault(format!("`{name}` cannot be the name of a header; use letters, digits and `-`"));
    }
    headers
}

fn basic(setting: &Setting<'_>) -> Option<(String, String)> {
    let table = setting.table(keys::BASIC)?;
    table.required("user", Setting::template).zip(table.required("password", Setting::template))
}

fn login(setting: &Setting<'_>) -> Option<Step> {
    match Step::from_value(&setting.json()?) {
        Ok(step) if step.when.is_some() => setting.accept(Err("a log-in is always sent; remove `when`")),
        Ok(step) if step.request().is_some() => Some(step),
        Ok(_) => setting.accept(Err("a log-in must be a `request`")),
        Err(problems) => {
            problems.iter().for_each(|problem| setting.fault(format!("`{}`: {}", setting.name, problem.message)));
            None
        }
    }
}

fn oauth2(setting: &Setting<'_>) -> Option<OAuth2> {
    let table = setting.table(keys::OAUTH2)?;
    let [token_url, client_id, client_secret] =
        ["token_url", "client_id", "client_secret"].map(|key| table.required(key, Setting::template));
    Some(OAuth2 {
        scope: Some(table.list("scope", Setting::template).join(" ")).filter(|scope| !scope.is_empty()),
        audience: table.optional("audience", Setting::template),
        token_url: token_url?,
        client_id: client_id?,
        client_secret: Secret::new(client_secret?),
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
