//! Writes the checks for one predicate about one aspect of one response.

use serde_json::Value;

use super::aspect::{Aspect, is_repeated, operands, status};
use super::context::{Draft, Occasion};
use super::value::literal;
use crate::check::{Check, Comparison, Expr, Function, JsonPath, Kind, Quantifier, Segment, Subject, Test};
use crate::json::{self, JsonKind};
use crate::project::Rule;
use crate::task::reader::grammar::request::writes;
use crate::task::reader::grammar::syntax::{Operand, Part, Predicate, Said, Statement, Unit};
use crate::task::reader::names::fields::Slot;
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class;
use crate::task::reader::words::scan::{as_pattern, is_pattern};

pub(crate) struct Builder<'a> {
    pub statement: &'a Statement,
    pub on: &'a Occasion,
    pub words: &'a Vocabulary<'a>,
}

pub(crate) fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Eq => Comparison::Ne,
        Comparison::Ne => Comparison::Eq,
        Comparison::Gt => Comparison::Le,
        Comparison::Ge => Comparison::Lt,
        Comparison::Lt => Comparison::Ge,
        Comparison::Le => Comparison::Gt,
    }
}

fn negate(test: Test) -> Option<Test> {
    Some(match test {
        Test::Compare(comparison, value) => Test::Compare(opposite(comparison), value),
        Test::In { negated, list } => Test::In { negated: !negated, list },
        Test::Contains { negated, part } => Test::Contains { negated: !negated, part },
        Test::Matches { negated, pattern } => Test::Matches { negated: !negated, pattern },
        Test::Exists => Test::Missing,
        Test::Missing => Test::Exists,
        Test::Is(kind) => Test::IsNot(kind),
        Test::IsNot(_) | Test::Or(..) | Test::Conforms | Test::ConformsTo(_) | Test::Holds => return None,
    })
}

fn plain(left: Expr, test: Test) -> Check {
    Check { quantifier: None, left, test }
}

fn equals(value: impl Into<Value>) -> Test {
    Test::Compare(Comparison::Eq, Expr::Literal(value.into()))
}

fn call(function: Function, argument: Expr) -> Expr {
    Expr::Call(function, Box::new(argument))
}

fn path(path: JsonPath) -> Expr {
    Expr::Subject(Subject::Path(path))
}

/// How many fields of this name a response has, at any depth.
fn anywhere(name: &str) -> Option<Expr> {
    Some(call(Function::Count, path(JsonPath::parse(&format!("$..{name}")).ok()?)))
}

