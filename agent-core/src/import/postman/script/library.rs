//! JavaScript's own functions, and those of the libraries that Postman brings.

use serde_json::Value;

use super::chai::not_a_number;
use super::compare::{defined, equal, is_kind, truthy};
use super::{List, Machine, syntax};
use crate::import::postman::value::{Form, Term, Ty, Val};

impl Machine {
    pub(super) fn call_library(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let text = |function: &str, value: &Val| Val::applied(function, &[value], Ty::Text);
        Some(match (name, arguments) {
            ("JSON.parse", [Val::Term(term)]) if term.text == "body" => self.of_the_response("response.json")?,
            ("JSON.parse", [Val::Json(inner)]) => self.copy(inner),
            ("JSON.parse", [text]) => Val::from(&crate::json::parse(text.as_str()?).ok()?),
            ("JSON.stringify", [value, ..]) => {
                match value.to_json(&mut |leaf| if let Val::Const(own) = leaf { Some(own.clone()) } else { None }) {
                    Some(constant) if arguments.len() == 1 => Val::text(constant.to_string()),
                    _ => Val::Json(self.copy(value).into()),
                }
            }
            ("Array.isArray" | "_.isArray", [value]) => is_kind(value, "array").into(),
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
            ("Math.abs", [value]) => Val::Magnitude(value.numeric().into()),
            ("Math.random", []) => Val::Random { scale: 1.0, offset: 0.0 },
            ("random_text.substring" | "random_text.slice" | "random_text.substr", [start, end @ ..]) => {
                let (start, end) = (start.as_f64()?, end.first().map_or(Some(13.0), Val::as_f64)?);
                let length = if start < 0.0 {
                    -start
                } else if name.ends_with("substr") {
                    end
                } else {
                    end - start
                };
                Term::drawn(format!("random_digits({})", length.clamp(1.0, 11.0)), Ty::Text).into()
            }
            ("_.random", [low, high]) => {
                Term::drawn(format!("random_int({}, {})", low.as_f64()?, high.as_f64()?), Ty::Number).into()
            }
            ("uuid.v4" | "uuid", []) => Term::drawn("uuid()", Ty::Text).into(),
            ("moment" | "moment.utc", []) => super::Moment::now(name == "moment.utc"),
            ("Date.now", []) => Term::drawn("timestamp_ms()", Ty::Number).into(),
            ("Date", []) => Term::drawn("timestamp_ms()", Ty::Date).into(),
            ("Date", [Val::Term(term)]) if term.ty == Ty::Number => Term { ty: Ty::Date, ..Term::clone(term) }.into(),
            ("Date", [time]) if time.ty() != Ty::Number => Val::applied("timestamp_ms", &[time], Ty::Date),
            ("Date.parse", [time]) => Val::applied("timestamp_ms", &[time], Ty::Number),
            ("Object.keys", [Val::Term(term)]) if term.is_path() => Val::Keys(term.clone()),
            ("Object.keys", [object]) => Val::array(object.fields()?.keys().map(Val::text).collect()),
            ("Object.values", [Val::Term(term)]) if term.is_path() => Val::List(List::of_values(&term.text).into()),
            ("Object.values", [object]) => Val::array(object.fields()?.into_values().collect()),
            ("Object.entries", [object]) => Val::array(
                object.fields()?.into_iter().map(|(key, field)| Val::array(vec![Val::text(key), field])).collect(),
            ),
            ("Object.prototype.hasOwnProperty.call" | "Object.hasOwn", [object, key]) => {
                defined(&self.member(object, key)).into()
            }
            ("_.get", [object, path]) => self.nested(object, path),
            ("_.has", [object, path]) => defined(&self.nested(object, path)).into(),
            ("_.isEqual", [left, right]) => equal(left, right).into(),
            (
                "_.each" | "_.forEach" | "_.map" | "_.every" | "_.some" | "_.filter" | "_.find",
                [list, function @ Val::Function(_)],
            ) => self.list_method(
                list,
                &name.replace("_.each", "_.forEach").replace("_.", ""),
                std::slice::from_ref(function),
                None,
            )?,
            ("Array.from", [value]) => self.copy_of(value),
            ("Set" | "_.uniq", [value]) => self.set_of(value),
            ("RegExp", [source, flags @ ..]) => regex(source, flags.first().map_or(Some(""), Val::as_str)?)?,
            ("btoa", [value]) => text("base64", value),
            ("atob", [value]) => text("base64_decode", value),
            ("encodeURIComponent", [value]) => text("url_encode", value),
            ("CryptoJS.MD5" | "CryptoJS.SHA1" | "CryptoJS.SHA256", [value]) => {
                text(&name.trim_start_matches("CryptoJS.").to_lowercase(), value)
            }
            ("CryptoJS.HmacSHA256", [message, key]) => {
                Val::applied("hmac_sha256", &[&self.fixed(key.clone(), "signing_secret"), message], Ty::Text)
            }
            ("tv4.validate", [value, schema, ..]) if arguments.len() < 4 => self.conforms(value, schema, true).into(),
            ("Ajv", _) => Val::Host("ajv".to_owned()),
            ("ajv.compile", [schema]) => Val::Validator(schema.clone().into()),
            ("ajv.validate", [schema, value]) => self.conforms(value, schema, false).into(),
            ("require", [module]) => {
                let modules = [
                    ("crypto-js", "CryptoJS"),
                    ("lodash", "_"),
                    ("moment", "moment"),
                    ("ajv", "Ajv"),
                    ("tv4", "tv4"),
                    ("uuid", "uuid"),
                    ("chai", "chai"),
                ];
                Val::Host(modules.iter().find(|(own, _)| Some(*own) == module.as_str())?.1.to_owned())
            }
            _ => return None,
        })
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
    Some(Val::Regex(Val::joined(filled).into()))
}

/// `parseInt`, for a value that is a number or spells one.
fn whole_part(value: &Val) -> Val {
    match value.numeric() {
        _ if value.as_str() == Some("") || matches!(value, Val::Const(Value::Null)) => Val::NaN,
        number @ Val::Const(_) => number.as_f64().map_or(Val::NaN, |number| Val::number(number.trunc())),
        Val::NaN if value.as_str().is_some() => Val::Unknown,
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
        (Val::Random { scale, offset }, _) if *scale >= 1.0 => {
            let low = offset.floor() + f64::from(u8::from(function == "ceil"));
            Term::drawn(format!("random_int({low}, {})", low + scale.ceil() - 1.0), Ty::Number).into()
        }
        _ => Val::applied(function, &[number], Ty::Number),
    }
}
