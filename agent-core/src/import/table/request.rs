//! The request of a row.

use serde_json::{Map, Value};
use url::Url;

use super::cells::{data, fields, template};
use super::columns::{Column, Row};
use crate::case::{Body, Part, Request};
use crate::import::source::{Call, Credentials, Host};
use crate::import::{SAY, address};
use crate::phrases::Lang;
use crate::template::as_text;

/// Why a row gives no request.
pub(super) enum Flaw {
    Address,
    /// A blank may mean GET, or the same as above.
    Method,
    /// The header of a cell that holds no fields.
    Fields(String),
}

impl Flaw {
    pub(super) fn say(&self, lang: Lang) -> String {
        match self {
            Self::Address => SAY.say(lang, "no_url", &[]),
            Self::Method => SAY.say(lang, "no_method", &[]),
            Self::Fields(column) => SAY.say(lang, "no_fields", &[("column", column)]),
        }
    }
}

/// `method_above` is the last that the column of methods has held.
pub(super) fn call_of(row: &Row<'_>, place: &str, method_above: &str) -> Result<Call, Flaw> {
    let written = template(row.url().unwrap_or(row.get(Column::Url)));
    let is_method = |word: &str| word.chars().all(|c| c.is_ascii_alphabetic());
    let (method, url) = match written.split_once(char::is_whitespace).filter(|(word, _)| is_method(word)) {
        Some((method, url)) => (method, url.trim()),
        None => (row.get(Column::Method), written.as_str()),
    };
    if method.is_empty() && !["", "GET"].contains(&method_above.to_uppercase().as_str()) {
        return Err(Flaw::Method);
    }
    // A method is not guessed for a row that has something to send.
    let method = if method.is_empty() && row.get(Column::Body).is_empty() { "GET" } else { method };
    let method = method.to_uppercase().parse().map_err(|_| Flaw::Address)?;
    let (host, credentials, target) = locate(url, &template(row.get(Column::Host))).ok_or(Flaw::Address)?;
    let (path, query) = target.split_once('?').unwrap_or((target.as_str(), ""));
    let mut request = Request { method, target: path.to_owned(), ..Request::default() };
    address::add_query(&mut request, query);
    request.headers = fields_of(row, Column::Headers)?;
    request.headers.retain(|name, _| !["content-length", "host"].contains(&name.to_lowercase().as_str()));
    request.query.extend(fields_of(row, Column::Query)?);
    add_data(row, &mut request)?;
    fill_path(&mut request);

    let mut call = Call::new(place.to_owned(), host, request);
    (call.credentials, call.step.name) = (credentials, row.name());
    let said = [Column::Precondition, Column::Steps, Column::Remark].into_iter().flat_map(|column| row.all(column));
    call.description = Some(said.map(|(name, cell)| format!("{name}: {cell}")).collect::<Vec<_>>().join("\n"));
    Ok(call)
}

pub(super) fn has_broken_json(call: &Call) -> bool {
    let body = call.step.request().and_then(|request| request.body.as_ref());
    matches!(body, Some(Body::Text(text)) if text.starts_with(['{', '[']) && data(text).is_none())
}

/// The host comes from the URL, from a variable that starts it, or from a column of its own.
fn locate(url: &str, host: &str) -> Option<(Host, Credentials, String)> {
    let is_whole =
        |url: &str| url.starts_with("${") || url.split_once("://").is_some_and(|(scheme, _)| !scheme.contains('/'));
    let url = match (is_whole(url), host) {
        _ if url.is_empty() => return None,
        (true, _) => url.to_owned(),
        (false, host) if is_whole(host) => format!("{}/{}", host.trim_end_matches('/'), url.trim_start_matches('/')),
        (false, host) if host.contains(['.', ':']) => format!("http://{host}/{}", url.trim_start_matches('/')),
        (false, _) => {
            return Some((Host::default(), Credentials::Unstated, format!("/{}", url.trim_start_matches('/'))));
        }
    };
    let start = url.find("://").filter(|_| !url.starts_with("${")).map_or(0, |at| at + 3);
    let end = url.get(start..)?.find(['/', '?']).map_or(url.len(), |at| start + at);
    let (base, rest) = url.split_at(end);
    let target = |rest: &str| format!("/{}", rest.trim_start_matches('/'));
    if let Some((before, name)) = base.split_once("${") {
        let (name, after) = name.split_once('}')?;
        let rest =
            if before.is_empty() && !after.contains([':', '$']) { format!("{after}{rest}") } else { rest.to_owned() };
        return Some((Host { name: Some(name.to_owned()), url: None }, Credentials::Unstated, target(&rest)));
    }
    let base = Url::parse(base).ok().filter(|base| ["http", "https"].contains(&base.scheme()))?;
    Some((address::host_of(&base), address::credentials_in(&base), target(rest)))
}

