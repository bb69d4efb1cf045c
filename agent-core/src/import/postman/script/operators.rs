//! JavaScript's operators.

use serde_json::Value;

use super::choice::{choose, choose_with, is_boolean};
use super::compare::{defined, equal, is_kind, loosely_equal, ordered, present, truthy};
use super::machine::Frame;
use super::syntax::Node;
use super::{Cond, Machine};
use crate::import::postman::value::{Form, Term, Ty, Val};

impl From<Cond> for Val {
    fn from(cond: Cond) -> Self {
        match cond {
            Cond::Always(holds) => Self::Const(holds.into()),
            Cond::Unknown => Self::Unknown,
            cond => Self::Cond(cond),
        }
    }
}

impl Machine {
    pub(super) fn unary(&mut self, node: &Node) -> Val {
        let value = self.field(node, "argument");
        match (node.text_of("operator"), value.settled()) {
            ("!", _) => truthy(&value).not().into(),
            ("+", _) => value.numeric(),
            ("-", _) => arithmetic(&Val::number(0.0), "-", &value),
            ("void", _) => Val::Undefined,
            ("typeof", Val::Term(term)) if term.ty != Ty::Date => Val::TypeOf(term.clone()),
            ("typeof", Val::Undefined) => Val::text("undefined"),
            ("typeof", Val::Const(Value::Null) | Val::Array(_) | Val::Object(_) | Val::List(_)) => Val::text("object"),
            ("typeof", Val::Const(constant)) => Val::text(crate::json::type_name(constant)),
            ("typeof", Val::Function(_)) => Val::text("function"),
            ("delete", _) => {
                let (owner, key) = node.get("argument").map(|target| self.object_and_key(target)).unwrap_or_default();
                self.put(&owner, &key, None);
                Val::Undefined
            }
            _ => Val::Unknown,
        }
    }

    pub(super) fn binary(&mut self, node: &Node) -> Val {
        let (left, operator) = (self.field(node, "left"), node.text_of("operator"));
        if matches!(operator, "&&" | "||" | "??") {
            return self.logical(node, left, operator);
        }
        let sides = [left, self.field(node, "right")];
        self.either_way(&sides, &mut |own, sides| match sides {
            [left, right] => own.operate(left, operator, right),
            _ => Val::Unknown,
        })
    }

    fn operate(&mut self, left: &Val, operator: &str, right: &Val) -> Val {
        let (left, right) = (self.for_filter(left), self.for_filter(right));
        let [first, second] = if left.settled().is_constant() && right.settled().is_constant() {
            [left.settled(), right.settled()]
        } else {
            [&left, &right]
        };
        if matches!((&left, operator), (Val::Random { scale: 1.0, offset: 0.0 }, "<" | ">" | "<=" | ">="))
            && right.as_f64() == Some(0.5)
        {
            return Term::drawn(super::random::COIN, Ty::Any).into();
        }
        Val::from(match (operator, &right) {
            // Two arrays or objects are the same only if they are one.
            ("===" | "==" | "!==" | "!=", Val::Array(_) | Val::Object(_) | Val::List(_)) => Cond::Unknown,
            ("===", _) => equal(first, second),
            ("!==", _) => equal(first, second).not(),
            ("==", _) => loosely_equal(first, second),
            ("!=", _) => loosely_equal(first, second).not(),
            ("<" | "<=" | ">" | ">=", _) => ordered(first, operator, second, true),
            ("in", _) => defined(&self.member(&right, &left)),
            ("instanceof", Val::Host(class)) if class == "Array" => is_kind(&left, "array"),
            ("instanceof", Val::Host(class)) if class == "Object" => {
                Cond::any([is_kind(&left, "object"), is_kind(&left, "array")])
            }
            _ => return arithmetic(&left, operator, &right),
        })
    }

    /// They give one of their sides.
    fn logical(&mut self, node: &Node, left: Val, operator: &str) -> Val {
        let goes_on = match operator {
            "&&" => truthy(&left),
            "||" => truthy(&left).not(),
            _ => present(&left).not(),
        };
        match goes_on {
            Cond::Always(true) => return self.field(node, "right"),
            Cond::Always(false) => return left,
            _ => {}
        }
        let (right, _) = self.under(Frame::If(goes_on.clone()), |own| own.field(node, "right"));
        let sides = [truthy(&left), truthy(&right)];
        match operator {
            // `a && a.b > 0` is the usual way to look before reading, and is `false` or `true` wherever `a` is there.
            "&&" if is_boolean(&right) => Cond::all(sides).into(),
            "&&" => choose_with(goes_on, [right, left], Cond::all(sides)),
            "||" => choose_with(goes_on, [right, left], Cond::any(sides)),
            _ => choose(goes_on, right, left),
        }
    }
}

