//! The order ids whose answers are fixed. They need no log-in, and no write or seeded bug touches them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hyper::StatusCode;

use crate::incident;
use crate::reply::{Refusal, Reply};

pub(crate) const SLOW: &str = "SLOW";
pub(crate) const SLOW_DELAY: Duration = Duration::from_secs(4);

#[derive(Default)]
pub(crate) struct Samples {
    flaky_calls: AtomicUsize,
}

impl Samples {
    pub(crate) fn answer(&self, id: &str) -> Option<Result<Reply, Refusal>> {
        let incident = match id {
            "SERVER_ERROR" => &incident::NULL_COUPON,
            "DB_DOWN" => &incident::DATABASE_DOWN,
            "FLAKY" if self.flaky_calls.fetch_add(1, Ordering::Relaxed) % 3 < 2 => &incident::UPSTREAM_TIMEOUT,
            _ => return body(id).map(|body| Ok(Reply::fixed(StatusCode::OK, body))),
        };
        Some(Err(Refusal::Broke(incident)))
    }
}

pub(crate) fn is_sample_order(id: &str) -> bool {
    body(id).is_some()
}

fn body(id: &str) -> Option<&'static str> {
    macro_rules! success {
        ($data:literal) => {
            Some(concat!(r#"{"code":200,"message":"success","data":"#, $data, "}"))
        };
    }
    match id {
        "ORDER1001" => success!(r#"{"order_id":"ORDER1001","amount":199.0,"status":"paid","user_id":"USER001"}"#),
        "ORDER1002" => success!(r#"{"order_id":"ORDER1002","amount":-20.0,"status":"unknown","user_id":"USER002"}"#),
        "FLAKY" => success!(r#"{"order_id":"FLAKY","amount":199.0,"status":"paid","user_id":"USER001"}"#),
        _ => None,
    }
}
