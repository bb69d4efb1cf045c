//! Reading a list to its last page.

use std::collections::HashSet;
use std::time::Duration;

use bytes::Bytes;
use serde_json::{Map, Value, json};
use url::Url;

use super::call::{Call, Sender};
use super::context::Context;
use super::exchange::Exchange;
use super::judge::Judge;
use super::next_page::{has_total, linked_page, promise_of_more, sign_of_more};
use super::page_marker::Marker;
use super::target::{admit, follow, point_at};
use super::variables::CaseState;
use crate::case::{MarkerPlace, NextPage, Paginate, Step};
use crate::check::{Observation, Subject};
use crate::outcome::{ErrorKind, StepError};
use crate::template::as_text;
use crate::tools::http::{BODY_LIMIT, Outgoing};

#[derive(Default)]
struct Gathered {
    pages: Vec<Value>,
    items: Vec<Value>,
    bytes: usize,
    duration: Duration,
    visited: HashSet<(Url, Option<Bytes>)>,
}

/// One exchange for all the pages, or that of the page where it went wrong.
pub(super) async fn paginate(
    sender: Sender<'_>,
    paginate: &Paginate,
    first: &Call,
    step: &Step,
    state: &mut CaseState,
    locals: &Map<String, Value>,
) -> Exchange {
    let context = sender.context;
    let (mut call, mut gathered) = (first.clone(), Gathered::default());
    let (mut earlier, mut sent) = (None, None);
    loop {
        let mut exchange = sender.call(&call, step, state, locals).await.after(earlier);
        sent = sent.or_else(|| exchange.sent.clone());
        let Ok(observation) = &exchange.result else { return exchange };
        let judge =
            Judge::new(context, &exchange, observation, state.lookup(context.project(), context.redactor(), locals));
        if !judge.is_success() {
            // A step may expect its first page to be refused. A later one that is leaves the list unfinished.
            if !gathered.pages.is_empty() {
                exchange.result = Err(judge.failure());
            }
            return exchange;
        }
        let (rules, _) = judge.rules();
        if rules.iter().any(|rule| rule.passed == Some(false)) {
            return exchange;
        }
        let mut page = call.draft.outgoing.clone();
        // A body goes where it went before, since a redirect may have dropped it.
        if let (Some(landed), MarkerPlace::Query) = (&exchange.landed, paginate.place) {
            point_at(context, &mut page, landed.url.clone());
        }
        let read = |subject: &Subject| judge.read(subject);
        match turn_page(context, paginate, observation, &page, &read, &mut gathered) {
            Ok(Some(next)) => call.draft.outgoing = next,
            Ok(None) => {
                let result = Ok(gathered.observation(observation));
                return Exchange { sent, result, checks: rules, gathered: true, ..exchange };
            }
            Err(error) => return Exchange { result: Err(error), ..exchange },
        }
        // The next link comes from the server, and may lead anywhere on the services.
        match admit(context, &call.draft.outgoing, state.writes_permitted) {
            Ok(write) => call.write = write,
            Err(error) => return Exchange { result: Err(error), ..exchange },
        }
        earlier = Some(exchange);
    }
}

/// Takes in a page, and gives the request for the next.
fn turn_page(
    context: &Context,
    paginate: &Paginate,
    observation: &Observation,
    page: &Outgoing,
    read: &dyn Fn(&Subject) -> Result<Option<Value>, StepError>,
    gathered: &mut Gathered,
) -> Result<Option<Outgoing>, StepError> {
    let number = gathered.pages.len() + 1;
    let fault = |key, n: usize| context.fault(ErrorKind::Pagination, key, &[("n", &n), ("path", &paginate.items)]);
    let body = observation.json.as_ref().map_err(|detail| context.unreadable_body(&detail.to_string()))?;
    let items: Vec<Value> = match paginate.items.select(body).as_slice() {
        [Value::Array(items)] => items.clone(),
        [Value::Null] => Vec::new(),
        selected if !paginate.items.is_singular() => selected.iter().copied().cloned().collect(),
        _ => return Err(fault("no_items", number)),
    };
    let count = items.len();
    let counts_up = matches!(paginate.next, NextPage::Page(_) | NextPage::Offset(_));
    // The empty page that ends a count is not one of the list's pages. Nor is the last one again, with which
    // some services answer any page beyond it.
    let is_beyond = || gathered.items.ends_with(&items) && has_total(observation, gathered.items.len());
    if counts_up && number > 1 && (count == 0 || is_beyond()) {
        return Ok(None);
    }
    if number > paginate.max {
        return Err(fault("too_many_pages", paginate.max));
    }
    if let NextPage::Page(name) | NextPage::Offset(name) = &paginate.next
        && gathered.pages.last() == Some(body)
    {
        return Err(context.fault(ErrorKind::Pagination, "page_ignored", &[("n", &(number - 1)), ("name", name)]));
    }
    gathered.bytes += observation.bytes.len();
    if gathered.bytes > BODY_LIMIT {
        return Err(context.fault(ErrorKind::BodyTooLarge, "too_large", &[("mib", &(BODY_LIMIT >> 20))]));
    }
    gathered.duration += observation.duration;
    gathered.pages.push(body.clone());
    gathered.items.extend(items);
    gathered.visited.insert(address(page));

    match next_request(context, paginate, observation, page, read, count)? {
        Some(next) if gathered.visited.contains(&address(&next)) => Err(fault("page_repeats", number)),
        Some(_) if !counts_up && number == paginate.max => Err(fault("too_many_pages", paginate.max)),
        None => refuse_early_end(context, paginate, observation, read, [number, count]).map(|()| None),
        next => Ok(next),
    }
}

