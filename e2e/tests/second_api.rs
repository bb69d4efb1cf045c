//! The reader on an API that it was not written for: a lending library, with a spec and no project file or model.

use std::sync::atomic::{AtomicBool, Ordering};

use e2e::{Output, Reply, Sandbox, Server, json, repo_dir};

fn library() -> Server {
    let books = [
        json!({
            "id": "BK-1", "title": "Tide Tables", "author": {"name": "Okafor", "country": "NG"}, "pageCount": 320,
            "weight": 450.5, "format": "hardcover", "available": true, "tags": ["sea", "history"], "dueDate": null,
        }),
        json!({
            "id": "BK-2", "title": "Moss", "author": {"name": "Lindqvist", "country": "SE"}, "pageCount": 96,
            "weight": 210, "format": "large_print", "available": false, "tags": [], "dueDate": "2031-05-01",
        }),
    ];
    let suspended = AtomicBool::new(false);
    Server::start(move |request| match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/v1/books") => Reply::json(200, json!(books)),
        ("GET", "/v1/books/BK-1") => Reply::json(200, books[0].clone()),
        ("GET", "/v1/books/BK-2") => Reply::json(200, books[1].clone()),
        ("GET", "/v1/members/7") => {
            let state = if suspended.load(Ordering::SeqCst) { "suspended" } else { "active" };
            let loans = json!([{"bookId": "BK-2", "renewals": 2}, {"bookId": "BK-3", "renewals": 1}]);
            let member = json!({
                "id": 7, "name": "Amara", "email": "amara@example.org", "state": state, "tier": 2, "finesOwed": 2.5,
                "loans": loans,
            });
            Reply::json(200, member)
        }
        ("POST", "/v1/members/7/suspend") => {
            suspended.store(true, Ordering::SeqCst);
            Reply::status(204)
        }
        _ => Reply::json(404, json!({"error": "not found"})),
    })
}

fn with_spec(server: &Server, args: &[&str]) -> Output {
    let sandbox = Sandbox::copy_of(repo_dir().join("e2e/tasks/library"));
    sandbox.command(args).args(["--spec", "openapi.yaml", "--base-url", server.url()]).run()
}

#[test]
fn the_spec_alone_is_enough_for_every_labelled_task() {
    with_spec(&library(), &["eval", "tasks.jsonl", "--min-right", "100"]).assert_code(0).assert_stdout_has("66/66");
}

#[test]
fn an_action_is_sent_once_between_fresh_reads_and_only_when_writes_are_allowed() {
    let task = "Member 7 is active. Suspend member 7. Its state must be suspended.";
    let server = library();
    with_spec(&server, &["run", task]).assert_code(3);
    assert_eq!(server.lines(), ["GET /v1/members/7"]);
    let server = library();
    with_spec(&server, &["run", task, "--allow-writes"]).assert_code(0);
    assert_eq!(server.lines(), ["GET /v1/members/7", "POST /v1/members/7/suspend", "GET /v1/members/7"]);
}

#[test]
fn with_no_spec_the_fields_come_from_the_shape_of_the_response() {
    let (sandbox, server) = (Sandbox::new(), library());
    for (pages, code) in [(320, 0), (321, 1)] {
        let task = format!("GET /v1/books/BK-1: the page count is {pages} and it is available");
        sandbox.run(["run", &task, "--base-url", server.url()]).assert_code(code);
    }
}
