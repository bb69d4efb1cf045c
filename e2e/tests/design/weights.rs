//! `lenient`, `guard` and `optional` in a case file.

use e2e::{Output, Reply, Sandbox, Server, json};

const LENIENT: &str = "{ check: http_status == 400, clause: numbers are refused, lenient: true }";

fn run(steps: &str, status: u16, flags: &[&str]) -> (Output, Vec<String>) {
    let server = Server::start(move |_| Reply::json(status, json!({"id": 7, "name": "theirs", "items": []})));
    let sandbox = Sandbox::new();
    sandbox.write("a.yaml", format!("name: a\nsteps:\n{steps}\n---\nname: b\nsteps:\n{steps}\n"));
    let command = sandbox.command(["test", "a.yaml", "--allow-writes", "--base-url", server.url()]);
    (command.args(flags).run(), server.lines())
}

#[test]
fn a_lenient_check_gives_one_note_and_fails_only_when_strict_or_on_a_5xx() {
    let steps = format!("- request: POST /a\n  expect: ['duration < 1h', {LENIENT}]");
    let (noted, _) = run(&steps, 200, &[]);
    assert_eq!(noted.assert_code(0).stdout.matches("numbers are refused (2 cases").count(), 1, "{noted}");
    run(&steps, 400, &[]).0.assert_code(0).assert_lacks("numbers are refused");
    run(&steps, 200, &["--strict"]).0.assert_code(1).assert_stdout_has("have one cause");
    run(&steps, 500, &[]).0.assert_code(1);
    let report = run(&steps, 200, &["--format", "json"]).0.json();
    assert_eq!(report["cases"][0]["steps"][0]["tolerated"][0]["actual"], 200);
}

#[test]
fn neither_a_tolerated_check_nor_a_guard_earns_a_pass() {
    run(&format!("- request: POST /a\n  expect: [{LENIENT}]"), 200, &[]).0.assert_code(4);
    run("- request: POST /a\n  expect: [{ check: $.id == 7, guard: true }]", 200, &[]).0.assert_code(4);
}

#[test]
fn a_clean_up_is_sent_only_if_its_guard_held() {
    let steps = |name: &str| {
        format!(
            "- request: POST /a\n  expect: [$.id > 0, {{ check: '$.name == \"{name}\"', guard: true }}]\n  \
             capture: {{ id: $.id }}\n  cleanup: DELETE /a/${{id}}"
        )
    };
    let (held, sent) = run(&steps("theirs"), 200, &[]);
    assert!(held.code == 0 && sent.contains(&"DELETE /a/7".to_owned()), "{held}");
    let (broken, sent) = run(&steps("${unique}"), 200, &[]);
    broken.assert_code(1).assert_stdout_has("a guard of POST /a did not hold");
    assert_eq!(sent, ["POST /a", "POST /a"]);
}

#[test]
fn an_optional_capture_that_finds_nothing_leaves_its_variable_unset() {
    let steps = "- request: GET /a\n  capture: { first: { from: '$.items[0].id', optional: true } }\n\
                 - request: GET /a/${first}\n  when: first exists\n  http_status: 200";
    let (output, sent) = run(steps, 200, &[]);
    output.assert_code(4);
    assert_eq!(sent, ["GET /a", "GET /a"]);
}

#[test]
fn a_premise_that_does_not_hold_ends_the_case_undecided_and_expects_no_other_failure() {
    let premise = "- request: POST /a\n  expect: [{ check: http_status != 409, premise: true }]";
    let steps = format!("{premise}\n- request: GET /b\n  http_status: 200");
    let (undecided, sent) = run(&steps, 409, &[]);
    undecided.assert_code(4).assert_stdout_has("it is a premise");
    assert_eq!(sent, ["POST /a"; 2]);
    run(&steps, 200, &[]).0.assert_code(0);
    run(&steps, 403, &[]).0.assert_code(3);
    run(premise, 200, &[]).0.assert_code(4);
    run("- request: POST /a\n  expect: [{ check: $.id == 8, premise: true }]", 500, &[]).0.assert_code(3);
}
