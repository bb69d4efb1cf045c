//! Steps that go to more than one service.

use e2e::{ClosedPort, Reply, Request, Server, json, repo_dir};

use crate::support::{BackEnd, assert_error, ok, step};

const ME: &str = "  - {request: GET /me, service: users, http_status: 200}\n";

pub(crate) fn thing(request: &Request, id: e2e::Value) -> Reply {
    match request.method.as_str() {
        "DELETE" => Reply::status(204),
        method => Reply::json(if method == "POST" { 201 } else { 200 }, json!({"id": id})),
    }
}

#[test]
fn a_log_in_a_step_and_its_clean_up_go_to_their_service_and_reports_say_so() {
    let identity = "writes = true\nidentity = 'ann'\n[identity.ann]\nheaders = { token = '${token}' }\n\
                    login = { service = 'users', request = 'POST /login', capture = { token = '$.id' } }";
    let back_end = BackEnd::new(|_| ok(), |request| thing(request, json!("u-7")), identity);
    let run = back_end.run(
        "  - {request: POST /a, service: users, cleanup: DELETE /a}
  - {request: POST /b, service: users, cleanup: {request: DELETE /b, service: default}}
  - {request: GET /c, http_status: 200}",
    );
    assert_eq!(back_end.users.lines(), ["POST /u/login", "POST /u/a", "POST /u/b", "DELETE /u/a"]);
    assert_eq!(back_end.shop.lines(), ["GET /c", "DELETE /b"]);
    assert_eq!(back_end.shop.requests()[0].header("token"), Some("u-7"));
    assert_eq!((&step(run.assert_code(0), 0)["service"], step(&run, 2).get("service")), (&json!("users"), None));
    let schema = std::fs::read_to_string(repo_dir().join("docs/schemas/report.schema.json")).unwrap();
    jsonschema::validate(&schema.parse().unwrap(), &run.json()).unwrap();

    back_end.run(&ME.replace("200", "201")).assert_code(1);
    let curl = format!("{}/u/me", back_end.users.url());
    back_end.sandbox.run(["test"]).assert_stdout_has("[users] GET /u/me").assert_stdout_has(&curl);
    back_end.sandbox.run(["show"]).assert_stdout_has(&curl);
}

#[test]
fn an_unknown_service_or_one_with_no_url_is_refused_with_its_place() {
    let login = "identity = 'ann'\n[identity.ann]\nlogin = { service = 'SERVICE', request = 'POST /login' }";
    for (settings, service, message) in [
        (String::new(), "user", "a.yaml:4: the project has no service `user`; did you mean `users`?"),
        ("[service.billing]".into(), "billing", "a.yaml:4: the service `billing` has no URL here; add `services"),
        (
            login.replace("SERVICE", "user"),
            "users",
            "test-agent.toml:7: `identity.ann.login`: there is no [service.user]",
        ),
        (login.replace("SERVICE", "sso") + "\n[service.sso]", "users", "the identity `ann` cannot log in"),
        (
            "[env.other]\nservices = { users = 'users:81' }".into(),
            "users",
            ":6: `env.other.services.users`: must start",
        ),
        ("[service.default]".into(), "users", "test-agent.toml:5: `default` is the service at"),
    ] {
        let back_end = BackEnd::plain(&settings);
        let run = back_end.run(&format!("  - request: GET /a\n  - {{request: GET /b, service: {service}}}"));
        run.assert_code(2).assert_stderr_has(message);
        back_end.assert_nothing_sent();
    }
}

#[test]
fn the_policy_covers_every_service_and_protected_every_origin() {
    let back_end = BackEnd::plain("deny = 'GET /me'");
    assert_error(&back_end.run(ME), 0, "[users] GET /me was not sent");
    let write = ME.replace("GET", "POST");
    assert_error(&back_end.run(&write), 0, "--allow-writes");
    back_end.configure("writes = true\nprotected = true");
    assert_error(&back_end.run(&write), 0, "is protected");

    let users = back_end.users.url();
    back_end.configure(&format!(
        "writes = true\n[env.prod]\nbase_url = 'http://prod.test'\nservices = {{ sso = '{users}' }}\nprotected = true"
    ));
    assert_error(&back_end.run(&write), 0, &format!("{users} is protected"));
    let by_url = back_end.run("  - {request: POST /a, http_status: 200}");
    by_url.assert_code(0);
    back_end.sandbox.run(["test", "--base-url", users, "--allow-writes"]).assert_code(3);
    assert_eq!((back_end.shop.lines(), back_end.users.lines()), (vec!["POST /a".to_owned()], vec![]));
}

