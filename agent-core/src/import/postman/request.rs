//! One Postman request, with its credentials, as a call.

use serde_json::{Map, Value, json};

use super::script::Machine;
use super::{entries, string};
use crate::case::{As, Body, Request};
use crate::import::SAY;
use crate::import::source::{Call, Credentials, Uncovered};

/// They follow from the URL and the body.
const DERIVED_HEADERS: [&str; 2] = ["content-length", "transfer-encoding"];
const WITHOUT_BODY: [&str; 5] = ["GET", "HEAD", "COPY", "PURGE", "UNLOCK"];

/// What a request takes from the folders around it.
#[derive(Clone, Default)]
pub(super) struct Inherited<'a> {
    pub auth: Option<&'a Value>,
    pub behaviour: Map<String, Value>,
}

impl Machine {
    /// `None` when it has no URL, or no method that HTTP allows.
    pub(super) fn call_of(&mut self, request: &Value, inherited: &Inherited<'_>, place: &str) -> Option<Call> {
        let url = if request.is_string() { request } else { request.get("url")? };
        let is_blank = |key| url.get(key).is_none_or(|part| *part == "" || *part == json!([]));
        if *url == "" || (!url.is_string() && ["raw", "host", "path"].into_iter().all(is_blank)) {
            return None;
        }
        let method = Some(string(request, "method").to_uppercase()).filter(|method| !method.is_empty());
        let method = method.unwrap_or_else(|| "GET".to_owned());
        let address = self.address(url);
        let mut headers = self.headers(request.get("header").unwrap_or(&Value::Null));
        let flag = |key| inherited.behaviour.get(key).and_then(Value::as_bool);
        let declared = header_name(&headers, "content-type");
        let content_type = declared.as_ref().and_then(|name| headers.get(name)?.as_str()).map(str::to_owned);
        let body = request
            .get("body")
            .filter(|_| !WITHOUT_BODY.contains(&&*method) || flag("disableBodyPruning") == Some(true));
        let (body, implied) = body.map(|body| self.body(body, content_type.as_deref())).unwrap_or_default();
        match (declared, &body, content_type.as_deref()) {
            (Some(name), Some(Body::Json(_)), Some("application/json"))
            | (Some(name), Some(Body::Form(_)), Some("application/x-www-form-urlencoded"))
            | (Some(name), Some(Body::Multipart(_)), _) => drop(headers.shift_remove(&name)),
            (None, ..) => headers.extend(implied.map(|implied| ("Content-Type".to_owned(), json!(implied)))),
            _ => {}
        }
        let request_auth = request.get("auth").filter(|auth| states_auth(auth));
        let (target, query, follow_redirects) = (address.target, address.query, flag("followRedirects") != Some(false));
        let request = Request {
            method: method.parse().ok()?,
            target,
            query,
            headers,
            body,
            follow_redirects,
            ..Request::default()
        };
        let mut call = Call::new(place.to_owned(), address.host, request);
        if let Some((user, password)) = address.user {
            call.credentials = Credentials::Given(As::Basic { user, password });
        }
        request_auth.or(inherited.auth).into_iter().for_each(|auth| self.authorise(&mut call, auth));
        Some(call)
    }

    fn headers(&mut self, written: &Value) -> Map<String, Value> {
        let lines = written.as_str().unwrap_or_default().lines().filter(|line| !line.starts_with("//"));
        let lines =
            lines.filter_map(|line| line.split_once(':')).map(|(key, value)| (key.to_owned(), value.to_owned()));
        let mut headers = Map::new();
        for (key, value) in entries(written).map(|(key, entry)| (key, string(entry, "value"))).chain(lines) {
            let key = super::value::Val::joined(self.expand(key.trim())).as_str().map_or(key.clone(), str::to_owned);
            if !DERIVED_HEADERS.contains(&&*key.to_lowercase()) {
                let key = header_name(&headers, &key).unwrap_or(key);
                super::url::add(&mut headers, key, self.expand_text(value.trim()));
            }
        }
        headers
    }

