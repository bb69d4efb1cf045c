//! Runs that are killed, interrupted, or cannot write their journal.
#![cfg(unix)]

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use e2e::{Reply, Request, Running, Sandbox, Server, json, wait_until};

use crate::support::{Store, case, column, journal, project};

/// Seven requests: two creates, a write, two reads and two clean-ups. `STATUS` decides the verdict.
const FLOW: &str = r#"name: NAME
steps:
  - request: POST /things
    json: {name: "NAME-${index}"}
    repeat: 2
    capture: {id: $.id}
    cleanup: DELETE /things/${id}
  - request: GET /things/${id}?first
  - request: POST /things/${id}/pay
  - request: GET /things/${id}?last
    http_status: STATUS
"#;
const CASES: usize = 5;

fn write_suite(sandbox: &Sandbox, cases: usize) {
    for number in 0..cases {
        let text =
            FLOW.replace("NAME", &format!("c{number}")).replace("STATUS", if number == 2 { "418" } else { "200" });
        sandbox.write(format!("cases/{number}.yaml"), text);
    }
}

#[track_caller]
fn assert_no_write_twice(server: &Server) {
    let mut seen = HashSet::new();
    for request in server.requests().iter().filter(|request| request.method != "GET") {
        assert!(seen.insert((request.line(), request.text())), "{} {} twice", request.line(), request.text());
    }
}

/// A server that holds back its first answer to a request whose line ends in `ending`, for longer than any test.
fn hanging_once(store: &Store, ending: &'static str) -> (Server, Arc<AtomicBool>) {
    let (store, reached) = (store.clone(), Arc::new(AtomicBool::new(false)));
    let flag = reached.clone();
    let server = Server::start(move |request: &Request| {
        let hangs = request.line().ends_with(ending) && !flag.swap(true, SeqCst);
        store.answer(request).delay(Duration::from_secs(if hangs { 300 } else { 0 }))
    });
    (server, reached)
}

fn run_until(sandbox: &Sandbox, reached: &AtomicBool, flags: &[&str]) -> Running {
    let running = sandbox.command(["test", "cases", "--jobs", "1"]).args(flags).spawn();
    wait_until("the request that hangs arrives", || reached.load(SeqCst));
    running
}

#[test]
fn killed_at_thirty_points_a_suite_resumes_to_the_same_verdicts_with_no_write_sent_twice() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut without_loss = 0;
    for point in 1..=30 {
        let store = Store::default();
        let (answering, is_read_slow) = (store.clone(), random.bool());
        // Slow reads make it likely that the kill falls between two writes; slow writes, that it falls into one.
        let server = Server::start(move |request| {
            let is_slow = (request.method == "GET") == is_read_slow;
            answering.answer(request).delay(Duration::from_millis(if is_slow { 15 } else { 0 }))
        });
        let sandbox = project(server.url(), "writes = true");
        write_suite(&sandbox, CASES);
        let running = sandbox.command(["test", "cases", "--jobs", &random.usize(1..4).to_string()]).spawn();
        server.wait_for_requests(point);
        std::thread::sleep(Duration::from_micros(random.u64(..4000)));
        running.kill();

        let resumed = sandbox.run(["resume", "--format", "json"]);
        // On a loaded machine the run may be over before the kill arrives.
        let report = if resumed.code == 2 { sandbox.run(["show", "--format", "json"]).json() } else { resumed.json() };
        assert_no_write_twice(&server);
        assert_eq!(report["summary"]["cases"], CASES, "{resumed}");
        for (number, case) in report["cases"].as_array().unwrap().iter().enumerate() {
            let in_flight = case.to_string().contains("\"in_flight\"");
            assert!(in_flight || case["verdict"] == if number == 2 { "fail" } else { "pass" }, "{point}: {resumed}");
            let left = store.ids().into_iter().filter(|id| id.starts_with(&format!("id-c{number}"))).count();
            assert!(left <= case["left_behind"].as_array().unwrap().len(), "{point}: {resumed}");
        }
        without_loss += usize::from(!report.to_string().contains("\"in_flight\""));
    }
    assert!(without_loss > 0, "no kill fell between two writes, so nothing was shown about those");
}

