//! JavaScript's own functions, and those of the libraries that Postman brings.

use serde_json::Value;

use super::chai::not_a_number;
use super::compare::{defined, equal, is_kind, truthy};
use super::crypto::text_in;
use super::machine::GLOBAL;
use super::operators::arithmetic;
use super::{List, Machine, Moment, dates, random, syntax};
use crate::import::postman::value::{Form, MOST_PARTS, Term, Ty, Val};

const LODASH: &str = include_str!("../../../../data/lodash.js");

impl Machine {
    pub(super) fn call_library(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let text = |function: &str, value: &Val| Val::applied(function, &[&text_in(value)], Ty::Text);
        Some(match (name, arguments) {
            ("JSON.parse", [Val::Term(term)]) if term.text == "body" => self.of_the_response("response.json")?,
            ("JSON.parse", [Val::Json(inner)]) => self.copy(inner),
            ("JSON.parse", [text]) => match text.as_str() {
                Some(text) => Val::from(&crate::json::parse(text).ok()?),
                None => {
                    let value = Val::applied("parse_json", &[text], Ty::Any);
                    value.in_form(Form::Inside(value.term()?.text.clone()))
                }
            },
            ("JSON.stringify", [value, ..]) => {
                match value.to_json(&mut |leaf| if let Val::Const(own) = leaf { Some(own.clone()) } else { None }) {
                    Some(constant) if arguments.len() == 1 => Val::text(constant.to_string()),
                    _ => Val::Json(self.copy(value).into()),
                }
            }
            ("Array.isArray", [value]) => is_kind(value, "array").into(),
            ("Number.isInteger", [value]) => is_kind(value, "integer").into(),
            ("Number.isFinite", [value]) => is_kind(value, "number").into(),
            ("isNaN", [value]) => not_a_number(&value.numeric()).into(),
            ("Number.isNaN", [value]) => not_a_number(value).into(),
            ("Boolean", [value]) => truthy(value).into(),
            ("String", [value]) => Val::joined([value.clone()]),
            ("Number" | "parseFloat", [value]) => value.numeric(),
            ("parseInt", [value, radix @ ..]) if radix.iter().all(|radix| radix.as_f64() == Some(10.0)) => {
                whole_part(value)
            }
            ("Math.floor" | "Math.round" | "Math.ceil", [value]) => {
                rounded(name.trim_start_matches("Math."), &value.numeric())
            }
            ("Math.min" | "Math.max", [list]) => {
                let items = Term::of_response(self.list_of(list)?.items()?, Ty::Any, Form::Computed);
                Val::applied(name.trim_start_matches("Math."), &[&items.into()], Ty::Number)
            }
            ("Math.min" | "Math.max", [_, _, ..]) => {
                Val::applied(name.trim_start_matches("Math."), &arguments.iter().collect::<Vec<_>>(), Ty::Number)
            }
            ("Math.abs", [value]) => Val::folded("abs", &[&value.numeric()], Ty::Number),
            ("Math.trunc", [value]) => whole_part(&value.numeric()),
            ("Math.random", []) => Val::Random { scale: 1.0, offset: 0.0 },
            ("_.random", [high]) => self.call_library(name, &[Val::number(0.0), high.clone()])?,
            ("_.random", [low, high]) => {
                let whole = |value: &Val| value.as_f64().filter(|own| own.fract() == 0.0).map(|own| own as i64);
                Val::between(whole(low)?, whole(high)?)
            }
            ("String.fromCharCode", [code]) => random::character_numbered(code)?,
            ("uuid.v4" | "uuid", []) => Term::drawn("uuid()", Ty::Text).into(),
            ("moment" | "moment.utc", _) => Moment::of(arguments, name == "moment.utc")?,
            ("Date.now", []) => dates::now().numeric(),
            ("Date", []) => dates::now(),
            ("Date", [time]) => dates::of(time),
            // A date goes to it as text, which has whole seconds.
            ("Date.parse", [time]) if time.ty() == Ty::Date => {
                arithmetic(&dates::seconds(time), "*", &Val::number(1000.0))
            }
            ("Date.parse", [time]) => dates::of(time).numeric(),
            ("Object.keys", [Val::Term(term)]) if term.is_path() => Val::Keys(term.clone()),
            ("Object.keys", [object]) => Val::array(object.fields()?.keys().map(Val::text).collect()),
            ("Object.values", [Val::Term(term)]) if term.is_path() => Val::List(List::of_values(&term.text).into()),
            ("Object.values", [object]) => Val::array(object.fields()?.into_values().collect()),
            ("Object.entries", [Val::Term(term)]) if term.is_path() => {
                let values = List::of_values(&term.text);
                Val::List(values.with_item(Val::array(vec![Val::Unknown, values.item.clone()])).into())
            }
            ("Object.entries", [object]) => Val::array(
                object.fields()?.into_iter().map(|(key, field)| Val::array(vec![Val::text(key), field])).collect(),
            ),
            ("Object.prototype.hasOwnProperty.call" | "Object.hasOwn", [object, key]) => {
                defined(&self.member(object, key)).into()
            }
            ("_.get", [object, path]) => self.nested(object, path),
            ("_.has", [object, path]) => defined(&self.nested(object, path)).into(),
            ("_.isEqual", [left, right]) => equal(left, right).into(),
            ("Array", [length]) => {
                Val::array(vec![Val::Undefined; Some(length.as_f64()? as usize).filter(|n| *n <= MOST_PARTS)?])
            }
            ("Array", _) => Val::array(arguments.to_vec()),
            ("Object.assign" | "_.assign", [target, sources @ ..]) => {
                for (key, value) in sources.iter().map(Val::fields).collect::<Option<Vec<_>>>()?.into_iter().flatten() {
                    self.put(target, &Val::text(key), Some(value));
                }
                target.clone()
            }
            // It goes through the values of an object too.
            ("_.each" | "_.forEach", [Val::Term(term), _]) if term.is_path() => {
                let values = self.unless_in_loop(List::of_values(&term.text).into())?;
                self.list_method(&Val::List(values), "forEach", arguments.get(1..)?, None)?
            }
            ("_.isEmpty", [Val::Kept(some)]) => some.clone().not().into(),
            ("moment.unix", [seconds]) => Moment::of(&[arithmetic(seconds, "*", &Val::number(1000.0))], false)?,
            ("cheerio.load", [Val::Term(term)]) if term.text == "body" => Val::Host("page".to_owned()),
            ("Array.from", [value, function @ ..]) => {
                let length = value.fields().and_then(|mut fields| fields.shift_remove("length"));
                let list = match (length, value.items()) {
                    (Some(length), _) => self.call_library("Array", &[length])?,
                    (_, items) => items.map_or_else(|| self.copy_of(value), Val::array),
                };
                if function.is_empty() { list } else { self.list_method(&list, "map", function, None)? }
            }
            ("Set" | "_.uniq", [value]) => self.set_of(value),
            ("RegExp", [source, flags @ ..]) => regex(source, flags.first().map_or(Some(""), Val::as_str)?)?,
            ("btoa", [value]) => text("base64", value),
            ("atob", [value]) => Val::folded("base64_decode", &[value], Ty::Text),
            ("encodeURIComponent", [value]) => text("url_encode", value),
            ("decodeURIComponent", [value]) => super::rewriting::uri_decoded(value),
            ("tv4.validate", [value, schema, ..]) if arguments.len() < 4 => self.conforms(value, schema, true).into(),
            ("Ajv", _) => Val::Host("ajv".to_owned()),
            ("ajv.compile", [schema]) => Val::Validator(schema.clone().into()),
            ("ajv.validate", [schema, value]) => self.conforms(value, schema, false).into(),
            ("require", [module]) => {
                let modules = [
                    ("crypto-js", "CryptoJS"),
                    ("lodash", "_"),
                    ("moment", "moment"),
                    ("cheerio", "cheerio"),
                    ("ajv", "Ajv"),
                    ("tv4", "tv4"),
                    ("uuid", "uuid"),
                    ("chai", "chai"),
                ];
                Val::Host(modules.iter().find(|(own, _)| Some(*own) == module.as_str())?.1.to_owned())
            }
            _ if name.starts_with("_.") => self.call_lodash(name, arguments)?,
            _ => match name.strip_prefix("fraction").and_then(|rest| rest.split_once('.')) {
                Some((base, method)) => random::part_of_fraction(base, method, arguments)?,
                None => self.call_crypto(name, arguments)?,
            },
        })
    }

