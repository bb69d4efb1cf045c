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

        // A policy that denies everything lets the cases load, and refuses each request.
        sandbox.write(
            "test-agent.toml",
            sandbox.read("test-agent.toml").replace("retries = 0", "deny = \"* /**\"\nretries = 0"),
        );
        let report =
            sandbox.run(["test", "cases", "--format", "json", "--base-url", e2e::ClosedPort::reserve().url()]).json();
        let cases = report["cases"].as_array().unwrap();
        assert_eq!(cases.len() as u64, count("cases"));
        let steps: usize = cases.iter().map(|case| case["steps"].as_array().unwrap().len()).sum();
        assert!(steps as u64 >= count("requests"), "{file}");
    }
    assert!(translated * 10 >= assertions * 9, "{translated} of {assertions}");
}
