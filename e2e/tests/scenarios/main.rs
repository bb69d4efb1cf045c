//! `scenario`, against each kind of subject.

mod examples;
#[cfg(unix)]
mod programs;
mod services;
#[cfg(unix)]
mod suites;

use e2e::{Sandbox, Value};

/// Answers "turn N" and calls `look` with that number.
#[cfg(unix)]
const COUNTER: &str = r#"n=0; while read -r line; do n=$((n + 1))
echo "{\"response\": \"turn $n\", \"tool_calls\": [{\"name\": \"look\", \"arguments\": {\"n\": $n}}]}"; done"#;

/// A project whose agents are these shell scripts.
#[cfg(unix)]
fn with_programs(programs: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut project = String::new();
    for (name, script) in programs {
        sandbox.write(format!("{name}.sh"), script);
        project += &format!("[agent.{name}]\ncommand = ['sh', '{name}.sh']\n");
    }
    sandbox.write("test-agent.toml", project);
    sandbox
}

fn case<'a>(report: &'a Value, name: &str) -> &'a Value {
    let cases = report["cases"].as_array().unwrap();
    cases.iter().find(|case| case["name"] == name).unwrap_or_else(|| panic!("no {name} in {report:#}"))
}

fn report_of(sandbox: &Sandbox) -> Value {
    sandbox.read_json("r.json")
}
