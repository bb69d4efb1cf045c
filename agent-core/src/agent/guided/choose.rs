//! The model's choice from a menu, as places in it. No places means no choice.

use serde_json::Value;

use super::ask::{Asker, one_line};
use super::menu::{Menu, STATUS};
use super::{PROMPTS, leaning};
use crate::agent::stop::Stop;
use crate::check::Comparison;
use crate::task::Clause;
use crate::template;

const SHORTEST_STEM: usize = 3;

/// From the whole menu. "None of these" is the place after its end.
pub(super) async fn freely(
    asker: &mut Asker<'_>,
    menu: &mut Menu,
    clause: &Clause,
    task: &str,
) -> Result<Vec<usize>, Stop> {
    let statement = one_line(&clause.text);
    if menu.is_long() {
        let names = menu.field_names();
        let question = PROMPTS.text("fields", &[("statement", &statement), ("fields", &names.join(", "))]);
        let chosen = asker.several(&question, "fields", &names, menu.most()).await?;
        menu.keep_fields(&chosen.iter().filter_map(|&at| names.get(at)).collect::<Vec<_>>());
    }
    let mut labels = menu.labels();
    if labels.is_empty() {
        return Ok(Vec::new());
    }
    labels.push(PROMPTS.text("none", &[]));
    let question = PROMPTS
        .text("checks", &[("task", &one_line(task)), ("statement", &statement), ("options", &labels.join("\n"))]);
    asker.several(&question, "checks", &labels, menu.most()).await
}

/// One comparison for each of the clause's values, as its words lean; the model chooses at most the field.
pub(super) async fn by_leaning(asker: &mut Asker<'_>, menu: &Menu, clause: &Clause) -> Result<Vec<usize>, Stop> {
    let Some(leanings) = leaning::of(clause, &menu.values) else { return Ok(Vec::new()) };
    let mut chosen = Vec::new();
    for (literal, comparison) in menu.values.iter().zip(leanings) {
        let value = &literal.value;
        let offered = menu.comparing(comparison.unwrap_or(Comparison::Eq), value);
        let is_meant = |field: &str| match value {
            _ if field == STATUS => clause.cues.status,
            // A bare number says neither which side of it is wanted nor what it counts.
            Value::Number(_) => {
                comparison.is_some() && (is_named(clause, field) || leaning::names_loosely(&clause.text, field))
            }
            _ => is_named(clause, field) || is_named_after(value, field) || offered.len() == 1,
        };
        let meant: Vec<usize> = offered.iter().filter(|(_, field)| is_meant(field)).map(|(at, _)| *at).collect();
        let place = match meant.as_slice() {
            [only] => Some(*only),
            // On the wrong field `==` can only fail, whereas `!=` would pass.
            _ if value.is_string() && comparison.is_none() && !offered.is_empty() => {
                field_for(asker, clause, value, &offered).await?
            }
            _ => None,
        };
        let Some(place) = place else { return Ok(Vec::new()) };
        chosen.push(place);
    }
    Ok(chosen)
}

/// Whether an id such as `AGENT4` begins with a word of `name`.
pub(super) fn is_named_after(id: &Value, name: &str) -> bool {
    let id = id.as_str().filter(|id| id.contains(|c: char| c.is_ascii_digit())).unwrap_or_default();
    let stem: String = id.chars().take_while(char::is_ascii_alphabetic).collect();
    stem.len() >= SHORTEST_STEM && name.to_lowercase().contains(&stem.to_lowercase())
}

fn is_named(clause: &Clause, field: &str) -> bool {
    clause.cues.fields.iter().any(|named| named == field)
}

async fn field_for(
    asker: &mut Asker<'_>,
    clause: &Clause,
    value: &Value,
    offered: &[(usize, &str)],
) -> Result<Option<usize>, Stop> {
    let mut names: Vec<String> = offered.iter().map(|(_, field)| (*field).to_owned()).collect();
    let (statement, value) = (one_line(&clause.text), template::as_text(value.clone()));
    let question =
        PROMPTS.text("field_for", &[("statement", &statement), ("value", &value), ("fields", &names.join(", "))]);
    names.push(PROMPTS.text("none", &[]));
    Ok(asker.one(&question, "answer", &names).await?.and_then(|at| Some(offered.get(at)?.0)))
}
