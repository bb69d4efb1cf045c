//! No id is made up, and a write goes only to what the task names or the run created.

use indexmap::IndexMap;
use serde_json::Value;

use super::origin::{Origin, origin};
use super::refusal::{Code, Refusal, refuse};
use super::view::View;
use crate::case::{Action, Body, Method, Request};
use crate::plan::parts;
use crate::template::as_text;
use crate::words::{Verb, is_id_name, split_words};

/// A small number may be written as a word: "the third page", 第三页.
const NUMBERS: [&str; 10] = [
    "one first once 一",
    "two second twice 二 两",
    "three third 三",
    "four fourth 四",
    "five fifth 五",
    "six sixth 六",
    "seven seventh 七",
    "eight eighth 八",
    "nine ninth 九",
    "ten tenth 十",
];

/// A value that says which thing a request is about.
pub(super) struct Id {
    pub text: String,
    /// The words that say what kind of thing: those before it in the path, or the whole path for a field.
    pub collection: Vec<String>,
}

impl Id {
    pub(super) fn origin(&self, view: View<'_>) -> Origin {
        origin(view, &self.text, &self.collection)
    }
}

pub(super) fn guard(view: View<'_>) -> Result<(), Refusal> {
    let request = match &view.step.action {
        Action::Request(request) => request,
        // The project file says what a query or a command does with its values.
        Action::Tool(_) => return Ok(()),
        // `guard::flows` looks into its steps.
        Action::Flow(_) => return Ok(()),
    };
    let path = request.target.split('?').next().unwrap_or_default();
    let operation = parts::operation(view.project, view.step);
    if view.project.builtin && operation.is_none() && path.starts_with('/') && !view.task.says(path) {
        return refuse(Code::UnknownOperation, &[("target", &path)]);
    }
    let changes = view.writes() && changes_what_exists(request);
    let mut ids = in_path(view, request);
    if changes && ids.is_empty() {
        ids = in_fields(view, request, is_id_name);
    } else if let Some(operation) = operation {
        let is_required = |name: &str| operation.parameters.iter().any(|one| one.name == name && one.required);
        ids.extend(in_fields(view, request, |name| is_id_name(name) && is_required(name)));
    }

    // Whatever lies beneath a thing of this run is the run's too: the first issue of a new repository is number 1.
    let above_own: Vec<&Id> = ids.iter().take_while(|id| id.origin(view) < Origin::Returned).collect();
    let is_made_up = |id: &&&Id| id.origin(view) == Origin::Nowhere && (view.writes() || !may_be_read(view, &id.text));
    if let Some(id) = above_own.iter().find(is_made_up) {
        return refuse(Code::MadeUpId, &[("id", &id.text)]);
    }
    let is_ours = above_own.len() < ids.len();
    let is_allowed = match ids.last() {
        _ if is_ours || !view.writes() => true,
        // A write that is undone by its own id only adds something.
        Some(id) => id.origin(view) >= Origin::Named || (!changes && view.step.cleanup.is_some()),
        None => !changes || view.task.says(path) || has_named_target(view, request),
    };
    if is_allowed { Ok(()) } else { refuse(Code::ForeignWrite, &[("method", &request.method), ("target", &path)]) }
}

/// A run of nines is how a read asks for a number that does not exist.
fn may_be_read(view: View<'_>, id: &str) -> bool {
    let words = id.parse::<usize>().ok().and_then(|number| NUMBERS.get(number.checked_sub(1)?));
    let is_spelt = words.is_some_and(|words| words.split(' ').any(|word| view.task.says(word)));
    is_spelt || (id.len() >= 6 && id.bytes().all(|digit| digit == b'9'))
}

/// By its method, or by a verb in the last segment of its path.
pub(super) fn changes_what_exists(request: &Request) -> bool {
    let last = parts::segments(&request.target).pop().map(|last| split_words(&last)).unwrap_or_default();
    ![Method::POST, Method::GET].contains(&request.method)
        || [Verb::Update, Verb::Delete, Verb::Alter].iter().any(|kind| last.iter().any(|word| kind.has(word)))
}

