//! Idioms whose meaning is known, to tell a model that reads them from one that guesses.

use serde::Deserialize;
use serde_json::{Map, json};

use super::PROMPTS;
use super::ask::Asker;
use super::forms::SIGNS;
use crate::agent::stop::Stop;

/// In batches, the first of them short: the models that fail are also the slow ones.
const BATCHES: &str = include_str!("../../../data/prompts/guided-controls.json");

#[derive(Deserialize)]
struct Control {
    statement: String,
    subject: String,
    value: String,
    sign: String,
}

impl Control {
    fn check(&self, sign: &str) -> String {
        format!("{} {sign} {}", self.subject, self.value)
    }
}

pub(super) async fn are_passed(asker: &mut Asker<'_>) -> Result<bool, Stop> {
    let Ok(batches) = serde_json::from_str::<Vec<Vec<Control>>>(BATCHES) else { return Ok(false) };
    for batch in &batches {
        let (mut lines, mut answers) = (Vec::new(), Map::new());
        for (number, control) in (1..).zip(batch) {
            lines.push(PROMPTS.text("control", &[("number", &number), ("statement", &control.statement)]));
            answers
                .insert(number.to_string(), json!({"type": "string", "enum": SIGNS.map(|sign| control.check(sign))}));
        }
        lines.push(PROMPTS.text("controls", &[]));
        let reply = asker.ask(&lines.join("\n"), answers).await?;
        let is_right = |(number, control): (u32, &Control)| {
            reply.get(number.to_string()).is_some_and(|given| *given == control.check(&control.sign))
        };
        if !(1..).zip(batch).all(is_right) {
            return Ok(false);
        }
    }
    Ok(true)
}
