//! A request as it was sent, as a call without the browser's additions.

use serde_json::Map;
use url::Url;

use super::noise::{WORDS, header, is_among};
use crate::case::{As, Body, Part, Request};
use crate::import::source::{Call, Credentials};
use crate::import::{address, identities};
use crate::task::curl::Curl;
use crate::template::escape;

/// Names and values.
pub(super) type Cookies = Vec<(String, String)>;

/// `None` when it has no URL, or no method that HTTP allows.
pub(super) fn call_of(sent: Curl, place: &str) -> Option<(Call, Cookies)> {
    let url = Url::parse(&sent.url).ok().filter(|url| ["http", "https"].contains(&url.scheme()))?;
    let content_type = header(&sent.headers, "content-type").unwrap_or_default().to_owned();
    let mut request = Request {
        method: sent.method.parse().ok()?,
        target: escape(url.path()),
        body: sent.body.map(|body| as_fields(body, &content_type)),
        follow_redirects: sent.follow_redirects,
        ..Request::default()
    };
    address::add_query(&mut request, &escape(url.query().unwrap_or_default()));
    // jQuery's way around caches.
    request.query.shift_remove("_");
    let is_implied = match &request.body {
        Some(Body::Json(_)) => content_type == "application/json",
        Some(Body::Form(_) | Body::Multipart(_)) => true,
        _ => false,
    };
    let is_from_browser = header(&sent.headers, "user-agent").is_some_and(|agent| agent.starts_with("Mozilla/"))
        || header(&sent.headers, "sec-fetch-mode").is_some();
    let mut cookies = Cookies::new();
    for (name, value) in &sent.headers {
        match name.to_lowercase().as_str() {
            "cookie" => {
                let pairs = value.split(';').filter_map(|pair| pair.trim().split_once('='));
                let own = pairs.filter(|(name, _)| !is_among(name, &WORDS.cookies));
                cookies.extend(own.map(|(name, value)| (name.to_owned(), value.to_owned())));
            }
            "content-type" if is_implied => {}
            "accept" if value.contains("*/*") => {}
            "origin" | "accept-language" if is_from_browser => {}
            _ if is_among(name, &WORDS.headers) => {}
            _ => address::add(&mut request.headers, name.clone(), escape(value)),
        }
    }
    let folder = address::resource(url.path());
    let mut call = Call::new(format!("{place} › {}", url.path()), address::host_of(&url), request);
    call.folders.extend(folder);
    call.credentials = address::credentials_in(&url);
    Some((call, cookies))
}

/// Cookies join the other credentials, so that together they make one identity.
pub(super) fn set_credentials(call: &mut Call, cookie: Option<String>) {
    identities::lift_headers(call);
    let Some(cookie) = cookie.map(|cookie| ("Cookie".to_owned(), cookie.into())) else { return };
    let mut headers = match &call.credentials {
        Credentials::Given(As::Bearer(token)) => {
            Map::from_iter([("Authorization".to_owned(), format!("Bearer {token}").into())])
        }
        Credentials::Given(As::Headers(headers)) => headers.clone(),
        Credentials::Given(_) => {
            return call.request_mut().into_iter().for_each(|own| own.headers.extend([cookie.clone()]));
        }
        _ => Map::new(),
    };
    headers.extend([cookie]);
    call.credentials = Credentials::Given(As::Headers(headers));
}

/// A form as its fields, so that secrets and ids are known by their names.
fn as_fields(body: Body, content_type: &str) -> Body {
    let Body::Text(text) = &body else { return body };
    let fields = match content_type.split_once("boundary=") {
        Some((kind, boundary)) if kind.starts_with("multipart/form-data") => {
            parts(text, boundary.trim_matches('"')).map(Body::Multipart)
        }
        _ if content_type.starts_with("application/x-www-form-urlencoded") => address::form(text).map(Body::Form),
        _ => None,
    };
    fields.unwrap_or(body)
}

/// Browsers leave out the content of a file, so it is looked for by its name.
fn parts(text: &str, boundary: &str) -> Option<Vec<(String, Part)>> {
    let text = text.replace("\r\n", "\n");
    let separator = format!("--{boundary}");
    let sections = text.split(&separator).skip(1).filter(|section| !section.starts_with("--"));
    let part = |section: &str| {
        let (head, content) = section.split_once("\n\n")?;
        let quoted = |key: &str| Some(head.split_once(key)?.1.split_once('"')?.0.to_owned());
        let content_type = head.lines().find_map(|line| line.strip_prefix("Content-Type: ")).map(str::to_owned);
        let part = match quoted(" filename=\"").filter(|file| !file.is_empty()) {
            Some(file) => Part::File { file, content_type, filename: None },
            None => Part::Text(content.strip_suffix('\n').unwrap_or(content).to_owned()),
        };
        Some((quoted(" name=\"")?, part))
    };
    sections.map(part).collect::<Option<Vec<_>>>().filter(|parts| !parts.is_empty())
}
