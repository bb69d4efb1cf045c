//! What `doctor` found.

use serde::Serialize;
use serde_json::{Value, json};

use super::{SAY, columns};
use crate::exit::Exit;
use crate::phrases::Lang;
use crate::secret::{Redact, Redactor};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Health {
    Ok,
    Warning,
    Problem,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Finding {
    /// `project`, `target`, `spec`, `envelope`, `safe`, `identity.NAME`, `logs.NAME`, `database.NAME` or `model`.
    pub subject: String,
    pub status: Health,
    pub message: String,
    pub fix: Option<String>,
}

impl Finding {
    pub(super) fn ok(subject: &str, message: String) -> Self {
        Self { subject: subject.to_owned(), status: Health::Ok, message, fix: None }
    }

    pub(super) fn warning(subject: &str, message: String, fix: String) -> Self {
        Self { status: Health::Warning, fix: Some(fix), ..Self::ok(subject, message) }
    }

    pub(super) fn problem(subject: &str, message: String, fix: String) -> Self {
        Self { status: Health::Problem, fix: Some(fix), ..Self::ok(subject, message) }
    }
}

pub(crate) struct Examination {
    pub(super) findings: Vec<Finding>,
}

/// Subjects and fixes are our own words and the names of tables, which stay readable for the account `admin`/`admin`.
impl Redact for Examination {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        for Finding { message, subject: _, status: _, fix: _ } in &mut self.findings {
            *message = redactor.redact_message(std::mem::take(message)).into_inner();
        }
    }
}

impl Examination {
    fn problems(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.status == Health::Problem)
    }

    pub(crate) fn exit(&self) -> Exit {
        self.problems()
            .next()
            .map_or(Exit::Success, |finding| if finding.subject == "project" { Exit::Usage } else { Exit::Error })
    }

    pub(crate) fn json(&self) -> Value {
        json!({"format": 1, "ok": self.exit() == Exit::Success, "findings": self.findings})
    }

    pub(crate) fn text(&self, lang: Lang) -> String {
        let mut rows = Vec::new();
        for finding in &self.findings {
            let status = match finding.status {
                Health::Ok => "ok",
                Health::Warning => "warning",
                Health::Problem => "problem",
            };
            let fix = finding.fix.as_ref().map(|fix| SAY.say(lang, "fix", &[("fix", fix)]));
            let mut heading = [SAY.say(lang, status, &[]), finding.subject.clone()];
            let message = lang.translate_error(&finding.message);
            for line in message.lines().chain(fix.as_deref()) {
                rows.push(std::mem::take(&mut heading).into_iter().chain([line.to_owned()]).collect());
            }
        }
        let ending = match self.problems().count() {
            0 => SAY.say(lang, "all_well", &[]),
            count => SAY.say(lang, "problems", &[("count", &count)]),
        };
        format!("{}\n{ending}", columns("", rows))
    }
}
