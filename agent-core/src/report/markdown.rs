//! Markdown, for a pull request or a job summary. Foreign text goes only in code spans and fences, where it can neither
//! become markup nor mention anyone.

use super::causes::{self, Cause};
use super::terminal::render_case;
use super::words::{self, Words};
use crate::outcome::{CaseOutcome, CheckOutcome, RunOutcome, Verdict};
use crate::text::{one_line, shorten};

/// In bytes. A comment on GitHub holds 65,536 characters.
const SIZE_LIMIT: usize = 60_000;
const CASES_IN_FULL: usize = 20;
const CASE_LIMIT: usize = 4000;
const SPAN_LIMIT: usize = 200;

pub(crate) fn render(run: &RunOutcome) -> String {
    let words = Words(run.lang);
    let mut page = Page { text: heading(run, words), words };
    let (problems, others): (Vec<_>, Vec<_>) =
        words::worst_first(run).into_iter().partition(|case| words::is_problem(case));
    let remarks = words.gaps(run).into_iter().map(|gap| ("incomplete", gap));
    let remarks = remarks.chain(run.warnings.iter().map(|warning| ("warning", warning.clone())));
    let remarks = remarks.chain(words.notes(run).into_iter().map(|note| ("note", note)));
    page.add(remarks.map(|(key, text)| format!("\n> {}\n", words.labelled(&words.get(key), &code(&text)))).collect());

    let causes = causes::of(run);
    if problems.len() > 1 {
        page.text += &format!("\n### {}\n\n", words.causes_heading(run));
        page.add(causes.iter().map(|found| cause(found, words)).collect());
    }

    let (in_full, listed) = problems.split_at(problems.len().min(CASES_IN_FULL));
    page.add(in_full.iter().map(|case| section(case, words)).collect());
    page.text.push('\n');
    page.add(listed.iter().map(|case| item(case, words)).collect());

    let mut review: Vec<_> =
        run.cases.iter().flat_map(|case| case.unverified().map(move |check| (case, check))).collect();
    review.sort_by_key(|(_, check)| check.passed != Some(false));
    let review: Vec<_> = review.into_iter().map(|(case, check)| to_review(case, check)).collect();
    if !review.is_empty() {
        page.text += &format!("\n### {}\n\n{}\n\n", words.get("heading_review"), words.get("about_review"));
        page.add(review);
    }
    if !others.is_empty() {
        page.text += &format!("\n<details><summary>{} ({})</summary>\n\n", words.get("heading_others"), others.len());
        page.add(others.iter().map(|case| item(case, words)).collect());
        page.text += "\n</details>\n";
    }
    page.text
}

struct Page {
    text: String,
    words: Words,
}

impl Page {
    /// As many of the blocks as fit, and the number of those that do not.
    fn add(&mut self, blocks: Vec<String>) {
        for (added, block) in blocks.iter().enumerate() {
            if self.text.len() + block.len() > SIZE_LIMIT {
                self.text += &format!("\n{}\n", self.words.number("and_more", blocks.len() - added));
                return;
            }
            self.text += block;
        }
    }
}

fn heading(run: &RunOutcome, words: Words) -> String {
    let (verdict, summary) = (run.verdict(), run.summary());
    let columns = words::counts(&summary);
    let row = |cell: &dyn Fn(&(&str, usize)) -> String| {
        format!("| {} |", columns.iter().map(cell).collect::<Vec<_>>().join(" | "))
    };
    format!(
        "## {} {} · {}\n\n{}\n{}\n{}\n\n{}\n\n{} · {}\n",
        mark(verdict),
        verdict.label(),
        words.summary(run),
        row(&|(name, _)| words.get(&format!("heading_{name}"))),
        row(&|_| "--:".to_owned()),
        row(&|(_, count)| count.to_string()),
        words.totals(run),
        words.labelled(&words.get("target"), &code(&run.base_url)),
        words::duration(run.duration_ms),
    )
}

fn cause(cause: &Cause<'_>, words: Words) -> String {
    let symptom = cause.symptoms(words).into_iter().next().unwrap_or_default();
    let parts = [symptom.operation, symptom.difference].into_iter().filter(|part| !part.is_empty());
    let parts: Vec<_> = parts.map(|part| code(&part)).collect();
    format!("- {} {} · {}\n", mark(cause.first.verdict), parts.join(" "), words.plural("cases", cause.cases.len()))
}

fn to_review(case: &CaseOutcome, check: &CheckOutcome) -> String {
    let verdict = words::check_verdict(check);
    let clause = check.clause.as_ref().map(|clause| format!("{} → ", code(clause))).unwrap_or_default();
    format!("- {} {}: {clause}{}\n", mark(verdict), code(words::title(case)), code(&check.check))
}

fn section(case: &CaseOutcome, words: Words) -> String {
    let detail = render_case(case, words);
    let detail = shorten(detail.trim_end(), CASE_LIMIT);
    let fence = "`".repeat(longest_backticks(&detail).max(2) + 1);
    format!("\n### {} {}\n\n{fence}text\n{detail}\n{fence}\n", mark(case.verdict), code(words::title(case)))
}

fn item(case: &CaseOutcome, words: Words) -> String {
    let aside = match case.verdict {
        Verdict::Pass if case.flaky => words.get("flaky"),
        Verdict::Pass => words::duration(case.duration_ms),
        _ => code(&case.reason),
    };
    format!("- {} {} {} · {aside}\n", mark(case.verdict), words::label(case), code(words::title(case)))
}

fn mark(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "✅",
        Verdict::Fail => "❌",
        Verdict::Error => "💥",
        Verdict::Inconclusive => "❓",
        Verdict::Skipped => "➖",
    }
}

fn code(text: &str) -> String {
    let line = one_line(text);
    let line = shorten(&line, SPAN_LIMIT);
    match longest_backticks(&line) {
        0 if !line.is_empty() => format!("`{line}`"),
        longest => format!("{0} {line} {0}", "`".repeat(longest + 1)),
    }
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::samples::*;

    #[test]
    fn every_verdict_has_its_place() {
        insta::assert_snapshot!(render(&mixed()));
    }

    #[test]
    fn backticks_cannot_close_a_span_or_a_fence() {
        let text = render(&run(vec![case_with(vec![failing()], |case| case.name = "a ```\n<img> @all".into())]));
        assert!(text.contains("### ❌ ```` a ``` <img> @all ````\n\n````text\n"), "{text}");
    }

    #[test]
    fn a_large_run_fits_a_comment_and_says_what_is_left_out() {
        let text = render(&run(vec![case(vec![failing()]); 5000]));
        assert!(text.len() < 65_536 && text.contains("5000 failed") && text.contains("… and "), "{}", text.len());
    }
}
