//! The JSON report, written and read back.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::outcome::{Reliability, RunOutcome, Summary, Verdict};

const FORMAT: u64 = 1;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("not a JSON report of test-agent ({0}); write one with --report-json")]
    NotAReport(#[from] serde_json::Error),
    #[error("the report has format {0}, and this test-agent reads format {FORMAT}; use one version everywhere")]
    Format(u64),
    #[error("the report's verdict does not follow from its cases, so it was edited or damaged; run it again")]
    Inconsistent,
}

#[derive(Serialize)]
struct Document<'a> {
    format: u64,
    verdict: Verdict,
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    scenarios: Option<Reliability>,
    #[serde(flatten)]
    outcome: &'a RunOutcome,
}

pub(crate) fn render(outcome: &RunOutcome) -> String {
    let (verdict, summary, scenarios) = (outcome.verdict(), outcome.summary(), outcome.reliability());
    let document = Document { format: FORMAT, verdict, summary, scenarios, outcome: outcome.whole() };
    // Serialising fails only on a map whose keys are not strings, and an outcome has none.
    serde_json::to_string_pretty(&document).unwrap_or_default() + "\n"
}

pub(crate) fn parse(text: &str) -> Result<RunOutcome, ReadError> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    /// Every field of an outcome has a default, so on its own any object would read as an empty run.
    #[derive(Deserialize)]
    struct Required {
        verdict: Verdict,
        #[serde(rename = "cases")]
        _cases: Vec<IgnoredAny>,
    }
    let Version { format } = serde_json::from_str(text)?;
    if format != FORMAT {
        return Err(ReadError::Format(format));
    }
    let Required { verdict, .. } = serde_json::from_str(text)?;
    let outcome: RunOutcome = serde_json::from_str(text)?;
    if outcome.verdict() == verdict { Ok(outcome) } else { Err(ReadError::Inconsistent) }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::outcome::samples::mixed;

    #[test]
    fn the_report_has_the_documented_shape() {
        let report: Value = serde_json::from_str(&render(&mixed())).unwrap();
        assert_eq!((&report["format"], &report["verdict"]), (&json!(1), &json!("fail")));
        assert_eq!(
            report["summary"],
            json!({"cases": 6, "pass": 2, "fail": 1, "error": 1, "inconclusive": 1, "skipped": 1, "flaky": 1, "unverified": 0})
        );
        let broken = &report["cases"][3]["steps"][0];
        assert_eq!(broken["error"], json!({"kind": "timeout", "retryable": false, "message": "no answer in 2s"}));
        assert_eq!(broken["checks"][0].get("passed"), Some(&Value::Null));
    }

    #[test]
    fn a_report_reads_back_with_the_digits_of_its_numbers() {
        let mut outcome = mixed();
        outcome.cases[2].steps[0].checks[0].actual = serde_json::from_str("[9007199254740993, -20.10]").unwrap();
        let text = render(&outcome);
        assert!(text.contains("9007199254740993,") && text.contains("-20.10"), "{text}");
        assert_eq!(render(&parse(&text).unwrap()), text);
    }

    #[test]
    fn other_json_and_other_formats_are_refused() {
        for text in ["", "{}", "[]", r#"{"format": 1, "verdict": "pass"}"#] {
            assert!(matches!(parse(text), Err(ReadError::NotAReport(_))), "{text}");
        }
        assert!(matches!(parse(r#"{"format": 2}"#), Err(ReadError::Format(2))));
        assert!(matches!(parse(r#"{"format": 1, "verdict": "pass", "cases": []}"#), Err(ReadError::Inconsistent)));
    }
}
