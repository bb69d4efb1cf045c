//! Trace ids and the log file.

use std::thread;

use e2e::{Mock, Sandbox, Value};

use crate::fixed::order;

const TRACE_ID: &str = "0af7651916cd43dd8448eb211c80319c";

fn entries(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.read("logs/app.log").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_callers_trace_and_request_id_come_back_and_are_logged() {
    let sandbox = Sandbox::new();
    let mock = Mock::builder().log_file(sandbox.path("logs/app.log")).start();
    let parent = format!("00-{TRACE_ID}-b7ad6b7169203331-01");
    let answer = order(&mock, "ORDER1001").header("traceparent", &parent).header("X-Request-Id", "r\"1").send();
    let child = answer.header("traceparent").unwrap();
    assert!(child.starts_with(&format!("00-{TRACE_ID}-")) && child != parent, "{child}");
    assert_eq!(answer.header("x-request-id"), Some("r\"1"));
    let entry = &entries(&sandbox)[0];
    assert!(entry["trace_id"] == TRACE_ID && entry["request_id"] == "r\"1" && entry["status"] == 200, "{entry}");
}

#[test]
fn a_malformed_traceparent_starts_a_new_trace() {
    let mock = Mock::start();
    let well_formed = regex::Regex::new("^00-([0-9a-f]{32})-[0-9a-f]{16}-01$").unwrap();
    for id in ["", "nonsense", &TRACE_ID.to_uppercase(), &"0".repeat(32)] {
        let answer = order(&mock, "NOT_FOUND").header("traceparent", format!("00-{id}-b7ad6b7169203331-01")).send();
        let fresh = &well_formed.captures(answer.header("traceparent").unwrap()).unwrap()[1];
        assert_ne!(fresh, id.to_lowercase());
        assert_eq!(answer.header("x-request-id"), Some(fresh));
    }
}

#[test]
fn concurrent_failures_each_log_their_own_cause_before_they_answer() {
    let sandbox = Sandbox::new();
    let mock = Mock::builder().log_file(sandbox.path("logs/app.log")).start();
    let causes = [("SERVER_ERROR", "NullPointerException"), ("DB_DOWN", "Connection refused")].repeat(4);
    let calls = causes.iter().map(|(id, _)| order(&mock, id)).map(|fetch| thread::spawn(|| fetch.send()));
    let answers: Vec<_> = calls.collect::<Vec<_>>().into_iter().map(|call| call.join().unwrap()).collect();
    let log = entries(&sandbox);
    for (answer, (_, cause)) in answers.iter().zip(causes) {
        let own: Vec<_> = log.iter().filter(|it| it["trace_id"].as_str() == answer.header("x-request-id")).collect();
        assert!(own.len() == 2 && own[0]["level"] == "ERROR" && own[1]["status"] == 500, "{own:?}");
        assert!(own[0]["stack_trace"].as_str().unwrap().contains(cause));
    }
}