impl Builder<'_> {
    pub(crate) fn draft(&self, check: Check) -> Draft {
        Draft { on: self.on.clone(), check, rule: None, borrow: None }
    }

    pub(crate) fn drafts(&self, aspect: &Aspect<'_>, predicate: &Predicate) -> Option<Vec<Draft>> {
        let said = self.statement;
        let typed = said.has(Class::TypeWord) && !matches!(predicate.test, Said::Is(_));
        let sorted = said.has(Class::Sorted) && !matches!(predicate.test, Said::Sorted { .. });
        let failed = said.has_any(&[Class::FailsWith, Class::ErrorWord]) && !matches!(aspect, Aspect::Http);
        if typed || sorted || failed || self.passes_by_spelling(aspect, predicate) {
            return None;
        }
        let checks = match &predicate.test {
            Said::Valid | Said::Rule(_) => return self.rules(aspect, predicate),
            Said::Raw(check) => vec![(**check).clone()],
            _ => self.checks(aspect, predicate)?,
        };
        // The opposite of several checks is an "or", which no list of checks can say.
        let checks = match checks.as_slice() {
            _ if !predicate.negated => checks,
            // "Does not succeed" is about a refusal, and a crash is none.
            [only] if *only == plain(Subject::Outcome.into(), equals("ok")) => {
                vec![plain(Subject::Outcome.into(), equals("rejected"))]
            }
            [Check { test: Test::In { list: Expr::Literal(Value::Array(none)), .. }, left, quantifier }]
                if matches!(predicate.test, Said::Empty) =>
            {
                let differs = |value: &Value| Test::Compare(Comparison::Ne, Expr::Literal(value.clone()));
                none.iter()
                    .map(|value| Check { quantifier: *quantifier, left: left.clone(), test: differs(value) })
                    .collect()
            }
            [only] if only.quantifier != Some(Quantifier::Any) => {
                vec![Check { test: negate(only.test.clone())?, ..only.clone() }]
            }
            _ => return None,
        };
        let elsewhere = self.nowhere_else(aspect, predicate);
        Some(checks.into_iter().chain(elsewhere).map(|check| self.draft(check)).collect())
    }

    /// "Has no phone field" is about the whole response, which may not have the shape that the spec gave reason to expect.
    fn nowhere_else(&self, aspect: &Aspect<'_>, predicate: &Predicate) -> Option<Check> {
        let (Aspect::Field(slot), Said::Exists, true) = (aspect, &predicate.test, predicate.negated) else {
            return None;
        };
        let is_bare = |topic: &Vec<Part>| matches!(topic.as_slice(), [Part::Name(word)] if !word.key.contains('.'));
        let namesakes = self.words.fields(&self.on.call).slots.iter().filter(|own| own.field.name == slot.field.name);
        let is_only_one = namesakes.filter(|own| own.declared).count() <= 1;
        (self.statement.topics.iter().all(is_bare) && is_only_one)
            .then(|| Some(plain(anywhere(&slot.field.name)?, equals(0))))?
    }

    fn checks(&self, aspect: &Aspect<'_>, predicate: &Predicate) -> Option<Vec<Check>> {
        if let Some((left, is_whole_number)) = self.measure(aspect) {
            let number = |operand: &Operand| match operand {
                Operand::Number(number, None | Some(Unit::Counter | Unit::Characters | Unit::Elements)) => {
                    Some(Expr::Literal(number.clone()))
                }
                Operand::Number(..) if !is_whole_number => self.value(aspect, operand, false),
                _ => None,
            };
            return Some(
                comparisons(&predicate.test, number)?.into_iter().map(|test| plain(left.clone(), test)).collect(),
            );
        }
        if self.statement.has_any(&[Class::Length, Class::Count, Class::Sum]) {
            return None;
        }
        let left = match aspect {
            Aspect::Whole => return self.whole(predicate).map(|check| vec![check]),
            Aspect::Unheard(name) => {
                let anywhere = anywhere(name)?;
                let test = Test::Compare(Comparison::Ne, Expr::Literal(0.into()));
                return (matches!(predicate.test, Said::Exists) && !is_repeated(self.statement))
                    .then(|| vec![plain(anywhere, test)]);
            }
            Aspect::Header(name) => return self.header(name, aspect, predicate),
            Aspect::Field(slot) => path(slot.path.clone()),
            Aspect::Path(own) => path(own.clone()),
            Aspect::Http => Expr::Subject(Subject::HttpStatus),
            Aspect::Outcome => {
                let Said::Compare(Comparison::Eq, said) = &predicate.test else { return None };
                // "Is not refused" would hold of a crash.
                let outcome = status(said).filter(|outcome| !predicate.negated || outcome == "ok")?;
                return Some(vec![plain(Subject::Outcome.into(), equals(outcome))]);
            }
            Aspect::Duration => Expr::Subject(Subject::Duration),
        };
        // What is not in the body, such as the duration, has no JSON kind.
        let (kind, repeated) = match aspect {
            Aspect::Field(slot) => (Some(slot.field.kind), slot.is_repeated()),
            Aspect::Path(_) => (Some(JsonKind::Unknown), false),
            _ => (None, false),
        };
        let quantifier =
            repeated.then(|| if self.statement.has(Class::Any) { Quantifier::Any } else { Quantifier::Every });
        let is_text = kind.is_some_and(|kind| kind == JsonKind::String || kind.is_open());
        let matches = |pattern: String| vec![Test::Matches { negated: false, pattern: literal(&pattern) }];
        let tests = match &predicate.test {
            Said::Sorted { descending } if repeated => {
                let function = if *descending { Function::SortedDesc } else { Function::Sorted };
                return Some(vec![plain(call(function, left), Test::Holds)]);
            }
            Said::Unique if repeated => return Some(vec![plain(call(Function::Unique, left), Test::Holds)]),
            Said::Empty if kind == Some(JsonKind::Array) && !repeated => {
                return Some(vec![plain(call(Function::Count, left), equals(0))]);
            }
            // What "empty" means depends on the type, so an unknown one waits for the response.
            Said::Empty if matches!(kind, Some(JsonKind::String | JsonKind::Null)) => {
                vec![Test::In { negated: false, list: Expr::Literal(Value::Array(vec![Value::Null, "".into()])) }]
            }
            Said::Empty if kind == Some(JsonKind::Object) && !repeated && predicate.negated => {
                return Some(vec![plain(call(Function::Length, left), equals(0))]);
            }
            Said::Empty if matches!(kind, Some(JsonKind::Number | JsonKind::Boolean)) => vec![equals(Value::Null)],
            Said::Exists if kind.is_some() => {
                vec![Test::Exists]
            }
            // "The tags are strings" is about the elements.
            Said::Is(wanted) if kind.is_some() && (kind != Some(JsonKind::Array) || *wanted == Kind::Array) => {
                vec![Test::Is(*wanted)]
            }
            Said::Starts(start) if is_text => matches(format!("^{}", as_pattern(&Self::fragment(start)?))),
            Said::Ends(end) if is_text => matches(format!("{}$", as_pattern(&Self::fragment(end)?))),
            Said::Matches(pattern) if is_text => is_pattern(pattern).then(|| matches(pattern.clone()))?,
            Said::Contains(parts) if is_text || self.holds_text(aspect) => {
                let contains = |part| Some(Test::Contains { negated: false, part: literal(&Self::fragment(part)?) });
                let is_text_too = |part: &Operand| is_text || matches!(part, Operand::Text(_));
                parts.iter().map(|part| contains(part).filter(|_| is_text_too(part))).collect::<Option<_>>()?
            }
            test => {
                let tests = comparisons(test, |operand| self.value(aspect, operand, predicate.explicit))?;
                let can_order = kind.is_none_or(|kind| kind == JsonKind::Number || kind.is_open());
                let is_sound = |test: &Test| match test {
                    Test::Compare(Comparison::Eq | Comparison::Ne, value) => !matches!(value, Expr::Duration(_)),
                    Test::Compare(_, value) => {
                        can_order
                            && !matches!(
                                value,
                                Expr::StatusClass(_) | Expr::Literal(Value::String(_) | Value::Null | Value::Bool(_))
                            )
                    }
                    _ => true,
                };
                tests.iter().all(is_sound).then_some(tests)?
            }
        };
        (tests.len() == 1 || quantifier != Some(Quantifier::Any)).then_some(())?;
        Some(tests.into_iter().map(|test| Check { quantifier, left: left.clone(), test }).collect())
    }

    /// An array whose elements are not objects.
    fn holds_text(&self, aspect: &Aspect<'_>) -> bool {
        let Aspect::Field(slot) = aspect else { return false };
        let inside =
            |other: &Slot| other.segments.len() > slot.segments.len() && other.segments.starts_with(&slot.segments);
        slot.field.kind == JsonKind::Array && !self.words.fields(&self.on.call).slots.iter().any(inside)
    }

    /// The count, length or sum that the statement is about, and whether it is a whole number.
    fn measure(&self, aspect: &Aspect<'_>) -> Option<(Expr, bool)> {
        let said = self.statement;
        let has_unit =
            |unit: Unit| operands(said).any(|operand| matches!(operand, Operand::Number(_, Some(own)) if *own == unit));
        let counts =
            said.has_any(&[Class::Count, Class::Length]) || has_unit(Unit::Elements) || has_unit(Unit::Counter);
        let (slot, fields) =
            (if let Aspect::Field(slot) = aspect { Some(slot) } else { None }, self.words.fields(&self.on.call));
        let measured = match slot.map(|slot| (slot, slot.field.kind, slot.is_repeated())) {
            Some((slot, JsonKind::Number, true)) if said.has(Class::Sum) => {
                return Some((call(Function::Sum, path(slot.path.clone())), false));
            }
            Some((slot, JsonKind::Array, false)) if (counts || said.topic_follows) && !has_unit(Unit::Characters) => {
                call(Function::Count, path(slot.path.clone()))
            }
            Some((slot, JsonKind::String, false)) if said.has(Class::Length) || has_unit(Unit::Characters) => {
                call(Function::Length, path(slot.path.clone()))
            }
            None if matches!(aspect, Aspect::Whole) && fields.is_list && (counts || !said.topics.is_empty()) => {
                call(Function::Count, path(JsonPath::from_segments(&[Segment::Wildcard])))
            }
            _ => return None,
        };
        // "Does not have one tag" may mean that it has none.
        let denies_one = said.is_negated() && operands(said).any(|one| matches!(one, Operand::Number(n, _) if *n == 1));
        (operands(said).next().is_some() && !denies_one && !said.has_any(&[Class::Sum, Class::Every, Class::Any]))
            .then_some((measured, true))
    }

    fn header(&self, name: &str, aspect: &Aspect<'_>, predicate: &Predicate) -> Option<Vec<Check>> {
        let left = Expr::Subject(Subject::Header(name.to_owned()));
        let matches = |pattern: String| Test::Matches { negated: false, pattern: literal(&pattern) };
        let is_media_type = name.eq_ignore_ascii_case("content-type");
        let test = match &predicate.test {
            Said::Exists => Test::Exists,
            Said::Json if is_media_type => matches("(?i)json".to_owned()),
            Said::Contains(parts) if matches!(parts.as_slice(), [Operand::Text(word)] if word.is(Class::Json)) => {
                matches("(?i)json".to_owned())
            }
            Said::Contains(parts) if parts.len() == 1 => {
                Test::Contains { negated: false, part: literal(&Self::fragment(parts.first()?)?) }
            }
            Said::Starts(start) => matches(format!("^{}", as_pattern(&Self::fragment(start)?))),
            // Nobody who names a media type means to forbid a charset after it.
            Said::Compare(Comparison::Eq, Operand::Text(word))
                if is_media_type && word.text.contains('/') && !word.text.contains(';') =>
            {
                matches(format!("(?i)^{} *(;|$)", regex::escape(&word.text)))
            }
            Said::Compare(comparison @ (Comparison::Eq | Comparison::Ne), operand @ Operand::Text(_)) => {
                Test::Compare(*comparison, self.value(aspect, operand, true)?)
            }
            test => {
                let number = |operand: &Operand| {
                    if let Operand::Number(n, None) = operand { Some(Expr::Literal(n.clone())) } else { None }
                };
                return Some(
                    comparisons(test, number)?
                        .into_iter()
                        .map(|test| plain(call(Function::Number, left.clone()), test))
                        .collect(),
                );
            }
        };
        Some(vec![plain(left, test)])
    }

    /// What can be said with no field in view.
    fn whole(&self, predicate: &Predicate) -> Option<Check> {
        let (status, body) = (Expr::Subject(Subject::HttpStatus), Expr::Subject(Subject::Body));
        let root = || path(JsonPath::from_segments(&[]));
        let answers = self.statement.has_any(&[Class::Returns, Class::Response]);
        // A search that finds nothing still answers 200.
        let asked = &self.on.call;
        let is_one_thing = !self.statement.has(Class::Presence)
            && !writes(asked)
            && !asked.target.contains('?')
            && (asked.operation.is_none() || !asked.arguments.is_empty());
        Some(match &predicate.test {
            // Negated, this becomes `== 404`: a thing that is not there is more than a failed request.
            Said::Exists if predicate.negated && is_one_thing => {
                plain(status, Test::Compare(Comparison::Ne, Expr::Literal(404.into())))
            }
            Said::Exists if is_one_thing && !answers => plain(Subject::Outcome.into(), equals("ok")),
            Said::Json if !predicate.negated => plain(root(), Test::Exists),
            Said::Conforms if self.on.call.operation.is_some() => plain(body, Test::Conforms),
            Said::Is(kind @ (Kind::Array | Kind::Object)) if answers && self.words.fields(&self.on.call).is_list => {
                plain(root(), Test::Is(*kind))
            }
            Said::Empty if self.words.fields(&self.on.call).is_list => plain(call(Function::Count, root()), equals(0)),
            // JSON may escape other characters, so only plain text is sure to appear as it is written.
            Said::Contains(parts) if answers || self.on.call.operation.is_none() => {
                let [Operand::Text(word)] = parts.as_slice() else { return None };
                let is_plain =
                    word.is_literal() && word.text.chars().all(|c| c.is_ascii_alphanumeric() || " _-.,:".contains(c));
                is_plain.then(|| plain(body, Test::Contains { negated: false, part: literal(&word.text) }))?
            }
            _ => return None,
        })
    }

    fn rules(&self, aspect: &Aspect<'_>, predicate: &Predicate) -> Option<Vec<Draft>> {
        let fields = self.words.fields(&self.on.call);
        let applies =
            |rule: &Rule| rule.check.paths().all(|path| fields.at(path).is_some() || path.segments().is_none());
        let of_answer = self.statement.has_any(&[Class::Returns, Class::Response]);
        let rules: Vec<_> = match (&predicate.test, aspect) {
            _ if self.statement.has_any(&[Class::Length, Class::Count, Class::Sum]) => return None,
            (Said::Rule(phrase), Aspect::Whole) => {
                vec![self.words.rule_called(phrase).filter(|(_, rule)| applies(rule) || fields.slots.is_empty())?]
            }
            (Said::Valid, Aspect::Field(slot)) => self.words.validity_rules(&slot.path).collect(),
            (Said::Valid, Aspect::Whole) if !of_answer => {
                fields.slots.iter().flat_map(|slot| self.words.validity_rules(&slot.path)).collect()
            }
            _ => return None,
        };
        match rules.as_slice() {
            [] => None,
            [(_, rule)] if predicate.negated && rule.check.quantifier.is_none() => {
                Some(vec![self.draft(plain(rule.check.left.clone(), negate(rule.check.test.clone())?))])
            }
            _ if predicate.negated => None,
            _ => Some(
                rules
                    .iter()
                    .map(|(name, rule)| Draft { rule: Some((*name).to_owned()), ..self.draft(rule.check.clone()) })
                    .collect(),
            ),
        }
    }
}

