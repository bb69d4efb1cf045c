//! Recorded replies of a large model, replayed against the real servers. Each request must be one that was recorded.

use std::path::Path;

use e2e::{Mock, Recording, Sandbox, Services, Value, repo_dir, shared_dir};

/// Evaluates the tasks, then replays each saved case with no model and compares the verdicts.
fn evaluate(sandbox: &Sandbox, recording: &str, tasks: &Path, flags: &[&str], target: &[&str]) -> Value {
    let model = Recording::serve_qualified(format!("e2e/recordings/{recording}.jsonl"));
    let args = ["eval", tasks.to_str().unwrap(), "--planner", "tool-calling", "--save", "saved", "--format", "json"];
    let run = sandbox.command(args).args(flags).args(target).envs(model.env()).run();
    model.assert_all_matched();
    let result = run.assert_code(0).json();
    let mut saved = sandbox.files("saved");
    saved.sort();
    let trials = result["trials"].as_array().unwrap();
    assert_eq!(saved.len(), trials.len());
    for (file, trial) in saved.iter().zip(trials) {
        let replay = sandbox.command(["test", file.to_str().unwrap(), "--format", "json"]).args(target).run();
        assert_eq!(replay.json()["verdict"], trial["verdict"], "{replay}");
    }
    result
}

#[test]
fn a_large_model_qualifies_as_a_reviewer() {
    let (mock, model) = (Mock::start(), Recording::serve("e2e/recordings/large-qualification.jsonl"));
    let run = Sandbox::new().command(["doctor", "--base-url", mock.url()]).envs(model.env()).run();
    model.assert_all_matched();
    run.assert_code(0).assert_stdout_has("qualifies as a reviewer: 21 of 21");
}

#[test]
fn wordings_that_the_reader_cannot_read() {
    let (mock, tasks) = (Mock::start(), repo_dir().join("e2e/tasks/hard.jsonl"));
    let result = evaluate(&Sandbox::new(), "large-hard", &tasks, &["--limit", "20"], &["--base-url", mock.url()]);
    let summary = &result["summary"];
    assert!(summary["right"].as_u64() >= Some(19) && summary["false_pass"] == 0, "{summary}");
    assert_eq!(summary["median_planning_calls"], 1);
}

#[test]
#[ignore = "needs scripts/test-services and ../shared"]
fn public_flows_on_gitea_and_meilisearch() {
    Services::load();
    for service in ["gitea", "meilisearch"] {
        let sandbox = Sandbox::copy_of(repo_dir().join("e2e/services").join(service));
        let result = evaluate(
            &sandbox,
            "large-services",
            &shared_dir().join("eval/services.jsonl"),
            &["--service", service],
            &[],
        );
        assert_eq!(result["summary"]["right"], result["summary"]["trials"], "{result}");
        assert!(result["trials"].as_array().unwrap().iter().all(|trial| trial["model"]["calls"].as_u64() <= Some(5)));
    }
}

#[test]
#[ignore = "needs scripts/test-services"]
fn the_first_prompt_for_gitea_is_small_and_begins_the_same_for_every_task() {
    Services::load();
    let sandbox = Sandbox::copy_of(repo_dir().join("e2e/services/gitea"));
    let model = e2e::ScriptedModel::qualified(|_| e2e::model::tool_call("decline", e2e::json!({"reason": "enough"})));
    for task in [
        "新建一个私有仓库,在里面创建 issue,关闭后状态应为 closed。最后删掉仓库。",
        "Create a label in a new repo, rename it and clean up.",
    ] {
        sandbox.command(["run", task]).envs(model.env()).run().assert_code(4);
    }
    let requests = model.task_requests();
    // At three bytes a token, which is dense for English and JSON.
    let sizes: Vec<usize> = requests.iter().map(|request| request.to_string().len()).collect();
    assert!(sizes.iter().all(|size| *size < 3 * 8500), "{sizes:?}");
    assert_eq!(
        (&requests[0]["tools"], &requests[0]["messages"][0]),
        (&requests[1]["tools"], &requests[1]["messages"][0])
    );
    assert!(e2e::model::last_message(&requests[0]).contains("POST /api/v1/user/repos"));
}

#[test]
fn the_example_requirements_give_the_example_cases_which_pass_on_the_healthy_mock() {
    let (mock, shop) = (Mock::start(), repo_dir().join("docs/examples/shop"));
    let sandbox = Sandbox::copy_of(&shop);
    sandbox.write(".env", sandbox.read(".env.example"));
    sandbox.write("test-agent.toml", sandbox.read("test-agent.toml").replace("http://127.0.0.1:8000", mock.url()));
    let model = Recording::serve_qualified("e2e/recordings/large-requirements.jsonl");
    let args =
        ["generate", "--requirements", "requirements.md", "--out", "fresh", "--planner", "tool-calling", "--no-cache"];
    let run = sandbox.command(args).envs(model.env()).run();
    model.assert_all_matched();
    run.assert_code(0);
    let contents = |folder: &str| sandbox.files(folder).iter().map(|file| sandbox.read(file)).collect::<Vec<_>>();
    assert_eq!(contents("fresh"), contents("generated"));
    let summary = &sandbox.run(["test", "fresh", "--format", "json"]).json()["summary"];
    assert!(summary["pass"].as_u64() > Some(30) && summary["fail"] == 0 && summary["error"] == 0, "{summary}");

    // A second run leaves an edited file alone.
    let edited = sandbox.files("fresh").into_iter().find(|file| file.extension().is_some_and(|e| e == "yaml")).unwrap();
    sandbox.write(&edited, "# mine\n");
    sandbox.command(args).envs(model.env()).run().assert_code(0).assert_stdout_has("Kept");
    assert_eq!(sandbox.read(&edited), "# mine\n");
}
