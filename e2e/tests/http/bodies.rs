//! Raw files, typed parts, and the headers that must fit a body.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use e2e::{Reply, Server};

use crate::support::{ok, project, run_step};

#[test]
fn a_file_is_sent_byte_for_byte_under_its_own_type() {
    let server = Server::replies([ok()]);
    let sandbox = project(server.url(), "writes = true\nheaders = { Content-Type = \"application/json\" }");
    let bytes: Vec<u8> = (0..=255).collect();
    sandbox.write("logo.png", &bytes);
    for headers in ["{}", "{Content-Type: a/b}"] {
        let step = format!("request: PUT /a, body: {{file: logo.png}}, headers: {headers}, http_status: 200");
        run_step(&sandbox, &step).assert_code(0);
    }
    let requests = server.requests();
    assert_eq!(requests[0].body, bytes);
    assert_eq!(
        [requests[0].header("content-type"), requests[1].header("content-type")],
        [Some("image/png"), Some("a/b")]
    );
}

#[test]
fn a_body_that_cannot_be_made_is_refused_with_its_line_before_anything_is_sent() {
    let server = Server::replies([ok()]);
    let sandbox = project(server.url(), "writes = true");
    sandbox.write(".env", "A=1");
    for (body, told) in [
        ("body: {file: none.png}", "cannot upload `none.png`"),
        ("body: {file: .env}", "hidden files"),
        ("body: {file: ..}", "outside the project"),
        ("body: {title: x}", "`{file: PATH}`"),
        ("multipart: {meta: {title: x}}", "write `{json: {…}}`"),
        ("multipart: {meta: {json: 1, value: a}}", "keep one"),
        ("multipart: {meta: {json: {a: '${nobody}'}}}", "`nobody` is not defined"),
    ] {
        run_step(&sandbox, &format!("request: PUT /a, {body}")).assert_code(2).assert_has(told).assert_has("a.yaml:3");
    }
    assert_eq!(server.connections(), 0);
}

#[test]
fn parts_carry_their_types_and_hide_their_secrets() {
    let server = Server::replies([ok()]);
    let parts =
        "{meta: {json: {n: '${1 + 1}', password: Hunter-2024}}, doc: {value: <a/>, type: text/xml, filename: a.xml}}";
    let run = run_step(
        &project(server.url(), "writes = true"),
        &format!("request: POST /a, multipart: {parts}, http_status: 201"),
    );
    run.assert_code(1).assert_lacks("Hunter-2024");
    let sent = server.requests()[0].text();
    let json = "name=\"meta\"\r\nContent-Type: application/json\r\n\r\n{\"n\":2,\"password\":\"Hunter-2024\"}\r\n";
    assert!(sent.contains(json), "{sent}");
    assert!(sent.contains("name=\"doc\"; filename=\"a.xml\"\r\nContent-Type: text/xml\r\n\r\n<a/>\r\n"), "{sent}");
}

#[test]
fn a_multipart_type_that_is_written_by_hand_gets_the_real_boundary() {
    for (written, kept) in [
        ("multipart/form-data", "multipart/form-data"),
        ("multipart/mixed", "multipart/mixed"),
        ("Multipart/Related; boundary=----Pasted; type=a", "Multipart/Related; type=a"),
    ] {
        let server = Server::replies([ok()]);
        let step =
            format!("request: POST /a, headers: {{Content-Type: '{written}'}}, multipart: {{a: b}}, http_status: 200");
        run_step(&project(server.url(), "writes = true"), &step).assert_code(0);
        let request = &server.requests()[0];
        let (media, boundary) = request.header("content-type").unwrap().split_once("; boundary=").unwrap();
        assert_eq!(media, kept);
        assert!(request.text().starts_with(&format!("--{boundary}\r\n")), "{request:?}");
    }
}

#[test]
fn an_empty_body_states_its_length() {
    let server = Server::replies([ok()]);
    let sandbox = project(server.url(), "writes = true");
    sandbox.write("empty", "");
    for request in ["POST /a", "POST /a, body: ''", "PUT /a, form: {}", "DELETE /a, body: {file: empty}"] {
        run_step(&sandbox, &format!("request: {request}, http_status: 200")).assert_code(0);
        assert_eq!(server.requests().last().unwrap().header("content-length"), Some("0"), "{request}");
    }
}

#[test]
fn a_resumed_case_keeps_what_it_read_from_a_stream_and_sends_its_file() {
    let asked = AtomicBool::new(false);
    let server = Server::start(move |request| match request.path.as_str() {
        "/jobs" => Reply::bytes(200, "text/event-stream", "data: {\"id\":7}\n\ndata: {\"id\":8}\n\n"),
        "/wait" if !asked.swap(true, SeqCst) => Reply::never(),
        _ => ok(),
    });
    let sandbox = project(server.url(), "writes = true");
    sandbox.write("logo.png", "png");
    let start = "{request: POST /jobs, stream: {until: 'count($.events) > 0'}, capture: {id: '$.events[-1].data.id'}}";
    let send = "{request: 'PUT /jobs/${id}', body: {file: logo.png}, http_status: 200}";
    sandbox.write("a.yaml", format!("steps: [{start}, {{request: GET /wait}}, {send}]"));
    let running = sandbox.command(["test", "a.yaml"]).spawn();
    server.wait_for_requests(2);
    running.kill();
    sandbox.run(["resume"]).assert_code(0);
    assert_eq!(server.lines(), ["POST /jobs", "GET /wait", "GET /wait", "PUT /jobs/7"]);
    assert_eq!(server.requests()[3].text(), "png");
}
