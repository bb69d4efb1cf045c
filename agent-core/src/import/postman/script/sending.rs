//! The request in hand, and the further ones that its scripts send. Each of those becomes a step.

use serde_json::{Value, json};

use super::assertions::label;
use super::flow::Passage;
use super::machine::conjunction;
use super::{Cond, Machine};
use crate::case::Body;
use crate::import::postman::request::Inherited;
use crate::import::postman::url::query_of;
use crate::import::postman::value::{Term, Ty, Val};
use crate::import::source::Call;
use crate::template::{self, Form, Piece};

/// A callback may send again, and so on.
const MOST_CALLBACKS: usize = 50;

#[derive(Default)]
pub(in crate::import::postman) struct Sending {
    pub name: String,
    pub place: String,
    pub folders: Vec<String>,
    /// As the collection has it; a pre-request script may change its headers.
    pub request: Value,
    pub passage: Passage,
    /// A test script looks at what was sent, so each random value in it needs a name.
    pub is_read_back: bool,
    /// It would be sent with a change that could not be followed.
    pub is_altered: bool,
}

/// A request that is sent when its script has ended.
pub(super) struct Callback {
    call: Call,
    function: Val,
    /// The test that it was sent from.
    test: Option<String>,
}

impl Machine {
    pub(in crate::import::postman) fn begin(&mut self, sending: Sending) {
        (self.sending, self.current, self.own_call, self.jumps) = (sending, None, None, Vec::new());
        self.first_call = self.source.calls.len();
        self.early.clear();
        self.keys_set.clear();
    }

    /// Adds the request's own call, whose response is then in hand.
    pub(in crate::import::postman) fn send(&mut self, mut call: Call) -> usize {
        call.uncovered.append(&mut self.early);
        let index = self.add(call);
        (self.current, self.own_call) = (Some(index), Some(index));
        index
    }

    /// Keeps back a request that would go out in another form than Newman's: a delete without its filter, say.
    pub(in crate::import::postman) fn hold_if_altered(&mut self, call: &mut Call) {
        if std::mem::take(&mut self.sending.is_altered) {
            self.hold(call, "request");
        }
    }

    /// Notes that `part` of the sandbox was changed in a way that is not followed.
    pub(super) fn alter(&mut self, part: &str) {
        self.sending.is_altered |= part.starts_with("pm.request") && self.own_call.is_none() && !self.is_dry;
    }

    fn add(&mut self, mut call: Call) -> usize {
        call.folders.clone_from(&self.sending.folders);
        call.follows = self.source.calls.len() > self.first_call;
        self.apply_passage(&mut call);
        self.source.calls.push(call);
        self.source.calls.len() - 1
    }

    /// `pm.sendRequest`
    pub(super) fn send_request(&mut self, request: &Val, function: Option<&Val>) -> Option<Val> {
        if self.is_dry {
            return Some(Val::Undefined);
        }
        // Without a callback it gives a promise, and what awaits that would have to wait.
        let function = function.filter(|function| matches!(function, Val::Function(_)))?.clone();
        let request = self.request_json(request)?;
        let when = self.condition(&conjunction(&self.frames))?;
        let place = format!("{} › pm.sendRequest", self.sending.place);
        let is_altered = std::mem::take(&mut self.sending.is_altered);
        let call = self.call_of(&request, &Inherited::default(), &place);
        let is_whole = !std::mem::replace(&mut self.sending.is_altered, is_altered);
        let mut call = call.filter(|_| is_whole)?;
        call.step.when = when;
        let test = self.test.as_mut().and_then(|test| {
            test.is_deferred = true;
            test.name.clone()
        });
        self.callbacks.push(Callback { call, function, test });
        Some(Val::Undefined)
    }

    /// The request as a collection would hold it.
    fn request_json(&mut self, request: &Val) -> Option<Value> {
        let mut json = request.to_json(&mut |leaf| match leaf {
            Val::Json(inner) => self.json_text(inner).map(Value::from),
            Val::Const(constant) => Some(constant.clone()),
            Val::Term(_) => Some(self.alias(leaf).into()),
            _ => None,
        })?;
        if let Some(fields) = json.as_object_mut()
            && let Some(headers) = fields.shift_remove("header").or_else(|| fields.shift_remove("headers"))
        {
            let listed = headers
                .as_object()
                .map(|own| own.iter().map(|(key, value)| json!({"key": key, "value": value})).collect());
            fields.insert("header".to_owned(), listed.unwrap_or(headers));
        }
        Some(json).filter(|json| json.get("body").is_none_or(|body| body.get("mode").is_some()))
    }

