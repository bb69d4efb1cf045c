//! Where the task and the spec disagree. The task is what is tested; the report says so.

use serde_json::Value;

use super::draft::{Draft, Entry, Stage};
use super::parts;
use crate::check::{Comparison, Expr, Subject, Test};
use crate::json;
use crate::phrases::{Lang, Phrases};

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/audit.toml"));

impl Draft {
    pub(crate) fn disagreements(&self, lang: Lang) -> Vec<String> {
        let placed = self.checks.iter().filter(|entry| entry.stage == Stage::Placed);
        placed.filter_map(|entry| self.disagreement(entry, lang)).collect()
    }

    fn disagreement(&self, entry: &Entry, lang: Lang) -> Option<String> {
        let operation = self.operation(&self.steps.get(entry.step)?.step)?;
        let (Expr::Subject(subject), Test::Compare(Comparison::Eq, Expr::Literal(expected))) =
            (&entry.check.left, &entry.check.test)
        else {
            return None;
        };
        let listed: Vec<String> = match subject {
            Subject::HttpStatus => {
                let code = expected.to_string();
                let class = code.get(..1)?;
                // Specs seldom list every refusal, so only another status of the same class is a disagreement.
                let statuses = operation.responses.iter().map(|response| response.status.to_uppercase());
                let alike: Vec<String> = statuses.filter(|status| class == "2" && status.starts_with(class)).collect();
                if alike.iter().any(|status| *status == code || status.ends_with("XX")) { Vec::new() } else { alike }
            }
            Subject::Path(path) => {
                let values: Vec<Value> = self.field(entry.step, path)?.values;
                let is_listed = expected.is_null() || values.iter().any(|value| json::same(value, expected));
                values.iter().filter(|_| !is_listed).map(parts::scalar_text).collect()
            }
            _ => Vec::new(),
        };
        let values: [(&str, &dyn std::fmt::Display); 3] =
            [("check", &entry.check), ("operation", &operation.id), ("listed", &listed.join(", "))];
        (!listed.is_empty()).then(|| SAY.say(lang, "disagreement", &values))
    }
}
