//! Setting a Postman variable: a capture, a variable of the case, or a constant that is filled in.

use std::rc::Rc;

use super::machine::{Frame, conjunction};
use super::{Cond, Machine};
use crate::case::Capture;
use crate::check::{Check, Expr};
use crate::import::postman::store::{Layer, Store};
use crate::import::postman::value::{Form, Term, Ty, Val};
use crate::import::source::Variable;
use crate::secret::is_secret_variable;

/// A text of the script that [`Machine::draw_on`] has just made longer.
pub(super) struct Growing {
    pub name: String,
    /// Its name in the case, and what that is defined as.
    variable: String,
    value: Val,
}

impl Machine {
    pub(super) fn set_variable(&mut self, layer: Layer, key: &Val, value: &Val) {
        let Some(key) = key.as_str() else { return self.leave_statement() };
        if self.is_dry {
            return;
        }
        self.keys_set.push(key.to_owned());
        let value = if self.is_changed(value) { &Val::Unknown } else { value };
        let is_capture = self.current.is_some()
            && (!self.frames.is_empty() || terms_in(value).iter().any(|term| self.needs_capture(term)));
        if is_capture {
            let later = self.capture(layer, key, value).unwrap_or_default();
            self.captured.push((layer, key.to_owned(), later));
        } else {
            self.captured.retain(|(own, name, _)| (*own, name.as_str()) != (layer, key));
        }
        let value = if self.frames.is_empty() { self.fixed(value.clone(), key) } else { Val::Unknown };
        let value =
            match value.template().filter(|_| !is_capture && value.term().is_some_and(|term| term.name().is_none())) {
                Some(written) if !self.store.uses_capture(&written) && value.settled().term().is_some() => {
                    // A folder's script works the same value out again for each of its requests.
                    let define =
                        if crate::template::is_volatile(&written) { Store::define } else { Store::define_once };
                    Term::variable(&define(&mut self.store, key, Variable::Computed(written)), value.ty()).into()
                }
                _ => value,
            };
        self.store.set(layer, key, value);
    }

    /// Whether it comes from a part of the response that the script has changed in its own copy.
    fn is_changed(&self, value: &Val) -> bool {
        let overlaps = |text: &str| self.changed.iter().any(|part| text.contains(part) || part.starts_with(text));
        terms_in(value).iter().any(|term| term.reads_response && overlaps(&term.text))
    }

    fn needs_capture(&self, term: &Term) -> bool {
        term.reads_response
            || term.draws
            || Val::from(term.clone()).template().is_some_and(|own| self.store.uses_capture(&own))
    }

    /// Captures `value` from the response in hand, and gives what stands for it afterwards.
    fn capture(&mut self, layer: Layer, key: &str, value: &Val) -> Option<Val> {
        let (call, (value, guard)) = (self.current?, self.outside_loop(value)?);
        let inner = match (&value, value.parts().as_slice()) {
            (Val::Json(inner), _) => Val::clone(inner),
            (_, [only]) => only.clone(),
            _ => value.clone(),
        };
        // A failed assertion ends its test, so what comes after it is not set.
        let before = self.test.iter().flat_map(|test| test.checks.clone());
        let when: Vec<Check> = before.chain(guard.checks()?).collect();
        if inner.term().is_none() && !inner.is_constant() {
            let whole = self.lasting(&inner, key);
            return when
                .is_empty()
                .then(|| if matches!(value, Val::Json(_)) { Val::Json(Rc::new(whole)) } else { whole });
        }
        let source = match &inner {
            Val::Const(constant) if constant.is_string() => Val::applied("concat", &[&inner], Ty::Text),
            Val::Const(constant) if constant.is_number() => Val::applied("number", &[&inner], Ty::Number),
            // Postman decodes a cookie.
            Val::Term(term) if term.text.starts_with("cookie[") => super::rewriting::uri_decoded(&inner),
            _ => inner.clone(),
        };
        let (term, is_certain) = (source.term()?, when.is_empty());
        let from = Expr::parse_capture(&term.text).ok()?;
        let name = self.store.capture_name(layer, key, is_certain && self.source.calls.get(call)?.step.when.is_none());
        let captures = &mut self.source.calls.get_mut(call)?.step.captures;
        if !is_certain && captures.iter().any(|own| own.name == name && own.from != from) {
            return None;
        }
        captures.retain(|own| own.name != name);
        captures.push(Capture { when, ..Capture::new(name.clone(), from) });
        let variable = captured(&name, call, term);
        Some(match value {
            Val::Json(_) => Val::Json(Rc::new(variable)),
            _ if value.ty() == Ty::Text => Val::joined([variable]),
            _ => variable,
        })
    }

