//! Media types: which to send, and which of a spec's a response has.

pub(super) const JSON: &str = "application/json";
pub(super) const FORM: &str = "application/x-www-form-urlencoded";
pub(super) const MULTIPART: &str = "multipart/form-data";

pub(super) fn may_be_json(media_type: &str) -> bool {
    is_json(media_type) || parts(media_type).0.ends_with("/*")
}

pub(super) fn is_json(media_type: &str) -> bool {
    let (essence, _) = parts(media_type);
    essence.ends_with("/json") || essence.ends_with("+json")
}

/// The lowest is the best.
pub(super) fn preference(media_type: &str) -> u8 {
    match media_type {
        name if name.starts_with(JSON) && !name.contains("patch") => 0,
        name if may_be_json(name) => 1,
        name if name.starts_with(FORM) => 2,
        name if name.starts_with(MULTIPART) => 3,
        _ => 4,
    }
}

/// How closely the spec's `listed` describes `returned`; `None` if it does not. A name beats a range such as `*/*`,
/// and parameters such as `version=2` decide between equal names.
pub(super) fn closeness(listed: &str, returned: &str) -> Option<(usize, isize)> {
    let ((range, wanted), (essence, given)) = (parts(listed), parts(returned));
    let by_name = match range.split_once('*') {
        None => (range == essence).then_some(usize::MAX),
        Some(("", _)) => Some(0),
        Some((start, end)) => (essence.starts_with(start) && essence.ends_with(end)).then_some(range.len()),
    };
    Some((by_name?, wanted.iter().map(|parameter| if given.contains(parameter) { 1 } else { -1 }).sum()))
}

/// The name, and each `key=value` after it.
fn parts(media_type: &str) -> (String, Vec<String>) {
    let plain = media_type.to_ascii_lowercase().replace([' ', '"'], "");
    let mut parts = plain.split(';').map(str::to_owned);
    (parts.next().unwrap_or_default(), parts.collect())
}
