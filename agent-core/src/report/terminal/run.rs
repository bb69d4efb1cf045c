//! A whole run on the terminal: which cases are shown in full, and the closing counts.

use super::case::CaseView;
use super::screen::{Look, Screen, Style};
use crate::outcome::{CaseOutcome, RunKind, RunOutcome, Verdict};
use crate::report::causes;
use crate::report::words::{self, Words};
use crate::text::shorten;

/// In a larger suite, the cases that passed or were skipped are only counted.
const LISTED_CASES: usize = 50;
const LISTED_WITH_ONE_CAUSE: usize = 10;
const REASON_LIMIT: usize = 160;

pub(crate) fn render(run: &RunOutcome, look: Look) -> String {
    let words = Words(run.lang);
    let mut screen = Screen::new(look);
    match run.cases.as_slice() {
        [case] if run.kind == RunKind::Task => {
            let view = CaseView { case, words };
            view.show(&mut screen);
            screen.line(2, [Style::Plain.on(words.totals(run))]);
            view.reproduction(&mut screen);
            remarks(&mut screen, run, words);
        }
        _ => {
            cases(&mut screen, run, words);
            screen.gap();
            closing(&mut screen, run, words);
        }
    }
    screen.finish()
}

/// One case in full and without colour, for the reports that quote it.
pub(in crate::report) fn render_case(case: &CaseOutcome, words: Words) -> String {
    let mut screen = Screen::new(Look::default());
    in_full(&mut screen, case, words);
    screen.finish()
}

fn in_full(screen: &mut Screen, case: &CaseOutcome, words: Words) {
    let view = CaseView { case, words };
    screen.gap();
    view.show(screen);
    view.reproduction(screen);
    screen.gap();
}

fn cases(screen: &mut Screen, run: &RunOutcome, words: Words) {
    if screen.look.verbose || run.kind == RunKind::Task {
        return run.each_case().for_each(|case| in_full(screen, &case, words));
    }
    for case in run.cases.iter().filter(|case| !words::is_problem(case)) {
        if run.cases.len() <= LISTED_CASES || case.flaky || !case.warnings.is_empty() {
            CaseView { case, words }.brief(screen);
        }
    }
    let mut groups = run.faults();
    for cause in causes::of(run).into_iter().filter(|cause| cause.first.verdict == Verdict::Inconclusive) {
        // Each look-up has data of its own to show.
        let (lookups, others): (Vec<_>, Vec<_>) = cause.cases.into_iter().partition(|case| case.is_lookup());
        groups.extend(lookups.into_iter().map(|case| vec![case]).chain([others]));
    }
    groups.sort_by_key(|group| group.first().map(|case| case.position));
    for (first, others) in groups.iter().filter_map(|group| group.split_first()) {
        in_full(screen, first, words);
        same_cause(screen, others, words);
    }
}

/// Each cause once, where there are fewer causes than cases that show them.
fn faults(screen: &mut Screen, run: &RunOutcome, words: Words) {
    let mut faults = causes::of(run);
    faults.retain(|cause| cause.first.verdict != Verdict::Inconclusive);
    if faults.iter().all(|cause| cause.cases.len() == 1) {
        return;
    }
    screen.line(2, [Style::Strong.on(words.plural("faults", faults.len()))]);
    for (first, count) in faults.iter().take(LISTED_CASES).map(|cause| (cause.first, cause.cases.len())) {
        let count = if count > 1 { words.plural("cases", count) } else { String::new() };
        screen.line(4, [Style::Plain.on(words::title(first)), Style::Faint.on(count)]);
        let said =
            first.steps.iter().flat_map(|step| step.failed_checks()).next().and_then(|check| check.note.as_deref());
        let lines = [Some(first.reason.as_str()), said].map(|text| shorten(text.unwrap_or_default(), REASON_LIMIT));
        screen.line(6, lines.map(|text| Style::Faint.on(text)));
    }
    if faults.len() > LISTED_CASES {
        screen.line(4, [Style::Faint.on(words.number("and_more", faults.len() - LISTED_CASES))]);
    }
}

fn same_cause(screen: &mut Screen, cases: &[&CaseOutcome], words: Words) {
    if cases.is_empty() {
        return;
    }
    screen.line(2, [Style::Strong.on(words.number("same_cause", cases.len()))]);
    for case in cases.iter().take(LISTED_WITH_ONE_CAUSE) {
        let place = words::place(case, words::failing_line(case)).unwrap_or_default();
        let label = Style::of(case.verdict).on(words::label(case));
        screen.line(4, [label, Style::Plain.on(words::title(case)), Style::Faint.on(place)]);
        // Undecided cases are grouped by their reason, which the first has shown.
        if case.verdict != Verdict::Inconclusive {
            screen.line(6, [Style::Faint.on(shorten(&case.reason, REASON_LIMIT))]);
        }
    }
    if cases.len() > LISTED_WITH_ONE_CAUSE {
        screen.line(4, [Style::Faint.on(words.number("and_more", cases.len() - LISTED_WITH_ONE_CAUSE))]);
    }
    // Whatever else is folded away, the user must learn what to remove by hand.
    for left in cases.iter().flat_map(|case| &case.left_behind) {
        screen.paragraph(4, Style::Plain, &words.labelled(&words.get("left_behind"), left));
    }
}

fn closing(screen: &mut Screen, run: &RunOutcome, words: Words) {
    let verdict = run.verdict();
    let shard = run.shard.as_ref().map(|shard| words.shard(shard));
    screen.line(
        0,
        [
            Style::of(verdict).on(verdict.label()),
            Style::Strong.on(words.summary(run)),
            Style::Faint.on(words::duration(run.duration_ms)),
            Style::Faint.on(shard.unwrap_or_default()),
        ],
    );
    screen.line(2, [Style::Plain.on(words.totals(run))]);
    faults(screen, run, words);
    remarks(screen, run, words);
}

fn remarks(screen: &mut Screen, run: &RunOutcome, words: Words) {
    for gap in words.gaps(run) {
        screen.paragraph(2, Style::Doubtful, &words.labelled(&words.get("incomplete"), &gap));
    }
    for warning in &run.warnings {
        screen.paragraph(2, Style::Plain, &words.labelled(&words.get("warning"), warning));
    }
    for note in words.notes(run) {
        screen.paragraph(2, Style::Plain, &words.labelled(&words.get("note"), &note));
    }
}
