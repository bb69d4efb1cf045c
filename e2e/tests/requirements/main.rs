//! `generate --requirements` on spreadsheets, with a scripted designer.

mod tables;
mod unfinished;

use e2e::{Mock, Output, Sandbox, ScriptedModel, Shown, Value, json, model, repo_dir};

fn point(id: &str, title: &str, quote: &str, task: &str) -> Value {
    json!({"requirements": [id], "kind": "normal", "title": title, "quote": quote, "task": task})
}

/// One true point, one with an invented quote, one with an invented value, and nothing for the third row.
fn designer() -> ScriptedModel {
    let points = [
        point("P1", "Amount", "金额为 199", "ORDER1001 的金额为 199"),
        point("P1", "Invented quote", "金额为 300", "ORDER1001 的状态为 paid"),
        point("P2", "Invented value", "查询 NOT_FOUND", "ORDER1001 的金额必须为 77"),
    ];
    ScriptedModel::start(move |_| model::text(json!({"points": points, "notes": []}).to_string()))
}

fn generate(sandbox: &Sandbox, llm: &ScriptedModel, file: &str, flags: &[&str]) -> Output {
    let file = repo_dir().join("e2e/tests/requirements").join(file);
    let args =
        ["generate", "--requirements", file.to_str().unwrap(), "--out", "out", "--planner", "guided", "--lang", "en"];
    sandbox.command(args).args(flags).envs(llm.env()).run()
}

#[test]
fn a_workbook_with_a_title_merged_cells_and_several_sheets_is_read_whole_in_either_format() {
    for file in ["cases.xlsx", "really-xls.xlsx"] {
        let trace = generate(&Sandbox::new(), &designer(), file, &["--format", "json"]).assert_code(0).json();
        let texts: Vec<&Value> = trace["requirements"].as_array().unwrap().iter().map(|item| &item["text"]).collect();
        let expected = [
            "模块: 订单\n用例标题: 查询订单\n步骤: 查询 ORDER1001\n预期结果: 金额为 199\n步骤: 再查一次\n预期结果: 状态为 paid",
            "模块: 订单\n用例标题: 订单不存在\n步骤: 查询 NOT_FOUND\n预期结果: 404",
            "Title: Owner\nSteps: Look up ORDER1001\nExpected result: It belongs to USER001",
        ];
        assert_eq!(texts, expected, "{file}");
        assert_eq!(trace["skipped_sheets"], json!(["说明"]));
    }
}

#[test]
fn invented_points_are_refused_every_requirement_is_traced_and_run_adds_verdicts() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    generate(&sandbox, &designer(), "cases.xlsx", &["--run", "--base-url", mock.url()])
        .assert_code(4)
        .assert_stdout_has("1 passed, 2 unfinished")
        .assert_stdout_has("P1 (partly tested): Invented quote: Its quote is not in the requirement")
        .assert_stdout_has("P2 (untested): Invented value: It expects 77")
        .assert_stdout_has("P3 (untested): The model gave it no test point");
    assert!(sandbox.read("out/cases-trace.md").contains("(normal) **PASS**"));
}

#[test]
fn points_that_are_planned_side_by_side_each_have_a_budget_of_their_own() {
    let task = |n: usize| format!("ORDER1001 的金额撑死了 199{}", "。".repeat(n));
    let points: Vec<Value> = (1..=8).map(|n| point("P1", &format!("Cap {n}"), "金额为 199", &task(n))).collect();
    let calls = json!({"calls": [
        {"tool": "query_order_detail", "arguments": {"order_id": "ORDER1001"}},
        {"tool": "check", "arguments": {"check": "$.data.amount <= 199", "quote": "199"}},
        {"tool": "finish"},
    ]});
    let llm = ScriptedModel::qualified(move |request| match Shown::of(request) {
        Some(shown) => model::text(shown.approval().to_string()),
        None if model::last_message(request).contains("<task>") => {
            model::text(calls.to_string()).delay(std::time::Duration::from_millis(300))
        }
        None => model::text(json!({"points": points, "notes": []}).to_string()),
    });
    let run = generate(&Sandbox::new(), &llm, "cases.xlsx", &["--jobs", "8", "--max-tokens", "200"]);
    run.assert_code(0).assert_stdout_has("8 cases").assert_lacks("--max-tokens");
}

#[test]
fn with_no_model_or_a_failing_one_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("r.md", "1. ORDER1001 is paid.\n");
    sandbox
        .run(["generate", "--requirements", "r.md", "--out", "out"])
        .assert_code(2)
        .assert_stderr_has("LLM_BASE_URL");
    let failing = ScriptedModel::start(|_| model::error(401, "Incorrect API key"));
    generate(&sandbox, &failing, "cases.xlsx", &[]).assert_code(3).assert_stderr_has("Nothing was written");
    assert!(!sandbox.exists("out"));
}