    fn authorise(&mut self, call: &mut Call, auth: &Value) {
        let kind = string(auth, "type");
        // A list of keys and values in format 2.1, and an object in 2.0.
        let settings = auth.get(&kind).unwrap_or(&Value::Null);
        let listed = |key: &str| entries(settings).find(|(own, _)| own == key).map(|(_, entry)| string(entry, "value"));
        let written = |key: &str| listed(key).unwrap_or_else(|| string(settings, key));
        let mut get = |key: &str| self.expand_text(&written(key));
        let mut in_query = None;
        let header =
            |name: String, value: String| Credentials::Given(As::Headers(Map::from_iter([(name, value.into())])));
        call.credentials = match kind.as_str() {
            "noauth" => Credentials::Anonymous,
            "bearer" if written("token").is_empty() => Credentials::Anonymous,
            "bearer" => Credentials::Given(As::Bearer(get("token"))),
            "basic" => Credentials::Given(As::Basic { user: get("username"), password: get("password") }),
            "apikey" if written("key").is_empty() => Credentials::Anonymous,
            "apikey" if written("in") == "query" => {
                in_query = Some((get("key"), get("value")));
                Credentials::Anonymous
            }
            "apikey" => header(get("key"), get("value")),
            "oauth2" if !written("accessToken").is_empty() => match written("headerPrefix").trim() {
                _ if written("addTokenTo") == "queryParams" => {
                    in_query = Some(("access_token".to_owned(), get("accessToken")));
                    Credentials::Anonymous
                }
                "" | "Bearer" => Credentials::Given(As::Bearer(get("accessToken"))),
                prefix => header("Authorization".to_owned(), format!("{prefix} {}", get("accessToken"))),
            },
            "oauth2" if written("grant_type") == "client_credentials" => {
                let keys = [
                    ("token_url", "accessTokenUrl"),
                    ("client_id", "clientId"),
                    ("client_secret", "clientSecret"),
                    ("scope", "scope"),
                ];
                let known = |(ours, key): (&str, &str)| {
                    let value = super::value::Val::joined(self.expand(&written(key)));
                    Some((
                        ours.to_owned(),
                        json!(crate::template::escape(value.as_str().filter(|text| !text.is_empty())?)),
                    ))
                };
                let client: Map<String, Value> = keys.into_iter().filter_map(known).collect();
                if !keys.iter().take(3).all(|(key, _)| client.contains_key(*key)) {
                    return self.unknown_auth(call, &kind);
                }
                Credentials::Identity(Map::from_iter([("oauth2".to_owned(), client.into())]))
            }
            _ => return self.unknown_auth(call, &kind),
        };
        // They replace a header of the same name.
        let replaced: Vec<String> = match &call.credentials {
            Credentials::Given(As::Headers(own)) => own.keys().cloned().collect(),
            Credentials::Anonymous => Vec::new(),
            _ => vec!["authorization".to_owned()],
        };
        if let Some((key, value)) = &mut in_query
            && !value.contains("${")
        {
            *value = self.store.setting(key, &json!(value), true).text_template().unwrap_or_default();
        }
        if let Some(request) = call.request_mut() {
            request.headers.retain(|name, _| !replaced.iter().any(|own| own.eq_ignore_ascii_case(name)));
            request.query.extend(in_query.map(|(key, value)| (key, value.into())));
        }
    }

    fn unknown_auth(&self, call: &mut Call, kind: &str) {
        let reason = SAY.say(self.lang, "unknown_auth", &[]);
        call.uncovered.push(Uncovered { name: None, text: format!("auth: {kind}"), reason, task: None });
    }
}

/// No `auth`, an empty one and `inherit` all mean that of the folder.
pub(super) fn states_auth(auth: &Value) -> bool {
    !["", "inherit"].contains(&string(auth, "type").as_str())
}

fn header_name(headers: &Map<String, Value>, name: &str) -> Option<String> {
    headers.keys().find(|own| own.eq_ignore_ascii_case(name)).cloned()
}
