//! `--report-allure`.

use std::process::Command;

use e2e::{Sandbox, Value, json};

use crate::{case, every_verdict, server};

fn results(sandbox: &Sandbox) -> Vec<Value> {
    let files = sandbox.files("allure").into_iter().filter(|file| file.to_string_lossy().ends_with("-result.json"));
    let mut results: Vec<_> = files.map(|file| sandbox.read_json(file)).collect();
    results.sort_by_key(|result| result["fullName"].to_string());
    results
}

/// Every verdict, and a failure that shares its name and its file with a pass.
fn written() -> Sandbox {
    let (sandbox, server) = (every_verdict(), server());
    sandbox.write("cases/k.yaml", case("twin", "/two") + "tags: [smoke]\n---\n" + &case("twin", "/ok"));
    let flags = ["--report-allure", "allure", "--report-json", "r.json"];
    sandbox.command(["test", "cases", "--base-url", server.url()]).args(flags).run().assert_code(1);
    sandbox
}

#[test]
fn each_case_has_a_result_with_its_steps_checks_and_attachments() {
    let sandbox = written();
    let results = results(&sandbox);
    let statuses: Vec<_> = results.iter().take(10).map(|result| result["status"].as_str().unwrap()).collect();
    assert_eq!(statuses.join(" "), "passed failed broken passed passed broken failed broken skipped passed");
    assert_eq!(results[3]["statusDetails"]["flaky"], true);
    assert_ne!(results[10]["historyId"], results[11]["historyId"]);

    let failed = results[10..].iter().find(|result| result["status"] == "failed").unwrap();
    assert!(failed["labels"].as_array().unwrap().contains(&json!({"name": "tag", "value": "smoke"})));
    let step = &failed["steps"][0];
    assert_eq!((&step["name"], &step["steps"][0]["status"]), (&json!("GET /two"), &json!("failed")));
    let response = sandbox.read(format!("allure/{}", step["attachments"][1]["source"].as_str().unwrap()));
    assert!(response.starts_with("200 OK") && response.contains("\"value\": 2"), "{response}");
}

#[test]
fn a_run_is_not_added_twice_and_other_files_stay() {
    let sandbox = written();
    sandbox.write("allure/environment.properties", "mine=1");
    let before = sandbox.files("allure");
    sandbox.run(["merge", "r.json", "--report-allure", "allure"]).assert_code(1);
    assert_eq!((sandbox.files("allure"), sandbox.read("allure/environment.properties").as_str()), (before, "mine=1"));
}

#[test]
fn a_missing_shard_is_a_broken_result_and_a_lost_report_spoils_a_pass() {
    let (sandbox, server) = (Sandbox::new(), server());
    sandbox.write("a.yaml", case("a", "/ok") + "---\n" + &case("b", "/ok"));
    let shard = ["test", "a.yaml", "--base-url", server.url(), "--shard", "1/2", "--report-json", "1.json"];
    let run = sandbox.command(shard).args(["--report-allure", "a.yaml"]).run();
    run.assert_code(3).assert_stderr_has("cannot write the report a.yaml");
    sandbox.run(["merge", "1.json", "--report-allure", "allure"]).assert_code(4);
    let results = results(&sandbox);
    assert_eq!((&results[1]["name"], &results[1]["status"]), (&json!("the run is complete"), &json!("broken")));
}

#[test]
#[ignore = "needs allure"]
fn allure_itself_counts_the_results_as_we_do() {
    let sandbox = written();
    let output =
        Command::new("allure").args(["generate", "allure", "-o", "site"]).current_dir(sandbox.root()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let counted = json!({"failed": 3, "broken": 3, "skipped": 1, "passed": 5, "unknown": 0, "total": 12});
    assert_eq!(sandbox.read_json("site/widgets/summary.json")["statistic"], counted);
    assert_eq!(sandbox.files("site/data/attachments").len(), sandbox.files("allure").len() - 12);
}
