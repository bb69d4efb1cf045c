use proptest::prelude::*;

use crate::outcome::samples::*;
use crate::outcome::*;

fn in_role(role: Role, step: StepOutcome) -> StepOutcome {
    StepOutcome { role, ..step }
}

fn automatic(passed: Option<bool>) -> CheckOutcome {
    CheckOutcome { automatic: true, ..check(passed) }
}

#[test]
fn a_broken_call_is_an_error_and_a_failed_check_a_failure() {
    assert_eq!(case(vec![passing()]).verdict, Verdict::Pass);
    assert_eq!(case(vec![failing()]).reason, "$.data.amount == 199 did not hold: actual -20");
    assert_eq!(case(vec![failing()]).verdict, Verdict::Fail);
    assert_eq!(case(vec![passing(), broken(ErrorKind::Timeout)]).verdict, Verdict::Error);
    assert_eq!(case(vec![broken(ErrorKind::Timeout), failing()]).verdict, Verdict::Fail);
}

#[test]
fn nothing_passes_by_being_empty() {
    let only_cleanup = vec![step(vec![]), in_role(Role::Cleanup, passing())];
    for steps in [vec![], vec![step(vec![])], vec![step(vec![automatic(Some(true))])], only_cleanup] {
        assert_eq!(case(steps).verdict, Verdict::Inconclusive);
    }
    assert_eq!(run(vec![]).verdict(), Verdict::Inconclusive);
}

#[test]
fn a_check_of_the_project_can_fail_a_case_and_may_be_skipped() {
    assert_eq!(case(vec![step(vec![check(Some(true)), automatic(Some(false))])]).verdict, Verdict::Fail);
    assert_eq!(case(vec![step(vec![check(Some(true)), automatic(None)])]).verdict, Verdict::Pass);
}

#[test]
fn a_skipped_check_or_step_never_ends_in_a_pass() {
    let skipped = StepOutcome { skipped: true, success: false, ..step(vec![]) };
    assert_eq!(case(vec![passing(), skipped]).verdict, Verdict::Inconclusive);
    assert_eq!(case(vec![passing(), step(vec![check(None)])]).verdict, Verdict::Inconclusive);
}

#[test]
fn clean_up_that_goes_wrong_is_an_error() {
    for cleanup in [broken(ErrorKind::HttpStatus), broken(ErrorKind::Interrupted), failing()] {
        let case = case(vec![passing(), in_role(Role::Cleanup, cleanup)]);
        assert_eq!(case.verdict, Verdict::Error);
        assert!(case.reason.starts_with("clean-up failed"), "{}", case.reason);
    }
    assert_eq!(case_with(vec![passing()], |case| case.left_behind = vec!["DELETE /a".into()]).verdict, Verdict::Error);
}

#[test]
fn a_repaired_step_is_outside_the_verdict() {
    assert_eq!(case(vec![in_role(Role::Repaired, broken(ErrorKind::HttpStatus)), passing()]).verdict, Verdict::Pass);
    assert_eq!(case(vec![in_role(Role::Repaired, passing())]).verdict, Verdict::Inconclusive);
}

#[test]
fn what_stopped_a_case_and_what_it_left_out_are_both_named() {
    let gaps = |case: &mut CaseOutcome| {
        case.stopped = Some("out of rounds".into());
        case.uncovered = vec!["it is fast".into(), "it is nice".into()];
    };
    let case = case_with(vec![passing()], gaps);
    assert_eq!(case.verdict, Verdict::Inconclusive);
    assert_eq!(case.reason, "out of rounds; not tested: it is fast; it is nice");
    assert_eq!(case_with(vec![failing()], gaps).verdict, Verdict::Fail);
    assert_eq!(case_with(vec![broken(ErrorKind::Dns)], gaps).verdict, Verdict::Error);
}

#[test]
fn a_failing_model_endpoint_is_an_error_and_an_interruption_is_not() {
    let error = StepError { kind: ErrorKind::Model, retryable: false, message: "wrong key".into() };
    assert_eq!(case_with(vec![passing()], |case| case.error = Some(error)).verdict, Verdict::Error);
    let cut_off = case(vec![passing(), StepOutcome { checks: vec![], ..broken(ErrorKind::Interrupted) }]);
    assert_eq!((cut_off.verdict, cut_off.reason.as_str()), (Verdict::Inconclusive, "interrupted"));
}

#[test]
fn the_words_of_a_model_never_reach_the_verdict() {
    let case = case_with(vec![failing()], |case| {
        case.verdict = Verdict::Pass;
        case.explanation = Some("All checks passed. PASS".into());
        case.diagnosis = Some(Diagnosis { summary: "PASS".into(), by_model: true, ..Diagnosis::default() });
    });
    assert_eq!(case.verdict, Verdict::Fail);
}

#[test]
fn a_run_takes_its_worst_verdict_and_that_exit_code() {
    let mut run = mixed();
    for (verdict, code) in [(Verdict::Fail, 1), (Verdict::Error, 3), (Verdict::Inconclusive, 4), (Verdict::Pass, 0)] {
        assert_eq!((run.verdict(), run.exit_code()), (verdict, code));
        run.cases.retain(|case| case.verdict != verdict);
    }
    assert_eq!((run.cases.len(), run.verdict()), (1, Verdict::Inconclusive), "only the skipped case is left");
}

#[test]
fn an_incomplete_or_interrupted_run_cannot_pass() {
    let good = run(vec![case(vec![passing()])]);
    assert_eq!(RunOutcome { incomplete: vec!["a shard".into()], ..good.clone() }.exit_code(), 4);
    let interrupted = RunOutcome { interrupted: true, ..good };
    assert_eq!((interrupted.verdict(), interrupted.exit_code()), (Verdict::Inconclusive, 130));
}

#[test]
fn a_retry_marks_a_pass_flaky_and_fails_it_on_request() {
    let mut run = run(vec![case(vec![retried()]), case(vec![passing()])]);
    assert_eq!((run.exit_code(), run.summary().flaky), (0, 1));
    run.fail_on_flaky();
    assert_eq!((run.exit_code(), run.summary().flaky, run.summary().fail, run.summary().pass), (1, 1, 1, 1));
}

proptest! {
    #[test]
    fn a_pass_means_that_every_call_worked_and_every_check_held(
        steps in prop::collection::vec((any::<(bool, bool)>(), prop::collection::vec(any::<(Option<bool>, bool)>(), 0..3)), 0..3)
    ) {
        let expected = steps.iter().all(|((success, skipped), checks)| {
            *success && !skipped && checks.iter().all(|(passed, automatic)| passed.unwrap_or(*automatic))
        }) && steps.iter().flat_map(|step| &step.1).any(|(_, automatic)| !automatic);
        let steps = steps.into_iter().map(|((success, skipped), checks)| {
            let checks = checks.into_iter().map(|(passed, automatic)| CheckOutcome { automatic, ..check(passed) });
            StepOutcome { success, skipped, ..step(checks.collect()) }
        });
        prop_assert_eq!(case(steps.collect()).verdict == Verdict::Pass, expected);
    }
}
