//! What Jenkins and GitHub make of a run.

use e2e::{Sandbox, repo_dir};

use crate::{case, server};

#[test]
fn jenkins_gets_the_folders_as_a_package_and_the_file_as_a_class() {
    let (sandbox, server) = (Sandbox::new(), server());
    sandbox.write("cases/订单/pay.v2.yaml", case("a", "/ok"));
    sandbox.write("top.yml", case("b", "/ok"));
    let run =
        sandbox.command(["test", "../cases", "../top.yml", "--base-url", server.url(), "--report-junit", "../r.xml"]);
    run.current_dir("cases").run().assert_code(0);
    let xml = sandbox.read("r.xml");
    assert!(xml.contains(r#"classname="cases.订单.pay_v2""#) && xml.contains(r#"classname="top""#), "{xml}");
}

#[test]
fn the_ten_annotations_that_github_shows_name_every_cause_and_the_rest_are_counted() {
    let (sandbox, server) = (Sandbox::new(), server());
    let cases = [vec![case("wrong", "/two"); 14], vec![case("lost", "/gone")]].concat();
    sandbox.write("a.yaml", cases.join("---\n"));
    let run = sandbox.command(["test", "a.yaml", "--base-url", server.url(), "--format", "json"]);
    let run = run.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", sandbox.path("summary.md")).run();
    assert_eq!(run.stderr.matches("::error file=").count(), 10, "{run}");
    run.assert_stderr_has("title=ERROR lost::").assert_stderr_has("beyond the limit of annotations: 5.");
    assert!(
        sandbox.read("summary.md").contains("- ❌ `GET /two` `$.value == 1: actual 2` · 14 cases\n- 💥 `GET /gone`")
    );
}

/// The earlier versions run on Node 20, which GitHub has retired.
#[test]
fn the_example_workflow_uses_actions_that_run_on_node_24() {
    let workflow = std::fs::read_to_string(repo_dir().join("docs/examples/ci/github-actions.yml")).unwrap();
    let used: Vec<_> =
        workflow.lines().filter_map(|line| line.split_once("uses: actions/")?.1.split_once("@v")).collect();
    assert!(!used.is_empty());
    for (action, version) in used {
        let first =
            [("checkout", 5), ("upload-artifact", 6), ("download-artifact", 7)].into_iter().find(|it| it.0 == action);
        assert!(version.parse::<u32>().unwrap() >= first.unwrap().1, "{action}@v{version}");
    }
}
