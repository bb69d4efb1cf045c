//! What a script finds in Postman's sandbox: `pm`, the names from before `pm`, and JavaScript's own objects.

use serde_json::Value;

use super::assertions::label;
use super::chai::not_a_number;
use super::compare::{defined, equal, is_kind, truthy};
use super::machine::conjunction;
use super::{Chain, Cond, Machine, syntax};
use crate::import::postman::store::Layer;
use crate::import::postman::value::{Form, Term, Ty, Val};

const GLOBALS: &str = "pm postman tests console JSON Math Date Object Array Number String Boolean RegExp Set Error parseInt \
    parseFloat isNaN btoa atob encodeURIComponent decodeURIComponent eval require tv4 CryptoJS _ environment globals data \
    request responseBody responseCode responseTime responseHeaders";
/// Other names for the same things.
const SAME: [(&str, &str); 19] = [
    ("pm.response", "response"),
    ("responseBody", "response.stream"),
    ("responseCode", "response.old"),
    ("response.old.code", "response.code"),
    ("response.old.name", "response.status"),
    ("responseTime", "response.responseTime"),
    ("responseHeaders", "response.oldHeaders"),
    ("response.stream.toString", "response.text"),
    ("postman.getResponseHeader", "response.headers.get"),
    ("pm.cookies", "response.cookies"),
    ("postman.setNextRequest", "pm.execution.setNextRequest"),
    ("pm.setNextRequest", "pm.execution.setNextRequest"),
    ("pm.request.addHeader", "pm.request.headers.add"),
    ("pm.request.upsertHeader", "pm.request.headers.upsert"),
    ("pm.request.removeHeader", "pm.request.headers.remove"),
    ("request.name", "pm.info.requestName"),
    ("request.method", "pm.request.method"),
    ("request.data", "pm.request.body.raw"),
    ("chai.expect", "pm.expect"),
];

fn layer_of(owner: &str) -> Option<Layer> {
    match owner {
        "pm.environment" | "environment" | "Environment" => Some(Layer::Environment),
        "pm.globals" | "globals" | "Global" => Some(Layer::Global),
        "pm.collectionVariables" => Some(Layer::Collection),
        "pm.iterationData" | "data" => Some(Layer::Data),
        "pm.variables" => Some(Layer::Local),
        _ => None,
    }
}

impl Machine {
    pub(super) fn global(&mut self, name: &str) -> Val {
        match name {
            "NaN" => Val::NaN,
            "responseBody" if !self.is_in_callback => self.of_the_response("response.text").unwrap_or_default(),
            _ if GLOBALS.split(' ').any(|own| own == name) => self.host_member("", name),
            _ => Val::Unknown,
        }
    }

    /// In a callback `pm.response` is still the first response, which is no longer in hand.
    pub(super) fn host_name(&self, owner: &str, member: &str) -> String {
        let name = if owner.is_empty() { member.to_owned() } else { format!("{owner}.{member}") };
        match SAME.iter().find(|(own, _)| *own == name) {
            Some((own, same))
                if self.is_in_callback && same.starts_with("response") && !own.starts_with("response.") =>
            {
                format!("first {same}")
            }
            Some((_, same)) => (*same).to_owned(),
            None => name,
        }
    }

    pub(super) fn host_member(&mut self, owner: &str, member: &str) -> Val {
        let name = self.host_name(owner, member);
        match (owner, name.as_str()) {
            ("environment" | "globals" | "data", _) => self.store.get(layer_of(owner), member),
            ("response.oldHeaders", _) => self.header(&Val::text(member)),
            (_, "response.to") => Chain::on(Val::Host("response".to_owned())),
            (_, "response.code" | "response.responseTime" | "response.responseSize") => {
                self.of_the_response(&name).unwrap_or_default()
            }
            (_, "first response.code") => self.of_first_response("response.code"),
            (_, "pm.info.requestName") => Val::text(&self.sending.name),
            (_, "pm.request.method") => self.sending.request.get("method").map_or(Val::text("GET"), Val::from),
            (_, "pm.request.body.raw") => self.sent("body", None).unwrap_or_default(),
            _ => Val::Host(name),
        }
    }

