//! `A or B`, `is not`, and lists of mixed or nested values.

use serde_json::json;

use super::response::Response;

fn order() -> Response {
    Response::new(
        r#"{"name": "tea", "total": 0, "note": null, "none": [], "mixed": [1, "a"],
            "items": [{"n": 1, "gift": false, "lines": [{"title": 1}]}, {"n": 0, "gift": true, "lines": []}]}"#,
    )
}

#[test]
fn one_side_that_holds_is_enough() {
    order()
        .passes(&["$.total == 1 or $.total == 0", "$.error exists or $.name exists", "unique($.mixed) or 1 == 2"])
        .passes(&["$.access missing or $.access == 1", "$.access missing", "$.total is string or number"])
        .fails(&["$.total == 1 or $.total == 2 or $.name is null"]);
    Response::new("").passes(&["$.ok == true or http_status == 200"]);
    assert!(Response::new("").evaluate("$.ok == true or http_status == 204").is_err());
}

#[test]
fn a_quantifier_covers_the_sides_that_read_its_elements() {
    order()
        .passes(&["every $.items[*].n > 0 or $.items[*].gift == true", "every $.mixed is number or string"])
        .passes(&["every $.none[*] > 0 or count($.none[*]) == 0", "count($.none) == 0 or every $.none > 0"])
        .passes(&["every $.items[*].n == 0 or count($.items[*].lines) == 1"])
        .fails(&["every $.items[*].n > 0 or every $.items[*].gift == true", "every $.mixed is number or null"]);
}

#[test]
fn no_side_holds_by_being_empty_or_misspelt() {
    order()
        .fails(&["every $.none[*] > 0 or $.none[*] missing", "$.total == 1 or every $.none > 0"])
        .fails(&["$.nmae missing or $.nmae is number", "$.totl != 1 or $.dta.id missing"])
        .fails(&["every $.items[*].gfit missing or $.items[*].gfit == 1"]);
}

#[test]
fn a_failure_shows_what_each_side_saw() {
    let judgement = order().judge(r#"$.total > 0 or $.name == "milk" or $.totl == 1"#);
    assert_eq!(judgement.actual, Some(json!({"$.total": 0, "$.name": "tea"})));
    assert_eq!(judgement.note.unwrap(), "no side of `or` holds; side 3: $.totl has no value; did you mean $.total?");
}

#[test]
fn is_not_needs_a_value_of_another_type() {
    order().passes(&["$.name is not null", "$.note is not string", "every $.mixed is not object"]).fails(&[
        "$.note is not null",
        "$.total is not integer",
        "$.nothing is not null",
    ]);
}

#[test]
fn a_filter_may_hold_a_filter_but_no_slip_inside_it() {
    order()
        .passes(&["$.items[?@.lines[?@.title == 1]].n == 1", "count($.items[?@.lines[?@.title == 2]]) == 0"])
        .fails(&["count($.items[?@.lines[?@.titel == 1]]) == 0", "count($.items[?@.liness[?@.title == 1]]) == 0"])
        .fails(&[r#"$.items[?@.lines[?@.title == "1"]] missing"#]);
}
