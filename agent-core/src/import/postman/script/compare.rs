//! JavaScript's tests on values, each as a condition.

use std::cmp::Ordering;

use serde_json::Value;

use super::Cond;
use super::cond::Atom;
use super::text::status_named;
use crate::import::postman::value::{Form, Term, Ty, Val};
use crate::json;

impl Term {
    /// The ways in which it is `undefined`.
    fn absent(&self) -> Vec<String> {
        let parents =
            self.optional.iter().flat_map(|parent| [format!("{parent} missing"), format!("{parent} == null")]);
        let can_be_absent = self.may_be_absent() && self.text != "$";
        parents
            .filter(|side| side != "$ missing")
            .chain(can_be_absent.then(|| format!("{} missing", self.text)))
            .collect()
    }

    /// A test that nothing absent passes.
    pub(super) fn test(&self, holds: &str, fails: &str) -> Atom {
        let fails = [self.absent(), vec![format!("{} {fails}", self.text)]].concat();
        Atom { holds: vec![format!("{} {holds}", self.text)], fails, ..Atom::default() }
    }

    /// An object has a `length` in a check, and none in JavaScript.
    fn if_measurable(&self, cond: Cond) -> Cond {
        let Form::Length(path) = &self.form else { return cond };
        let atom = Atom {
            holds: vec![format!("{path} is not object")],
            fails: vec![format!("{path} is object")],
            ..Atom::default()
        };
        Cond::all([atom.into(), cond])
    }
}

pub(super) fn in_filter(value: &Val) -> Option<String> {
    match value {
        Val::Term(term) if !term.is_path() && term.name().is_none() => None,
        Val::Term(_) | Val::Const(_) => value.operand(),
        _ => None,
    }
}

pub(super) fn filter(left: &Val, operator: &str, right: &Val) -> Option<String> {
    Some(format!("{} {operator} {}", in_filter(left)?, in_filter(right)?))
}

pub(super) fn truthy(value: &Val) -> Cond {
    match value.settled() {
        Val::Undefined | Val::NaN | Val::Const(Value::Null) => Cond::Always(false),
        Val::Const(constant) => Cond::Always(*constant != false && *constant != "" && constant.as_f64() != Some(0.0)),
        Val::Cond(cond) | Val::Truth(cond) => cond.clone(),
        Val::Choice(choice) => choice.truth.clone(),
        Val::Position(cond, 0) => cond.clone(),
        Val::Match(_) => present(value),
        Val::Term(term) if term.ty == Ty::Date => Cond::Always(true),
        // A step that needs a token which was not captured is not sent anyway.
        Val::Term(term) if term.name().is_some_and(crate::secret::is_secret_name) => Cond::Always(true),
        Val::Term(term) if term.ty == Ty::Number => term.if_measurable(term.test("!= 0", "== 0").into()),
        Val::Term(term) => {
            let filter = term.is_path().then(|| {
                ["", " != null", " != false", " != 0", " != \"\""]
                    .map(|test| format!("{}{test}", term.text))
                    .join(" && ")
            });
            Atom { filter, ..term.test("is truthy", "is not truthy") }.into()
        }
        Val::Unknown | Val::Index(..) | Val::Random { .. } | Val::Host(_) | Val::Position(..) => Cond::Unknown,
        _ => Cond::Always(true),
    }
}

/// `value !== undefined`
pub(super) fn defined(value: &Val) -> Cond {
    match value.settled() {
        Val::Undefined => Cond::Always(false),
        Val::Term(term) if term.text == "$" => Cond::of("$ exists".to_owned(), []),
        Val::Term(term) => match &term.form {
            _ if term.may_be_absent() => {
                let filter = term.is_path().then(|| term.text.clone());
                Atom { holds: vec![format!("{} exists", term.text)], fails: term.absent(), filter, ..Atom::default() }
                    .into()
            }
            Form::Variable(..) => Cond::of(format!("{} exists", term.text), [format!("{} missing", term.text)]),
            _ if term.reads_response => term.if_measurable(Cond::of(format!("{} is not null", term.text), [])),
            _ => Cond::Always(true),
        },
        Val::Unknown | Val::Host(_) | Val::Truth(_) | Val::Choice(_) => Cond::Unknown,
        _ => Cond::Always(true),
    }
}

