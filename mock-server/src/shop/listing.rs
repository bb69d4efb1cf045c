//! A user's orders, a page at a time.

use hyper::StatusCode;
use hyper::header::{AUTHORIZATION, HOST, HeaderName, LINK};
use serde_json::{Value, json};

use super::Shop;
use super::accounts::ALICE;
use super::input::{Call, Fields};
use super::order::{MAX_NOTE_CHARS, Order, Status};
use crate::bugs::{Bug, CRASH};
use crate::reply::{Refusal, Reply};

const MAX_PAGE: u32 = 10_000;
const MAX_PAGE_SIZE: u32 = 50;
const DEFAULT_PAGE_SIZE: u32 = 10;

impl Shop {
    pub(crate) fn list(&self, call: &Call) -> Result<Reply, Refusal> {
        let (reply, next) = self.page(call, || call.query(&["page", "page_size"]))?;
        Ok(next.into_iter().fold(reply, |reply, page| reply.header(LINK, &link_to(call, page))))
    }

    /// The same listing, with its parameters in the body.
    pub(crate) fn list_by_body(&self, call: &Call) -> Result<Reply, Refusal> {
        Ok(self.page(call, || call.json(&["page", "page_size", "status", "note"]))?.0)
    }

    /// One page, and the number of the next if there is one.
    fn page(
        &self,
        call: &Call,
        parameters: impl FnOnce() -> Result<Fields, Refusal>,
    ) -> Result<(Reply, Option<usize>), Refusal> {
        let bugs = self.bugs;
        let anonymous = bugs.has(Bug::AnonymousList) && !call.head.headers.contains_key(AUTHORIZATION);
        let user = if anonymous { ALICE } else { self.caller(call)? };
        let query = parameters()?;
        let (page, size) = self.paging(&query)?;
        let (status, note) = (self.status_filter(&query)?, query.text("note", MAX_NOTE_CHARS)?);

        let mut store = self.store();
        let orders: Vec<&Order> = store
            .newest_first()
            .filter(|order| order.owner == user)
            .filter(|order| status.is_none_or(|status| order.status == status))
            .filter(|order| note.is_none_or(|note| order.note == note))
            .collect();
        let total = orders.len();
        let skip = ((page - 1) * size).saturating_sub(bugs.has(Bug::RepeatedRow).into());
        let items: Value = orders.iter().skip(skip).take(size).map(|order| order.view(bugs)).collect();
        let pages = if bugs.has(Bug::LastPageUncounted) { total / size } else { total.div_ceil(size) };

        let data = json!({"items": items, "page": page, "page_size": size, "total": total, "total_pages": pages});
        let reply =
            Reply::data(StatusCode::OK, data).header(HeaderName::from_static("x-total-count"), &total.to_string());
        Ok((reply, (page * size < total).then_some(page + 1)))
    }

    fn paging(&self, query: &Fields) -> Result<(usize, usize), Refusal> {
        if self.bugs.has(Bug::PageZeroCrash) && query.get("page").is_some_and(|page| page == 0) {
            return Err(CRASH);
        }
        let largest = if self.bugs.has(Bug::PageSizeOverLimit) { MAX_PAGE } else { MAX_PAGE_SIZE };
        let page = query.integer("page", 1..=MAX_PAGE)?.unwrap_or(1);
        let size = query.integer("page_size", 1..=largest)?.unwrap_or(DEFAULT_PAGE_SIZE);
        Ok((page as usize, size as usize))
    }

    fn status_filter(&self, query: &Fields) -> Result<Option<Status>, Refusal> {
        match query.choice("status", Status::ALL, Status::name) {
            Err(_) if self.bugs.has(Bug::UnknownStatusFilter) => Ok(None),
            Ok(_) if self.bugs.has(Bug::StatusFilterIgnored) => Ok(None),
            status => status,
        }
    }
}

/// The `Link` header that leads to the same listing at another page.
fn link_to(call: &Call, page: usize) -> String {
    let kept = form_urlencoded::parse(call.head.uri.query().unwrap_or_default().as_bytes());
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(kept.filter(|(name, _)| name != "page"))
        .append_pair("page", &page.to_string())
        .finish();
    let host = call.head.headers.get(HOST).and_then(|host| host.to_str().ok());
    let origin = host.map(|host| format!("http://{host}")).unwrap_or_default();
    format!("<{origin}/api/orders?{query}>; rel=\"next\"")
}
