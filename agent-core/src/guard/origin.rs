//! Where an id in a request comes from, which decides what may be done to the thing that it names.

use serde_json::Value;

use super::view::View;
use crate::case::{Action, Capture, Method, Repetition, Step};
use crate::check::{Segment, Subject};
use crate::plan::{flows, parts};
use crate::project::Project;
use crate::template;
use crate::words::{Verb, is_id_name, singular, split_words};

/// Fields that APIs wrap their answer in.
const ENVELOPES: [&str; 5] = ["data", "result", "payload", "body", "item"];
/// The last word of a field that says which thing a record is.
const ID_WORDS: &str = "id uid uuid guid pk key name slug number no code sku index url href self username login token";

/// From the least that is known of an id to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// The model made it up.
    Nowhere,
    /// A response held it, or the run sent it. It may be anybody's.
    Seen,
    /// The task or the project names it, or it was looked up by what they name.
    Named,
    /// A write of this run returned it as its result, and it is used with another collection than that write's.
    Returned,
    /// This run created it, or nothing has this id.
    Own,
}

/// The origin of `id`, which follows the words `collection` in a request of the step.
pub(super) fn origin(view: View<'_>, id: &str, collection: &[String]) -> Origin {
    if !id.contains("${") {
        return of_literal(view, id);
    }
    // `7,${unique}` is a list of two ids.
    if (id.contains("${unique}") || id.contains("${uuid()}")) && !id.contains(',') {
        return Origin::Own;
    }
    // Digits beside a variable, or arithmetic on it, give another thing's id.
    let whole = id.strip_prefix("${").and_then(|rest| rest.split_once('}'));
    let whole = whole.filter(|(_, rest)| rest.is_empty() || (rest.starts_with(['.', ':']) && !rest.contains("${")));
    match whole.map(|(name, _)| name.split(':').next().unwrap_or(name)).filter(|name| template::is_name(name)) {
        Some(name) => of_variable(view, name, collection),
        None => {
            let names = template::names(id).unwrap_or_default();
            let origins = names.iter().map(|name| of_variable(view, name, collection));
            origins.min().map_or(Origin::Nowhere, |least| least.min(Origin::Seen))
        }
    }
}

fn of_literal(view: View<'_>, id: &str) -> Origin {
    let project = view.project;
    let is_sent =
        |step: &Step| parts::nodes(&parts::request(step)).into_iter().any(|sent| template::as_text(sent.clone()) == id);
    let is_account = project.identities.iter().any(|(name, one)| name == id || one.user.as_deref() == Some(id));
    if view.task.says(id) || is_account || project.vars.values().any(|value| template::as_text(value.clone()) == id) {
        Origin::Named
    } else if id.len() >= 9 && id.bytes().all(|digit| digit == b'9') {
        Origin::Own
    } else if view.before.iter().any(|planned| parts::writes(project, &planned.step) && is_sent(&planned.step)) {
        Origin::Seen
    } else {
        Origin::Nowhere
    }
}

fn of_variable(view: View<'_>, name: &str, collection: &[String]) -> Origin {
    if let Some(Repetition::Each(lists)) = &view.step.repetition
        && let Some((_, values)) = lists.iter().find(|(own, _)| own == name)
    {
        let once = Step { repetition: None, ..view.step.clone() };
        let of_value =
            |value: &Value| origin(View { step: &once, ..view }, &template::as_text(value.clone()), collection);
        return values.iter().map(of_value).min().unwrap_or(Origin::Nowhere);
    }
    let earlier = &view.task.earlier;
    match view.capture(name) {
        // A step that is skipped leaves the variable as it was.
        Some((source, _)) if source.step.when.is_some() && source.defines(name) => Origin::Seen,
        Some((source, capture)) if source.step.flow().is_some() => {
            renamed(capture).map_or(Origin::Nowhere, |name| of_variable(source, &name, collection))
        }
        Some((_, capture)) if capture.from.subjects().is_empty() => Origin::Nowhere,
        Some((_, capture)) if capture.from.subject().is_none() => Origin::Seen,
        Some((source, _)) if source.writes() && may_be_a_namesake(source.step, view) => Origin::Seen,
        Some((source, capture)) if source.writes() => match names_the_result(source.step, capture) {
            true if is_same_collection(source.step, collection) => Origin::Own,
            true => Origin::Returned,
            false => Origin::Seen,
        },
        Some((source, capture)) if looks_up_what_is_named(source, capture) => Origin::Named,
        Some(_) => Origin::Seen,
        None if earlier.created.iter().any(|own| own == name) => Origin::Returned,
        None if earlier.variables.contains_key(name) => Origin::Seen,
        None if view.project.vars.contains_key(name) || name.starts_with("identity.") => Origin::Named,
        None => Origin::Nowhere,
    }
}

