//! Whether a recorded request would change something that the recording did not create.

use super::Answer;
use super::noise::WORDS;
use super::slots::{looks_like_id, path_nouns};
use crate::case::{Body, Request};
use crate::check::Suspicion;
use crate::import::source::Call;
use crate::words::{singular, split_words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Reads,
    LogsIn,
    /// A POST that may make something new.
    Adds,
    Changes,
}

/// An id in a request, or a name that an earlier response gave.
pub(super) struct Mention {
    pub in_path: bool,
    pub is_id: bool,
    /// It is of the kind that the path is about, as `orderId` is in `/order/cancel`, and `skuId` is not.
    pub is_subject: bool,
    pub is_created: bool,
}

impl Effect {
    pub(super) fn of(call: &Call) -> Self {
        let Some(request) = call.step.request() else { return Self::Reads };
        let words = last_words(request);
        let has = |list: &[String]| words.iter().any(|word| list.contains(word));
        let graphql = match &request.body {
            Some(Body::Json(body)) => body.get("query").and_then(|query| query.as_str()).map(str::trim_start),
            _ => None,
        };
        let is_query = graphql.is_some_and(|text| {
            text.contains('{') && (text.starts_with("query") || text.starts_with('{')) && !text.contains("mutation")
        });
        match request.method.as_str() {
            // `GET /user/delete?id=3` deletes, and `GET /update-history` does not.
            _ if call.is_read()
                && !words.first().is_some_and(|verb| words.len() == 1 && WORDS.changing.contains(verb)) =>
            {
                let names_id = request.query.keys().any(|name| crate::words::is_id_name(name));
                if has(&WORDS.changing) && !has(&WORDS.reading) && names_id { Self::Changes } else { Self::Reads }
            }
            _ if has(&WORDS.changing) => Self::Changes,
            "POST" if call.is_login() => Self::LogsIn,
            "POST" if is_query || has(&WORDS.reading) => Self::Reads,
            "POST" => Self::Adds,
            _ => Self::Changes,
        }
    }
}

/// Those of the last segment that is no id.
fn last_words(request: &Request) -> Vec<String> {
    let last = request.path().rsplit('/').find(|segment| !segment.is_empty() && !looks_like_id(segment));
    split_words(last.unwrap_or_default())
}

/// Whether a POST made what its answer shows. `POST /user/current` may well answer with an id, and makes nothing.
pub(super) fn has_created(request: &Request, answer: &Answer) -> bool {
    let words = last_words(request);
    let is_collection =
        words.last().is_some_and(|last| singular(last) != *last) || path_nouns(request.path()).len() == 1;
    let says_so = words.iter().any(|word| WORDS.creating.contains(word)) || (is_collection && request.body.is_some());
    let has_worked = (200..300).contains(&answer.status) && answer.json.as_ref().and_then(Suspicion::of).is_none();
    has_worked && (answer.status == 201 || says_so)
}

/// The last id of the path says what a write is about. Without one, the ids among its fields do.
pub(super) fn changes_what_was_there(effect: Effect, mentions: &[Mention], answer: Option<&Answer>) -> bool {
    let in_path = mentions.iter().rfind(|mention| mention.in_path);
    let mut subjects = mentions.iter().filter(|mention| !mention.in_path && mention.is_subject);
    match (effect, in_path) {
        (Effect::Reads | Effect::LogsIn, _) => false,
        (_, Some(mention)) => !mention.is_created,
        (Effect::Adds, None) => {
            answer.is_none_or(|answer| answer.status != 201) && subjects.any(|mention| !mention.is_created)
        }
        (Effect::Changes, None) => subjects.clone().next().is_none() || subjects.any(|mention| !mention.is_created),
    }
}
