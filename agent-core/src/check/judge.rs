//! Whether a check holds.

use serde_json::Value;

use super::ast::{Check, Comparison, Expr, Function, Kind, Subject, Test, Word};
use super::compute::Evaluator;
use super::failure::{Computed, Failure, Stop, listed};
use super::operand::{Likeness, Operand};
use super::pattern;
use super::scope::{Judgement, Scope, Unreadable};
use crate::phrases::Lang;
use crate::template;

/// Whether a test holds.
type Finding = Result<bool, Explained>;

/// A test that fails, negated or not, with the note that says why.
struct Explained(String);

impl Check {
    /// With its note in English.
    pub(crate) fn evaluate(&self, scope: &Scope<'_>) -> Result<Judgement, Unreadable> {
        self.evaluate_in(scope, Lang::En)
    }

    pub(crate) fn evaluate_in(&self, scope: &Scope<'_>, lang: Lang) -> Result<Judgement, Unreadable> {
        let evaluator = Evaluator::new(scope, lang);
        match matches!(self.test, Test::Or(..)).then(|| self.groups()) {
            Some(groups) if groups.len() > 1 => evaluator.either(&groups),
            _ => evaluator.whole(self),
        }
    }
}

fn settle(judgement: Computed<Judgement>, expected: impl FnOnce() -> Option<Value>) -> Result<Judgement, Unreadable> {
    judgement.or_else(|stop| match stop {
        Stop::Unreadable(unreadable) => Err(unreadable),
        Stop::Fail(failure) => {
            let Failure { note, actual, near_miss, .. } = *failure;
            Ok(Judgement { passed: false, expected: expected(), actual, note, near_miss })
        }
    })
}

fn judgement(finding: Finding, expected: Option<Value>, actual: Option<Value>) -> Judgement {
    Judgement {
        passed: matches!(finding, Ok(true)),
        expected,
        actual,
        note: finding.err().map(|Explained(note)| note),
        near_miss: None,
    }
}

impl<'a> Evaluator<'a> {
    /// The check with its quantifier, which covers all its sides.
    pub(super) fn whole(&self, check: &'a Check) -> Result<Judgement, Unreadable> {
        match check.quantifier {
            Some(quantifier) => settle(self.quantified(check, quantifier), || self.expected(check)),
            None => self.judge(check),
        }
    }

    /// The check without its quantifier.
    pub(super) fn judge(&self, check: &'a Check) -> Result<Judgement, Unreadable> {
        let judged = match (&check.test, &check.left) {
            (Test::Exists, Expr::Subject(subject)) => self.exists(subject),
            (Test::Missing, Expr::Subject(subject)) => self.missing(subject),
            (test @ (Test::Exists | Test::Missing), Expr::Variable(name)) => {
                let value = self.scope.variables.get(name);
                Ok(judgement(Ok(value.is_some() == (*test == Test::Exists)), None, value))
            }
            (test @ (Test::Exists | Test::Missing), part @ Expr::Make(_, whole)) => self.part(part, whole, test),
            (Test::Or(..), _) => return self.either(&Check { quantifier: None, ..check.clone() }.sides()),
            (Test::Conforms, _) => self.conforms(),
            (Test::ConformsTo(schema), left) => self.conforms_to(left, schema),
            (Test::Holds, Expr::Call(function, argument)) if function.is_predicate() => self.holds(*function, argument),
            _ => self.compared(check),
        };
        settle(judged, || self.expected(check))
    }

    fn expected(&self, check: &'a Check) -> Option<Value> {
        match &check.test {
            Test::Is(kind) => Some(kind.name().into()),
            Test::IsNot(kind) => Some(format!("not {}", kind.name()).into()),
            Test::ConformsTo(_) => None,
            test => self.quiet().value(test.right()?).ok().map(|right| right.shown()),
        }
    }

    fn compared(&self, check: &'a Check) -> Computed<Judgement> {
        let left = match (self.value(&check.left)?, &check.test) {
            (left, Test::Contains { .. } | Test::Matches { .. } | Test::Is(_) | Test::IsNot(_)) => left.time_as_text(),
            (left, _) => left,
        };
        let (finding, expected) = self.test(check, &left).map_err(|stop| match (stop, check.test.right()) {
            // The left side is there, so the report must not show it as the one that is absent.
            (Stop::Fail(failure), Some(right)) => {
                let note = self.join(Some(self.say("no_right_side", &[("right", right)])), failure.note);
                Failure { note, actual: Some(left.shown()), ..*failure }.into()
            }
            (stop, _) => stop,
        })?;
        Ok(judgement(finding, Some(expected), Some(left.shown())))
    }

