//! Steps with `when`.

use e2e::{Reply, Server, json};

use crate::support::{case, project, run_steps, step};

const FIRST: &str = "  - request: GET /cart\n    capture: {n: count($.items)}\n";

fn cart() -> Server {
    Server::start(|_| Reply::json(200, json!({"items": []})))
}

#[test]
fn a_step_whose_condition_does_not_hold_is_skipped_and_holds_up_nothing() {
    let server = cart();
    let steps = "  - {when: n > 0, request: POST /empty, http_status: 204, cleanup: DELETE /never}
  - when: ${n} == 0
    request: POST /fill
    http_status: 200
    cleanup: {when: n > 0, request: DELETE /never}";
    let run = run_steps(&project(server.url(), "writes = true"), &format!("{FIRST}{steps}"));
    assert_eq!(case(&run)["verdict"], "pass");
    assert_eq!(step(&run, 1)["unmet_when"], "${n} > 0");
    assert_eq!(server.lines(), ["GET /cart", "POST /fill"]);
}

#[test]
fn a_case_whose_checks_were_all_skipped_is_inconclusive() {
    let server = cart();
    let steps = format!("{FIRST}  - {{when: n > 0, request: GET /a, http_status: 200}}");
    let case = case(&run_steps(&project(server.url(), ""), &steps));
    assert_eq!(case["verdict"], "inconclusive");
    assert!(case["reason"].as_str().unwrap().contains("`when` skipped"));
}

#[test]
fn a_condition_that_cannot_be_decided_is_not_a_skip() {
    let server = cart();
    let sandbox = project(server.url(), "");
    for (when, fix) in [("nn > 0", "`nn` is not defined"), ("$.n > 0", "capture the value")] {
        let run = run_steps(&sandbox, &format!("{FIRST}  - {{when: {when}, request: GET /a}}"));
        assert!(run.stderr.contains("a.yaml:5") && run.stderr.contains(fix), "{}", run.stderr);
    }
    assert!(server.requests().is_empty());
    let run = run_steps(&sandbox, &format!("{FIRST}  - {{when: n == '0', request: GET /a}}"));
    assert_eq!(case(&run)["verdict"], "error");
}
