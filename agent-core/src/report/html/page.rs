//! The page around the cases: the result at a glance, what needs a person, and the controls.

use base64::Engine;
use indexmap::IndexMap;
use sha2::{Digest, Sha256};

use super::case::{self, Depth};
use crate::outcome::{CaseOutcome, Diagnosis, RunOutcome};
use crate::phrases::Lang;
use crate::report::markup::Markup;
use crate::report::words::{self, Words};

const STYLE: &str = include_str!("../../../data/report/page.css");
const SCRIPT: &str = include_str!("../../../data/report/page.js");

/// The worst cases are laid out in full and the rest as text, which keeps a page of 10,000 quick to open.
const CASES_IN_FULL: usize = 500;
const OPEN_PROBLEMS: usize = 5;
const REVIEW_ROWS: usize = 12;
const CAUSES: usize = 10;

pub(crate) fn render(run: &RunOutcome) -> String {
    let words = Words(run.lang);
    let cases = words::worst_first(run);
    let mut html = Markup::default();
    head(&mut html, run, words);
    html.literal("<body><main>");
    glance(&mut html, run, words);
    causes(&mut html, &cases, words);
    review(&mut html, &cases, words);
    controls(&mut html, words);
    html.literal("<div id=\"cases\">\n");
    for (rank, case) in cases.iter().enumerate() {
        let depth = match rank {
            _ if cases.len() == 1 => Depth::Open,
            ..OPEN_PROBLEMS if words::is_problem(case) => Depth::Open,
            ..CASES_IN_FULL => Depth::Closed,
            _ => Depth::Text,
        };
        case::write(&mut html, case, depth, words);
    }
    html.put(
        r#"</div><p id="empty" hidden>{}</p><button id="more" hidden>{}</button><footer>test-agent {}</footer>"#,
        &[&words.get("no_match"), &words.get("show_more"), &env!("CARGO_PKG_VERSION")],
    );
    html.literal("</main></body></html>\n");
    html.finish()
}

fn head(html: &mut Markup, run: &RunOutcome, words: Words) {
    // Only our own script may run, and nothing may be fetched, even if some text were ever to escape as markup.
    let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(SCRIPT));
    html.put(
        concat!(
            "<!doctype html>\n<html lang=\"{}\"><head><meta charset=\"utf-8\">",
            r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#,
            r#"<meta http-equiv="Content-Security-Policy" "#,
            r#"content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'">"#,
            "<title>{} · {}</title>",
        ),
        &[&if run.lang == Lang::Zh { "zh-CN" } else { "en" }, &hash, &run.verdict().label(), &words.get("page_title")],
    );
    for markup in ["<style>", STYLE, "</style><script>", SCRIPT, "</script></head>\n"] {
        html.literal(markup);
    }
}

