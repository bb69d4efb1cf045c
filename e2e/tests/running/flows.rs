//! Captures, bodies, loops, polls and pages.

use e2e::{Reply, Request, Server, json};

use crate::support::{case, ok, project, run_steps, step};

#[test]
fn a_capture_keeps_its_type_and_digits_and_an_empty_one_is_an_error() {
    let server = Server::replies([Reply::json_text(200, r#"{"id": 9007199254740993, "note": ""}"#)]);
    let sandbox = project(server.url(), "writes = true");
    let second =
        "  - request: POST /b/${id}\n    json: {id: '${id}'}\n    query: {q: [a b, '${id}']}\n    http_status: 200\n";
    run_steps(&sandbox, &format!("  - request: GET /a\n    capture: {{id: $.id}}\n{second}")).assert_code(0);
    assert_eq!(server.lines()[1], "POST /b/9007199254740993?q=a%20b&q=9007199254740993");
    assert_eq!(server.requests()[1].text(), r#"{"id":9007199254740993}"#);

    let run = run_steps(&sandbox, &format!("  - request: GET /a\n    capture: {{id: $.note}}\n{second}"));
    assert_eq!(step(run.assert_code(3), 0)["error"]["kind"], "capture");
    assert_eq!(step(&run, 1)["skipped"], true);
}

#[test]
fn after_a_failure_only_independent_reads_are_sent() {
    let server = Server::replies([ok()]);
    let steps = "  - request: GET /a\n    http_status: 201\n    capture: {ok: $.ok}\n  - request: GET /alone\n  \
                 - request: GET /needs/${ok}\n  - request: POST /write\n  - request: GET /after-write\n";
    run_steps(&project(server.url(), "writes = true"), steps).assert_code(1);
    assert_eq!(server.lines(), ["GET /a", "GET /alone"]);
}

#[test]
fn forms_and_uploads_are_encoded() {
    let server = Server::replies([ok()]);
    let sandbox = project(server.url(), "writes = true");
    sandbox.write("a.csv", "x,y\n1,2\n");
    let steps = "  - request: POST /form\n    form: {a: 'b&c=d', n: 1}\n  - request: POST /up\n    http_status: 200\n    \
                 multipart: {note: hi, f: {file: a.csv, filename: '对\"账.csv'}}\n";
    run_steps(&sandbox, steps).assert_code(0);
    let requests = server.requests();
    assert_eq!(requests[0].text(), "a=b%26c%3Dd&n=1");
    let boundary = requests[1].header("content-type").unwrap().strip_prefix("multipart/form-data; boundary=").unwrap();
    let part = format!("--{boundary}\r\nContent-Disposition: form-data; name=");
    let file = "\"f\"; filename=\"对%22账.csv\"\r\nContent-Type: text/csv\r\n\r\nx,y\n1,2\n";
    assert_eq!(requests[1].text(), format!("{part}\"note\"\r\n\r\nhi\r\n{part}{file}\r\n--{boundary}--\r\n"));
}

#[test]
fn a_loops_checks_hold_for_every_round_and_the_failing_one_is_named() {
    let server = Server::start(|request| Reply::status(if request.path == "/n/2" { 400 } else { 200 }));
    let sandbox = project(server.url(), "");
    let run = run_steps(&sandbox, "  - request: GET /n/${index}\n    repeat: 3\n    http_status: 200\n");
    run.assert_code(1).assert_stdout_has("round 2 of 3");
    let each = "  - request: GET /n/${n}\n    each: {n: [1, 2], code: [200, 400]}\n    expect:\n      - http_status == ${code}\n";
    assert_eq!(step(run_steps(&sandbox, each).assert_code(0), 0)["requests"], 2);
}

const POLL: &str = "  - request: GET /job\n    poll: {until: '$.status == \"done\"', fail_if: '$.status == \"failed\"', \
                    every: 10ms, timeout: LIMIT}\n";

fn job(status: &str) -> Reply {
    Reply::json(200, json!({"status": status}))
}

#[test]
fn a_poll_that_holds_is_a_check_and_no_retry_but_not_in_a_planned_case() {
    let server = Server::replies([Reply::status(202), job("running"), job("done")]);
    let (sandbox, poll) = (project(server.url(), ""), POLL.replace("LIMIT", "60s"));
    let run = run_steps(&sandbox, &poll);
    assert_eq!((&case(run.assert_code(0))["flaky"], &step(&run, 0)["requests"]), (&json!(false), &json!(3)));
    run_steps(&sandbox, &format!("{poll}task: wait for the job\n")).assert_code(4);
}

#[test]
fn a_poll_fails_at_once_with_the_jobs_error_or_when_its_time_is_up() {
    let failed = Reply::json(200, json!({"status": "failed", "error": {"message": "bad id", "code": "invalid_id"}}));
    let server = Server::replies([job("running"), failed]);
    let run = run_steps(&project(server.url(), ""), &POLL.replace("LIMIT", "60s"));
    assert!(
        step(run.assert_code(1), 0)["checks"][0]["note"].as_str().unwrap().contains("bad id (invalid_id)"),
        "{run}"
    );
    assert_eq!(step(&run, 0)["requests"], 2);

    let server = Server::replies([job("running")]);
    let run = run_steps(&project(server.url(), ""), &POLL.replace("LIMIT", "100ms"));
    assert_eq!(step(run.assert_code(1).assert_stdout_has("after 100ms"), 0)["checks"][0]["actual"], "running");
}

#[test]
fn a_poll_whose_answer_comes_long_after_its_limit_fails() {
    let server = Server::replies([job("done").delay(std::time::Duration::from_millis(1500))]);
    run_steps(&project(server.url(), ""), &POLL.replace("LIMIT", "100ms")).assert_code(1).assert_has("only after");
}

#[test]
fn a_post_with_no_body_says_so() {
    let server = Server::replies([ok()]);
    run_steps(&project(server.url(), "writes = true"), "  - request: POST /a\n");
    assert_eq!(server.requests()[0].header("content-length"), Some("0"));
}

#[test]
fn a_poll_can_wait_for_a_status() {
    let server = Server::replies([ok(), Reply::status(503), Reply::status(404)]);
    let steps = "  - request: GET /a\n    poll: {until: http_status == 404, every: 10ms, timeout: 60s}\n";
    assert_eq!(case(run_steps(&project(server.url(), ""), steps).assert_code(0))["flaky"], false);
}

/// Seven items, three a page, by link, cursor, page number or offset.
fn list(request: &Request) -> Reply {
    let number = |name| request.param(name).and_then(|text| text.parse::<usize>().ok());
    let from = number("from").or(number("page").map(|page| (page - 1) * 3)).unwrap_or(0);
    let next = (from + 3 < 7).then_some(from + 3);
    let reply = Reply::json(200, json!({"list": (from..7).take(3).collect::<Vec<_>>(), "cursor": next}));
    next.into_iter().fold(reply, |reply, next| reply.header("Link", format!("</list?from={next}>; rel=\"next\"")))
}

#[test]
fn checks_see_all_the_pages_however_they_are_turned() {
    let server = Server::start(list);
    let sandbox = project(server.url(), "");
    for turning in ["next: header.Link", "next: $.cursor, param: from", "page: page", "offset: from"] {
        let checks = "    expect:\n      - $.items == [0, 1, 2, 3, 4, 5, 6]\n      - count($.pages) == 3\n";
        let steps =
            |max| format!("  - request: GET /list\n    paginate: {{{turning}, items: $.list, max: {max}}}\n{checks}");
        run_steps(&sandbox, &steps(3)).assert_code(0);
        assert_eq!(step(run_steps(&sandbox, &steps(2)).assert_code(3), 0)["error"]["kind"], "pagination");
    }
}

#[test]
fn a_wrong_next_is_not_taken_for_a_list_of_one_page() {
    let steps = "  - request: GET /a\n    paginate: {items: $.list, next: $.next_id, param: from}\n    \
                 expect: every $.items[*] < 2\n";
    for (beside, code) in [
        (json!({"end": "t2"}), 3),
        (json!({"meta": {"hasMore": true}}), 3),
        (json!({"nextId": "b"}), 3),
        (json!({}), 0),
        (json!({"order": {"total": 199}, "filters": {"show_more": true}}), 0),
        (json!({"hasNext": "false", "cursor": "0"}), 0),
        (json!({"next_id": null, "cursor": "a"}), 0),
        (json!({"has_more": false, "prev_cursor": "a", "end": "2026-01-31", "next": ""}), 0),
    ] {
        let mut page = beside;
        page["list"] = json!([1]);
        let server = Server::replies([Reply::json(200, page)]);
        run_steps(&project(server.url(), ""), steps).assert_code(code);
    }
    let server = Server::start(list);
    run_steps(&project(server.url(), ""), &steps.replace("/a", "/list")).assert_code(3).assert_has("header.Link");
}

#[test]
fn pages_that_go_round_or_break_off_are_an_error() {
    let page = || Reply::json(200, json!([1])).header("Link", "</list?p=2>; rel=next");
    let steps = "  - request: GET /list\n    paginate: {next: header.Link}\n    expect:\n      - http_status < 500\n";
    for replies in [vec![page()], vec![page(), Reply::status(404)]] {
        let server = Server::replies(replies);
        run_steps(&project(server.url(), ""), steps).assert_code(3);
    }
}

#[test]
fn a_followed_redirect_turns_into_a_read_and_shows_every_hops_cookies() {
    let server = Server::start(|request| match request.path.as_str() {
        "/login" => Reply::status(303).header("Location", "/home").header("Set-Cookie", "sid=1; HttpOnly; Path=/"),
        "/loop" => Reply::status(302).header("Location", "/loop"),
        _ => Reply::json(200, json!({"cookie": request.header("cookie").is_some()})),
    });
    let sandbox = project(server.url(), "writes = true");
    let steps = "  - request: POST /login\n    form: {a: b}\n    follow_redirects: true\n    expect:\n      \
                 - cookie.sid.HttpOnly exists\n      - $.cookie == true\n";
    run_steps(&sandbox, steps).assert_code(0);
    assert_eq!(server.lines(), ["POST /login", "GET /home"]);
    run_steps(&sandbox, "  - request: GET /loop\n    follow_redirects: true\n")
        .assert_code(3)
        .assert_has("10 redirects");
}
