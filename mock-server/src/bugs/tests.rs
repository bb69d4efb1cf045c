//! Each seeded bug changes something that a client can see.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::Request;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use crate::app::App;
use crate::{Options, seeded_bugs};

/// One question to the API. It gives whether the answer was right.
type Probe = fn(&mut Client) -> bool;

const PROBES: &[(&str, Probe)] = &[
    ("quantity-over-limit", |c| c.create(json!({"sku": "TEA", "quantity": 100})).0 == 400),
    ("quantity-at-limit", |c| c.create(json!({"sku": "TEA", "quantity": 99})).0 == 201),
    ("quantity-zero", |c| c.create(json!({"sku": "TEA", "quantity": 0})).0 == 400),
    ("quantity-optional", |c| c.create(json!({"sku": "TEA"})).0 == 400),
    ("quantity-type-crash", |c| c.create(json!({"sku": "TEA", "quantity": "2"})).0 == 400),
    ("unknown-sku-crash", |c| c.create(json!({"sku": "CAKE", "quantity": 1})).0 == 400),
    ("long-note", |c| c.create(json!({"sku": "TEA", "quantity": 1, "note": "x".repeat(201)})).0 == 400),
    ("create-answers-200", |c| c.buy("TEA", 1).0 == 201),
    ("amount-as-text", |c| c.buy("TEA", 1).1["amount"].is_number()),
    ("no-created-at", |c| c.buy("TEA", 1).1["created_at"].is_string()),
    ("status-misspelt", |c| c.after(&["cancel"]).1["status"] == "cancelled"),
    ("cancel-unknown-crash", |c| c.post("/api/orders/NOPE/cancel").0 == 404),
    ("page-size-over-limit", |c| c.get("/api/orders?page_size=51").0 == 400),
    ("page-zero-crash", |c| c.get("/api/orders?page=0").0 == 400),
    ("unknown-status-filter", |c| c.get("/api/orders?status=lost").0 == 400),
    ("anonymous-list", |c| c.with_token(None).get("/api/orders").0 == 401),
    ("forged-token", |c| c.with_token(Some("forged")).get("/api/orders").0 == 401),
    ("wrong-password", |c| c.send("POST /api/login", json!({"user": "bob", "password": "guess"})).0 == 401),
    ("expired-token", |c| c.log_in("alice", 1).wait(1100).get("/api/orders").0 == 401),
    ("discount-rounds-down", |c| {
        c.create(json!({"sku": "COFFEE", "quantity": 1, "coupon": "SAVE10"})).1["amount"] == 29.12
    }),
    ("float-amount", |c| c.buy("TEA", 3).1["amount"] == 59.7),
    ("free-shipping-edge", |c| c.buy("MUG", 2).1["free_shipping"] == true),
    ("note-mangled", |c| c.create(json!({"sku": "TEA", "quantity": 1, "note": "加急"})).1["note"] == "加急"),
    ("idempotency-ignored", |c| {
        c.idempotency_key = Some("once");
        c.buy("TEA", 1).1["order_id"] == c.buy("TEA", 1).1["order_id"]
    }),
    ("stale-amount", |c| {
        let order = c.new_order();
        c.send(&format!("PATCH {order}"), json!({"quantity": 2})).1["amount"] == 39.8
    }),
    ("pay-twice", |c| c.after(&["pay", "pay"]).0 == 409),
    ("pay-cancelled", |c| c.after(&["cancel", "pay"]).0 == 409),
    ("payment-stuck", |c| {
        let order = c.new_order();
        c.post(&format!("{order}/pay"));
        c.wait(300).get(&order).1["status"] == "paid"
    }),
    ("cancel-paid", |c| c.post("/api/orders/ORDER500001/cancel").0 == 409),
    ("refund-unpaid", |c| c.after(&["refund"]).0 == 409),
    ("refund-too-much", |c| c.send("POST /api/orders/ORDER500001/refund", json!({"amount": 39.81})).0 == 409),
    ("delete-keeps-order", |c| {
        c.send("DELETE /api/orders/ORDER500001", Value::Null);
        c.get("/api/orders/ORDER500001").0 == 404
    }),
    ("read-others-order", |c| c.log_in("bob", 600).get("/api/orders/ORDER500001").0 == 403),
    ("cancel-others-order", |c| {
        let order = c.new_order();
        c.log_in("bob", 600).post(&format!("{order}/cancel")).0 == 403
    }),
    ("repeated-row", |c| {
        c.new_order();
        c.get("/api/orders?page_size=1&page=2").1["items"][0]["order_id"] == "ORDER500001"
    }),
    ("last-page-uncounted", |c| c.get("/api/orders").1["total_pages"] == 1),
    ("status-filter-ignored", |c| c.get("/api/orders?status=cancelled").1["total"] == 0),
];

