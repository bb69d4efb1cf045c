//! Case files and checks, through the real binary.

use e2e::{Output, Reply, Sandbox, Server, Value, json};

const ORDER: &str = r#"{"id": 9007199254740993, "amount": 199.00, "text": "199", "status": "已支付", "none": [],
    "lines": [{"price": 0.10, "note": "a"}, {"price": 0.20}]}"#;

const CLEAN: &str = "name: 订单已支付\nsteps:\n  - request: GET /order\n    expect:\n      - $.status == \"已支付\"\n";

fn order_server() -> Server {
    Server::start(|_| Reply::json_text(200, ORDER))
}

fn test(server: &Server, name: &str, contents: impl AsRef<[u8]>) -> Output {
    let sandbox = Sandbox::new();
    sandbox.write(name, contents);
    sandbox.run(["test", name, "--base-url", server.url(), "--allow-writes", "--format", "json"])
}

fn case_with(check: &str) -> String {
    format!("steps:\n  - request: GET /order\n    expect:\n      - {check}\n")
}

/// The verdict of one case for each check.
fn verdicts(checks: &[&str]) -> Vec<Value> {
    let cases: Vec<String> = checks.iter().map(|check| case_with(check)).collect();
    let report = test(&order_server(), "a.yaml", cases.join("---\n")).json();
    (0..checks.len()).map(|position| report["cases"][position]["verdict"].clone()).collect()
}

#[test]
fn numbers_are_exact_in_checks() {
    let checks = ["$.amount == 199", "sum($.lines[*].price) == 0.30", "$.id != 9007199254740992", "$.id - 1 < $.id"];
    assert_eq!(verdicts(&checks), ["pass"; 4]);
}

#[test]
fn nothing_passes_by_being_empty_absent_or_of_another_type() {
    let checks = [
        "$.text == 199",
        "$.text != 199",
        "$.amout != 0",
        "$.data.secret missing",
        "count($.line[*]) == 0",
        "every $.none[*].price > 0",
        "every $.lines[*].note != null",
        "unique($.none)",
        "$.lines[*].price > 0",
    ];
    assert_eq!(verdicts(&checks), ["fail"; 9]);
}

#[test]
fn a_failed_check_names_its_line_and_the_field_that_was_meant() {
    let (sandbox, server) = (Sandbox::new(), order_server());
    sandbox.write("a.yaml", case_with("$.data.amount == 199"));
    let run = sandbox.run(["test", "a.yaml", "--base-url", server.url()]);
    run.assert_code(1).assert_stdout_has("a.yaml:4").assert_stdout_has("did you mean $.amount?");
}

#[test]
fn a_request_keeps_its_digits_and_its_strings() {
    let server = order_server();
    let case = "steps:\n  - request: get /order\n    capture: { id: $.id }\n  - request: POST /orders/${id}\n    \
                json: { id: \"${id}\", price: 1.10, zip: 01234, country: NO, at: 12:30, raw: \"$${id}\" }\n    http_status: 200\n";
    test(&server, "a.yaml", case).assert_code(0);
    assert_eq!(server.lines(), ["GET /order", "POST /orders/9007199254740993"]);
    let sent = r#"{"id":9007199254740993,"price":1.10,"zip":"01234","country":"NO","at":"12:30","raw":"${id}"}"#;
    assert_eq!(server.requests()[1].text(), sent);
}

#[test]
fn a_file_gives_the_same_result_however_it_was_saved() {
    let server = order_server();
    let windows = CLEAN.replace('\n', "  \r\n");
    let marked = format!("\u{feff}{windows}");
    for saved in [
        CLEAN.into(),
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        encoding_rs::GBK.encode(&windows).0.into_owned(),
    ] {
        let report = test(&server, "我的 用例/a b.yml", saved).assert_code(0).json();
        assert_eq!(report["cases"][0]["name"], "订单已支付");
        assert_eq!(report["cases"][0]["steps"][0]["checks"][0]["expected"], json!("已支付"));
    }
}

#[test]
fn bad_files_are_exit_2_with_every_problem_listed_and_nothing_sent() {
    let (sandbox, server) = (Sandbox::new(), order_server());
    let bad = [
        ("unknown", CLEAN.replace("expect", "expcet"), ":4: unknown key `expcet` in a step; did you mean `expect`?"),
        ("repeated", format!("{CLEAN}    expect: [$.id exists]\n"), ":6: the key `expect` is repeated"),
        ("empty", "steps:\n  - request: GET /order\n    expect: []\n".into(), ":3: `expect` is empty"),
        ("wrapped", case_with("$.amount == 200\n        - 1"), ":4: this value runs over two lines"),
        ("quote", case_with("'$.amount == 199"), ":4: an unclosed quote"),
        ("null", format!("{CLEAN}    json: {{name:123}}\n"), ":6: `name:123` is a key with no value"),
        ("control", case_with("$.status != \"\u{8}\""), ":4: this line holds the control character U+0008"),
        ("smart", case_with("$.status == “已支付”"), ":4: `$.status == “已支付”`: `“` (U+201C) is a smart quote"),
        ("newer", format!("format: 2\n{CLEAN}"), ":1: the case is in format 2"),
    ];
    sandbox.write("cases/good.yaml", CLEAN);
    for (name, text, _) in &bad {
        sandbox.write(format!("cases/{name}.yaml"), text);
    }
    let run = sandbox.run(["test", "cases", "--base-url", server.url()]);
    for (name, _, message) in &bad {
        run.assert_code(2).assert_stderr_has(&format!("{name}.yaml{message}"));
    }
    assert_eq!(server.connections(), 0);
}

#[test]
fn files_beyond_the_limits_are_refused() {
    let server = order_server();
    let level = |n: usize| format!("  a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = format!("{CLEAN}vars:\n  a0: &a0 x\n{}", (1..12).map(level).collect::<String>());
    let deep = format!("{CLEAN}    json: {}{}\n", "[".repeat(5_000), "]".repeat(5_000));
    let large = format!("{CLEAN}#{}", " ".repeat(4 << 20));
    for (text, limit) in [(bomb, "limit of 32 MiB"), (deep, "limit of 120 levels"), (large, "limit of 4 MiB")] {
        test(&server, "a.yaml", text).assert_code(2).assert_has(limit);
    }
    assert_eq!(server.connections(), 0);
}
