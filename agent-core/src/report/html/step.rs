//! One step of the page: its checks beside their clauses, and what was sent and received.

use maud::{Markup, html};
use serde_json::Value;

use super::{fold, plain};
use crate::outcome::{CaseOutcome, CheckOutcome, Role, StepOutcome, Turn, Verdict};
use crate::report::excerpt;
use crate::report::words::{self, Words};
use crate::text::shorten;

const BODY_LIMIT: usize = 20_000;

pub(super) fn render(case: &CaseOutcome, step: &StepOutcome, words: Words) -> Markup {
    let tone = if step.role == Role::Repaired { Verdict::Skipped } else { words::step_verdict(step) };
    html! {
        section class={ "step " (words::json_name(tone)) } {
            h3 {
                code { (plain(&words.step_title(step))) }
                " " span.faint { (words.effort(step).unwrap_or_default()) }
                " " b { (plain(&words.term(&words.step_status(step)))) }
                " " span.time.own { @if !step.skipped { (words.duration(step.duration_ms)) } }
            }
            @if let Some(turn) = &step.turn { (conversation(turn, words)) }
            @if let Some(error) = &step.error { div.problem { (fold::block(&error.message, words)) } }
            (checks(step, words))
            @if !step.skipped && (!step.request.url.is_empty() || step.response.body.is_some()) {
                (exchange(step, step.went_wrong() || case.is_lookup(), words))
            }
        }
    }
}

fn conversation(turn: &Turn, words: Words) -> Markup {
    let said =
        |who, text: &str| html! { div.said { b.own { (words.get(who)) } " " div { (fold::block(text, words)) } } };
    html! {
        (said("user", &turn.input))
        @for call in &turn.tool_calls { (said("tool", &words::tool_use(call))) }
        @if let Some(response) = &turn.response { (said("agent", response)) }
    }
}

fn checks(step: &StepOutcome, words: Words) -> Markup {
    let shown: Vec<_> = step
        .checks
        .iter()
        .filter(|check| !check.automatic || check.passed == Some(false) || check.is_undecided())
        .collect();
    let with_clauses = shown.iter().copied().chain(&step.tolerated).any(|check| check.clause.is_some());
    html! {
        @if !shown.is_empty() || !step.tolerated.is_empty() {
            table.checks { @for check in shown.into_iter().chain(&step.tolerated) { (row(step, check, with_clauses, words)) } }
        }
    }
}

fn row(step: &StepOutcome, check: &CheckOutcome, with_clause: bool, words: Words) -> Markup {
    let found = if words.finding_in(step, check).is_empty() { Markup::default() } else { finding(check, words) };
    let is_tolerated = step.tolerated.iter().any(|other| std::ptr::eq(other, check));
    let tone = if is_tolerated { Verdict::Inconclusive } else { words::check_verdict(check) };
    html! {
        tr class=(words::json_name(tone)) {
            td.mark { (mark(check)) }
            @if with_clause { td { (plain(check.clause.as_deref().unwrap_or_default())) " " } }
            td {
                div.check { (fold::value(&check.check, words)) } " "
                @if check.automatic { span.faint.own { (words.get("automatic")) } " " }
                @if is_tolerated { i.chip.flag.own { (words.get("tolerated")) } " " }
                @if let Some(why) = words.review(check) { i.chip.flag.own { (why) } " " }
            }
            td.found {
                (found) " "
                @if let Some(note) = &check.note { div.small { (fold::value(note, words)) } }
            }
        }
    }
}

pub(super) fn mark(check: &CheckOutcome) -> &'static str {
    check.passed.map_or("–", |passed| if passed { "✓" } else { "✗" })
}

pub(super) fn finding(check: &CheckOutcome, words: Words) -> Markup {
    fold::value(&words.finding_within(check, usize::MAX), words)
}

fn exchange(step: &StepOutcome, open: bool, words: Words) -> Markup {
    let (request, response) = (&step.request, &step.response);
    let call = if request.url.is_empty() { step.tool.clone() } else { format!("{} {}", request.method, request.url) };
    html! {
        details.exchange open[open] {
            summary.own { (words.get("exchange")) }
            div.pair {
                div {
                    h4.own { (words.get("request")) }
                    (message(&call, &request.headers, request.body.as_ref(), words))
                }
                div {
                    h4.own { (words.get("response")) }
                    (message(&words.step_status(step), &response.headers, response.body.as_ref(), words))
                    @if response.truncated { p.faint.own { (words.number("cut", response.bytes)) } }
                }
            }
            @if let Some(curl) = &request.curl {
                h4.own { (words.get("reproduce")) }
                pre.curl.aside { (plain(curl)) }
            }
        }
    }
}

fn message(first_line: &str, headers: &[(String, String)], body: Option<&Value>, words: Words) -> Markup {
    let headers: String = headers.iter().map(|(name, value)| format!("\n{name}: {value}")).collect();
    let body = body.map(excerpt::pretty).unwrap_or_default();
    let shown = shorten(&body, BODY_LIMIT);
    html! {
        div.code {
            div.aside { b { (plain(first_line)) } span.faint { (plain(&headers)) } }
            @if !body.is_empty() { div { (fold::block(&shown, words)) } }
        }
        @if shown != body { p.faint.own { (words.get("cut_here")) } }
    }
}
