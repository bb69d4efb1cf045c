//! Holds what is offered for a clause to everything that the reader did recognise in it.

use serde_json::Value;

use super::draft::{Draft, Entry, Planned};
use super::parts;
use super::refusal::{Refusal, refuse};
use super::steps::{describe_call, is_about};
use super::values::is_count_of;
use crate::case::{Repetition, Step};
use crate::check::{Check, Comparison, Expr, Subject, Test};
use crate::json;
use crate::task::{Clause, Literal};

impl Draft {
    /// A check hangs on a step about its clause's own subject.
    pub(super) fn audit_subject(&self, clause: usize, step: usize) -> Result<(), Refusal> {
        let calls = &self.clause(clause)?.calls;
        let Some(planned) = self.steps.get(step) else { return Ok(()) };
        let about = |call: &usize| self.reading.calls.get(*call).is_some_and(|call| is_about(&planned.step, call));
        let about_another = (0..self.reading.calls.len()).any(|call| about(&call));
        match calls.first().and_then(|&call| self.reading.calls.get(call)) {
            Some(call) if about_another && !calls.iter().any(about) => {
                refuse("other_subject", &[("clause", &(clause + 1)), ("call", &describe_call(call))])
            }
            _ => Ok(()),
        }
    }

    /// The steps that cite the clause, carry its checks or lend them a value; for clean-up, those that register any.
    pub(super) fn steps_for(&self, clause: usize) -> Vec<usize> {
        let cleans = self.clause(clause).is_ok_and(|clause| clause.cues.cleans);
        let lenders = self
            .entries(clause)
            .flat_map(|entry| entry.check.variables())
            .filter_map(|name| Some(self.capture(&name)?.0));
        let checked: Vec<usize> = self.entries(clause).map(|entry| entry.step).chain(lenders).collect();
        let steps = self.steps.iter().enumerate().filter(|(index, planned)| {
            planned.clauses.contains(&clause) || checked.contains(index) || cleans && planned.step.cleanup.is_some()
        });
        steps.map(|(index, _)| index).collect()
    }

    /// Everything offered for the clause, taken together, leaves out and contradicts nothing that was recognised.
    pub(super) fn audit_whole(&self, index: usize) -> Result<(), Refusal> {
        let clause = self.clause(index)?;
        let number = index + 1;
        let entries: Vec<&Entry> = self.entries(index).collect();
        let checks: Vec<&Check> = entries.iter().map(|entry| &entry.check).collect();
        let steps: Vec<&Step> =
            self.steps_for(index).into_iter().filter_map(|at| Some(&self.steps.get(at)?.step)).collect();
        if checks.is_empty() && states_an_outcome(clause) {
            return refuse("needs_a_check", &[("clause", &number)]);
        }
        // A clause that orders nothing calls for a write only to see how that write is answered.
        let is_unasked = |(at, planned): (usize, &Planned)| {
            let is_answer_checked = entries.iter().any(|entry| entry.step == at && parts::is_on_status(&entry.check));
            planned.clauses.contains(&index) && self.changes_a_subject(&planned.step) && !is_answer_checked
        };
        if !clause.cues.acts && self.steps.iter().enumerate().any(is_unasked) {
            return refuse("write_not_asked", &[]);
        }
        for call in clause.calls.iter().filter_map(|&call| self.reading.calls.get(call)) {
            let names_subject = |step: &&Step| {
                let path = step.request().map(|request| parts::segments(&request.target)).unwrap_or_default();
                let sent = parts::sent(step);
                let in_step = |id: &Value| path.contains(&parts::scalar_text(id)) || parts::nodes(&sent).contains(&id);
                is_about(step, call) || !call.arguments.is_empty() && call.arguments.values().all(in_step)
            };
            // A subject that is only carried over may have given way to one that the reader could not see.
            let binds = clause.cues.literals.iter().any(|literal| literal.names_call) || clause.calls.len() > 1;
            if binds && !steps.iter().any(names_subject) {
                return refuse("subject_left_out", &[("clause", &number), ("call", &describe_call(call))]);
            }
        }
        // On the reader's own calls the request is fixed, so a value can only be an expected one.
        let requests = if clause.cues.acts || clause.calls.is_empty() { steps.as_slice() } else { &[] };
        let mut values = clause.cues.literals.iter().filter(|literal| !literal.names_call);
        let is_accounted = |literal: &Literal| {
            checks.iter().any(|check| in_check(literal, check))
                || requests.iter().any(|step| in_step(literal, step) || literal.value == times_sent(step, requests))
        };
        if let Some(literal) = values.find(|literal| !is_accounted(literal)) {
            return refuse("literal_left_out", &[("clause", &number), ("literal", &literal.text)]);
        }
        if checks.is_empty() { Ok(()) } else { self.audit_words(number, clause, &checks) }
    }

