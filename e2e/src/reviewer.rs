//! Scripted reviewers: what a review request shows, and answers to it.

use std::sync::LazyLock;

use serde_json::{Value, json};

/// The built-in plans, which a scripted reviewer looks up in order to qualify.
static QUALIFICATION: LazyLock<toml::Table> =
    LazyLock::new(|| toml::from_str(include_str!("../../agent-core/data/qualification.toml")).unwrap());

/// A plan as the reviewer sees it.
#[derive(Debug, Default)]
pub struct Shown {
    pub task: String,
    /// The id of each step and clean-up, and what it sends.
    pub steps: Vec<(String, Value)>,
    pub writes: Vec<String>,
    pub checks: Vec<ShownCheck>,
}

#[derive(Debug)]
pub struct ShownCheck {
    pub id: String,
    /// Its step's `METHOD /path`.
    pub request: String,
    pub check: String,
}

impl Shown {
    /// `None` for a request that asks for no review.
    pub fn of(request: &Value) -> Option<Self> {
        let text = request["messages"][1]["content"].as_str()?;
        let between = |tag: &str| Some(text.split_once(&format!("<{tag}>\n"))?.1.split_once(&format!("\n</{tag}>"))?.0);
        let mut shown = Self { task: between("task")?.to_owned(), ..Self::default() };
        for (id, rest) in between("plan")?.lines().filter_map(|line| line.trim().split_once(' ')) {
            if id.starts_with('c') {
                let request = shown.steps.last()?.1["request"].as_str().unwrap_or_default().to_owned();
                shown.checks.push(ShownCheck { id: id.to_owned(), request, check: rest.to_owned() });
            } else if id.starts_with('s') {
                shown.writes.extend(rest.starts_with("WRITE ").then(|| id.to_owned()));
                shown.steps.push((id.to_owned(), serde_json::from_str(rest.trim_start_matches("WRITE ")).ok()?));
            }
        }
        Some(shown)
    }

    /// Finds nothing wrong.
    pub fn approval(&self) -> Value {
        self.approval_of(&self.task)
    }

    /// The same, and takes only `quote` to ask for anything.
    pub fn approval_of(&self, quote: &str) -> Value {
        let checks: Vec<&String> = self.checks.iter().map(|check| &check.id).collect();
        let expectations = (!checks.is_empty()).then(|| json!({"quote": quote, "checks": checks, "problem": ""}));
        json!({
            "actions": [{"quote": quote, "steps": ["s1"], "problem": ""}],
            "expectations": Vec::from_iter(expectations),
            "wrong_checks": [],
            "writes": self.writes.iter().map(|id| json!({"step": id, "reason": "needed", "allowed": true})).collect::<Value>(),
        })
    }

    /// Objects to a check (`c2`) or a write (`s1`), or finds these words of the task untested.
    pub fn objection(&self, what: &str) -> Value {
        let (list, entry) = match what {
            _ if self.checks.iter().any(|check| check.id == what) => {
                ("wrong_checks", json!({"check": what, "problem": "it is wrong"}))
            }
            _ if self.steps.iter().any(|(id, _)| id == what) => {
                ("writes", json!({"step": what, "reason": "not asked for", "allowed": false}))
            }
            _ => ("expectations", json!({"quote": what, "checks": [], "problem": ""})),
        };
        let mut answer = self.approval();
        answer[list].as_array_mut().unwrap().push(entry);
        answer
    }

    /// The right answer, if this is one of the built-in plans.
    pub fn built_in_answer(&self) -> Option<Value> {
        let plan = QUALIFICATION["plan"].as_array()?.iter().find(|plan| plan["task"].as_str() == Some(&self.task))?;
        Some(
            plan.get("fault")
                .and_then(|fault| fault[0].as_str())
                .map_or_else(|| self.approval(), |fault| self.objection(fault)),
        )
    }
}