    /// The value and the condition under which it is set. A loop with an `if` in it looks for one element.
    fn outside_loop(&self, value: &Val) -> Option<(Val, Cond)> {
        let Some(at) = self.frames.iter().position(|frame| matches!(frame, Frame::Each(_))) else {
            return Some((value.clone(), conjunction(&self.frames)));
        };
        let (outer, [Frame::Each(list), inner @ ..]) = self.frames.split_at(at) else { return None };
        let found = list.with_item(value.clone()).filtered(&conjunction(inner))?;
        Some((found.item, Cond::all([conjunction(outer), Cond::of(format!("{} exists", found.each), [])])))
    }

    /// Captures `value` from the response of `call`, under a new name like `key`.
    pub(super) fn capture_on(&mut self, call: usize, value: &Val, key: &str) -> Val {
        let Some((term, from)) = value.term().and_then(|term| Some((term, Expr::parse_capture(&term.text).ok()?)))
        else {
            return Val::Unknown;
        };
        let Some(step) = self.source.calls.get_mut(call).map(|call| &mut call.step) else { return Val::Unknown };
        let same = step
            .captures
            .iter()
            .find(|own| own.from == from && own.when.is_empty() && self.helpers.contains(&own.name));
        let name = same.map(|own| own.name.clone()).unwrap_or_else(|| {
            let name = self.store.fresh_capture(key);
            step.captures.push(Capture::new(name.clone(), from));
            name
        });
        self.helpers.insert(name.clone());
        captured(&name, call, term)
    }

    /// `value` in a form that still means the same once the response in hand is gone.
    pub(in crate::import::postman) fn lasting(&mut self, value: &Val, key: &str) -> Val {
        self.deeper(|own| match (value, own.current) {
            (Val::Term(term), _) if !term.reads_response => value.clone(),
            (Val::Term(_), _) if own.is_changed(value) => Val::Unknown,
            (Val::Term(term), Some(call)) => match &term.form {
                Form::Joined(parts) => Val::joined(parts.iter().map(|part| own.lasting(part, key)).collect::<Vec<_>>()),
                _ => {
                    let last = term.text.rsplit('.').next().filter(|last| last.chars().all(char::is_alphanumeric));
                    own.capture_on(
                        call,
                        value,
                        &last
                            .filter(|last| *last != key)
                            .map_or(format!("{key}_value"), |last| format!("{key}_{last}")),
                    )
                }
            },
            (Val::Json(inner), _) => Val::Json(Rc::new(own.lasting(inner, key))),
            (Val::List(list), Some(call)) if list.order.is_none() && !list.is_set => {
                let items =
                    list.items().map(|items| Term::of_response(format!("list({items})"), Ty::List, Form::Computed));
                items.map_or(Val::Unknown, |items| own.capture_on(call, &items.into(), key))
            }
            (Val::Array(_) | Val::Object(_), _) if !terms_in(value).iter().any(|term| term.reads_response) => {
                value.clone()
            }
            (Val::Array(_), _) => value
                .items()
                .map_or(Val::Unknown, |items| Val::array(items.iter().map(|item| own.lasting(item, key)).collect())),
            (Val::Object(_), _) => value.fields().map_or(Val::Unknown, |fields| {
                Val::object(fields.iter().map(|(name, field)| (name.clone(), own.lasting(field, key))).collect())
            }),
            (Val::Host(name), _) if name.starts_with("response") => Val::Unknown,
            (Val::Const(_) | Val::Undefined | Val::NaN | Val::Regex(..) | Val::Function(_) | Val::Host(_), _) => {
                value.clone()
            }
            _ => Val::Unknown,
        })
    }

    /// A JSONPath filter takes a variable and no expression, so in a loop `Number(id)` becomes a variable of its own.
    pub(super) fn for_filter(&mut self, value: &Val) -> Val {
        let is_looping = self.frames.iter().any(|frame| matches!(frame, Frame::Each(_)));
        let Some(term) = value.term().filter(|term| is_looping && term.name().is_none() && !term.draws) else {
            return value.clone();
        };
        let Some(written) = value.template() else { return value.clone() };
        let names = crate::template::names_in(&written).unwrap_or_default();
        let key = format!("{}_value", names.first().map_or("", String::as_str));
        match (names.as_slice(), names.first().and_then(|name| self.origins.get(name)).cloned()) {
            _ if !self.store.uses_capture(&written) => {
                Term::variable(&self.store.define_once(&key, Variable::Computed(written)), term.ty).into()
            }
            ([only], Some((call, from))) if !term.text.contains('"') => {
                let text = term.text.replace(&format!("${{{only}}}"), &from.text);
                self.capture_on(call, &Term::of_response(text, term.ty, Form::Computed).into(), &key)
            }
            _ => value.clone(),
        }
    }

