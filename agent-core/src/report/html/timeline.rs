//! When each step of a case ran, and each of its attempts.

use crate::outcome::{CaseOutcome, StepOutcome};
use crate::report::markup::Markup;
use crate::report::words::{self, Words};

pub(super) fn write(html: &mut Markup, case: &CaseOutcome, words: Words) {
    let steps: Vec<_> = case.steps.iter().filter(|step| !step.skipped).collect();
    if steps.len() < 2 && steps.iter().all(|step| step.attempts.len() < 2) {
        return;
    }
    let start = steps.iter().map(|step| step.started_ms).min().unwrap_or_default();
    let end = steps.iter().map(|step| step.started_ms.saturating_add(step.duration_ms)).max().unwrap_or_default();
    let percent = |milliseconds: u64| format!("{:.1}", milliseconds as f64 * 100.0 / (end - start).max(1) as f64);
    html.put(r#"<h4>{}</h4><div class="timeline">"#, &[&words.get("timeline")]);
    for step in steps {
        html.put(
            r#"<code>{}</code><div class="track"><div style="margin-left:{}%;width:{}%">"#,
            &[&words.step_title(step), &percent(step.started_ms - start), &percent(step.duration_ms)],
        );
        attempts(html, step);
        html.put(r#"</div></div><span class="time">{}</span>"#, &[&words::duration(step.duration_ms)]);
    }
    html.literal("</div>");
}

/// The time of a step that no attempt accounts for was spent waiting between them; it is drawn evenly shared.
fn attempts(html: &mut Markup, step: &StepOutcome) {
    let retried = step.attempts.split_last().map(|(_, earlier)| earlier).unwrap_or_default();
    let busy = step.attempts.iter().fold(0, |sum: u64, attempt| sum.saturating_add(attempt.duration_ms));
    let pause = step.duration_ms.saturating_sub(busy) / retried.len().max(1) as u64;
    for attempt in retried {
        html.put(
            r#"<i class="error" style="flex-grow:{}" title="{} · {}"></i><u style="flex-grow:{}"></u>"#,
            &[&attempt.duration_ms, &words::attempt(attempt), &words::duration(attempt.duration_ms), &pause],
        );
    }
    let last = step.attempts.last().map_or(1, |attempt| attempt.duration_ms.max(1));
    html.put(r#"<i class="{}" style="flex-grow:{}"></i>"#, &[&words::json_name(words::step_verdict(step)), &last]);
}
