//! The value of an expression, and the functions that round, measure or sum up.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, Hasher};

use bigdecimal::{BigDecimal, RoundingMode};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::ast::{Expr, Function, Subject, Word};
use super::failure::{Computed, fail, listed};
use super::make::hex;
use super::operand::Operand;
use super::path::Segment;
use super::quantify::Element;
use super::scope::{Scope, Unreadable};
use super::time::DAY_MILLIS;
use crate::json::{self, Digits};
use crate::phrases::Lang;
use crate::secret::is_secret_name;
use crate::template;

#[derive(Clone, Copy)]
pub(super) struct Evaluator<'a> {
    pub scope: &'a Scope<'a>,
    pub lang: Lang,
    /// Whether a failure is worth a search of the body for its place and a suggestion.
    pub explains: bool,
    /// Under `every` or `any`, the element in hand.
    pub element: Option<Element<'a>>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(scope: &'a Scope<'a>, lang: Lang) -> Self {
        Self { scope, lang, explains: true, element: None }
    }

    pub(super) fn quiet(self) -> Self {
        Self { explains: false, ..self }
    }

    pub(super) fn value(&self, expr: &'a Expr) -> Computed<Operand<'a>> {
        if let Some(element) = self.element_for(expr) {
            return Ok(Operand::borrowed(element));
        }
        match expr {
            Expr::Subject(subject) => self.subject(subject),
            Expr::Literal(value @ (Value::Null | Value::Bool(_) | Value::Number(_))) => Ok(Operand::borrowed(value)),
            Expr::Literal(value) => Ok(Operand::owned(template::fill_value(value, self.scope.variables)?)),
            Expr::List(items) => {
                let shown = items.iter().map(|item| self.value(item).map(|item| item.shown()));
                shown.collect::<Computed<Value>>().map(Operand::owned)
            }
            Expr::StatusClass(class) => Ok(Operand::StatusClass(*class)),
            Expr::Duration(duration) => Ok(Operand::duration(*duration)),
            Expr::Days(days) => Ok(Operand::Duration((i64::from(*days) * DAY_MILLIS).into())),
            Expr::Variable(name) => Ok(Operand::owned(template::look_up(name, self.scope.variables)?)),
            Expr::Call(function, argument) if function.is_aggregate() => self.aggregate(*function, argument),
            Expr::Call(function, argument) => {
                let input = self.value(argument)?.time_as_text();
                let result = self.call(*function, &input)?;
                // A length is no secret, and hiding so small a number would hide it everywhere.
                if *function != Function::Length {
                    self.pass_on_secrecy(&[(argument, &input)], &result);
                }
                Ok(result)
            }
            Expr::Make(builtin, arguments) => self.make(*builtin, arguments),
            Expr::Binary(..) => self.calculate(expr),
        }
    }

    /// What is computed from a secret is secret: `result` is hidden from now on, if any of `inputs` is.
    pub(super) fn pass_on_secrecy(&self, inputs: &[(&Expr, &Operand<'_>)], result: &Operand<'_>) {
        let Some(redactor) = self.scope.variables.redactor() else { return };
        let is_secret = |(expr, operand): &(&Expr, &Operand<'_>)| {
            let is_known = match (operand.text(), operand.json()) {
                (Some(text), _) => redactor.known_value(&text.into()) != text,
                (None, Some(value)) => {
                    let whole = value.to_string();
                    redactor.known(&whole) != whole || redactor.known_value(value) != *value
                }
                (None, None) => false,
            };
            is_known || (operand.text().is_some() && has_secret_name(expr))
        };
        if inputs.iter().any(is_secret) {
            redactor.learn(&template::as_text(result.shown()));
        }
    }

    pub(super) fn decimal(&self, operand: &Operand<'_>, user: &str) -> Computed<BigDecimal> {
        let Some(Value::Number(number)) = operand.json() else { return self.wrong_type(user, "number", operand) };
        json::decimal(number).ok_or_else(|| {
            Unreadable::Other(format!("a number is too large for `{user}`: the limit is 10,000 digits")).into()
        })
    }

    fn call(&self, function: Function, argument: &Operand<'_>) -> Computed<Operand<'a>> {
        let name = function.name();
        let rounded = |mode| Ok(json::number(&self.decimal(argument, name)?.with_scale_round(0, mode)));
        let digest = |bytes: &[u8]| hex(&Sha256::digest(bytes));
        let result: Computed<Value> = match (function, argument, argument.json()) {
            (Function::Ceil, ..) => rounded(RoundingMode::Ceiling),
            (Function::Floor, ..) => rounded(RoundingMode::Floor),
            (Function::Round, ..) => rounded(RoundingMode::HalfUp),
            (Function::Length, Operand::Content { bytes, .. }, _) => Ok(bytes.len().into()),
            (Function::Length, _, Some(Value::String(text))) => Ok(text.chars().count().into()),
            (Function::Length, _, Some(Value::Array(items))) => Ok(items.len().into()),
            (Function::Length, _, Some(Value::Object(fields))) => Ok(fields.len().into()),
            (Function::Length, ..) => self.wrong_type(name, "string/array/object", argument),
            (Function::Sha256, Operand::Content { bytes, .. }, _) => Ok(digest(bytes).into()),
            (Function::Sha256, _, Some(Value::String(text))) => Ok(digest(text.as_bytes()).into()),
            (Function::Sha256, _, Some(Value::Number(number))) => Ok(digest(number.to_string().as_bytes()).into()),
            (Function::Sha256, ..) => self.wrong_type(name, "string", argument),
            (_, Operand::Duration(millis), _) => Ok(json::number(millis)),
            (_, _, Some(number @ Value::Number(_))) => Ok(number.clone()),
            _ => argument
                .text()
                .and_then(spelt_number)
                .map_or_else(|| fail(self.say("not_a_number", &[]), argument.shown()), Ok),
        };
        result.map(Operand::owned)
    }

    /// The many values that `expr` stands for: what a path finds, or the elements of one array.
    /// Unless `gaps_allowed`, every element must have what the path asks of it.
    pub(super) fn many(&self, expr: &'a Expr, user: &str, gaps_allowed: bool) -> Computed<Vec<Operand<'a>>> {
        match expr {
            Expr::List(items) => return items.iter().map(|item| self.value(item)).collect(),
            Expr::Subject(Subject::Path(path)) if !path.is_singular() => {
                let followed = self.follow(path)?;
                if !followed.singular {
                    if let Some(end) = followed.selection.end {
                        let ran_dry = followed.path.steps.iter().skip(end.step).take(1).all(|step| !step.is_singular());
                        let parent_exists = end.fits && (ran_dry || end.step + 1 == followed.path.steps.len());
                        if !parent_exists || self.slip(&followed).is_some() {
                            return Err(self.nothing(&followed).into());
                        }
                    }
                    if !gaps_allowed {
                        self.refuse_gap(&followed)?;
                    }
                    return Ok(followed.selection.values.into_iter().map(Operand::borrowed).collect());
                }
            }
            _ => {}
        }
        let array = self.value(expr)?;
        array.elements().map_or_else(|| self.wrong_type(user, "array", &array), Ok)
    }

    fn aggregate(&self, function: Function, argument: &'a Expr) -> Computed<Operand<'a>> {
        let values = self.aggregated(function, argument)?;
        match function {
            Function::Count => Ok(Operand::owned(values.len())),
            Function::Sum => {
                let sum = values.iter().map(|value| self.decimal(value, "sum")).sum::<Computed<BigDecimal>>()?;
                Ok(Operand::owned(json::number(&sum)))
            }
            _ => Ok(Operand::owned(self.breach(function, &values)?.is_none())),
        }
    }

    /// The values that a function of many values works on. Only `count` can do with none.
    pub(super) fn aggregated(&self, function: Function, argument: &'a Expr) -> Computed<Vec<Operand<'a>>> {
        let counts = function == Function::Count;
        let inside = self.inside_aggregate(function, argument);
        let computed = (!counts).then(|| inside.for_each_element(argument)).flatten();
        let values = computed.unwrap_or_else(|| inside.many(argument, function.name(), counts))?;
        if values.is_empty() && !counts {
            return fail(self.say("over_nothing", &[("user", &function.name())]), listed([]));
        }
        Ok(values)
    }

    /// For `sorted`, `sorted_desc` and `unique`: the position of the first value that breaks the rule.
    pub(super) fn breach(&self, function: Function, values: &[Operand<'_>]) -> Computed<Option<usize>> {
        if function == Function::Unique {
            let mut seen = HashSet::with_capacity(values.len());
            return Ok(values.iter().position(|value| value.json().is_some_and(|value| !seen.insert(Exact(value)))));
        }
        // A lone value is held against itself, so that one with no order (an object, null) does not pass.
        for (position, value) in values.iter().enumerate() {
            let previous = values.get(position.saturating_sub(1)).unwrap_or(value);
            let order =
                self.order(previous, value).or_else(|why| fail(self.unordered(why, previous, value), value.shown()))?;
            if if function == Function::Sorted { order.is_gt() } else { order.is_lt() } {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}

/// `${password}` or `$.data.token`, whose value may be too plain for the redactor to have learned it.
fn has_secret_name(expr: &Expr) -> bool {
    match expr {
        Expr::Variable(name) => is_secret_name(name),
        Expr::Subject(Subject::Path(path)) => {
            matches!(path.segments().unwrap_or_default().last(), Some(Segment::Name(name)) if is_secret_name(name))
        }
        _ => false,
    }
}

/// The number in text such as `" 007.50"`.
pub(super) fn spelt_number(text: &str) -> Option<Value> {
    let text = text.trim();
    let (sign, digits) =
        text.strip_prefix('-').map_or(("", text.strip_prefix('+').unwrap_or(text)), |rest| ("-", rest));
    let significant = digits.starts_with(|c: char| c.is_ascii_digit()).then(|| digits.trim_start_matches('0'))?;
    let zero = if significant.starts_with(|c: char| c.is_ascii_digit()) { "" } else { "0" };
    json::scalar(&format!("{sign}{zero}{significant}"))
}

/// A value that hashes and compares as [`json::same`] has it.
struct Exact<'a>(&'a Value);

impl PartialEq for Exact<'_> {
    fn eq(&self, other: &Self) -> bool {
        json::same(self.0, other.0)
    }
}

impl Eq for Exact<'_> {}

impl Hash for Exact<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Value::Number(number) => Digits::of(number).hash(state),
            Value::Array(items) => items.iter().for_each(|item| Exact(item).hash(state)),
            Value::Object(fields) => {
                // The order of keys does not count.
                let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
                fields.iter().fold(0, |all, (key, field)| all ^ hasher.hash_one((key, Exact(field)))).hash(state);
            }
            other => other.hash(state),
        }
    }
}
