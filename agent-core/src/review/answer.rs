//! Asks a reviewer, and turns its answer into findings. An answer that does not add up confirms nothing.

use serde::Deserialize;
use serde_json::{Value, json};

use super::PROMPTS;
use super::request::{PartKind, ReviewRequest};
use crate::llm::{Conversation, Model, ModelError, Purpose, object_schema};
use crate::plan::describe;

const LONGEST_ANSWER: u32 = 3000;

/// With no findings, the plan is accepted.
#[derive(Debug, Clone, Default)]
pub(crate) struct Review {
    pub findings: Vec<Finding>,
    /// The words of the task that the reviewer took to ask for something.
    pub quotes: Vec<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Finding {
    /// The task's words, or a step or check of the plan.
    pub about: String,
    /// In the reviewer's words.
    pub problem: String,
    /// The plan leaves `about` untested, and is no worse than that.
    pub is_gap: bool,
    /// The steps and checks that it points at, as the reviewer knows them.
    pub(super) ids: Vec<String>,
}

#[derive(Deserialize)]
struct Answer {
    actions: Vec<Asked>,
    expectations: Vec<Asked>,
    wrong_checks: Vec<WrongCheck>,
    writes: Vec<Write>,
}

/// Something that the task asks for, with the steps or checks that give it.
#[derive(Deserialize)]
struct Asked {
    quote: String,
    #[serde(alias = "steps", alias = "checks")]
    ids: Vec<String>,
    problem: String,
}

#[derive(Deserialize)]
struct WrongCheck {
    check: String,
    problem: String,
}

#[derive(Deserialize)]
struct Write {
    step: String,
    reason: String,
    allowed: bool,
}

/// What the reviewer must put right in its answer.
enum Flaw {
    Layout(serde_json::Error),
    NothingListed,
    NotAQuote(String),
    NoSuchCheck(String),
    NoSuchStep(String),
    WriteLeftOut(String),
}

impl std::fmt::Display for Flaw {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&match self {
            Self::Layout(error) => error.to_string(),
            Self::NothingListed => PROMPTS.text("nothing_listed", &[]),
            Self::NotAQuote(quote) => PROMPTS.text("not_a_quote", &[("quote", quote)]),
            Self::NoSuchCheck(id) => PROMPTS.text("no_such_check", &[("id", id)]),
            Self::NoSuchStep(id) => PROMPTS.text("no_such_step", &[("id", id)]),
            Self::WriteLeftOut(id) => PROMPTS.text("write_left_out", &[("id", id)]),
        })
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.problem.is_empty() { f.write_str(&self.about) } else { write!(f, "{}: {}", self.about, self.problem) }
    }
}

impl Review {
    /// Whether the plan may run: it may leave something untested, but would not judge or write wrongly.
    pub(crate) fn is_sound(&self) -> bool {
        self.findings.iter().all(|finding| finding.is_gap)
    }
}

pub(super) fn system() -> String {
    PROMPTS.text("system", &[("language", &describe::language(true))])
}

pub(crate) async fn review(model: &Model, request: &ReviewRequest<'_>) -> Result<Review, ModelError> {
    let mut conversation = Conversation::new(&system(), Vec::new());
    conversation.limit_reply(LONGEST_ANSWER);
    conversation.user(&request.text());
    let first = model.ask_json(Purpose::Review, &mut conversation, &schema()).await?;
    let problem = match weigh(&first, request) {
        Ok(review) => return Ok(review),
        Err(problem) => problem,
    };
    conversation.user(&PROMPTS.text("again", &[("problem", &problem)]));
    weigh(&model.ask_json(Purpose::Review, &mut conversation, &schema()).await?, request)
        .map_err(|problem| ModelError::Unusable(format!("the review by {} does not add up: {problem}", model.name())))
}