    /// Sends what the script left to send. `first` is its outermost scope.
    pub(super) fn call_back(&mut self, first: usize) {
        let (own, mut count) = (self.current, 0);
        while !self.callbacks.is_empty() {
            let Callback { call, function, test } = self.callbacks.remove(0);
            count += 1;
            if count > MOST_CALLBACKS {
                self.callbacks.clear();
                self.current = own;
                return self.leave("pm.sendRequest".to_owned(), "long_script");
            }
            self.let_response_go([0].into_iter().chain(first..self.scopes.len()));
            (self.current, self.is_in_callback) = (Some(self.add(call)), true);
            let arguments = [Val::Const(Value::Null), Val::Host("response".to_owned())];
            match test {
                Some(_) => self.in_test(test, |own| drop(own.invoke(&function, &arguments, true))),
                None => drop(self.invoke(&function, &arguments, true)),
            }
            self.require_touched();
        }
        if self.is_in_callback {
            self.let_response_go([0].into_iter());
        }
        self.is_in_callback = false;
    }

    /// `pm.request.headers.add`, `upsert` or `remove`, before the request is sent.
    pub(super) fn change_header(&mut self, action: &str, arguments: &[Val]) -> Option<Val> {
        let fields = arguments.first()?.fields();
        let (key, value) = match (fields, arguments) {
            (Some(mut fields), _) => (fields.shift_remove("key")?, fields.shift_remove("value")),
            (None, [key, value]) => (key.clone(), Some(value.clone())),
            (None, [line]) => match line.as_str()?.split_once(':') {
                Some((key, value)) => (Val::text(key), Some(Val::text(value))),
                None => (line.clone(), None),
            },
            _ => return None,
        };
        let key = label(&key)
            .filter(|_| self.own_call.is_none() && matches!(conjunction(&self.frames), Cond::Always(true)))?;
        let value = value.filter(|_| action != "remove").map(|value| self.alias(&value));
        let headers = self.sending.request.as_object_mut()?.entry("header").or_insert(json!([])).as_array_mut()?;
        let is_same =
            |entry: &Value| entry.get("key").and_then(Value::as_str).is_some_and(|own| own.eq_ignore_ascii_case(&key));
        headers.retain(|entry| action == "add" || !is_same(entry));
        headers.extend(value.map(|value| json!({"key": key, "value": value})));
        Some(Val::Undefined)
    }

    /// Before the request is sent, a script sees it as it is written, with each `{{name}}` still in it.
    fn written(&self, pointer: &str) -> Option<&Value> {
        self.sending.request.pointer(pointer).filter(|_| self.own_call.is_none())
    }

    pub(super) fn written_query(&self) -> Option<Vec<(String, String)>> {
        let url = self.written("/url")?;
        // A script also sees a parameter that is switched off.
        let has_disabled = url
            .get("query")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .any(|own| own.get("disabled").is_some_and(|flag| *flag == true));
        query_of(url).into_iter().map(|(key, value)| Some((key, value.filter(|_| !has_disabled)?))).collect()
    }

    pub(super) fn written_path(&self) -> Option<String> {
        let segments = self.written("/url/path")?.as_array()?.iter();
        segments.map(|own| Some(format!("/{}", own.as_str().filter(|own| !own.starts_with(':'))?))).collect()
    }

    /// A part of the request as it was sent, or before that as it is written.
    pub(super) fn sent(&self, part: &str, key: Option<&str>) -> Option<Val> {
        let Some(call) = self.own_call else {
            return match part {
                "body" => self.written("/body/raw").map(Val::from),
                "query" => {
                    self.written_query()?.into_iter().find(|(own, _)| Some(&**own) == key).map(|own| Val::text(own.1))
                }
                _ => None,
            };
        };
        let request = self.source.calls.get(call)?.step.request()?;
        let as_text = |value: &Value| Val::joined([filled(value)]);
        match (part, &request.body) {
            ("body", Some(Body::Json(value))) => Some(Val::Json(filled(value).into())),
            ("body", Some(Body::Text(text))) => Some(as_text(&text.as_str().into())),
            ("query", _) => request.query.get(key?).map(as_text),
            ("header", _) => request
                .headers
                .iter()
                .find(|(name, _)| Some(name.to_lowercase()) == key.map(str::to_lowercase))
                .map(|(_, value)| as_text(value)),
            _ => None,
        }
    }
}

/// A template of a request as a script sees it. An expression may give another value each time, so it is unknown.
fn filled(value: &Value) -> Val {
    match value {
        Value::Array(items) => Val::array(items.iter().map(filled).collect()),
        Value::Object(fields) => Val::object(fields.iter().map(|(key, field)| (key.clone(), filled(field))).collect()),
        Value::String(text) => {
            let part = |piece: &Piece<'_>| match piece {
                Piece::Text(text) => Val::text(*text),
                Piece::Variable(name, _) => Term::variable(name, Ty::Any).into(),
                Piece::Expression(source, _) if !template::is_volatile(&format!("${{{source}}}").into()) => {
                    Term { text: format!("${{{source}}}"), ..Term::default() }.into()
                }
                Piece::Expression(..) => Val::Unknown,
            };
            match template::pieces(text).unwrap_or_default().as_slice() {
                [only @ (Piece::Variable(_, Form::Natural) | Piece::Expression(_, Form::Natural))] => part(only),
                pieces => Val::joined(pieces.iter().map(part)),
            }
        }
        other => Val::from(other),
    }
}
