//! How text that is not understood is cut, and what is said of it.

use super::*;
use crate::check::Comparison;

fn cut(task: &str) -> Vec<String> {
    let describe = |clause: &Clause| {
        let cues = &clause.cues;
        let signs = [(cues.acts, "acts"), (cues.cleans, "cleans"), (cues.expects, "expects"), (cues.status, "status")];
        let signs = signs.iter().filter(|(holds, _)| *holds).map(|(_, name)| (*name).to_owned());
        let literals = cues.literals.iter().map(|literal| literal.value.to_string());
        format!("{} <{}>", clause.text, signs.chain(literals).collect::<Vec<_>>().join(" "))
    };
    Reading::new(task, &orders()).clauses.iter().map(describe).collect()
}

#[test]
fn a_long_task_is_cut_where_both_sides_stand_alone() {
    assert_eq!(
        cut(
            "Create 4 notes and list them. Batches must hold 2, 1 and 1, oldest first; a stranger must be refused with 403. Clean up."
        ),
        [
            "Create 4 notes <acts 4>",
            "and list them <acts>",
            "Batches must hold 2, 1 and 1 <expects 2 1 1>",
            "oldest first <expects>",
            "a stranger must be refused with 403 <expects status 403>",
            "Clean up <acts cleans>",
        ]
    );
    assert_eq!(
        cut("新建名为\"甲，乙\"的相册，封面和简介要正确。最后删除相册。"),
        ["新建名为\"甲，乙\"的相册 <acts \"甲，乙\">", "封面和简介要正确 <expects>", "最后删除相册 <acts cleans>"]
    );
}

#[test]
fn a_condition_or_a_choice_stays_in_one_clause() {
    for task in
        ["If ORDER1001 is paid, the amount is 199 and a receipt exists", "ORDER1001 is paid, or the amount is 0"]
    {
        assert_eq!(cut(task).len(), 1, "{task}");
    }
}

#[test]
fn an_order_keeps_what_describes_it_and_expects_nothing() {
    for order in [
        "Place an order for 2 TEA with the same key",
        "Place 3 orders for 1 TEA as alice with the same unique note",
        "Place an order with quantity 1 and no product",
        "Place an order with a unique note and a unique Idempotency-Key",
        "List orders with that note, giving no page or page size",
        "Look up the order as bob",
        "Look up the order \"no-such-order\" as alice",
        "Look up the order until it is paid, for at most 2 seconds",
        "Send the same order again with the same key",
        "Wait 3 seconds",
        "Log in with a wrong password",
    ] {
        let reading = Reading::new(order, &orders());
        let cues: Vec<_> =
            reading.clauses.iter().map(|one| (one.cues.acts, one.cues.expects, one.cues.negated)).collect();
        assert_eq!(cues, [(true, false, false)], "{order}");
    }
}

#[test]
fn the_tail_of_an_expectation_is_never_a_directive() {
    for task in [
        "It must hold exactly the third order and then the second.",
        "ORDER1001 sparkles and is OK",
        "ORDER1001 is paid and the next",
    ] {
        let reading = Reading::new(task, &orders());
        assert!(reading.clauses.iter().all(|clause| clause.meaning.is_none()), "{task} ==> {}", line(&reading));
    }
}

#[test]
fn an_outcome_is_never_taken_for_a_mere_action() {
    for task in [
        "has already shipped",
        "it gets indexed",
        "短信已经发给用户",
        "文件上传成功",
        "工单被关闭了",
        "关闭后状态变为 closed",
        "再查状态为 closed",
        "Search results are sorted",
        "get a 404",
    ] {
        assert!(Reading::new(task, &orders()).clauses.iter().all(|clause| clause.cues.expects), "{task}");
    }
}

#[test]
fn a_count_after_a_verb_is_no_id() {
    for task in ["Order 1 of the sku JUICE. The status must be 400.", "Order 2 TEA. The status must be 404."] {
        assert_eq!(Reading::new(task, &orders()).calls, [], "{task}");
    }
}

#[test]
fn fields_and_comparisons_are_given_only_when_they_are_sure() {
    let cues = |task| Reading::new(task, &orders()).clauses.remove(0).cues;
    let sure = cues("ORDER1001's amount must not exceed 200 yuan, give or take");
    assert_eq!((sure.fields, sure.literals[0].names_call), (vec!["amount".to_owned()], true));
    assert_eq!(cues("ORDER1001's amount must not exceed 200").comparisons, [Comparison::Le]);
    let idiom = cues("ORDER1001's shipping cost is hardly over 5");
    assert_eq!((idiom.fields.len(), idiom.comparisons.len()), (0, 0));
    assert_eq!(idiom.unknown, ["shipping", "hardly"]);
}
