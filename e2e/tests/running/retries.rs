//! What is sent again, and what never is.

use std::time::Duration;

use e2e::{Reply, Server, json};

use crate::support::{case, ok, project, run_steps, step};

const READ: &str = "  - request: GET /a\n    expect:\n      - $.ok == true\n";

fn busy(status: u16) -> Reply {
    Reply::status(status).header("Retry-After", 0)
}

#[test]
fn two_500s_and_then_a_good_answer_is_a_flaky_pass() {
    let server = Server::replies([busy(500), busy(500), ok()]);
    let run = run_steps(&project(server.url(), ""), READ);
    assert_eq!(case(run.assert_code(0))["flaky"], true);
    let statuses: Vec<_> =
        step(&run, 0)["attempts"].as_array().unwrap().iter().map(|a| a["http_status"].clone()).collect();
    assert_eq!(statuses, [500, 500, 200]);
}

#[test]
fn fail_on_flaky_turns_that_pass_into_a_failure() {
    let server = Server::replies([busy(429), ok()]);
    let sandbox = project(server.url(), "");
    sandbox.write("a.yaml", format!("name: a\nsteps:\n{READ}"));
    sandbox.run(["test", "a.yaml", "--fail-on-flaky"]).assert_code(1);
}

#[test]
fn only_a_passing_fault_that_the_step_does_not_expect_is_retried() {
    for (status, steps, attempts) in [
        (503, READ, 3),
        (404, READ, 1),
        (501, READ, 1),
        (503, "  - request: GET /a\n    http_status: 503\n", 1),
        (503, "  - request: GET /a\n    http_status: 200\n", 3),
        (404, "  - request: GET /a\n    retry_on: [404]\n    http_status: 200\n", 3),
    ] {
        let server = Server::replies([busy(status)]);
        let run = run_steps(&project(server.url(), ""), steps);
        assert_eq!(step(&run, 0)["attempts"].as_array().unwrap().len(), attempts, "{run}");
    }
}

#[test]
fn a_write_is_sent_once_unless_it_has_a_key_or_is_listed_as_safe() {
    let sent = |path: &str, key: &str| {
        let server = Server::replies([busy(503), ok()]);
        let sandbox = project(server.url(), "writes = true");
        sandbox.write("test-agent.toml", format!("safe = [\"POST /search\"]\n{}", sandbox.read("test-agent.toml")));
        run_steps(&sandbox, &format!("  - request: POST {path}\n{key}    http_status: 200\n"));
        server.requests()
    };
    assert_eq!(sent("/a", "").len(), 1);
    assert_eq!(sent("/a", "    retry_on: [503]\n").len(), 1);
    assert_eq!(sent("/search", "").len(), 2);
    let keyed = sent("/a", "    idempotency_key: true\n");
    assert_eq!(keyed[0].header("idempotency-key").unwrap(), keyed[1].header("idempotency-key").unwrap());
}

#[test]
fn a_get_whose_path_says_that_it_changes_data_is_sent_once_by_retries_and_diagnosis() {
    for (path, is_repeated) in [("/user/delete/7", false), ("/user/7", true)] {
        let server = Server::replies([busy(500)]);
        run_steps(&project(server.url(), ""), &format!("  - request: GET {path}\n")).assert_code(3);
        assert_eq!(server.requests().len() > 1, is_repeated, "{path}");
    }
}

#[test]
fn each_step_and_round_gets_a_key_of_its_own_unless_one_is_written() {
    let keys = |key: &str| {
        let server = Server::replies([ok()]);
        let step = format!("  - request: POST /a\n    idempotency_key: {key}\n    repeat: 2\n    http_status: 200\n");
        run_steps(&project(server.url(), "writes = true"), &step.repeat(2)).assert_code(0);
        let sent = server.requests().into_iter().map(|request| request.header("idempotency-key").unwrap().to_owned());
        sent.collect::<std::collections::HashSet<_>>().len()
    };
    assert_eq!([keys("true"), keys("pay-${unique}")], [4, 1]);
}

#[test]
fn a_write_that_timed_out_may_have_happened() {
    let server = Server::replies([ok().delay(Duration::from_secs(30))]);
    let run = run_steps(&project(server.url(), "writes = true"), "  - request: POST /a\n    timeout: 1s\n");
    run.assert_code(3).assert_stdout_has("may have happened");
    assert_eq!((&step(&run, 0)["error"]["retryable"], server.requests().len()), (&json!(false), 1));
}

#[test]
fn each_call_carries_its_own_trace_id_and_keeps_the_servers() {
    let server = Server::replies([ok().header("X-Trace-Id", "server-side-id")]);
    let run = run_steps(&project(server.url(), ""), &READ.repeat(2));
    let requests = server.requests();
    let id = requests[0].header("x-request-id").unwrap();
    let traceparent = regex::Regex::new(&format!("^00-{id}-[0-9a-f]{{16}}-01$")).unwrap();
    assert!(traceparent.is_match(requests[0].header("traceparent").unwrap()));
    assert_ne!(requests[1].header("x-request-id"), Some(id));
    assert_eq!(step(&run, 0)["trace_ids"], json!([id, "server-side-id"]));
}
