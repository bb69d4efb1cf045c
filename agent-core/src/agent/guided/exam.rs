//! Cross-examination in a form that a small model can answer. Asked about situations one by one, it says yes to
//! nearly all; so it gets one plain question about each field, and its answer is applied to every situation. The
//! questions are made from the statement and the situations alone, never from the check or the expected answers.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use indexmap::IndexMap;
use serde_json::Value;

use super::ask::{Asker, one_line};
use super::menu::STATUS;
use super::{PROMPTS, scene};
use crate::agent::budget::Budget;
use crate::agent::stop::Stop;
use crate::audit::{Paper, Question};
use crate::llm::{Model, Purpose};
use crate::{json, template};

/// The prompt for each answer about a number, and the sides of the number that it accepts.
const SIDES: [(&str, &[Ordering]); 6] = [
    ("at_most", &[Less, Equal]),
    ("at_least", &[Equal, Greater]),
    ("exactly", &[Equal]),
    ("less_than", &[Less]),
    ("more_than", &[Greater]),
    ("anything_but", &[Less, Greater]),
];

/// One list of answers for each question; empty where there is no answer to trust.
pub(in crate::agent) async fn examine(
    model: &Model,
    budget: &mut Budget,
    paper: &Paper,
) -> Result<Vec<Vec<bool>>, Stop> {
    let mut asker = Asker { model, budget, purpose: Purpose::CrossExamine };
    let mut answers = Vec::new();
    for question in &paper.questions {
        answers.push(answer(&mut asker, question).await?);
    }
    Ok(answers)
}

async fn answer(asker: &mut Asker<'_>, question: &Question) -> Result<Vec<bool>, Stop> {
    let Some(scenes) = question.situations.iter().map(scene::facts).collect::<Option<Vec<_>>>() else {
        return Ok(Vec::new());
    };
    let mut fields: IndexMap<&str, Vec<&Value>> = IndexMap::new();
    for (name, value) in scenes.iter().flatten() {
        let values = fields.entry(name).or_default();
        values.extend((!values.contains(value)).then_some(value));
    }
    let statement = one_line(&question.statement);
    let mut accepted: Vec<(&str, &Value)> = Vec::new();
    for (name, values) in fields {
        let values = if name != STATUS && values.iter().all(|value| value.is_number()) {
            numbers(asker, &statement, name, values).await?
        } else {
            words(asker, &statement, name, values).await?
        };
        if values.is_empty() {
            return Ok(Vec::new());
        }
        accepted.extend(values.into_iter().map(|value| (name, value)));
    }
    Ok(scenes.iter().map(|facts| facts.iter().all(|fact| accepted.contains(fact))).collect())
}

/// Those of a number and its two neighbours that the model accepts.
async fn numbers<'a>(
    asker: &mut Asker<'_>,
    statement: &str,
    name: &str,
    mut values: Vec<&'a Value>,
) -> Result<Vec<&'a Value>, Stop> {
    values.sort_by_key(|value| value.as_number().and_then(json::decimal));
    let [below, limit, above] = values[..] else { return Ok(Vec::new()) };
    let options = SIDES.map(|(key, _)| PROMPTS.text(key, &[("value", limit)]));
    let question = PROMPTS.text("which_side", &[("statement", &statement), ("name", &name)]);
    let sides =
        asker.one(&question, "answer", &options).await?.and_then(|at| SIDES.get(at)).map_or(&[][..], |side| side.1);
    let placed = [(Less, below), (Equal, limit), (Greater, above)];
    Ok(placed.into_iter().filter(|(side, _)| sides.contains(side)).map(|(_, value)| value).collect())
}

/// The value that the statement mentions if the model says that it is wanted, and otherwise all the others.
async fn words<'a>(
    asker: &mut Asker<'_>,
    statement: &str,
    name: &str,
    mut values: Vec<&'a Value>,
) -> Result<Vec<&'a Value>, Stop> {
    let text = |value: &Value| one_line(&template::as_text(value.clone()));
    values.sort_by_key(|value| text(value));
    let texts: Vec<String> = values.iter().map(|value| text(value)).collect();
    let spelt: Vec<usize> = (0..).zip(&texts).filter(|(_, text)| statement.contains(*text)).map(|(at, _)| at).collect();
    let mentioned = match spelt[..] {
        [only] => Some(only),
        _ => {
            let question = PROMPTS.text("which_value", &[("statement", &statement), ("name", &name)]);
            asker.one(&question, "answer", &texts).await?
        }
    };
    let Some(mentioned) = mentioned.and_then(|at| values.get(at).copied()) else { return Ok(Vec::new()) };
    let question =
        PROMPTS.text("is_wanted", &[("statement", &statement), ("name", &name), ("value", &text(mentioned))]);
    let said = asker.one(&question, "answer", &["yes", "no"].map(|key| PROMPTS.text(key, &[]))).await?;
    values.retain(|value| said.is_some_and(|said| (said == 0) == (*value == mentioned)));
    Ok(values)
}
