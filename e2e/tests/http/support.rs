//! A project around a test's own server.

use e2e::{Output, Reply, Sandbox, Value, json};

/// `settings` continue the environment's table, and may open others.
pub(crate) fn project(base_url: &str, settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", format!("[env.test]\nbase_url = \"{base_url}\"\n{settings}\n"));
    sandbox
}

/// Runs a case of one step, given as the inside of a YAML mapping in braces.
pub(crate) fn run_step(sandbox: &Sandbox, step: &str) -> Output {
    sandbox.write("a.yaml", format!("name: a\nsteps:\n  - {{{step}}}\n"));
    sandbox.run(["test", "a.yaml", "--format", "json"])
}

pub(crate) fn step(run: &Output) -> Value {
    run.json()["cases"][0]["steps"][0].clone()
}

pub(crate) fn ok() -> Reply {
    Reply::json(200, json!({"ok": true}))
}
