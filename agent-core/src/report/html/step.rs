//! One step of the page: its checks beside their clauses, and what was sent and received.

use maud::{Markup, html};
use serde_json::Value;

use super::plain;
use crate::outcome::{Basis, CaseOutcome, CheckOutcome, Role, StepOutcome, Turn, Verdict};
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
                " " b { (plain(&words.step_status(step))) }
                " " span.time { @if !step.skipped { (words::duration(step.duration_ms)) } }
            }
            @if let Some(turn) = &step.turn { (conversation(turn, words)) }
            @if let Some(error) = &step.error { p.problem { (plain(&error.message)) } }
            (checks(step, words))
            @if !step.skipped && (!step.request.url.is_empty() || step.response.body.is_some()) {
                (exchange(step, step.went_wrong() || case.is_lookup(), words))
            }
        }
    }
}

fn conversation(turn: &Turn, words: Words) -> Markup {
    html! {
        p.said { b { (words.get("user")) } " " span { (plain(&turn.input)) } }
        @for call in &turn.tool_calls { p.said { b { (words.get("tool")) } " " code { (plain(&words::tool_use(call))) } } }
        @if let Some(response) = &turn.response { p.said { b { (words.get("agent")) } " " span { (plain(response)) } } }
    }
}

fn checks(step: &StepOutcome, words: Words) -> Markup {
    let shown: Vec<_> = step.checks.iter().filter(|check| !check.automatic || check.passed == Some(false)).collect();
    let with_clauses = shown.iter().any(|check| check.clause.is_some());
    html! {
        @if !shown.is_empty() {
            table.checks { @for check in shown { (row(step, check, with_clauses, words)) } }
        }
    }
}

fn row(step: &StepOutcome, check: &CheckOutcome, with_clause: bool, words: Words) -> Markup {
    let (tone, mark) = match check.passed {
        Some(true) => ("pass", "✓"),
        Some(false) => ("fail", "✗"),
        None => ("skipped", "–"),
    };
    html! {
        tr class=(tone) {
            td.mark { (mark) }
            @if with_clause { td { (plain(check.clause.as_deref().unwrap_or_default())) " " } }
            td {
                code { (plain(&check.check)) } " "
                @if check.automatic { span.faint { (words.get("automatic")) } " " }
                @if check.basis == Basis::Model { i.chip.flag { (words.get("review")) } " " }
            }
            td.found {
                (plain(&words.finding_in(step, check))) " "
                @if let Some(note) = &check.note { small { (plain(note)) } }
            }
        }
    }
}

fn exchange(step: &StepOutcome, open: bool, words: Words) -> Markup {
    let (request, response) = (&step.request, &step.response);
    let call = if request.url.is_empty() { step.tool.clone() } else { format!("{} {}", request.method, request.url) };
    html! {
        details.exchange open[open] {
            summary { (words.get("exchange")) }
            div.pair {
                div {
                    h4 { (words.get("request")) }
                    (message(&call, &request.headers, request.body.as_ref()))
                }
                div {
                    h4 { (words.get("response")) }
                    (message(&words.step_status(step), &response.headers, response.body.as_ref()))
                    @if response.truncated { p.faint { (words.number("cut", response.bytes)) } }
                }
            }
            @if let Some(curl) = &request.curl {
                h4 { (words.get("reproduce")) }
                pre.curl { (plain(curl)) }
            }
        }
    }
}

fn message(first_line: &str, headers: &[(String, String)], body: Option<&Value>) -> Markup {
    let headers: String = headers.iter().map(|(name, value)| format!("\n{name}: {value}")).collect();
    let body = body.map(|body| format!("\n\n{}", excerpt::pretty(body))).unwrap_or_default();
    html! {
        pre { b { (plain(first_line)) } span.faint { (plain(&headers)) } (plain(&shorten(&body, BODY_LIMIT))) }
    }
}
