//! One case of the page.

use super::{step, timeline};
use crate::outcome::{CaseOutcome, Diagnosis, Verdict};
use crate::report::markup::Markup;
use crate::report::terminal::render_case;
use crate::report::words::{self, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Open,
    Closed,
    /// The terminal view, in one element.
    Text,
}

pub(super) fn write(html: &mut Markup, case: &CaseOutcome, depth: Depth, words: Words) {
    let (flaky, review) = (case.flaky.then_some("flaky"), case.unverified().next().map(|_| "review"));
    let verdict = words::json_name(case.verdict);
    let filters: Vec<_> = [Some(verdict.as_str()), flaky, review].into_iter().flatten().collect();
    html.put(r#"<details id="case-{}" class="case {}" data-is="{}""#, &[&case.position, &verdict, &filters.join(" ")]);
    if let Some(diagnosis) = &case.diagnosis {
        html.put(r#" data-cause="{}""#, &[&diagnosis.cause]);
    }
    html.literal(if depth == Depth::Open { " open>" } else { ">" });
    heading(html, case, words);
    if depth == Depth::Text {
        html.put("<pre>{}</pre>", &[&render_case(case, words)]);
    } else {
        body(html, case, words);
    }
    html.literal("</details>\n");
}

fn heading(html: &mut Markup, case: &CaseOutcome, words: Words) {
    html.put(r#"<summary><b class="badge">{}</b> <span class="name">{} "#, &[&words::label(case), &words::title(case)]);
    let unverified = case.unverified().count();
    let flags =
        [case.flaky.then(|| words.get("flaky")), (unverified > 0).then(|| words.number("n_to_review", unverified))];
    for flag in flags.into_iter().flatten() {
        html.put(r#"<i class="chip flag">{}</i> "#, &[&flag]);
    }
    for tag in words.trials(case).iter().chain(&case.tags) {
        html.put(r#"<i class="chip">{}</i> "#, &[tag]);
    }
    if case.verdict != Verdict::Pass {
        html.put("<small>{}</small>", &[&case.reason]);
    }
    let place = words::place(case, words::failing_line(case)).unwrap_or_default();
    html.put(
        r#"</span> <code>{}</code> <span class="time">{}</span></summary>"#,
        &[&place, &words::duration(case.duration_ms)],
    );
}

fn body(html: &mut Markup, case: &CaseOutcome, words: Words) {
    html.literal(r#"<div class="body">"#);
    let task =
        case.task.iter().filter(|task| *task != words::title(case)).map(|task| (words.get("task"), task.clone()));
    for (label, text) in task.chain(words.remarks(case)) {
        html.put(r#"<p class="remark"><b>{}</b> {}</p>"#, &[&label, &text]);
    }
    if let Some(found) = &case.diagnosis {
        diagnosis(html, found, words);
    }
    for step in &case.steps {
        step::write(html, case, step, words);
    }
    timeline::write(html, case, words);
    html.literal("</div>");
}

fn diagnosis(html: &mut Markup, diagnosis: &Diagnosis, words: Words) {
    html.put(r#"<div class="diagnosis"><p><b>{}</b> {}</p>"#, &[&words.diagnosis_label(diagnosis), &diagnosis.summary]);
    for evidence in &diagnosis.evidence {
        html.put(r#"<pre><span class="faint">{}</span>  {}</pre>"#, &[&words::source(evidence), &evidence.text]);
    }
    for note in &diagnosis.notes {
        html.put(r#"<p class="faint">{}</p>"#, &[note]);
    }
    html.literal("</div>");
}
