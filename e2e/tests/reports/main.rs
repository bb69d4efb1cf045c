//! Every report of a run says the same thing, shards merge, and foreign text stays text.

mod allure;
mod approval;
#[cfg(unix)]
mod browser;
mod chinese;
#[cfg(unix)]
mod chromium;
mod dashboards;
mod formats;
#[cfg(unix)]
mod runs;
mod shards;

use e2e::{Reply, Sandbox, Server, json};
use std::sync::atomic::{AtomicBool, Ordering};

const MARKUP: &str = "</pre></script><img src=/leak onerror=\"document.title='hit'\"><script>document.title='hit'</script>\
                      ]]> & ``` \u{1b}[2J\u{0}\u{8}\n::error::forged";
const ALL_REPORTS: [&str; 8] = [
    "--report-json",
    "out/r.json",
    "--report-junit",
    "out/r.xml",
    "--report-md",
    "out/r.md",
    "--report-html",
    "out/r.html",
];

/// `/ok`, `/two`, `/markup`, `/shaky` (which fails once) and `/slow`; anything else is a 404.
fn server() -> Server {
    let has_failed = AtomicBool::new(false);
    Server::start(move |request| match request.path.as_str() {
        "/shaky" if !has_failed.swap(true, Ordering::SeqCst) => Reply::status(503).header("Retry-After", 0),
        "/ok" | "/shaky" => Reply::json(200, json!({"value": 1})),
        "/two" => Reply::json(200, json!({"value": 2})),
        "/markup" => Reply::json(200, json!({"value": MARKUP})),
        "/slow" => Reply::never(),
        _ => Reply::html(404, MARKUP),
    })
}

fn case(name: &str, path: &str) -> String {
    format!("name: {name}\nsteps:\n  - request: GET {path}\n    expect:\n      - $.value == 1\n")
}

/// Ten cases: four that pass (one of them flaky), two failures, two errors, one inconclusive and one skipped.
fn every_verdict() -> Sandbox {
    let sandbox = Sandbox::new();
    for (file, path) in [("a", "/ok"), ("b", "/markup"), ("c", "/gone"), ("d", "/shaky"), ("e", "/ok"), ("f", "/lost")]
    {
        sandbox.write(format!("cases/{file}.yaml"), case(&format!("case {file}"), path));
    }
    sandbox.write("cases/g.yaml", case("'<b id=\"bold\">订单</b>'", "/markup"));
    sandbox.write("cases/h.yaml", case("case h", "/ok") + "uncovered: [it looks nice]\n");
    sandbox.write("cases/i.yaml", case("case i", "/ok") + "skip: not ready\n");
    sandbox.write("cases/j.yaml", case("case j", "/ok"));
    sandbox
}
