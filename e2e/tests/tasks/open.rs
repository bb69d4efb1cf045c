//! Tasks that name operations and expect nothing.

use e2e::{Mock, Output, Reply, Sandbox, ScriptedModel, Shown, Value, json, model};

use crate::support::shop;

fn names(run: &Output) -> Vec<String> {
    run.json()["cases"].as_array().unwrap().iter().map(|case| case["name"].as_str().unwrap().to_owned()).collect()
}

fn ask(sandbox: &Sandbox, task: &str, flags: &[&str]) -> Output {
    sandbox.command(["run", task, "--format", "json"]).args(flags).run()
}

#[test]
fn an_operation_gets_the_cases_of_its_spec_which_are_saved_and_replay() {
    let mock = Mock::start();
    let sandbox = shop(&mock);
    let run = ask(&sandbox, "测试一下创建订单接口", &["--save", "made"]);
    assert!(names(run.assert_code(0)).len() > 5, "{run}");
    assert!(run.json()["warnings"][0].as_str().unwrap().ends_with("：POST /api/orders"), "{run}");
    assert_eq!(names(sandbox.run(["test", "made", "--format", "json"]).assert_code(0)), names(&run));
    ask(&sandbox, "test POST /api/orders", &["--save", "made.yaml"]).assert_code(2).assert_stderr_has("needs a folder");
}

#[test]
fn a_module_is_all_its_operations_and_a_bug_in_one_fails_it() {
    let mock = Mock::start();
    let run = ask(&shop(&mock), "Please test the orders API", &[]);
    let chosen = run.json()["warnings"][0].as_str().unwrap().to_owned();
    assert!(
        chosen.contains("GET /api/orders,") && chosen.contains("DELETE /api/orders/") && !chosen.contains("login"),
        "{run}"
    );

    let mock = Mock::builder().bug("quantity-zero").start();
    ask(&shop(&mock), "test the create order endpoint", &[]).assert_code(1);
}

#[test]
fn without_leave_to_write_it_says_what_was_left_out_and_does_not_pass() {
    let mock = Mock::start();
    let sandbox = shop(&mock);
    sandbox.write("test-agent.toml", sandbox.read("test-agent.toml").replace("writes = true", ""));
    let run = sandbox.run(["run", "test the create order API", "--save", "kept"]);
    run.assert_code(4).assert_stdout_has("Cases that write were not run");
    sandbox.run(["test", "kept"]).assert_code(3).assert_stdout_has("--allow-writes");
    sandbox.run(["test", "kept", "--allow-writes"]).assert_code(0);
}

/// The task and its saved folder are both INCONCLUSIVE, and both say `why`.
fn assert_gap(sandbox: &Sandbox, run: &Output, why: &str) {
    let replay = sandbox.run(["test", "kept", "--format", "json"]);
    for output in [run, &replay] {
        let report = output.assert_code(4).json();
        let mut reasons = report["cases"].as_array().unwrap().iter().map(|case| case["reason"].as_str().unwrap());
        assert!(reasons.any(|reason| reason.contains(why)), "{output}");
    }
}

#[test]
fn what_was_not_tested_is_saved_with_the_cases() {
    let mock = Mock::start();
    let (sandbox, task) = (shop(&mock), "test the catalog and wishlist APIs");
    assert_gap(&sandbox, &ask(&sandbox, task, &["--save", "kept"]), "No operation matches “wishlist”");
    ask(&sandbox, task, &["--dry-run"]).assert_code(4);

    let sandbox = shop(&mock);
    let project = sandbox.read("test-agent.toml");
    sandbox.write("test-agent.toml", project.replace("writes = true", "writes = true\ndeny = 'GET /api/orders'"));
    assert_gap(&sandbox, &ask(&sandbox, "test the catalog and list orders APIs", &["--save", "kept"]), "`deny`");
    // The file of a gap goes when the gap does.
    sandbox.write("test-agent.toml", project);
    ask(&sandbox, "test the catalog and list orders APIs", &["--save", "kept"]).assert_code(0);
    sandbox.run(["test", "kept"]).assert_code(0);
}

#[test]
fn with_a_model_the_cases_of_the_spec_alone_earn_no_pass() {
    let mock = Mock::start();
    let run = |llm: &ScriptedModel, flags: &[&str]| {
        let sandbox = shop(&mock);
        let task = ["run", "test the delete order API", "--save", "kept", "--format", "json"];
        let output = sandbox.command(task).args(flags).envs(llm.env()).run();
        (sandbox, output)
    };
    let failing = ScriptedModel::qualified(|_| Reply::status(400));
    let (sandbox, output) = run(&failing, &[]);
    assert_gap(&sandbox, &output, "the model added no cases");
    run(&failing, &["--planner", "offline"]).1.assert_code(0);

    let designing = |design: Value| ScriptedModel::qualified(move |_| model::text(design.to_string()));
    let misquoted =
        json!({"requirements": ["delete_order"], "kind": "state", "title": "T", "quote": "?!", "task": "t"});
    for points in [json!([]), json!([misquoted])] {
        let (sandbox, output) = run(&designing(json!({"points": points, "notes": []})), &[]);
        assert_gap(&sandbox, &output, "no case that could be used");
    }
    let nothing_to_add = json!({"requirement": "delete_order", "standing": "background", "reason": "It has no rule."});
    run(&designing(json!({"points": [], "notes": [nothing_to_add]})), &[]).1.assert_code(0);
}

