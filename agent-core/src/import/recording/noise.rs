//! What a browser sends that is no test of an API.

use std::sync::LazyLock;

use serde::Deserialize;
use url::Url;

pub(super) static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../../data/lexicon/recordings.toml")).unwrap_or_default());

#[derive(Default, Deserialize)]
pub(super) struct Words {
    pub headers: Vec<String>,
    pub cookies: Vec<String>,
    trackers: Vec<String>,
    extensions: Vec<String>,
    media_types: Vec<String>,
    pub reading: Vec<String>,
    pub creating: Vec<String>,
    pub changing: Vec<String>,
    pub filler: Vec<String>,
    pub times: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Noise {
    Static,
    Page,
    Preflight,
    Tracking,
    NotHttp,
    Unanswered,
    Repeated,
}

impl Noise {
    /// What the request alone shows.
    pub(super) fn of_request(method: &str, address: &str, headers: &[(String, String)]) -> Option<Self> {
        let url = Url::parse(address).ok()?;
        let host = url.host_str().unwrap_or_default();
        let is_below =
            |domain: &String| host.strip_suffix(domain).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'));
        let extension = url.path().rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
        if !["http", "https"].contains(&url.scheme()) || header(headers, "upgrade").is_some() {
            Some(Self::NotHttp)
        } else if WORDS.trackers.iter().any(is_below) {
            Some(Self::Tracking)
        } else if method == "OPTIONS" && header(headers, "access-control-request-method").is_some() {
            Some(Self::Preflight)
        } else {
            (method == "GET" && extension.is_some_and(|own| WORDS.extensions.contains(&own))).then_some(Self::Static)
        }
    }

    /// `purpose` is what the browser says that it asked for, such as `xhr` or `image`.
    pub(super) fn of_answer(method: &str, purpose: &str, status: u16, media_type: &str) -> Option<Self> {
        let is_scripted = ["xhr", "fetch"].contains(&purpose);
        let is_page = media_type.contains("html") || (purpose == "document" && (300..400).contains(&status));
        match purpose {
            "ping" | "beacon" | "csp_violation_report" => Some(Self::Tracking),
            "preflight" => Some(Self::Preflight),
            "websocket" => Some(Self::NotHttp),
            "image" | "script" | "stylesheet" | "font" | "media" | "manifest" => Some(Self::Static),
            _ if status < 200 => Some(Self::Unanswered),
            _ if method != "GET" || is_scripted => None,
            _ if is_among(media_type, &WORDS.media_types) => Some(Self::Static),
            _ => is_page.then_some(Self::Page),
        }
    }

    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::Static => "noise_static",
            Self::Page => "noise_page",
            Self::Preflight => "noise_preflight",
            Self::Tracking => "noise_tracking",
            Self::NotHttp => "noise_not_http",
            Self::Unanswered => "noise_unanswered",
            Self::Repeated => "noise_repeated",
        }
    }
}

pub(super) fn is_among(name: &str, patterns: &[String]) -> bool {
    let name = name.to_lowercase();
    patterns.iter().any(|pattern| pattern.strip_suffix('*').map_or(name == *pattern, |start| name.starts_with(start)))
}

pub(super) fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}