    /// The finding, and what was expected.
    fn test(&self, check: &'a Check, left: &Operand<'a>) -> Computed<(Finding, Value)> {
        match &check.test {
            Test::Compare(comparison, right) => {
                let is_always_text =
                    matches!(check.left, Expr::Subject(Subject::Body | Subject::Header(_) | Subject::Form(_)));
                let right = self.right_side(right, is_always_text)?;
                Ok((self.compare(left, *comparison, &right), right.shown()))
            }
            Test::In { negated, list } => {
                let items = self.many(list, "in", false)?;
                Ok((self.among(left, &items, *negated), listed(items.iter().map(Operand::shown))))
            }
            Test::Contains { negated, part } => {
                let part = self.right_side(part, left.text().is_some())?.time_as_text();
                Ok((self.contains(left, &part, *negated), part.shown()))
            }
            Test::Matches { negated, pattern } => {
                let pattern = self.pattern(pattern)?;
                let regex = pattern::regex(&pattern).map_err(|why| Unreadable::Other(why.to_string()))?;
                let text = left.text().ok_or_else(|| Explained(self.needs("matches", "string", left)));
                Ok((text.map(|text| regex.is_match(text) != *negated), pattern.into()))
            }
            Test::Is(kind) => Ok((self.is(left, *kind), kind.name().into())),
            Test::IsNot(kind) => Ok((Ok(!left.is(*kind)), format!("not {}", kind.name()).into())),
            _ => Err(Unreadable::Other(format!("`{check}` is not a complete check")).into()),
        }
    }

    /// `"${id}"` keeps the variable's type, except where only text could ever be meant.
    fn right_side(&self, expr: &'a Expr, as_text: bool) -> Computed<Operand<'a>> {
        match expr {
            Expr::Literal(Value::String(text)) if as_text => {
                Ok(Operand::owned(template::fill_text(text, self.scope.variables)?))
            }
            _ => self.value(expr),
        }
    }

    /// A variable inside a pattern stands for its own text; one that is the whole pattern is the pattern.
    fn pattern(&self, expr: &'a Expr) -> Computed<String> {
        match expr {
            Expr::Literal(Value::String(text)) if !template::is_one_placeholder(text) => {
                Ok(template::fill_text_with(text, self.scope.variables, |value| regex::escape(&value))?)
            }
            _ => {
                let pattern = self.right_side(expr, true)?.time_as_text();
                pattern
                    .text()
                    .map_or_else(|| self.wrong_type("matches", "string", &pattern), |text| Ok(text.to_owned()))
            }
        }
    }

    fn type_clash(&self, likeness: Likeness, left: &Operand<'_>, right: &Operand<'_>) -> Explained {
        let key = match likeness {
            Likeness::OnlyTypeDiffers if left.type_name() == right.type_name() => "only_type_inside",
            Likeness::OnlyTypeDiffers => "only_type",
            _ => "other_type",
        };
        Explained(self.say(key, &[("left", &left.type_name()), ("right", &right.type_name())]))
    }

    fn compare(&self, left: &Operand<'_>, comparison: Comparison, right: &Operand<'_>) -> Finding {
        if matches!(comparison, Comparison::Eq | Comparison::Ne) {
            return match left.likeness(right) {
                Likeness::Same => Ok(comparison == Comparison::Eq),
                Likeness::Different => Ok(comparison == Comparison::Ne),
                clash => Err(self.type_clash(clash, left, right)),
            };
        }
        self.order_of_sides(left, right)
            .map(|order| comparison.accepts(order))
            .map_err(|why| Explained(self.unordered(why, left, right)))
    }

    /// A value is not among items that it cannot be compared with, but that must not make the negation pass.
    fn among(&self, value: &Operand<'_>, items: &[Operand<'_>], negated: bool) -> Finding {
        let find = |wanted: Likeness| items.iter().find(|item| value.likeness(item) == wanted);
        if find(Likeness::Same).is_some() {
            return Ok(!negated);
        }
        if let Some(item) = find(Likeness::OnlyTypeDiffers) {
            return Err(self.type_clash(Likeness::OnlyTypeDiffers, value, item));
        }
        match find(Likeness::OtherType) {
            Some(item) if items.iter().all(|item| item.type_name() != value.type_name()) => {
                Err(self.type_clash(Likeness::OtherType, value, item))
            }
            _ => Ok(negated),
        }
    }

