//! `approve` takes checks off the review list until they change, and touches little else.

use e2e::{Sandbox, Server, Value, json};
use regex::bytes::Regex;

use crate::server;

const CASES: &str = "\
# 订单的用例
name: first   # keep me
vars: {wanted: 1}

# About the steps.
steps:
    -   request: GET /ok
        expect:
          - {check: '$.value == ${wanted}', clause: 金额正确, basis: model}
          - {check: $.value is number, basis: recording}
---
name: by hand
steps: [{request: GET /ok, http_status: 200}]
---
steps:
  - request: GET /ok
    expect: {check: $.value > 0, basis: model}";

fn report(sandbox: &Sandbox, server: &Server) -> Value {
    sandbox.run(["test", "a.yaml", "--base-url", server.url(), "--format", "json"]).json()
}

fn to_review(sandbox: &Sandbox, server: &Server) -> u64 {
    report(sandbox, server)["summary"]["unverified"].as_u64().unwrap()
}

#[test]
fn approved_checks_leave_the_review_list_and_the_file_gains_one_line_for_each_case() {
    let (sandbox, server) = (Sandbox::new(), server());
    sandbox.write("a.yaml", CASES);
    let run = sandbox.run(["test", "a.yaml", "-v", "--base-url", server.url()]);
    run.assert_stdout_has("Checks: 4 passed, 0 failed.  Of these, 3 to review.").assert_stdout_has("from a recording");
    sandbox.run(["approve", "a.yaml"]).assert_code(0).assert_stdout_has("a.yaml: 3 checks approved");
    let approved = sandbox.read("a.yaml");
    let (added, kept): (Vec<_>, Vec<_>) = approved.split('\n').partition(|line| line.starts_with("approved: "));
    assert_eq!((added.len(), kept.join("\n").as_str()), (2, CASES));
    assert!(approved.contains("# About the steps.\nsteps:"), "{approved}");

    let after = report(&sandbox, &server);
    assert_eq!((&after["summary"]["unverified"], &after["verdict"]), (&json!(0), &json!("pass")));
    assert_eq!(after["cases"][0]["steps"][0]["checks"][0]["basis"], "approved");
    assert_eq!(sandbox.run(["approve", "a.yaml", "--format", "json"]).assert_code(0).json(), json!({"approved": []}));
    assert_eq!(sandbox.read("a.yaml"), approved);
}

#[test]
fn an_approval_lapses_when_the_checks_change_and_only_then() {
    let (sandbox, server) = (Sandbox::new(), server());
    sandbox.write("a.yaml", CASES);
    sandbox.run(["approve", "."]).assert_code(0);
    let approved = sandbox.read("a.yaml");
    for (old, new, marked) in [
        ("name: first   # keep me", "name: renamed\ntags: [smoke]", 0),
        ("$.value is number", "'$.value  is  number'", 0),
        ("$.value > 0", "$.value >= 0", 1),
        ("$.value > 0,", "$.value > 0, lenient: true,", 1),
        ("wanted: 1", "wanted: 2", 2),
        ("金额正确", "数量正确", 2),
        ("-   request: GET /ok", "-   request: GET /two", 2),
        ("          - {check: $.value is number, basis: recording}\n", "", 1),
    ] {
        let edited = approved.replace(old, new);
        sandbox.write("a.yaml", &edited);
        assert_eq!(to_review(&sandbox, &server), marked, "{new}");
        sandbox.run(["approve", "a.yaml"]).assert_code(0);
        assert_eq!((to_review(&sandbox, &server), sandbox.read("a.yaml").len()), (0, edited.len()), "{new}");
    }
}

#[test]
fn a_file_keeps_its_encoding_and_its_line_ends() {
    let (sandbox, server) = (Sandbox::new(), server());
    let windows = CASES.replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{windows}").encode_utf16().flat_map(bytes).collect();
    let saved: [(Vec<u8>, &str); 5] = [
        (format!("\u{feff}{windows}").into(), r"approved: v1-\w{16}\r\n"),
        (CASES.replace('\n', "\r").into(), r"approved: v1-\w{16}\r"),
        (encoding_rs::GBK.encode(&windows).0.into(), r"approved: v1-\w{16}\r\n"),
        (utf16(u16::to_le_bytes), r"a\x00p\x00p\x00(.\x00){26}\r\x00\n\x00"),
        (utf16(u16::to_be_bytes), r"\x00a\x00p\x00p(\x00.){26}\x00\r\x00\n"),
    ];
    for (bytes, line) in saved {
        let path = sandbox.write("a.yaml", &bytes);
        sandbox.run(["approve", "a.yaml"]).assert_code(0);
        assert_eq!(to_review(&sandbox, &server), 0);
        assert_eq!(Regex::new(line).unwrap().replace_all(&std::fs::read(path).unwrap(), b""), bytes, "{line}");
    }
}

#[test]
fn a_case_in_braces_is_approved_too_and_json_stays_json() {
    let (sandbox, server) = (Sandbox::new(), server());
    let case = json!({"steps": [{"request": "GET /ok", "expect": [{"check": "$.value == 1", "basis": "model"}]}]});
    for text in [case.to_string(), format!("{case:#}")] {
        sandbox.write("a.yaml", text);
        sandbox.run(["approve", "a.yaml", "--lang", "zh"]).assert_code(0).assert_stdout_has("已确认 1 项检查");
        assert_eq!((to_review(&sandbox, &server), &sandbox.read_json("a.yaml")["steps"]), (0, &case["steps"]));
    }
}

#[test]
fn a_bad_file_is_named_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("a.yaml", CASES);
    sandbox.write("b.yaml", CASES.replace("basis: recording", "basis: approved"));
    for (other, said) in [("b.yaml", "b.yaml:10"), ("absent.yaml", "absent.yaml")] {
        sandbox.run(["approve", "a.yaml", other]).assert_code(2).assert_stderr_has(said);
        assert_eq!(sandbox.read("a.yaml"), CASES);
    }
}
