//! Decides what a written value is for one field, and refuses it where that would be a guess.

use std::time::Duration;

use bigdecimal::{BigDecimal, ToPrimitive};
use serde_json::Value;

use super::aspect::{Aspect, is_stated, status};
use super::checks::Builder;
use crate::check::{Comparison, Expr, Subject};
use crate::json::JsonKind;
use crate::project::escape_task;
use crate::task::reader::grammar::syntax::{Operand, Part, Predicate, Said, Unit};
use crate::task::reader::names::fields::{Slot, project_words};
use crate::task::reader::words::class::Class;
use crate::task::reader::words::lexicon::{LEXICON, key};
use crate::task::reader::words::scan::Form;
use crate::task::reader::words::token::Token;
use crate::words::split_words;
use crate::{json, template};

pub(crate) fn literal(text: &str) -> Expr {
    Expr::Literal(Value::String(escape_task(text)))
}

impl Builder<'_> {
    /// `explicit` says that an operator stood before the value, so that nothing but a value can be meant.
    pub(crate) fn value(&self, aspect: &Aspect<'_>, operand: &Operand, explicit: bool) -> Option<Expr> {
        match (aspect, operand) {
            (Aspect::Http, _) => {
                let status = status(operand)?.replace("ok", "2xx");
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
        let kind = slot.field.kind;
        let is = |wanted: JsonKind| kind == wanted || kind.is_open();
        match operand {
            Operand::Number(number, None) if self.may_be_an_id(number) => None,
            Operand::Number(number, unit) if is(JsonKind::Number) && self.unit_fits(slot, number, unit.as_ref()) => {
                Some(Expr::Literal(number.clone()))
            }
            // Digits stand for text only where the spec says so and no one would do sums with them.
            Operand::Number(number, None) if kind == JsonKind::String && slot.declared && !explicit => {
                let text = number.to_string();
                let is_listed = slot.field.values.contains(&Value::from(text.as_str()));
                (is_listed || (text.bytes().all(|b| b.is_ascii_digit()) && (slot.is_key() || text.len() > 6)))
                    .then(|| literal(&text))
            }
            Operand::Boolean(truth) if is(JsonKind::Boolean) => Some(Expr::Literal(Value::Bool(*truth))),
            Operand::Text(word) if word.form == Form::Quoted && word.text.is_ascii() => {
                (is(JsonKind::String) || explicit).then(|| literal(&word.text))
            }
            Operand::Text(word) if word.is_chinese() && !is_stated(word, self.statement) => None,
            Operand::Text(word) => match slot.value(&word.key) {
                // "PAID" may be a loud way to write "paid", or a test of the letter case.
                Some(Value::String(text)) if text.eq_ignore_ascii_case(&word.text) && *text != word.text => {
                    (!word.text.contains(char::is_uppercase)).then(|| literal(text))
                }
                Some(Value::String(text)) => Some(literal(text)),
                Some(other) => Some(Expr::Literal(other.clone())),
                None if is(JsonKind::String) => self.free_word(slot, word, explicit),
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
            // "The status equals BK-12" compares two books.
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
        // The spec may have another word for a state that it does not list: "done" for "succeeded".
        let holds_state = listed.is_empty() && (slot.is_named("status") || slot.is_named("message"));
        let is_state = word.is_any(&[Class::State, Class::Value]) && (holds_state || self.statement.is_code);
        let is_name =
            word.is_unknown() && (word.text.starts_with(char::is_uppercase) || word.text.contains(['_', '.']));
        let among_chinese = (word.is_unknown() || word.is_any(&[Class::State, Class::Value])) && self.is_chinese();
        let is_sure =
            is_state || is_name || among_chinese || word.is(Class::Identity) || (explicit && word.is_unknown());
        (is_sure && !word.is_chinese() && !word.text.contains(' ')).then(|| literal(&word.text))
    }

    /// In "room 201 costs more than 101", the 101 looks just like the subject's id.
    fn may_be_an_id(&self, number: &Value) -> bool {
        let digits = |text: String| text.bytes().all(|byte| byte.is_ascii_digit()).then_some(text.len());
        let is_alike = |id: &Value| {
            digits(template::as_text(id.clone())).is_some_and(|own| {
                digits(number.to_string()).is_some_and(|other| other.abs_diff(own) <= usize::from(own > 3))
            })
        };
        self.statement.has(Class::Like) && *number != 0 && self.on.call.arguments.values().any(is_alike)
    }

    /// "Is not done" holds of "DONE" and of "finished", so a word that no enum lists must be quoted to be denied.
    pub(crate) fn passes_by_spelling(&self, aspect: &Aspect<'_>, predicate: &Predicate) -> bool {
        let (values, is_denied) = match &predicate.test {
            Said::Compare(comparison, value) => (std::slice::from_ref(value), *comparison == Comparison::Ne),
            Said::OneOf(values) | Said::Contains(values) => (values.as_slice(), false),
            _ => return false,
        };
        let is_loose = |value: &Operand| match (aspect, value) {
            (Aspect::Field(slot), Operand::Text(word)) => !word.is_literal() && slot.value(&word.key).is_none(),
            _ => false,
        };
        is_denied != predicate.negated && !self.statement.is_code && values.iter().any(is_loose)
    }

    fn is_chinese(&self) -> bool {
        self.statement.topics.iter().flatten().any(|part| matches!(part, Part::Name(word) if word.is_chinese()))
    }

    fn unit_fits(&self, slot: &Slot, number: &Value, unit: Option<&Unit>) -> bool {
        let fields = self.words.fields(&self.on.call);
        match unit {
            // People say prices in whole units, whatever a field counts in, unless its name tells them.
            None if slot.speaks_of(Class::SmallUnit) => {
                let is_told =
                    split_words(&slot.field.name).iter().any(|word| LEXICON.phrases.has(word, Class::SmallUnit));
                is_told || self.statement.is_code || *number == 0
            }
            None | Some(Unit::Counter) => true,
            // With a currency in the response, "199 yuan" says more than a number.
            Some(Unit::Money) => {
                !slot.speaks_of(Class::SmallUnit)
                    && !slot.speaks_of(Class::Currency)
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
                ends || split_words(&slot.field.name).last() == Some(unit)
            }
            Some(Unit::Characters | Unit::Elements) => false,
        }
    }

    /// Part of a text: what it starts with, ends with or contains.
    pub(crate) fn fragment(operand: &Operand) -> Option<String> {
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