/// `value != null`
pub(super) fn present(value: &Val) -> Cond {
    match value.settled() {
        Val::Const(Value::Null) => Cond::Always(false),
        Val::Match(found) => {
            let [text, pattern] = &**found;
            super::text::matches(text, pattern)
        }
        Val::Term(term) if term.is_path() => {
            Atom { filter: Some(format!("{0} && {0} != null", term.text)), ..term.test("is not null", "== null") }
                .into()
        }
        _ => defined(value),
    }
}

/// `kind` is a type as `is` names it, or `undefined`.
pub(super) fn is_kind(value: &Val, kind: &str) -> Cond {
    match value.settled() {
        _ if kind == "undefined" => defined(value).not(),
        _ if !["null", "boolean", "number", "integer", "string", "array", "object"].contains(&kind) => Cond::Unknown,
        Val::Const(constant) if kind == "integer" => Cond::Always(constant.as_f64().is_some_and(|n| n.fract() == 0.0)),
        Val::Const(constant) => Cond::Always(json::type_name(constant) == kind),
        Val::Undefined => Cond::Always(false),
        Val::Array(_) | Val::Kept(_) => Cond::Always(kind == "array"),
        Val::List(list) if kind == "array" && !list.is_set => Cond::Every(list.clone(), Cond::Always(true).into()),
        Val::Object(_) => Cond::Always(kind == "object"),
        Val::Term(term) if term.ty != Ty::Date => term.test(&format!("is {kind}"), &format!("is not {kind}")).into(),
        _ => Cond::Unknown,
    }
}

/// `===`, which for arrays and objects is taken deeply.
pub(super) fn equal(left: &Val, right: &Val) -> Cond {
    let is_undefined = |value: &Val| matches!(value, Val::Undefined);
    match (left, right) {
        (Val::Unknown, _) | (_, Val::Unknown) => Cond::Unknown,
        (value, other) | (other, value) if is_undefined(other) => defined(value).not(),
        (Val::NaN, _) | (_, Val::NaN) => Cond::Always(false),
        (Val::Cond(cond), Val::Const(Value::Bool(wanted))) | (Val::Const(Value::Bool(wanted)), Val::Cond(cond)) => {
            if *wanted {
                cond.clone()
            } else {
                cond.clone().not()
            }
        }
        (Val::Cond(first), Val::Cond(second)) => {
            Cond::all([first.clone().implies(second.clone()), second.clone().implies(first.clone())])
        }
        (Val::TypeOf(term), kind) | (kind, Val::TypeOf(term)) => {
            let value = Val::Term(term.clone());
            match kind.as_str() {
                Some("object") => Cond::any(["object", "array", "null"].map(|kind| is_kind(&value, kind))),
                Some(kind @ ("undefined" | "string" | "number" | "boolean")) => is_kind(&value, kind),
                _ => Cond::Unknown,
            }
        }
        (Val::Json(first), Val::Json(second)) => equal(first, second),
        (Val::Json(value), Val::Const(Value::String(text))) | (Val::Const(Value::String(text)), Val::Json(value)) => {
            let wanted = json::parse(text).ok().filter(|wanted| text.eq(&Value::to_string(wanted)));
            wanted.map_or(Cond::Unknown, |wanted| equal(value, &Val::from(&wanted)))
        }
        (Val::Position(found, least), place) if place.as_f64() == Some(*least as f64) => found.clone().not(),
        (Val::Kept(some), none) if none.items().is_some_and(|items| items.is_empty()) => some.clone().not(),
        (Val::Match(_), Val::Const(Value::Null)) => present(left).not(),
        (Val::Keys(term), names) => equal(&Val::applied("keys", &[&Val::Term(term.clone())], Ty::Any), names),
        (time, text) if time.ty() == Ty::Date && text.as_str() == Some("Invalid Date") => {
            super::chai::not_a_number(&time.numeric())
        }
        (Val::List(list), other) | (other, Val::List(list)) => list.equals(other),
        (Val::Host(name), reason) | (reason, Val::Host(name)) if name == "response.status" => status_named(reason),
        _ => match (left.constant().zip(right.constant()), left.term(), right.term()) {
            (Some((left, right)), ..) => Cond::Always(json::same(&left, &right)),
            (_, Some(first), Some(second)) if second.reads_response && !first.reads_response => {
                term_equals(second, left)
            }
            (_, Some(term), _) => term_equals(term, right),
            (_, _, Some(term)) => term_equals(term, left),
            _ => fields_equal(left, right).unwrap_or(Cond::Unknown),
        },
    }
}

