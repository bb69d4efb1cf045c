//! Why planning ended with some of the task untested.

use super::SAY;
use crate::llm::ModelError;
use crate::phrases::Lang;
use crate::text;

const LONGEST_QUOTE: usize = 300;

#[derive(Debug, Clone)]
pub(super) enum Stop {
    /// The task lacks this parameter.
    Missing(String),
    /// The model's question to the user.
    Question(String),
    /// The model's reason.
    Declined(String),
    /// The flag that would raise the budget.
    Budget(&'static str),
    /// The pattern, such as `a → b → a → b`.
    Loop(String),
    /// The model answers, but with nothing that can be used.
    Stalled,
    /// No model is there to take what the reader left. With the words that stopped the reader.
    NotUnderstood(Vec<String>),
    /// This clause names a refusal in words, where only the envelope's code could show it.
    NeedsCode(String),
    /// None of these models qualifies as a reviewer.
    TooWeak(String),
    /// The reviewer's findings.
    NotAccepted(String),
    /// The plan is sound, and leaves expectations untested.
    Incomplete,
    /// What was wrong with the reviewer's answer.
    NoReview(String),
    /// Under `--strict`, the reader did not reach the same plan.
    Strict,
    /// Why the author of the task may not have this plan run.
    Screened(String),
    Model(ModelError),
    Interrupted,
}

impl From<ModelError> for Stop {
    fn from(error: ModelError) -> Self {
        if matches!(error, ModelError::Interrupted) { Self::Interrupted } else { Self::Model(error) }
    }
}

impl Stop {
    /// Whether the model is bad at calling tools, as opposed to the task being at fault.
    pub(super) fn faults_tool_calling(&self) -> bool {
        matches!(self, Self::Loop(_) | Self::Stalled | Self::Model(ModelError::NoTools(_) | ModelError::ContextFull(_)))
    }

    /// Whether a larger model might get further.
    pub(super) fn faults_the_model(&self) -> bool {
        matches!(
            self,
            Self::Question(_)
                | Self::Declined(_)
                | Self::Loop(_)
                | Self::Stalled
                | Self::Budget("--max-rounds")
                | Self::NotAccepted(_)
                | Self::Incomplete
        )
    }

    pub(super) fn describe(&self, lang: Lang) -> String {
        let quote = |words: &str| text::shorten(&text::printable(words), LONGEST_QUOTE).replace('\n', " ");
        let (key, detail) = match self {
            Self::Missing(parameter) => ("missing", parameter.clone()),
            Self::Question(question) => ("question", quote(question)),
            Self::Declined(reason) => ("declined", quote(reason)),
            Self::Budget(flag) => ("budget", (*flag).to_owned()),
            Self::Loop(pattern) => ("loop", quote(pattern)),
            Self::Stalled => ("stalled", String::new()),
            Self::NotUnderstood(words) if words.is_empty() => ("not_understood", String::new()),
            Self::NotUnderstood(words) => {
                let words: Vec<String> = words.iter().map(|word| format!("`{word}`")).collect();
                ("not_understood", SAY.say(lang, "unread", &[("words", &quote(&words.join(", ")))]))
            }
            Self::NeedsCode(clause) => ("needs_code", quote(clause)),
            Self::TooWeak(models) => ("too_weak", models.clone()),
            Self::NotAccepted(findings) => ("not_accepted", quote(findings)),
            Self::Incomplete => ("incomplete", String::new()),
            Self::NoReview(problem) => ("no_review", quote(problem)),
            Self::Strict => ("strict", String::new()),
            Self::Screened(objection) => return objection.clone(),
            Self::Model(error) => return error.to_string(),
            Self::Interrupted => ("interrupted", String::new()),
        };
        SAY.say(lang, key, &[("detail", &detail)])
    }
}
