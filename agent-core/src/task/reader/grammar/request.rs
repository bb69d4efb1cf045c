//! A request that a task writes out: `METHOD /path` with its body and headers, or a `curl` command.

use serde_json::Value;
use url::Url;

use super::cursor::Cursor;
use crate::case::{Body, Method};
use crate::project::{Project, escape_task};
use crate::task::Call;
use crate::task::reader::words::class::Class;
use crate::task::reader::words::curl::Curl;
use crate::task::reader::words::scan::{Form, is_method};
use crate::task::reader::words::token::Token;
use crate::{template, words};

/// `GET /a`, `/a`, `POST /a {…} with header X-Key: 1`, or a `curl` command.
pub(crate) fn written_request(cursor: &mut Cursor<'_>, project: &Project) -> Option<Call> {
    let method =
        cursor.attempt(|cursor| cursor.next().filter(|token| token.form == Form::Word && is_method(&token.text)));
    let address = cursor.next()?;
    match &address.form {
        Form::Curl(command) if method.is_none() => return pasted(command, project),
        Form::Path => {}
        _ => return None,
    }
    let mut call = request(method.map_or("GET", |method| &method.text), &address.text, project)?;
    loop {
        if let Some((name, value)) = cursor.attempt(header) {
            call.headers.insert(name.to_owned(), escape_task(value).into()).is_none().then_some(())?;
        } else if let Some(json) = cursor.attempt(|cursor| body(cursor).filter(|_| call.body.is_none())) {
            let is_open = template::names_in(json).ok()?.iter().all(|name| is_open_variable(name, project));
            call.body = Some(Body::Json(Some(json).filter(|_| is_open && method.is_some())?.clone()));
        } else {
            return Some(call);
        }
    }
}

fn body<'a>(cursor: &mut Cursor<'a>) -> Option<&'a Value> {
    cursor.eat(Class::Comma);
    cursor.eat(Class::Body);
    cursor.eat(Class::Colon);
    cursor.take(|token| if let Form::Json(json) = &token.form { Some(json) } else { None })
}

/// `with header X-Key: 1` or `with header "Accept: text/csv"`.
fn header<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, &'a str)> {
    cursor.eat(Class::Comma);
    cursor.token(Class::WithHeader)?;
    let first = cursor.next()?;
    let (name, value) = match first.form {
        Form::Quoted => first.text.split_once(':')?,
        _ => {
            cursor.next().filter(|sign| sign.is(Class::Colon) || sign.text == "=")?;
            let is_value = |token: &&Token| token.is_literal() || (token.form == Form::Word && token.is_unknown());
            (first.text.as_str(), cursor.next().filter(is_value)?.text.as_str())
        }
    };
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_name.then_some((name, value.trim()))
}

fn pasted(command: &Curl, project: &Project) -> Option<Call> {
    let call = request(&command.method, &escape_task(&command.url), project)?;
    let headers = command.headers.iter().map(|(name, value)| (name.clone(), escape_task(value).into())).collect();
    // A command says all that is sent. With the project's credentials, a delete that should be refused would be made.
    let identity = project.target.identity.as_ref().map(|_| "anonymous".to_owned());
    Some(Call { headers, body: command.body.clone(), follow_redirects: command.follow_redirects, identity, ..call })
}

/// `None` for a URL outside the project's services, a path that could be on several, and a variable that a task is
/// not trusted with (`${env.…}`).
pub(crate) fn request(method: &str, address: &str, project: &Project) -> Option<Call> {
    let method: Method = method.to_uppercase().parse().ok()?;
    let (service, target) = match address.starts_with('/') {
        true => (project.catalogue.service_for(&method, address, None).ok()?, address.to_owned()),
        false => target_of(address, project)?,
    };
    if !template::names(&target).ok()?.iter().all(|name| is_open_variable(name, project)) {
        return None;
    }
    let found = project.catalogue.find_on(service, &method, &target);
    let sounds_like_a_write = match &found {
        Some((operation, _)) => operation.sounds_like_a_write(),
        None => words::sounds_like_a_write(target.split('?').next().unwrap_or_default()),
    };
    let (operation, arguments) = found.map(|(operation, arguments)| (operation.id.clone(), arguments)).unzip();
    let (service, arguments) = (service.map(str::to_owned), arguments.unwrap_or_default());
    Some(Call { operation, service, method, target, arguments, sounds_like_a_write, ..Call::default() })
}

/// The service that a URL is on, and the part that follows its base URL.
fn target_of<'a>(address: &str, project: &'a Project) -> Option<(Option<&'a str>, String)> {
    let url = Url::parse(address).ok().filter(|_| !address.contains('$'))?;
    let service = project.service_at(&url, None)?;
    let path = crate::project::below(project.base_url(service).ok()?, url.path()).filter(|path| !path.is_empty())?;
    Some((service, url.query().map_or_else(|| path.to_owned(), |query| format!("{path}?{query}"))))
}

pub(crate) fn is_open_variable(name: &str, project: &Project) -> bool {
    name == "unique" || project.vars.contains_key(name)
}

/// The name of a `{parameter}` that the target leaves unfilled.
pub(crate) fn unfilled(target: &str) -> Option<&str> {
    target.split(['/', '=']).find_map(|part| Some(part.strip_prefix('{')?.split_once('}')?.0))
}

pub(crate) fn writes(call: &Call) -> bool {
    !matches!(call.method.as_str(), "GET" | "HEAD" | "OPTIONS")
}