#[test]
fn a_topic_that_names_nothing_or_an_expectation_beside_it_never_passes() {
    let mock = Mock::start();
    let sandbox = shop(&mock);
    ask(&sandbox, "test the catalog API", &[]).assert_code(0);
    ask(&sandbox, "test the catalog and wishlist APIs", &[]).assert_code(4).assert_stdout_has("No operation matches");
    for task in
        ["test the wishlist API", "test the catalog API, it must be sorted by colour", "测试没有商品时的商品接口"]
    {
        ask(&sandbox, task, &[]).assert_code(4);
    }
}

#[test]
fn a_model_adds_cases_but_none_that_changes_what_exists() {
    let point = |title: &str, task: &str| {
        let quote = "DELETE /api/orders";
        json!({"requirements": ["delete_order"], "kind": "state", "title": title, "quote": quote, "task": task})
    };
    let points = [
        point("Unknown", "Deleting an unknown one must be refused"),
        point("Seeded", "Delete the order ORDER1001. Deleting must be refused"),
        point("By a flow", "Delete the order ORDER1002. Deleting must be refused"),
    ];
    let llm = ScriptedModel::qualified(move |request| {
        if let Some(shown) = Shown::of(request) {
            return model::text(shown.approval().to_string());
        }
        if request.get("tools").is_none() {
            return model::text(json!({"points": points, "notes": []}).to_string());
        }
        let is_about = |id: &str| model::last_message(request).contains(&format!("the order {id}."));
        let id = if is_about("ORDER1001") { "ORDER1001" } else { "${unique}" };
        let checks = json!([{"check": "outcome == \"rejected\"", "quote": "must be refused"}]);
        let call = json!({"request": format!("DELETE /api/orders/{id}"), "quote": "Deleting", "checks": checks});
        let flow = json!({"use": "remove", "with": {"id": "ORDER1002"}, "quote": "Deleting"});
        let first = is_about("ORDER1002").then_some(("call", flow));
        model::tool_calls(first.into_iter().chain([("call", call), ("finish", json!({}))]))
    });
    let mock = Mock::start();
    let sandbox = shop(&mock);
    sandbox.write("flows/remove.yaml", "flow: remove\nsteps:\n  - request: DELETE /api/orders/${id}\n");
    let run = sandbox.command(["run", "test the delete order API", "--format", "json"]).envs(llm.env()).run();
    let by_model: Vec<String> = names(&run).into_iter().filter(|name| !name.starts_with("DELETE")).collect();
    assert_eq!(by_model, ["Unknown"]);
    for id in ["ORDER1001", "ORDER1002"] {
        run.assert_stdout_has(&format!("DELETE /api/orders/{id} would change data that the case did not create"));
    }
}

#[test]
fn a_turn_that_runs_a_suite_counts_in_the_conversation() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    sandbox.write("test-agent.toml", format!("[env.test]\nbase_url = '{}'\n", mock.url()));
    sandbox
        .write("cases/a.yaml", "tags: [smoke]\nsteps:\n  - request: GET /api/orders/ORDER1001\n    http_status: 201\n");
    let turns = "GET /api/orders/ORDER1001 should answer 200\nrun the smoke tests\n";
    sandbox.command(["chat", "--report-json", "all.json", "--save", "all.yaml"]).stdin(turns).run();
    let report: Value = sandbox.read("all.json").parse().unwrap();
    assert_eq!((&report["verdict"], report["cases"].as_array().unwrap().len()), (&json!("fail"), 2));
    sandbox.run(["test", "all.yaml"]).assert_code(4).assert_stdout_has("run the smoke tests");
    sandbox
        .run(["run", "run the smoke tests", "--save", "more.yaml"])
        .assert_stdout_has("Nothing was written to more.yaml");
}

#[test]
fn the_operation_that_is_spelt_as_the_topic_beats_one_that_only_means_the_same() {
    let sandbox = Sandbox::new();
    let paths = json!({"/order/remove": {"post": {"summary": "删除订单"}}, "/order/clear": {"post": {"summary": "清空我的订单"}}});
    sandbox.write("api.json", json!({"openapi": "3.0.0", "paths": paths}).to_string());
    for (task, path) in [("测试一下清空订单接口", "/order/clear"), ("测试一下删除订单接口", "/order/remove")]
    {
        assert_eq!(names(&ask(&sandbox, task, &["--spec", "api.json"])), [format!("POST {path}")]);
    }
}
