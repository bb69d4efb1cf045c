//! Drafts an identity from what a spec says about security.

use serde_json::Value;

use crate::case::Method;
use crate::json::JsonKind;
use crate::project::{Catalogue, Field, Operation};
use crate::words::split_words;

/// The lines of an `[identity.*]` table, and the variables that they use.
pub(super) struct SignIn {
    pub lines: String,
    pub variables: &'static [&'static str],
}

const TOKEN: &[&str] = &["API_TOKEN"];
const PASSWORD: &[&str] = &["API_USER", "API_PASSWORD"];
const CLIENT: &[&str] = &["API_CLIENT_ID", "API_CLIENT_SECRET"];

pub(super) fn draft(catalogue: &Catalogue) -> Option<SignIn> {
    let schemes = catalogue.security_schemes();
    let scheme = schemes.iter().map(|(_, scheme)| *scheme).min_by_key(|scheme| preference(scheme))?;
    let name = quoted(text(scheme, "name"));
    let carrying = |token: &str| match (text(scheme, "type"), text(scheme, "in")) {
        ("apiKey", "query") => format!("query = {{ {name} = \"{token}\" }}"),
        ("apiKey", "cookie") => format!("cookies = {{ {name} = \"{token}\" }}"),
        ("apiKey", _) => format!("headers = {{ {name} = \"{}{token}\" }}", token_prefix(scheme)),
        _ => format!("bearer = \"{token}\""),
    };
    let client_flow =
        scheme.pointer("/flows/clientCredentials").or((text(scheme, "flow") == "application").then_some(scheme));
    // A spec never chooses a host, so only a path on the target is taken over.
    let token_url =
        client_flow.map(|flow| text(flow, "tokenUrl")).filter(|url| url.starts_with('/') && !url.starts_with("//"));
    let (lines, variables) = if is_basic(scheme) {
        (r#"basic = { user = "${env.API_USER}", password = "${env.API_PASSWORD}" }"#.to_owned(), PASSWORD)
    } else if let Some(url) = token_url {
        let client = r#"client_id = "${env.API_CLIENT_ID}", client_secret = "${env.API_CLIENT_SECRET}""#;
        (format!("oauth2 = {{ token_url = {}, {client} }}", quoted(url)), CLIENT)
    } else if let Some(login) = catalogue.operations.iter().find_map(|operation| login(catalogue, operation)) {
        (format!("{login}\n{}", carrying("${token}")), PASSWORD)
    } else {
        (carrying("${env.API_TOKEN}"), TOKEN)
    };
    Some(SignIn { lines, variables })
}

fn text<'a>(owner: &'a Value, key: &str) -> &'a str {
    owner.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// Text from a spec as a TOML string that stands for itself.
pub(super) fn quoted(text: &str) -> String {
    toml::Value::from(crate::template::escape(&text.replace(char::is_control, ""))).to_string()
}

fn is_basic(scheme: &Value) -> bool {
    text(scheme, "type") == "basic" || text(scheme, "scheme").eq_ignore_ascii_case("basic")
}

fn is_authorization(scheme: &Value) -> bool {
    text(scheme, "name").eq_ignore_ascii_case("authorization")
}

fn preference(scheme: &Value) -> u8 {
    match text(scheme, "type") {
        _ if is_basic(scheme) => 2,
        "apiKey" if is_authorization(scheme) => 0,
        "apiKey" if text(scheme, "in") == "header" => 1,
        "apiKey" => 3,
        _ => 0,
    }
}

/// An API key in `Authorization` has a scheme word before it, which only the description tells.
fn token_prefix(scheme: &Value) -> &'static str {
    let description = text(scheme, "description");
    let signs = [
        ("Bearer", "Bearer "),
        ("bearer", "Bearer "),
        (": Token", "Token "),
        ("\"Token", "Token "),
        ("\"token", "token "),
    ];
    let sign = signs.into_iter().find(|(sign, _)| is_authorization(scheme) && description.contains(sign));
    sign.map_or("", |(_, prefix)| prefix)
}

/// The `login` line, for an operation that trades a name and a password for a token.
fn login(catalogue: &Catalogue, operation: &Operation) -> Option<String> {
    let named = |words: &[&str], text: &str| words.contains(&split_words(text).concat().as_str());
    let last = operation.path.trim_end_matches('/').rsplit('/').next()?;
    let is_login = named(&["login", "signin", "token", "tokens", "session", "sessions", "auth", "authenticate"], last);
    let body = operation
        .body
        .as_ref()
        .filter(|_| is_login && operation.method == Method::POST && !operation.path.contains('{'))?;
    let (sent, received) = (catalogue.fields(&body.schema), catalogue.response_fields(operation));
    let field = |fields: &[Field], words: &[&str]| {
        let may_be_text = |field: &&Field| field.kind == JsonKind::String || field.kind.is_open();
        let mut plain = fields.iter().filter(may_be_text).filter(|field| field.path.is_ascii());
        plain.find(|field| named(words, &field.name) && !field.path.contains('[')).map(|field| field.path.clone())
    };
    let key = |path: String| path.trim_start_matches("$.").to_owned();
    let user = key(field(&sent, &["user", "username", "email", "login", "account", "name"])?);
    let password = key(field(&sent, &["password", "passwd", "pwd"])?);
    let is_digest = |name: &&str| {
        sent.iter().any(|field| key(field.path.clone()) == password && field.description.to_lowercase().contains(*name))
    };
    let secret = ["md5", "sha256", "sha1"].into_iter().find(is_digest);
    let secret = secret.map_or("env.API_PASSWORD".to_owned(), |digest| format!("{digest}(env.API_PASSWORD)"));
    let token = quoted(&field(&received, &["token", "accesstoken", "jwt", "idtoken"])?);
    let encoding = if body.content_type.contains("json") { "json" } else { "form" };
    Some(format!(
        "login.request = {}\nlogin.{encoding} = {{ {user} = \"${{env.API_USER}}\", {password} = \"${{{secret}}}\" }}\n\
         login.capture = {{ token = {token} }}",
        quoted(&operation.request())
    ))
}
