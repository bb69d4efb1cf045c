//! Runs of every kind, each leaving its page in `r.html`.

use e2e::{Mock, Sandbox, Value, repo_dir};

use crate::{case, server};

const CRASHES: &str = "\
name: A broken order can be read
tags: [lookup]
steps: [{request: GET /api/orders/SERVER_ERROR, expect: [$.data.amount > 0]}]
---
name: An archived order can be read
tags: [lookup]
steps: [{request: GET /api/orders/DB_DOWN, expect: [$.data.amount > 0]}]
";

/// The example shop with three seeded bugs and two orders that crash it: seven cases that do not pass, for five causes.
pub fn shop(lang: &str) -> Sandbox {
    let sandbox = Sandbox::copy_of(repo_dir().join("docs/examples/shop"));
    sandbox.write(".env", sandbox.read(".env.example"));
    sandbox.write("cases/crashes.yaml", CRASHES);
    let mock = Mock::builder().log_file(sandbox.write("logs/app.log", ""));
    let mock = mock.bug("pay-twice").bug("status-misspelt").bug("last-page-uncounted").start();
    let run = sandbox.command(["test", "cases", "generated", "--base-url", mock.url(), "--allow-writes"]);
    run.args(flags(lang)).args(["--report-json", "r.json"]).run().assert_code(1);
    sandbox
}

fn flags(lang: &str) -> [&str; 4] {
    ["--lang", lang, "--report-html", "r.html"]
}

/// One case for each path, named in Chinese.
fn suite(paths: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let cases: Vec<_> = paths.iter().zip(1..).map(|(path, number)| case(&format!("订单 {number}"), path)).collect();
    sandbox.write("cases/a.yaml", cases.join("---\n"));
    sandbox
}

pub fn of_paths(paths: &[&str], lang: &str) -> Sandbox {
    let (sandbox, server) = (suite(paths), server());
    sandbox.command(["test", "cases", "--base-url", server.url()]).args(flags(lang)).run();
    sandbox
}

pub fn passing(lang: &str) -> Sandbox {
    of_paths(&["/ok", "/shaky", "/ok"], lang)
}

pub fn interrupted(lang: &str) -> Sandbox {
    let (sandbox, server) = (suite(&["/ok", "/slow", "/ok"]), server());
    let running = sandbox.command(["test", "cases", "-j", "1", "--base-url", server.url()]).args(flags(lang)).spawn();
    server.wait_for_requests(2);
    running.interrupt();
    running.wait().assert_code(130);
    sandbox
}

/// Two shards of three.
pub fn merged(lang: &str) -> Sandbox {
    let (sandbox, server) = (suite(&["/ok", "/two", "/gone", "/ok", "/two", "/ok", "/ok", "/two", "/two"]), server());
    for shard in ["1", "2"] {
        let (part, file) = (format!("{shard}/3"), format!("{shard}.json"));
        sandbox.run([
            "test",
            "cases",
            "--base-url",
            server.url(),
            "--lang",
            lang,
            "--shard",
            &part,
            "--report-json",
            &file,
        ]);
    }
    sandbox.command(["merge", "1.json", "2.json"]).args(flags(lang)).run().assert_code(1);
    sandbox
}

pub fn scenarios(lang: &str) -> Sandbox {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    for (name, order) in [("正常订单", "ORDER1001"), ("异常订单", "ORDER1002")] {
        let turn = format!("{{user_input: 订单 {order} 的金额是 199, expect: '$.verdict == \"pass\"'}}");
        sandbox.write(format!("talks/{name}.yaml"), format!("steps: [{turn}]\n"));
    }
    sandbox
        .command(["scenario", "talks", "--repeat", "2", "--base-url", mock.url()])
        .args(flags(lang))
        .run()
        .assert_code(1);
    sandbox
}

/// 520 failures with one cause, then an error with another, and a pass.
pub fn many_failures(lang: &str) -> Sandbox {
    of_paths(&[vec!["/two"; 520], vec!["/gone", "/ok"]].concat(), lang)
}

pub fn strings(value: &Value) -> Vec<&str> {
    value.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}
