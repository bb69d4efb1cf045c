//! Which operation a method and a path name.

use std::borrow::Cow;

use hyper::Method;
use percent_encoding::percent_decode_str;

use crate::reply::Refusal;

pub(crate) enum Route<'a> {
    OpenApi,
    Login,
    Catalog,
    List,
    ListByBody,
    PartnerQuery,
    Create,
    Detail(Cow<'a, str>),
    Change(Cow<'a, str>, Change),
}

/// What can be done to an existing order.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Change {
    Update,
    Pay,
    Cancel,
    Refund,
    Delete,
}

impl<'a> Route<'a> {
    pub(crate) fn of(method: &Method, path: &'a str) -> Result<Self, Refusal> {
        if let Some(rest) = path.strip_prefix("/api/orders/") {
            return Self::of_order(method, rest).ok_or(Refusal::NoSuchRoute);
        }
        match (method, path) {
            (&Method::GET, "/openapi.json") => Ok(Self::OpenApi),
            (&Method::POST, "/api/login") => Ok(Self::Login),
            (&Method::GET, "/api/catalog") => Ok(Self::Catalog),
            (&Method::GET, "/api/orders") => Ok(Self::List),
            (&Method::POST, "/api/orders") => Ok(Self::Create),
            (_, "/api/login") => Err(Refusal::WrongMethod { allow: "POST" }),
            (_, "/api/catalog") => Err(Refusal::WrongMethod { allow: "GET" }),
            (_, "/api/orders") => Err(Refusal::WrongMethod { allow: "GET, POST" }),
            _ => Err(Refusal::NoSuchRoute),
        }
    }

    fn of_order(method: &Method, rest: &'a str) -> Option<Self> {
        let (id, action) = rest.split_once('/').map_or((rest, None), |(id, action)| (id, Some(action)));
        let id = (!id.is_empty()).then(|| percent_decode_str(id).decode_utf8_lossy())?;
        let change = match (method, action) {
            (&Method::GET, None) => return Some(Self::Detail(id)),
            (&Method::PATCH, None) => Change::Update,
            (&Method::DELETE, None) => Change::Delete,
            (&Method::POST, Some("pay")) => Change::Pay,
            (&Method::POST, Some("cancel")) => Change::Cancel,
            (&Method::POST, Some("refund")) => Change::Refund,
            _ => return None,
        };
        Some(Self::Change(id, change))
    }
}