pub(super) fn arithmetic(left: &Val, operator: &str, right: &Val) -> Val {
    let is_text = |value: &Val| value.ty() == Ty::Text;
    if operator == "+" && (is_text(left) || is_text(right)) {
        return Val::joined([left.clone(), right.clone()]);
    }
    let [left, right] = [left, right].map(|value| match value {
        Val::Term(term) if term.ty == Ty::Any && operator == "+" => value.clone(),
        Val::Index(..) => value.clone(),
        _ => value.numeric(),
    });
    match (&left, operator, &right, left.as_f64().or(right.as_f64())) {
        (Val::NaN, ..) | (_, _, Val::NaN, _) => Val::NaN,
        (Val::Const(_), _, Val::Const(_), Some(first)) => {
            right.as_f64().map_or(Val::Unknown, |second| match operator {
                "+" => Val::number(first + second),
                "-" => Val::number(first - second),
                "*" => Val::number(first * second),
                "/" => Val::number(first / second),
                "%" => Val::number(first % second),
                "**" => Val::number(first.powf(second)),
                _ => Val::Unknown,
            })
        }
        (Val::Index(array, Some(offset)), "+" | "-", _, Some(step)) => {
            Val::Index(array.clone(), Some(offset.saturating_add(if operator == "+" { step } else { -step } as i64)))
        }
        (Val::Random { scale, offset }, "*", _, Some(by)) | (_, "*", Val::Random { scale, offset }, Some(by)) => {
            Val::Random { scale: scale * by, offset: offset * by }
        }
        (Val::Random { scale, offset }, "+", _, Some(by)) | (_, "+", Val::Random { scale, offset }, Some(by)) => {
            Val::Random { scale: *scale, offset: offset + by }
        }
        (_, "|", Val::Const(_), Some(0.0)) => super::library::whole_part(&left),
        (_, "%", ..) => Val::computed(&[&left, &right], Ty::Number, |sides| match sides {
            [whole, by] => format!("({whole} - {by} * floor({whole} / {by}))"),
            _ => String::new(),
        }),
        (_, "+" | "-" | "*" | "/", ..) => simplified(&left, operator, &right).unwrap_or_else(|| {
            let result = Val::computed(&[&left, &right], Ty::Number, |sides| {
                format!("({})", sides.join(&format!(" {operator} ")))
            });
            let is_open = |side: &Val| side.ty() == Ty::Any || matches!(side.form(), Some(Form::Sum(_)));
            if is_open(&left) && is_open(&right) { result.in_form(Form::Sum(vec![left, right])) } else { result }
        }),
        _ => Val::Unknown,
    }
}

/// What needs no arithmetic in a case: `65 + random_int(0, 25)`, `(month - 1) + 1`, `(day + 7) - day`, `n * 1`.
fn simplified(left: &Val, operator: &str, right: &Val) -> Option<Val> {
    let whole = |value: &Val| value.as_f64().filter(|own| own.fract() == 0.0 && own.abs() < 1e15).map(|own| own as i64);
    let (term, step) = match (left.term(), right.term()) {
        (Some(sum), Some(part)) if operator == "-" && !sum.draws => {
            let rest = sum.text.strip_prefix('(')?.strip_prefix(&part.text)?.strip_suffix(')')?;
            return rest.replace(' ', "").parse().ok().map(Val::number);
        }
        (Some(term), None) => (term, whole(right)?),
        (None, Some(term)) if operator == "+" => (term, whole(left)?),
        _ => return None,
    };
    match (operator, &term.form) {
        ("*", _) if step == 1 => Some(left.clone()),
        ("+", Form::Between(low, high)) => Some(Val::between(low.checked_add(step)?, high.checked_add(step)?)),
        ("+", _) => {
            let text = term.text.strip_prefix('(')?.strip_suffix(&format!(" - {step})"))?.to_owned();
            Some(Term { text, form: Form::Computed, known: None, ..Term::clone(term) }.into())
        }
        _ => None,
    }
}
