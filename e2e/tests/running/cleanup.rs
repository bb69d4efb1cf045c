//! Clean-up runs, in reverse, for what the run may have made and for nothing else.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use e2e::{Reply, Server, json, wait_until};

use crate::support::{Store, case, project, run_steps};

const MAKE: &str = "  - request: POST /things\n    json: {name: NAME}\n    capture: {id: $.id}\n    \
                    cleanup: DELETE /things/${id}\n";

fn make(name: &str) -> String {
    MAKE.replace("NAME", name)
}

fn deletions(server: &Server) -> Vec<String> {
    server.lines().into_iter().filter_map(|line| line.strip_prefix("DELETE /things/").map(str::to_owned)).collect()
}

#[test]
fn it_runs_in_reverse_after_a_failure_and_for_each_round_of_a_loop() {
    let store = Store::default();
    let server = store.serve(|_| None);
    let steps =
        make("a") + &make("'b${index}'") + "    repeat: 2\n  - request: GET /things/${id}\n    http_status: 418\n";
    run_steps(&project(server.url(), "writes = true"), &steps).assert_code(1);
    assert_eq!(deletions(&server), ["id-b2", "id-b1", "id-a"]);
    assert!(store.ids().is_empty());
}

#[test]
fn a_refusal_counts_as_done_only_where_a_step_had_made_the_same_request() {
    let delete = "  - request: DELETE /things/a\n    http_status: 200\n";
    let trials =
        [(delete.to_owned(), 0), (delete.replace("/a", "/b"), 3), (format!("{delete}  - request: PUT /things/a\n"), 3)];
    for (later, code) in trials {
        let allowed = vec![Reply::status(200); 1 + later.matches("request").count()];
        let server = Server::replies(allowed.into_iter().chain([Reply::status(403)]));
        let steps = format!("  - request: PUT /things/a\n    cleanup: DELETE /things/a\n{later}");
        run_steps(&project(server.url(), "writes = true"), &steps).assert_code(code);
    }
}

#[test]
fn a_rejected_create_cleans_up_nothing() {
    let store = Store::default();
    let server = store.serve(|_| None);
    let sandbox = project(server.url(), "writes = true");
    let create = "  - request: POST /things\n    json: {name: theirs}\n";
    run_steps(&sandbox, create);
    run_steps(&sandbox, &format!("{create}    cleanup: DELETE /things/id-theirs\n")).assert_code(3);
    assert_eq!(store.ids(), ["id-theirs"]);
}

#[test]
fn a_create_that_should_be_refused_is_cleaned_up_only_if_it_was_not() {
    let store = Store::default();
    let server = store.serve(|request| request.text().contains("bad").then(|| Reply::status(400)));
    let sandbox = project(server.url(), "writes = true");
    run_steps(&sandbox, &(make("bad") + "    http_status: 400\n")).assert_code(0);
    run_steps(&sandbox, &(make("accepted") + "    http_status: 400\n")).assert_code(1);
    assert_eq!(deletions(&server), ["id-accepted"]);
}

#[test]
fn a_create_that_may_have_happened_is_cleaned_up_or_listed() {
    let server = Server::start(|request| Reply::status(if request.method == "POST" { 502 } else { 404 }));
    let sandbox = project(server.url(), "writes = true\n[vars]\nid = \"precious\"");
    let run = run_steps(&sandbox, "  - request: POST /things\n    cleanup: DELETE /things/known\n");
    assert_eq!(case(run.assert_code(3))["left_behind"], json!([]));
    let run = run_steps(&sandbox, &make("a"));
    assert!(case(run.assert_code(3))["left_behind"][0].as_str().unwrap().contains("may have taken effect"), "{run}");
    assert_eq!(deletions(&server), ["known"]);
}

#[test]
fn one_that_fails_is_an_error_is_listed_and_does_not_stop_the_others() {
    let store = Store::default();
    let server = store.serve(|request| (request.line() == "DELETE /things/id-b").then(|| Reply::status(500)));
    let run = run_steps(&project(server.url(), "writes = true"), &(make("a") + &make("b") + "    http_status: 201\n"));
    assert!(case(run.assert_code(3))["left_behind"][0].as_str().unwrap().starts_with("DELETE /things/id-b"), "{run}");
    assert_eq!(deletions(&server), ["id-b", "id-a"]);
}