fn schema() -> Value {
    let text = json!({"type": "string"});
    let ids = json!({"type": "array", "items": text});
    let list = |properties: Value| json!({"type": "array", "items": object_schema(properties)});
    object_schema(json!({
        "actions": list(json!({"quote": text, "steps": ids, "problem": text})),
        "expectations": list(json!({"quote": text, "checks": ids, "problem": text})),
        "wrong_checks": list(json!({"check": text, "problem": text})),
        "writes": list(json!({"step": text, "reason": text, "allowed": {"type": "boolean"}})),
    }))
}

fn weigh(answer: &Value, request: &ReviewRequest<'_>) -> Result<Review, Flaw> {
    let answer = Answer::deserialize(answer).map_err(Flaw::Layout)?;
    adds_up(&answer, request)?;
    let mut review = Review::default();
    let finding = |about: String, problem: &str, ids: &[String]| Finding {
        about,
        problem: with_names(problem.trim(), request),
        is_gap: false,
        ids: ids.to_vec(),
    };
    let listed = answer.actions.iter().map(|one| (one, false)).chain(answer.expectations.iter().map(|one| (one, true)));
    for (Asked { quote, ids, problem }, is_expectation) in listed {
        let words = request.task.quote(quote).ok_or_else(|| Flaw::NotAQuote(quote.clone()))?;
        // "Do not delete it" is an action that takes no step, but no expectation holds without a check.
        let is_gap = is_expectation && ids.is_empty();
        if is_gap || !problem.trim().is_empty() {
            review.findings.push(Finding { is_gap, ..finding(words.clone(), problem, ids) });
        }
        review.quotes.push(words);
    }
    let wrong = answer.wrong_checks.iter().map(|wrong| (&wrong.check, &wrong.problem));
    let unasked = answer.writes.iter().filter(|write| !write.allowed).map(|write| (&write.step, &write.reason));
    for (id, problem) in wrong.chain(unasked) {
        review.findings.push(finding(with_names(id, request), problem, std::slice::from_ref(id)));
    }
    // With no expectation in the task, checks of the planner's own invention would earn a pass.
    if answer.expectations.is_empty() {
        let idle = request.parts.iter().filter(|part| part.kind == PartKind::Check);
        review.findings.extend(idle.map(|part| finding(part.name.clone(), &PROMPTS.text("not_asked", &[]), &[])));
    }
    Ok(review)
}

fn adds_up(answer: &Answer, request: &ReviewRequest<'_>) -> Result<(), Flaw> {
    if answer.actions.is_empty() && answer.expectations.is_empty() {
        return Err(Flaw::NothingListed);
    }
    let checks =
        answer.expectations.iter().flat_map(|one| &one.ids).chain(answer.wrong_checks.iter().map(|one| &one.check));
    let steps = answer.actions.iter().flat_map(|one| &one.ids).chain(answer.writes.iter().map(|write| &write.step));
    let is_check =
        |id: &str| request.part(id).is_some_and(|part| matches!(part.kind, PartKind::Check | PartKind::Condition));
    if let Some(id) = checks.into_iter().find(|id| !is_check(id)) {
        return Err(Flaw::NoSuchCheck(id.clone()));
    }
    if let Some(id) = steps.into_iter().find(|id| request.part(id).is_none()) {
        return Err(Flaw::NoSuchStep(id.clone()));
    }
    let mut writes = request.parts.iter().filter(|part| part.kind == PartKind::Write);
    match writes.find(|part| answer.writes.iter().all(|write| write.step != part.id)) {
        Some(part) => Err(Flaw::WriteLeftOut(part.id.clone())),
        None => Ok(()),
    }
}

/// `text` with the reviewer's `s2` and `c5` replaced by what they stand for.
fn with_names(text: &str, request: &ReviewRequest<'_>) -> String {
    let is_inside = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let named = text.split_inclusive(|c: char| !is_inside(c)).map(|piece| {
        let word = piece.trim_end_matches(|c: char| !is_inside(c));
        request.part(word).map_or_else(|| piece.to_owned(), |part| piece.replacen(word, &part.name, 1))
    });
    named.collect()
}
