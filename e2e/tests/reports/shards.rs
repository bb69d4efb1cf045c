use std::process::Command;

use e2e::{Sandbox, Value, binary, json, repo_dir};

use crate::{case, every_verdict, server};

/// What must not depend on how a suite was split.
fn essence(report: &Value) -> Value {
    let cases = report["cases"].as_array().unwrap().iter();
    let cases: Vec<_> =
        cases.map(|case| json!([case["name"], case["position"], case["verdict"], case["reason"]])).collect();
    json!([report["verdict"], report["summary"], cases])
}

fn run_four_shards(sandbox: &Sandbox, url: &str) {
    let start = |k: usize| {
        let (shard, file) = (format!("{k}/4"), format!("{k}.json"));
        sandbox.command(["test", "cases", "--base-url", url, "--shard", &shard, "--report-json", &file]).spawn()
    };
    for shard in [1, 2, 3, 4].map(start) {
        shard.wait();
    }
}

fn passing_suite(cases: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..cases {
        sandbox.write(format!("cases/{number}.yaml"), case(&format!("case {number}"), "/ok"));
    }
    sandbox
}

#[test]
fn four_shards_merge_to_the_unsharded_result() {
    let sandbox = every_verdict();
    let whole = sandbox.run(["test", "cases", "--base-url", server().url(), "--format", "json"]).json();
    run_four_shards(&sandbox, server().url());
    let merged = sandbox.run(["merge", "3.json", "1.json", "4.json", "2.json", "--format", "json"]);
    assert_eq!(essence(&merged.assert_code(1).json()), essence(&whole));
}

#[test]
fn a_missing_or_repeated_shard_is_inconclusive() {
    let sandbox = passing_suite(8);
    run_four_shards(&sandbox, server().url());
    sandbox
        .run(["merge", "1.json", "2.json", "3.json", "4.json"])
        .assert_code(0)
        .assert_stdout_has("8 cases: 8 passed");
    let three = sandbox.run(["merge", "1.json", "2.json", "4.json", "--report-junit", "r.xml"]);
    three.assert_code(4).assert_stdout_has("INCONCLUSIVE").assert_stdout_has("no report for shard 3 of 4");
    assert!(sandbox.read("r.xml").contains("<error"));
    let twice = sandbox.run(["merge", "1.json", "2.json", "3.json", "4.json", "2.json"]);
    twice.assert_code(4).assert_stdout_has("shard 2/4 is repeated").assert_stdout_has("8 cases");
}

#[test]
fn more_shards_than_cases_still_merge_to_a_pass() {
    let sandbox = passing_suite(2);
    run_four_shards(&sandbox, server().url());
    sandbox.run(["merge", "1.json", "2.json", "3.json", "4.json"]).assert_code(0);
}

#[test]
fn files_that_do_not_belong_together_are_refused_by_name() {
    let (sandbox, server) = (passing_suite(8), server());
    run_four_shards(&sandbox, server.url());
    sandbox.write("cases/new.yaml", case("new", "/ok"));
    sandbox.run(["test", "cases", "--base-url", server.url(), "--shard", "4/4", "--report-json", "other.json"]);
    sandbox.write("cut.json", &sandbox.read("1.json")[..200]);
    for file in ["other.json", "cut.json", "absent.json", "cases/0.yaml"] {
        sandbox.run(["merge", "1.json", file]).assert_code(2).assert_stderr_has(file);
    }
}

#[cfg(unix)]
#[test]
fn the_commands_of_the_example_pipelines_work() {
    let program = regex::Regex::new(r"(\./|bin/)?test-agent").unwrap();
    for (file, variable, first) in [
        ("github-actions.yml", "SHARD", 1),
        ("gitlab-ci.yml", "CI_NODE_INDEX", 1),
        ("kubernetes-job.yml", "JOB_COMPLETION_INDEX", 0),
    ] {
        let (sandbox, server) = (passing_suite(8), server());
        let pipeline = std::fs::read_to_string(repo_dir().join("docs/examples/ci").join(file)).unwrap();
        let lines_with = |parts: &[&str]| {
            let lines = pipeline.lines().filter(|line| parts.iter().any(|part| line.contains(part)));
            let script = lines.map(|line| line.trim_start_matches([' ', '-'])).collect::<Vec<_>>().join("\n");
            program.replace_all(&script, "\"$$BINARY\"").replace("/reports/", "")
        };
        let shell = |script: String, index: usize| {
            let mut command = Command::new("/bin/sh");
            command.args(["-ec", &script]).current_dir(sandbox.root()).env_clear().env("BINARY", binary());
            command.env("TEST_API_BASE_URL", server.url()).env("CI_NODE_TOTAL", "4").env(variable, index.to_string());
            let output = command.output().unwrap();
            assert!(output.status.success(), "{script}: {output:?}");
        };
        (first..first + 4).for_each(|index| shell(lines_with(&["shard=$", "test-agent test "]), index));
        shell(lines_with(&["test-agent merge "]), 0);
        let merged = sandbox.run(["merge", "shard-1.json", "shard-2.json", "shard-3.json", "shard-4.json"]);
        merged.assert_code(0).assert_stdout_has("8 passed");
    }
}

#[test]
#[ignore = "needs actionlint"]
fn the_github_workflow_passes_actionlint() {
    let output =
        Command::new("actionlint").arg(repo_dir().join("docs/examples/ci/github-actions.yml")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
