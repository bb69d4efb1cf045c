//! What a rule concludes, before it is put into the user's language.

use std::fmt::Display;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::failure::Failure;
use crate::outcome::{Category, Diagnosis, Evidence};
use crate::phrases::{Lang, Phrases};
use crate::text::{printable, shorten};
use crate::tools::signals::SignalMatch;

pub(super) static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/diagnosis.toml"));

const RECORD_LIMIT: usize = 300;

pub(super) struct Finding {
    pub category: Category,
    /// The key of its phrase.
    rule: String,
    value: Option<(&'static str, String)>,
    /// The line of a log or a response that shows the cause. It is quoted after the phrase.
    line: Option<String>,
    /// What tells two failures under one rule apart.
    subject: String,
    pub evidence: Vec<Evidence>,
}

impl Finding {
    pub(super) fn new(category: Category, rule: impl Into<String>) -> Self {
        Self { category, rule: rule.into(), value: None, line: None, subject: String::new(), evidence: Vec::new() }
    }

    pub(super) fn of(signal: &SignalMatch) -> Self {
        Self::new(signal.category, format!("signal_{}", signal.name)).quoting(&signal.line)
    }

    /// Fills the phrase's `{name}`.
    pub(super) fn with(self, name: &'static str, value: impl Display) -> Self {
        Self { value: Some((name, value.to_string())), ..self }
    }

    pub(super) fn quoting(self, line: &str) -> Self {
        Self { line: Some(line.to_owned()), ..self }.about(without_ids(line))
    }

    pub(super) fn about(mut self, subject: impl Display) -> Self {
        self.subject = format!("{}\n{subject}", self.subject);
        self
    }

    /// Failures of different operations then have different causes.
    pub(super) fn at(self, failure: &Failure<'_>) -> Self {
        self.about(failure.step().map(|step| without_ids(&step.tool)).unwrap_or_default())
    }

    /// `text` is from the record of the run, and so already redacted.
    pub(super) fn citing(mut self, source: &str, text: &str) -> Self {
        let text = shorten(&printable(text), RECORD_LIMIT).into_owned();
        self.evidence.push(Evidence { source: source.to_owned(), line: None, text });
        self
    }

    pub(super) fn citing_response(self, failure: &Failure<'_>) -> Self {
        let status = failure.step().and_then(|step| step.http_status).map(|status| status.to_string());
        let parts: Vec<String> = status.into_iter().chain(failure.body().map(body_text)).collect();
        self.citing("response", &parts.join(" "))
    }

    pub(super) fn into_diagnosis(self, lang: Lang) -> Diagnosis {
        let values: Vec<(&str, &dyn Display)> = self.value.iter().map(|(name, value)| (*name, value as _)).collect();
        let what = SAY.say(lang, &self.rule, &values);
        let summary = match &self.line {
            Some(line) => SAY.say(lang, "quoting", &[("what", &what), ("line", line)]),
            None => what,
        };
        let digest = Sha256::digest(format!("{:?}{}", self.value, self.subject));
        let cause = digest.iter().take(6).fold(format!("{}-", self.rule), |cause, byte| cause + &format!("{byte:02x}"));
        Diagnosis { category: self.category, summary, evidence: self.evidence, cause, ..Diagnosis::default() }
    }
}

pub(super) fn body_text(body: &Value) -> String {
    body.as_str().map_or_else(|| body.to_string(), String::from)
}

/// Without the words that hold a digit: ids and times differ between failures with one cause.
pub(super) fn without_ids(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '-');
    let kept = |word: &str| if word.is_ascii() { None } else { Some(word.replace(|c: char| c.is_ascii(), "")) };
    let words = words
        .filter_map(|word| if word.contains(|c: char| c.is_ascii_digit()) { kept(word) } else { Some(word.into()) });
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_differ_only_in_ids_and_times_have_one_cause() {
        let cause = |line| Finding::new(Category::Code, "logged_error").quoting(line).into_diagnosis(Lang::En).cause;
        assert_eq!(cause("10:00:01 [ab12-cafe] order A17 broke"), cause("10:00:02 [ff03-0001] order B2 broke"));
        assert_eq!(cause("订单17不存在"), cause("订单2不存在"));
        assert_ne!(cause("订单17不存在"), cause("订单17已取消"));
    }
}
