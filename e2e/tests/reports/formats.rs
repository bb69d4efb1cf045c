use std::collections::BTreeMap;
use std::process::Stdio;

use e2e::{Sandbox, Value, json, repo_dir};
use quick_xml::events::Event;

use crate::{ALL_REPORTS, case, every_verdict, server};

/// How often each element occurs in a well-formed document.
fn elements(xml: &str) -> BTreeMap<String, usize> {
    assert!(!xml.contains(|c: char| c.is_control() && !"\n\t".contains(c)), "XML forbids control characters");
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut counts = BTreeMap::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                *counts.entry(tag.name().as_ref().to_owned()).or_default() += 1;
            }
            Event::Eof => return counts,
            _ => {}
        }
    }
}

/// Closes every object of the schema, so that a field which it does not describe is a fault.
fn close(schema: &mut Value) {
    if schema.get("properties").is_some() {
        schema["additionalProperties"] = false.into();
    }
    schema.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()).for_each(close);
}

fn faults(report: &Value) -> Vec<String> {
    let schema = std::fs::read_to_string(repo_dir().join("docs/schemas/report.schema.json")).unwrap();
    let mut schema: Value = serde_json::from_str(&schema).unwrap();
    close(&mut schema);
    let validator = jsonschema::validator_for(&schema).unwrap();
    validator.iter_errors(report).map(|fault| format!("{}: {fault}", fault.instance_path())).collect()
}

