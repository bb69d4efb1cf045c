//! A step's request, and who sends it.

use serde_json::{Map, Value};

use super::{checks, values};
use crate::case::keys;
use crate::case::model::{As, Body, DEFAULT_SERVICE, IdempotencyKey, Part, PartContent, Request, Stream};
use crate::template::{self, Piece};
use crate::text::{nearest, shorten};
use crate::yaml::{Content, Faults, Fields, Node};

const METHODS: [&str; 21] = [
    "GET",
    "POST",
    "PUT",
    "PATCH",
    "DELETE",
    "HEAD",
    "OPTIONS",
    "TRACE",
    "QUERY",
    "SEARCH",
    "PURGE",
    "LINK",
    "UNLINK",
    "COPY",
    "MOVE",
    "LOCK",
    "UNLOCK",
    "MKCOL",
    "PROPFIND",
    "PROPPATCH",
    "REPORT",
];

pub(super) fn request(node: &Node, fields: &Fields<'_>, faults: &mut Faults) -> Option<Request> {
    Some(Request {
        service: fields.read("service", faults, Node::label).filter(|name| name != DEFAULT_SERVICE),
        signer: fields.read("signer", faults, Node::label),
        query: fields.read("query", faults, values::object).unwrap_or_default(),
        headers: fields.read("headers", faults, headers).unwrap_or_default(),
        body: body(fields, faults),
        timeout: fields.read("timeout", faults, Node::duration),
        follow_redirects: fields.read("follow_redirects", faults, Node::boolean).unwrap_or_default(),
        retry_on: fields.read("retry_on", faults, statuses).unwrap_or_default(),
        idempotency_key: fields.read("idempotency_key", faults, idempotency_key),
        stream: fields.get("stream").and_then(|node| stream(node, fields, faults)).map(Box::new),
        ..request_line(node, "request", faults)?
    })
}

/// `METHOD /path`.
pub(super) fn request_line(node: &Node, what: &str, faults: &mut Faults) -> Option<Request> {
    if !matches!(node.content, Content::Scalar(_)) {
        return node.mismatch(what, "a method and a path, such as `GET /health`", faults);
    }
    let line = values::text(node, what, faults)?;
    let line = line.trim();
    let (written, target) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let (method, target) = (written.to_ascii_uppercase(), target.trim());
    let objection = if METHODS.contains(&method.as_str()) {
        objection_to(target).or_else(|| node.is_wrapped().then(|| "a request runs over two lines; join them".into()))
    } else if let Some(meant) = nearest(written, METHODS).filter(|_| !written.contains('/')) {
        Some(format!("unknown method `{}`; did you mean `{meant}`?", shorten(written, 20)))
    } else {
        Some(format!("`{}` must start with a method and a space, as in `GET /health`", shorten(line, 60)))
    };
    match objection {
        Some(objection) => faults.refuse(node.line, objection),
        None => Some(Request { method: method.parse().ok()?, target: target.to_owned(), ..Request::default() }),
    }
}

fn objection_to(target: &str) -> Option<String> {
    let path = target.split('?').next().unwrap_or_default();
    let pieces = template::pieces(path).ok()?;
    // Sent as it is, a spec's `{id}` gets the 404 that a test of a missing thing expects.
    let placeholder = pieces.iter().find_map(|piece| match piece {
        Piece::Text(text) => Some(text.rsplit_once('{')?.1.split_once('}')?.0),
        Piece::Variable(..) | Piece::Expression(..) => None,
    });
    let shown = shorten(target, 60);
    if let Some(name) = placeholder {
        Some(format!("`{{{name}}}` would be sent as it is; write the value, or `${{{name}}}` for a variable"))
    } else if path.starts_with("//") || (path.contains("://") && !path.starts_with('/')) {
        Some("a request names a path and never a host; set the host with --base-url or in the project file".into())
    } else if !path.starts_with('/') && !path.starts_with("${") {
        Some(format!("the path must start with `/`; write `/{shown}`"))
    } else if path.split('/').any(|segment| matches!(segment, "." | "..")) {
        Some(format!("`{shown}` has a `.` or `..` segment; write the path that it leads to"))
    } else if target.contains(" HTTP/") || target.contains(char::is_control) {
        Some("a request is a method and a path on one line; remove what follows the path".into())
    } else {
        None
    }
}

fn headers(node: &Node, what: &str, faults: &mut Faults) -> Option<Map<String, Value>> {
    let mut seen = std::collections::HashSet::new();
    for entry in node.entries(what, faults)?.iter().filter(|entry| entry.value.content != Content::Refused) {
        let name = shorten(&entry.key, 40);
        let is_token = entry.key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte));
        if entry.key.is_empty() || !is_token {
            faults.add(entry.line, format!("`{name}` cannot be the name of a header; use letters, digits and `-`"));
        } else if !seen.insert(entry.key.to_ascii_lowercase()) {
            faults.add(entry.line, format!("the header `{name}` is repeated in another letter case; keep one"));
        } else if entry.value.is_map() {
            entry.value.mismatch::<()>(&name, "text (in quotes, if it holds `{` or `: `)", faults);
        }
    }
    values::object(node, what, faults)
}

