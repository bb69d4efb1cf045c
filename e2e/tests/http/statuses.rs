//! Redirects, and checks that only say what a status is not.

use e2e::{Reply, Server};

use crate::support::{ok, project, run_step};

#[test]
fn only_a_post_becomes_a_get_after_301_and_302() {
    for (method, status, then) in [
        ("POST", 301, "GET "),
        ("POST", 302, "GET "),
        ("PUT", 301, "PUT x"),
        ("DELETE", 302, "DELETE x"),
        ("PUT", 303, "GET "),
        ("POST", 307, "POST x"),
    ] {
        let server = Server::replies([Reply::status(status).header("Location", "/b"), ok()]);
        let step = format!("request: {method} /a, body: x, follow_redirects: true, http_status: 200");
        run_step(&project(server.url(), "writes = true"), &step).assert_code(0);
        let second = &server.requests()[1];
        assert_eq!(format!("{} {}", second.method, second.text()), then, "{method} {status}");
    }
}

#[test]
fn ruling_out_success_expects_a_4xx_and_no_other_failure() {
    for (check, status, code) in [
        ("!= 2xx", 404, 0),
        ("!= 200", 403, 0),
        ("not in [200, 404]", 404, 1),
        ("!= 2xx", 200, 1),
        ("!= 2xx", 500, 3),
        ("!= 500", 404, 3),
    ] {
        let server = Server::replies([Reply::status(status)]);
        let sandbox = project(server.url(), "retries = 0");
        run_step(&sandbox, &format!("request: GET /a, expect: 'http_status {check}'")).assert_code(code);
        if check.starts_with("!= 2") {
            sandbox.run(["run", "GET /a should not return 200"]).assert_code(code);
        }
    }
}
