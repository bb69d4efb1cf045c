//! What a script finds in Postman's sandbox: `pm`, and the names from before it.

use serde_json::{Value, json};

use super::assertions::label;
use super::compare::{defined, equal};
use super::cond::Atom;
use super::machine::conjunction;
use super::text::includes;
use super::{Chain, Cond, Machine, syntax};
use crate::import::postman::store::Layer;
use crate::import::postman::value::{Form, Term, Ty, Val};
use crate::import::source::Call;

const GLOBALS: &str = "pm postman tests console JSON Math Date Object Array Number String Boolean RegExp Set Error parseInt \
    Buffer cheerio parseFloat isNaN btoa atob encodeURIComponent decodeURIComponent eval require tv4 CryptoJS _ environment globals data \
    request responseBody responseCode responseTime responseHeaders";
/// How the names of the methods start that change a request.
const CHANGES: [&str; 8] = ["add", "append", "insert", "prepend", "upsert", "update", "remove", "clear"];
/// Other names for the same things.
const SAME: [(&str, &str); 20] = [
    ("response.sizes.body", "response.responseSize"),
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

    /// Postman asks its jar, and a check sees one response. After a log-in, that can only show that a cookie was ended.
    fn holds_cookie(&self, name: &Val) -> Option<Cond> {
        let cookie = self.named("cookie", name).operand()?;
        let mut gone = vec![format!("{cookie} == \"\""), format!("{cookie}.Max-Age <= 0")];
        let (own, earlier) = self.source.calls.split_last()?;
        if !own.is_login() && earlier.iter().any(Call::is_login) {
            return Some(Cond::from(Atom { holds: gone, ..Atom::default() }).not());
        }
        gone.insert(0, format!("{cookie} missing"));
        Some(Cond::of(format!("{cookie} != \"\""), gone))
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
                if !self.is_dry && self.change_header(action, arguments).is_none() {
                    self.alter(owner);
                    return None;
                }
            }
            _ if owner.starts_with("pm.request") && CHANGES.iter().any(|verb| action.starts_with(verb)) => {
                self.alter(owner);
                return None;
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
            ("response.size", []) => Val::Host("response.sizes".to_owned()),
            ("response.status.has" | "response.status.includes", [part]) => {
                includes(&Val::Host("response.status".to_owned()), part).into()
            }
            ("first response.json", []) => self.of_first_response("response.json"),
            ("response.headers.get", [name]) => self.header(name),
            ("response.headers.has" | "response.oldHeaders.hasOwnProperty", [name, wanted @ ..]) => {
                has(self.header(name), wanted)
            }
            ("page", [selector]) => {
                let (element, rest) = selector.as_str()?.split_once("[name=")?;
                let name = rest.strip_suffix(']').filter(|name| !name.contains(']'))?.trim_matches(['"', '\'']);
                let own = if element == "meta" {
                    "content"
                } else {
                    Some("value").filter(|_| ["", "input"].contains(&element))?
                };
                Val::Field(own, self.named("form", &Val::text(name)).into())
            }
            ("response.cookies.get", [name]) => self.named("cookie", name),
            ("response.cookies.has", [name]) => self.holds_cookie(name)?.into(),
            ("response.cookies.has", [name, wanted @ ..]) => has(self.named("cookie", name), wanted),
            ("pm.request.url.query.get", [key]) => self.sent("query", key.as_str())?,
            ("pm.request.url.query.all", []) => {
                let pair = |(key, value)| Val::from(&json!({"key": key, "value": value}));
                Val::array(self.written_query()?.into_iter().map(pair).collect())
            }
            ("pm.request.url.query.toObject", []) => Val::from(&self.written_query()?.into_iter().collect::<Value>()),
            ("pm.request.url.query.each", [_]) => {
                let all = self.read_host("pm.request.url.query.all", &[])?;
                self.list_method(&all, "forEach", arguments, None)?
            }
            ("pm.request.url.getQueryString", []) => {
                let pairs: Vec<String> =
                    self.written_query()?.iter().map(|(key, value)| format!("{key}={value}")).collect();
                Val::text(pairs.join("&"))
            }
            ("pm.request.url.getPathWithQuery", []) => {
                let query = self.read_host("pm.request.url.getQueryString", &[])?;
                Val::text(format!("{}?{}", self.written_path()?, query.as_str()?).trim_end_matches('?'))
            }
            ("pm.request.url.getPath", []) => Val::text(self.written_path()?),
            ("pm.request.headers.get", [key]) => self.sent("header", key.as_str())?,
            ("pm.request.body.toString", []) => self.sent("body", None)?,
            _ => return None,
        })
    }
}
