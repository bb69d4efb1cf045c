//! When each step of a case ran, and each of its attempts.

use maud::{Markup, html};

use super::plain;
use crate::outcome::{CaseOutcome, StepOutcome};
use crate::report::words::{self, Words};

pub(super) fn render(case: &CaseOutcome, words: Words) -> Markup {
    let steps: Vec<_> = case.steps.iter().filter(|step| !step.skipped).collect();
    if steps.len() < 2 && steps.iter().all(|step| step.attempts.len() < 2) {
        return Markup::default();
    }
    let start = steps.iter().map(|step| step.started_ms).min().unwrap_or_default();
    let end = steps.iter().map(|step| step.started_ms.saturating_add(step.duration_ms)).max().unwrap_or_default();
    let percent = |milliseconds: u64| format!("{:.1}", milliseconds as f64 * 100.0 / (end - start).max(1) as f64);
    html! {
        h4.own { (words.get("timeline")) }
        div.timeline.own {
            @for step in steps {
                @let (left, width) = (percent(step.started_ms - start), percent(step.duration_ms));
                code { (plain(&words.step_title(step))) }
                div.track { div style={ "margin-left:" (left) "%;width:" (width) "%" } { (attempts(step, words)) } }
                span.time { (words.duration(step.duration_ms)) }
            }
        }
    }
}

/// The time of a step that no attempt accounts for was spent waiting between them; it is drawn evenly shared.
fn attempts(step: &StepOutcome, words: Words) -> Markup {
    let retried = step.attempts.split_last().map(|(_, earlier)| earlier).unwrap_or_default();
    let busy = step.attempts.iter().fold(0, |sum: u64, attempt| sum.saturating_add(attempt.duration_ms));
    let pause = step.duration_ms.saturating_sub(busy) / retried.len().max(1) as u64;
    let last = step.attempts.last().map_or(1, |attempt| attempt.duration_ms.max(1));
    html! {
        @for attempt in retried {
            @let title = format!("{} · {}", words.attempt(attempt), words.duration(attempt.duration_ms));
            i.error style={ "flex-grow:" (attempt.duration_ms) } title=(title) {}
            u style={ "flex-grow:" (pause) } {}
        }
        i class=(words::json_name(words::step_verdict(step))) style={ "flex-grow:" (last) } {}
    }
}
