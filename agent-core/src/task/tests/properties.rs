//! What holds for any input at all.

use super::*;

const PARTS: &str = "ORDER1001|ORDER1002|USER001|order |订单|金额|状态|的|是|不|不得超过|是否|比|大|和|都|或|到|之间|以|开头|一百|九|点|负|万|\
    amount |status |is |not |and |or |but |if |with |between |every |the same for |paid|199|-20.5|1,000|4xx|500ms|GET |POST |\
    /api/orders/X|/a/{id}|$.data.amount|$..|${env.KEY}|==|>=|&&|{\"a\": 1}|{|}|[|]|(|)|\"|'|'s |`|“|”|，|、|:|;|?|.|..|。|\n| |\
    １|🧾|\u{0}|İ|zork |汉|run |tests|as |cancel ";

fn tasks() -> impl Iterator<Item = String> {
    let parts: Vec<&str> = PARTS.split('|').collect();
    let mut random = fastrand::Rng::with_seed(7);
    (0..600).map(move |_| (0..random.usize(1..14)).map(|_| parts[random.usize(..parts.len())]).collect())
}

#[test]
fn clauses_hold_every_word_and_point_at_real_calls() {
    let project = orders();
    let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
    for task in tasks() {
        let reading = Reading::new(&task, &project);
        let held: String = reading.clauses.iter().map(|clause| clause.text.as_str()).collect();
        let is_numbered = task.contains('、');
        assert!(is_numbered || letters(&held) == letters(&task), "{task:?} became {held:?}");
        for clause in &reading.clauses {
            assert!(clause.calls.iter().all(|&call| call < reading.calls.len()), "{task:?}");
            assert!(clause.meaning.is_none() || !clause.text.contains("${env"), "{task:?}");
        }
        Reading::after(&task, &project, &reading);
    }
}

#[test]
fn an_unknown_word_anywhere_in_a_statement_leaves_it_not_understood() {
    let project = orders();
    for (task, unknown) in [
        ("ORDER1001's amount is at most 199", "roughly"),
        ("check that the status of ORDER1001 is not cancelled", "hardly"),
        ("ORDER1001 的 金额 不得 超过 199 元", "差不离"),
    ] {
        let words: Vec<_> = task.split(' ').collect();
        for at in 0..=words.len() {
            let task = [&words[..at], &[unknown], &words[at..]].concat().join(" ");
            assert_eq!(line(&Reading::new(&task, &project)), "?", "{task}");
        }
    }
}