    pub(super) fn of_the_response(&mut self, name: &str) -> Option<Val> {
        let (text, ty, form) = match name {
            "response.json" => ("$", Ty::Any, Form::Path),
            "response.text" => ("body", Ty::Text, Form::Computed),
            "response.code" => ("http_status", Ty::Number, Form::Computed),
            "response.responseTime" => ("number(duration)", Ty::Number, Form::Computed),
            "response.responseSize" => ("length(body)", Ty::Number, Form::Computed),
            _ => return None,
        };
        if text == "$" {
            self.touch(text);
        }
        self.current.map(|_| Term::of_response(text, ty, form).into())
    }

    fn of_first_response(&mut self, name: &str) -> Val {
        let value = self.of_the_response(name).unwrap_or_default();
        self.own_call.map_or(Val::Unknown, |call| self.capture_on(call, &value, name))
    }

    pub(super) fn header(&self, name: &Val) -> Val {
        self.named("header", name)
    }

    fn named(&self, owner: &str, name: &Val) -> Val {
        let name = name.as_str().filter(|_| self.current.is_some()).and_then(|name| Val::text(name).operand());
        name.map_or(Val::Unknown, |name| Term::of_response(format!("{owner}[{name}]"), Ty::Text, Form::Member).into())
    }

    /// `None` for a function that is not known.
    pub(super) fn call_host(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let (owner, action) = name.rsplit_once('.').unwrap_or(("", name));
        if let Some(layer) = layer_of(owner) {
            return self.call_variables(layer, action, arguments);
        }
        if let Some((action, layer)) = action.strip_suffix("Variable").filter(|_| owner == "postman").and_then(|own| {
            ["set", "get", "clear"].into_iter().find_map(|action| Some((action, layer_of(own.strip_prefix(action)?)?)))
        }) {
            // The old functions store text, unless the value is 0 or `null`.
            let stored = |value: &Val| {
                if value.as_f64() == Some(0.0) || matches!(value, Val::Json(_) | Val::Const(Value::Null)) {
                    value.clone()
                } else {
                    Val::joined([value.clone()])
                }
            };
            return self.call_variables(
                layer,
                if action == "clear" { "unset" } else { action },
                &arguments.iter().map(stored).collect::<Vec<_>>(),
            );
        }
        match (name, arguments) {
            _ if owner == "console" || owner == "pm.visualizer" || name == "pm.test.skip" || name == "done" => {}
            ("pm.test", [name, function @ Val::Function(_)]) => {
                self.in_test(label(name), |own| drop(own.invoke(function, &[Val::Host("done".to_owned())], true)));
                return Some(Val::Host("pm".to_owned()));
            }
            ("pm.expect", [subject, ..]) => return Some(Chain::on(subject.clone())),
            ("pm.expect.fail", _) => self.assert(Cond::Always(false)),
            ("pm.sendRequest", [request, function @ ..]) => return self.send_request(request, function.first()),
            ("pm.execution.setNextRequest", [target]) => self.set_next_request(target),
            ("pm.execution.skipRequest", []) => self.skip_request(),
            (_, _) if owner == "pm.request.headers" && ["add", "upsert", "remove"].contains(&action) => {
                return if self.is_dry { Some(Val::Undefined) } else { self.change_header(action, arguments) };
            }
            ("eval", [code]) => match code.as_str().and_then(|code| self.parse(code)) {
                Some(program) => {
                    // Its value is that of its last statement, which is how a stored function is had back.
                    let is_value =
                        |only: &&std::rc::Rc<syntax::Node>| program.children.len() == 1 && only.text().starts_with('(');
                    if let Some(only) = program.children.first().filter(is_value) {
                        return Some(self.evaluate(only));
                    }
                    self.block(&program);
                }
                None => self.leave_statement(),
            },
            _ => return self.read_host(name, arguments).or_else(|| self.call_library(name, arguments)),
        }
        Some(Val::Undefined)
    }