    fn audit_words(&self, number: usize, clause: &Clause, checks: &[&Check]) -> Result<(), Refusal> {
        let cues = &clause.cues;
        let named: Vec<String> = checks.iter().flat_map(|check| parts::paths(check)).flat_map(parts::names).collect();
        let on_status = cues.status && checks.iter().any(|check| parts::is_on_status(check));
        if let Some(field) = cues.fields.iter().find(|field| !named.contains(field) && !on_status && !cues.acts) {
            return refuse("field_left_out", &[("clause", &number), ("field", field)]);
        }
        let made: Vec<Comparison> = checks.iter().flat_map(|check| comparisons(check)).collect();
        if let Some(asked) = cues.comparisons.iter().find(|asked| !made.contains(asked) && !cues.negated && !cues.acts)
        {
            return refuse("comparison_left_out", &[("clause", &number), ("comparison", &sign(*asked))]);
        }
        if cues.negated && checks.iter().all(|check| is_plainly_positive(check)) {
            return refuse("negation_left_out", &[("clause", &number)]);
        }
        let rules = cues.rules.iter().filter_map(|name| Some((name, self.project.rules.get(name)?)));
        let states_values = cues.literals.iter().any(|literal| !literal.names_call);
        match rules.into_iter().find(|(_, rule)| !states_values && !checks.contains(&&rule.check)) {
            Some((name, _)) => refuse("rule_left_out", &[("clause", &number), ("rule", name)]),
            None => Ok(()),
        }
    }
}

/// Whether doing something cannot be all that the clause asks for.
fn states_an_outcome(clause: &Clause) -> bool {
    let cues = &clause.cues;
    let compares = cues.status || !cues.comparisons.is_empty() || !cues.fields.is_empty() || !cues.rules.is_empty();
    let has_value = cues.literals.iter().any(|literal| !literal.names_call);
    if cues.acts || cues.cleans {
        cues.expects && (compares || has_value)
    } else {
        cues.expects || cues.negated || compares || has_value && !clause.calls.is_empty()
    }
}

fn in_check(literal: &Literal, check: &Check) -> bool {
    let text = parts::scalar_text(&literal.value);
    let is_part = matches!(check.test, Test::Contains { .. } | Test::Matches { .. });
    let as_constant = |value: &Value| {
        json::same(value, &literal.value)
            || value.as_str().is_some_and(|spelt| spelt == text || is_part && spelt.replace('\\', "").contains(&text))
    };
    let in_expression = |expr: &Expr| match expr {
        Expr::StatusClass(class) => literal.text.eq_ignore_ascii_case(&format!("{class}xx")),
        Expr::Duration(duration) => is_time(literal, *duration),
        Expr::Literal(Value::Array(items)) => literal.value == items.len(),
        Expr::Subject(Subject::Path(path)) if parts::pick(path).is_some_and(|pick| as_constant(&pick.value)) => true,
        Expr::Subject(Subject::HttpStatus) => literal.text.eq_ignore_ascii_case("http"),
        // A field, header, cookie or file that the clause names, or the place of an element.
        Expr::Subject(subject) => {
            literal.value.is_string() && parts::holds_word(&subject.to_string().to_lowercase(), &text.to_lowercase())
        }
        _ => false,
    };
    parts::constants(check).into_iter().any(as_constant) || check.expressions().into_iter().any(in_expression)
}

