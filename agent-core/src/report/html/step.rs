//! One step of the page: its checks beside their clauses, and what was sent and received.

use serde_json::Value;

use crate::outcome::{Basis, CaseOutcome, CheckOutcome, Role, StepOutcome, Turn};
use crate::report::excerpt;
use crate::report::markup::Markup;
use crate::report::words::{self, Words};
use crate::text::shorten;

const BODY_LIMIT: usize = 20_000;

pub(super) fn write(html: &mut Markup, case: &CaseOutcome, step: &StepOutcome, words: Words) {
    let tone =
        if step.role == Role::Repaired { "skipped".to_owned() } else { words::json_name(words::step_verdict(step)) };
    let took = if step.skipped { String::new() } else { words::duration(step.duration_ms) };
    html.put(
        r#"<section class="step {}"><h3><code>{}</code> <span class="faint">{}</span> <b>{}</b> <span class="time">{}</span></h3>"#,
        &[&tone, &words.step_title(step), &words.effort(step).unwrap_or_default(), &words.step_status(step), &took],
    );
    if let Some(turn) = &step.turn {
        conversation(html, turn, words);
    }
    if let Some(error) = &step.error {
        html.put(r#"<p class="problem">{}</p>"#, &[&error.message]);
    }
    checks(html, step, words);
    if !step.skipped && (!step.request.url.is_empty() || step.response.body.is_some()) {
        exchange(html, step, step.went_wrong() || case.is_lookup(), words);
    }
    html.literal("</section>");
}

fn conversation(html: &mut Markup, turn: &Turn, words: Words) {
    html.put(r#"<p class="said"><b>{}</b> <span>{}</span></p>"#, &[&words.get("user"), &turn.input]);
    for call in &turn.tool_calls {
        html.put(r#"<p class="said"><b>{}</b> <code>{}</code></p>"#, &[&words.get("tool"), &words::tool_use(call)]);
    }
    if let Some(response) = &turn.response {
        html.put(r#"<p class="said"><b>{}</b> <span>{}</span></p>"#, &[&words.get("agent"), response]);
    }
}

fn checks(html: &mut Markup, step: &StepOutcome, words: Words) {
    let shown: Vec<_> = step.checks.iter().filter(|check| !check.automatic || check.passed == Some(false)).collect();
    if shown.is_empty() {
        return;
    }
    let with_clauses = shown.iter().any(|check| check.clause.is_some());
    html.literal(r#"<table class="checks">"#);
    for check in shown {
        row(html, step, check, with_clauses, words);
    }
    html.literal("</table>");
}

fn row(html: &mut Markup, step: &StepOutcome, check: &CheckOutcome, with_clause: bool, words: Words) {
    let (tone, mark) = match check.passed {
        Some(true) => ("pass", '✓'),
        Some(false) => ("fail", '✗'),
        None => ("skipped", '–'),
    };
    html.put(r#"<tr class="{}"><td class="mark">{}</td>"#, &[&tone, &mark]);
    if with_clause {
        html.put("<td>{} </td>", &[&check.clause.as_deref().unwrap_or_default()]);
    }
    html.put("<td><code>{}</code> ", &[&check.check]);
    if check.automatic {
        html.put(r#"<span class="faint">{}</span> "#, &[&words.get("automatic")]);
    }
    if check.basis == Basis::Model {
        html.put(r#"<i class="chip flag">{}</i> "#, &[&words.get("review")]);
    }
    html.put(r#"</td><td class="found">{} "#, &[&words.finding_in(step, check)]);
    if let Some(note) = &check.note {
        html.put("<small>{}</small>", &[note]);
    }
    html.literal("</td></tr>");
}

fn exchange(html: &mut Markup, step: &StepOutcome, open: bool, words: Words) {
    let (request, response) = (&step.request, &step.response);
    html.literal(if open { r#"<details class="exchange" open>"# } else { r#"<details class="exchange">"# });
    html.put(r#"<summary>{}</summary><div class="pair">"#, &[&words.get("exchange")]);
    let call = if request.url.is_empty() { step.tool.clone() } else { format!("{} {}", request.method, request.url) };
    message(html, &words.get("request"), &call, &request.headers, request.body.as_ref());
    html.literal("</div>");
    message(html, &words.get("response"), &words.step_status(step), &response.headers, response.body.as_ref());
    if response.truncated {
        html.put(r#"<p class="faint">{}</p>"#, &[&words.number("cut", response.bytes)]);
    }
    html.literal("</div></div>");
    if let Some(curl) = &request.curl {
        html.put(r#"<h4>{}</h4><pre class="curl">{}</pre>"#, &[&words.get("reproduce"), curl]);
    }
    html.literal("</details>");
}

/// Leaves its `<div>` open, for a note below the message.
fn message(html: &mut Markup, title: &str, first_line: &str, headers: &[(String, String)], body: Option<&Value>) {
    let headers: String = headers.iter().map(|(name, value)| format!("\n{name}: {value}")).collect();
    let body = body.map(|body| format!("\n\n{}", excerpt::pretty(body))).unwrap_or_default();
    html.put(
        r#"<div><h4>{}</h4><pre><b>{}</b><span class="faint">{}</span>{}</pre>"#,
        &[&title, &first_line, &headers, &shorten(&body, BODY_LIMIT)],
    );
}