    /// Most of lodash is written in the JavaScript that is understood already.
    fn call_lodash(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let (functions, outer) = (self.parse(LODASH)?, std::mem::replace(&mut self.scope, GLOBAL));
        self.enter(true);
        self.declare("_", Val::Host("_".to_owned()), false);
        self.block(&functions);
        let function = self.look_up(&name.replace("_.", "lodash_"));
        self.scope = outer;
        Some(self.invoke(&function?, arguments, false))
    }

    /// A copy that later changes to `value` do not reach.
    fn copy(&mut self, value: &Val) -> Val {
        self.deeper(|own| match (value.items(), value.fields()) {
            (Some(items), _) => Val::array(items.iter().map(|item| own.copy(item)).collect()),
            (_, Some(fields)) => {
                Val::object(fields.iter().map(|(key, field)| (key.clone(), own.copy(field))).collect())
            }
            _ => value.clone(),
        })
    }
}

/// `new RegExp(…)`, whose source may hold values that only a run can tell.
fn regex(source: &Val, flags: &str) -> Option<Val> {
    const HOLE: &str = "\u{f8f0}";
    let parts = source.parts();
    let with_holes: String =
        parts.iter().map(|part| part.as_str().filter(|_| part.is_constant()).unwrap_or(HOLE)).collect();
    // One that is all a setting is a pattern, and not a text inside one.
    let pattern = syntax::pattern(source.as_str().unwrap_or(&with_holes), flags)?;
    let mut values = parts.iter().filter(|part| !part.is_constant() && source.as_str().is_none()).cloned();
    let filled = pattern.split(HOLE).flat_map(|text| [Some(Val::text(text)), values.next()]).flatten();
    Some(Val::Regex(Val::joined(filled).into(), flags.contains('g')))
}

/// `parseInt`, for a value that is a number or spells one.
pub(super) fn whole_part(value: &Val) -> Val {
    match value.numeric() {
        _ if value.as_str() == Some("") || matches!(value, Val::Const(Value::Null)) => Val::NaN,
        number @ Val::Const(_) => number.as_f64().map_or(Val::NaN, |number| Val::number(number.trunc())),
        Val::NaN if value.as_str().is_some() => Val::Unknown,
        number @ Val::Random { .. } => rounded("floor", &number),
        // Text such as an id or a count is whole already, and reads better without `floor`.
        number if value.ty() == Ty::Text || !matches!(number.settled(), Val::Term(_)) => number,
        number => rounded("floor", &number),
    }
}

fn rounded(function: &str, number: &Val) -> Val {
    match (number, number.as_f64()) {
        (_, Some(known)) => Val::number(match function {
            "floor" => known.floor(),
            "ceil" => known.ceil(),
            _ => (known + 0.5).floor(),
        }),
        (Val::Random { scale, offset }, _) => random::rounded(function, *scale, *offset),
        _ => Val::applied(function, &[number], Ty::Number),
    }
}
