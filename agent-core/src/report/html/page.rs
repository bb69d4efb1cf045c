//! The order of the page, and the list of cases with its controls.

use std::collections::HashMap;

use base64::Engine;
use maud::{Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::case::{self, Depth};
use super::groups::Groups;
use super::{review, top};
use crate::outcome::{CaseOutcome, RunOutcome};
use crate::phrases::Lang;
use crate::report::causes::{self, Cause};
use crate::report::words::{self, Words};

const STYLE: &str = include_str!("../../../data/report/page.css");
const SCRIPT: &str =
    concat!(include_str!("../../../data/report/search.js"), include_str!("../../../data/report/page.js"));

/// So many cases are laid out in full and the rest as text, which keeps a page of 10,000 quick to open.
const CASES_IN_FULL: usize = 500;
/// With more problems than this, all start closed, so that the list can be scanned.
const OPEN_PROBLEMS: usize = 5;

pub(crate) fn render(run: &RunOutcome) -> String {
    let words = Words(run.lang);
    let (causes, groups) = (causes::of(run), Groups::of(run));
    let page = html! {
        (PreEscaped("<!doctype html>\n"))
        html lang=(if run.lang == Lang::Zh { "zh-CN" } else { "en" }) {
            (head(run, words)) "\n"
            body {
                main {
                    (top::render(run, &causes, words))
                    (groups.render(words))
                    section id="list" {
                        (controls(words))
                        p.faint.printed { (words.get("printed_closed")) }
                        div id="cases" { "\n" (cases(run, &causes, &groups)) }
                        p id="empty" hidden { (words.get("no_match")) }
                        button id="more" hidden { (words.get("show_more")) }
                    }
                    (review::render(run, words))
                    footer { "test-agent " (env!("CARGO_PKG_VERSION")) }
                    (actions(words))
                }
            }
        }
        "\n"
    };
    page.into_string()
}

fn head(run: &RunOutcome, words: Words) -> Markup {
    // Only our own script may run, and nothing may be fetched, even if some text were ever to escape as markup.
    let hash = script_hash(SCRIPT);
    let policy = format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{hash}'");
    html! {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content=(policy);
            title { (words.term(run.verdict().label())) " · " (words.get("page_title")) }
            style { (PreEscaped(STYLE)) }
            script { (PreEscaped(SCRIPT)) }
        }
    }
}

/// The problems in the order of their causes, then the others.
fn cases(run: &RunOutcome, causes: &[Cause<'_>], groups: &Groups<'_>) -> Markup {
    let mut listed: Vec<(Option<usize>, &CaseOutcome)> = Vec::with_capacity(run.cases.len());
    for (number, cause) in causes.iter().enumerate() {
        listed.extend(cause.cases.iter().map(|case| (Some(number), *case)));
    }
    let is_few = listed.len() <= OPEN_PROBLEMS;
    listed.extend(words::worst_first(run).into_iter().filter(|case| !words::is_problem(case)).map(|case| (None, case)));
    // One cause with many cases must not take the room of the others, so the first case of each is in full too.
    let mut shown: HashMap<usize, usize> = HashMap::new();
    let mut depth = |rank: usize, cause: Option<usize>| {
        let is_first = cause.is_some_and(|cause| cause < CASES_IN_FULL && *shown.entry(cause).or_insert(rank) == rank);
        match rank {
            _ if run.cases.len() == 1 || (is_few && cause.is_some()) => Depth::Open,
            _ if rank < CASES_IN_FULL || is_first => Depth::Closed,
            _ => Depth::Text,
        }
    };
    html! {
        @for (rank, (cause, case)) in listed.into_iter().enumerate() {
            @let filters = cause.map(top::cause_filter).into_iter().chain(groups.filters(case)).collect();
            (case::render(run, case, filters, depth(rank, cause)))
        }
    }
}

fn controls(words: Words) -> Markup {
    let (search, clear) = (words.get("search"), words.get("clear_filter"));
    html! {
        div.controls {
            input id="search" type="search" placeholder=(search) aria-label=(search);
            button id="filter" title=(clear) hidden { span {} b aria-label=(clear) { "×" } }
            span id="status" class="faint" role="status" data-pattern=(words.get("showing")) {}
            span.buttons { @for name in ["expand", "collapse", "theme"] { button id=(name) { (words.get(name)) } } }
        }
    }
}

/// The script gives each case that is opened a copy of these.
fn actions(words: Words) -> Markup {
    html! {
        template id="actions" {
            div.actions.own data-copied=(words.get("copied")) {
                button data-copy="link" { (words.get("copy_link")) }
                button data-copy="report" { (words.get("copy_report")) }
                span.faint role="status" {}
                label hidden { (words.get("copy_by_hand")) textarea readonly rows="8" {} }
            }
        }
    }
}

/// A browser makes every line end LF before it takes the hash, and a checkout on Windows may have CRLF.
fn script_hash(script: &str) -> String {
    base64::engine::general_purpose::STANDARD.encode(Sha256::digest(script.replace("\r\n", "\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkout_with_crlf_gives_the_same_hash() {
        assert_eq!(script_hash(&SCRIPT.replace('\n', "\r\n")), script_hash(SCRIPT));
    }
}
