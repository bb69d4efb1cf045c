//! The command line itself, and the library example.

use e2e::{Mock, Sandbox, binary};

#[test]
fn version_help_and_completions_work_anywhere() {
    let sandbox = Sandbox::new();
    sandbox.run(["--version"]).assert_code(0).assert_stdout_has(env!("CARGO_PKG_VERSION"));
    sandbox.run(["--help"]).assert_code(0).assert_stdout_has("Examples:");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        sandbox.run(["completions", shell]).assert_code(0).assert_stdout_has("allow-writes");
    }
    assert!(sandbox.files("").is_empty());
}

#[test]
fn a_planning_flag_before_the_command_is_refused_and_not_ignored() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    sandbox
        .run(["--strict", "run", "ORDER1001 is paid", "--base-url", mock.url()])
        .assert_code(2)
        .assert_stderr_has("--strict");
    sandbox.run(["--base-url", mock.url(), "run", "ORDER1001 is paid", "--strict"]).assert_code(0);
}

#[test]
fn the_library_example_gives_the_verdict_as_its_exit_code() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let example = binary().with_file_name("examples").join("run_task");
    for (task, code) in [("ORDER1001 is paid", 0), ("ORDER1002 is paid", 1)] {
        let mut command = std::process::Command::new(&example);
        let output = command.args([mock.url(), task]).env_clear().current_dir(sandbox.root()).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{output:?}");
    }
}