    fn call_variables(&mut self, layer: Layer, action: &str, arguments: &[Val]) -> Option<Val> {
        let readable = Some(layer).filter(|layer| *layer != Layer::Local);
        match (action, arguments) {
            ("get", [key]) => return Some(self.store.get(readable, key.as_str()?)),
            ("has", [key]) => {
                return Some(defined(&self.store.find(readable, key.as_str()?).unwrap_or(Val::Undefined)).into());
            }
            ("replaceIn", [Val::Const(Value::String(text))]) => return Some(Val::joined(self.expand(text))),
            ("replaceIn", [value @ (Val::Term(_) | Val::Json(_))]) => return Some(value.clone()),
            ("set", [key, value]) => self.set_variable(layer, key, value),
            ("unset", [_]) | ("clear", []) if self.is_dry => {}
            ("unset", [key]) if !matches!(conjunction(&self.frames), Cond::Always(true)) => {
                self.store.set(layer, key.as_str()?, Val::Unknown)
            }
            ("unset", [key]) => {
                self.captured.retain(|(own, name, _)| (*own, Some(name.as_str())) != (layer, key.as_str()));
                self.store.unset(layer, Some(key.as_str()?));
            }
            ("clear", []) if self.frames.is_empty() => self.store.unset(layer, None),
            _ => return None,
        }
        Some(Val::Undefined)
    }

    fn read_host(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let has = |value: Val, wanted: &[Val]| {
            wanted.first().map_or_else(|| defined(&value), |wanted| equal(&value, wanted)).into()
        };
        Some(match (name, arguments) {
            ("response.json" | "response.text", []) => self.of_the_response(name)?,
            ("first response.json", []) => self.of_first_response("response.json"),
            ("response.headers.get", [name]) => self.header(name),
            ("response.headers.has" | "response.oldHeaders.hasOwnProperty", [name, wanted @ ..]) => {
                has(self.header(name), wanted)
            }
            ("response.cookies.get", [name]) => self.named("cookie", name),
            ("response.cookies.has", [name, wanted @ ..]) => has(self.named("cookie", name), wanted),
            ("pm.request.url.query.get", [key]) => self.sent("query", key.as_str())?,
            ("pm.request.headers.get", [key]) => self.sent("header", key.as_str())?,
            ("pm.request.body.toString", []) => self.sent("body", None)?,
            _ => return None,
        })
    }

    fn call_library(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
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
            ("Date.now", []) => Term::drawn("timestamp_ms()", Ty::Number).into(),
            ("Date", []) => Term::drawn("timestamp_ms()", Ty::Date).into(),
            ("Date", [Val::Term(term)]) if term.ty == Ty::Number => Term { ty: Ty::Date, ..Term::clone(term) }.into(),
            ("Date", [time]) if time.ty() != Ty::Number => Val::applied("timestamp_ms", &[time], Ty::Date),
            ("Date.parse", [time]) => Val::applied("timestamp_ms", &[time], Ty::Number),
            ("Object.keys", [Val::Term(term)]) if term.is_path() => Val::Keys(term.clone()),
            ("Object.keys", [object]) => Val::array(object.fields()?.keys().map(Val::text).collect()),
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
            ("RegExp", [source, flags @ ..]) => {
                Val::Regex(syntax::pattern(source.as_str()?, flags.first().map_or(Some(""), Val::as_str)?)?)
            }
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
            ("ajv.validate", [schema, value]) => self.conforms(value, schema, false).into(),
            ("require", [module]) => {
                let modules = [
                    ("crypto-js", "CryptoJS"),
                    ("lodash", "_"),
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