#[test]
fn a_case_goes_on_from_its_last_write_and_finished_cases_are_not_repeated() {
    let store = Store::default();
    let (server, reached) = hanging_once(&store, "c1-2?first");
    let sandbox = project(server.url(), "writes = true");
    write_suite(&sandbox, 2);
    run_until(&sandbox, &reached, &[]).kill();
    sandbox
        .run(["show"])
        .assert_code(0)
        .assert_stdout_has("did not finish")
        .assert_stdout_has("DELETE /things/id-c1-2");
    let before = server.requests().len();
    sandbox.command(["resume"]).current_dir("cases").run().assert_code(0);
    assert_eq!((server.lines()[before].as_str(), server.requests().len() - before), ("GET /things/id-c1-2?first", 5));
    assert!(store.ids().is_empty());
    sandbox.run(["resume"]).assert_code(2).assert_stderr_has("has finished");
}

#[test]
fn a_write_in_flight_is_reported_and_not_resent_and_the_clean_up_runs() {
    let store = Store::default();
    let (server, reached) = hanging_once(&store, "/pay");
    let sandbox = project(server.url(), "writes = true");
    write_suite(&sandbox, 1);
    run_until(&sandbox, &reached, &[]).kill();
    sandbox.run(["resume"]).assert_code(3).assert_stdout_has("POST /things/id-c0-2/pay was in flight");
    assert_no_write_twice(&server);
    assert!(store.ids().is_empty());
}

#[test]
fn after_ctrl_c_a_case_that_was_cleaned_up_starts_again_unless_a_write_would_repeat() {
    for (lasting, verdict) in [("", "pass"), ("  - request: POST /things\n    json: {name: lasting}\n", "inconclusive")]
    {
        let (server, reached) = hanging_once(&Store::default(), "?first");
        let sandbox = project(server.url(), "writes = true");
        let text = FLOW.replace("NAME-", "${unique}-").replace("STATUS", "200");
        sandbox.write("cases/a.yaml", text.replace("steps:\n", &format!("steps:\n{lasting}")));
        sandbox.write("cases/b.yaml", &text);
        let running = run_until(&sandbox, &reached, &[]);
        running.interrupt();
        running.wait().assert_code(130);
        assert_eq!(column(&sandbox.run(["resume", "--format", "json"]).json(), "verdict"), [verdict, "pass"]);
        assert_no_write_twice(&server);
    }
}

#[test]
fn clean_up_that_needs_a_secret_is_listed_as_left_behind() {
    let store = Store::default();
    let (server, reached) = hanging_once(&store, "?first");
    let sandbox = project(server.url(), "writes = true");
    let text = FLOW.replace("STATUS", "200").replace("{id: $.id}", "{id: {from: $.id, secret: true}}");
    sandbox.write("cases/a.yaml", text);
    run_until(&sandbox, &reached, &[]).kill();
    let run = sandbox.run(["resume", "--format", "json"]);
    assert_eq!(
        case(run.assert_code(3).assert_stdout_has("needs a secret"))["left_behind"].as_array().unwrap().len(),
        2
    );
    assert!(!journal(&sandbox).1.contains("id-NAME"));
}

#[test]
fn a_secret_variable_must_be_given_again_and_the_other_settings_are_kept() {
    let (server, reached) = hanging_once(&Store::default(), "?first");
    let sandbox = Sandbox::new();
    let headers = "    headers: {X-Key: '${api_token}', X-Shop: '${shop}'}\n";
    sandbox.write("cases/a.yaml", FLOW.replace("STATUS", "200") + headers);
    let flags = ["--base-url", server.url(), "--allow-writes", "--var", "api_token=T0P-secret", "--var", "shop=north"];
    run_until(&sandbox, &reached, &flags).kill();
    assert!(!journal(&sandbox).1.contains("T0P-secret"));
    sandbox.run(["resume"]).assert_code(2).assert_stderr_has("--var api_token=");
    let other = Server::replies([Reply::status(200)]);
    sandbox.run(["resume", "--var", "api_token=x", "--base-url", other.url()]).assert_code(2);
    sandbox.run(["resume", "--var", "api_token=T0P-secret"]).assert_code(0);
    assert!(
        server
            .requests()
            .iter()
            .any(|r| (r.header("x-key"), r.header("x-shop")) == (Some("T0P-secret"), Some("north")))
    );
}