#[test]
fn every_format_gives_the_same_counts() {
    let (sandbox, server) = (every_verdict(), server());
    let run = sandbox.command(["test", "cases", "--base-url", server.url()]).args(ALL_REPORTS).run();
    run.assert_code(1)
        .assert_stdout_has("FAIL  10 cases: 4 passed (1 flaky), 2 failed, 2 errors, 1 inconclusive, 1 skipped.");
    run.assert_stdout_has("--> cases/b.yaml:5").assert_stdout_has("Reproduce: curl").assert_lacks("\u{1b}");

    let summary = json!({"cases": 10, "pass": 4, "fail": 2, "error": 2, "inconclusive": 1, "skipped": 1, "flaky": 1, "unverified": 0});
    assert_eq!(sandbox.read_json("out/r.json")["summary"], summary);

    let xml = sandbox.read("out/r.xml");
    let counts = elements(&xml);
    assert_eq!(["testcase", "failure", "error", "skipped"].map(|name| counts[name]), [10, 2, 3, 1]);
    assert!(xml.contains(r#"tests="10" failures="2" errors="3" skipped="1""#) && !counts.contains_key("script"));

    assert!(sandbox.read("out/r.md").contains("| 10 | 4 | 2 | 2 | 1 | 1 |\n"));

    let html = sandbox.read("out/r.html");
    for verdict in ["pass", "fail", "error", "inconclusive", "skipped"] {
        assert!(html.contains(&format!(r#"data-filter="{verdict}" data-count="{}""#, summary[verdict])));
        assert_eq!(json!(html.matches(&format!(r#"class="case {verdict}""#)).count()), summary[verdict]);
    }
    assert!(!html.contains("<img") && html.matches("<script").count() == 1);
}

#[test]
fn the_json_report_fits_its_schema_and_is_alone_on_stdout() {
    let (sandbox, server) = (every_verdict(), server());
    let run = sandbox.command(["test", "cases", "--base-url", server.url(), "--format", "json", "-v"]);
    let mut report = run.env("GITHUB_ACTIONS", "true").run().assert_stderr_has("::error file=").json();
    assert_eq!(faults(&report), [""; 0]);
    report["cases"][0]["verdict"] = "fine".into();
    assert_eq!(faults(&report).len(), 1);

    sandbox.write("talk.yaml", "steps: [{user_input: GET /ok, max_tool_calls: 1}]\n");
    let flags = ["--base-url", server.url(), "--repeat", "2", "--format", "json"];
    assert_eq!(faults(&sandbox.command(["scenario", "talk.yaml"]).args(flags).run().json()), [""; 0]);
}

#[test]
fn fail_on_flaky_reaches_every_report() {
    let (sandbox, server) = (every_verdict(), server());
    let run = sandbox
        .command(["test", "cases/d.yaml", "--fail-on-flaky", "--base-url", server.url()])
        .args(ALL_REPORTS)
        .run();
    run.assert_code(1).assert_stdout_has("0 passed, 1 failed (1 flaky).").assert_stdout_has("--fail-on-flaky");
    assert_eq!(elements(&sandbox.read("out/r.xml"))["failure"], 1);
    sandbox.run(["merge", "out/r.json"]).assert_code(1);
}

#[test]
fn github_actions_gets_annotations_from_its_root_and_a_summary() {
    let (sandbox, server) = (every_verdict(), server());
    let summary = sandbox.write("summary.md", "An earlier step.\n");
    let run = sandbox.command(["test", ".", "--base-url", server.url()]).current_dir("cases");
    let run = run
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_WORKSPACE", sandbox.root())
        .env("GITHUB_STEP_SUMMARY", summary)
        .run();
    let token = run.stdout.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let (_, commands) = run.stdout.split_once(&format!("\n::{token}::\n")).unwrap();
    assert!(commands.starts_with("::error file=cases/b.yaml,line=5,title=FAIL case b::"), "{run}");
    assert_eq!(commands.lines().count(), 6, "{run}");
    assert!(sandbox.read("summary.md").starts_with("An earlier step.\n## ❌ FAIL"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_still_writes_every_report_and_none_is_green() {
    let (sandbox, server) = (Sandbox::new(), server());
    sandbox.write("a.yaml", case("quick", "/ok") + "---\n" + &case("slow", "/slow"));
    let running =
        sandbox.command(["test", "a.yaml", "--jobs", "1", "--base-url", server.url()]).args(ALL_REPORTS).spawn();
    server.wait_for_requests(2);
    running.interrupt();
    running.wait().assert_code(130).assert_stdout_has("interrupted");
    assert_eq!(sandbox.read_json("out/r.json")["verdict"], "inconclusive");
    assert!(elements(&sandbox.read("out/r.xml")).contains_key("error"));
    assert_eq!(sandbox.files("out").len(), 4);
}

#[test]
fn a_report_that_cannot_be_written_spoils_a_pass_and_spares_the_others() {
    let (sandbox, server) = (every_verdict(), server());
    let flags = ["--base-url", server.url(), "--report-json", "cases/a.yaml/r.json", "--report-md", "r.md"];
    sandbox
        .command(["test", "cases/a.yaml"])
        .args(flags)
        .run()
        .assert_code(3)
        .assert_stderr_has("cannot write the report");
    assert!(sandbox.exists("r.md"));
    sandbox
        .command(["test", "cases/b.yaml"])
        .args(flags)
        .run()
        .assert_code(1)
        .assert_stderr_has("cannot write the report");
}

#[test]
fn colour_can_be_forced_and_forbidden() {
    let (sandbox, server) = (every_verdict(), server());
    let forced = || sandbox.command(["test", "cases/a.yaml", "--base-url", server.url()]).env("CLICOLOR_FORCE", "1");
    forced().run().assert_stdout_has("\u{1b}[1;32mPASS");
    forced().env("NO_COLOR", "1").run().assert_lacks("\u{1b}");
}

#[test]
fn a_closed_pipe_changes_neither_the_exit_code_nor_stderr() {
    let (sandbox, server) = (every_verdict(), server());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command(["test", "cases/b.yaml", "--base-url", server.url()]).into_command();
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(1), ""));
}

#[test]
fn the_page_shows_a_tolerated_check_in_its_step() {
    let (sandbox, server) = (Sandbox::new(), server());
    sandbox.write("a.yaml", case("a", "/ok") + "      - {check: $.value == 7, lenient: true}\n");
    sandbox.run(["test", "a.yaml", "--base-url", server.url(), "--report-html", "r.html"]).assert_code(0);
    let page = sandbox.read("r.html");
    let row = page.split(r#"<tr class="inconclusive">"#).nth(1).unwrap().split("</tr>").next().unwrap();
    assert!(row.contains("tolerated without --strict") && row.contains("expected 7, actual 1"), "{row}");
}
