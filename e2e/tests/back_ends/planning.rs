//! Tasks in a project of several services.

use e2e::{Output, ScriptedModel, Shown, Value, json, model};

use crate::services::thing;
use crate::support::BackEnd;

const TASK: &str = "Whip up a thing; it ought to get an id";

fn back_end() -> BackEnd {
    let settings = "writes = true\n[signer.s]\nheaders = { X-Sign = 'yes' }\n[identity.partner]\nsigner = 's'";
    let back_end = BackEnd::new(|it| thing(it, json!(7)), |it| thing(it, json!("u8")), settings);
    back_end.add_specs();
    back_end
}

/// Runs the task with a model that proposes this one call, and gives up if it is refused.
fn plan(back_end: &BackEnd, tool: &'static str, arguments: Value) -> (Output, ScriptedModel) {
    let llm = ScriptedModel::qualified(move |request| match Shown::of(request) {
        Some(shown) => model::text(shown.approval().to_string()),
        None if request["messages"].as_array().unwrap().len() > 2 => {
            model::tool_call("decline", json!({"reason": "no"}))
        }
        None => {
            let check = json!({"check": "$.id exists", "quote": "ought to get an id"});
            model::tool_calls([(tool, arguments.clone()), ("check", check), ("finish", json!({}))])
        }
    });
    let arguments = ["run", TASK, "--planner", "tool-calling", "--no-explain", "--save", "saved.yaml"];
    (back_end.sandbox.command(arguments).envs(llm.env()).run(), llm)
}

fn create(changes: Value) -> Value {
    let mut call = json!({
        "request": "POST /things", "quote": "Whip up a thing", "capture": {"id": "$.id"}, "cleanup": "DELETE /things/${id}",
    });
    call.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    call
}

#[test]
fn a_planned_step_goes_to_the_service_that_has_its_operation_and_replays() {
    let made = ["POST /u/things", "DELETE /u/things/u8"];
    for (tool, arguments, shop, users) in [
        ("call", json!({"request": "GET /me"}), &[][..], &["GET /u/me"][..]),
        ("users_make", json!({"quote": "Whip up a thing"}), &[], &made[..1]),
        ("call", create(json!({"service": "users"})), &[], &made),
        ("call", create(json!({})), &["POST /things", "DELETE /things/7"], &[]),
    ] {
        let back_end = back_end();
        let (run, llm) = plan(&back_end, tool, arguments);
        run.assert_code(0);
        back_end.sandbox.run(["test", "saved.yaml"]).assert_code(0);
        assert_eq!(back_end.shop.lines(), shop.repeat(2));
        assert_eq!(back_end.users.lines(), users.repeat(2));
        assert!(llm.task_requests().iter().all(|request| request.to_string().contains("users (Who is who)")));
        assert!(!llm.transcript().contains(back_end.users.url()));
    }
}

#[test]
fn a_plan_cannot_clean_up_a_namesake_on_another_service_or_name_a_signer() {
    for (changes, refusal) in [
        (
            json!({"service": "users", "cleanup": {"request": "DELETE /things/${id}", "service": "default"}}),
            "A clean-up is",
        ),
        (json!({"cleanup": {"request": "DELETE /things/${id}", "signer": "s"}}), "does not name a signer"),
        (json!({"service": "http://127.0.0.1:1"}), "the project has no service"),
    ] {
        let back_end = back_end();
        let (run, llm) = plan(&back_end, "call", create(changes));
        assert!(run.code != 0 && llm.transcript().contains(refusal), "{refusal}: {}", run.stdout);
        back_end.assert_nothing_sent();
    }
}

#[test]
fn a_task_signs_through_an_identity() {
    let back_end = back_end();
    let (run, llm) = plan(&back_end, "call", json!({"request": "GET /stock", "as": "partner"}));
    run.assert_code(0);
    assert_eq!(back_end.shop.requests()[0].header("x-sign"), Some("yes"));
    assert!(llm.transcript().contains("`as` one of them: partner"));
}

#[test]
fn with_no_model_a_path_or_a_url_finds_its_service() {
    let back_end = back_end();
    for call in ["GET /me".to_owned(), format!("curl {}/u/things/1", back_end.users.url())] {
        back_end.sandbox.run(["run", &format!("{call} returns 200")]).assert_code(0);
    }
    assert_eq!(back_end.users.lines(), ["GET /u/me", "GET /u/things/1"]);
}