/// For a change with no id: the spec says that there is one such thing, or the task names the path's last word.
fn has_named_target(view: View<'_>, request: &Request) -> bool {
    let path = parts::segments(&request.target);
    let is_own = fields(request).iter().any(|(_, value)| origin(view, value, &path) >= Origin::Returned);
    let is_named = path.last().is_some_and(|last| origin(view, last, &[]) >= Origin::Named);
    match (parts::operation(view.project, view.step), request.method.clone()) {
        (Some(operation), Method::DELETE) => {
            let member = format!("{}/{{", operation.path.trim_end_matches('/'));
            is_own || !view.project.catalogue.operations.iter().any(|other| other.path.starts_with(&member))
        }
        (None, Method::DELETE) => is_own || (is_named && path.len() > 1),
        (None, Method::PUT | Method::PATCH) => is_own || is_named,
        _ => true,
    }
}

/// The ids of the path, from the left. With no spec, a segment is one if it has a variable or looks like a number.
pub(super) fn in_path(view: View<'_>, request: &Request) -> Vec<Id> {
    let path = parts::segments(&request.target);
    let catalogue = &view.project.catalogue;
    let found = catalogue.find_request(request);
    let is_id = |at: usize, segment: &String| match &found {
        _ if segment.contains("${") => Some(segment.clone()),
        Some((operation, values)) => {
            let template = parts::segments(&operation.path).into_iter().nth(at)?;
            let (name, value) = values.iter().find(|(name, _)| template.contains(&format!("{{{name}}}")))?;
            let parameter = operation.parameters.iter().find(|parameter| parameter.name == *name)?;
            let choices = catalogue.resolve(&parameter.schema).get("enum").and_then(Value::as_array).cloned();
            (view.writes() || !choices.is_some_and(|all| all.contains(value))).then(|| as_text(value.clone()))
        }
        None => {
            let digits = segment.chars().filter(char::is_ascii_digit).count();
            (digits >= 3 || digits == segment.len()).then(|| segment.clone())
        }
    };
    let id = |(at, segment): (usize, &String)| {
        // An owner may stand between the collection and the id, as in `/repos/bob/${name}`.
        let collection = path.get(at.saturating_sub(3)..at)?.iter().filter(|word| !word.contains("${"));
        Some(Id { text: is_id(at, segment)?, collection: collection.cloned().collect() })
    };
    path.iter().enumerate().filter_map(id).collect()
}

/// The ids in the query or the body, as in `POST /thing/cancel {"thingId": 7}`: one for each field that `is_id` picks.
/// A list stands or falls with its least known item, so that an id of this run does not vouch for those beside it.
pub(super) fn in_fields(view: View<'_>, request: &Request, is_id: impl Fn(&str) -> bool) -> Vec<Id> {
    let mut lists: IndexMap<String, Vec<Id>> = IndexMap::new();
    for (name, text) in fields(request).into_iter().filter(|(name, _)| is_id(name)) {
        lists.entry(name).or_default().push(Id { text, collection: parts::segments(&request.target) });
    }
    lists.into_values().filter_map(|ids| ids.into_iter().min_by_key(|id| id.origin(view))).collect()
}

/// The scalars of the query and of the top of the body, each item of a list apart.
pub(super) fn fields(request: &Request) -> Vec<(String, String)> {
    let inline = request.target.split_once('?').map_or("", |(_, query)| query);
    let body = match &request.body {
        Some(Body::Json(value)) => value.as_object(),
        Some(Body::Form(fields)) => Some(fields),
        _ => None,
    };
    let listed = request.query.iter().chain(body.into_iter().flatten()).flat_map(|(name, value)| {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().filter(|item| !item.is_object()).map(move |item| (name.clone(), as_text(item.clone())))
    });
    form_urlencoded::parse(inline.as_bytes()).into_owned().chain(listed).collect()
}
