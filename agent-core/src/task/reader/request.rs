//! `METHOD /path`, as a task writes it.

use serde_json::Value;

use crate::case::Method;
use crate::project::Project;
use crate::task::Call;
use crate::template;

/// `None` when it uses a variable that a task may not use: a task is not trusted with `${env.…}`.
pub(super) fn request(method: &str, target: &str, json: Option<&Value>, project: &Project) -> Option<Call> {
    let mut variables = template::names(target).ok()?;
    variables.extend(json.map(template::names_in).transpose().ok()?.into_iter().flatten());
    if !variables.iter().all(|name| is_open_variable(name, project)) {
        return None;
    }
    let method: Method = method.to_uppercase().parse().ok()?;
    let found = project.catalogue.find(&method, target.split('?').next().unwrap_or(target));
    let (operation, arguments) = found.map(|(operation, arguments)| (operation.id.clone(), arguments)).unzip();
    let arguments = arguments.unwrap_or_default();
    Some(Call { operation, method, target: target.to_owned(), arguments, json: json.cloned(), identity: None })
}

pub(super) fn is_open_variable(name: &str, project: &Project) -> bool {
    name == "unique" || project.vars.contains_key(name)
}

/// The name of a `{parameter}` that the target leaves unfilled.
pub(super) fn unfilled(target: &str) -> Option<&str> {
    target.split(['/', '=']).find_map(|part| Some(part.strip_prefix('{')?.split_once('}')?.0))
}

pub(super) fn writes(call: &Call) -> bool {
    !matches!(call.method.as_str(), "GET" | "HEAD" | "OPTIONS")
}
