use e2e::{Output, Sandbox, ScriptedModel, Services, json};

use crate::case;

const PASSING: &str = r#"<testsuite><testcase name="a"/></testsuite>"#;

/// Runs `script` as the suite, with the report's path in `$1` and the step's target in `$2`.
fn suite(sandbox: &Sandbox, script: &str, settings: &str, target: &str) -> Output {
    sandbox.write("suite.sh", script);
    let project = format!("[command.suite]\nrun = ['sh', 'suite.sh', '${{junit}}', '${{target}}']\n{settings}");
    let step = json!({"command": "suite", "with": {"target": target}});
    case(sandbox, &project, &[step]).envs(ScriptedModel::replies([]).env()).env("DEPLOY_TOKEN", "tok-5f1d9c2ab7").run()
}

fn writing(report: &str) -> String {
    format!("echo '{report}' > \"$1\"\n")
}

#[test]
fn the_junit_file_decides_and_no_tests_run_is_not_a_pass() {
    for (script, code) in [
        (writing(PASSING), 0),
        (writing(r#"<testsuite failures="0"><testcase name="a"><failure/></testcase></testsuite>"#), 1),
        (writing(r#"<testsuite><testcase name="a" status="FAILED"/></testsuite>"#), 1),
        (writing(r#"<testsuite><testcase name="a"/><testcase name="b" status="error"/></testsuite>"#), 1),
        (writing("<testsuite/>"), 1),
        (writing(r#"<testsuite><testcase name="a"><skipped/></testcase></testsuite>"#), 1),
        (writing(PASSING) + "exit 2", 3),
        (writing(r#"<testsuite><testcase name="a"/>"#), 3),
        ("true".to_owned(), 3),
    ] {
        suite(&Sandbox::new(), &script, "", "all").assert_code(code);
    }
}

#[test]
fn an_old_junit_file_is_never_read() {
    let sandbox = Sandbox::new();
    sandbox.write("reports/old.xml", PASSING);
    suite(&sandbox, "true", "junit = 'reports/*.xml'", "all")
        .assert_code(3)
        .assert_has("without writing a new JUnit file");

    let run = suite(&sandbox, "cp reports/old.xml reports/new.xml", "junit = 'reports/*.xml'", "all");
    assert_eq!(run.assert_code(0).json()["cases"][0]["steps"][0]["checks"][0]["actual"], 1);
}

#[test]
fn a_value_that_is_an_option_or_outside_the_project_starts_nothing() {
    let (sandbox, elsewhere) = (Sandbox::new(), Sandbox::new());
    std::os::unix::fs::symlink(elsewhere.root(), sandbox.path("link")).unwrap();
    for target in ["--collect-only", "@arguments", "../other", "link/test_a.py", elsewhere.root().to_str().unwrap()] {
        suite(&sandbox, "touch started", "", target).assert_code(3).assert_has("`target` is refused");
        assert!(!sandbox.exists("started"));
    }
    suite(&sandbox, &(writing(PASSING) + "echo \"$2\" > got"), "", "a; touch b").assert_code(0);
    assert_eq!((sandbox.read("got").as_str(), sandbox.exists("b")), ("a; touch b\n", false));
}

#[test]
fn a_timeout_ends_the_whole_process_group() {
    // A suite that was stopped before it had a child shows nothing, so it is run again with more time.
    for limit in ["1s", "5s", "60s"] {
        let sandbox = Sandbox::new();
        assert!(std::process::Command::new("mkfifo").arg(sandbox.path("held")).status().unwrap().success());
        let (held, (closed, told)) = (sandbox.path("held"), std::sync::mpsc::channel());
        std::thread::spawn(move || closed.send(std::fs::read(held).is_ok()));

        let script = "exec 3> held\nsleep 200 &\ntouch started\nwait";
        let run = suite(&sandbox, script, &format!("timeout = '{limit}'"), "all");
        assert_eq!(run.assert_code(3).json()["cases"][0]["steps"][0]["error"]["kind"], "timeout");
        if sandbox.exists("started") {
            // The pipe closes only when the grandchild that holds it has ended.
            assert_eq!(told.recv_timeout(std::time::Duration::from_secs(60)), Ok(true));
            return;
        }
    }
    panic!("the suite never started its child");
}

#[test]
fn a_suite_never_gets_the_models_key_and_its_output_is_shown_clean() {
    let sandbox = Sandbox::new();
    let script = "env > seen; printf '\\033[31mfailed with tok-5f1d\\033[0m9c2ab7\\n' >&2; exit 1";
    let run = suite(&sandbox, script, "", "all");
    run.assert_code(3).assert_has("failed with").assert_lacks("5f1d").assert_lacks("[31m");
    let seen = sandbox.read("seen");
    assert!(seen.contains("DEPLOY_TOKEN=tok-") && !seen.contains(ScriptedModel::API_KEY));
}

#[test]
#[ignore = "needs scripts/test-services"]
fn real_pytest_passes_fails_and_cannot_pass_by_selecting_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "tests/test_shop.py",
        "def test_total():\n    assert 1 + 1 == 2\n\ndef test_tax():\n    assert 7 == 8\n",
    );
    sandbox.write("tests/test_none.py", "");
    let project = "[command.unit]\nrun = ['${env.PYTHON}', '-m', 'pytest', '${target}', '--junitxml=${junit}']";
    let pytest = |target: &str| {
        let step = json!({"command": "unit", "with": {"target": target}});
        case(&sandbox, project, &[step]).env("PYTHON", Services::load().python).run()
    };
    pytest("tests/test_shop.py::test_total").assert_code(0);
    let failed = pytest("tests").assert_code(1).json();
    assert_eq!(failed["cases"][0]["diagnosis"]["evidence"][0]["text"], "tests.test_shop.test_tax: assert 7 == 8");
    assert_eq!(pytest("tests/test_none.py").assert_code(1).json()["cases"][0]["diagnosis"]["category"], "test");
}
