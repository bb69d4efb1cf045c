//! The answers that never change.

use std::thread;

use e2e::{Fetch, Fetched, Mock, Sandbox, wait_until};

const NOT_FOUND: &str = r#"{"message":"Order not found"}"#;
const ORDER1001: &str = r#"{"code":200,"message":"success","data":{"order_id":"ORDER1001","amount":199.0,"status":"paid","user_id":"USER001"}}"#;
const ORDER1002: &str = r#"{"code":200,"message":"success","data":{"order_id":"ORDER1002","amount":-20.0,"status":"unknown","user_id":"USER002"}}"#;

pub fn order(mock: &Mock, id: &str) -> Fetch {
    Fetch::new("GET", format!("{}/api/orders/{id}", mock.url()))
}

#[track_caller]
fn assert_answer(answer: &Fetched, status: u16, body: &str) {
    assert_eq!((answer.status, answer.text.as_str()), (status, body));
    assert_eq!(answer.header("content-type"), Some("application/json; charset=utf-8"));
}

#[test]
fn the_fixed_ids_answer_the_same_with_any_credentials_or_none() {
    let mock = Mock::start();
    let token = mock.token("bob");
    for (id, status, body) in [
        ("ORDER1001", 200, ORDER1001),
        ("ORDER%31001?unused=1", 200, ORDER1001),
        ("ORDER1002", 200, ORDER1002),
        ("NOT_FOUND", 404, NOT_FOUND),
        ("order1001", 404, NOT_FOUND),
        ("..%2FORDER1001", 404, NOT_FOUND),
        ("%FF", 404, NOT_FOUND),
        ("SERVER_ERROR", 500, r#"{"message":"Internal Server Error"}"#),
    ] {
        for fetch in [order(&mock, id), order(&mock, id).bearer(&token), order(&mock, id).bearer("forged")] {
            assert_answer(&fetch.send(), status, body);
        }
    }
}

#[test]
fn no_write_changes_a_fixed_order() {
    let mock = Mock::start();
    for (method, action) in [("DELETE", ""), ("PATCH", ""), ("POST", "/refund"), ("POST", "/cancel")] {
        let write = Fetch::new(method, format!("{}/api/orders/ORDER1001{action}", mock.url()));
        assert_eq!(write.bearer(&mock.token("alice")).send().status, 403);
    }
    assert_answer(&order(&mock, "ORDER1001").send(), 200, ORDER1001);
}

#[test]
fn any_other_route_is_not_found() {
    let mock = Mock::start();
    for (method, path) in [
        ("GET", "/"),
        ("GET", "/health"),
        ("GET", "/api/orders/"),
        ("GET", "/api/orders/ORDER1001/"),
        ("GET", "/api/orders/ORDER1001/pay"),
        ("POST", "/api/orders/ORDER1001"),
    ] {
        let answer = Fetch::new(method, format!("{}{path}", mock.url())).send();
        assert_answer(&answer, 404, r#"{"message":"API not found"}"#);
    }
}

#[test]
fn the_slow_order_holds_up_nobody_else() {
    let overtakes = |_| {
        let sandbox = Sandbox::new();
        let mock = Mock::builder().log_file(sandbox.path("app.log")).start();
        let slow = order(&mock, "SLOW");
        let slow = thread::spawn(|| slow.send());
        wait_until("the slow request arrives", || sandbox.read("app.log").contains("Slow query"));
        assert_answer(&order(&mock, "ORDER1001").send(), 200, ORDER1001);
        assert_answer(&slow.join().unwrap(), 404, NOT_FOUND);
        let log = sandbox.read("app.log");
        log.find("ORDER1001 200").unwrap() < log.find("SLOW 404").unwrap()
    };
    // A busy machine can miss the mock's four seconds once. A mock that held others up would never be overtaken.
    assert!((0..5).any(overtakes));
}

#[test]
fn the_flaky_order_answers_every_third_request() {
    let mock = Mock::start();
    let statuses: Vec<u16> = (0..6).map(|_| order(&mock, "FLAKY").send().status).collect();
    assert_eq!(statuses, [500, 500, 200, 500, 500, 200]);
}
