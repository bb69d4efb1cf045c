//! The `logs:`, `db:` and `command:` steps, through the real binary.
#![cfg(unix)]

mod commands;
mod databases;
mod logs;

use e2e::{Invocation, Sandbox, Value};

/// Prepares a run of one case with these steps, with the report on standard output.
fn case(sandbox: &Sandbox, project: &str, steps: &[Value]) -> Invocation {
    sandbox.write("test-agent.toml", project);
    let steps: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
    sandbox.write("case.yaml", format!("name: case\nsteps:\n{steps}"));
    sandbox.command(["test", "case.yaml", "--format", "json"])
}