/// An object that a script has made of parts of the response, beside a constant one with the same keys.
fn fields_equal(made: &Val, wanted: &Val) -> Option<Cond> {
    let (made, wanted) = (made.fields()?, wanted.constant()?);
    let wanted = wanted.as_object().filter(|wanted| wanted.len() == made.len())?;
    let each = made.iter().map(|(key, field)| Some(equal(field, &Val::from(wanted.get(key)?))));
    each.collect::<Option<Vec<_>>>().map(Cond::all)
}

fn term_equals(term: &std::rc::Rc<Term>, other: &Val) -> Cond {
    if let Some(distinct) = other
        .term()
        .and_then(|other| super::lists::all_distinct(term, other).or_else(|| super::lists::all_distinct(other, term)))
    {
        return distinct;
    }
    let Some(right) = other.operand().filter(|_| term.ty != Ty::Date && other.ty() != Ty::Date) else {
        return Cond::Unknown;
    };
    let kind = if let Val::Const(constant) = other { Some(json::type_name(constant)) } else { None };
    let mut atom = term.test(&format!("== {right}"), &format!("!= {right}"));
    atom.filter = filter(&Val::Term(term.clone()), "==", other);
    // `first + last` may be either.
    let as_text = matches!(other.form(), Some(Form::Sum(_))).then(|| super::crypto::text_in(other).operand());
    atom.holds.extend(as_text.flatten().map(|text| format!("{} == {text}", term.text)));
    atom.mismatches.extend(
        kind.filter(|kind| *kind != "null" && term.ty != other.ty()).map(|kind| format!("{} is not {kind}", term.text)),
    );
    if matches!(right.as_str(), "\"\"" | "0") {
        // `id !== ""` is said of numbers too.
        atom.fails.splice(..0, std::mem::take(&mut atom.mismatches));
    }
    let cond = term.if_measurable(atom.into());
    other.term().map_or(cond.clone(), |other| other.if_measurable(cond))
}

/// `==`
pub(super) fn loosely_equal(left: &Val, right: &Val) -> Cond {
    let is_nothing = |value: &Val| matches!(value, Val::Undefined | Val::Const(Value::Null));
    match (left, right) {
        (value, other) | (other, value) if is_nothing(other) => present(value).not(),
        _ if left.ty() == right.ty() && left.ty() != Ty::Any => equal(left, right),
        (Val::Const(_), Val::Const(_)) => equal(&left.numeric(), &right.numeric()),
        (value @ Val::Term(term), other @ Val::Const(constant))
        | (other @ Val::Const(constant), value @ Val::Term(term)) => {
            let number = other.numeric();
            let mut forms = vec![other.clone()];
            match (term.ty, number.as_f64()) {
                (Ty::Number, _) => return equal(value, &number),
                (_, None) => return equal(value, other),
                (_, Some(_)) if constant.is_string() => forms.push(number.clone()),
                (_, Some(_)) if constant.is_boolean() => forms.extend([number.clone(), Val::joined([number.clone()])]),
                (_, Some(_)) => forms.push(Val::joined([number.clone()])),
            }
            if number.as_f64() == Some(0.0) && !constant.is_boolean() && !constant.is_number() {
                forms.push(Val::Const(false.into()));
            }
            forms.retain(|form| term.ty == Ty::Any || form.ty() == term.ty);
            Cond::any(forms.iter().map(|form| equal(value, form).guard()))
        }
        (Val::Term(_), Val::Term(_)) if left.ty() == Ty::Number || right.ty() == Ty::Number => {
            equal(&left.numeric(), &right.numeric())
        }
        (Val::Term(first), Val::Term(second)) => {
            let as_text = |operator| format!("concat({}) {operator} concat({})", first.text, second.text);
            let (holds, fails) = (
                vec![format!("{} == {}", first.text, second.text), as_text("==")],
                [first.absent(), vec![as_text("!=")]].concat(),
            );
            Atom { holds, fails, filter: filter(left, "==", right), ..Atom::default() }.into()
        }
        _ => equal(left, right),
    }
}