#[test]
fn what_is_already_gone_counts_as_removed() {
    let server = Store::default().serve(|_| None);
    let steps = make("a") + "  - request: DELETE /things/${id}?now=1\n    http_status: 204\n";
    run_steps(&project(server.url(), "writes = true"), &steps).assert_code(0);
    assert_eq!(deletions(&server).len(), 2);
}

#[test]
fn an_id_that_the_case_has_just_deleted_is_not_deleted_again() {
    for (who, count) in [("", 1), ("    as: anonymous\n", 2)] {
        let server = Store::default().serve(|_| None);
        let steps = make("a") + "  - request: DELETE /things/${id}\n    http_status: 204\n" + who;
        run_steps(&project(server.url(), "writes = true"), &steps).assert_code(0);
        assert_eq!(deletions(&server).len(), count);
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_waits_for_a_write_cleans_up_and_writes_the_report() {
    let store = Store::default();
    let is_stopping = Arc::new(AtomicBool::new(false));
    let (held, gate) = (store.clone(), is_stopping.clone());
    let server = Server::start(move |request| {
        wait_until("the run is stopping", || gate.load(Ordering::SeqCst));
        held.answer(request)
    });
    let sandbox = project(server.url(), "writes = true");
    let wait = "  - request: GET /things/${id}\n    poll: {until: '$.id == \"\"', every: 60s, timeout: 100s}\n";
    sandbox.write("a.yaml", format!("name: a\nsteps:\n{}{wait}---\nname: b\nsteps:\n{}", make("a"), make("b")));
    let running = sandbox.command(["test", "a.yaml", "--jobs", "1", "--report-json", "r.json"]).spawn();
    server.wait_for_requests(1);
    running.interrupt();
    running.wait_for("Stopping and cleaning up");
    is_stopping.store(true, Ordering::SeqCst);
    running.wait().assert_code(130);
    assert_eq!(deletions(&server), ["id-a"]);
    assert!(store.ids().is_empty());
    assert_eq!(crate::support::column(&sandbox.read_json("r.json"), "verdict"), ["inconclusive", "skipped"]);
}

#[test]
fn a_404_that_says_there_is_no_such_route_has_cleaned_nothing_up() {
    for (said, code) in [("Route not found", 3), ("thing not found", 0), ("Page not found", 0)] {
        let server = Server::replies([Reply::status(201), Reply::json(404, json!({"error": said}))]);
        let steps = "  - request: POST /things\n    http_status: 201\n    cleanup: DELETE /thingz/1";
        run_steps(&project(server.url(), "writes = true"), steps).assert_code(code);
    }
}

#[test]
fn the_read_that_a_clean_up_waits_for_is_sent_although_the_write_failed_its_check() {
    let store = Store::default();
    let server = store.serve(|_| None);
    let steps = "  - {request: POST /things, json: {name: a}, http_status: 400, capture: {id: $.id}}\n  \
                 - request: GET /things/${id}\n    expect: [{check: '$.id == \"id-a\"', guard: true}]\n    \
                 cleanup: DELETE /things/${id}\n  - request: POST /things/${id}";
    run_steps(&project(server.url(), "writes = true"), steps).assert_code(1);
    assert_eq!(server.lines(), ["POST /things", "GET /things/id-a", "DELETE /things/id-a"]);
}

#[test]
fn a_capture_that_was_not_due_leaves_no_older_id_to_the_clean_up() {
    let server = Server::replies([Reply::json(200, json!({"id": 1})), Reply::json(201, json!({"id": 2}))]);
    let steps = "  - {request: GET /things/1, capture: {id: $.id}}\n  - request: POST /things\n    http_status: 2xx\n    \
                 capture: {id: {from: $.id, when: http_status == 200}}\n    cleanup: DELETE /things/${id}\n";
    let run = run_steps(&project(server.url(), "writes = true"), steps);
    assert!(deletions(&server).is_empty());
    assert!(run.stdout.contains("DELETE /things/${id}"), "{}", run.stdout);
}
