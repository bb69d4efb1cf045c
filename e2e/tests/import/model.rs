//! An assertion that code cannot translate goes through planner and reviewer.

use e2e::{Reply, Sandbox, ScriptedModel, Server, Shown, Value, json, model};

use crate::support::{cases, collection, item, test};

const SCRIPT: &str = "const password = 'script-s3cret';
pm.test('Second part', () => pm.expect(pm.response.json().code.normalize().slice(-1)).to.eql('y'))";

fn import_with(sandbox: &Sandbox, server: &Server, llm: &ScriptedModel) -> e2e::Output {
    sandbox.write("shop.json", collection(server, vec![item("Code", "GET /code", SCRIPT)]).to_string());
    let args = ["import", "shop.json", "--out", "cases", "--format", "json", "--planner", "guided"];
    sandbox.command(args).envs(llm.env()).run()
}

fn planner(review: fn(&Shown) -> Value) -> ScriptedModel {
    let calls = json!({"calls": [
        {"tool": "call", "arguments": {"request": "GET /code"}},
        {"tool": "check", "arguments": {"check": "$.code matches \"(^|-)y$\"", "quote": "code.normalize().slice(-1)).to.eql('y')"}},
        {"tool": "finish"},
    ]});
    ScriptedModel::qualified(move |request| {
        model::text(Shown::of(request).map_or(calls.clone(), |shown| review(&shown)).to_string())
    })
}

#[test]
fn a_reviewed_check_takes_the_place_of_the_assertion_and_nothing_is_sent_meanwhile() {
    let (server, sandbox, llm) =
        (Server::start(|_| Reply::json(200, json!({"code": "x-y"}))), Sandbox::new(), planner(Shown::approval));
    let summary = import_with(&sandbox, &server, &llm).assert_code(0).json();
    assert_eq!((&summary["translated"], &summary["translated_by_model"]), (&json!(1), &json!(1)));
    assert!(server.requests().is_empty() && !llm.transcript().contains("s3cret"));
    assert!(cases(&sandbox).contains("clause: Second part\n        basis: model"));
    test(&sandbox).assert_code(0);
}

#[test]
fn without_a_reviewers_approval_or_a_working_model_the_assertion_stays_uncovered() {
    let server = Server::start(|_| Reply::json(200, json!({"code": "x-y"})));
    for llm in [planner(|_| json!("no idea")), ScriptedModel::start(|_| model::error(401, "Incorrect API key"))] {
        let sandbox = Sandbox::new();
        assert_eq!(import_with(&sandbox, &server, &llm).assert_code(4).json()["translated"], 0);
        test(&sandbox).assert_code(4);
    }
}
