//! Flows, and the steps that `use` them.

use e2e::{Reply, Sandbox, Server, json};

use crate::support::{Store, case, column, project, run_steps, step};

const THING: &str = r#"flow: thing
description: A new thing
vars: {name: "n${random_digits(9)}"}
steps:
  - request: POST /things
    json: {name: "${name}"}
    http_status: 201
    capture: {id: $.id}
    cleanup: DELETE /things/${id}
  - request: POST /things/${id}/pay?for=${name}
"#;
const READ: &str = "  - request: GET /things/${id}\n    http_status: 200\n";

fn with_thing(server: &Server) -> Sandbox {
    let sandbox = project(server.url(), "writes = true");
    sandbox.write("flows/thing.yaml", THING);
    sandbox
}

#[test]
fn flows_nest_and_repeat_and_their_captures_and_clean_ups_become_the_cases() {
    let store = Store::default();
    let server = store.serve(|_| None);
    let sandbox = with_thing(&server);
    sandbox.write(
        "cases/pair.yaml",
        "flow: pair\nsteps:\n  - {use: thing, with: {name: '${stem}1'}, capture: {first: $.id}}\n  - {use: thing, with: {name: '${stem}2'}}\n",
    );
    sandbox.write(
        "cases/a.yaml",
        "vars: {name: own}\nsteps:\n  - {use: pair, with: {stem: x}}\n  - request: GET /things/${first}?${name}=${id}\n    http_status: 200\n",
    );
    let run = sandbox.run(["test", "--format", "json"]);
    assert_eq!(column(&run.assert_code(0).json(), "name"), ["a"]);
    let sent = [
        "POST /things",
        "POST /things/id-x1/pay?for=x1",
        "POST /things",
        "POST /things/id-x2/pay?for=x2",
        "GET /things/id-x1?own=id-x2",
        "DELETE /things/id-x2",
        "DELETE /things/id-x1",
    ];
    assert_eq!(server.lines(), sent);
    assert_eq!((&step(&run, 0)["flow"], &step(&run, 0)["line"]), (&json!("pair > thing"), &json!(3)));
    assert_eq!(case(&run)["steps"].as_array().unwrap().len(), sent.len());
}

#[test]
fn the_checks_of_a_flow_can_spoil_a_pass_and_never_earn_one() {
    let store = Store::default();
    let server = store.serve(|_| None);
    let sandbox = with_thing(&server);
    run_steps(&sandbox, "  - use: thing\n").assert_code(4).assert_stdout_has("the case has none of its own");

    sandbox.write("flows/thing.yaml", THING.replace("201", "202"));
    run_steps(&sandbox, &format!("  - use: thing\n{READ}")).assert_code(1);
    sandbox.run(["test"]).assert_stdout_has("[thing] POST /things").assert_stdout_has("curl ");
    assert!(store.ids().is_empty() && !server.lines().iter().any(|line| line.starts_with("GET")));
}

#[test]
fn a_flow_obeys_the_write_policy_its_condition_and_its_sender() {
    let server = Store::default().serve(|_| None);
    let sandbox = project(server.url(), "[identity.bob]\nheaders = { X-User = \"bob-the-builder\" }");
    sandbox.write("flows/thing.yaml", THING);
    assert_eq!(
        step(run_steps(&sandbox, &format!("  - use: thing\n{READ}")).assert_code(3), 0)["error"]["kind"],
        "refused"
    );
    assert!(server.requests().is_empty());

    sandbox.write(
        "cases/a.yaml",
        format!("steps:\n  - {{use: thing, when: unique == 'a'}}\n  - {{use: thing, as: bob}}\n{READ}"),
    );
    sandbox.run(["test", "--allow-writes"]).assert_code(0);
    let senders: Vec<bool> = server.requests().iter().map(|request| request.header("x-user").is_some()).collect();
    assert_eq!((senders.len(), senders[0], senders[1], senders[3]), (4, true, true, true));
}

