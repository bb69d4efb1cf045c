use serde_json::{Value, json};

use super::Guards;
use crate::case::Step;
use crate::plan::{Plan, Planned, Task};
use crate::project::Project;

const PROJECT: &str = "[env.test]\nbase_url = \"http://127.0.0.1:1\"\nwrites = true\n";

/// The code of the first refusal, or "ok".
fn verdict(task: &str, steps: Value) -> String {
    let project = Project::for_test(Some(PROJECT), None);
    let planned = |step: &Value| Planned { step: Step::from_value(step).unwrap(), quote: None };
    let plan = Plan { steps: steps.as_array().unwrap().iter().map(planned).collect() };
    let task = Task { text: task.to_owned(), ..Task::default() };
    Guards { project: &project, task: &task, calls: &[] }
        .refusals(&plan)
        .first()
        .map_or("ok".to_owned(), |(_, why)| why.code.key())
}

#[test]
fn a_clean_up_is_any_request_on_what_its_step_created() {
    let cases = [
        ("POST /things", "$.id", json!("DELETE /things/${id}"), "ok"),
        ("POST /things", "$.data.thing_id", json!("POST /things/${id}/cancel"), "ok"),
        ("POST /things", "header.Location", json!("DELETE ${id}"), "ok"),
        ("POST /user/repos", "$.name", json!("DELETE /repos/bob/${id}"), "ok"),
        ("POST /thing/create", "$.data", json!({"request": "POST /thing/cancel", "json": {"thingId": "${id}"}}), "ok"),
        ("PUT /buckets/b-${unique}", "$.id", json!("DELETE /buckets/b-${unique}"), "ok"),
        ("POST /things", "$.parent_id", json!("DELETE /things/${id}"), "cleanup_not_own"),
        ("POST /things", "$.parent.id", json!("DELETE /things/${id}"), "cleanup_not_own"),
        ("POST /things", "$.user_id", json!("DELETE /users/${id}"), "cleanup_not_own"),
        ("POST /things", "$.id", json!("DELETE /users/${id}"), "cleanup_not_own"),
        ("POST /things", "$.id", json!("DELETE /things/1${id}"), "cleanup_not_own"),
        ("POST /things", "$.id", json!("DELETE /things"), "cleanup_not_own"),
        ("POST /things", "$.id", json!("DELETE /things/7?why=${id}"), "cleanup_not_own"),
        ("POST /things", "$.parent_url", json!("DELETE ${id}"), "cleanup_not_own"),
        ("POST /things/7/pay", "$.id", json!("DELETE /things/${id}"), "cleanup_not_own"),
        ("PUT /things/7", "$.id", json!("DELETE /things/7"), "cleanup_not_own"),
        ("GET /things/7", "$.id", json!("DELETE /things/${id}"), "cleanup_not_own"),
    ];
    for (request, from, cleanup, expected) in cases {
        let step = json!({"request": request, "capture": {"id": from}, "cleanup": cleanup});
        assert_eq!(verdict("try thing 7", json!([step])), expected, "{step}");
    }
}

#[test]
fn a_write_goes_to_what_the_task_names_or_the_run_created() {
    let cases = [
        ("GET /things", "$[0].id", "DELETE /things/${id}", "foreign_write"),
        ("GET /things?limit=7", "$[0].id", "POST /things/${id}/refund", "foreign_write"),
        ("POST /things", "$.owner.id", "DELETE /users/${id}", "foreign_write"),
        ("GET /things", "$[0].id", "DELETE /things", "foreign_write"),
        ("GET /things", "$[0].id", "DELETE /things/other", "foreign_write"),
        ("GET /things", "$[0].id", "DELETE /things/8", "made_up_id"),
        ("GET /things", "$[0].id", "GET /things/8", "made_up_id"),
        ("GET /things", "$[0].id", "POST /thing/delete?thingId=8", "made_up_id"),
        ("GET /things", "$[0].id", "GET /things/${id}", "ok"),
        ("GET /things", "$[0].id", "GET /pages/3", "ok"),
        ("GET /things", "$[0].id", "DELETE /things/7", "ok"),
        ("GET /things", "$[0].id", "DELETE /things/999999999", "ok"),
        ("GET /things?name=lamp", "$[0].id", "DELETE /things/${id}", "ok"),
        ("GET /things", "$[?@.name == 'lamp'].id", "DELETE /things/${id}", "ok"),
        ("POST /things", "$.id", "PATCH /things/${id}/notes/1", "ok"),
    ];
    for (first, from, second, expected) in cases {
        let steps = json!([{"request": first, "capture": {"id": from}}, {"request": second}]);
        assert_eq!(verdict("thing 7, the lamp and the third page", steps.clone()), expected, "{steps}");
    }
    let each = |ids: Value| verdict("thing 7", json!([{"request": "DELETE /things/${n}", "each": {"n": ids}}]));
    assert_eq!([each(json!([7])), each(json!([7, 8]))], ["ok", "made_up_id"]);
    assert_eq!(verdict("thing 7", json!([{"request": "DELETE /things/${index}", "repeat": 7}])), "made_up_id");
}

#[test]
fn an_id_of_the_run_does_not_vouch_for_the_others_in_its_list() {
    let delete = |ids: Value| {
        let create = json!({"request": "POST /things", "capture": {"id": "$.id"}});
        let list = json!({"request": "GET /things", "capture": {"first": "$[0].id"}});
        verdict("thing 7", json!([create, list, {"request": "POST /things/delete", "json": {"ids": ids}}]))
    };
    assert_eq!(delete(json!(["${id}", 7])), "ok");
    assert_eq!(delete(json!(["${id}", 8])), "made_up_id");
    assert_eq!(delete(json!(["${id}", "${first}"])), "foreign_write");
    assert_eq!(delete(json!(["${first}", 7])), "foreign_write");
    assert_eq!(delete(json!("8,${unique}")), "made_up_id");

    let designed = |ids: Value| {
        let steps = [
            json!({"request": "POST /things", "capture": {"id": "$.id"}}),
            json!({"request": "POST /things/delete", "json": {"ids": ids}}),
        ];
        let steps = steps.map(|step| Step::from_value(&step).unwrap());
        super::foreign_write(&Project::for_test(Some(PROJECT), None), &steps)
    };
    assert_eq!(designed(json!(["${id}"])), None);
    assert_eq!(designed(json!(["${id}", 7])).as_deref(), Some("POST /things/delete"));
}

#[test]
fn a_check_must_be_able_to_fail() {
    let check = |check: &str| verdict("", json!([{"request": "GET /a", "expect": [check]}]));
    for idle in [
        "$.a == $.a",
        "$.a exists or $.a missing",
        "$.a < 1 or $.a >= 1",
        "count($.a) >= 0",
        "-1 < length($.a)",
        "http_status > 0",
        "$.a contains \"\"",
        "$.a matches \".*\"",
    ] {
        assert_eq!(check(idle), "cannot_fail", "{idle}");
    }
    for real in ["$.a == $.b", "count($.a) > 0", "$.a >= 0", "$.a matches \"^a*$\"", "$.a missing"] {
        assert_eq!(check(real), "ok", "{real}");
    }
}
