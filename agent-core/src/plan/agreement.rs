//! Whether a planner and the reader reached the same steps and checks.

use serde_json::Value;

use super::from_reader::ReaderPlan;
use super::parts;
use super::steps::Plan;
use crate::case::{As, Step};
use crate::check::{Check, Comparison, Expr, Test};
use crate::json;
use crate::project::Project;
use crate::template::as_text;

/// If the reader understood the whole task and the plans are the same: the planner's, with the reader's clauses.
pub(crate) fn agreed(project: &Project, proposed: &Plan, read: &ReaderPlan) -> Option<Plan> {
    if !read.is_whole() || proposed.is_empty() || proposed.steps.len() != read.plan.steps.len() {
        return None;
    }
    // For each proposed step, the reader's. Reads may come in any order, but not beside a write.
    let only_reads = !proposed.steps.iter().any(|planned| parts::writes(project, &planned.step));
    let mut twins: Vec<usize> = Vec::new();
    for (index, planned) in proposed.steps.iter().enumerate() {
        let is_twin = |at: &usize| {
            let same = read.plan.steps.get(*at).is_some_and(|own| is_call(project, &planned.step, &own.step));
            same && !twins.contains(at) && (only_reads || *at == index)
        };
        twins.push((0..read.plan.steps.len()).find(is_twin)?);
    }
    let own_order: Vec<usize> = (0..twins.len()).collect();
    let (ours, theirs) = (normal_forms(&read.plan, &own_order), normal_forms(proposed, &twins));
    if !ours.iter().all(|form| theirs.contains(form)) {
        return None;
    }
    let used: Vec<String> = proposed.checks().flat_map(|expectation| expectation.check.variables()).collect();
    let (mut plan, mut forms) = (proposed.clone(), theirs.iter());
    for planned in &mut plan.steps {
        planned.step.captures.retain(|capture| used.contains(&capture.name));
        for (expectation, form) in planned.step.checks.iter_mut().zip(&mut forms) {
            let own = read.plan.checks().nth(ours.iter().position(|known| known == form)?)?;
            (expectation.clause, expectation.basis) = (own.clause.clone(), own.basis);
        }
    }
    Some(plan)
}

/// Whether `step` is the reader's `call` and nothing more: a filter, a header or a poll could change the answer.
pub(crate) fn is_call(project: &Project, step: &Step, call: &Step) -> bool {
    json::same(&normal_step(project, step), &normal_step(project, call))
}

/// Equal for steps that differ only in how the query is written, or in naming the default identity.
fn normal_step(project: &Project, step: &Step) -> Value {
    let mut sent = parts::sent(step);
    let (Some(request), Some(fields)) = (step.request(), sent.as_object_mut()) else { return sent };
    if step.identity == project.target.identity.clone().map(As::Named) {
        fields.shift_remove("as");
    }
    let (path, inline) = request.target.split_once('?').unwrap_or((&request.target, ""));
    let listed = request.query.iter().map(|(name, value)| (name.clone(), as_text(value.clone())));
    let mut pairs: Vec<_> = form_urlencoded::parse(inline.as_bytes()).into_owned().chain(listed).collect();
    pairs.sort();
    let segments: Vec<String> = path.split('/').map(parts::decode).collect();
    fields.insert("request".to_owned(), serde_json::json!([request.method.as_str(), segments]));
    fields.insert("query".to_owned(), serde_json::json!(pairs));
    sent
}

/// One for each check of the plan, whose step `n` is known as `numbers[n]`.
fn normal_forms(plan: &Plan, numbers: &[usize]) -> Vec<String> {
    let captured = |name: &str| {
        let (step, capture) = plan.capture(name)?;
        capture.regex.is_none().then_some(format!("{}:{}", numbers.get(step)?, capture.from))
    };
    let steps = plan.steps.iter().zip(numbers);
    let checks = steps.flat_map(|(planned, number)| planned.step.checks.iter().map(move |one| (&one.check, *number)));
    checks.map(|(check, number)| normal_form(check, number, &captured)).collect()
}

/// Equal for checks that differ only in the spelling of numbers, the order of sides or lists, or a variable's name.
fn normal_form(check: &Check, step: usize, captured: &dyn Fn(&str) -> Option<String>) -> String {
    let side = |expr: &Expr| match expr {
        Expr::Literal(value) => literal(value),
        Expr::Variable(name) => captured(name).unwrap_or_else(|| format!("${{{name}}}")),
        other => format!("{step}:{other}"),
    };
    let compare = |left: String, comparison: Comparison, right: String| {
        if left <= right || check.quantifier.is_some() {
            format!("{left} {comparison:?} {right}")
        } else {
            format!("{right} {:?} {left}", comparison.mirrored())
        }
    };
    let body = match &check.test {
        Test::Compare(comparison, right) => compare(side(&check.left), *comparison, side(right)),
        Test::In { negated, list: Expr::Literal(Value::Array(items)) } => {
            let mut items: Vec<String> = items.iter().map(literal).collect();
            items.sort();
            items.dedup();
            match items.as_slice() {
                [only] => {
                    compare(side(&check.left), if *negated { Comparison::Ne } else { Comparison::Eq }, only.clone())
                }
                _ => format!("{} in {negated} {items:?}", side(&check.left)),
            }
        }
        _ => format!("{step}:{check}"),
    };
    format!("{:?} {body}", check.quantifier)
}

fn literal(value: &Value) -> String {
    match value.as_number().and_then(json::decimal) {
        Some(number) => format!("={}", number.normalized()),
        None => format!("={value}"),
    }
}
