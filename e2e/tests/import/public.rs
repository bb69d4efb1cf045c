//! Other people's collections. They name real hosts, so their cases are loaded and never sent.

use e2e::{Sandbox, shared_dir};

#[test]
#[ignore = "needs ../shared"]
fn public_collections_are_imported_whole_and_nine_assertions_in_ten_are_translated() {
    let mut files: Vec<_> =
        std::fs::read_dir(shared_dir().join("data/postman")).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.to_string_lossy().ends_with("_collection.json"));
    files.sort();
    let (mut assertions, mut translated) = (0, 0);
    for file in files.iter().map(|file| file.to_str().unwrap()) {
        let (sandbox, environment) = (Sandbox::new(), file.replace("_collection", "_environment"));
        let flags = ["--environment", &environment].into_iter().filter(|_| std::path::Path::new(&environment).exists());
        let summary = sandbox.command(["import", file, "--out", "cases", "--format", "json"]).args(flags).run().json();
        let count = |key: &str| summary[key].as_u64().unwrap();
        println!("{file}: {:?}", ["requests", "cases", "assertions", "translated"].map(|key| (key, count(key))));
        (assertions, translated) = (assertions + count("assertions"), translated + count("translated"));

        let cases = load_without_sending(&sandbox);
        assert_eq!(cases.len() as u64, count("cases"));
        let steps: usize = cases.iter().map(|case| case["steps"].as_array().unwrap().len()).sum();
        assert!(steps as u64 >= count("requests"), "{file}");
    }
    assert!(translated * 10 >= assertions * 9, "{translated} of {assertions}");
}

#[test]
#[ignore = "needs ../shared"]
fn public_recordings_and_tables_are_imported_whole_and_their_cases_load() {
    let files = ["data/har", "data/tables"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(shared_dir().join(folder)).unwrap());
    for file in files.map(|entry| entry.unwrap().path()) {
        let sandbox = Sandbox::new();
        let summary = sandbox.run(["import", file.to_str().unwrap(), "--out", "cases", "--format", "json"]).json();
        println!(
            "{}: {:?}",
            file.display(),
            ["requests", "cases", "assertions", "translated", "left"].map(|key| summary[key].to_string())
        );
        if let Ok(har) = serde_json::from_slice::<e2e::Value>(&std::fs::read(&file).unwrap()) {
            assert_eq!(summary["requests"], har["log"]["entries"].as_array().unwrap().len());
        }
        // None of these files has noise, so each request is a step.
        assert_eq!(summary["requests"], crate::support::cases(&sandbox).matches("request: ").count());
        assert_eq!(summary["cases"], load_without_sending(&sandbox).len());
    }
}

/// A policy that denies everything lets the cases load, and refuses each request.
fn load_without_sending(sandbox: &Sandbox) -> Vec<e2e::Value> {
    sandbox.write(
        "test-agent.toml",
        sandbox.read("test-agent.toml").replace("retries = 0", "deny = \"* /**\"\nretries = 0"),
    );
    let report =
        sandbox.run(["test", "cases", "--format", "json", "--base-url", e2e::ClosedPort::reserve().url()]).json();
    report["cases"].as_array().unwrap().clone()
}
