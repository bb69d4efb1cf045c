//! The top of the page: can we ship, and what is broken?

use maud::{Markup, html};

use super::{fold, plain};
use crate::outcome::{RunOutcome, Verdict};
use crate::report::bug_report::local_time;
use crate::report::causes::Cause;
use crate::report::words::{self, Words};
use crate::text::shorten;

const CAUSES_UNFOLDED: usize = 25;
const SYMPTOMS: usize = 3;
const CASES_NAMED: usize = 2;
const LINE_LIMIT: usize = 240;

pub(super) fn render(run: &RunOutcome, causes: &[Cause<'_>], words: Words) -> Markup {
    let rows: Vec<_> = causes.iter().enumerate().map(|(number, found)| cause(run, number, found, words)).collect();
    html! {
        (header(run, causes, words))
        (notices(run, words))
        (tiles(run, words))
        // The only case of a run stands open just below.
        @if !rows.is_empty() && run.cases.len() > 1 {
            section.panel id="causes" {
                h2 { (words.causes_heading(run)) }
                (fold::rows(&rows, CAUSES_UNFOLDED, words))
            }
        }
    }
}

pub(super) fn cause_filter(number: usize) -> String {
    format!("cause-{number}")
}

fn header(run: &RunOutcome, causes: &[Cause<'_>], words: Words) -> Markup {
    let (verdict, usage, summary) = (run.verdict(), run.model, run.summary());
    let decision = match verdict {
        Verdict::Pass if run.shard.is_some() => words.get("decision_shard"),
        Verdict::Pass => words.get("decision_pass"),
        Verdict::Fail | Verdict::Error => {
            let cases = words.plural(words::noun(run), causes.iter().map(|cause| cause.cases.len()).sum());
            words.say("decision_broken", &[("cases", &cases), ("causes", &words.plural("n_causes", causes.len()))])
        }
        Verdict::Inconclusive | Verdict::Skipped => words.get("decision_open"),
    };
    let tokens = (usage.prompt_tokens > 0).then(|| {
        let (prompt, cached, completion) = (&usage.prompt_tokens, &usage.cached_tokens, &usage.completion_tokens);
        words.say("token_use", &[("prompt", prompt), ("cached", cached), ("completion", completion)])
    });
    let name: Vec<_> =
        [run.run.clone()].into_iter().chain(run.shard.as_ref().map(|shard| words.shard(shard))).collect();
    let planners: Vec<_> =
        run.planner.iter().flat_map(|names| names.split(", ")).map(|name| words.term(name)).collect();
    let fact =
        |key, text: &str| html! { @if !text.is_empty() { div { dt { (words.get(key)) } dd { (plain(text)) } } } };
    html! {
        header class=(words::json_name(verdict)) {
            p.kicker { (words.get("page_title")) }
            h1 { b id="verdict" { (words.term(verdict.label())) } " " (words.summary(run)) }
            p id="decision" {
                (decision) " "
                @if summary.unverified > 0 { a href="#review" { (words.plural("await_review", summary.unverified)) } }
            }
            p.totals { (plain(&words.tallies(run))) }
            dl {
                (fact("target", &run.base_url))
                @if !run.started.is_empty() {
                    div { dt { (words.get("started")) } dd { time datetime=(run.started) { (plain(&local_time(&run.started))) } } }
                }
                (fact("took", &words.duration(run.duration_ms)))
                (fact("planner", &planners.join(&words.get("comma"))))
                (fact("heading_tokens", &tokens.unwrap_or_default()))
                (fact("run", &name.join(" · ")))
            }
            (bar(&words::counts(&summary)))
        }
    }
}

pub(super) fn bar(counts: &[(&str, usize)]) -> Markup {
    html! {
        span.bar {
            @for (name, count) in counts.iter().filter(|(name, count)| *count > 0 && *name != "all") {
                i class=(name) style={ "flex-grow:" (count) } {}
            }
        }
    }
}

fn notices(run: &RunOutcome, words: Words) -> Markup {
    let notice = |tone: &str, key: &str, text: &str| {
        html! { div class={ "notice " (tone) } { b { (words.get(key)) } " " (fold::block(text, words)) } }
    };
    let left_behind: Vec<_> = run.cases.iter().flat_map(|case| &case.left_behind).map(String::as_str).collect();
    html! {
        @for gap in words.gaps(run) { (notice("inconclusive", "incomplete", &gap)) }
        @if !left_behind.is_empty() { (notice("error", "left_behind", &left_behind.join("\n"))) }
        @for warning in &run.warnings { (notice("inconclusive", "warning", warning)) }
        @for note in &words.notes(run) { (notice("skipped", "note", note)) }
    }
}

/// The verdicts add up to all the cases. Being flaky or under review goes with a verdict, so those two stand apart.
fn tiles(run: &RunOutcome, words: Words) -> Markup {
    let summary = run.summary();
    let to_review = run.cases.iter().filter(|case| case.unverified().next().is_some()).count();
    let tile = |(name, count): (&str, usize)| {
        let label = if name == "review" { words.get("with_review") } else { words.get(&format!("heading_{name}")) };
        html! {
            button class={ "tile " (name) } data-filter=(name) data-count=(count) data-name=(label) disabled[count == 0] {
                b { (count) } " " (label)
            }
        }
    };
    html! {
        nav { @for count in words::counts(&summary) { (tile(count)) } }
        @if summary.flaky + to_review > 0 {
            p.among {
                span.faint { (words.get("among_them")) }
                @for count in [("flaky", summary.flaky), ("review", to_review)] { @if count.1 > 0 { (tile(count)) } }
            }
        }
    }
}

fn cause(run: &RunOutcome, number: usize, cause: &Cause<'_>, words: Words) -> Markup {
    let (first, symptoms) = (cause.first, cause.symptoms(words));
    let short = |text: &str| shorten(&plain(text), LINE_LIMIT).into_owned();
    let name = symptoms.first().map(|symptom| format!("{} {}", symptom.operation, symptom.difference));
    let more = |total: usize, shown: usize| (total > shown).then(|| words.number("and_more", total - shown));
    html! {
        div class={ "cause " (words::json_name(first.verdict)) } {
            b.badge { (words.term(words::label(first))) }
            div {
                @for symptom in symptoms.iter().take(SYMPTOMS) {
                    p.symptom {
                        @if !symptom.operation.is_empty() { code { (short(&symptom.operation)) } " " }
                        span { (short(&symptom.difference)) }
                    }
                }
                @if let Some(more) = more(symptoms.len(), SYMPTOMS) { p.faint { (more) } }
                @if let Some(found) = &first.diagnosis {
                    p.small { (short(&words.labelled(&words.diagnosis_label(found), &found.summary))) }
                }
                p.small.links {
                    @for case in cause.cases.iter().take(CASES_NAMED) {
                        a href={ "#case-" (case.position) } { (short(words::title(case))) } " "
                    }
                    (more(cause.cases.len(), CASES_NAMED).unwrap_or_default())
                }
            }
            button data-filter=(cause_filter(number)) data-name=(short(name.unwrap_or_default().trim())) {
                (words.plural(words::noun(run), cause.cases.len()))
            }
        }
    }
}
