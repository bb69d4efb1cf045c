//! One case of the page.

use maud::{Markup, html};

use super::{fold, plain, step, timeline};
use crate::outcome::{CaseOutcome, Diagnosis, RunOutcome, Verdict};
use crate::report::words::{self, Words};
use crate::report::{bug_report, trace};
use crate::text::shorten;

const REASON_LIMIT: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Open,
    Closed,
    /// Its bug report alone, in one element.
    Text,
}

/// `filters` are those that choose it besides its verdict and its marks.
pub(super) fn render(run: &RunOutcome, case: &CaseOutcome, mut filters: Vec<String>, depth: Depth) -> Markup {
    let (words, verdict) = (Words(run.lang), words::json_name(case.verdict));
    let (flaky, review) = (case.flaky.then_some("flaky"), case.unverified().next().map(|_| "review"));
    filters.extend([Some(verdict.as_str()), flaky, review].into_iter().flatten().map(str::to_owned));
    let report = bug_report::render(run, case, words);
    html! {
        details id={ "case-" (case.position) } class={ "case " (verdict) } data-is=(filters.join(" "))
            data-report=[(depth != Depth::Text).then_some(&report)] open[depth == Depth::Open]
        {
            (heading(case, words))
            @if depth == Depth::Text {
                // Its first lines are about the run, and the same for every case.
                @let (about, rest) = report.split_at(report.find("\n\n").unwrap_or_default());
                div.body { pre { span.aside { (about) } (rest) } }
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
            b.badge.own { (words.term(words::label(case))) } " "
            span.name {
                span.title { (plain(words::title(case))) } " "
                @if case.flaky { i.chip.flag.own { (words.get("flaky")) } " " }
                @if unverified > 0 { i.chip.flag.own { (words.number("n_to_review", unverified)) } " " }
                @for tag in words.trials(case).iter().chain(&case.tags) { i.chip { (plain(tag)) } " " }
                @if case.verdict != Verdict::Pass { small { (shorten(&plain(&case.reason), REASON_LIMIT)) } }
            }
            " " code { (plain(&place)) }
            " " span.time.own { (words.duration(case.duration_ms)) }
        }
    }
}

fn body(case: &CaseOutcome, words: Words) -> Markup {
    let task =
        case.task.iter().filter(|task| *task != words::title(case)).map(|task| (words.get("task"), task.clone()));
    html! {
        div.body {
            @for (label, text) in task.chain(words.remarks(case)) {
                div.remark.aside[case.history.as_ref() == Some(&text)] { b.own { (label) } " " (fold::block(&text, words)) }
            }
            @if let Some(found) = &case.diagnosis { (diagnosis(found, words)) }
            @for step in &case.steps { (step::render(case, step, words)) }
            (timeline::render(case, words))
        }
    }
}

fn diagnosis(diagnosis: &Diagnosis, words: Words) -> Markup {
    html! {
        div.diagnosis {
            p { b.own { (words.diagnosis_label(diagnosis)) } " " (plain(&diagnosis.summary)) }
            @for evidence in &diagnosis.evidence {
                div.code {
                    span.faint { (plain(&words.term(&words::source(evidence)))) } "  " (fold::block(&trace::readable(&evidence.text), words))
                }
            }
            @for note in &diagnosis.notes { p.faint { (plain(note)) } }
        }
    }
}