#[test]
fn a_redirect_or_a_link_may_lead_to_another_service_and_nowhere_else() {
    let stranger = Server::start(|_| ok());
    let shop = |request: &Request| {
        let to = request.header("x-to").unwrap();
        let reply = if request.path == "/go" { Reply::status(302) } else { Reply::json(200, json!([1])) };
        reply.header("Location", to).header("Link", format!("<{to}>; rel=\"next\""))
    };
    let back_end = BackEnd::new(shop, |_| Reply::json(200, json!([2])), "deny = '* /admin'");
    for how in ["GET /go, follow_redirects: true", "GET /list, paginate: {next: header.Link}"] {
        let to = |url: String| {
            back_end.run(&format!("  - {{request: {how}, headers: {{X-To: '{url}'}}, http_status: 200}}"))
        };
        to(format!("{}/u/there", back_end.users.url())).assert_code(0);
        assert_error(&to(format!("{}/u/admin", back_end.users.url())), 0, "`deny`");
        assert_error(&to(format!("{}/x", stranger.url())), 0, "the only origins");
    }
    assert_eq!((back_end.users.lines(), stranger.lines()), (vec!["GET /u/there".to_owned(); 2], vec![]));
}

#[test]
fn a_service_has_the_projects_envelope_or_its_own_or_none() {
    let coded = |_: &Request| Reply::json(200, json!({"code": 200, "msg": "fine"}));
    for (own, code) in [("", 3), ("envelope = { ok = '$.code == 200' }", 0), ("envelope = false", 0)] {
        let back_end = BackEnd::new(coded, coded, &format!("[envelope]\nok = '$.code == 0'\n[service.users]\n{own}"));
        back_end.run(ME).assert_code(code);
        back_end.run(&ME.replace("users", "default")).assert_code(3);
    }
}

#[test]
fn each_service_is_held_to_its_own_spec_and_gets_its_own_generated_cases() {
    let back_end = BackEnd::new(|it| thing(it, json!(7)), |it| thing(it, json!(8)), "writes = true");
    back_end.add_specs();
    back_end.run("  - {request: GET /things/1, expect: body conforms}").assert_code(0);
    let run = back_end.run("  - {request: GET /things/1, service: users, expect: body conforms}");
    run.assert_code(1).assert_stdout_has("$.id: the number is not of type");
    let listed = back_end.sandbox.run(["operations", "users_make", "--format", "json"]).json();
    assert_eq!((&listed[0]["service"], &listed[0]["path"]), (&json!("users"), &json!("/things")));

    back_end.sandbox.run(["generate", "--out", "made"]).assert_code(0);
    back_end.sandbox.run(["test", "made"]);
    let deletes = |server: &Server| server.lines().into_iter().filter(|line| line.starts_with("DELETE")).collect();
    let (shop, users): (Vec<_>, Vec<_>) = (deletes(&back_end.shop), deletes(&back_end.users));
    assert!(shop.contains(&"DELETE /things/7".into()) && !shop.contains(&"DELETE /things/8".into()), "{shop:?}");
    assert!(users.contains(&"DELETE /u/things/8".into()) && !users.contains(&"DELETE /u/things/7".into()), "{users:?}");
}

#[test]
fn doctor_names_the_service_that_does_not_answer() {
    let (back_end, closed) = (BackEnd::plain(""), ClosedPort::reserve());
    let project = back_end.sandbox.read("test-agent.toml");
    back_end.sandbox.write("test-agent.toml", project.replace(back_end.users.url(), closed.url()));
    let run = back_end.sandbox.run(["doctor"]);
    run.assert_code(3).assert_stdout_has("service.users").assert_stdout_has("refused the connection");
}

#[cfg(unix)]
#[test]
fn a_resumed_run_cleans_up_on_the_same_service_and_refuses_one_that_has_moved() {
    let is_first = std::sync::atomic::AtomicBool::new(true);
    let slow_once = move |_: &Request| {
        if is_first.swap(false, std::sync::atomic::Ordering::SeqCst) { Reply::never() } else { ok() }
    };
    let back_end = BackEnd::new(slow_once, |request| thing(request, json!(8)), "writes = true");
    let steps = "  - {request: POST /things, service: users, capture: {id: $.id}, cleanup: 'DELETE /things/${id}'}
  - {request: GET /slow, http_status: 200}";
    back_end.sandbox.write("cases/a.yaml", format!("name: a\nsteps:\n{steps}"));
    let running = back_end.sandbox.command(["test"]).spawn();
    back_end.shop.wait_for_requests(1);
    running.kill();

    let project = back_end.sandbox.read("test-agent.toml");
    back_end.sandbox.write("test-agent.toml", project.replace("/u'", "/other'"));
    back_end.sandbox.run(["resume"]).assert_code(2).assert_stderr_has("was against [users] http");
    back_end.sandbox.write("test-agent.toml", project);
    assert_eq!(step(back_end.sandbox.run(["resume", "--format", "json"]).assert_code(0), 0)["service"], "users");
    assert_eq!(back_end.users.lines(), ["POST /u/things", "DELETE /u/things/8"]);
}
