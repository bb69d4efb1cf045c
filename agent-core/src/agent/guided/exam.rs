//! Cross-examination in pieces that a small model can answer.

use super::ask::{Asker, one_line};
use super::scene::{self, Fact};
use super::{PROMPTS, forms};
use crate::agent::budget::Budget;
use crate::agent::examiner;
use crate::agent::stop::Stop;
use crate::audit::{Paper, Question};
use crate::llm::{Model, Purpose};

/// One list of answers for each question; it ends early where there is no answer to trust.
pub(in crate::agent) async fn examine(
    model: &Model,
    budget: &mut Budget,
    task: &str,
    paper: &Paper,
) -> Result<Vec<Vec<bool>>, Stop> {
    let mut answers = Vec::new();
    for question in &paper.questions {
        let scenes: Option<Vec<Vec<Fact>>> = question.situations.iter().map(|s| scene::facts(paper, s)).collect();
        answers.push(match scenes {
            Some(scenes) => {
                one_by_one(&mut Asker { model, budget, purpose: Purpose::CrossExamine }, question, &scenes).await?
            }
            None => {
                let alone = Paper { steps: paper.steps.clone(), questions: vec![question.clone()] };
                examiner::examine(model, budget, task, &alone).await?.pop().unwrap_or_default()
            }
        });
    }
    Ok(answers)
}

async fn one_by_one(asker: &mut Asker<'_>, question: &Question, scenes: &[Vec<Fact>]) -> Result<Vec<bool>, Stop> {
    let options = ["yes", "no"].map(|key| PROMPTS.text(key, &[]));
    let mut answers = Vec::new();
    for (facts, situation) in scenes.iter().zip(&question.situations) {
        let told: Vec<String> = facts.iter().map(tell).collect();
        let text =
            PROMPTS.text("situation", &[("statement", &one_line(&question.statement)), ("facts", &told.join(", "))]);
        let meets = asker.one(&text, "met", &options).await?.map(|at| at == 0);
        answers.extend(meets);
        if meets != Some(situation.meets) {
            break;
        }
    }
    Ok(answers)
}

fn tell(fact: &Fact) -> String {
    match &fact.value {
        Some(value) => PROMPTS.text("fact", &[("name", &fact.name), ("value", &forms::shown(value))]),
        None => PROMPTS.text("absence", &[("name", &fact.name)]),
    }
}