fn glance(html: &mut Markup, run: &RunOutcome, words: Words) {
    let (verdict, summary) = (run.verdict(), run.summary());
    html.put(
        r#"<header class="{}"><p class="kicker">{}</p><h1><b id="verdict">{}</b> {}</h1><p class="totals">{}</p><dl>"#,
        &[
            &words::json_name(verdict),
            &words.get("page_title"),
            &verdict.label(),
            &words.summary(run),
            &words.totals(run),
        ],
    );
    let usage = run.model;
    let tokens = (usage.prompt_tokens > 0).then(|| {
        let (prompt, cached, completion) = (&usage.prompt_tokens, &usage.cached_tokens, &usage.completion_tokens);
        words.say("token_use", &[("prompt", prompt), ("cached", cached), ("completion", completion)])
    });
    let shard = run.shard.as_ref().map(|shard| format!(" · {}", words.shard(shard)));
    let facts = [
        ("target", run.base_url.clone()),
        ("started", run.started.clone()),
        ("took", words::duration(run.duration_ms)),
        ("heading_tokens", tokens.unwrap_or_default()),
        ("run", run.run.clone() + &shard.unwrap_or_default()),
    ];
    for (key, fact) in facts.iter().filter(|(_, fact)| !fact.is_empty()) {
        html.put("<div><dt>{}</dt><dd>{}</dd></div>", &[&words.get(key), fact]);
    }
    html.literal(r#"</dl><div class="bar">"#);
    let counts = words::counts(&summary);
    for (name, count) in counts.iter().filter(|(name, count)| *count > 0 && !matches!(*name, "all" | "flaky")) {
        html.put(r#"<i class="{}" style="flex-grow:{}"></i>"#, &[name, count]);
    }
    html.literal("</div></header>");
    for gap in words.gaps(run) {
        html.put(r#"<p class="notice inconclusive"><b>{}</b> {}</p>"#, &[&words.get("incomplete"), &gap]);
    }
    for warning in &run.warnings {
        html.put(r#"<p class="notice skipped"><b>{}</b> {}</p>"#, &[&words.get("warning"), warning]);
    }
    html.literal("<nav>");
    for (name, count) in counts.into_iter().chain([("review", summary.unverified)]) {
        html.put(r#"<button class="tile {}" data-filter="{}" data-count="{}""#, &[&name, &name, &count]);
        html.literal(if count == 0 { " disabled>" } else { ">" });
        html.put("<b>{}</b>{}</button>", &[&count, &words.get(&format!("heading_{name}"))]);
    }
    html.literal("</nav>");
}

fn causes(html: &mut Markup, cases: &[&CaseOutcome], words: Words) {
    let mut groups: IndexMap<&str, (&Diagnosis, usize)> = IndexMap::new();
    for diagnosis in cases.iter().filter_map(|case| case.diagnosis.as_ref()).filter(|found| !found.cause.is_empty()) {
        groups.entry(&diagnosis.cause).or_insert((diagnosis, 0)).1 += 1;
    }
    let mut shared: Vec<_> = groups.into_values().filter(|(_, count)| *count > 1).collect();
    if shared.is_empty() {
        return;
    }
    shared.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    html.put(r#"<section class="panel"><h2>{}</h2><ul class="causes">"#, &[&words.get("heading_causes")]);
    for (diagnosis, count) in shared.into_iter().take(CAUSES) {
        html.put(
            r#"<li><button data-cause="{}">{}</button><span><b>{}</b> {}</span></li>"#,
            &[&diagnosis.cause, &words.plural("cases", count), &words.diagnosis_label(diagnosis), &diagnosis.summary],
        );
    }
    html.literal("</ul></section>");
}

fn review(html: &mut Markup, cases: &[&CaseOutcome], words: Words) {
    let rows: Vec<_> = cases.iter().flat_map(|case| case.unverified().map(move |check| (case, check))).collect();
    if rows.is_empty() {
        return;
    }
    html.put(
        r#"<section class="panel"><h2>{}</h2><p class="faint">{}</p><table><tr>"#,
        &[&words.get("heading_review"), &words.get("about_review")],
    );
    for heading in ["case", "clause", "check", "found"] {
        html.put("<th>{}</th>", &[&words.get(heading)]);
    }
    html.literal("</tr>");
    for (case, check) in rows.iter().take(REVIEW_ROWS) {
        let clause = check.clause.as_deref().unwrap_or_default();
        html.put(
            r##"<tr><td><a href="#case-{}">{}</a></td><td>{}</td><td><code>{}</code></td><td>{}</td></tr>"##,
            &[&case.position, &words::title(case), &clause, &check.check, &words.finding(check)],
        );
    }
    html.literal("</table>");
    if rows.len() > REVIEW_ROWS {
        html.put(r#"<p class="faint">{}</p>"#, &[&words.number("and_more", rows.len() - REVIEW_ROWS)]);
    }
    html.literal("</section>");
}

fn controls(html: &mut Markup, words: Words) {
    let search = words.get("search");
    html.put(
        concat!(
            r#"<div class="controls"><input id="search" type="search" placeholder="{}" aria-label="{}">"#,
            r#"<span id="status" class="faint" role="status" data-pattern="{}"></span>"#,
            r#"<button id="expand">{}</button><button id="collapse">{}</button><button id="theme">{}</button></div>"#,
        ),
        &[&search, &search, &words.get("showing"), &words.get("expand"), &words.get("collapse"), &words.get("theme")],
    );
}
