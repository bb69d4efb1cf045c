//! Redirects, and checks that only say what a status is not.

use e2e::{Reply, Server};

use crate::support::{ok, project, run_step};

#[test]
fn a_write_is_sent_again_only_where_a_redirect_says_that_the_thing_has_moved() {
    for (method, status, to, then) in [
        ("POST", 301, "/b", "GET "),
        ("POST", 302, "/b", "GET "),
        ("PUT", 301, "/b", "PUT x"),
        ("DELETE", 302, "/b", "GET "),
        ("DELETE", 302, "/a/", "DELETE x"),
        ("DELETE", 302, "/a?page=1", "GET "),
        ("PUT", 303, "/b", "GET "),
        ("POST", 307, "/b", "POST x"),
    ] {
        let server = Server::replies([Reply::status(status).header("Location", to), ok()]);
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

#[test]
fn the_command_that_reproduces_a_redirected_delete_does_not_follow_it() {
    let server = Server::replies([Reply::status(302).header("Location", "/all"), ok()]);
    let sandbox = project(server.url(), "writes = true");
    run_step(&sandbox, "request: DELETE /all/1, follow_redirects: true, http_status: 204").assert_code(1);
    let shown = sandbox.run(["show"]).stdout;
    assert!(shown.contains("curl -X DELETE") && !shown.contains(" -L"), "{shown}");
}
