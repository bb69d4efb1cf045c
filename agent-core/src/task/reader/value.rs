//! Decides what a written value is for one field, and refuses it where that would be a guess.

use std::time::Duration;

use bigdecimal::{BigDecimal, ToPrimitive};
use serde_json::Value;

use super::aspect::{Aspect, status};
use super::checks::Builder;
use super::class::Class;
use super::fields::{Slot, project_words, split_name};
use super::lexicon::{LEXICON, key};
use super::scan::Form;
use super::syntax::{Operand, Unit};
use super::token::Token;
use crate::check::{Expr, Subject};
use crate::{json, template};

/// The text as it stands, except that the variable of a typed secret stays a variable.
pub(super) fn literal(text: &str) -> Expr {
    Expr::Literal(Value::String(template::escape(text).replace("$${typed_", "${typed_")))
}

impl Builder<'_> {
    /// `explicit` says that an operator stood before the value, so that nothing but a value can be meant.
    pub(super) fn value(&self, aspect: &Aspect<'_>, operand: &Operand, explicit: bool) -> Option<Expr> {
        match (aspect, operand) {
            (Aspect::Http, _) => {
                let status = status(operand)?;
                let class = status.strip_suffix("xx").and_then(|class| class.parse().ok()).map(Expr::StatusClass);
                class.or_else(|| status.parse().ok().map(|code| Expr::Literal(Value::Number(code))))
            }
            (Aspect::Duration, Operand::Number(Value::Number(number), Some(Unit::Milliseconds(each)))) => {
                let milliseconds =
                    Some(json::decimal(number)? * BigDecimal::from(*each)).filter(BigDecimal::is_integer)?;
                Some(Expr::Duration(Duration::from_millis(milliseconds.to_u32()?.into())))
            }
            (Aspect::Field(slot), Operand::Field(topic)) => {
                let Aspect::Field(other) = super::aspect::aspect(topic, self.statement, &self.on.call, self.words)?
                else {
                    return None;
                };
                let comparable = other.field.kind == slot.field.kind && other.path != slot.path && !other.is_repeated();
                comparable.then(|| Expr::Subject(Subject::Path(other.path.clone())))
            }
            (Aspect::Field(_) | Aspect::Path(_), Operand::Null) => Some(Expr::Literal(Value::Null)),
            (Aspect::Field(slot), _) => self.field_value(slot, operand, explicit),
            (Aspect::Path(_), Operand::Number(number, None)) => Some(Expr::Literal(number.clone())),
            (Aspect::Path(_), Operand::Boolean(truth)) => Some(Expr::Literal(Value::Bool(*truth))),
            (Aspect::Path(_) | Aspect::Header(_), Operand::Text(word)) if word.is_literal() => {
                Some(literal(&word.text))
            }
            (Aspect::Header(_), Operand::Text(word)) if word.text.contains('-') => Some(literal(&word.text)),
            _ => None,
        }
    }

    fn field_value(&self, slot: &Slot, operand: &Operand, explicit: bool) -> Option<Expr> {
        let kind = slot.field.kind.as_str();
        let is = |wanted: &str| kind == wanted || kind.is_empty() || kind == "null";
        match operand {
            Operand::Number(number, unit) if is("number") && self.unit_fits(slot, unit.as_ref()) => {
                Some(Expr::Literal(number.clone()))
            }
            // Digits stand for text only where the spec says so and no one would do sums with them.
            Operand::Number(number, None) if kind == "string" && slot.declared && !explicit => {
                let text = number.to_string();
                let is_listed = slot.field.values.contains(&Value::from(text.as_str()));
                (is_listed || (text.bytes().all(|b| b.is_ascii_digit()) && (slot.is_key() || text.len() > 6)))
                    .then(|| literal(&text))
            }
            Operand::Requested if slot.is_key() && self.on.call.arguments.len() == 1 => {
                let (parameter, id) = self.on.call.arguments.iter().next()?;
                let is_own = slot.is_named(&key(parameter)) || slot.is_named("id");
                (is_own && is(json::type_name(id)))
                    .then(|| id.as_str().map_or_else(|| Expr::Literal(id.clone()), literal))
            }
            Operand::Boolean(truth) if is("boolean") => Some(Expr::Literal(Value::Bool(*truth))),
            Operand::Text(word) if word.form == Form::Quoted && word.text.is_ascii() => {
                (is("string") || explicit).then(|| literal(&word.text))
            }
            Operand::Text(word) => match slot.value(&word.key) {
                // "PAID" may be a loud way to write "paid", or a test of the letter case.
                Some(Value::String(text)) if text.eq_ignore_ascii_case(&word.text) && *text != word.text => {
                    (!word.text.contains(char::is_uppercase)).then(|| literal(text))
                }
                Some(Value::String(text)) => Some(literal(text)),
                Some(other) => Some(Expr::Literal(other.clone())),
                None if is("string") => self.free_word(slot, word, explicit),
                None => None,
            },
            _ => None,
        }
    }

    /// A word that the field's enum does not have. "The title is long" must not become `== "long"`.
    fn free_word(&self, slot: &Slot, word: &Token, explicit: bool) -> Option<Expr> {
        let listed = &slot.field.values;
        let project = self.words.project;
        if word.is_literal() {
            // "The status equals ORDER1002" compares two orders.
            let is_subject =
                word.form != Form::Quoted && !listed.is_empty() && self.words.settle(&word.text, None, None).is_some();
            let is_partial = word.form == Form::Code
                && word.text.starts_with(|c: char| c.is_ascii_digit() || c == '.')
                && !slot.is_key()
                && !word.text.contains(|c: char| c.is_ascii_alphabetic())
                && (word.text.contains([':', '-']) || word.text.starts_with('.'));
            return (!is_subject && !is_partial).then(|| literal(&word.text));
        }
        if word.is(Class::Value)
            && let Some(name) = project.words.keys().find(|name| project_words(name, project).contains(&word.key))
        {
            return listed.is_empty().then(|| literal(name));
        }
        let holds_state = !listed.is_empty() || slot.is_named("status") || slot.is_named("message");
        if word.is_chinese() {
            // A translation is safe only beside values that are all known to mean something else.
            let is_known = |value: &Value| value.as_str().is_some_and(|text| LEXICON.phrases.has(text, Class::State));
            let name = LEXICON.values.names(&word.key).min()?;
            return (!listed.is_empty() && listed.iter().all(is_known)).then(|| literal(name));
        }
        let is_state = word.is_any(&[Class::State, Class::Value])
            && holds_state
            && (listed.is_empty() || !word.is_any(&[Class::Valid, Class::Status]));
        let is_name =
            word.is_unknown() && (word.text.starts_with(char::is_uppercase) || word.text.contains(['_', '.']));
        let among_chinese = word.is_unknown() && self.is_chinese();
        let is_sure =
            is_state || is_name || among_chinese || word.is(Class::Identity) || (explicit && word.is_unknown());
        (is_sure && !word.text.contains(' ')).then(|| literal(&word.text))
    }

    fn is_chinese(&self) -> bool {
        self.statement
            .topics
            .iter()
            .flatten()
            .any(|part| matches!(part, super::syntax::Part::Name(word) if word.is_chinese()))
    }

    fn unit_fits(&self, slot: &Slot, unit: Option<&Unit>) -> bool {
        let fields = self.words.fields(&self.on.call);
        match unit {
            None | Some(Unit::Counter) => true,
            // With a currency in the response, "199 dollars" says more than a number.
            Some(Unit::Money) => {
                !slot.speaks_of(Class::SmallUnit)
                    && !fields.slots.iter().any(|other| LEXICON.phrases.has(&key(&other.field.name), Class::Currency))
            }
            Some(Unit::Milliseconds(1)) => slot.speaks_of(Class::Milliseconds),
            Some(Unit::Milliseconds(_)) => slot.speaks_of(Class::Seconds) && !slot.speaks_of(Class::Milliseconds),
            Some(Unit::Own(unit)) => {
                // Only a unit that closes the name or the description's first words: `weight_kg`, "Weight in kg".
                let described = slot.field.description.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
                let ends = described
                    .strip_suffix(unit.as_str())
                    .is_some_and(|rest| rest.ends_with(['(', '（', '：', ':', '位']) || rest.ends_with("in "));
                ends || split_name(&slot.field.name).last() == Some(unit)
            }
            Some(Unit::Characters | Unit::Elements) => false,
        }
    }

    /// Part of a text: what it starts with, ends with or contains.
    pub(super) fn fragment(operand: &Operand) -> Option<String> {
        match operand {
            Operand::Number(number, None) => Some(number.to_string()),
            Operand::Text(word) if word.is_literal() || word.is(Class::Json) => Some(word.text.clone()),
            Operand::Text(word) if word.is_any(&[Class::Value, Class::State]) && word.text.is_ascii() => {
                Some(word.text.clone())
            }
            _ => None,
        }
    }
}
