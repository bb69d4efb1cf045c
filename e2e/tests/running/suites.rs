//! Finding, choosing and scheduling cases; their history; and `show`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use e2e::{Reply, Sandbox, Server, Value, json, wait_until};

use crate::support::{column, ok, project};

fn write_case(sandbox: &Sandbox, name: &str, heading: &str) {
    let text = format!("name: {name}\n{heading}\nsteps:\n  - request: GET /{name}\n    http_status: 200\n");
    sandbox.write(format!("cases/{name}.yaml"), text);
}

fn report(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.command(["test", "--format", "json"]).args(flags).run().json()
}

fn bad_ones_fail() -> Server {
    Server::start(|request| if request.path.contains("bad") { Reply::status(400) } else { ok() })
}

#[test]
fn jobs_run_side_by_side_a_serial_case_runs_alone_and_the_order_is_stable() {
    let (active, most, beside_serial) =
        (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let (peak, company) = (most.clone(), beside_serial.clone());
    let server = Server::start(move |request| {
        peak.fetch_max(active.fetch_add(1, SeqCst) + 1, SeqCst);
        wait_until("three run at once", || peak.load(SeqCst) >= 3);
        std::thread::sleep(Duration::from_millis(fastrand::u64(10..40)));
        if request.path == "/e" {
            company.store(active.load(SeqCst), SeqCst);
        }
        active.fetch_sub(1, SeqCst);
        ok()
    });
    let sandbox = project(server.url(), "");
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    names.iter().for_each(|name| write_case(&sandbox, name, if *name == "e" { "serial: true" } else { "" }));
    assert_eq!(column(&report(&sandbox, &["--jobs", "3"]), "name"), names);
    assert_eq!((most.load(SeqCst), beside_serial.load(SeqCst)), (3, 1));
}

#[test]
fn tags_choose_and_leave_out_and_choosing_nothing_is_a_usage_error() {
    let server = bad_ones_fail();
    let sandbox = project(server.url(), "");
    [("a", "tags: [smoke]"), ("b", "tags: [smoke, slow]"), ("c", "")]
        .iter()
        .for_each(|c| write_case(&sandbox, c.0, c.1));
    assert_eq!(column(&report(&sandbox, &["--tag", "smoke"]), "name"), ["a", "b"]);
    assert_eq!(column(&report(&sandbox, &["--tag", "!slow"]), "name"), ["a", "c"]);
    sandbox.run(["test", "--tag", "smok"]).assert_code(2).assert_stderr_has("slow, smoke");
    std::fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.run(["test", "empty"]).assert_code(2).assert_stderr_has("no case selected");
    sandbox.run(["test", "cases", "nowhere"]).assert_code(2).assert_stderr_has("nowhere");
}

#[test]
fn shards_are_even_and_hold_each_case_once_whatever_the_order_of_the_arguments() {
    let server = bad_ones_fail();
    let sandbox = project(server.url(), "");
    let names = ["a", "b", "c", "d", "e"];
    names.iter().for_each(|name| write_case(&sandbox, name, ""));
    assert_eq!(column(&report(&sandbox, &["--shard", "1/2", "cases"]), "name"), ["a", "c", "e"]);
    assert_eq!(column(&report(&sandbox, &["--shard", "2/2", "./cases/d.yaml", "cases"]), "name"), ["b", "d"]);
    assert_eq!(report(&sandbox, &["--shard", "6/6"])["verdict"], "inconclusive");
    sandbox.run(["test", "--shard", "0/2"]).assert_code(2);
}

#[test]
fn fail_fast_skips_the_rest_and_a_run_of_skipped_cases_is_inconclusive() {
    let server = bad_ones_fail();
    let sandbox = project(server.url(), "");
    [("a", "skip: later"), ("bad", ""), ("c", "")].iter().for_each(|case| write_case(&sandbox, case.0, case.1));
    assert_eq!(column(&report(&sandbox, &["--fail-fast", "--jobs", "1"]), "verdict"), ["skipped", "fail", "skipped"]);
    assert!(!server.lines().contains(&"GET /c".to_owned()));
    sandbox.run(["test", "cases/a.yaml"]).assert_code(4);
}

#[test]
fn the_rate_spaces_requests_across_jobs() {
    let server = bad_ones_fail();
    let sandbox = project(server.url(), "");
    ["a", "b", "c", "d", "e"].iter().for_each(|name| write_case(&sandbox, name, ""));
    // A lower bound, which no load on the machine can break.
    assert!(report(&sandbox, &["--rate", "10", "--jobs", "5"])["duration_ms"].as_u64().unwrap() >= 400);
}

#[test]
fn other_yaml_is_passed_over_with_a_warning_unless_it_is_named() {
    let server = bad_ones_fail();
    let sandbox = project(server.url(), "");
    write_case(&sandbox, "a", "");
    sandbox.write("cases/api.yaml", "openapi: 3.0.0\npaths: {}\n");
    sandbox.write("cases/deep/chat.yml", "name: chat\nsteps:\n  - user_input: hello\n");
    sandbox.run(["test", "cases"]).assert_code(0).assert_has("cases/api.yaml, cases/deep/chat.yml");
    sandbox.run(["test", "cases/api.yaml"]).assert_code(2);
}

#[test]
fn every_bad_file_is_listed_and_nothing_is_sent() {
    let server = bad_ones_fail();
    let sandbox = project(server.url(), "");
    write_case(&sandbox, "a", "");
    sandbox.write("cases/b.yaml", "name: b\nstep:\n  - request: GET /b\n");
    sandbox.write("cases/c.yaml", "name: c\nsteps:\n  - request: GET /c\n  - request: GET /${uniqe}\n  - db: rows\n");
    let run = sandbox.run(["test", "cases"]);
    run.assert_code(2).assert_stderr_has("b.yaml:2").assert_stderr_has("c.yaml:4").assert_stderr_has("[query.rows]");
    assert!(server.requests().is_empty() && !sandbox.exists(".test-agent/runs"));
}

#[test]
fn failed_reruns_what_did_not_pass_and_each_failure_has_its_history() {
    let healthy = Arc::new(AtomicBool::new(false));
    let switch = healthy.clone();
    let server = Server::start(move |r| if r.path == "/b" && !switch.load(SeqCst) { Reply::status(400) } else { ok() });
    let sandbox = project(server.url(), "");
    ["a", "b"].iter().for_each(|name| write_case(&sandbox, name, ""));
    assert_eq!(column(&report(&sandbox, &[]), "history"), ["", "new"]);
    let again = sandbox.command(["test", "--failed", "--format", "json", "."]).current_dir("cases").run().json();
    assert!(matches!(column(&again, "history").as_slice(), [only] if only.starts_with("failing since")), "{again}");
    healthy.store(true, SeqCst);
    sandbox.run(["test", "--failed"]).assert_code(0);
    sandbox.run(["test", "--failed"]).assert_code(2).assert_stderr_has("none of them failed");
    healthy.store(false, SeqCst);
    assert_eq!(column(&report(&sandbox, &[]), "history")[1], "flaky: failed 3 of the last 4 runs");
}

#[test]
fn a_passing_case_keeps_its_bodies_only_when_asked() {
    let server = bad_ones_fail();
    let sandbox = project(server.url(), "");
    write_case(&sandbox, "a", "");
    let body = |flags| report(&sandbox, flags)["cases"][0]["steps"][0]["response"]["body"].clone();
    assert_eq!([body(&[]), body(&["-v"])], [Value::Null, json!({"ok": true})]);
}

#[test]
fn a_cases_variables_beat_the_projects_and_a_flag_beats_both() {
    let server = bad_ones_fail();
    let sandbox = project(server.url(), "[vars]\nid = \"project\"");
    sandbox.write("a.yaml", "name: a\nvars: {id: case}\nsteps:\n  - request: GET /${id}\n    http_status: 200\n");
    sandbox.run(["test", "a.yaml"]).assert_code(0);
    sandbox.run(["test", "a.yaml", "--var", "id=flag"]).assert_code(0);
    assert_eq!(server.lines(), ["GET /case", "GET /flag"]);
}

#[test]
fn show_tells_what_was_sent_and_what_came_back_and_gives_the_same_report() {
    let server = Server::replies([Reply::json(400, json!({"message": "no \u{1b}[31mgood"}))]);
    let sandbox = project(server.url(), "");
    sandbox.run(["show"]).assert_code(2).assert_stderr_has("no runs");
    write_case(&sandbox, "a", "");
    let first = report(&sandbox, &[]);
    let shown = sandbox.run(["show"]);
    shown.assert_code(0).assert_stdout_has(&format!("> GET {}/a", server.url())).assert_stdout_has("< HTTP 400");
    shown.assert_stdout_has("http_status == 200").assert_lacks("\u{1b}");
    report(&sandbox, &[]);
    assert_eq!(sandbox.run(["show", first["run"].as_str().unwrap(), "--format", "json"]).json(), first);
    sandbox.run(["show", "1999"]).assert_code(2).assert_stderr_has("the latest are");
}

#[test]
fn old_runs_are_pruned_but_never_a_live_one() {
    let server = bad_ones_fail();
    let sandbox = project(server.url(), "");
    write_case(&sandbox, "a", "");
    let journal = |number: usize| format!(".test-agent/runs/20200101-0000{number:02}-0/journal.jsonl");
    let long_ago = std::time::UNIX_EPOCH + Duration::from_secs(1_600_000_000);
    for number in 0..60 {
        let file = std::fs::File::options().write(true).open(sandbox.write(journal(number), "")).unwrap();
        file.set_modified(long_ago).unwrap();
    }
    let live = std::fs::File::open(sandbox.write(journal(0).replace("journal.jsonl", "unfinished"), "")).unwrap();
    live.lock().unwrap();
    sandbox.run(["test"]).assert_code(0);
    let kept: Vec<_> = (0..60).filter(|number| sandbox.exists(journal(*number))).collect();
    assert_eq!(kept, [0].into_iter().chain(11..60).collect::<Vec<_>>());
}

#[test]
fn a_suite_too_large_to_hold_as_it_is_reports_every_case() {
    const CASES: usize = 10_200;
    let server = Server::start(|_| ok());
    let sandbox = project(server.url(), "");
    let write = |file: usize, status: u16| {
        let case = |n| format!("name: c{n}\nsteps:\n  - request: GET /{n}\n    http_status: {status}\n");
        let cases: Vec<_> = (file * 100..(file + 1) * 100).map(case).collect();
        sandbox.write(format!("cases/{file:03}.yaml"), cases.join("---\n"));
    };
    let last = CASES / 100 - 1;
    write(last, 201);
    sandbox.run(["test", "cases"]).assert_code(1);
    (0..=last).for_each(|file| write(file, 200));

    let run = sandbox.command(["test", "cases", "--report-json", "all.json", "--report-junit", "all.xml"]);
    let run = run.timeout(std::time::Duration::from_secs(600)).run();
    run.assert_code(0).assert_stdout_has("10200 cases: 10200 passed").assert_stdout_has("Calls: 10200 ok");
    let report = sandbox.read_json("all.json");
    assert!(column(&report, "name").into_iter().eq((0..CASES).map(|n| format!("c{n}"))));
    assert_eq!(report["cases"][CASES - 1]["steps"][0]["name"], format!("GET /{}", CASES - 1));
    assert_eq!(sandbox.read("all.xml").matches("<testcase ").count(), CASES);
    assert!(sandbox.run(["show", "--format", "json"]).json() == report);
    sandbox.run(["test", "cases", "--failed"]).assert_code(2).assert_stderr_has("none of them failed");
}

#[test]
fn an_environment_of_one_job_gets_its_cases_one_after_another() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::status(200)));
    sandbox.write("test-agent.toml", format!("[env.test]\nbase_url = '{}'\njobs = 1", server.url()));
    let case = |name| format!("---\nname: {name}\nsteps: [{{request: GET /{name}, http_status: 200, repeat: 5}}]\n");
    sandbox.write("a.yaml", ["a", "b", "c"].map(case).concat());
    sandbox.run(["test", "a.yaml"]).assert_code(0);
    assert!(server.lines().is_sorted(), "{:?}", server.lines());
}