#[test]
fn a_wrong_use_is_refused_with_its_place_before_anything_is_sent() {
    let server = Server::start(|_| Reply::status(200));
    let other = |steps: &str| format!("flow: other\nsteps: [{steps}]\n");
    for (used, file, told) in [
        ("thnig", other("use: thing"), "a.yaml:4: there is no flow `thnig`; did you mean `thing`?"),
        ("other", other("use: other"), "uses itself: other → other"),
        ("other", other("use: back") + "---\nflow: back\nsteps: [use: other]", "other → back → other"),
        ("other", other("use: gone"), "other.yaml:2)"),
        ("thing", THING.to_owned(), "two flows are called `thing`, at flows"),
        ("other", other("request: 'GET /${sku}'"), "a.yaml:4: the flow `other` needs the input `sku`"),
        ("thing, with: {nmae: a}", other("use: thing"), "has no input `nmae`; did you mean `name`?"),
        ("other", other("db: rows"), "other.yaml:2: the project has no [query.rows]"),
        ("other", other("reqest: GET /a"), "other.yaml:2: unknown key `reqest`"),
        ("other", other("use: thing") + "vars: {id: 1}", "`id` is both an input and a capture"),
        ("thing, repeat: 2", other("use: thing"), "a.yaml:4: `repeat` cannot go with `use`"),
    ] {
        let sandbox = with_thing(&server);
        sandbox.write("flows/other.yaml", file);
        run_steps(&sandbox, &format!("  - request: GET /first\n  - {{use: {used}}}\n"))
            .assert_code(2)
            .assert_stderr_has(told);
    }
    assert!(server.requests().is_empty());
}

#[cfg(unix)]
#[test]
fn resume_goes_on_with_the_inputs_that_were_drawn_and_notices_a_changed_flow() {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    for is_changed in [false, true] {
        let (store, is_first) = (Store::default(), AtomicBool::new(true));
        let server = store.serve(move |request| {
            let hangs = request.method == "GET" && is_first.swap(false, SeqCst);
            hangs.then(|| Reply::status(200).delay(std::time::Duration::from_secs(300)))
        });
        let sandbox = project(server.url(), "writes = true");
        let flow = THING.replace("  - request: POST /things/$", &format!("{READ}  - request: POST /things/$"));
        sandbox.write("elsewhere/thing.yaml", &flow);
        sandbox.write("elsewhere/a.yaml", format!("steps:\n  - use: thing\n{READ}"));
        sandbox.write("cases/unrelated.yaml", "skip: true");
        let running = sandbox.command(["test", "elsewhere"]).spawn();
        server.wait_for_requests(2);
        running.kill();
        let name = server.requests()[0].json()["name"].as_str().unwrap().to_owned();
        if is_changed {
            sandbox.write("elsewhere/thing.yaml", flow.replace("\"n$", "\"m$"));
            sandbox.run(["resume"]).assert_stdout_has("cannot be resumed").assert_stdout_has(&format!("id-{name}"));
            assert_eq!(server.requests().len(), 2);
        } else {
            sandbox.run(["resume"]).assert_code(0);
            assert_eq!(server.lines()[3], format!("POST /things/id-{name}/pay?for={name}"));
            assert!(store.ids().is_empty());
        }
    }
}

#[test]
fn a_variable_that_only_a_captures_condition_reads_is_an_input() {
    let server = Server::start(|_| Reply::json(200, json!({"id": 7, "kind": "tea"})));
    let sandbox = project(server.url(), "");
    let capture = "{id: {from: $.id, when: '$.kind == ${kind}'}}";
    sandbox.write("flows/find.yaml", format!("flow: find\nsteps: [{{request: GET /a, capture: {capture}}}]"));
    run_steps(&sandbox, &format!("  - {{use: find, with: {{kind: tea}}}}\n{READ}")).assert_code(0);
    assert_eq!(server.lines(), ["GET /a", "GET /things/7"]);
}
