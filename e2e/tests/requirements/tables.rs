//! Which rows and sheets of a table are cases.

use e2e::{Sandbox, ScriptedModel, Value, json, model, repo_dir};

use crate::point;

/// The trace of a table, for which the designer has one point on the first item.
fn read(name: &str, content: impl AsRef<[u8]>, quote: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write(name, content);
    let points = [point("P1", "Found", quote, "GET /api/orders/ORDER1001 应该成功")];
    let llm = ScriptedModel::start(move |_| model::text(json!({"points": points, "notes": []}).to_string()));
    let args = ["generate", "--requirements", name, "--out", "out", "--planner", "guided", "--format", "json"];
    sandbox.command(args).envs(llm.env()).run().assert_code(0).json()
}

fn texts(trace: &Value) -> Vec<&str> {
    trace["requirements"].as_array().unwrap().iter().map(|item| item["text"].as_str().unwrap()).collect()
}

#[test]
fn rows_with_the_same_title_are_separate_cases_under_any_name_for_the_expectation() {
    for expected in ["预期结果", "assert", "Asserts", "断言内容"] {
        let table =
            format!("用例标题,请求数据,{expected}\n登录,right,200\n登录,wrong,401\n登录,wrong,401\n,again,429\n");
        let case = |data: &str, status: u16| format!("用例标题: 登录\n请求数据: {data}\n{expected}: {status}");
        let last = format!("{}\n请求数据: again\n{expected}: 429", case("wrong", 401));
        assert_eq!(texts(&read("a.csv", table, "200")), [case("right", 200), case("wrong", 401), last]);
    }
}

#[test]
fn totals_and_units_are_no_cases_but_a_case_may_be_called_total() {
    let table = "Title,Wait,Expected\n标题,等待,预期结果\n,(ms),\nTotal,,199\nSubtotal,1 case,\nPay,30,200\n\
                 合计：2 条,,2\n通过率,,100%\n";
    let trace = read("a.csv", table, "199");
    assert_eq!(texts(&trace), ["Title: Total\nExpected: 199", "Title: Pay\nWait (ms): 30\nExpected: 200"]);
    assert_eq!(trace["skipped_rows"], json!(["row 3", "row 5", "row 7", "row 8"]));
}

/// One sheet explains each column, and another shows a filled-in example.
#[test]
fn help_sheets_are_no_cases() {
    let book = std::fs::read(repo_dir().join("e2e/tests/requirements/with-help.xlsx")).unwrap();
    let trace = read("a.xlsx", book, "200");
    assert_eq!(texts(&trace), ["用例标题: 登录\n预期结果: 200", "用例标题: 登录\n预期结果: 401"]);
    assert_eq!(trace["skipped_sheets"], json!(["Sheet2", "填写说明"]));
}