#[test]
fn a_case_that_was_edited_or_removed_repeats_no_write_and_loses_no_clean_up() {
    let (server, reached) = hanging_once(&Store::default(), "?first");
    let sandbox = project(server.url(), "writes = true");
    write_suite(&sandbox, 1);
    run_until(&sandbox, &reached, &[]).kill();
    let text = sandbox.read("cases/0.yaml");
    sandbox.write("cases/0.yaml", text.replace("name: c0\n", "name: renamed\n"));
    sandbox.run(["resume"]).assert_code(2).assert_stderr_has("DELETE /things/id-c0-1");
    sandbox.write("cases/0.yaml", text.replace("steps:\n", "steps:\n  - request: GET /things/new\n"));
    sandbox.run(["resume"]).assert_code(3).assert_stdout_has("DELETE /things/id-c0-1");
    assert_no_write_twice(&server);
}

#[test]
fn a_torn_last_line_is_dropped_and_a_damaged_or_newer_journal_is_refused() {
    let store = Store::default();
    let (server, reached) = hanging_once(&store, "?first");
    let sandbox = project(server.url(), "writes = true");
    write_suite(&sandbox, 1);
    run_until(&sandbox, &reached, &[]).kill();
    let (name, text) = journal(&sandbox);
    sandbox.write(&name, text.replacen("{\"sending\"", "{\"sendi", 1));
    sandbox.run(["resume"]).assert_code(2).assert_stderr_has("is damaged");
    sandbox.write(&name, text.replacen("\"format\":1", "\"format\":2", 1));
    sandbox.run(["resume"]).assert_code(2).assert_stderr_has("newer test-agent");
    sandbox.write(&name, text + "{\"round\":{\"spot\":{\"posi");
    sandbox.run(["resume"]).assert_code(0).assert_has("last line was cut off");
    sandbox.run(["show"]).assert_code(0);
    assert!(store.ids().is_empty());
}

#[test]
fn on_a_full_disk_no_write_leaves_unrecorded_and_the_clean_up_still_runs() {
    for blocks in [3, 8, 24] {
        let store = Store::default();
        let server = store.serve(|_| None);
        let sandbox = project(server.url(), "writes = true");
        write_suite(&sandbox, CASES);
        // A limit on the size of files makes writes fail as a full disk does.
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" test cases --jobs 1 --format json");
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", &script]).arg(e2e::binary()).env_clear().current_dir(sandbox.root()).output().unwrap();
        let report: e2e::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["cases"][CASES - 1]["steps"][0]["error"]["kind"], json!("journal"), "{report}");
        assert!(report["warnings"].to_string().contains("make room") && store.ids().is_empty(), "{report}");

        let resumed = sandbox.run(["resume", "--format", "json"]).json();
        assert_eq!(column(&resumed, "verdict")[CASES - 1], "pass", "{resumed}");
        assert_no_write_twice(&server);
    }
}

#[test]
fn two_runs_in_one_folder_keep_apart_and_a_live_run_cannot_be_resumed() {
    let (server, reached) = hanging_once(&Store::default(), "?first");
    let sandbox = project(server.url(), "writes = true");
    write_suite(&sandbox, 1);
    sandbox.write("other.yaml", FLOW.replace("NAME", "other").replace("STATUS", "200"));
    let first = run_until(&sandbox, &reached, &[]);
    let name = sandbox.run(["show", "--format", "json"]).json()["run"].as_str().unwrap().to_owned();
    sandbox.run(["resume", &name]).assert_code(2).assert_stderr_has("still running");
    sandbox.run(["test", "other.yaml"]).assert_code(0);
    first.kill();
    assert_eq!(sandbox.run(["resume", "--format", "json"]).assert_code(0).json()["run"], name);
}

#[test]
fn a_resumed_case_goes_on_with_the_random_values_that_it_used() {
    let store = Store::default();
    let (server, reached) = hanging_once(&store, "?wait");
    let sandbox = project(server.url(), "writes = true");
    let text = r#"vars: {name: "${uuid()}"}
steps:
  - request: POST /things
    json: {name: "${name}"}
    cleanup: DELETE /things/id-${name}
  - request: POST /things
    each: {other: ["${uuid()}"]}
    json: {name: "${other}"}
    cleanup: DELETE /things/id-${other}
  - {when: name == "", request: POST /never}
  - request: GET /things/id-${name}?wait
    http_status: 200
"#;
    sandbox.write("cases/a.yaml", text);
    run_until(&sandbox, &reached, &[]).kill();
    sandbox.run(["resume"]).assert_code(0);
    assert_no_write_twice(&server);
    assert_eq!(store.ids(), [""; 0]);
}