fn fields_of(row: &Row<'_>, column: Column) -> Result<Map<String, Value>, Flaw> {
    let mut all = Map::new();
    for (name, cell) in row.all(column) {
        all.extend(fields(&template(cell)).ok_or_else(|| Flaw::Fields(name.to_owned()))?);
    }
    all.retain(|_, value| !value.is_null());
    Ok(all)
}

/// Parameters, body and files, each where the method and the row's kind of data put them.
fn add_data(row: &Row<'_>, request: &mut Request) -> Result<(), Flaw> {
    let declared = request.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
    let declared = declared.map(|(name, value)| (name.clone(), as_text(value.clone())));
    let written = row.get(Column::Encoding);
    let kind = declared.as_ref().map_or(written, |(_, value)| value).to_lowercase();
    let takes_query = request.method.is_safe() || ["params", "query", "url"].contains(&kind.as_str());
    let has_body_column = row.columns.contains(&Some(Column::Body));
    let mut source = Column::Body;
    if takes_query || has_body_column || (request.method == "DELETE" && kind.is_empty()) {
        request.query.extend(fields_of(row, Column::Params)?);
    } else {
        source = Column::Params;
    }
    if takes_query {
        request.query.extend(fields_of(row, Column::Body)?);
        return Ok(());
    }
    let (text, files) = (template(row.get(source)), fields_of(row, Column::Files)?);
    request.body = if !files.is_empty() || kind.contains("multipart") || kind == "form-data" {
        let file = |path: Value| {
            let path = as_text(path).replace('\\', "/");
            let is_absolute = path.starts_with('/') || path.contains(':');
            let file = path.rsplit('/').next().filter(|_| is_absolute).unwrap_or(&path).to_owned();
            Part::File { file, content_type: None, filename: None }
        };
        let texts = fields_of(row, source)?.into_iter().map(|(name, value)| (name, Part::Text(as_text(value))));
        declared.iter().for_each(|(name, _)| _ = request.headers.shift_remove(name));
        Some(Body::Multipart(texts.chain(files.into_iter().map(|(name, path)| (name, file(path)))).collect()))
    } else if text.is_empty() {
        None
    } else if kind.contains("form") || kind.contains("表单") || kind == "data" {
        Some(Body::Form(fields_of(row, source)?))
    } else if let Some(json) = data(&text).filter(|_| kind.is_empty() || kind.contains("json") || kind == "raw") {
        Some(Body::Json(json))
    } else if let Some(form) = fields(&text).filter(|_| kind.is_empty()) {
        Some(Body::Form(form))
    } else {
        // JSON that is broken may be so on purpose, and is sent as it is.
        let implied = match kind.as_str() {
            _ if kind.contains('/') => written,
            "xml" => "application/xml",
            _ if kind == "json" || text.starts_with(['{', '[']) => "application/json",
            _ => "text/plain",
        };
        request.headers.extend(declared.is_none().then(|| ("Content-Type".to_owned(), implied.into())));
        Some(Body::Text(text))
    };
    Ok(())
}

/// `/orders/{id}` or `/orders/:id` takes the parameter of that name, or else the variable.
fn fill_path(request: &mut Request) {
    let segments = request.target.split('/').map(|segment| {
        let after_colon = segment.strip_prefix(':').filter(|name| crate::template::is_name(name));
        let Some(name) = segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).or(after_colon) else {
            return segment.to_owned();
        };
        match request.query.shift_remove(name).map(as_text) {
            Some(value) if value.contains("${") => value,
            Some(value) => percent_encoding::utf8_percent_encode(&value, crate::template::IN_VALUE).to_string(),
            None => format!("${{{name}}}"),
        }
    });
    request.target = segments.collect::<Vec<_>>().join("/");
}
