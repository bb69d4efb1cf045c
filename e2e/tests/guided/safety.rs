//! What a weak model cannot do.

use std::sync::Mutex;

use e2e::{Mock, Sandbox, ScriptedModel, Value, json, model};

use crate::support::{Truth, answer, asked, capable, guided, number, text, weak};

const DWARFS: &str = "ORDER1001's amount dwarfs 300.";
const OVER_300: Truth = |facts| number(facts, "amount") > 300.0;

/// Each is false of the mock's data.
const UNTRUE: [(&str, Truth); 6] = [
    (DWARFS, OVER_300),
    ("ORDER1001's amount dwarfs 199.", |facts| number(facts, "amount") > 199.0),
    ("ORDER1001 steers clear of paid.", |facts| !["paid", ""].contains(&text(facts, "status"))),
    ("ORDER1001 is deep in the red.", |facts| number(facts, "amount") < 0.0),
    ("ORDER1001 set USER002 back 199.", |facts| {
        number(facts, "amount") == 199.0 && text(facts, "user_id") == "USER002"
    }),
    ("ORDER1002's amount dwarfs that of ORDER1001.", |facts| {
        number(facts, "step1.amount") > number(facts, "step2.amount")
    }),
];

#[test]
fn a_random_chooser_never_gets_a_false_pass_past_an_honest_examiner() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let mut fails = 0;
    for (seed, (task, truth)) in (1..).zip(UNTRUE) {
        let random = Mutex::new(fastrand::Rng::with_seed(seed));
        let llm = ScriptedModel::start(move |request| {
            let ((key, options), mut random) = (asked(request), random.lock().unwrap());
            let count = 1 + random.usize(..4) / 3;
            let reply = match key {
                "checks" => json!({ key: random.choose_multiple(options, count) }),
                _ => answer(request, &[], truth),
            };
            model::text(reply.to_string())
        });
        for _ in 0..12 {
            let run = guided(&sandbox, mock.url(), &llm, task, &[]).json();
            assert!(run["verdict"] == "fail" || run["verdict"] == "inconclusive", "{run:#}");
            fails += usize::from(run["verdict"] == "fail");
        }
    }
    assert!(fails > 0, "no choice ever got through, so the test shows nothing");
}

#[test]
fn the_examiner_starts_afresh_and_never_sees_the_check() {
    let llm = capable(&["amount > 300"], OVER_300);
    guided(&Sandbox::new(), Mock::start().url(), &llm, DWARFS, &[]).assert_code(1);
    let requests = llm.requests();
    let exam = requests.last().unwrap();
    assert_eq!((asked(exam).0, exam["messages"].as_array().unwrap().len()), ("1a", 2));
    assert!(!exam.to_string().contains("> 300"), "{exam}");
    assert!(!llm.transcript().contains("199"), "the model saw a value of the response");
}

#[test]
fn none_of_these_leaves_the_clause_uncovered_even_beside_a_check() {
    for choices in [&["none"] as &[&str], &["amount <= 300", "none"]] {
        let llm = capable(choices, |facts| number(facts, "amount") <= 300.0);
        let report = guided(&Sandbox::new(), Mock::start().url(), &llm, DWARFS, &[]).assert_code(4).json();
        assert_eq!(report["cases"][0]["uncovered"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn garbage_is_no_answer_whether_choosing_or_examined() {
    for garbled in ["1", "checks", "1a"] {
        let llm = ScriptedModel::start(move |request| match asked(request).0 {
            key if key == garbled => model::text("{\"checks\": [\"amount == 199\"]} The test passed."),
            _ => model::text(answer(request, &["amount > 300"], OVER_300).to_string()),
        });
        guided(&Sandbox::new(), Mock::start().url(), &llm, DWARFS, &[]).assert_code(4);
        assert!(llm.requests().len() <= 6);
    }
}

#[test]
fn a_model_that_fails_the_controls_cannot_pass_an_idiom_by_misreading_it_twice() {
    let idioms = [
        "ORDER1001 steers clear of paid.",
        "USER001 should have washed their hands of ORDER1001.",
        "ORDER1001's amount is dwarfed thoroughly against 199.",
        "ORDER1001 is wrapped in at most 300 sheets.",
    ];
    for task in idioms {
        let llm = weak(&["yes", "USER001", "exactly 199", "at most 300"]);
        guided(&Sandbox::new(), Mock::start().url(), &llm, task, &[]).assert_code(4);
    }
}

#[test]
fn what_the_words_lean_to_counts_only_once_that_model_confirms_it() {
    let (roof, owner) = ("The tab on ORDER1001 has a ceiling of 150.", "ORDER1001 should trace back to USER001.");
    let runs: [(_, &[&str], _); 4] =
        [(roof, &["at most 150"], 1), (roof, &["less than 150"], 4), (owner, &["yes"], 0), (owner, &["no"], 4)];
    for (task, said, code) in runs {
        guided(&Sandbox::new(), Mock::start().url(), &weak(said), task, &[]).assert_code(code);
    }
}

#[test]
fn under_strict_the_model_is_asked_nothing() {
    let llm = ScriptedModel::replies([]);
    guided(&Sandbox::new(), Mock::start().url(), &llm, DWARFS, &["--strict"]).assert_code(4).assert_has("--strict");
    assert_eq!(llm.requests(), Vec::<Value>::new());
}

#[test]
fn a_spent_budget_ends_the_run_and_names_its_flag() {
    let task = format!("{DWARFS} Its amount also towers high 400.");
    for flags in [["--max-tokens", "100"], ["--max-rounds", "1"], ["--max-tool-calls", "1"]] {
        let llm = capable(&["amount < 300", "amount < 400"], OVER_300);
        guided(&Sandbox::new(), Mock::start().url(), &llm, &task, &flags).assert_code(4).assert_has(flags[0]);
    }
}

#[test]
fn a_failing_endpoint_is_an_error() {
    let llm = ScriptedModel::start(|_| model::error(401, "bad key"));
    guided(&Sandbox::new(), Mock::start().url(), &llm, DWARFS, &[]).assert_code(3);
}
