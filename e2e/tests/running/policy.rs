//! Requests go to the configured origin only, and write only where that was allowed.

use e2e::{Reply, Server, json};

use crate::support::{ok, project, run_steps, step};

#[test]
fn a_write_is_refused_until_it_is_allowed_and_always_on_a_protected_origin() {
    let server = Server::replies([ok()]);
    let sandbox = project(server.url(), "");
    let run = run_steps(&sandbox, "  - request: POST /a\n    http_status: 200\n");
    assert_eq!(step(run.assert_code(3).assert_stdout_has("--allow-writes"), 0)["error"]["kind"], "refused");

    let protected = project(server.url(), "protected = true");
    protected.write("a.yaml", sandbox.read("cases/a.yaml"));
    protected.run(["test", "a.yaml", "--allow-writes"]).assert_code(3).assert_stdout_has("protected");
    assert!(server.requests().is_empty());
    sandbox.run(["test", "cases", "--allow-writes"]).assert_code(0);
}

#[test]
fn a_read_that_overrides_its_method_is_a_write() {
    let server = Server::replies([ok()]);
    let sandbox = project(server.url(), "");
    run_steps(&sandbox, "  - request: GET /a\n    headers: {X-HTTP-Method-Override: delete}\n").assert_code(3);
    run_steps(&sandbox, "  - request: GET /a?_method=DELETE\n").assert_code(3);
    assert!(server.requests().is_empty());
}

#[test]
fn a_returned_url_a_redirect_and_a_next_page_cannot_leave_the_origin_or_the_policy() {
    let other = Server::replies([ok()]);
    for elsewhere in [format!("{}/x", other.url()), other.url().replace("http:", ""), "/admin/x".to_owned()] {
        let server = Server::start(move |request| match request.path.as_str() {
            "/moved" => Reply::status(302).header("Location", &elsewhere),
            "/list" => Reply::json(200, json!([1])).header("Link", format!("<{elsewhere}>; rel=\"next\"")),
            _ => Reply::json(200, json!({"next": elsewhere})),
        });
        let sandbox = project(server.url(), "deny = [\"* /admin/**\"]");
        for steps in [
            "  - request: GET /a\n    capture: {next: $.next}\n  - request: GET ${next}\n    http_status: 200\n",
            "  - request: GET /moved\n    follow_redirects: true\n    http_status: 200\n",
            "  - request: GET /list\n    paginate: {next: header.Link}\n    http_status: 200\n",
        ] {
            run_steps(&sandbox, steps).assert_code(3);
        }
        assert!(server.lines().iter().all(|line| !line.contains("admin")));
    }
    assert_eq!(other.connections(), 0);
}

#[test]
fn a_value_stays_inside_its_path_segment() {
    let server = Server::replies([ok()]);
    let sandbox = project(&format!("{}/v1", server.url()), "");
    sandbox.write("a.yaml", "name: a\nsteps:\n  - request: GET /orders/${id}\n    http_status: 200\n");
    for id in ["..", "../ORDER1001", ""] {
        sandbox.run(["test", "a.yaml", "--var", &format!("id={id}")]).assert_code(3);
    }
    sandbox.run(["test", "a.yaml", "--var", "id=a/b?c#d 订"]).assert_code(0);
    assert_eq!(server.lines(), ["GET /v1/orders/a%2Fb%3Fc%23d%20%E8%AE%A2"]);
}

#[test]
fn a_write_is_not_polled() {
    let server = Server::replies([ok()]);
    let steps = "  - request: POST /a\n    poll: {until: '$.ok == false', every: 10ms, timeout: 1s}\n";
    run_steps(&project(server.url(), "writes = true"), steps).assert_code(3).assert_stdout_has("`safe`");
    assert!(server.requests().is_empty());
}

#[test]
fn only_the_projects_visible_files_are_uploaded() {
    let server = Server::replies([ok()]);
    let (sandbox, outside) = (project(server.url(), "writes = true"), e2e::Sandbox::new());
    sandbox.write(".env", "KEY=1");
    for file in [".env".into(), outside.write("b.txt", "b"), "missing.csv".into()] {
        let steps = format!("  - request: POST /a\n    multipart: {{f: {{file: '{}'}}}}\n", file.display());
        run_steps(&sandbox, &steps).assert_code(2).assert_stderr_has("cannot upload");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn an_identitys_password_goes_only_into_a_password_field() {
    let server = Server::replies([ok()]);
    let identity = "writes = true\n[identity.bob]\nbasic = { user = \"bob\", password = \"B0b-secret\" }";
    let sandbox = project(server.url(), identity);
    let steps = |field: &str| format!("  - request: POST /a\n    json: {{{field}: '${{identity.bob.password}}'}}\n");
    run_steps(&sandbox, &steps("title")).assert_code(2).assert_stderr_has("password field");
    assert!(server.requests().is_empty());
    run_steps(&sandbox, &steps("password")).assert_lacks("B0b-secret");
    assert_eq!(server.requests()[0].json(), json!({"password": "B0b-secret"}));
}
