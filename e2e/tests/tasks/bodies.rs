//! Plans with files, pages in a body and streams.

use e2e::{Reply, Server, Shown, Value, json};

use crate::support::{finish, plan, planner, told, writable};

fn call(mut step: Value, check: &str) -> Vec<Vec<(&'static str, Value)>> {
    step["quote"] = json!("Try");
    step["checks"] = json!([{"check": check, "quote": "come out right"}]);
    vec![vec![("call", step), finish()]]
}

#[test]
fn a_plan_with_a_file_pages_or_a_stream_passes_and_its_saved_case_replays() {
    let server = Server::start(|request| match request.path.as_str() {
        "/list" => Reply::json(
            200,
            json!({"list": if request.json()["page"] == 3 { json!([]) } else { json!([request.json()["page"]]) }}),
        ),
        "/list/export" => Reply::bytes(200, "text/csv", "n\n7\n"),
        "/feed" => Reply::bytes(200, "text/event-stream", "data: {\"n\":41}\n\ndata: {\"n\":42}\n\n"),
        _ => Reply::json(200, json!({"size": request.body.len()})),
    });
    let pages = json!({"page": "page", "in": "json", "items": "$.list"});
    for (step, check, shown) in [
        (json!({"request": "POST /blob", "body": {"file": "data/logo.png"}}), "$.size == 3", "data/logo.png"),
        (json!({"request": "POST /blob", "multipart": {"m": {"json": {"a": 1}}}}), "$.size > 50", "json"),
        (json!({"request": "POST /list", "json": {"page": 1}, "paginate": pages}), "$.items == [1, 2]", "paginate"),
        (
            json!({"request": "GET /feed", "timeout": "100s", "stream": {"until": "count($.events) == 1"}}),
            "$.events[-1].data.n == 41",
            "(waits until) count($.events) == 1",
        ),
        (
            json!({"request": "GET /feed"}),
            "$.events[-1].data.n == 42",
            "{events: [{event: string, id: null, data: {n: number}}]}",
        ),
        (json!({"request": "GET /list/export"}), "$.rows[0].n == 7", "{rows: [{n: number}]}"),
    ] {
        let (sandbox, llm) = (writable(server.url()), planner(call(step, check), Shown::approval));
        sandbox.write("data/logo.png", "png");
        let task = "Try /blob with data/logo.png, /list, /list/export or /feed. It has to come out right.";
        plan(&sandbox, server.url(), &llm, task, &["--save", "saved.yaml"]).assert_code(0);
        assert!(llm.task_requests().last().unwrap().to_string().contains(shown), "{}", llm.transcript());
        sandbox.run(["test", "saved.yaml"]).assert_code(0);
    }
}

#[test]
fn a_plan_reads_no_file_that_the_task_does_not_name() {
    let server = Server::replies([Reply::json(200, json!({"list": [1]}))]);
    let task = "Try /blob with old/notes.txt, notes.txt.bak or ${name}. It has to come out right.";
    for keys in [
        json!({"body": {"file": "notes.txt"}}),
        json!({"body": {"file": "${name}"}, "each": {"name": ["notes.txt"]}}),
        json!({"multipart": {"a": ["b", {"file": "notes.txt"}]}}),
        json!({"multipart": {"a": {"value": "${file(\"notes.txt\")}"}}}),
        json!({"stream": {"until": "body == file(\"notes.txt\")"}}),
        json!({"paginate": {"next": "file(\"notes.txt\")", "param": "a", "items": "$.list"}}),
        json!({"when": "file(\"notes.txt\") contains \"a\""}),
        json!({"cleanup": {"request": "PUT /blob/${unique}", "body": {"file": "notes.txt"}}}),
    ] {
        let mut step = keys.clone();
        step["request"] = json!("POST /blob");
        let (sandbox, llm) = (writable(server.url()), planner(call(step, "$.list == [1]"), Shown::approval));
        sandbox.write("notes.txt", "a private note");
        let run = plan(&sandbox, server.url(), &llm, task, &[]);
        // With no plan, the reader still fetches the path that the task names.
        assert!(server.lines().iter().all(|line| line == "GET /blob"), "{keys}: {run}");
        assert!(told(&llm).contains("file"), "{keys}: {}", told(&llm));
    }
}
