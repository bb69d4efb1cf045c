//! `every` and `any`: the same test for each element.
//!
//! One path of the check is its axis and says what the elements are. Each path that starts the same way is read from
//! the element in hand, so `every $.lines[*].total == $.lines[*].price * 2` goes line by line.

use std::borrow::Cow;

use serde_json::Value;

use super::ast::{Check, Expr, Function, Quantifier, Subject, Test, Word};
use super::builtin::Builtin;
use super::compute::Evaluator;
use super::failure::{Computed, MAX_SHOWN, fail, listed};
use super::operand::Operand;
use super::path::{JsonPath, Step, is_singular};
use super::scope::{Judgement, Unreadable};

#[derive(Clone, Copy)]
pub(super) enum Axis<'a> {
    /// The start of a path, as far as a step that finds many values. `aggregated` when it is inside `count` or the like.
    Steps { steps: &'a [Step], aggregated: bool },
    /// A singular path or a variable, which must be an array.
    Array(&'a Expr),
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    axis: Axis<'a>,
    value: &'a Value,
}

impl Check {
    pub(super) fn axis(&self) -> Option<Axis<'_>> {
        let own = if let Test::Or(own, _) = &self.test { own } else { &self.test };
        let compared = if let Test::Compare(_, right) = own { Some(right) } else { None };
        plural(&self.left, false)
            .or_else(|| plural(&self.left, true))
            .or_else(|| plural(compared?, false))
            .or_else(|| first(&self.left, false, &|expr| path_of(expr).map(|_| Axis::Array(expr))))
            .or_else(|| first(&self.left, false, &|expr| is_data(expr).then_some(Axis::Array(expr))))
    }

    /// Whether `other` reads the elements that this check's quantifier goes through.
    pub(super) fn reaches(&self, other: &Self) -> bool {
        let Some(axis) = self.axis() else { return false };
        let (array, steps) = match axis {
            Axis::Array(array) => (Some(array), None),
            Axis::Steps { steps, .. } => (None, Some(steps)),
        };
        let is_element = |expr: &Expr| {
            array == Some(expr) || path_of(expr).zip(steps).is_some_and(|(path, steps)| path.steps.starts_with(steps))
        };
        // `count($.a[*]) == 0` is about the whole list, and `count($.a[*].tags) == 0` about the element.
        let is_whole = |expr: &Expr| {
            gathered(expr).is_some_and(|argument| {
                array == Some(argument) || path_of(argument).is_some_and(|path| Some(path.steps.as_slice()) == steps)
            })
        };
        let count = |fits: &dyn Fn(&Expr) -> bool| other.expressions().into_iter().filter(|expr| fits(expr)).count();
        count(&is_element) > count(&is_whole)
    }
}

fn path_of(expr: &Expr) -> Option<&JsonPath> {
    if let Expr::Subject(Subject::Path(path)) = expr { Some(path) } else { None }
}

/// The many values that `count`, `join` or the like makes one of.
fn gathered(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Call(function, argument) if function.is_aggregate() => Some(argument),
        Expr::Make(Builtin::Join | Builtin::List, arguments) => arguments.first(),
        Expr::Make(Builtin::Min | Builtin::Max, arguments) if arguments.len() == 1 => arguments.first(),
        _ => None,
    }
}

fn is_data(expr: &Expr) -> bool {
    matches!(expr, Expr::Variable(_) | Expr::Literal(Value::Array(_)))
}

fn plural(expr: &Expr, aggregated: bool) -> Option<Axis<'_>> {
    first(expr, aggregated, &|expr| {
        let steps = &path_of(expr)?.steps;
        let mut plurals = steps.iter().enumerate().filter(|(_, step)| !step.is_singular());
        // An aggregate keeps the inner levels for itself.
        let (last, _) = if aggregated { plurals.next() } else { plurals.next_back() }?;
        Some(Axis::Steps { steps: steps.get(..=last)?, aggregated })
    })
}

fn first<'a>(expr: &'a Expr, enter_aggregates: bool, find: &dyn Fn(&'a Expr) -> Option<Axis<'a>>) -> Option<Axis<'a>> {
    if gathered(expr).is_some() && !enter_aggregates {
        return None;
    }
    find(expr).or_else(|| expr.children().into_iter().find_map(|child| first(child, enter_aggregates, find)))
}

impl<'a> Evaluator<'a> {
    /// When `path` goes through the element in hand: how many of its steps lead there, and the element.
    pub(super) fn element_on(&self, path: &JsonPath) -> Option<(usize, &'a Value)> {
        let Element { axis, value } = self.element?;
        let steps = match axis {
            Axis::Steps { steps, .. } => Some(steps).filter(|steps| path.steps.starts_with(steps)),
            Axis::Array(array) => path_of(array).filter(|own| *own == path).map(|own| own.steps.as_slice()),
        };
        Some((steps?.len(), value))
    }

