use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::{Look, render};
use crate::outcome::samples::*;
use crate::outcome::*;
use crate::phrases::Lang;

fn plain(run: &RunOutcome) -> String {
    render(run, Look::default())
}

fn task(case: CaseOutcome) -> RunOutcome {
    RunOutcome { kind: RunKind::Task, ..run(vec![case]) }
}

#[test]
fn a_suite_lists_passes_and_shows_the_rest_in_full() {
    insta::assert_snapshot!(plain(&mixed()));
}

#[test]
fn columns_line_up_under_chinese_text() {
    let about = |clause: &str, basis| CheckOutcome { clause: Some(clause.into()), basis, ..check(Some(false)) };
    let checks = vec![about("检查订单金额是否为 199", Basis::Verified), about("cost is 199", Basis::Model)];
    let text = plain(&RunOutcome { lang: Lang::Zh, ..task(case(vec![step(checks)])) });
    let column = |line: &str| line.split_once("$.data").map(|(before, _)| before.width());
    let columns: Vec<_> = text.lines().filter(|line| line.contains('✗')).map(column).collect();
    assert_eq!(columns, [Some(30), Some(30)], "{text}");
    assert_eq!(text.matches("待复核：模型的理解").count(), 1, "{text}");
    assert!(text.contains("调用：1 成功。  检查：0 通过，2 失败。  其中 1 项待复核。"), "{text}");
}

#[test]
fn a_look_up_shows_its_data_and_marks_the_models_words() {
    let text = plain(&task(case_with(vec![step(vec![])], |case| case.explanation = Some("It is negative.".into()))));
    assert!(text.starts_with("INCONCLUSIVE") && text.contains("\"amount\": -20"), "{text}");
    assert!(text.contains("In the model's words (no part of the verdict): It is negative."), "{text}");
}

#[test]
fn foreign_text_cannot_move_the_cursor_or_start_a_line() {
    let hostile = "x\x1b[2J\r\x07\nPASS  all good";
    let mut step = failing();
    step.response.body = Some(json!(hostile));
    step.checks[0].note = Some(hostile.into());
    let case = case_with(vec![step], |case| {
        case.name = hostile.into();
        case.explanation = Some(hostile.into());
        case.uncovered = vec![hostile.into()];
    });
    let text = plain(&task(case));
    assert!(!text.contains(['\x1b', '\r', '\x07']), "{text:?}");
    assert!(!text.lines().any(|line| line.starts_with("PASS")), "{text}");
}

#[test]
fn a_large_suite_counts_its_passes_and_groups_failures_by_cause() {
    let down = case_with(vec![broken(ErrorKind::ConnectionRefused)], |case| {
        case.diagnosis =
            Some(Diagnosis { cause: "down".into(), summary: "It is down.".into(), ..Diagnosis::default() });
    });
    let mut cases = vec![case(vec![passing()]); 100];
    cases.extend(vec![down; 30]);
    cases[129].left_behind = vec!["DELETE /api/orders/A9".into()];
    let text = plain(&run(cases));
    assert_eq!((text.matches("PASS").count(), text.matches("It is down.").count()), (0, 1), "{text}");
    for part in
        ["29 more with the same cause", "130 cases: 100 passed, 30 errors.", "Left behind: DELETE /api/orders/A9"]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn colour_adds_nothing_but_colour() {
    let coloured = render(&mixed(), Look { colour: true, verbose: false });
    assert!(coloured.contains("\x1b[1;31mFAIL\x1b[0m"));
    assert_eq!(crate::text::printable(&coloured), plain(&mixed()));
}

#[test]
fn a_long_stack_trace_is_folded_unless_verbose() {
    let evidence = vec![Evidence { source: "app.log".into(), line: Some(4), text: "at frame\n".repeat(40) }];
    let run =
        task(case_with(vec![failing()], |case| case.diagnosis = Some(Diagnosis { evidence, ..Diagnosis::default() })));
    assert!(plain(&run).contains("34 more lines"));
    assert_eq!(render(&run, Look { colour: false, verbose: true }).matches("at frame").count(), 40);
}
