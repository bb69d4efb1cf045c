//! One case of the page.

use maud::{Markup, html};

use super::{plain, step, timeline};
use crate::outcome::{CaseOutcome, Diagnosis, Verdict};
use crate::report::terminal::render_case;
use crate::report::words::{self, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Open,
    Closed,
    /// The terminal view, in one element.
    Text,
}

pub(super) fn render(case: &CaseOutcome, depth: Depth, words: Words) -> Markup {
    let (flaky, review) = (case.flaky.then_some("flaky"), case.unverified().next().map(|_| "review"));
    let verdict = words::json_name(case.verdict);
    let filters: Vec<_> = [Some(verdict.as_str()), flaky, review].into_iter().flatten().collect();
    let cause = case.diagnosis.as_ref().map(|diagnosis| plain(&diagnosis.cause));
    html! {
        details id={ "case-" (case.position) } class={ "case " (verdict) } data-is=(filters.join(" "))
            data-cause=[cause] open[depth == Depth::Open]
        {
            (heading(case, words))
            @if depth == Depth::Text {
                pre { (plain(&render_case(case, words))) }
            } @else {
                (body(case, words))
            }
        }
        "\n"
    }
}

fn heading(case: &CaseOutcome, words: Words) -> Markup {
    let unverified = case.unverified().count();
    let place = words::place(case, words::failing_line(case)).unwrap_or_default();
    html! {
        summary {
            b.badge { (words::label(case)) } " "
            span.name {
                (plain(words::title(case))) " "
                @if case.flaky { i.chip.flag { (words.get("flaky")) } " " }
                @if unverified > 0 { i.chip.flag { (words.number("n_to_review", unverified)) } " " }
                @for tag in words.trials(case).iter().chain(&case.tags) { i.chip { (plain(tag)) } " " }
                @if case.verdict != Verdict::Pass { small { (plain(&case.reason)) } }
            }
            " " code { (plain(&place)) }
            " " span.time { (words::duration(case.duration_ms)) }
        }
    }
}

fn body(case: &CaseOutcome, words: Words) -> Markup {
    let task =
        case.task.iter().filter(|task| *task != words::title(case)).map(|task| (words.get("task"), task.clone()));
    html! {
        div.body {
            @for (label, text) in task.chain(words.remarks(case)) { p.remark { b { (label) } " " (plain(&text)) } }
            @if let Some(found) = &case.diagnosis { (diagnosis(found, words)) }
            @for step in &case.steps { (step::render(case, step, words)) }
            (timeline::render(case, words))
        }
    }
}

fn diagnosis(diagnosis: &Diagnosis, words: Words) -> Markup {
    html! {
        div.diagnosis {
            p { b { (words.diagnosis_label(diagnosis)) } " " (plain(&diagnosis.summary)) }
            @for evidence in &diagnosis.evidence {
                pre { span.faint { (plain(&words::source(evidence))) } "  " (plain(&evidence.text)) }
            }
            @for note in &diagnosis.notes { p.faint { (plain(note)) } }
        }
    }
}
