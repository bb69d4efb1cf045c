//! The page around the cases: the result at a glance, what needs a person, and the controls.

use base64::Engine;
use indexmap::IndexMap;
use maud::{Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::case::{self, Depth};
use super::plain;
use crate::outcome::{CaseOutcome, Diagnosis, RunOutcome};
use crate::phrases::Lang;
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
    let depth = |rank, case| match rank {
        _ if cases.len() == 1 => Depth::Open,
        ..OPEN_PROBLEMS if words::is_problem(case) => Depth::Open,
        ..CASES_IN_FULL => Depth::Closed,
        _ => Depth::Text,
    };
    let page = html! {
        (PreEscaped("<!doctype html>\n"))
        html lang=(if run.lang == Lang::Zh { "zh-CN" } else { "en" }) {
            (head(run, words)) "\n"
            body {
                main {
                    (header(run, words))
                    (notices(run, words))
                    (filters(run, words))
                    (causes(&cases, words))
                    (review(&cases, words))
                    (controls(words))
                    div id="cases" {
                        "\n"
                        @for (rank, case) in cases.iter().enumerate() { (case::render(case, depth(rank, case), words)) }
                    }
                    p id="empty" hidden { (words.get("no_match")) }
                    button id="more" hidden { (words.get("show_more")) }
                    footer { "test-agent " (env!("CARGO_PKG_VERSION")) }
                }
            }
        }
        "\n"
    };
    page.into_string()
}

fn head(run: &RunOutcome, words: Words) -> Markup {
    // Only our own script may run, and nothing may be fetched, even if some text were ever to escape as markup.
    let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(SCRIPT));
    let policy = format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{hash}'");
    html! {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content=(policy);
            title { (run.verdict().label()) " · " (words.get("page_title")) }
            style { (PreEscaped(STYLE)) }
            script { (PreEscaped(SCRIPT)) }
        }
    }
}

fn header(run: &RunOutcome, words: Words) -> Markup {
    let (verdict, usage) = (run.verdict(), run.model);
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
    html! {
        header class=(words::json_name(verdict)) {
            p.kicker { (words.get("page_title")) }
            h1 { b id="verdict" { (verdict.label()) } " " (words.summary(run)) }
            p.totals { (plain(&words.totals(run))) }
            dl {
                @for (key, fact) in &facts {
                    @if !fact.is_empty() { div { dt { (words.get(key)) } dd { (plain(fact)) } } }
                }
            }
            div.bar {
                @for (name, count) in words::counts(&run.summary()) {
                    @if count > 0 && !matches!(name, "all" | "flaky") {
                        i class=(name) style={ "flex-grow:" (count) } {}
                    }
                }
            }
        }
    }
}

fn notices(run: &RunOutcome, words: Words) -> Markup {
    html! {
        @for gap in words.gaps(run) { p.notice.inconclusive { b { (words.get("incomplete")) } " " (plain(&gap)) } }
        @for warning in &run.warnings { p.notice.skipped { b { (words.get("warning")) } " " (plain(warning)) } }
    }
}

fn filters(run: &RunOutcome, words: Words) -> Markup {
    let summary = run.summary();
    html! {
        nav {
            @for (name, count) in words::counts(&summary).into_iter().chain([("review", summary.unverified)]) {
                button class={ "tile " (name) } data-filter=(name) data-count=(count) disabled[count == 0] {
                    b { (count) } (words.get(&format!("heading_{name}")))
                }
            }
        }
    }
}

/// The causes that several cases share, the commonest first.
fn causes(cases: &[&CaseOutcome], words: Words) -> Markup {
    let mut groups: IndexMap<&str, (&Diagnosis, usize)> = IndexMap::new();
    for diagnosis in cases.iter().filter_map(|case| case.diagnosis.as_ref()).filter(|found| !found.cause.is_empty()) {
        groups.entry(&diagnosis.cause).or_insert((diagnosis, 0)).1 += 1;
    }
    let mut shared: Vec<_> = groups.into_values().filter(|(_, count)| *count > 1).collect();
    if shared.is_empty() {
        return Markup::default();
    }
    shared.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    html! {
        section.panel {
            h2 { (words.get("heading_causes")) }
            ul.causes {
                @for (diagnosis, count) in shared.into_iter().take(CAUSES) {
                    li {
                        button data-cause=(plain(&diagnosis.cause)) { (words.plural("cases", count)) }
                        span { b { (words.diagnosis_label(diagnosis)) } " " (plain(&diagnosis.summary)) }
                    }
                }
            }
        }
    }
}

/// The checks that rest on a model's word alone.
fn review(cases: &[&CaseOutcome], words: Words) -> Markup {
    let rows: Vec<_> = cases.iter().flat_map(|case| case.unverified().map(move |check| (case, check))).collect();
    if rows.is_empty() {
        return Markup::default();
    }
    html! {
        section.panel {
            h2 { (words.get("heading_review")) }
            p.faint { (words.get("about_review")) }
            table {
                tr { @for heading in ["case", "clause", "check", "found"] { th { (words.get(heading)) } } }
                @for (case, check) in rows.iter().take(REVIEW_ROWS) {
                    tr {
                        td { a href={ "#case-" (case.position) } { (plain(words::title(case))) } }
                        td { (plain(check.clause.as_deref().unwrap_or_default())) }
                        td { code { (plain(&check.check)) } }
                        td { (plain(&words.finding(check))) }
                    }
                }
            }
            @if rows.len() > REVIEW_ROWS { p.faint { (words.number("and_more", rows.len() - REVIEW_ROWS)) } }
        }
    }
}

fn controls(words: Words) -> Markup {
    let search = words.get("search");
    html! {
        div.controls {
            input id="search" type="search" placeholder=(search) aria-label=(search);
            span id="status" class="faint" role="status" data-pattern=(words.get("showing")) {}
            @for name in ["expand", "collapse", "theme"] { button id=(name) { (words.get(name)) } }
        }
    }
}
