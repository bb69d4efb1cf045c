//! Where the values of a proposed check come from.

use serde_json::Value;

use super::draft::Draft;
use super::parts;
use super::refusal::{Refusal, refuse};
use crate::check::{Check, Comparison, Expr, Subject, Test};
use crate::json;
use crate::project::Field;

const ACCEPTED: u64 = 202;
const LONGEST_STATE_WORD: usize = 20;

impl Draft {
    /// A status is checked only where the clause speaks of one, and never so that an unfinished job would do.
    pub(super) fn audit_status(&self, clause: usize, check: &Check) -> Result<(), Refusal> {
        if !parts::is_on_status(check) {
            return Ok(());
        }
        let cues = &self.clause(clause)?.cues;
        let in_clause = |code: &Value| cues.literals.iter().any(|literal| json::same(&literal.value, code));
        let codes = parts::constants(check);
        if !cues.status && (codes.is_empty() || !codes.iter().all(|code| in_clause(code))) {
            return refuse("status_not_asked", &[("clause", &(clause + 1))]);
        }
        let is_plain = |code: &Value| code.as_u64().is_some_and(|code| (200..500).contains(&code) && code != ACCEPTED);
        let is_spelt = |class: u8| parts::holds_word(&self.reading.task.to_lowercase(), &format!("{class}xx"));
        let loose_class = |expr: &&Expr| matches!(expr, Expr::StatusClass(class @ (2 | 5)) if !is_spelt(*class));
        let says_which = matches!(check.test, Test::Compare(Comparison::Eq, _) | Test::In { negated: false, .. });
        let invented = codes.iter().any(|code| !(in_clause(code) || says_which && is_plain(code)));
        if invented || (says_which && check.expressions().iter().any(loose_class)) {
            return refuse("status_too_loose", &[]);
        }
        Ok(())
    }

    pub(super) fn audit_values(&self, clause: usize, step: usize, check: &Check) -> Result<(), Refusal> {
        if parts::is_on_status(check) {
            return Ok(());
        }
        let field = match &check.left {
            Expr::Subject(Subject::Path(path)) => self.field(step, path),
            _ => None,
        };
        for value in parts::constants(check) {
            if let Some(field) = &field {
                self.audit_fit(clause, check, field, value)?;
            }
            if !self.has_source(value, check, field.as_ref()) && !is_state_word(value, check, field.as_ref()) {
                return refuse("value_without_source", &[("value", value)]);
            }
        }
        Ok(())
    }

    /// A value that the field cannot hold points to the wrong field, unless the clause names that very field.
    fn audit_fit(&self, clause: usize, check: &Check, field: &Field, value: &Value) -> Result<(), Refusal> {
        let compares =
            matches!(&check.test, Test::Compare(_, Expr::Literal(_)) | Test::In { list: Expr::Literal(_), .. });
        let is_template = value.as_str().is_some_and(|text| text.contains("${"));
        if !compares || value.is_null() || is_template || self.clause(clause)?.cues.fields.contains(&field.name) {
            return Ok(());
        }
        let is_scalar = ["string", "number", "boolean"].contains(&field.kind.as_str());
        let other_type = is_scalar && field.kind != json::type_name(value);
        // A task may expect a state that the spec lacks; an id or a number is no state.
        let is_word = value.as_str().is_some_and(|text| !text.contains(|c: char| c.is_ascii_digit()));
        let outside = !field.values.is_empty() && !is_word && !field.values.iter().any(|one| json::same(one, value));
        if other_type || outside {
            return refuse("value_does_not_fit", &[("value", value), ("path", &field.path)]);
        }
        Ok(())
    }

    fn has_source(&self, value: &Value, check: &Check, field: Option<&Field>) -> bool {
        let mut literals = self.reading.clauses.iter().flat_map(|clause| &clause.cues.literals);
        let sent: Vec<Value> = self.steps.iter().map(|planned| parts::sent(&planned.step)).collect();
        let sent: Vec<&Value> = sent.iter().flat_map(parts::nodes).collect();
        if literals.any(|literal| json::same(&literal.value, value))
            || field.is_some_and(|field| field.values.contains(value))
            || sent.iter().any(|one| json::same(one, value))
        {
            return true;
        }
        match value {
            Value::Number(number) => {
                let count = number.as_u64().and_then(|count| usize::try_from(count).ok());
                count.is_some_and(|count| count <= 1 || sent.iter().any(|one| is_count_of(count, one)))
                    || self.user_said(&number.to_string())
            }
            Value::String(text) => {
                let is_part = matches!(check.test, Test::Contains { .. } | Test::Matches { .. });
                let known = |word: &str| {
                    let in_request = |one: &&Value| one.as_str().is_some_and(|sent| parts::holds_word(sent, word));
                    self.user_said(word)
                        || self.is_project_word(word)
                        || self.project.words.contains_key(word)
                        || field.is_some_and(|field| parts::holds_word(&field.description, word))
                        || sent.iter().any(in_request)
                };
                // Of a pattern or a template only the words need a source; cross-examination weighs the rest.
                known(text)
                    || text.is_empty()
                    || (is_part || text.contains("${"))
                        && words(text).iter().all(|w| known(w) || is_part && is_plain_word(w))
            }
            _ => true,
        }
    }
}

/// Whether a list that was sent has `count` elements, or `count` that share a value.
pub(super) fn is_count_of(count: usize, sent: &Value) -> bool {
    let Some(items) = sent.as_array() else { return false };
    let sharing = |value: &Value| items.iter().filter(|item| parts::nodes(item).contains(&value)).count();
    items.len() == count || parts::nodes(sent).into_iter().take(500).any(|value| sharing(value) == count)
}

/// The runs of letters and digits, outside variables, escapes, classes and counts.
fn words(text: &str) -> Vec<String> {
    let mut plain = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '{' => drop(chars.find(|&c| c == '}')),
            '[' => drop(chars.find(|&c| c == ']')),
            _ => {}
        }
        plain.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    plain.split_whitespace().map(str::to_owned).collect()
}

fn is_plain_word(text: &str) -> bool {
    (1..=LONGEST_STATE_WORD).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
}

/// The API's own word for a state that the task describes ("succeeded" for 成功), where no spec lists the states.
///
/// The planner has seen no value, so this is no copied answer; and only as what a field *must be*, so a wrong
/// guess can fail a run but never pass one.
fn is_state_word(value: &Value, check: &Check, field: Option<&Field>) -> bool {
    matches!(check.test, Test::Compare(Comparison::Eq, _) | Test::In { negated: false, .. })
        && field.is_none_or(|field| field.values.is_empty())
        && value.as_str().is_some_and(is_plain_word)
}