    /// A value that is given a name. A random one is drawn once, and a secret is kept out of the case.
    pub(in crate::import::postman) fn fixed(&mut self, value: Val, name: &str) -> Val {
        match (&value, value.term()) {
            (Val::Const(secret), _)
                if secret.as_str().is_some_and(|text| !text.is_empty()) && is_secret_variable(name) =>
            {
                self.store.setting(name, secret, true)
            }
            // The clock that a test script reads must be read after the response.
            (_, Some(term)) if term.draws && !(self.current.is_some() && is_clock(term)) && !self.is_dry => {
                let number = if term.ty == Ty::Date { value.numeric() } else { value.clone() };
                match number.template().filter(|written| !self.store.uses_capture(written)) {
                    Some(written) => {
                        Term::variable(&self.store.define(name, Variable::Computed(written)), term.ty).into()
                    }
                    None => Val::Unknown,
                }
            }
            _ => value,
        }
    }

    /// `name += part`, where `part` is drawn. A text that grows by a character in each round of a loop stays one variable
    /// of the case, so long as nothing reads it in between.
    pub(super) fn draw_on(&mut self, name: &str, part: &Val) -> bool {
        let before = self.look_up(name).unwrap_or_default();
        if !part.is_drawn_text() || before.ty() != Ty::Text || !self.frames.is_empty() || self.is_dry {
            return false;
        }
        let variable = |value: &Val| Some(value.term()?.name()?.to_owned());
        let growing =
            self.growing.take().filter(|own| own.name == name && variable(&before).as_ref() == Some(&own.variable));
        let value = Val::joined([growing.as_ref().map_or(before, |own| own.value.clone()), part.clone()]);
        match growing.zip(value.template()) {
            Some((own, written)) => drop(self.store.variables.insert(own.variable, Variable::Computed(written))),
            None => self.assign(name, value.clone()),
        }
        let variable = self.look_up(name).as_ref().and_then(variable);
        self.growing = variable.map(|variable| Growing { name: name.to_owned(), variable, value });
        true
    }

    /// The response in hand is about to go: names that stand for parts of it now stand for captures.
    pub(super) fn let_response_go(&mut self, scopes: impl Iterator<Item = usize>) {
        for index in scopes {
            let values = self.scopes.get_mut(index).map(|scope| std::mem::take(&mut scope.values)).unwrap_or_default();
            let mut values: Vec<_> = values.into_iter().collect();
            values.sort_by(|first, second| first.0.cmp(&second.0));
            let values = values.into_iter().map(|(name, value)| (name.clone(), self.lasting(&value, &name))).collect();
            if let Some(scope) = self.scopes.get_mut(index) {
                scope.values = values;
            }
        }
        let captured = std::mem::take(&mut self.captured);
        let inner = |value: &Val| if let Val::Json(inner) = value { inner.parts() } else { value.parts() };
        for part in captured.iter().flat_map(|(_, _, value)| inner(value)) {
            if let Some(Form::Variable(name, origin)) = part.term().map(|term| &term.form) {
                self.store.outdate(name);
                self.origins.remove(name);
                self.origins.extend(origin.clone().map(|origin| (name.clone(), origin)));
            }
        }
        captured.into_iter().for_each(|(layer, key, value)| self.store.set(layer, &key, value));
    }
}

fn captured(name: &str, call: usize, from: &Rc<Term>) -> Val {
    let origin = from.is_path().then(|| (call, from.clone()));
    Term { form: Form::Variable(name.to_owned(), origin), ..Term::variable(name, from.ty) }.into()
}

fn is_clock(term: &Term) -> bool {
    !term.text.contains("random") && !term.text.contains("uuid")
}

/// A condition or a list counts as a term that reads the response.
fn terms_in(value: &Val) -> Vec<Rc<Term>> {
    let mut terms = Vec::new();
    let whole = if let Val::Json(inner) = value { inner } else { value };
    whole.to_json(&mut |leaf| {
        match leaf {
            Val::Term(term) => terms.push(term.clone()),
            Val::Moment(moment) => terms.extend(terms_in(&moment.date())),
            Val::Bytes(text) => terms.extend(terms_in(text)),
            Val::Cond(_)
            | Val::Truth(_)
            | Val::Choice(_)
            | Val::Position(..)
            | Val::List(_)
            | Val::Keys(_)
            | Val::TypeOf(_)
            | Val::Kept(_)
            | Val::Field(..)
            | Val::Match(_)
            | Val::Json(_) => {
                terms.push(Rc::new(Term::of_response("", Ty::Any, Form::Computed)));
            }
            _ => {}
        }
        Some(serde_json::Value::Null)
    });
    terms
}
