//! Annotations for GitHub Actions, on the lines that failed.

use std::path::Path;

use super::causes;
use super::words::{self, Words};
use crate::outcome::{CaseOutcome, RunOutcome};
use crate::text::printable;

/// GitHub shows so many errors for a step, and as many warnings, and drops the rest without a word.
const LIMIT: usize = 10;

pub(crate) fn annotations(run: &RunOutcome, workspace: &Path) -> String {
    let words = Words(run.lang);
    let causes = causes::of(run);
    // Every cause gets a place before any gets a second.
    let firsts = causes.iter().flat_map(|cause| cause.cases.iter().take(1));
    let problems = firsts.chain(causes.iter().flat_map(|cause| cause.cases.iter().skip(1)));
    let flaky = run.cases.iter().filter(|case| case.flaky && !words::is_problem(case));

    let gaps = Some(words.gaps(run).join("\n")).filter(|gaps| !gaps.is_empty());
    let mut text: String =
        gaps.iter().map(|gaps| command("error", &[("title", words.get("incomplete"))], gaps)).collect();
    let warnings = Some(run.warnings.join("\n")).filter(|warnings| !warnings.is_empty());
    text.extend(warnings.iter().map(|warnings| command("warning", &[("title", words.get("warning"))], warnings)));
    let shown: Vec<_> =
        problems.copied().take(LIMIT - gaps.iter().len()).chain(flaky.take(LIMIT - warnings.iter().len())).collect();
    text.extend(shown.iter().map(|case| annotation(case, workspace, words)));
    let left_out = run.cases.iter().filter(|case| words::is_problem(case) || case.flaky).count() - shown.len();
    if left_out > 0 {
        text += &command("notice", &[("title", words.get("page_title"))], &words.number("not_annotated", left_out));
    }
    text
}

fn annotation(case: &CaseOutcome, workspace: &Path, words: Words) -> String {
    let mut properties = Vec::new();
    if let Some(file) = &case.file {
        properties.push(("file", in_workspace(file, workspace)));
        properties.extend(words::failing_line(case).map(|line| ("line", line.to_string())));
    }
    properties.push(("title", format!("{} {}", words::label(case), words::title(case))));
    if !words::is_problem(case) {
        return command("warning", &properties, &words.get("flaky"));
    }
    let note = words::culprit(case).and_then(|step| step.failed_checks().next()?.note.clone());
    let diagnosis = case.diagnosis.as_ref().map(|found| words.labelled(&words.diagnosis_label(found), &found.summary));
    let lines: Vec<_> = [Some(case.reason.clone()), note, diagnosis].into_iter().flatten().collect();
    command("error", &properties, &lines.join("\n"))
}

/// GitHub wants a path from the repository's root, wherever the step ran.
fn in_workspace(file: &str, workspace: &Path) -> String {
    let inside =
        || Some(Path::new(file).canonicalize().ok()?.strip_prefix(workspace.canonicalize().ok()?).ok()?.to_owned());
    inside().map_or_else(|| file.to_owned(), |path| crate::text::portable(&path))
}

fn command(level: &str, properties: &[(&str, String)], message: &str) -> String {
    let data = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A");
    let property =
        |(name, value): &(&str, String)| format!("{name}={}", data(value).replace(':', "%3A").replace(',', "%2C"));
    format!("::{level} {}::{}\n", properties.iter().map(property).collect::<Vec<_>>().join(","), data(message))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::samples::*;

    #[test]
    fn a_failure_is_marked_on_the_line_of_its_check_and_cannot_start_a_command() {
        let mut run = mixed();
        run.cases[2].name = "a, b::c".into();
        run.cases[2].reason = "100%\n::stop-commands::x".into();
        let text = annotations(&run, Path::new("."));
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(
            lines[1],
            "::error file=cases/wrong.yaml,line=5,title=FAIL a%2C b%3A%3Ac::100%25%0A::stop-commands::x"
        );
        assert_eq!(lines[3..], ["::warning file=cases/shaky.yaml,line=1,title=PASS shaky::flaky"]);
    }
}
