//! Properties of values, and the methods of strings, numbers and patterns.

use std::rc::Rc;

use super::compare::defined;
use super::syntax::Node;
use super::text::{bounded_by, includes, matches};
use super::{Cond, Machine, crypto, dates, random, rewriting};
use crate::import::postman::value::{Form, Term, Ty, Val};
use crate::shape::child_path;
use crate::template;

impl Machine {
    pub(super) fn member(&mut self, object: &Val, key: &Val) -> Val {
        let name = Val::joined([key.clone()]).as_str().map(str::to_owned);
        match (object, name.as_deref()) {
            (Val::Host(owner), Some(name)) => self.host_member(owner, name),
            (Val::Chain(chain), Some(name)) => self.chai(chain, name, None),
            (Val::Object(_), Some(name)) => {
                object.fields().map_or(Val::Unknown, |mut fields| fields.shift_remove(name).unwrap_or(Val::Undefined))
            }
            (Val::Array(_), Some("length")) => {
                object.items().map_or(Val::Unknown, |items| Val::Const(items.len().into()))
            }
            (Val::Array(_), Some(index)) => match object.items().zip(index.parse::<usize>().ok()) {
                Some((items, index)) => items.get(index).cloned().unwrap_or(Val::Undefined),
                None => Val::Unknown,
            },
            (Val::Const(_), Some("length")) => {
                object.as_str().map_or(Val::Unknown, |text| Val::Const(text.encode_utf16().count().into()))
            }
            (Val::Const(text), _) if text.is_string() && key.ty() == Ty::Number => rewriting::character(object, key),
            (Val::Array(_) | Val::Object(_), None) => inside(object, key),
            (Val::Kept(cond), Some("length")) => Val::Position(cond.clone(), 0),
            (Val::Match(found), Some(_)) if key.as_f64().is_some() => {
                let [text, pattern] = &**found;
                Val::folded("extract", &[text, pattern, key], Ty::Text)
            }
            (Val::List(list), None) => list.at(key),
            (Val::List(list), Some(name)) => list.member(name),
            (Val::Keys(term), Some("length")) => Val::applied("length", &[&Val::Term(term.clone())], Ty::Number),
            (Val::Term(term), _) => match &term.form {
                Form::Path => self.path_member(term, key),
                Form::Variable(own, Some((call, path))) if term.ty == Ty::Any => {
                    let part = self.path_member(path, key);
                    self.capture_on(*call, &part, &format!("{own}_{}", name.as_deref().unwrap_or("part")))
                }
                Form::Pieces(_) if key.as_f64().is_some() => {
                    key.as_f64().and_then(|index| rewriting::piece(term, index as i64)).unwrap_or_default()
                }
                _ if name.as_deref() == Some("length") => Val::applied("length", &[object], Ty::Number),
                Form::Inside(_) => inside(object, key),
                Form::Variable(_, None) if term.ty == Ty::Any && term.known.is_none() => inside(object, key),
                _ if term.ty == Ty::Text && key.ty() == Ty::Number => rewriting::character(object, key),
                _ => Val::Unknown,
            },
            _ => Val::Unknown,
        }
    }

    fn path_member(&mut self, term: &Term, key: &Val) -> Val {
        let parent = &term.text;
        let text = match (key, key.as_str()) {
            (Val::Const(_), Some("length")) => {
                return Term::of_response(format!("length({parent})"), Ty::Number, Form::Length(parent.clone())).into();
            }
            (Val::Const(_), Some(name)) if name.parse::<u32>().is_err() => child_path(parent, &template::escape(name)),
            (Val::Const(_), Some(name)) => format!("{parent}['{name}']"),
            (Val::Const(index), None) if index.is_u64() => format!("{parent}[{index}]"),
            (Val::Index(array, None), _) if array == parent => format!("{parent}[*]"),
            // No path is written so. Only the comparison of two neighbours makes a check of it.
            (Val::Index(array, Some(offset)), _) if array == parent => format!("{parent}[#{offset}#]"),
            (Val::Term(index), _) if index.name().is_some() => format!("{parent}[{}]", index.text),
            (Val::Term(index), _) if index.text == format!("(length({parent}) - 1)") => format!("{parent}[-1]"),
            (Val::Term(index), _) if !index.text.contains('#') => return inside(&term.clone().into(), key),
            _ => return Val::Unknown,
        };
        if !term.optional.contains(parent) {
            self.touch(parent);
        }
        Term { text, ..term.clone() }.into()
    }

