//! The HTML report in a real browser, opened from a file and used as a test lead would.

use e2e::{Reply, Sandbox, Server, Value, json};
use regex::Regex;

use crate::chromium::{Browser, DESKTOP, PHONE};
use crate::runs::{self, strings};
use crate::{case, every_verdict, server};

fn opened(sandbox: &Sandbox) -> Browser {
    let browser = Browser::start();
    browser.open(&sandbox.path("r.html"), DESKTOP);
    browser
}

/// What holds for every report, in both languages and at both widths. `top` is in the English page's first panels.
fn look_at(name: &str, run: fn(&str) -> Sandbox, verdicts: [&str; 2], top: &[&str]) {
    let browser = Browser::start();
    // A status line is HTTP's own wording.
    let protocol = Regex::new(r"(?m)^\d{3} [A-Za-z ]+$|UTC|GMT").unwrap();
    let english = Regex::new("[A-Za-z]{2,}").unwrap();
    for (lang, verdict) in ["en", "zh"].into_iter().zip(verdicts) {
        let sandbox = run(lang);
        for width in [DESKTOP, PHONE] {
            browser.open(&sandbox.path("r.html"), width);
            browser.screenshot(&format!("{name}-{lang}-{width}"));
            assert_eq!(browser.see("[one('#verdict').innerText, inView('#decision')]"), json!([verdict, true]));

            // Without what stands in brackets, the headline's numbers add up, and so do the tiles.
            let numbers = "[one('h1').innerText.replace(/[(（].*?[)）]/g, ''), texts('nav').join()]
                .map((text) => text.match(/\\d+/g).reduce((left, part) => left - part))";
            assert_eq!(browser.see(numbers), json!([0, 0]));
            let said = strings(&browser.see("texts('header, .notice, #causes')")).join("\n");
            assert!(lang == "zh" || top.iter().all(|part| said.contains(part)), "{said}");

            browser.see("visible('.case').slice(0, 12).forEach((item) => (item.open = true)), await settled()");
            assert_eq!(browser.see("document.documentElement.scrollWidth <= innerWidth"), true, "{name} at {width}");
            let is_stacked = "visible('.checks td.found').every((cell) =>
                cell.getBoundingClientRect().left === cell.previousElementSibling.getBoundingClientRect().left)";
            assert_eq!(browser.see(is_stacked), width == PHONE);
            assert_eq!(
                browser.see("visible('.checks th, .checks .found').every((cell) => cell.offsetWidth > 200)"),
                true
            );
            if lang == "zh" {
                let own = "[document.title, one('input').placeholder, ...texts(`h1, h2, h4, dt, time, nav, .totals, #decision,
                    .controls, .badge, .time, .chip.flag, .actions, .step h3 b, .cause > button, .group span, .rest > summary`)]";
                let own = strings(&browser.see(own)).join("\n");
                let own = protocol.replace_all(&own, "").into_owned();
                assert_eq!(english.find(&own).map(|word| word.as_str()), None, "{own}");
            }
        }
    }
    assert_eq!(browser.surprises(), Vec::<Value>::new());
}

#[test]
#[ignore = "needs chromium"]
fn a_failing_run() {
    look_at("failing", runs::shop, ["FAIL", "失败"], &["Not ready for release: 7 cases did not pass, with 5 causes."]);
}

#[test]
#[ignore = "needs chromium"]
fn a_passing_run() {
    look_at("passing", runs::passing, ["PASS", "通过"], &["3 cases: 3 passed (1 flaky).", "Nothing that was tested"]);
}

#[test]
#[ignore = "needs chromium"]
fn an_interrupted_run() {
    look_at(
        "interrupted",
        runs::interrupted,
        ["INCONCLUSIVE", "无结论"],
        &["cannot clear a release", "was interrupted"],
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_merged_run() {
    look_at(
        "merged",
        runs::merged,
        ["FAIL", "失败"],
        &["no report for shard 3 of 3", "GET /two $.value == 1: actual 2"],
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_run_of_scenarios() {
    look_at(
        "scenarios",
        runs::scenarios,
        ["FAIL", "失败"],
        &["1 scenario did not pass", "Pass rate: 50%", "$.verdict"],
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_run_with_over_500_failures() {
    look_at("many", runs::many_failures, ["FAIL", "失败"], &["521 cases did not pass, with 2 causes", "GET /gone"]);
}

#[test]
#[ignore = "needs chromium"]
fn the_top_lists_every_cause_with_crashes_first_and_sums_up_folders_and_tags() {
    let sandbox = runs::shop("en");
    let browser = opened(&sandbox);
    let causes = browser.see("texts('.symptom')");
    let mut causes = strings(&causes);
    causes[2..4].sort_unstable();
    let expected = [
        "GET /api/orders/SERVER_ERROR HTTP 500 Internal Server Error",
        "GET /api/orders/DB_DOWN HTTP 500 Internal Server Error",
        "GET /api/orders/* $.data.status == \"cancelled\": actual \"canceled\"",
        "POST /api/orders/*/pay http_status == 409: actual 202",
        "GET /api/orders $.data.total_pages == 2: actual 1",
    ];
    assert_eq!(causes, expected);
    let groups = browser.see("texts('.group')");
    assert!(strings(&groups)[0].starts_with("generated 46 passed, 5 failed"), "{groups}");
    assert!(strings(&groups).contains(&"lookup 0 passed, 2 errors"), "{groups}");
}

#[test]
#[ignore = "needs chromium"]
fn the_review_list_follows_the_cases_and_is_complete_with_failed_checks_first() {
    let sandbox = runs::shop("en");
    let browser = opened(&sandbox);
    let marks = strings(&browser.see("texts('#review .mark')")).concat();
    assert_eq!(json!(marks.chars().count()), sandbox.read_json("r.json")["summary"]["unverified"]);
    assert!(marks.starts_with("✗✗✗✗✗") && !marks.trim_start_matches('✗').contains('✗'), "{marks}");
    assert_eq!(browser.see("one('#review').offsetTop > one('#cases').offsetTop"), true);
}

#[test]
#[ignore = "needs chromium"]
fn a_filter_brings_its_list_into_view_is_named_and_can_be_cleared() {
    let (sandbox, browser) = (runs::shop("en"), Browser::start());
    for width in [DESKTOP, PHONE] {
        browser.open(&sandbox.path("r.html"), width);
        for (filter, name, count) in [
            (".tile.fail", "Failed", 5),
            (".cause > button", "GET /api/orders/SERVER_ERROR HTTP 500 Internal Server Error", 1),
            (".group[data-name=lookup]", "lookup", 2),
        ] {
            let seen = format!(
                "scrollTo(0, 0), [await click('{filter}'), texts('#filter span'), inView('.case:not([hidden])')]"
            );
            assert_eq!(browser.see(&seen), json!([count, [name], true]));
            assert_eq!(
                browser.see("[await click('#filter') === all('.case').length, texts('#filter')]"),
                json!([true, []])
            );
        }
    }
}

#[test]
#[ignore = "needs chromium"]
fn search_puts_names_first_highlights_and_does_not_find_the_port() {
    let (sandbox, server) = (every_verdict(), server());
    sandbox.write("cases/k.yaml", case("nothing is gone", "/ok"));
    sandbox.run(["test", "cases", "--base-url", server.url(), "--report-html", "r.html"]);
    let browser = opened(&sandbox);
    assert_eq!(browser.see("find('GONE'), texts('.title')"), json!(["nothing is gone", "case c"]));
    assert_eq!(browser.see("texts('.title mark')"), json!(["gone"]));
    assert_eq!(browser.see(&format!("['{}', '(['].map(find)", server.port())), json!([0, 0]));
    assert_eq!(browser.see("find('shaky'), texts('.match mark')"), json!(["shaky"]));
    assert_eq!(browser.see("find(''), [all('mark, .match').length, texts('.title')[0]]"), json!([0, "case b"]));

    // The shop's ids begin with ORDER500.
    let sandbox = runs::shop("en");
    browser.open(&sandbox.path("r.html"), DESKTOP);
    let found = browser.see("find('500'), texts('.title')");
    assert!(strings(&found).len() < 5 && found[0] == "A broken order can be read", "{found}");
    assert_eq!(browser.surprises(), Vec::<Value>::new());
}

#[test]
#[ignore = "needs chromium"]
fn the_address_follows_the_open_case_and_a_link_works_again() {
    let sandbox = runs::shop("en");
    let browser = opened(&sandbox);
    let id = browser.see("one('.case').id").as_str().unwrap().to_owned();
    let (state, there) =
        (format!("[location.hash, one('#{id}').open, inView('#{id}')]"), json!([format!("#{id}"), true, true]));
    for meanwhile in ["0", "scrollTo(0, 0)", "await click('.case > summary')", "await click('.tile.pass')"] {
        assert_eq!(browser.see(&format!("{meanwhile}, await click('.cause a'), {state}")), there, "{meanwhile}");
    }
    assert_eq!(browser.see("await click('.case > summary'), location.hash"), "");
    assert_eq!(browser.see("await click('.case > summary'), location.hash"), format!("#{id}"));
    let link = browser.see(&format!("await copy('#{id} [data-copy=link]'), await navigator.clipboard.readText()"));
    browser.go("about:blank");
    browser.go(link.as_str().unwrap());
    assert_eq!(browser.see(&state), there);
}

#[test]
#[ignore = "needs chromium"]
fn a_case_is_copied_as_a_bug_report_with_its_trace_and_no_secret() {
    let sandbox = runs::shop("en");
    let browser = opened(&sandbox);
    assert_eq!(browser.see("await click('.case > summary'), await copy('[data-copy=report]')"), json!(["Copied"]));
    let report = browser.see("await navigator.clipboard.readText()").as_str().unwrap().to_owned();
    for part in [
        "[ERROR] A broken order can be read\nCase: cases/crashes.yaml:3\n",
        "Steps:\n1. GET /api/orders/SERVER_ERROR  500",
        "Expected:\n1. the call works\n\nActual:\n1. HTTP 500",
        "Reproduce:\ncurl ",
        "Bearer ***",
        "logs/app.log:",
        "\n\tat com.example.shop.pricing.PriceCalculator.total(PriceCalculator.java:52)\n",
    ] {
        assert!(report.contains(part), "{part} in {report}");
    }
    assert!(!report.contains("alice-password"));
    let frames = "one('.diagnosis .code').innerText.split('\\n').filter((line) => /^\\s+at /.test(line)).length";
    assert_eq!(browser.see(frames), 6);

    // Over plain HTTP a page has no clipboard object.
    let without = "(window.board = navigator.clipboard), await board.writeText(''),
        Object.defineProperty(navigator, 'clipboard', {}), await copy('[data-copy=report]'), await board.readText()";
    assert_eq!(browser.see(without), report);
}

#[test]
#[ignore = "needs chromium"]
fn a_long_value_folds_and_times_are_the_readers() {
    let long = format!("{}the end", "word ".repeat(300));
    let (sandbox, server) = (Sandbox::new(), Server::start(move |_| Reply::json(200, json!({"value": long}))));
    sandbox.write("a.yaml", case("long", "/"));
    let mut report = sandbox.run(["test", "a.yaml", "--base-url", server.url(), "--format", "json"]).json();
    report["started"] = "2026-03-01T20:30:00Z".into();
    report["cases"][0]["history"] = "failing since 2026-02-01 18:00 +01:00 (3 runs)".into();
    sandbox.write("r.json", report.to_string());
    sandbox.run(["merge", "r.json", "--report-html", "r.html"]);
    let browser = Browser::start();
    browser.call("Emulation.setTimezoneOverride", json!({"timezoneId": "Asia/Shanghai"}));
    browser.open(&sandbox.path("r.html"), DESKTOP);
    let whole = "texts('.found')[0].includes('the end')";
    assert_eq!(browser.see(&format!("[{whole}, (await click('.found summary'), {whole})]")), json!([false, true]));
    assert_eq!(browser.see("texts('time')"), json!(["Mar 2, 2026, 4:30:00 AM GMT+8"]));
    assert_eq!(
        browser.see("texts('.remark')"),
        json!(["History failing since Feb 2, 2026, 1:00:00 AM GMT+8 (3 runs)"])
    );
}

#[test]
#[ignore = "needs chromium"]
fn printing_takes_every_page_of_the_list_and_unfolds_every_problem() {
    let sandbox = runs::many_failures("en");
    let browser = opened(&sandbox);
    browser.see("addEventListener('beforeprint', () => (window.printed = [shown(), visible('.case[open]').length]))");
    browser.call("Page.printToPDF", json!({"pageRanges": "1"}));
    assert_eq!(browser.see("[printed, shown(), all('.case[open]').length]"), json!([[522, 521], 200, 0]));

    browser.see("await click('.tile.error')");
    browser.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
    let notes =
        json!(["Errors", "1 of 1 shown", "A passed or skipped case is printed as one line unless it was expanded."]);
    assert_eq!(browser.see("texts('#filter span, #status, .printed')"), notes);
}

#[test]
#[ignore = "needs chromium"]
fn markup_stays_text_and_the_controls_work() {
    let (sandbox, server) = (every_verdict(), server());
    sandbox.run(["test", "cases", "--base-url", server.url(), "--report-html", "r.html"]).assert_code(1);
    let browser = opened(&sandbox);
    let actions = r##"{
        all: await click("#expand"),
        title: document.title,
        foreign_elements: (find("<"), find(""), all("img, #bold, body script").length),
        as_text: ["<script>document.title='hit'<\/script>", '<b id="bold">订单</b>'].map((text) => document.body.innerText.includes(text)),
        filters: ["pass", "fail", "error", "inconclusive", "skipped", "flaky", "all"].map((name) => (one(`[data-filter=${name}]`).click(), shown())),
        searches: ["订单", "/GONE 404", "no such words", ""].map(find),
        theme_changes: getComputedStyle(document.body).color !== (await click("#theme"), getComputedStyle(document.body).color),
    }"##;
    let expected = json!({
        "all": 10, "title": "FAIL · Test report", "foreign_elements": 0, "as_text": [true, true],
        "filters": [4, 2, 2, 1, 1, 1, 10], "searches": [1, 1, 0, 10], "theme_changes": true,
    });
    assert_eq!((browser.see(actions), browser.surprises()), (expected, vec![]));
}

#[test]
#[ignore = "needs chromium"]
fn ten_thousand_cases_are_paged_and_all_can_be_found_and_copied() {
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
    let browser = opened(&sandbox);
    let actions = "[shown(), await click('#more'), await click('.tile.pass'), one('#status').textContent, find('number-9999-end')]";
    assert_eq!(browser.see(actions), json!([200, 400, 200, "200 of 4000 shown", 1]));
    browser.see("location.hash = 'case-9991', await settled(), await copy('#case-9991 [data-copy=report]')");
    let copied = browser.see("await navigator.clipboard.readText()");
    assert!(copied.as_str().unwrap().contains("Expected:\n1. $.value == 1"), "{copied}");
}
