//! A made-up situation as a few plain facts, which a small model reads better than nested JSON.

use serde_json::Value;

use crate::audit::{Paper, Situation};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Fact {
    /// The field's name, after its subject's where the situation has several.
    pub name: String,
    /// `None` when the field is absent.
    pub value: Option<Value>,
}

/// `None` for a situation that plain facts cannot tell in full: steps alone, lists, variables, files.
pub(super) fn facts(paper: &Paper, situation: &Situation) -> Option<Vec<Fact>> {
    let shown = situation.shown.as_object().filter(|shown| shown.len() == 1)?;
    let responses = shown.get("responses")?.as_object()?;
    let mut facts = Vec::new();
    for (step, response) in responses {
        let targets = || paper.steps.iter().filter_map(|(name, sent)| Some((name, sent.get("request")?.as_str()?)));
        let own = targets().find(|(name, _)| *name == step)?.1;
        let subject = subject_name(targets().map(|(_, target)| target), own);
        let prefix = if paper.steps.len() > 1 { format!("{}.", subject?) } else { String::new() };
        let mut own = Vec::new();
        for (key, value) in response.as_object()? {
            match (key.as_str(), value) {
                ("absent", Value::Array(paths)) => own.extend(paths.iter().filter_map(|path| {
                    Some(Fact { name: path.as_str()?.rsplit('.').next()?.to_owned(), value: None })
                })),
                ("body", Value::Object(_)) => leaves("", value, &mut own)?,
                ("http_status", _) => leaves(key, value, &mut own)?,
                _ => return None,
            }
        }
        facts.extend(own.into_iter().map(|fact| Fact { name: format!("{prefix}{}", fact.name), ..fact }));
    }
    let is_told_apart = facts.iter().all(|fact| facts.iter().filter(|other| other.name == fact.name).count() == 1);
    (is_told_apart && !facts.is_empty()).then_some(facts)
}

/// The last segment of `target` that none of the other targets has: usually its id.
pub(super) fn subject_name<'a>(all: impl Iterator<Item = &'a str>, target: &str) -> Option<String> {
    let segments: Vec<&str> = all.flat_map(|one| one.split('/')).collect();
    let is_own = |segment: &&str| segments.iter().filter(|other| *other == segment).count() == 1;
    target.rsplit('/').find(is_own).map(str::to_owned)
}

fn leaves(name: &str, value: &Value, facts: &mut Vec<Fact>) -> Option<()> {
    match value {
        Value::Object(map) => map.iter().try_for_each(|(name, value)| leaves(name, value, facts)),
        Value::Array(_) => None,
        _ => {
            facts.push(Fact { name: name.to_owned(), value: Some(value.clone()) });
            Some(())
        }
    }
}
