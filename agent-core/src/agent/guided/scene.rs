//! A made-up situation as a few plain facts, which a small model reads better than nested JSON.

use serde_json::Value;

use crate::audit::Situation;

/// Each field's name and value; `None` for a situation that is more than a few fields of one response.
pub(super) fn facts(situation: &Situation) -> Option<Vec<(&str, &Value)>> {
    let shown = situation.shown.as_object().filter(|shown| shown.len() == 1)?;
    let (_, response) = shown.get("responses")?.as_object().filter(|all| all.len() == 1)?.iter().next()?;
    let mut facts = Vec::new();
    for (key, value) in response.as_object()? {
        if !["body", super::menu::STATUS].contains(&key.as_str()) {
            return None;
        }
        leaves(key, value, &mut facts)?;
    }
    let is_told_apart = facts.iter().all(|(name, _)| facts.iter().filter(|(other, _)| other == name).count() == 1);
    (is_told_apart && !facts.is_empty()).then_some(facts)
}

fn leaves<'a>(name: &'a str, value: &'a Value, facts: &mut Vec<(&'a str, &'a Value)>) -> Option<()> {
    match value {
        Value::Object(map) => map.iter().try_for_each(|(name, value)| leaves(name, value, facts)),
        Value::Array(_) => None,
        _ => {
            facts.push((name, value));
            Some(())
        }
    }
}
