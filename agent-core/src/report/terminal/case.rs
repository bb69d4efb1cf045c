//! One case on the terminal: its steps, their checks, and what there is to say about them.

use super::screen::{Screen, Span, Style};
use crate::outcome::{CaseOutcome, CheckOutcome, Role, StepOutcome, Turn, Verdict};
use crate::report::words::{self, Words};
use crate::report::{excerpt, trace};
use crate::text::shorten;

/// One long cell does not push the others' neighbours off the screen.
const WIDEST_COLUMN: usize = 48;
const STEP_COLUMN: usize = 44;
const HELD_CHECKS_SHOWN: usize = 12;
const EVIDENCE_LINES: usize = 6;
const DATA_LINES: usize = 60;
const UTTERANCE_LIMIT: usize = 2000;
const LINE_LIMIT: usize = 300;

pub(super) struct CaseView<'a> {
    pub case: &'a CaseOutcome,
    pub words: Words,
}

impl CaseView<'_> {
    /// One line, for a case that needs no attention.
    pub(super) fn brief(&self, screen: &mut Screen) {
        let Self { case, words } = *self;
        let aside =
            if case.verdict == Verdict::Skipped { case.reason.clone() } else { words::duration(case.duration_ms) };
        let unverified = case.unverified().count();
        let review = (unverified > 0).then(|| Style::Doubtful.on(words.number("n_to_review", unverified)));
        screen.line(0, self.heading(Style::Plain).into_iter().chain([Style::Faint.on(aside)]).chain(review));
        for warning in &case.warnings {
            screen.paragraph(2, Style::Plain, &words.labelled(&words.get("warning"), warning));
        }
    }

    pub(super) fn show(&self, screen: &mut Screen) {
        let place = words::place(self.case, None).map(|place| Style::Faint.on(place));
        screen.line(0, self.heading(Style::Strong).into_iter().chain(place));
        screen.gap();
        for step in &self.case.steps {
            self.step(screen, step);
        }
        screen.gap();
        for (label, text) in self.words.remarks(self.case) {
            screen.paragraph(2, Style::Plain, &self.words.labelled(&label, &text));
        }
        self.diagnosis(screen);
    }

    pub(super) fn reproduction(&self, screen: &mut Screen) {
        if let Some(curl) = words::culprit(self.case).and_then(|step| step.request.curl.as_ref()) {
            screen.paragraph(2, Style::Plain, &self.words.labelled(&self.words.get("reproduce"), curl));
        }
    }

    fn heading(&self, title: Style) -> [Span; 4] {
        let Self { case, words } = *self;
        [
            Style::of(case.verdict).on(words::label(case)),
            title.on(shorten(words::title(case).trim(), LINE_LIMIT)),
            Style::Plain.on(words.trials(case).unwrap_or_default()),
            Style::Doubtful.on(if case.flaky { words.get("flaky") } else { String::new() }),
        ]
    }

    fn step(&self, screen: &mut Screen, step: &StepOutcome) {
        let words = self.words;
        let aside = step.skipped || (step.role != Role::Test && !step.went_wrong()) || step.role == Role::Repaired;
        let style = if aside { Style::Faint } else { Style::Plain };
        let status = match step.turn {
            Some(_) => Style::of(words::step_verdict(step)),
            None if step.is_broken() && !aside => Style::Broken,
            None => style,
        };
        screen.line(
            2,
            [
                style.on(shorten(&words.step_title(step), LINE_LIMIT)).padded(STEP_COLUMN),
                status.on(words.step_status(step)),
                Style::Faint.on(if step.skipped { String::new() } else { words::duration(step.duration_ms) }),
                Style::Faint.on(words.effort(step).unwrap_or_default()),
            ],
        );
        if let Some(turn) = &step.turn {
            self.turn(screen, turn, style);
        }
        if let Some(error) = &step.error {
            screen.paragraph(4, status, &format!("! {}", error.message));
            self.place(screen, step.line);
        }
        self.checks(screen, step);
        if self.case.is_lookup() && step.role == Role::Test {
            self.data(screen, step);
        } else if step.went_wrong() || screen.look.verbose {
            self.bodies(screen, step);
        }
    }

    fn turn(&self, screen: &mut Screen, turn: &Turn, style: Style) {
        let limit = if screen.look.verbose { usize::MAX } else { UTTERANCE_LIMIT };
        let said = |who: &str, text: &str| self.words.labelled(&self.words.get(who), &shorten(text, limit));
        screen.paragraph(4, style, &said("user", &turn.input));
        for call in &turn.tool_calls {
            screen.paragraph(4, Style::Faint, &said("tool", &words::tool_use(call)));
        }
        if let Some(response) = &turn.response {
            screen.paragraph(4, style, &said("agent", response));
        }
    }

    fn checks(&self, screen: &mut Screen, step: &StepOutcome) {
        let verbose = screen.look.verbose;
        let mut held = 0;
        let is_shown = |check: &&CheckOutcome| match check.passed {
            Some(false) => true,
            _ if verbose || check.is_undecided() || check.basis.needs_review() => true,
            _ if check.automatic => false,
            None => true,
            Some(true) => {
                held += 1;
                held <= HELD_CHECKS_SHOWN
            }
        };
        let rows: Vec<_> = step.checks.iter().filter(is_shown).map(|check| (check, self.cells(check, step))).collect();
        let widest = |column: usize| {
            let widths = rows.iter().filter_map(|(_, cells)| cells.get(column)).map(Span::width);
            widths.filter(|width| *width <= WIDEST_COLUMN).max().unwrap_or_default()
        };
        let (first, second) = (widest(0), widest(1));
        for (check, [lead, written, finding, review]) in rows {
            screen.line(4, [lead.padded(first), written.padded(second), finding, review]);
            if check.passed == Some(false) || (check.automatic && check.is_undecided()) {
                if let Some(note) = &check.note {
                    screen.paragraph(6, Style::Plain, note);
                }
                self.place(screen, check.line.or(step.line));
            }
        }
        if held > HELD_CHECKS_SHOWN {
            screen.line(6, [Style::Faint.on(self.words.plural("more_held", held - HELD_CHECKS_SHOWN))]);
        }
    }

    /// The mark with the clause, the check, what it found, and whether to review it. With no clause, the check moves up.
    fn cells(&self, check: &CheckOutcome, step: &StepOutcome) -> [Span; 4] {
        let (mark, style, finding) = match check.passed {
            Some(true) => ('✓', Style::Plain, Style::Faint),
            Some(false) => ('✗', Style::Bad, Style::Plain),
            None => ('-', Style::Faint, Style::Faint),
        };
        let (lead, written) = match &check.clause {
            Some(clause) => (clause.clone(), check.check.as_str()),
            None if check.automatic => (format!("{} {}", check.check, self.words.get("automatic")), ""),
            None => (check.check.clone(), ""),
        };
        [
            style.on(format!("{mark} {lead}")),
            finding.on(written),
            finding.on(self.words.finding_in(step, check)),
            Style::Doubtful.on(self.words.review(check).unwrap_or_default()),
        ]
    }

    fn place(&self, screen: &mut Screen, line: Option<usize>) {
        if let Some(place) = words::place(self.case, line) {
            screen.line(6, [Style::Faint.on(format!("--> {place}"))]);
        }
    }

    fn bodies(&self, screen: &mut Screen, step: &StepOutcome) {
        let words = self.words;
        if let Some(sent) = excerpt::of_request(step) {
            screen.line(4, [Style::Faint.on(words.labelled(&words.get("sent"), &sent))]);
        }
        if let Some(excerpt) = excerpt::of_response(step) {
            screen.line(4, [Style::Faint.on(words.labelled(&excerpt.label(words), &excerpt.text))]);
        }
    }

    fn data(&self, screen: &mut Screen, step: &StepOutcome) {
        let Some(body) = &step.response.body else { return };
        let text = excerpt::pretty(body);
        let (lines, width) = if screen.look.verbose { (usize::MAX, usize::MAX) } else { (DATA_LINES, LINE_LIMIT) };
        for line in text.lines().take(lines) {
            screen.line(4, [Style::Plain.on(shorten(line, width))]);
        }
        match text.lines().count().saturating_sub(lines) {
            0 if step.response.truncated => {
                screen.line(4, [Style::Faint.on(self.words.number("cut", step.response.bytes))])
            }
            0 => {}
            more => screen.line(4, [Style::Faint.on(self.words.number("more_lines", more))]),
        }
    }

    fn diagnosis(&self, screen: &mut Screen) {
        let Some(diagnosis) = &self.case.diagnosis else { return };
        screen.paragraph(
            2,
            Style::Plain,
            &self.words.labelled(&self.words.diagnosis_label(diagnosis), &diagnosis.summary),
        );
        for evidence in &diagnosis.evidence {
            let (lines, width) =
                if screen.look.verbose { (usize::MAX, usize::MAX) } else { (EVIDENCE_LINES, LINE_LIMIT) };
            let text = trace::readable(&evidence.text);
            let shown: Vec<_> = text.lines().take(lines).map(|line| shorten(line, width)).collect();
            screen.paragraph(4, Style::Faint, &format!("{}  {}", words::source(evidence), shown.join("\n")));
            if text.lines().count() > lines {
                screen.line(8, [Style::Faint.on(self.words.number("more_lines", text.lines().count() - lines))]);
            }
        }
        for note in &diagnosis.notes {
            screen.paragraph(4, Style::Plain, note);
        }
    }
}
