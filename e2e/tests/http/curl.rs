//! The `Reproduce` line, copied from the terminal into a shell with the real curl.

use std::process::Command;

use e2e::{Reply, Request, Server};

use crate::support::{ok, project, run_step};

/// What a server could act on, with the boundary taken out.
fn essence(request: &Request) -> (String, Vec<String>, Vec<u8>) {
    let boundary = request.header("content-type").and_then(|all| all.split_once("boundary=")).map(|(_, own)| own);
    let plain = |text: String| boundary.map_or(text.clone(), |boundary| text.replace(boundary, "B"));
    let is_incidental = |name: &str, value: &str| match name {
        "user-agent" | "connection" | "traceparent" => true,
        "x-request-id" => value.len() == 32,
        "content-length" => boundary.is_some(),
        // curl keeps it when a redirect drops the body.
        "content-type" => request.method == "GET",
        _ => false,
    };
    let headers = request.headers.iter().filter(|(name, value)| !is_incidental(name, value));
    let mut headers: Vec<String> = headers.map(|(name, value)| plain(format!("{name}: {value}"))).collect();
    headers.sort();
    // The order of a part's own headers means nothing.
    let swapped = regex::Regex::new("(Content-Type: .*\n)(Content-Disposition: .*\n)").unwrap();
    let parts = plain(swapped.replace_all(&request.text(), "$2$1").into_owned());
    (request.line(), headers, if boundary.is_some() { parts.into() } else { request.body.clone() })
}

#[test]
fn the_line_sends_what_was_sent() {
    if Command::new("curl").arg("--version").output().is_err() {
        return eprintln!("skipped: curl is not installed");
    }
    let long = format!("POST /a, json: {{text: {}}}", "x".repeat(9000));
    let parts = r#"multipart: {f: {file: 'a;"b.txt', filename: 报告.txt}, t: '@x;y', j: {json: {a: 'b"\'}}, v: {value: <a>, type: text/xml}}"#;
    let [form, mixed] =
        ["form-data", "mixed"].map(|kind| format!("POST /a, headers: {{Content-Type: multipart/{kind}}}, {parts}"));
    let requests = [
        "GET /a, query: {'p[size]': a b}, headers: {X-Empty: '', X-Request-Id: mine, Accept-Encoding: gzip}",
        "POST /a",
        "POST /a, body: ''",
        "POST /a, json: text",
        "POST /a, body: '@a', headers: {Content-Type: null}",
        r#"POST /a, body: "it's  $(id)\r\n\t订单\\n!\n""#,
        "DELETE /a, form: {a: b c}",
        "PUT /a, body: {file: logo.png}",
        "POST /moved, json: {a: 1}, follow_redirects: true",
        "POST /moved, follow_redirects: true",
        "PUT /renamed, json: {a: 1}, follow_redirects: true",
        &long,
        &form,
        &mixed,
    ];
    for request in requests {
        let server = Server::start(|request| match request.path.as_str() {
            "/renamed" => Reply::status(301).header("Location", "/a").header("Set-Cookie", "seen=1; Path=/"),
            "/moved" => Reply::status(302).header("Location", "/a").header("Set-Cookie", "seen=1; Path=/"),
            _ => ok(),
        });
        let sandbox = project(server.url(), "writes = true");
        sandbox.write("logo.png", (0..=255).collect::<Vec<u8>>());
        sandbox.write("a;\"b.txt", "one\r\ntwo\n");
        run_step(&sandbox, &format!("request: {request}, http_status: 201")).assert_code(1);
        let ours = server.requests().len();
        let shown = sandbox.run(["show"]);
        let line = shown.stdout.lines().find_map(|line| line.trim_start().strip_prefix("Reproduce: ")).unwrap();
        let mut shell = Command::new("bash");
        let output = shell.args(["-c", line]).env("no_proxy", "*").current_dir(sandbox.root()).output().unwrap();
        assert!(output.status.success(), "{line}\n{output:?}");
        let all: Vec<_> = server.requests().iter().map(essence).collect();
        assert!(
            all[..ours] == all[ours..],
            "{line}\n{:?}",
            server.requests().iter().map(|one| (&one.headers, one.text())).collect::<Vec<_>>()
        );
    }
}
