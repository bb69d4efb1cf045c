//! The official Python client.

use std::process::Command;

use e2e::{Services, Value, binary, repo_dir};

use crate::support::{ENDLESS, Notes};

#[test]
#[ignore = "needs scripts/test-services"]
fn the_official_client_lists_runs_cancels_and_is_refused_a_write() {
    let python = Services::load().python;
    for mode in ["auto", "legacy"] {
        let notes = Notes::new();
        let mut client = Command::new(&python);
        client.arg(repo_dir().join("e2e/tests/mcp/official.py")).arg(binary()).args([mode, ENDLESS]);
        let output = client.current_dir(notes.sandbox.root()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let seen: Value = serde_json::from_slice(&output.stdout).unwrap();

        assert_eq!(seen["version"], if mode == "auto" { "2026-07-28" } else { "2025-11-25" });
        assert_eq!(seen["tools"].as_array().unwrap().len(), 7);
        assert_eq!([&seen["passing"]["verdict"], &seen["failing"]["verdict"]], ["pass", "fail"]);
        assert_eq!(seen["failing"]["cases"][0]["failures"][0]["failed_checks"][0]["actual"], 1.5);
        assert_eq!(seen["write_is_error"], true);
        assert!(seen["write"]["refused"].as_str().unwrap().contains("--allow-writes"));
        assert_eq!(seen["cancelled"]["verdict"], "inconclusive");
        let writes: Vec<_> = notes.service.lines().into_iter().filter(|line| !line.starts_with("GET")).collect();
        assert_eq!(writes, ["POST /notes", "DELETE /notes/7"]);
    }
}