/// The variable that a capture of a `use` step keeps under another name: `$.id` or `${id}`.
fn renamed(capture: &Capture) -> Option<String> {
    let written = capture.from.to_string();
    let name = written.strip_prefix("$.").or_else(|| written.strip_prefix("${")?.strip_suffix('}'))?;
    (template::is_name(name) && capture.regex.is_none()).then(|| name.to_owned())
}

/// Whether the step takes an id from one service to another that may have things of its own under the same path.
fn may_be_a_namesake(source: &Step, view: View<'_>) -> bool {
    let Some(request) = view.step.request().filter(|_| view.step.service() != source.service()) else { return false };
    let catalogue = &view.project.catalogue;
    catalogue.find_on(source.service(), &request.method, &request.target).is_some()
        || (request.method == Method::DELETE && catalogue.find_request(request).is_none())
}

/// Whether the read picks its record by something that the task names or the run created, and not just the first.
fn looks_up_what_is_named(source: View<'_>, capture: &Capture) -> bool {
    let request = match &source.step.action {
        Action::Request(request) => request,
        // The project's author wrote what it looks up.
        Action::Tool(_) | Action::Flow(_) => return true,
    };
    let filter = capture.from.to_string();
    let in_filter = filter.split("==").skip(1).filter_map(|rest| rest.split([']', '&', '|']).next());
    let in_filter = in_filter.map(|value| value.trim().trim_matches(['"', '\'']).to_owned());
    let in_path = super::ids::in_path(source, request).into_iter().map(|id| id.text);
    // A bare number is as likely a page or a limit.
    let sent = super::ids::fields(request).into_iter();
    let sent = sent.filter(|(name, value)| is_id_name(name) || value.parse::<u64>().is_err()).map(|(_, value)| value);
    in_filter.chain(in_path).chain(sent).any(|value| origin(source, &value, &[]) >= Origin::Named)
}

/// Whether the capture is the id of what the step made, and not of something that it refers to, such as its parent.
pub(super) fn names_the_result(step: &Step, capture: &Capture) -> bool {
    let own = collection_of(step);
    let is_own = |word: &String| own.contains(&singular(word));
    let path = match capture.from.subject() {
        _ if capture.regex.is_some() => return false,
        Some(Subject::Header(name)) => return name.eq_ignore_ascii_case("location"),
        Some(Subject::Path(path)) => path.segments().unwrap_or_else(|| vec![Segment::Wildcard]),
        _ => return false,
    };
    let name = |segment: &Segment| if let Segment::Name(name) = segment { Some(name.clone()) } else { None };
    let Some(names) = path.iter().map(name).collect::<Option<Vec<String>>>() else { return false };
    let wraps = |name: &String| ENVELOPES.contains(&name.as_str()) || split_words(name).iter().all(is_own);
    let is_id = |name: &String| {
        split_words(name).split_last().is_some_and(|(last, whose)| {
            ID_WORDS.split(' ').any(|word| word == last) && whose.iter().all(|word| is_own(word) || word == "full")
        })
    };
    names.split_last().is_none_or(|(last, parents)| parents.iter().all(wraps) && (is_id(last) || wraps(last)))
}

/// Whether `step` adds to the collection that these words name: `POST /things/7/pay` creates no thing.
pub(super) fn is_same_collection(step: &Step, words: &[String]) -> bool {
    let words: Vec<String> = words.iter().flat_map(|word| split_words(word)).map(|word| singular(&word)).collect();
    let own = collection_of(step);
    !own.is_empty() && own.iter().all(|word| words.contains(word))
}

/// The words that name what a write adds to: `thing` for `/things`, `/thing/create` and `/createThing`.
fn collection_of(step: &Step) -> Vec<String> {
    let path = step.request().map(|request| parts::segments(&request.target)).unwrap_or_default();
    let nouns = |segment: &String| -> Vec<String> {
        let words = split_words(segment).into_iter().filter(|word| !Verb::Create.has(word));
        words.map(|word| singular(&word)).collect()
    };
    let literal = path.iter().rev().take(2).take_while(|segment| !segment.contains("${"));
    literal.map(nouns).find(|nouns| !nouns.is_empty()).unwrap_or_default()
}

/// The variables of these steps that name what they created, for the later turns of a conversation.
pub(crate) fn created(project: &Project, earlier: &[String], steps: &[Step]) -> Vec<String> {
    let (mut created, mut seen) = (earlier.to_vec(), Vec::new());
    for step in steps.iter().flat_map(|step| flows::spelt_out(project, step)) {
        for capture in &step.captures {
            let is_result = match step.flow() {
                Some(_) => renamed(capture).is_some_and(|name| created.contains(&name)),
                None => parts::writes(project, &step) && names_the_result(&step, capture),
            };
            // A flow may skip a step whose variable then still holds what an earlier one found.
            let is_in_doubt = step.when.is_some() && seen.contains(&capture.name);
            created.retain(|name| *name != capture.name);
            created.extend((is_result && !is_in_doubt).then(|| capture.name.clone()));
            seen.push(capture.name.clone());
        }
    }
    created
}