    /// The element in hand, when `expr` is the array that it is from.
    pub(super) fn element_for(&self, expr: &Expr) -> Option<&'a Value> {
        let element = self.element?;
        matches!(element.axis, Axis::Array(array) if array == expr).then_some(element.value)
    }

    /// `sum($.lines[*].price)` stays the sum of all lines; `count($.lines[*].tags)` is the tags of the line in hand.
    pub(super) fn inside_aggregate(&self, function: Function, argument: &Expr) -> Self {
        let element = self.element.filter(|element| {
            let (Axis::Steps { steps, aggregated }, Some(path)) = (element.axis, path_of(argument)) else {
                return false;
            };
            let further = |rest: &[Step]| !is_singular(rest) || (function == Function::Count && !rest.is_empty());
            aggregated || path.steps.strip_prefix(steps).is_some_and(further)
        });
        Self { element, ..*self }
    }

    pub(super) fn inside_join(&self, list: &Expr) -> Self {
        self.inside_aggregate(Function::Sum, list)
    }

    fn elements(&self, axis: Axis<'a>, quantifier: Quantifier) -> Computed<Vec<Operand<'a>>> {
        let elements = match axis {
            Axis::Array(array) => self.many(array, quantifier.name(), false)?,
            Axis::Steps { steps, .. } => {
                let path = JsonPath { steps: steps.to_vec() };
                let followed = self.follow(&path)?;
                if quantifier == Quantifier::Every || followed.selection.values.is_empty() {
                    self.refuse_gap(&followed)?;
                }
                self.slip(&followed).map_or(Ok(()), Err)?;
                followed.selection.values.into_iter().map(Operand::borrowed).collect()
            }
        };
        if elements.is_empty() {
            return fail(self.say("over_nothing", &[("user", &quantifier.name())]), listed([]));
        }
        Ok(elements)
    }

    /// For an expression such as `$.lines[*].price * $.lines[*].quantity`: its value for each element.
    pub(super) fn for_each_element(&self, expr: &'a Expr) -> Option<Computed<Vec<Operand<'a>>>> {
        let axis = plural(expr, false).filter(|_| path_of(expr).is_none() && !matches!(expr, Expr::List(_)))?;
        let each = |element: &Operand<'a>| match element {
            Operand::Json(Cow::Borrowed(value)) => {
                Evaluator { element: Some(Element { axis, value }), ..*self }.value(expr)
            }
            other => Ok(other.clone()),
        };
        Some(self.elements(axis, Quantifier::Every).and_then(|elements| elements.iter().map(each).collect()))
    }

    fn depends_on_element(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Call(function, argument) if function.is_aggregate() => {
                self.inside_aggregate(*function, argument).depends_on_element(argument)
            }
            Expr::Subject(Subject::Path(path)) => self.element_on(path).is_some(),
            _ => {
                self.element_for(expr).is_some()
                    || expr.children().into_iter().any(|child| self.depends_on_element(child))
            }
        }
    }

    /// The check with its right side worked out, if that is the same number for every element. A sum of all the
    /// elements would otherwise be added up again for each.
    fn worked_out(&self, check: &'a Check) -> Option<Check> {
        let Test::Compare(comparison, right @ (Expr::Call(..) | Expr::Binary(..))) = &check.test else { return None };
        let value = (!self.depends_on_element(right)).then(|| self.value(right).ok())??;
        let number = Expr::Literal(value.json().filter(|value| value.is_number())?.clone());
        Some(Check { test: Test::Compare(*comparison, number), ..check.clone() })
    }

    pub(super) fn quantified(&self, check: &'a Check, quantifier: Quantifier) -> Computed<Judgement> {
        let axis = check.axis().ok_or_else(|| Unreadable::Other(format!("`{check}` has no path to many values")))?;
        let operands = self.elements(axis, quantifier)?;
        let elements: Vec<&Value> = operands.iter().filter_map(Operand::json).collect();
        let at = |value, explains| Evaluator { element: Some(Element { axis, value }), explains, ..*self };
        let worked_out = elements.first().and_then(|first| at(*first, false).worked_out(check));
        let judge = |value, explains| at(value, explains).judge(worked_out.as_ref().unwrap_or(check));
        let (mut held, mut first_failed, mut expected, mut actuals) = (0, None, None, Vec::new());
        for element in &elements {
            let judgement = judge(element, false)?;
            if judgement.passed && quantifier == Quantifier::Any {
                return Ok(judgement);
            }
            held += usize::from(judgement.passed);
            first_failed = first_failed.or((!judgement.passed).then_some(*element));
            expected = expected.or(judgement.expected);
            actuals.extend(judgement.actual.filter(|_| actuals.len() <= MAX_SHOWN));
        }
        let Some(failed) = first_failed else {
            return Ok(Judgement {
                passed: true,
                expected,
                actual: Some(listed(actuals)),
                note: None,
                near_miss: None,
            });
        };
        let mut judgement = judge(failed, true)?;
        let (count, failures) = (elements.len(), elements.len() - held);
        let summary = if quantifier == Quantifier::Any {
            judgement.actual = (!actuals.is_empty()).then(|| listed(actuals));
            self.say("none_holds", &[("count", &count)])
        } else {
            let place = self.place(failed).map_or(Cow::Borrowed("…"), |place| place.to_string().into());
            self.say("some_fail", &[("failures", &failures), ("count", &count), ("place", &place)])
        };
        // What other elements have is not misspelt.
        judgement.near_miss = judgement.near_miss.filter(|_| held == 0);
        Ok(Judgement { note: self.join(Some(summary), judgement.note), ..judgement })
    }
}