fn in_step(literal: &Literal, step: &Step) -> bool {
    let text = parts::scalar_text(&literal.value);
    let count = literal.value.as_u64().and_then(|count| usize::try_from(count).ok());
    let mut sent = parts::sent(step);
    if let (Some(map), Some(request)) = (sent.as_object_mut(), step.request()) {
        let decoded = percent_encoding::percent_decode_str(&request.target).decode_utf8_lossy();
        map.insert("target".to_owned(), decoded.into_owned().into());
    }
    let holds = |value: &Value| match value {
        Value::String(sent) => {
            let is_its_length = count.is_some_and(|count| count >= parts::LONG_TEXT && sent.chars().count() == count);
            is_its_length || parts::holds_word(sent, &text) || sent.contains(&format!("{text}-${{"))
        }
        Value::Object(map) => map.keys().any(|key| key.eq_ignore_ascii_case(&text)),
        other => json::same(other, &literal.value) || count.is_some_and(|count| is_count_of(count, other)),
    };
    let waits = match &step.repetition {
        Some(Repetition::Poll(poll)) => vec![poll.timeout, poll.every],
        _ => step.request().and_then(|request| request.timeout).into_iter().collect(),
    };
    count == Some(1)
        || parts::nodes(&sent).into_iter().any(holds)
        || waits.into_iter().any(|wait| is_time(literal, wait))
}

/// How many of `steps` make the same call as `step`, whatever their data.
fn times_sent(step: &Step, steps: &[&Step]) -> usize {
    let line = |step: &Step| step.request().map(|request| (request.method.clone(), request.target.clone()));
    let rounds = |step: &&Step| if let Some(Repetition::Repeat(rounds)) = step.repetition { rounds } else { 1 };
    steps.iter().filter(|other| line(other) == line(step)).map(rounds).sum()
}

/// Whether the literal is that time in milliseconds, seconds or minutes.
fn is_time(literal: &Literal, time: std::time::Duration) -> bool {
    let number =
        literal.value.as_f64().or_else(|| Some(crate::text::parse_duration(&literal.text).ok()?.as_secs_f64()));
    number.is_some_and(|n| [0.001, 1.0, 60.0].iter().any(|unit| (n * unit - time.as_secs_f64()).abs() < 1e-9))
}

/// The comparisons that a check could be the rendering of.
fn comparisons(check: &Check) -> Vec<Comparison> {
    match &check.test {
        Test::Compare(comparison, Expr::Literal(_) | Expr::Duration(_) | Expr::StatusClass(_)) => vec![*comparison],
        Test::Compare(comparison, _) if matches!(check.left, Expr::Literal(_)) => vec![comparison.mirrored()],
        // Between two observed values, either may be the clause's first.
        Test::Compare(comparison, _) => vec![*comparison, comparison.mirrored()],
        Test::In { negated: true, .. } | Test::Contains { negated: true, .. } | Test::Missing => vec![Comparison::Ne],
        Test::Holds => vec![Comparison::Ne, Comparison::Gt, Comparison::Ge, Comparison::Lt, Comparison::Le],
        _ => vec![Comparison::Eq],
    }
}

/// It says that something is there, or is a given value; `== false`, `== 0` and a 404 are negations of a kind.
fn is_plainly_positive(check: &Check) -> bool {
    let is_nothing = |value: &Value| {
        let is_refusal = parts::is_on_status(check) && value.as_u64().is_some_and(|status| status >= 300);
        is_refusal
            || matches!(value, Value::Null | Value::Bool(_))
            || *value == 0
            || *value == ""
            || value.as_array().is_some_and(Vec::is_empty)
    };
    match &check.test {
        Test::Compare(Comparison::Eq, Expr::Literal(value)) => !is_nothing(value),
        Test::In { negated, .. } => !negated && !parts::is_on_status(check),
        Test::Contains { negated, .. } | Test::Matches { negated, .. } => !negated,
        Test::Exists => true,
        _ => false,
    }
}

fn sign(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Eq => "==",
        Comparison::Ne => "!=",
        Comparison::Gt => ">",
        Comparison::Ge => ">=",
        Comparison::Lt => "<",
        Comparison::Le => "<=",
    }
}