#[test]
fn every_bug_fails_a_probe_that_the_healthy_mock_passes() {
    assert!(seeded_bugs().map(|bug| bug.name).eq(PROBES.iter().map(|(name, _)| *name)), "one probe for each bug");
    for (name, probe) in PROBES {
        assert!(probe(&mut Client::new(&[])), "the healthy mock fails the probe for {name}");
        assert!(!probe(&mut Client::new(&[name])), "{name} changes nothing");
    }
}

#[test]
fn no_bug_touches_the_fixed_answers() {
    let all: Vec<&str> = seeded_bugs().map(|bug| bug.name).collect();
    let (healthy, broken) = (Client::new(&[]), Client::new(&all));
    for id in ["ORDER1001", "ORDER1002", "NOT_FOUND", "SERVER_ERROR"] {
        assert_eq!(broken.get(&format!("/api/orders/{id}")), healthy.get(&format!("/api/orders/{id}")));
    }
}

/// The status, and the `data` of the body.
type Answer = (u16, Value);

struct Client {
    app: App,
    runtime: Runtime,
    token: Option<String>,
    idempotency_key: Option<&'static str>,
}

impl Client {
    fn new(bugs: &[&str]) -> Self {
        let options = Options { bugs: bugs.iter().map(ToString::to_string).collect(), ..Options::default() };
        let runtime = Builder::new_current_thread().build().unwrap();
        let mut client = Self { app: App::new(&options).unwrap(), runtime, token: None, idempotency_key: None };
        client.log_in("alice", 600);
        client
    }

    fn send(&self, line: &str, body: Value) -> Answer {
        let (method, target) = line.split_once(' ').unwrap();
        let mut request = Request::builder().method(method).uri(target);
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        if let Some(key) = self.idempotency_key {
            request = request.header("idempotency-key", key);
        }
        let body = if body.is_null() { Bytes::new() } else { body.to_string().into() };
        let response = self.runtime.block_on(self.app.handle(request.body(Full::new(body)).unwrap(), None));
        let status = response.status().as_u16();
        let body = self.runtime.block_on(response.collect()).unwrap().to_bytes();
        (status, serde_json::from_slice::<Value>(&body).unwrap_or_default()["data"].clone())
    }

    fn get(&self, target: &str) -> Answer {
        self.send(&format!("GET {target}"), Value::Null)
    }

    fn post(&self, target: &str) -> Answer {
        self.send(&format!("POST {target}"), Value::Null)
    }

    fn log_in(&mut self, user: &str, ttl_seconds: u32) -> &Self {
        let body = json!({"user": user, "password": format!("{user}-password"), "ttl_seconds": ttl_seconds});
        let (_, data) = self.send("POST /api/login", body);
        self.with_token(data["token"].as_str())
    }

    fn with_token(&mut self, token: Option<&str>) -> &Self {
        self.token = token.map(str::to_owned);
        self
    }

    fn wait(&self, milliseconds: u64) -> &Self {
        std::thread::sleep(Duration::from_millis(milliseconds));
        self
    }

    fn create(&self, body: Value) -> Answer {
        self.send("POST /api/orders", body)
    }

    fn buy(&self, sku: &str, quantity: u32) -> Answer {
        self.create(json!({"sku": sku, "quantity": quantity}))
    }

    /// The path of a new order.
    fn new_order(&self) -> String {
        format!("/api/orders/{}", self.buy("TEA", 1).1["order_id"].as_str().unwrap())
    }

    /// The answer to the last of these actions on a new order.
    fn after(&self, actions: &[&str]) -> Answer {
        let order = self.new_order();
        actions.iter().map(|action| self.post(&format!("{order}/{action}"))).collect::<Vec<_>>().pop().unwrap()
    }
}
