//! Server-sent events and lines of JSON, whole or still open.

use std::io::Write;
use std::net::TcpListener;

use e2e::{Output, Reply, Server, json};
use flate2::write::GzEncoder;

use crate::support::{project, run_step, step};

const EVENTS: &str = "text/event-stream";
const LINES: &str = "application/x-ndjson";
const TWO_AND_A_HALF: &str = "event: ready\r\ndata: {\"n\":1}\r\n\r\ndata: {\"n\":2}\n\ndata: {\"n\"";

/// Sends these pieces, and keeps the response open until the client leaves.
fn open_stream(headers: &str, pieces: Vec<Vec<u8>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let head = format!("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Type: {headers}\r\n\r\n");
    // It answers once, so a retry would be refused.
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept()?;
        drop(listener);
        socket.peek(&mut [0])?;
        socket.write_all(head.as_bytes())?;
        for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
            socket.write_all(&[format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat())?;
        }
        std::io::copy(&mut socket, &mut std::io::sink())
    });
    url
}

fn listen(content_type: &str, body: &str, keys: &str) -> Output {
    run_step(&project(&open_stream(content_type, vec![body.into()]), ""), &format!("request: GET /a, {keys}"))
}

fn whole(content_type: &str, body: &str, keys: &str) -> Output {
    let server = Server::replies([Reply::bytes(200, content_type, body)]);
    let sandbox = project(server.url(), "");
    sandbox.write("test-agent.toml", format!("always = [\"$.code == 0\"]\n{}", sandbox.read("test-agent.toml")));
    run_step(&sandbox, &format!("request: GET /a, {keys}"))
}

#[test]
fn events_and_lines_are_data_to_which_the_rules_for_json_do_not_apply() {
    let chat =
        ": hi\n\nid: 7\ndata: {\"delta\":\"Hel\"}\n\ndata:{\"delta\":\ndata: \"lo\"}\n\nevent: end\ndata: [DONE]\n\n";
    let checks = json!([
        "join($.events[*].data.delta) == \"Hello\"",
        "$.events[0] == {\"event\": \"message\", \"id\": \"7\", \"data\": {\"delta\": \"Hel\"}}",
        "$.events[2] == {\"event\": \"end\", \"id\": null, \"data\": \"[DONE]\"}",
        "body contains \"[DONE]\"",
    ]);
    whole(EVENTS, chat, &format!("expect: {checks}")).assert_code(0);
    whole(LINES, "{\"a\":1}\r\n\n{\"a\":2}", "expect: ['$[1].a == 2', 'count($) == 2']").assert_code(0);
    whole("application/jsonl; charset=utf-8", "{\"a\":1}\n", "expect: '$[0].a == 1'").assert_code(0);
}

#[test]
fn nothing_passes_on_a_body_that_is_empty_cut_short_or_too_long() {
    for (content_type, body, told) in [
        (EVENTS, String::new(), "no event"),
        (EVENTS, ": ping\n\n".to_owned(), "no event"),
        (EVENTS, "data: 1\n\nevent: error\n".to_owned(), "inside an event"),
        (EVENTS, "data:\n\n".repeat(100_001), "limit of 100000"),
        (LINES, "\n".to_owned(), "empty"),
        (LINES, "{}\n{\"error\n".to_owned(), "line 2"),
    ] {
        whole(content_type, &body, "expect: $..error missing").assert_code(3).assert_has(told);
    }
    whole(EVENTS, "", "stream: {until: 'body not contains \"x\"'}").assert_code(1);
}

#[test]
fn reading_stops_at_the_very_event_that_was_awaited_however_the_bytes_arrive() {
    let keys =
        "stream: {until: '$.events[-1].data.n == 1'}, expect: ['count($.events) == 1', 'body not contains \"2\"']";
    listen(EVENTS, TWO_AND_A_HALF, keys).assert_code(0);

    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(TWO_AND_A_HALF.as_bytes()).and_then(|()| packer.flush()).unwrap();
    let packed = format!("{EVENTS}\r\nContent-Encoding: gzip");
    for (headers, bytes) in [(EVENTS, TWO_AND_A_HALF.as_bytes()), (&packed, packer.get_ref())] {
        let url = open_stream(headers, bytes.chunks(1).map(<[u8]>::to_vec).collect());
        let step = "request: GET /a, stream: {until: 'count($.events) == 2'}, expect: '$.events[0].event == \"ready\"'";
        run_step(&project(&url, ""), step).assert_code(0);
    }
    listen(LINES, &"{\"a\":1}\n".repeat(3000), "stream: {until: 'count($) == 3000'}").assert_code(0);
    listen("text/plain", "starting… up", "stream: {until: 'body contains \"up\"'}").assert_code(0);
}

/// Runs steps that each end by their `timeout`, since that is what they are about. It is long enough for a busy machine
/// to bring the few bytes before it, and they run side by side so that it is waited out once.
fn until_time_is_up<const N: usize>(steps: [(&str, &str); N]) -> [Output; N] {
    std::thread::scope(|scope| {
        let runs =
            steps.map(|(body, keys)| scope.spawn(move || listen(EVENTS, body, &format!("timeout: 15s, {keys}"))));
        runs.map(|run| run.join().unwrap())
    })
}

#[test]
fn a_wait_fails_when_the_time_or_the_stream_ends_first() {
    let wait = "stream: {until: 'count($.events) == 3'}, expect: 'count($.events) > 0'";
    let [run, pinged] =
        until_time_is_up([(TWO_AND_A_HALF, wait), (": ping\n\n", "stream: {until: 'count($.events) == 0'}")]);
    let checks = &step(run.assert_code(1).assert_has("after reading the stream for 15s"))["checks"];
    assert_eq!((&checks[0]["actual"], &checks[1]["passed"]), (&json!(2), &json!(null)));
    pinged.assert_code(1);
    whole(EVENTS, "data: 1\n\n", wait).assert_code(1).assert_has("the stream ended first");

    let refusing = Server::replies([Reply::status(403)]);
    run_step(&project(refusing.url(), ""), &format!("request: GET /a, {wait}")).assert_code(3).assert_has("403");
}

#[test]
fn an_open_stream_settles_only_what_later_events_cannot_change_unless_the_step_listens() {
    let [lasting, unsettled, listening, silent] = until_time_is_up([
        (TWO_AND_A_HALF, "http_status: 200, expect: ['body contains \"event: ready\"', '$.events[1].data.n == 2']"),
        (TWO_AND_A_HALF, "expect: 'count($.events) == 2'"),
        (TWO_AND_A_HALF, "expect: 'count($.events) == 2', stream: true"),
        ("", "stream: true, http_status: 200"),
    ]);
    lasting.assert_code(0);
    unsettled.assert_code(3).assert_has("stream: true");
    listening.assert_code(0);
    silent.assert_code(3).assert_has("nothing came");
}

#[test]
fn an_endless_stream_is_capped_in_size() {
    let url = open_stream(EVENTS, vec![vec![b'x'; 1 << 20]; 17]);
    let run = run_step(&project(&url, ""), "request: GET /a, stream: {until: 'count($.events) == 1'}");
    run.assert_code(3).assert_has("16 MiB");
}
