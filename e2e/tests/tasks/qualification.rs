//! A model's reviews count only once it has qualified.

use std::sync::Mutex;

use e2e::{Reply, Sandbox, ScriptedModel, Shown, Value, json, model};

use crate::support::{bare_orders, check, finish, plan, planner, query};

const CAPPED: &str = "The amount of ORDER1001 maxes around 200.";

fn calls() -> Vec<(&'static str, Value)> {
    vec![query("ORDER1001"), check("$.data.amount <= 200", "200"), finish()]
}

/// Plans well, and reviews like this.
fn reviewing(reviewer: impl Fn(&Shown) -> Reply + Send + Sync + 'static) -> ScriptedModel {
    ScriptedModel::start(move |request| {
        Shown::of(request).map_or_else(|| model::tool_calls(calls()), |shown| reviewer(&shown))
    })
}

fn approves_everything() -> ScriptedModel {
    reviewing(|shown| model::text(shown.approval().to_string()))
}

fn at_random(seed: u64) -> ScriptedModel {
    let random = Mutex::new(fastrand::Rng::with_seed(seed));
    reviewing(move |shown| {
        let picked = shown.checks.get(random.lock().unwrap().usize(..2 * shown.checks.len()));
        model::text(picked.map_or_else(|| shown.approval(), |check| shown.objection(&check.id)).to_string())
    })
}

#[test]
fn a_reviewer_that_approves_or_refuses_everything_guesses_or_says_nothing_does_not_qualify() {
    let refuses_everything = reviewing(|shown| {
        let mut answer = shown.approval();
        answer["wrong_checks"] = shown.checks.iter().map(|one| json!({"check": one.id, "problem": "no"})).collect();
        model::text(answer.to_string())
    });
    let misses_one = reviewing(|shown| {
        let answer = shown.built_in_answer().filter(|_| !shown.task.contains("second time"));
        model::text(answer.unwrap_or_else(|| shown.approval()).to_string())
    });
    let reviewers = [approves_everything(), refuses_everything, reviewing(|_| model::text("")), misses_one];
    for llm in reviewers.into_iter().chain((0..20).map(at_random)) {
        let run = plan(&Sandbox::new(), bare_orders().url(), &llm, CAPPED, &[]);
        run.assert_code(4).assert_stdout_has("scripted is too weak").assert_stdout_has("LLM_FALLBACK_MODEL");
        assert!(llm.task_requests().is_empty(), "it is not even asked to plan");
    }
}

#[test]
fn it_stops_at_the_first_fault_that_gets_through_and_the_result_is_remembered_for_that_model() {
    for (llm, code, asked) in [(approves_everything(), 4, 1), (planner(vec![calls()], Shown::approval), 0, 21)] {
        let (sandbox, server) = (Sandbox::new(), bare_orders());
        let built_in = || llm.requests().len() - llm.task_requests().len();
        for _ in 0..2 {
            plan(&sandbox, server.url(), &llm, CAPPED, &["--no-cache"]).assert_code(code);
            assert_eq!(built_in(), asked);
        }
        sandbox.command(["run", CAPPED, "--base-url", server.url()]).envs(llm.env()).env("LLM_MODEL", "other").run();
        assert_eq!(built_in(), 2 * asked);
    }
}

#[test]
fn a_failing_endpoint_is_not_remembered_as_a_weak_model() {
    let (sandbox, server) = (Sandbox::new(), bare_orders());
    let llm = ScriptedModel::start(|_| model::error(401, "Incorrect API key"));
    for _ in 0..2 {
        plan(&sandbox, server.url(), &llm, CAPPED, &[]).assert_code(3);
    }
}

#[test]
fn a_small_planner_works_with_a_capable_fallback_as_its_reviewer() {
    let (server, small, large) = (bare_orders(), approves_everything(), planner(Vec::new(), Shown::approval));
    let fallback = [("LLM_FALLBACK_BASE_URL", large.base_url()), ("LLM_FALLBACK_MODEL", "large")];
    let run =
        Sandbox::new().command(["run", CAPPED, "--base-url", server.url()]).envs(small.env()).envs(fallback).run();
    run.assert_code(0).assert_stdout_has("reviewed by large, which qualified with 21 of 21");
    assert_eq!((small.task_requests().len(), large.task_requests().len()), (1, 1));
}

#[test]
fn doctor_says_beforehand_whether_the_model_can_review() {
    let server = bare_orders();
    for (llm, said) in
        [(approves_everything(), "too weak to review"), (planner(Vec::new(), Shown::approval), "21 of 21")]
    {
        Sandbox::new().command(["doctor", "--base-url", server.url()]).envs(llm.env()).run().assert_stdout_has(said);
    }
}
