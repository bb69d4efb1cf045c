//! Puts the audit's paper to a fresh conversation.

use serde_json::{Map, Value, json};

use super::budget::Budget;
use super::stop::Stop;
use crate::audit::{Paper, Question, Situation};
use crate::llm::{Conversation, Model, ModelError, Purpose};
use crate::prompts::Prompts;

static PROMPTS: Prompts = Prompts::new(include_str!("../../data/prompts/examiner.toml"));

/// One list of answers for each question; empty where there is no answer to trust.
pub(super) async fn examine(
    model: &Model,
    budget: &mut Budget,
    task: &str,
    paper: &Paper,
) -> Result<Vec<Vec<bool>>, Stop> {
    // Steps alone and remarks make for few situations, which a guess would get right too often.
    let controls = if paper.questions.iter().all(|question| question.on_checks) { Vec::new() } else { controls(paper) };
    let questions: Vec<&Question> = paper.questions.iter().chain(&controls).collect();
    let labelled = |(number, question): (usize, &&Question)| -> Vec<String> {
        ('a'..='z').take(question.situations.len()).map(|letter| format!("{}{letter}", number + 1)).collect()
    };
    let labels: Vec<Vec<String>> = questions.iter().enumerate().map(labelled).collect();

    let mut conversation = Conversation::new(&PROMPTS.text("system", &[]), Vec::new());
    conversation.user(&sheet(task, paper, &questions, &labels));
    let properties: Map<String, Value> =
        labels.iter().flatten().map(|label| (label.clone(), json!({"type": "boolean"}))).collect();
    let required: Vec<&String> = labels.iter().flatten().collect();
    let schema =
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    let reply = match budget.afford(model, model.ask_json(Purpose::CrossExamine, &mut conversation, &schema)).await {
        Err(Stop::Model(ModelError::Unusable(_))) => return Ok(Vec::new()),
        reply => reply?,
    };

    let read = |labels: &Vec<String>| labels.iter().map_while(|label| reply.get(label)?.as_bool()).collect();
    let mut answers: Vec<Vec<bool>> = labels.iter().map(read).collect();
    let on_controls = answers.split_off(paper.questions.len());
    let is_careful = controls
        .iter()
        .zip(&on_controls)
        .all(|(control, given)| control.situations.iter().map(|s| s.meets).eq(given.iter().copied()));
    for (question, given) in paper.questions.iter().zip(&mut answers) {
        if !is_careful && !question.on_checks {
            given.clear();
        }
    }
    Ok(answers)
}

fn sheet(task: &str, paper: &Paper, questions: &[&Question], labels: &[Vec<String>]) -> String {
    let steps: Vec<String> = paper.steps.iter().map(|(name, sent)| format!("{name}: {sent}")).collect();
    let mut parts =
        vec![PROMPTS.text("task", &[("task", &task)]), PROMPTS.text("steps", &[("steps", &steps.join("\n"))])];
    for (number, (question, labels)) in questions.iter().zip(labels).enumerate() {
        let lines: Vec<String> =
            labels.iter().zip(&question.situations).map(|(label, s)| format!("{label}: {}", s.shown)).collect();
        let statement = Value::from(question.statement.as_str());
        parts.push(PROMPTS.text(
            "question",
            &[("number", &(number + 1)), ("statement", &statement), ("situations", &lines.join("\n"))],
        ));
    }
    parts.join("\n\n")
}

/// Questions whose answers are known.
fn controls(paper: &Paper) -> Vec<Question> {
    let first: Vec<&String> = paper.steps.iter().take(1).map(|(name, _)| name).collect();
    let control = |key: &str, carried_out: &[&String], meets: bool| Question {
        clause: usize::MAX,
        statement: PROMPTS.text(key, &[]),
        on_checks: false,
        situations: vec![Situation { shown: json!({ "carried_out": carried_out }), meets }],
    };
    vec![
        control("control_outcome", &first, false),
        control("control_remark", &[], true),
        control("control_action", &first, false),
    ]
}
