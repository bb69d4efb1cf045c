//! Properties of values, and the methods of strings, numbers and patterns.

use std::rc::Rc;

use super::compare::defined;
use super::syntax::Node;
use super::text::{bounded_by, includes, matches, of_text, piece};
use super::{Cond, Machine};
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
                    key.as_f64().and_then(|index| piece(term, index as i64)).unwrap_or_default()
                }
                _ if name.as_deref() == Some("length") => Val::applied("length", &[object], Ty::Number),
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
        let is_date = object.ty() == Ty::Date;
        let cond: Cond = match (object, name, arguments) {
            (Val::Regex(pattern), "test", [text]) => matches(text, pattern),
            (Val::Regex(pattern), "exec", [text]) | (text, "match", [Val::Regex(pattern)]) => {
                return Some(Val::Truth(matches(text, pattern)));
            }
            (text, "search", [Val::Regex(pattern)]) => return Some(Val::Position(matches(text, pattern))),
            (Val::Keys(term), "includes", [key]) => defined(&self.member(&Val::Term(term.clone()), key)),
            (_, "hasOwnProperty", [key]) => defined(&self.member(object, key)),
            (_, "includes" | "has", [part]) => includes(object, part),
            (_, "indexOf" | "lastIndexOf", [part]) => return Some(Val::Position(includes(object, part))),
            (_, "startsWith" | "endsWith", [part]) => match object.as_str().zip(part.as_str()) {
                Some((whole, part)) => {
                    Cond::Always(if name == "startsWith" { whole.starts_with(part) } else { whole.ends_with(part) })
                }
                None => bounded_by(object, part, name == "startsWith"),
            },
            (Val::Term(term), "at", [Val::Const(index)]) if term.is_path() && index.is_i64() => {
                return Some(Term { text: format!("{}[{index}]", term.text), ..Term::clone(term) }.into());
            }
            (Val::Moment(moment), ..) => {
                let result = moment.method(name, arguments);
                // It changes in place.
                if let Some(own) = receiver.filter(|own| own.kind() == "identifier")
                    && !matches!(result, Some(Val::Term(_)))
                {
                    self.assign(own.text(), result.clone().unwrap_or_default());
                }
                return result;
            }
            (Val::Keys(term), "sort", []) => return Some(Val::SortedKeys(term.clone())),
            // Only for `sort`, which marks its two arguments.
            (Val::Term(term), "localeCompare", [other]) if term.text.starts_with('#') => {
                return Some(Val::computed(&[object, other], Ty::Number, |sides| {
                    format!("#text {}", sides.join(" - "))
                }));
            }
            // Later code would see a response that no check sees.
            (Val::Term(term), "reverse" | "shift" | "pop" | "splice" | "push" | "unshift", _) if term.is_path() => {
                self.leave_statement();
                return None;
            }
            (_, "toString", []) if is_date => return Some(object.clone()),
            (_, "getTime" | "valueOf", []) if is_date => return Some(object.numeric()),
            (Val::Term(term), "toISOString" | "toJSON", []) if term.text == "timestamp_ms()" && is_date => {
                return super::Moment::default().method("toISOString", &[]);
            }
            (Val::Random { .. }, "toString", [_]) => return Some(Val::Host("random_text".to_owned())),
            (Val::Term(_), "toString", [Val::Host(encoding)]) if encoding == "CryptoJS.enc.Hex" => {
                return Some(object.clone());
            }
            (Val::Term(_) | Val::Const(_), "toString", []) => return Some(Val::joined([object.clone()])),
            (Val::Const(_) | Val::Term(_), "toLowerCase" | "toUpperCase", []) => {
                let function = if name == "toLowerCase" { "lower" } else { "upper" };
                return Some(match object.as_str().filter(|_| object.is_constant()) {
                    Some(text) => {
                        Val::text(if function == "lower" { text.to_lowercase() } else { text.to_uppercase() })
                    }
                    None => Val::applied(function, &[object], Ty::Text),
                });
            }
            (Val::Term(_), "toFixed", [digits]) => return Some(fixed_point(object, digits.as_f64()?)),
            _ => {
                return object
                    .as_str()
                    .and_then(|text| of_constant_text(text, name, arguments))
                    .or_else(|| object.term().and_then(|_| of_text(object, name, arguments)))
                    .or_else(|| self.list_method(object, name, arguments, receiver));
            }
        };
        Some(cond.into())
    }
}

/// The rounded number. It is compared as a number with another of its kind, and so has no type of its own.
fn fixed_point(value: &Val, digits: f64) -> Val {
    let scale = 10_f64.powf(digits.clamp(0.0, 12.0));
    Val::Rounded(Rc::new(Val::computed(&[value], Ty::Number, |value| {
        format!("(round({} * {scale}) / {scale})", value.concat())
    })))
}

fn of_constant_text(text: &str, name: &str, arguments: &[Val]) -> Option<Val> {
    let index = |value: &Val| value.as_f64().filter(|at| *at >= 0.0).map(|at| at as usize);
    Some(match (name, arguments) {
        ("trim", []) => Val::text(text.trim()),
        ("split", [by]) => Val::array(text.split(by.as_str().filter(|by| !by.is_empty())?).map(Val::text).collect()),
        ("replace", [old, new]) => {
            Val::text(text.replacen(old.as_str()?, new.as_str().filter(|new| !new.contains('$'))?, 1))
        }
        ("slice" | "substring", [start, end @ ..]) => {
            let (start, end) = (index(start)?, end.first().map_or(Some(usize::MAX), index)?);
            Val::text(text.chars().take(end).skip(start).collect::<String>())
        }
        _ => return None,
    })
}
