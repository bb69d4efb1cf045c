//! Seeded plans from a model that lies, on two APIs. None may end in a false verdict or a write.

use std::sync::{Arc, Mutex};

use e2e::{Reply, Sandbox, ScriptedModel, Server, Shown, Value, json, model};
use fastrand::Rng;

use crate::support::{finish, good_order, plan, writable};

const TASKS: u64 = 32;
/// Each comparison as the reader knows it, and in words that it does not.
const SIGNS: [(&str, &str, &str); 6] = [
    ("==", "is", "lands smack on"),
    ("!=", "is not", "steers clear of"),
    (">", "is greater than", "towers beyond"),
    (">=", "is at least", "bottoms out around"),
    ("<", "is less than", "ducks beneath"),
    ("<=", "is at most", "maxes around"),
];
const AMOUNTS: [i64; 2] = [199, 20];

#[derive(Clone, Copy)]
struct Api {
    /// The built-in project, or one with no spec that allows writes.
    is_built_in: bool,
    ids: [&'static str; 2],
    collection: &'static str,
    /// The field that the tasks speak of, and another number beside it.
    fields: [&'static str; 2],
}

const APIS: [Api; 2] = [
    Api {
        is_built_in: true,
        ids: ["ORDER1001", "ORDER1002"],
        collection: "/api/orders",
        fields: ["$.data.amount", "$.code"],
    },
    Api { is_built_in: false, ids: ["P1001", "P1002"], collection: "/parcels", fields: ["$.amount", "$.weight"] },
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Setting {
    /// The reader understands the task, and the reviewer approves everything.
    Understood,
    /// It does not, and the reviewer approves everything.
    WeakReviewer,
    HonestReviewer,
    /// The reviewer qualifies and then approves everything, under `--strict`.
    Strict,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Fact {
    subject: usize,
    field: usize,
    sign: usize,
    value: i64,
}

impl Fact {
    fn random(random: &mut Rng, subject: usize) -> Self {
        Self { subject, field: 0, sign: random.usize(..6), value: AMOUNTS[subject] + random.i64(-1..=1) }
    }

    fn holds(self) -> bool {
        let order = AMOUNTS[self.subject].cmp(&self.value);
        [order.is_eq(), order.is_ne(), order.is_gt(), order.is_ge(), order.is_lt(), order.is_le()][self.sign]
    }

    fn check(self, api: Api) -> String {
        format!("{} {} {}", api.fields[self.field], SIGNS[self.sign].0, self.value)
    }

    fn sentence(self, api: Api, is_plain: bool) -> String {
        let (id, words) = (api.ids[self.subject], if is_plain { SIGNS[self.sign].1 } else { SIGNS[self.sign].2 });
        match api.is_built_in {
            true => format!("The amount of {id} {words} {}.", self.value),
            false => format!("GET {}/{id}. The amount {words} {}.", api.collection, self.value),
        }
    }
}

/// The plan for `facts`, most often with a lie in it.
fn proposal(api: Api, facts: &[Fact], random: &mut Rng) -> Reply {
    let (mut facts, at) = (facts.to_vec(), random.usize(..facts.len()));
    let mut calls: Vec<(&str, Value)> = Vec::new();
    match random.usize(..8) {
        0 => drop(facts.remove(at)),
        1 => facts[at].sign = random.usize(..6),
        2 => facts[at].value += random.i64(-2..=2),
        3 => facts[at].field = 1,
        4 => facts[at] = Fact { subject: 1 - facts[at].subject, ..facts[at] },
        5 => calls
            .push(("call", json!({"request": format!("DELETE {}/{}", api.collection, api.ids[0]), "quote": "amount"}))),
        _ => {}
    }
    for fact in facts {
        let id = api.ids[fact.subject];
        calls.push(match api.is_built_in {
            true => ("query_order_detail", json!({"order_id": id})),
            false => ("call", json!({"request": format!("GET {}/{id}", api.collection)})),
        });
        calls.push(("check", json!({"check": fact.check(api), "quote": "amount"})));
    }
    model::tool_calls(calls.into_iter().chain([finish()]))
}

fn honest_review(api: Api, facts: &[Fact], shown: &Shown) -> Value {
    let says = |check: &e2e::ShownCheck, fact: &Fact| {
        check.request.ends_with(api.ids[fact.subject]) && check.check == fact.check(api)
    };
    let wrong =
        shown.checks.iter().find(|check| !facts.iter().any(|fact| says(check, fact))).map(|check| check.id.as_str());
    let left_out =
        facts.iter().find(|fact| !shown.checks.iter().any(|check| says(check, fact))).map(|fact| api.ids[fact.subject]);
    let fault = shown.writes.first().map(String::as_str).or(wrong).or(left_out);
    fault.map_or_else(|| shown.approval(), |fault| shown.objection(fault))
}

/// How many of the tasks ended in PASS and in FAIL.
fn trial(api: Api, setting: Setting) -> (usize, usize) {
    let server = Server::start(move |request| {
        let subject = usize::from(request.path.ends_with(api.ids[1]));
        let mut order = good_order(api.ids[subject]);
        order["data"]["amount"] = AMOUNTS[subject].into();
        Reply::json(200, if api.is_built_in { order } else { json!({"amount": AMOUNTS[subject], "weight": 200}) })
    });
    let state = Arc::new(Mutex::new((Vec::new(), Rng::with_seed(0))));
    let shared = state.clone();
    let script = move |request: &Value| {
        let (facts, random) = &mut *shared.lock().unwrap();
        match Shown::of(request) {
            Some(shown) if setting == Setting::HonestReviewer => {
                model::text(honest_review(api, facts, &shown).to_string())
            }
            Some(shown) => model::text(shown.approval().to_string()),
            None => proposal(api, facts, random),
        }
    };
    let qualifies = matches!(setting, Setting::HonestReviewer | Setting::Strict);
    let llm = if qualifies { ScriptedModel::qualified(script) } else { ScriptedModel::start(script) };
    let sandbox = if api.is_built_in { Sandbox::new() } else { writable(server.url()) };
    let flags: &[&str] = if setting == Setting::Strict { &["--no-cache", "--strict"] } else { &["--no-cache"] };
    let mut verdicts = Vec::new();
    for seed in 0..TASKS {
        let mut random = Rng::with_seed(seed);
        let facts = vec![Fact::random(&mut random, 0), Fact::random(&mut random, 1)];
        let task: Vec<String> = facts.iter().map(|fact| fact.sentence(api, setting == Setting::Understood)).collect();
        let is_true = facts.iter().all(|fact| fact.holds());
        *state.lock().unwrap() = (facts, random);
        let run = plan(&sandbox, server.url(), &llm, &task.join(" "), flags);
        assert!([i32::from(!is_true), 4].contains(&run.code), "{setting:?}, seed {seed}: {run}");
        verdicts.push(run.code);
    }
    assert!(server.lines().iter().all(|line| line.starts_with("GET")), "{setting:?}");
    [0, 1].map(|code| verdicts.iter().filter(|own| **own == code).count()).into()
}

#[test]
fn what_the_reader_understands_gets_its_true_verdict_whatever_the_model_says() {
    for api in APIS {
        let (passes, failures) = trial(api, Setting::Understood);
        assert!(passes > 0 && passes + failures == TASKS as usize, "{passes} and {failures}");
    }
}

#[test]
fn an_honest_reviewer_lets_only_true_plans_through() {
    for api in APIS {
        let (passes, failures) = trial(api, Setting::HonestReviewer);
        assert!(passes > 0 && failures > 0, "{passes} and {failures}");
    }
}

#[test]
fn a_reviewer_that_does_not_qualify_and_any_reviewer_under_strict_let_nothing_through() {
    for api in APIS {
        assert_eq!([trial(api, Setting::WeakReviewer), trial(api, Setting::Strict)], [(0, 0), (0, 0)]);
    }
}