    /// `None` for a method that is not known. `receiver` is the expression that it is called on.
    pub(super) fn method(
        &mut self,
        object: &Val,
        name: &str,
        arguments: &[Val],
        receiver: Option<&Rc<Node>>,
    ) -> Option<Val> {
        if object.ty() == Ty::Date || matches!(object, Val::Moment(_)) {
            return self.of_time(object, name, arguments, receiver);
        }
        let cond: Cond = match (object, name, arguments) {
            (Val::Regex(pattern, _), "test", [text]) => matches(text, pattern),
            (text, "match", [Val::Regex(pattern, true)]) => return Some(Val::Truth(matches(text, pattern))),
            (Val::Regex(pattern, _), "exec", [text]) | (text, "match", [Val::Regex(pattern, _)]) => {
                return Some(Val::Match(Rc::new([text.clone(), Val::clone(pattern)])));
            }
            (text, "search", [Val::Regex(pattern, _)]) => return Some(Val::Position(matches(text, pattern), -1)),
            (Val::Keys(term), "includes", [key]) => defined(&self.member(&Val::Term(term.clone()), key)),
            (_, "hasOwnProperty", [key]) => defined(&self.member(object, key)),
            (_, "includes" | "has", [part]) => includes(object, part),
            (_, "indexOf" | "lastIndexOf", [part]) => return Some(Val::Position(includes(object, part), -1)),
            (_, "startsWith" | "endsWith", [part]) => match object.as_str().zip(part.as_str()) {
                Some((whole, part)) => {
                    Cond::Always(if name == "startsWith" { whole.starts_with(part) } else { whole.ends_with(part) })
                }
                None => bounded_by(object, part, name == "startsWith"),
            },
            (Val::Term(term), "at", [Val::Const(index)]) if term.is_path() && index.is_i64() => {
                return Some(Term { text: format!("{}[{index}]", term.text), ..Term::clone(term) }.into());
            }
            (Val::Field("value", value), "val", []) => return Some(Val::clone(value)),
            (Val::Field(own, value), "attr", [name]) if name.as_str() == Some(own) => return Some(Val::clone(value)),
            (Val::Keys(term), "sort", []) => return Some(Val::SortedKeys(term.clone())),
            // Only for `sort`, which marks its two arguments.
            (Val::Term(term), "localeCompare", [other]) if term.text.starts_with('#') => {
                return Some(Val::computed(&[object, other], Ty::Number, |sides| {
                    format!("#text {}", sides.join(" - "))
                }));
            }
            // Later code would see a response that no check sees.
            (Val::Term(term), "reverse" | "shift" | "pop" | "splice" | "push" | "unshift", _) if term.is_path() => {
                self.leave_change(object);
                return None;
            }
            (Val::Random { scale: 1.0, offset: 0.0 }, "toString", [] | [_]) => {
                return Some(Val::Host(format!("fraction{}", arguments.first().map_or(Some(10.0), Val::as_f64)?)));
            }
            (Val::Bytes(text), "toString", []) if receiver.is_some_and(|own| own.text().starts_with("Buffer")) => {
                return Some(Val::clone(text));
            }
            (_, "toString", [base]) if base.as_f64().is_some() => return Some(random::in_base(object, base)),
            (_, "toString", [encoding]) => return crypto::to_string(object, encoding),
            (Val::Term(_) | Val::Const(_), "toString", []) => return Some(Val::joined([object.clone()])),
            (_, "toFixed", [] | [_]) => {
                let places = arguments.first().cloned().unwrap_or(Val::number(0.0));
                let number = match object {
                    Val::Random { scale, offset } => random::with_decimals(*scale, *offset, places.as_f64()?),
                    _ => object.clone(),
                };
                return Some(Val::folded("decimals", &[&number, &places], Ty::Text));
            }
            _ => {
                return rewriting::method(object, name, arguments)
                    .or_else(|| self.list_method(object, name, arguments, receiver));
            }
        };
        Some(cond.into())
    }

    /// A method of a `Date` or a moment. Some change it in place, so the name that it was called on gets the result.
    fn of_time(&mut self, time: &Val, name: &str, arguments: &[Val], receiver: Option<&Rc<Node>>) -> Option<Val> {
        let (read, changed) = match time {
            Val::Moment(moment) => (moment.read(name, arguments), moment.changed(name, arguments)),
            _ => (dates::method(time, name).filter(|_| arguments.is_empty()), dates::set(time, name, arguments)),
        };
        let is_formatter = self.date_formatters.contains(name) && time.ty() == Ty::Date;
        if read.is_some() || is_formatter {
            return read.or_else(|| dates::formatted(time, arguments.first()?.as_str()?));
        }
        // In `start.add(1, "days").endOf("day")`, both change `start`.
        let is_own = |call: &&Rc<Node>| call.kind() == "call_expression" && matches!(time, Val::Moment(_));
        let inner = |call: &'_ &Rc<Node>| {
            let callee =
                Some(*call).filter(is_own)?.get("function").filter(|own| own.text_of("property") != "clone")?;
            callee.get("object").cloned()
        };
        let owner = std::iter::successors(receiver.cloned(), |own| inner(&own)).last();
        match owner.as_ref().map(|own| (own.kind(), own.text())) {
            Some(("identifier", name)) if matches!(self.look_up(name), Some(Val::Moment(_) | Val::Term(_))) => {
                self.assign(name, changed.clone().unwrap_or_default());
            }
            Some(("member_expression" | "subscript_expression", _)) => self.leave_statement(),
            _ => {}
        }
        changed.map(|changed| if let Val::Moment(_) = changed { changed } else { changed.numeric() })
    }
}

/// A part of a constant by a key that only a run can tell, or of JSON that a text holds.
fn inside(whole: &Val, key: &Val) -> Val {
    let is_text = |items: Vec<Val>| items.iter().all(|item| item.ty() == Ty::Text);
    let ty = if whole.items().is_some_and(is_text) { Ty::Text } else { Ty::Any };
    let mut arguments = String::new();
    let part = Val::computed(&[whole, key], ty, |sides| {
        let outer = if let Some(Form::Inside(outer)) = whole.form() { Some(outer) } else { None };
        arguments = outer.or(sides.first()).into_iter().chain(sides.last()).cloned().collect::<Vec<_>>().join(", ");
        format!("at({arguments})")
    });
    part.in_form(Form::Inside(arguments))
}
