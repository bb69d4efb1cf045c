//! What a check that fails tells its reader.

use serde_json::json;

use super::response::Response;
use crate::check::Check;
use crate::phrases::Lang;

fn order() -> Response {
    Response::new(r#"{"data": {"amount": "199", "userId": 7, "lines": [{"price": 5}, {"price": -1}, {"cost": 2}]}}"#)
        .header("x-request-id", "r1")
}

#[test]
fn a_near_miss_names_the_field_that_was_meant() {
    for (check, meant) in [
        ("$.data.amout == 1", Some("$.data.amount")),
        ("$.dta.amount == 1", Some("$.data.amount")),
        ("$.data.user_id == 1", Some("$.data.userId")),
        ("$.amount == 1", Some("$.data.amount")),
        ("$.data.order.amount == 1", Some("$.data.amount")),
        ("$.data.lines.price == 1", Some("$.data.lines[0].price")),
        ("$.data[0].amount == 1", Some("$.data.amount")),
        ("every $.data.lines[*].prise > 0", Some("$.data.lines[*].price")),
        ("sum($.data.line[*].price) > 0", Some("$.data.lines[*].price")),
        ("header.X-RequestId exists", Some("header.x-request-id")),
        ("$.dta.secret missing", Some("$.data.secret")),
        ("$.data.colour == 1", None),
        ("$.data.lines[2].price == 1", None),
    ] {
        assert_eq!(order().judge(check).near_miss.as_deref(), meant, "{check}");
    }
}

#[test]
fn a_note_says_what_expected_and_actual_do_not() {
    for (check, note) in [
        ("$.data.amount != 199", "only the type differs: string against number"),
        ("$.data.amout == 1", "did you mean $.data.amount?"),
        ("$.data.lines.length == 3", "write count($.data.lines)"),
        ("$.data.lines[*].price > 0", "finds 2 values"),
        ("every $.data.lines[*].price > 0", "fails for 2 of 3, first at $.data.lines[1]"),
        ("sum($.data.lines[*].price) > 0", "there is nothing at $.data.lines[2].price"),
        ("sorted($.data.lines[:2].price)", "$.data.lines[1].price is out of order"),
        ("$.dta.secret missing", "needs the parent to exist; there is nothing at $.dta"),
        ("$.data.userId == $.data.owner", "$.data.owner gives nothing to compare with"),
    ] {
        let found = order().judge(check).note.unwrap_or_default();
        assert!(found.contains(note), "{check}: {found}");
    }
}

#[test]
fn expected_and_actual_are_the_two_sides() {
    let sides = |check| {
        let judgement = order().judge(check);
        (judgement.expected, judgement.actual)
    };
    assert_eq!(sides("$.data.userId == 2 * 4"), (Some(json!(8)), Some(json!(7))));
    assert_eq!(sides("$.data.nope == 1"), (Some(json!(1)), None));
    assert_eq!(sides("every $.data.lines[*].price > 0"), (Some(json!(0)), Some(json!(-1))));
    assert_eq!(sides("any $.data.lines[*].price > 9"), (Some(json!(9)), Some(json!([5, -1]))));
    assert_eq!(sides("duration < 0.1s"), (Some(json!("100ms")), Some(json!("120ms"))));
}

#[test]
fn notes_come_in_chinese_too() {
    let check = Check::parse("$.data.amount == 199").unwrap();
    let judgement = order().within(|scope| check.evaluate_in(scope, Lang::Zh)).unwrap();
    assert_eq!(judgement.note.unwrap(), "只有类型不同：string 与 number");
}
