//! What Windows needs, as far as any system can show it. `scripts/check-windows` tries the rest under Wine.

use e2e::{Mock, Sandbox};

const CASE: &str = "steps:\n  - request: GET /api/orders/ORDER1001\n    expect: [$.data.amount == 199]\n";

#[test]
fn wildcards_work_without_a_shell() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let run = |line: &str| sandbox.command(line.split(' ')).args(["--base-url", mock.url()]).run();
    for name in ["a", "b", ".hidden"] {
        sandbox.write(format!("[v1]/{name}.yaml"), CASE);
    }
    for shard in 1..=2 {
        run(&format!("test [v1]/*.yaml --shard {shard}/2 --report-json shard-{shard}.json")).assert_code(0);
    }
    let merged = run("merge shard-?.json --format json").assert_code(0).json();
    let files: Vec<_> = merged["cases"].as_array().unwrap().iter().map(|case| &case["file"]).collect();
    assert_eq!(files, ["[v1]/a.yaml", "[v1]/b.yaml"]);
    run("approve */a.yaml").assert_code(0);

    for command in ["test", "merge", "approve", "scenario", "import --out cases"] {
        run(&format!("{command} [v1]/a.yaml gone-*")).assert_code(2).assert_has("gone-*: there is no such file");
    }
}

#[test]
fn no_file_is_named_like_a_device_of_windows() {
    let sandbox = Sandbox::new();
    sandbox.write("saved/Aux!.txt", "curl http://127.0.0.1:8000/health\n");
    sandbox.run(["import", "saved/*.txt", "--out", "cases"]);
    let files = sandbox.files("cases");
    assert!(files.iter().any(|file| file.to_string_lossy().contains("aux_")), "{files:?}");
    assert!(!files.iter().flatten().any(|part| part == "aux" || part == "aux.yaml"), "{files:?}");
}

#[cfg(unix)]
#[test]
fn a_small_stack_for_the_main_thread_is_enough() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let program = e2e::binary();
    let task = "Test order ORDER1001: the amount is 199";
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", "ulimit -s 128 && exec \"$@\"", "sh"]).arg(program).args(["run", task, "--base-url", mock.url()]);
    let output = shell.current_dir(sandbox.root()).env_clear().output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