fn comparisons(said: &Said, value: impl Fn(&Operand) -> Option<Expr>) -> Option<Vec<Test>> {
    Some(match said {
        Said::Compare(comparison, operand) => vec![Test::Compare(*comparison, value(operand)?)],
        Said::Range(
            low @ Operand::Number(Value::Number(from), from_unit),
            high @ Operand::Number(Value::Number(to), unit),
        ) => {
            // The unit of "100 to 500 ms" belongs to both ends.
            let low =
                if from_unit.is_none() { &Operand::Number(Value::Number(from.clone()), unit.clone()) } else { low };
            (json::decimal(from)? <= json::decimal(to)? || from_unit != unit && from_unit.is_some()).then_some(())?;
            vec![Test::Compare(Comparison::Ge, value(low)?), Test::Compare(Comparison::Le, value(high)?)]
        }
        Said::OneOf(operands) => {
            let values: Vec<Expr> = operands.iter().map(value).collect::<Option<_>>()?;
            let literals =
                values.iter().map(|value| if let Expr::Literal(value) = value { Some(value.clone()) } else { None });
            let list = literals
                .collect::<Option<_>>()
                .map_or(Expr::List(values), |values| Expr::Literal(Value::Array(values)));
            vec![Test::In { negated: false, list }]
        }
        _ => return None,
    })
}