/// A list of one page may lack the field for the next. So does every list when `next` is misspelt, and checks on its
/// first page alone would pass. Page `number` held `count` items.
fn refuse_early_end(
    context: &Context,
    paginate: &Paginate,
    observation: &Observation,
    read: &dyn Fn(&Subject) -> Result<Option<Value>, StepError>,
    [number, count]: [usize; 2],
) -> Result<(), StepError> {
    let (NextPage::Url(next) | NextPage::Cursor { from: next, .. }) = &paginate.next else { return Ok(()) };
    let (key, sign) = if number == 1 && read(next)?.is_none() {
        ("more_pages", sign_of_more(observation, count))
    } else {
        ("no_way_on", promise_of_more(observation))
    };
    let fault = |sign| context.fault(ErrorKind::Pagination, key, &[("n", &number), ("next", next), ("sign", &sign)]);
    sign.map(fault).map_or(Ok(()), Err)
}

/// The request for the page after `page`, which held `count` items.
fn next_request(
    context: &Context,
    paginate: &Paginate,
    observation: &Observation,
    page: &Outgoing,
    read: &dyn Fn(&Subject) -> Result<Option<Value>, StepError>,
    count: usize,
) -> Result<Option<Outgoing>, StepError> {
    let given = |subject: &Subject| {
        Ok(read(subject)?.filter(|value| !matches!(value, Value::Null | Value::Bool(false)) && value != ""))
    };
    let linked = |link: &str| {
        let mut next = page.clone();
        point_at(context, &mut next, follow(context, &page.url, link)?);
        Ok(next)
    };
    let with = |name: &str, value: Value| {
        let next = Marker { place: paginate.place, name }.set(page, value);
        next.ok_or_else(|| context.fault(ErrorKind::Pagination, "no_page_field", &[("name", &name)]))
    };
    let advanced = |name: &str, start: usize, by: usize| {
        let now = Marker { place: paginate.place, name }.read(page);
        let next = now.clone().and_then(|now| as_text(now).parse().ok()).unwrap_or(start).saturating_add(by);
        let next = if now.is_some_and(|now| now.is_string()) { next.to_string().into() } else { next.into() };
        (count > 0).then(|| with(name, next))
    };
    let next = match &paginate.next {
        NextPage::Url(Subject::Header(name)) if name.eq_ignore_ascii_case("link") => {
            linked_page(observation).map(linked)
        }
        NextPage::Url(subject) => given(subject)?.map(|link| linked(&as_text(link))),
        NextPage::Cursor { from, param } => given(from)?.map(|cursor| with(param, cursor)),
        NextPage::Page(name) => advanced(name, 1, 1),
        NextPage::Offset(name) => advanced(name, 0, count),
    };
    next.transpose()
}

/// What tells one page's request from another's.
fn address(request: &Outgoing) -> (Url, Option<Bytes>) {
    (request.url.clone(), request.payload.as_ref().map(|payload| payload.bytes.clone()))
}

impl Gathered {
    fn observation(self, last: &Observation) -> Observation {
        let body = json!({"pages": self.pages, "items": self.items});
        let text = body.to_string();
        let (status, headers) = (last.status, last.headers.clone());
        Observation { status, headers, duration: self.duration, bytes: text.clone().into(), text, json: Ok(body) }
    }
}

/// Whether a recorded body has the form that we give the pages of a step.
pub(crate) fn is_gathered(body: &Value) -> bool {
    body.as_object().is_some_and(|body| body.keys().eq(["pages", "items"]) && body.values().all(Value::is_array))
}
