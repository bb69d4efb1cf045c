//! One test for each kind of wording that has two readings, or a word that is easy to drop.

use serde_json::json;

use super::*;
use crate::shape::Shape;

/// Reads `task` once its calls have shown the shape of a trip.
fn read(task: &str) -> Reading {
    let project = Project::for_test(Some("[operation.get_trip]\nrequest = \"GET /trips/{id}\""), None);
    let trip = json!({
        "status": "x", "name": "x", "seats": 1, "rating": 1, "price": 1, "price_paid": 1, "insured": true,
        "note": "x", "duration_seconds": 1, "tags": ["x"], "driver": {"name": "x", "status": "x", "email": "x"},
    });
    let mut reading = Reading::new(task, &project);
    (0..2).for_each(|call| reading.learn(&project, call, &Shape::of(Some(&trip), "", &[])));
    reading
}

/// Each pair is a wording that is understood, and one close to it that must not be.
fn assert_told_apart(pairs: &[(&str, &str)]) {
    for (clear, unclear) in pairs {
        let is_whole = |reading: &Reading| reading.clauses.iter().all(|clause| clause.meaning.is_some());
        assert!(is_whole(&read(clear)), "{clear} ==> {}", line(&read(clear)));
        assert!(!is_whole(&read(unclear)), "{unclear} ==> {}", line(&read(unclear)));
    }
}

#[test]
fn tense_aspect_and_repetition_are_never_dropped() {
    assert_told_apart(&[
        ("Trip 12 is insured", "Trip 12 was insured"),
        ("Trip 12 should be insured", "Trip 12 is to be insured"),
        ("Trip 12 must be insured", "Trip 12 needs to be insured"),
        ("Trip 12 must not be insured", "Trip 12 cannot be insured"),
        ("Trip 12 is still insured", "Trip 12 is again insured"),
    ]);
    for unclear in ["ORDER7 在取消", "ORDER7 不能取消了", "ORDER7 该支付了", "ORDER7 的状态为付款中"]
    {
        assert_eq!(line(&Reading::new(unclear, &orders())), "?", "{unclear}");
    }
}

#[test]
fn a_negative_question_is_not_a_denial() {
    assert_told_apart(&[
        ("Trip 12 is not insured", "Is trip 12 not insured?"),
        ("The rating of trip 12 isn't 4", "Isn't the rating of trip 12 4"),
        ("trip 12 的评分不是 4", "trip 12 的评分不是 4 吗"),
    ]);
}

#[test]
fn an_unquoted_value_is_taken_whole_or_not_at_all() {
    assert_told_apart(&[
        ("Trip 12's name is Harbour", "Trip 12's name is Harbour Service"),
        ("Trip 12's name is \"the Harbour\"", "Trip 12's name is the Harbour"),
        ("Trip 12's name is not \"Harbour\"", "Trip 12's name is not Harbour"),
    ]);
}

#[test]
fn a_number_with_two_readings_is_left_alone() {
    assert_told_apart(&[
        ("Trip 12's price is higher than 300", "Trip 12's price is higher than 13"),
        ("Trip 12's price is between 3 and 9", "Trip 12's price is from 3 to 9"),
        ("Trip 12 has 3 seats", "Trip 12 has 3 ratings"),
        ("Trip 12 has 2 tags", "Trip 12's tags are 2 characters long"),
        ("Trip 12 and trip 13 both have a price under 9", "Trip 12 and trip 13 have a price under 9"),
        ("GET /trips/12 returns 200", "GET /trips/12 returns 200 trips"),
    ]);
}

#[test]
fn a_word_that_fits_two_fields_names_neither() {
    assert_told_apart(&[
        ("Trip 12's driver's email is \"a\"", "Trip 12's email is \"a\""),
        ("Trip 12's driver name is \"A\" and the price is 3", "Trip 12's driver name is \"A\" and the status is open"),
        ("Trip 12 responds within 2 s", "Trip 12 takes under 2 s"),
        ("Trip 12 has a note", "Trip 12 has a price"),
        ("Trip 12's note field exists", "Trip 12's note exists"),
    ]);
}

#[test]
fn every_thing_that_is_named_is_checked() {
    assert_told_apart(&[
        ("Trip 12 is insured. Trip 13 is insured.", "Trip 12 is insured. Also check trip 13."),
        ("Get trip 12. It is insured.", "Get trip 12. Get trip 13. It is insured."),
        ("Get the price of trip 12. It should be 3.", "Get the price of trip 12. The rating should be 3."),
        ("Check trip 12: it is insured", "Trip 12 is insured, and check the response"),
        ("Trip 12 has 2 seats. The price is 3.", "Trip 12 has 2 seats and trip 13 has 4 seats. The price is 3."),
    ]);
}

#[test]
fn a_claim_that_is_corrected_or_contradicted_is_not_made() {
    for task in ["ORDER7 costs 5, no, 6", "ORDER7 should cost 5. It costs 6.", "ORDER7 costs 5. Oops, make that 6."] {
        let reading = Reading::new(task, &orders());
        assert!(reading.clauses.iter().all(|clause| clause.meaning.is_none()), "{task} ==> {}", line(&reading));
    }
}

#[test]
fn the_words_that_stopped_the_reader_are_named() {
    let unread =
        |task| Reading::new(task, &orders()).clauses.into_iter().flat_map(|clause| clause.unread).collect::<Vec<_>>();
    assert_eq!(unread("ORDER7 costs very roughly 5"), ["very roughly"]);
    assert_eq!(unread("ORDER7 的状态为付款中"), ["中"]);
    assert_eq!(unread("ORDER7 costs 5"), [""; 0]);
}
