//! Every check that a person has yet to read, the failed ones first.

use maud::{Markup, html};

use super::{fold, plain, step};
use crate::outcome::{CaseOutcome, CheckOutcome, Role, RunOutcome};
use crate::report::words::{self, Words};

pub(super) fn render(run: &RunOutcome, words: Words) -> Markup {
    let count = run.summary().unverified;
    if count == 0 {
        return Markup::default();
    }
    let part = |key: &str, has_failed: bool| {
        let is_chosen = |check: &CheckOutcome| (check.passed == Some(false)) == has_failed;
        let count = run.cases.iter().flat_map(CaseOutcome::unverified).filter(|check| is_chosen(check)).count();
        html! {
            @if count > 0 {
                h3 { (words.get(key)) " " span.faint { (count) } }
                table.checks { @for case in &run.cases { (rows(case, &is_chosen, words)) } }
            }
        }
    };
    html! {
        section.panel id="review" {
            h2 { (words.get("heading_review")) " " span.faint { (count) } }
            p.faint { (super::with_code(&words.get("about_review"))) }
            (part("review_failed", true))
            (part("review_others", false))
        }
    }
}

fn rows(case: &CaseOutcome, is_chosen: &dyn Fn(&CheckOutcome) -> bool, words: Words) -> Markup {
    let checks = case.steps_of(Role::Test).flat_map(|step| step.checks.iter().map(move |check| (step, check)));
    let checks: Vec<_> = checks.filter(|(_, check)| check.basis.needs_review() && is_chosen(check)).collect();
    html! {
        @if !checks.is_empty() {
            tbody {
                tr.of {
                    th {
                        a href={ "#case-" (case.position) } { (plain(words::title(case))) }
                        " " code.faint { (plain(case.file.as_deref().unwrap_or_default())) }
                    }
                }
                @for (step, check) in checks {
                    tr class=(words::json_name(words::check_verdict(check))) {
                        td.mark { (step::mark(check)) }
                        td { (plain(&check.clause.clone().or_else(|| words.review(check)).unwrap_or_default())) }
                        td {
                            div.check { (fold::value(&check.check, words)) }
                            div.small { (fold::value(&words.step_title(step), words)) }
                        }
                        td.found { (step::finding(check, words)) }
                    }
                }
            }
        }
    }
}
