//! The projects that we ship, against the servers they are written for: real Gitea and Meilisearch, and the mock.

use base64::prelude::{BASE64_STANDARD, Engine};
use e2e::{Fetch, Mock, Output, Sandbox, Services, Value, repo_dir, wait_until};

/// One case file, run with a prefix of its own, so that what it leaves behind can be told from other tests' data.
struct Flow {
    services: Services,
    prefix: String,
    run: Output,
    report: Value,
}

impl Flow {
    fn run(service: &str, case: &str) -> Self {
        let services = Services::load();
        let sandbox = Sandbox::copy_of(repo_dir().join("e2e/services").join(service));
        let prefix = format!("flow{:x}", fastrand::u64(..));
        let (file, var) = (format!("cases/{case}.yaml"), format!("prefix={prefix}"));
        let run = sandbox.run(["test", &file, "--var", &var, "--report-json", "report.json"]);
        assert!(sandbox.exists("report.json"), "{run}");
        for secret in [&services.gitea_token, &services.gitea_bob_password, &services.meili_key] {
            run.assert_lacks(secret);
            for file in sandbox.files("") {
                assert!(!sandbox.read(&file).contains(secret), "{file:?} holds a secret");
            }
        }
        Self { report: sandbox.read_json("report.json"), services, prefix, run }
    }

    #[track_caller]
    fn assert_ends(&self, verdict: &str, code: i32) {
        self.run.assert_code(code);
        assert_eq!(self.report["verdict"], verdict, "{}", self.run);
        let Services { gitea_url, gitea_token, gitea_bob_password, meili_url, meili_key, .. } = &self.services;
        let bob = format!("Basic {}", BASE64_STANDARD.encode(format!("bob:{gitea_bob_password}")));
        let repos = Fetch::new("GET", format!("{gitea_url}/api/v1/repos/search?q={}", self.prefix)).bearer(gitea_token);
        let tokens = Fetch::new("GET", format!("{gitea_url}/api/v1/users/bob/tokens")).header("Authorization", bob);
        for answer in [repos.send(), tokens.send()] {
            assert!(answer.status == 200 && !answer.text.contains(&self.prefix), "left behind: {answer:?}");
        }
        // Meilisearch deletes an index in a job of its own.
        wait_until("the index is gone", || {
            let answer = Fetch::new("GET", format!("{meili_url}/indexes?limit=1000")).bearer(meili_key).send();
            answer.status == 200 && !answer.text.contains(&self.prefix)
        });
    }

    /// Each check that did not hold.
    fn failures(&self) -> Vec<&Value> {
        let steps = self.report["cases"][0]["steps"].as_array().unwrap();
        steps.iter().flat_map(|step| step["checks"].as_array().unwrap()).filter(|it| it["passed"] == false).collect()
    }
}

#[test]
#[ignore = "needs scripts/test-services"]
fn a_gitea_token_keeps_to_its_scope_until_revoked() {
    Flow::run("gitea", "scoped-token").assert_ends("pass", 0);
}

#[test]
#[ignore = "needs scripts/test-services"]
fn a_gitea_issue_is_created_closed_and_deleted() {
    Flow::run("gitea", "issue-lifecycle").assert_ends("pass", 0);
}

#[test]
#[ignore = "needs scripts/test-services"]
fn gitea_pages_are_followed_to_the_last() {
    Flow::run("gitea", "pages").assert_ends("pass", 0);
}

#[test]
#[ignore = "needs scripts/test-services"]
fn a_gitea_attachment_comes_back_unchanged() {
    Flow::run("gitea", "attachment").assert_ends("pass", 0);
}

#[test]
#[ignore = "needs scripts/test-services"]
fn a_gitea_web_session_is_opened_and_closed() {
    Flow::run("gitea", "web-login").assert_ends("pass", 0);
}

#[test]
#[ignore = "needs scripts/test-services"]
fn meilisearch_finds_what_its_job_indexed() {
    Flow::run("meilisearch", "search").assert_ends("pass", 0);
}

#[test]
#[ignore = "needs scripts/test-services"]
fn meilisearch_facets_add_up() {
    Flow::run("meilisearch", "facets").assert_ends("pass", 0);
}

#[test]
#[ignore = "needs scripts/test-services"]
fn a_requirement_that_gitea_does_not_meet_fails_and_is_cleaned_up() {
    let flow = Flow::run("gitea", "close-status");
    flow.assert_ends("fail", 1);
    assert!(matches!(flow.failures()[..], [it] if it["expected"] == 200 && it["actual"] == 201), "{}", flow.run);
}

#[test]
#[ignore = "needs scripts/test-services"]
fn a_failed_meilisearch_job_stops_the_poll_and_shows_its_error() {
    // The poll may last five minutes, which is longer than the harness waits.
    let flow = Flow::run("meilisearch", "bad-id");
    flow.assert_ends("fail", 1);
    flow.run.assert_stdout_has("invalid_document_id");
}

#[test]
fn the_shop_example_passes_and_leaves_no_order_behind() {
    let mock = Mock::start();
    let sandbox = Sandbox::copy_of(repo_dir().join("docs/examples/shop"));
    sandbox.write(".env", sandbox.read(".env.example"));
    // Writes are allowed for the project's own origin only, so the file itself has to name this mock.
    sandbox.write("test-agent.toml", sandbox.read("test-agent.toml").replace("http://127.0.0.1:8000", mock.url()));
    let orders = || Fetch::new("GET", format!("{}/api/orders", mock.url())).bearer(&mock.token("alice")).send().json();
    let before = orders();
    let run = sandbox.run(["test", "cases", "--format", "json"]);
    assert_eq!(run.assert_code(0).json()["summary"]["pass"], 7, "{run}");
    assert_eq!(orders(), before);
}
