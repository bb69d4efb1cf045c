//! Conversations, and reading again with a response's shape.

use serde_json::json;

use super::*;
use crate::shape::Shape;

fn last_turn(turns: &[&str]) -> String {
    let project = orders();
    let first = Reading::new(turns[0], &project);
    line(&turns[1..].iter().fold(first, |previous, turn| Reading::after(turn, &project, &previous)))
}

#[test]
fn a_later_turn_goes_on_about_the_same_subject() {
    assert_eq!(last_turn(&["ORDER1001 金额是 199 吗", "那它的状态呢?"]), "do ORDER1001");
    assert_eq!(last_turn(&["look up ORDER1001", "thanks", "is it paid?"]), "ORDER1001: status == \"paid\"");
}

#[test]
fn the_same_checks_move_to_another_subject_only_if_all_were_understood() {
    assert_eq!(last_turn(&["ORDER1001 costs 199", "now do the same for ORDER1002"]), "ORDER1002: amount == 199");
    assert_eq!(last_turn(&["ORDER1001 的金额正常吗", "那 ORDER1002 呢?"]), "ORDER1002: amount > 0");
    assert_eq!(last_turn(&["ORDER1001 costs 199 and has shipped", "now do the same for ORDER1002"]), "?");
}

#[test]
fn a_bare_id_answers_the_question_that_was_open() {
    for answer in ["ORDER1002", "订单号是 ORDER1002"] {
        assert_eq!(last_turn(&["检查订单金额是否为 199", answer]), "ORDER1002: amount == 199 | -");
    }
    assert_eq!(last_turn(&["is the order paid?", "12345"]), "12345: status == \"paid\" | -");
    assert_eq!(last_turn(&["GET /api/orders/{id} returns 200", "A7"]), "A7: http_status == 200");
}

#[test]
fn a_shape_places_fields_that_no_spec_describes() {
    let project = orders();
    let mut reading =
        Reading::new("GET /health returns 200. The version is \"1.2\" and the uptime is over 5.", &project);
    assert_eq!(line(&reading), "health: http_status == 200 | ? | ?");
    reading.learn(&project, 0, &Shape::of(Some(&json!({"version": "9", "uptime": 1})), "", &[]));
    assert_eq!(line(&reading), "health: http_status == 200 | health: $.version == \"1.2\" | health: $.uptime > 5");
}

#[test]
fn a_shape_never_brings_a_write() {
    let project = orders();
    let mut reading = Reading::new("GET /health: the uptime is positive. DELETE /health should return 204.", &project);
    reading.learn(&project, 0, &Shape::of(Some(&json!({"uptime": 1})), "", &[]));
    assert_eq!(reading.calls.len(), 1);
}
