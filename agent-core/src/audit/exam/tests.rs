//! Every kind of check gets situations on both sides, labelled as the evaluator would label them.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::audit::{CheckProposal, Draft, Earlier, StepProposal};
use crate::case::Step;
use crate::check::Check;
use crate::project::Project;
use crate::shape::Shape;
use crate::task::Reading;

/// The situations for `checks` on the second of two steps, or the code of the refusal.
fn examine(clause: &str, checks: &[&str]) -> Result<Vec<(Value, bool)>, &'static str> {
    let project = Arc::new(Project::for_test(Some(""), None));
    let reading = Reading::new(&format!("Rummage about. {clause}"), &project);
    assert_eq!(reading.clauses.len(), 2, "{clause}");
    let mut draft = Draft::new(project, reading, Earlier::default(), false);
    let body = json!({"id": "a", "total": 1, "made_at": "t", "tags": ["a"], "items": [{"sku": "a", "price": 1}]});
    let steps = [json!({"request": "GET /a", "capture": {"id": "$.id"}}), json!({"request": "GET /b"})];
    for step in steps {
        let index =
            draft.propose_step(StepProposal { step: Step::from_value(&step).unwrap(), clauses: vec![] }).unwrap();
        draft.learn(index, Shape::of(Some(&body), "", &[]));
    }
    for check in checks {
        let proposal =
            CheckProposal { check: Check::parse(check).unwrap(), step: None, clause: Some(1), from_rule: false };
        draft.propose_check(0, &proposal).map_err(|refusal| refusal.code)?;
    }
    let (mut paper, refused) = draft.paper();
    refused.first().map_or(Ok(()), |(_, refusal)| Err(refusal.code))?;
    Ok(paper.questions.remove(0).situations.into_iter().map(|situation| (situation.shown, situation.meets)).collect())
}

#[test]
fn a_limit_is_tried_on_both_sides_and_at_the_limit() {
    let situations = examine("It must zonk 19.90", &["$.total <= 19.90"]).unwrap();
    let mut totals: Vec<(String, bool)> = situations
        .iter()
        .map(|(shown, meets)| (shown["responses"]["step2"]["body"]["total"].to_string(), *meets))
        .collect();
    totals.iter_mut().for_each(|(total, _)| *total = total.trim_end_matches('0').to_owned());
    totals.sort();
    assert_eq!(totals, [("19.8".into(), true), ("19.9".into(), true), ("20.".into(), false)]);
}

#[test]
fn each_kind_of_check_can_be_met_and_missed() {
    let groups: [(&str, &[&str]); 14] = [
        ("It must zonk", &["$.id == ${id}"]),
        ("It must zonk", &["every $.items[*].sku != ${id}"]),
        ("It must zonk", &["any $.items[*].sku == ${id}"]),
        ("It must zonk", &["$.made_at != null"]),
        ("It must zonk", &["$.made_at missing"]),
        ("It must zonk", &["sum($.items[*].price) == $.total"]),
        ("It must zonk 2", &["$.total == ceil(count($.items) / 2)"]),
        ("It must zonk 7", &["count($.items) == 7", "unique($.items[*].sku)", "sorted_desc($.items[*].price)"]),
        ("It must zonk 7", &["every $.items[*].price > 7"]),
        ("It must zonk \"new\"", &["$.tags contains \"new\""]),
        ("It must zonk \"AB\"", &["$.id matches \"^AB[0-9]+$\""]),
        (
            "It must zonk \"TEA\" 5 \"MUG\" 9",
            &["$.items[?@.sku == \"TEA\"].price == 5", "$.items[?@.sku == \"MUG\"].price == 9"],
        ),
        ("It must zonk", &["count($.items[?@.sku == ${id}]) == 1"]),
        ("It must zonk", &["cookie.sid.HttpOnly == true", "header.Link exists"]),
    ];
    for (clause, checks) in groups {
        let situations = examine(clause, checks).unwrap_or_else(|code| panic!("{checks:?}: {code}"));
        assert!([true, false].iter().all(|side| situations.iter().any(|(_, meets)| meets == side)), "{checks:?}");
    }
}

#[test]
fn checks_that_cannot_fail_or_cannot_hold_are_never_put_to_the_examiner() {
    assert_eq!(examine("It must zonk", &["$.total == $.total"]), Err("cannot_fail"));
    assert_eq!(examine("It must zonk 5", &["$.total > 5", "$.total < 5"]), Err("cannot_hold"));
    assert_eq!(examine("It must zonk", &["$..price exists"]), Err("path_too_clever"));
    assert_eq!(examine("It must zonk", &["count($.items[?@.skoo == ${id}]) == 0"]), Err("unknown_field"));
}
