//! A case with `data`.

use e2e::{Reply, Sandbox, Server, Value, json};

use crate::support::{column, journal, project};

const STEPS: &str = "steps:\n  - request: POST /echo\n    json: {n: '${n}'}\n    expect: $.n == ${want}\n";

fn echo() -> Server {
    Server::start(|request| Reply::json(200, request.json()))
}

fn with_rows(server: &Server, rows: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = project(server.url(), "writes = true");
    sandbox.write("rows.csv", rows);
    sandbox.write("cases/a.yaml", format!("name: echo\ndata: rows.csv\n{STEPS}"));
    sandbox
}

fn bodies(server: &Server) -> Vec<Value> {
    server.requests().iter().map(|request| request.json()).collect()
}

#[test]
fn each_row_is_a_case_in_every_report_and_a_cell_is_never_a_template() {
    let server = echo();
    let sandbox = with_rows(&server, "n,want\n1,1\n\n01234,1234\n${env.HOME},${env.HOME}\n");
    let reports = ["--report-junit", "r.xml", "--report-html", "r.html", "--report-json", "r.json"];
    let run = sandbox.command(["test", "--jobs", "1", "--var", "n=9"]).args(reports).run();
    let failed = "echo [row 4: n=01234, want=1234]";
    run.assert_code(1).assert_stdout_has(failed).assert_stdout_has(r#"{"n":"01234"}"#);
    assert!(sandbox.read("r.xml").contains(failed) && sandbox.read("r.html").contains(failed));
    assert_eq!(column(&sandbox.read_json("r.json"), "verdict"), ["pass", "fail", "pass"]);
    assert_eq!(bodies(&server), [json!({"n": 1}), json!({"n": "01234"}), json!({"n": "${env.HOME}"})]);

    sandbox.write("rows.csv", "n,want\n1,1\n\n01234,01234\n2,2\n");
    let again = sandbox.run(["test", "--failed", "--format", "json"]).assert_code(0).json();
    assert_eq!(column(&again, "name"), ["echo [row 4: n=01234, want=01234]"]);
}

#[test]
fn shards_divide_the_rows_and_merge_again() {
    let server = echo();
    let sandbox = with_rows(&server, "n,want\n1,1\n2,2\n3,3\n");
    for (shard, file, rows) in [("1/2", "1.json", 2), ("2/2", "2.json", 1)] {
        sandbox.run(["test", "--shard", shard, "--report-json", file]).assert_code(0);
        assert_eq!(column(&sandbox.read_json(file), "name").len(), rows);
    }
    let merged = sandbox.run(["merge", "1.json", "2.json", "--format", "json"]).assert_code(0).json();
    assert_eq!(column(&merged, "name")[1], "echo [row 3: n=2, want=2]");
}

#[test]
fn rows_come_from_a_workbook_json_or_a_list_and_reach_a_flow() {
    let server = echo();
    let sandbox = with_rows(&server, "");
    sandbox.write("rows.xlsx", include_bytes!("rows.xlsx"));
    sandbox.write("rows.json", r#"[{"n": {"a": [1.10]}, "want": {"a": [1.1]}}]"#);
    sandbox.write("flows/send.yaml", "flow: send\nsteps: [{request: POST /echo, json: '${n}'}]");
    let cells = "vars: {n: ['${数量}', '${price}', '${day}', '${id}', '${zip}', '${gift}', '${phone}'], want: '${n}'}";
    let inline = STEPS.replace("steps:\n", "steps:\n  - use: send\n");
    sandbox.write(
        "cases/a.yaml",
        format!("data: rows.xlsx\n{cells}\n{STEPS}---\ndata: rows.json\n{STEPS}---\nname: want ${{want}}\ndata: [{{n: '${{1 + 1}}', want: 2}}]\n{inline}"),
    );
    let report = sandbox.run(["test", "--jobs", "1", "--format", "json"]).assert_code(0).json();
    assert_eq!(column(&report, "name")[2], "want 2 [row 1]");
    let sent: Vec<String> = server.requests().iter().map(|request| request.text()).collect();
    let workbook = r#"{"n":[2,0.3,"2025-01-01",1234567890123456789,"01234",true,13800138000]}"#;
    assert_eq!(sent, [workbook, r#"{"n":{"a":[1.10]}}"#, "2", r#"{"n":2}"#]);
}

#[test]
fn a_bad_table_is_refused_with_its_place_before_anything_is_sent() {
    let server = echo();
    for (rows, told) in [
        ("n,want\n1,1\n2\n", "a.yaml:2: rows.csv: row 3 has no cell for the column `want`"),
        ("n,want,n\n1,1,1\n", "row 1 names the column `n` twice"),
        ("n,want\n,\n", "it has no rows"),
        ("", "it has no rows"),
        ("n,expected\n1,1\n", "a.yaml:4: the variable `want` is not defined; the columns of `data` are n, expected"),
        ("n,want\n1.38001E+11,1\n", "row 2 has `1.38001E+11` in the column `n`"),
        ("n,want\n1,#REF!\n", "row 2 has the error `#REF!` in the column `want`"),
        ("n,want,unique\n1,1,1\n", "built-in"),
    ] {
        with_rows(&server, rows).run(["test"]).assert_code(2).assert_stderr_has(told);
    }
    for (data, told) in
        [("[]", "`data` is empty"), ("[{n: 1, want: 1}, {n: 2}]", "no `want`"), ("gone.csv", "gone.csv")]
    {
        let sandbox = with_rows(&server, "");
        sandbox.write("cases/a.yaml", format!("data: {data}\n{STEPS}"));
        sandbox.run(["test"]).assert_code(2).assert_stderr_has(told).assert_stderr_has("a.yaml:1");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_secret_column_reaches_the_service_and_no_output() {
    let server = echo();
    let sandbox = with_rows(&server, "password,want\nhunter,1\n739214,1\n");
    sandbox.write("cases/a.yaml", format!("data: rows.csv\n{}", STEPS.replace("${n}", "${password}")));
    let run = sandbox.run(["test", "--jobs", "1", "-v", "--report-json", "r.json"]);
    run.assert_code(1).assert_stdout_has("[row 2: password=***, want=1]");
    let all = [run.stdout.clone(), sandbox.read("r.json"), journal(&sandbox).1].concat();
    assert!(!all.contains("hunter") && !all.contains("739214"), "{all}");
    assert_eq!(bodies(&server), [json!({"n": "hunter"}), json!({"n": 739214})]);
}

#[test]
fn only_the_first_failed_rows_keep_a_long_response() {
    let server = Server::start(|_| Reply::json(200, json!({"n": 0, "text": "x".repeat(2000)})));
    let report =
        with_rows(&server, format!("n,want\n{}", "1,1\n".repeat(110))).run(["test", "--format", "json"]).json();
    let cases = report["cases"].as_array().unwrap();
    let kept = cases.iter().filter(|case| !case["steps"][0]["response"]["body"].is_null());
    assert_eq!((cases.len(), kept.count()), (110, 100));
}

#[cfg(unix)]
#[test]
fn resume_sends_no_row_twice_and_refuses_changed_data() {
    let server = Server::start(|request| {
        Reply::json(200, request.json()).delay(std::time::Duration::from_secs(if request.json()["n"] == 2 {
            300
        } else {
            0
        }))
    });
    let rows = "n,want\n1,1\n2,2\n3,3\n";
    let sandbox = with_rows(&server, rows);
    let running = sandbox.command(["test", "--jobs", "1"]).spawn();
    server.wait_for_requests(2);
    running.kill();
    sandbox.write("rows.csv", rows.replace("want\n", "want\n0,0\n"));
    sandbox.run(["resume"]).assert_code(2).assert_stderr_has("its data changed");
    sandbox.write("rows.csv", rows);
    assert_eq!(column(&sandbox.run(["resume", "--format", "json"]).json(), "verdict"), ["pass", "error", "pass"]);
    assert_eq!(bodies(&server), [json!({"n": 1}), json!({"n": 2}), json!({"n": 3})]);
}
