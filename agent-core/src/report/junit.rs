//! JUnit XML. Dashboards know no INCONCLUSIVE, so it is an `<error>`: what was not tested must not show green.

use super::terminal::render_case;
use super::words::{self, Words};
use super::xml::Xml;
use crate::outcome::{CaseOutcome, RunOutcome, Verdict};

const NAME: &str = "test-agent";

pub(crate) fn render(run: &RunOutcome) -> String {
    let words = Words(run.lang);
    let summary = run.summary();
    // A gap in the run belongs to no case, so it gets a test of its own.
    let gaps = words.gaps(run).join("; ");
    let extra = usize::from(!gaps.is_empty());
    let (tests, errors) = (summary.cases + extra, summary.error + summary.inconclusive + extra);
    let time = seconds(run.duration_ms);
    let counts: [&dyn std::fmt::Display; 6] = [&NAME, &tests, &summary.fail, &errors, &summary.skipped, &time];

    let mut xml = Xml::default();
    xml.literal("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml.put(r#"<testsuites name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{}">"#, &counts);
    xml.put(
        "\n  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"{}\"",
        &counts,
    );
    if !run.started.is_empty() {
        xml.put(r#" timestamp="{}""#, &[&run.started]);
    }
    xml.literal(">\n");
    for case in run.each_case() {
        test_case(&mut xml, &case, words);
    }
    if !gaps.is_empty() {
        xml.put("    <testcase name=\"{}\" classname=\"{}\" time=\"0\">\n", &[&words.get("whole_run"), &NAME]);
        xml.put("      <error type=\"inconclusive\" message=\"{}\"/>\n    </testcase>\n", &[&gaps]);
    }
    if !run.warnings.is_empty() {
        xml.put("    <system-err>{}</system-err>\n", &[&run.warnings.join("\n")]);
    }
    xml.literal("  </testsuite>\n</testsuites>\n");
    xml.finish()
}

fn test_case(xml: &mut Xml, case: &CaseOutcome, words: Words) {
    let class = class_name(case);
    xml.put(
        r#"    <testcase name="{}" classname="{}" time="{}""#,
        &[&words::title(case), &class, &seconds(case.duration_ms)],
    );
    if let Some(file) = &case.file {
        xml.put(r#" file="{}" line="{}""#, &[file, &words::failing_line(case).unwrap_or(1)]);
    }
    if case.verdict == Verdict::Pass && !case.flaky {
        return xml.literal("/>\n");
    }
    let (kind, detail) = (words::label(case).to_lowercase(), render_case(case, words));
    match case.verdict {
        Verdict::Pass => xml.put(">\n      <system-out>{}</system-out>", &[&detail]),
        Verdict::Skipped => xml.put(">\n      <skipped message=\"{}\"/>", &[&case.reason]),
        Verdict::Fail => {
            xml.put(">\n      <failure type=\"{}\" message=\"{}\">{}</failure>", &[&kind, &case.reason, &detail])
        }
        Verdict::Error | Verdict::Inconclusive => {
            xml.put(">\n      <error type=\"{}\" message=\"{}\">{}</error>", &[&kind, &case.reason, &detail]);
        }
    }
    xml.literal("\n    </testcase>\n");
}

/// `cases.orders.pay` for `cases/orders/pay.yaml`. Dashboards take what follows the last dot for the class, and the rest
/// for its package.
pub(super) fn class_name(case: &CaseOutcome) -> String {
    let Some(file) = &case.file else { return NAME.to_owned() };
    let stem =
        file.rsplit_once('.').filter(|(_, end)| !end.contains(['/', '\\'])).map_or(file.as_str(), |(stem, _)| stem);
    let parts = stem.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..") && !part.ends_with(':'));
    parts.map(|part| part.replace('.', "_")).collect::<Vec<_>>().join(".")
}

fn seconds(milliseconds: u64) -> String {
    format!("{}.{:03}", milliseconds / 1000, milliseconds % 1000)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::samples::*;

    #[test]
    fn a_run_that_cannot_pass_has_an_error_even_when_no_case_has() {
        let good = run(vec![case(vec![passing()])]);
        assert!(!render(&good).contains("<error"));
        let skipped = run(vec![case_with(vec![], |case| case.skipped = Some("later".into()))]);
        for run in [
            skipped,
            RunOutcome { interrupted: true, ..good.clone() },
            RunOutcome { incomplete: vec!["x".into()], ..good },
        ] {
            let xml = render(&run);
            assert!(xml.contains(r#"tests="2" failures="0" errors="1""#) && xml.contains("<error"), "{xml}");
        }
    }

    #[test]
    fn characters_that_xml_forbids_are_left_out() {
        let xml = render(&run(vec![case_with(vec![failing()], |case| case.name = "a\0\x08\u{ffff}]]><b \"".into())]));
        assert!(xml.contains("name=\"a") && xml.contains("\u{fffd}]]&gt;&lt;b &quot;\""), "{xml}");
        assert!(!xml.contains(['\0', '\x08', '\u{ffff}']));
    }
}