fn body(fields: &Fields<'_>, faults: &mut Faults) -> Option<Body> {
    let (key, node) = values::one_of(fields, keys::BODIES, faults)?;
    match key {
        "json" => Some(Body::Json(values::value(node, faults))),
        "form" => values::object(node, key, faults).map(Body::Form),
        "multipart" => multipart(node, faults).map(Body::Multipart),
        _ if node.get("file").is_some() => {
            let fields = node.fields(key, keys::FILE_BODY, faults)?;
            values::text(fields.require("file", faults)?, "file", faults).map(Body::File)
        }
        _ if matches!(node.content, Content::Map(_) | Content::List(_)) => {
            let fix = "write `json:` or `form:` for fields, `{file: PATH}` for a file, or put it in quotes";
            faults.refuse(node.line, format!("`body` is raw text; {fix}"))
        }
        _ => values::text(node, key, faults).map(Body::Text),
    }
}

/// A list under a name repeats that name.
fn multipart(node: &Node, faults: &mut Faults) -> Option<Vec<(String, Part)>> {
    let entries = node.entries("multipart", faults)?.iter();
    let named = entries.flat_map(|entry| entry.value.one_or_many().iter().map(move |node| (&entry.key, node)));
    Some(named.filter_map(|(name, node)| Some((name.clone(), part(node, faults)?))).collect())
}

fn part(node: &Node, faults: &mut Faults) -> Option<Part> {
    if !node.is_map() {
        return values::text(node, "a part of `multipart`", faults).map(Part::Text);
    }
    if !keys::PART_CONTENTS.iter().chain(&["path"]).any(|key| node.get(key).is_some()) {
        return faults.refuse(node.line, "a part needs `file`, `json` or `value`; to send fields, write `{json: {…}}`");
    }
    let hints = [("path", "file"), ("content_type", "type"), ("name", "filename")];
    let fields = node.fields_with_hints("a part", keys::PART, &hints, faults)?;
    let [content_type, filename] = ["type", "filename"].map(|key| fields.read(key, faults, values::text));
    let content = match values::one_of(&fields, keys::PART_CONTENTS, faults)? {
        (key @ "file", path) => {
            return Some(Part::File { file: values::text(path, key, faults)?, content_type, filename });
        }
        ("json", value) => PartContent::Json(values::value(value, faults)),
        (key, text) => PartContent::Text(values::text(text, key, faults)?),
    };
    Some(Part::Typed { content, content_type, filename })
}

fn stream(node: &Node, step: &Fields<'_>, faults: &mut Faults) -> Option<Stream> {
    values::one_of(step, &["stream", "poll"], faults);
    values::one_of(step, &["stream", "paginate"], faults);
    if let Some(wanted) = node.switch() {
        return wanted.then_some(Stream { until: None });
    }
    if let Some(timeout) = node.get("timeout") {
        return faults
            .refuse(timeout.line, "a stream is read for as long as its step's `timeout`; move it to the step");
    }
    let fields = node.fields("stream", keys::STREAM, faults)?;
    Some(Stream { until: Some(checks::check(fields.require("until", faults)?, "until", faults)?) })
}

fn statuses(node: &Node, what: &str, faults: &mut Faults) -> Option<Vec<u16>> {
    let status = |item: &Node| {
        let code = u16::try_from(item.count(what, faults)?).ok().filter(|code| (100..600).contains(code));
        code.or_else(|| item.mismatch(what, "statuses from 100 to 599", faults))
    };
    Some(node.one_or_many().iter().filter_map(status).collect())
}

fn idempotency_key(node: &Node, what: &str, faults: &mut Faults) -> Option<IdempotencyKey> {
    match node.switch() {
        Some(wanted) => wanted.then_some(IdempotencyKey::Fresh),
        _ => values::text(node, what, faults).map(IdempotencyKey::Written),
    }
}

/// `as`: a name, or credentials.
pub(super) fn identity(node: &Node, what: &str, faults: &mut Faults) -> Option<As> {
    if !node.is_map() {
        return node.label(what, faults).map(As::Named);
    }
    let fields = node.fields_with_hints(what, keys::IDENTITY, &[("token", "bearer")], faults)?;
    match values::one_of(&fields, keys::IDENTITY, faults) {
        Some((key @ "bearer", token)) => values::text(token, key, faults).map(As::Bearer),
        Some((key @ "basic", basic)) => {
            let fields = basic.fields(key, keys::BASIC, faults)?;
            let [user, password] =
                ["user", "password"].map(|key| values::text(fields.require(key, faults)?, key, faults));
            Some(As::Basic { user: user?, password: password? })
        }
        Some((key, written)) => headers(written, key, faults).map(As::Headers),
        None if keys::IDENTITY.iter().any(|key| fields.mentions(key)) => None,
        None => faults.refuse(node.line, "`as` needs an identity's name, or `bearer`, `basic` or `headers`"),
    }
}
