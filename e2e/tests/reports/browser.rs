//! The HTML report in a real browser. A driver page frames it, acts as a reader would, and notes what it sees.

use std::process::Command;

use e2e::{Reply, Sandbox, Server, Value, json};

use crate::{every_verdict, server};

const DRIVER: &str = r#"<!doctype html><meta charset="utf-8"><iframe src="/report" width="1200" height="800"></iframe><script>
onload = () => {
  const page = frames[0].document;
  const one = (selector) => page.querySelector(selector);
  const shown = () => [...page.querySelectorAll(".case")].filter((item) => item.checkVisibility()).length;
  const click = (selector) => (one(selector).click(), shown());
  const search = (text) => ((one("input").value = text), one("input").dispatchEvent(new Event("input")), shown());
  const background = () => frames[0].getComputedStyle(page.body).backgroundColor;
  document.body.textContent = "SEEN" + encodeURIComponent(JSON.stringify(ACTIONS)) + "SEEN";
};
</script>"#;

/// The value of the JavaScript expression `actions`, and the paths that the browser asked for.
fn visit(report: String, actions: &str) -> (Value, Vec<String>) {
    let driver = DRIVER.replace("ACTIONS", actions);
    let site = Server::start(move |request| match request.path.as_str() {
        "/" => Reply::html(200, driver.clone()),
        "/report" => Reply::html(200, report.clone()),
        _ => Reply::status(404),
    });
    let profile = Sandbox::new();
    let output = Command::new("chromium")
        // Containers run tests as root, where Chromium's sandbox cannot start.
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-proxy-server"])
        .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        .arg(format!("--user-data-dir={}", profile.root().display()))
        .args(["--dump-dom", site.url()])
        .output()
        .unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom.split("SEEN").nth(1).unwrap_or_else(|| panic!("{output:?}"));
    let mut pieces = seen.split('%');
    let mut bytes = pieces.next().unwrap().as_bytes().to_vec();
    for piece in pieces {
        bytes.push(u8::from_str_radix(&piece[..2], 16).unwrap_or_else(|_| panic!("{dom}")));
        bytes.extend(piece[2..].bytes());
    }
    let paths = site.requests().into_iter().map(|request| request.path).filter(|path| path != "/favicon.ico").collect();
    (serde_json::from_slice(&bytes).unwrap_or_else(|_| panic!("{dom}")), paths)
}

#[test]
#[ignore = "needs chromium"]
fn markup_stays_text_and_the_controls_work() {
    let (sandbox, server) = (every_verdict(), server());
    sandbox
        .run(["test", "cases", "--base-url", server.url(), "--report-html", "r.html", "--lang", "zh"])
        .assert_code(1);
    let actions = r##"{
        all: click("#expand"),
        title: page.title,
        foreign_elements: page.querySelectorAll("img, #bold, body script").length,
        as_text: ["<script>document.title='hit'<\/script>", '<b id="bold">订单</b>'].map((text) => page.body.innerText.includes(text)),
        filters: ["pass", "fail", "error", "inconclusive", "skipped", "flaky", "all"].map((name) => click(`[data-filter=${name}]`)),
        searches: ["订单", "/GONE 404", "no such words", ""].map(search),
        theme_changes: background() !== (click("#theme"), background()),
    }"##;
    let (seen, paths) = visit(sandbox.read("r.html"), actions);
    let expected = json!({
        "all": 10, "title": "FAIL · 测试报告", "foreign_elements": 0, "as_text": [true, true],
        "filters": [4, 2, 2, 1, 1, 1, 10], "searches": [1, 1, 0, 10], "theme_changes": true,
    });
    assert_eq!(seen, expected);
    assert_eq!(paths, ["/", "/report"]);
}

#[test]
#[ignore = "needs chromium"]
fn ten_thousand_cases_are_paged_and_all_can_be_found() {
    let (sandbox, server) = (every_verdict(), server());
    let mut report = sandbox.run(["test", "cases", "--base-url", server.url(), "--format", "json"]).json();
    let numbered = |number: usize| {
        let mut case = report["cases"][number % 10].clone();
        case["name"] = format!("number-{number}-end").into();
        case
    };
    report["cases"] = (0..10_000).map(numbered).collect();
    sandbox.write("large.json", report.to_string());
    sandbox.run(["merge", "large.json", "--report-html", "r.html"]).assert_code(1);
    let actions = r##"[shown(), click("#more"), click("[data-filter=pass]"), one("#status").textContent, search("number-9999-end")]"##;
    assert_eq!(visit(sandbox.read("r.html"), actions).0, json!([200, 400, 200, "200 of 4000 shown", 1]));
}