/// `<`, `<=`, `>` or `>=`. With `coerce`, text that spells a number counts as one, as it does for the operators.
pub(super) fn ordered(left: &Val, operator: &str, right: &Val, coerce: bool) -> Cond {
    let (mirrored, opposite, accepts): (_, _, fn(Ordering) -> bool) = match operator {
        "<" => (">", ">=", Ordering::is_lt),
        "<=" => (">=", ">", Ordering::is_le),
        ">" => ("<", "<=", Ordering::is_gt),
        _ => ("<=", "<", Ordering::is_ge),
    };
    if let (Val::Position(found, least), Some(bound)) = (left, right.as_f64()) {
        return match (operator, bound - *least as f64) {
            (">", 0.0) | (">=", 1.0) => found.clone(),
            ("<=", 0.0) | ("<", 1.0) => found.clone().not(),
            _ => Cond::Unknown,
        };
    }
    if left.is_constant() && right.is_constant() {
        let of_text = left.as_str().zip(right.as_str()).map(|(left, right)| left.cmp(right));
        let order = of_text.or_else(|| left.numeric().as_f64()?.partial_cmp(&right.numeric().as_f64()?));
        return Cond::Always(order.is_some_and(accepts));
    }
    let reads = |value: &Val| value.term().is_some_and(|term| term.reads_response);
    if left.is_constant() || (reads(right) && !reads(left)) {
        return if right.term().is_some() { ordered(right, mirrored, left, coerce) } else { Cond::Unknown };
    }
    if let Some(sorted) = super::lists::neighbours_in_order(left, operator, right) {
        return sorted;
    }
    let is_numeric = |value: &Val| matches!(value.ty(), Ty::Number | Ty::Date);
    if !coerce && (left.ty() == Ty::Text || right.ty() == Ty::Text) {
        return Cond::Unknown;
    }
    let converts = coerce && (is_numeric(left) || is_numeric(right));
    let [first, second] = [left, right].map(|value| if converts { value.numeric() } else { value.clone() });
    let (Some(term), Some(own), Some(mut bound)) = (left.term(), first.operand(), second.operand()) else {
        return Cond::Unknown;
    };
    let mut own = own;
    if own == "number(duration)" && second.as_f64().is_some_and(|millis| millis > 0.0 && millis.fract() == 0.0) {
        (own, bound) = ("duration".to_owned(), format!("{bound}ms"));
    }
    let null_fails = second.as_f64().and_then(|bound| 0.0_f64.partial_cmp(&bound)).is_some_and(|order| !accepts(order));
    let absent = if coerce { term.absent() } else { Vec::new() };
    let atom = Atom {
        holds: vec![format!("{own} {operator} {bound}")],
        fails: [absent, vec![format!("{own} {opposite} {bound}")]].concat(),
        mismatches: (term.is_path() && null_fails).then(|| format!("{} == null", term.text)).into_iter().collect(),
        filter: filter(left, operator, right),
    };
    term.if_measurable(atom.into())
}