    fn contains(&self, whole: &Operand<'_>, part: &Operand<'_>, negated: bool) -> Finding {
        match (whole.text(), part.text(), whole.elements()) {
            (Some(_), Some(""), _) => Err(Explained(self.say("empty_part", &[]))),
            (Some(whole), Some(part), _) => Ok(whole.contains(part) != negated),
            (Some(_), None, _) => Err(Explained(self.say("part_is_not_text", &[("found", &part.type_name())]))),
            (None, _, Some(items)) => self.among(part, &items, negated),
            (None, _, None) => Err(Explained(self.needs("contains", "string/array", whole))),
        }
    }

    fn is(&self, value: &Operand<'_>, kind: Kind) -> Finding {
        match kind {
            _ if value.is(kind) => Ok(true),
            Kind::Truthy => Ok(false),
            Kind::Datetime if value.text().is_some() => Err(Explained(self.say("not_a_datetime", &[]))),
            _ => Err(Explained(self.say("is_of_type", &[("found", &value.type_name())]))),
        }
    }

    /// What `exists` finds. A flag that is not set and an empty body are not there.
    fn presence(&self, subject: &Subject) -> Computed<Value> {
        let value = match subject {
            Subject::Path(path) => {
                let followed = self.follow(path)?;
                return match followed.selection.values.as_slice() {
                    [] => Err(self.nothing(&followed).into()),
                    [only] => Ok((*only).clone()),
                    many => Ok(listed(many.iter().copied().cloned())),
                };
            }
            _ => self.subject(subject)?.shown(),
        };
        if (subject.is_flag() && value == false) || (*subject == Subject::Body && value == "") {
            return Err(self.absent(None, true).into());
        }
        Ok(value)
    }

    fn exists(&self, subject: &Subject) -> Computed<Judgement> {
        let value = self.presence(subject)?;
        if let Subject::Path(path) = subject
            && !path.is_singular()
        {
            self.refuse_gap(&self.follow(path)?)?;
        }
        Ok(judgement(Ok(true), None, Some(value)))
    }

    fn missing(&self, subject: &Subject) -> Computed<Judgement> {
        match self.quiet().presence(subject) {
            Ok(value) => return Ok(judgement(Ok(false), None, Some(value))),
            Err(Stop::Fail(failure)) if failure.cleanly_absent => return Ok(judgement(Ok(true), None, None)),
            Err(_) => {}
        }
        let failure = match self.presence(subject) {
            Err(Stop::Fail(failure)) => *failure,
            other => other.map(|_| Failure::default())?,
        };
        Err(Failure { note: self.join(Some(self.say("needs_parent", &[])), failure.note), ..failure }.into())
    }

    /// `exists` or `missing` of what `at` or `split` picks. What it picks from must be there.
    fn part(&self, part: &'a Expr, arguments: &'a [Expr], test: &Test) -> Computed<Judgement> {
        arguments.iter().try_for_each(|argument| self.value(argument).map(drop))?;
        let value = match self.value(part) {
            Err(Stop::Fail(failure)) if failure.cleanly_absent => None,
            other => Some(other?.shown()),
        };
        Ok(judgement(Ok(value.is_some() == (*test == Test::Exists)), None, value))
    }

    fn conforms(&self) -> Computed<Judgement> {
        let violations = (self.scope.conformance)().map_err(|why| match self.root() {
            Err(unreadable) if !self.scope.observation.text.is_empty() => unreadable,
            _ => Unreadable::Other(self.lang.translate_error(&why.to_string())),
        })?;
        Ok(self.by_violations(violations))
    }

    pub(super) fn by_violations(&self, violations: Vec<String>) -> Judgement {
        let violations: Vec<_> = violations.iter().map(|violation| self.lang.translate_error(violation)).collect();
        let finding = match violations.first() {
            Some(first) => Err(Explained(self.say("violations", &[("count", &violations.len()), ("first", first)]))),
            None => Ok(true),
        };
        judgement(finding, None, Some(listed(violations.into_iter().map(Value::from))))
    }

    fn holds(&self, function: Function, argument: &'a Expr) -> Computed<Judgement> {
        let values = self.aggregated(function, argument)?;
        let key = if function == Function::Unique { "repeated" } else { "out_of_order" };
        let breach = self.breach(function, &values)?.map(|position| {
            let place = values.get(position).and_then(|value| self.place(value.json()?));
            self.say(key, &[("place", &place.map_or_else(|| format!("[{position}]"), |place| place.to_string()))])
        });
        Ok(judgement(
            breach.map(Explained).map_or(Ok(true), Err),
            None,
            Some(listed(values.iter().map(Operand::shown))),
        ))
    }
}
