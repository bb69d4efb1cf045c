//! Outcomes for tests to start from.

use serde_json::json;

use super::*;
use crate::phrases::Lang;

pub(crate) fn check(passed: Option<bool>) -> CheckOutcome {
    CheckOutcome {
        check: "$.data.amount == 199".into(),
        passed,
        expected: json!(199),
        actual: json!(if passed == Some(true) { 199 } else { -20 }),
        line: Some(5),
        ..CheckOutcome::default()
    }
}

pub(crate) fn step(checks: Vec<CheckOutcome>) -> StepOutcome {
    StepOutcome {
        tool: "get_order".into(),
        line: Some(3),
        success: true,
        http_status: Some(200),
        request: RequestRecord {
            method: "GET".into(),
            url: "http://127.0.0.1:8000/api/orders/A1".into(),
            curl: Some("curl http://127.0.0.1:8000/api/orders/A1".into()),
            ..RequestRecord::default()
        },
        response: ResponseRecord { body: Some(json!({"data": {"amount": -20}})), ..ResponseRecord::default() },
        attempts: vec![Attempt { http_status: Some(200), duration_ms: 3, error: None }],
        requests: 1,
        checks,
        duration_ms: 3,
        ..StepOutcome::default()
    }
}

pub(crate) fn passing() -> StepOutcome {
    step(vec![check(Some(true))])
}

pub(crate) fn failing() -> StepOutcome {
    step(vec![check(Some(false))])
}

pub(crate) fn retried() -> StepOutcome {
    let mut step = passing();
    step.attempts.insert(0, Attempt { http_status: Some(500), duration_ms: 2, error: Some(ErrorKind::HttpStatus) });
    step
}

pub(crate) fn broken(kind: ErrorKind) -> StepOutcome {
    StepOutcome {
        success: false,
        http_status: None,
        error: Some(StepError { kind, retryable: false, message: "no answer in 2s".into() }),
        response: ResponseRecord::default(),
        ..step(vec![check(None)])
    }
}

pub(crate) fn case(steps: Vec<StepOutcome>) -> CaseOutcome {
    case_with(steps, |_| {})
}

pub(crate) fn case_with(steps: Vec<StepOutcome>, change: impl FnOnce(&mut CaseOutcome)) -> CaseOutcome {
    let mut case = CaseOutcome { name: "An order".into(), steps, duration_ms: 4, ..CaseOutcome::default() };
    change(&mut case);
    case.decide(Lang::En);
    case
}

pub(crate) fn run(mut cases: Vec<CaseOutcome>) -> RunOutcome {
    for (position, case) in cases.iter_mut().enumerate() {
        case.position = position;
    }
    RunOutcome { base_url: "http://127.0.0.1:8000".into(), duration_ms: 1200, cases, ..RunOutcome::default() }
}

/// A suite with every verdict: two passes (one flaky), and one of each of the others.
pub(crate) fn mixed() -> RunOutcome {
    let mut cases = vec![
        case(vec![passing()]),
        case(vec![retried()]),
        case(vec![failing()]),
        case(vec![broken(ErrorKind::Timeout)]),
        case_with(vec![passing()], |case| case.uncovered = vec!["it looks nice".into()]),
        case_with(vec![], |case| case.skipped = Some("not ready".into())),
    ];
    for (case, name) in cases.iter_mut().zip(["good", "shaky", "wrong", "slow", "vague", "later"]) {
        (case.name, case.file, case.line) = (name.into(), Some(format!("cases/{name}.yaml")), Some(1));
    }
    run(cases)
}
