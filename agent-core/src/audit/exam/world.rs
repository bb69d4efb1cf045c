//! A made-up world: a value for each thing that a clause's checks look at, and the responses that follow from them.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::candidates::stand_in;
use crate::audit::draft::{Draft, Entry};
use crate::audit::parts;
use crate::check::{Check, Expr, Judgement, Observation, Scope, Segment, Subject, Test};
use crate::template::Variables;

/// One thing that a world decides.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Slot {
    /// The length of the list at a path of a step's body.
    Length(usize, Vec<Segment>),
    /// The value at a path of a step's body; under a wildcard, the values.
    Leaf(usize, Vec<Segment>),
    /// Something of a step's response outside its JSON: status, header, cookie, text.
    Outside(usize, Subject),
    Conforms(usize),
    /// A variable that is no plain copy of a response's field.
    Variable(String),
}

/// How a slot is filled.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Fill {
    Absent,
    All(Value),
    /// In a list: the first value everywhere but at the end.
    Last(Value, Value),
    /// In a list: these values, over and over.
    Cycle(Vec<Value>),
    Rising,
    Falling,
    /// Falling, with the last value twice.
    Repeating,
}

impl Fill {
    fn at(&self, place: usize, count: usize) -> Option<Value> {
        match self {
            Self::Absent => None,
            Self::All(value) => Some(value.clone()),
            Self::Last(most, last) => Some(if place + 1 == count { last } else { most }.clone()),
            Self::Cycle(values) => values.get(place % values.len().max(1)).cloned(),
            Self::Rising => Some((place + 1).into()),
            Self::Falling => Some((count - place).into()),
            Self::Repeating => Some((count - place).max(2).into()),
        }
    }
}

pub(super) const FILE_CONTENT: &str = "id,total\n1,20\n";

#[derive(Debug, Clone, Default)]
struct Response {
    body: Option<Value>,
    outside: Vec<(Subject, Option<Value>)>,
    conforms: Option<bool>,
    absent: Vec<String>,
}

pub(super) struct World<'a> {
    draft: &'a Draft,
    responses: BTreeMap<usize, Response>,
    variables: Map<String, Value>,
}

impl<'a> World<'a> {
    /// `slots` has outer lists before inner ones, and lengths before leaves.
    pub(super) fn new(draft: &'a Draft, slots: &[Slot], fills: &[Fill]) -> Self {
        let mut world = Self { draft, responses: BTreeMap::new(), variables: Map::new() };
        for (slot, fill) in slots.iter().zip(fills) {
            let value = fill.at(0, 1);
            match slot {
                Slot::Length(step, path) => {
                    let length = value.and_then(|length| usize::try_from(length.as_u64()?).ok()).unwrap_or_default();
                    put(world.body(*step), path, &Fill::All(vec![json!({}); length].into()), (0, 1));
                }
                Slot::Leaf(step, path) => {
                    put(world.body(*step), path, fill, (0, 1));
                    if *fill == Fill::Absent {
                        let absent = crate::check::JsonPath::from_segments(path).to_string();
                        world.responses.entry(*step).or_default().absent.push(absent);
                    }
                }
                Slot::Outside(step, subject) => {
                    world.responses.entry(*step).or_default().outside.push((subject.clone(), value))
                }
                Slot::Conforms(step) => {
                    world.responses.entry(*step).or_default().conforms = value.and_then(|v| v.as_bool())
                }
                Slot::Variable(name) => drop(world.variables.insert(name.clone(), value.unwrap_or_default())),
            }
        }
        world
    }

    /// The real evaluator's judgement; `None` when the check cannot be made here.
    pub(super) fn judge(&self, entry: &Entry) -> Option<Judgement> {
        let mut check: Check = entry.check.clone();
        stand_in_for_files(&mut check.left);
        if let Test::Compare(_, right) | Test::In { list: right, .. } | Test::Contains { part: right, .. } =
            &mut check.test
        {
            stand_in_for_files(right);
        }
        self.within(entry.step, self, |scope| check.evaluate(scope).ok())
    }

    /// What the examiner is shown.
    pub(super) fn shown(&self, files: &[String]) -> Value {
        let responses =
            self.responses.iter().map(|(step, response)| (self.draft.step_name(*step).to_owned(), response.shown()));
        let mut shown = Map::from_iter([("responses".to_owned(), Value::Object(responses.collect()))]);
        if !self.variables.is_empty() {
            shown.insert("variables".to_owned(), self.variables.clone().into());
        }
        if !files.is_empty() {
            let file = json!({ "content": FILE_CONTENT, "bytes": FILE_CONTENT.len() });
            shown.insert(
                "local_files".to_owned(),
                Value::Object(files.iter().map(|name| (name.clone(), file.clone())).collect()),
            );
        }
        parts::with_lengths(shown.into())
    }

    fn body(&mut self, step: usize) -> &mut Value {
        self.responses.entry(step).or_default().body.get_or_insert_with(|| json!({}))
    }

    fn within<T>(
        &self,
        step: usize,
        variables: &dyn Variables,
        read: impl FnOnce(&Scope<'_>) -> Option<T>,
    ) -> Option<T> {
        let response = self.responses.get(&step).cloned().unwrap_or_default();
        let violations = || Ok(if response.conforms == Some(false) { vec![String::new()] } else { Vec::new() });
        read(&Scope {
            observation: &response.observation(),
            variables,
            root: Path::new(""),
            conformance: &violations,
            envelope: None,
        })
    }
}

impl Variables for World<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        if let Some(value) = self.variables.get(name).or_else(|| self.draft.project.vars.get(name)) {
            return Some(value.clone());
        }
        match self.draft.capture(name).filter(|_| stand_in(self.draft, name).is_none()) {
            Some((step, capture)) => {
                self.within(step, &Map::new(), |scope| capture.from.read(scope, Default::default()).ok()?)
            }
            // As the examiner sees it in the requests.
            None => Some(format!("${{{name}}}").into()),
        }
    }
}

impl Response {
    fn observation(&self) -> Observation {
        let mut text = self.body.as_ref().map(Value::to_string).unwrap_or_default();
        let (mut status, mut duration) = (200, Duration::ZERO);
        let mut headers: Vec<(String, String)> = Vec::new();
        for (subject, value) in self.outside.iter().filter_map(|(subject, value)| Some((subject, value.as_ref()?))) {
            match subject {
                Subject::HttpStatus => {
                    status = value.as_u64().and_then(|code| u16::try_from(code).ok()).unwrap_or(status)
                }
                Subject::Duration => duration = Duration::from_millis(value.as_u64().unwrap_or_default()),
                Subject::Body => text = parts::scalar_text(value),
                Subject::Header(name) => headers.push((name.to_lowercase(), parts::scalar_text(value))),
                Subject::Form(name) => text
                    .push_str(&format!("<form><input name=\"{name}\" value=\"{}\"></form>", parts::scalar_text(value))),
                _ => {}
            }
        }
        headers.extend(self.cookies().into_iter().map(|cookie| ("set-cookie".to_owned(), cookie)));
        let json = self.body.clone().ok_or_else(String::new);
        Observation { status: Some(status), headers, duration, bytes: text.clone().into(), text, json }
    }

    /// As `Set-Cookie` lines.
    fn cookies(&self) -> Vec<String> {
        let mut cookies: BTreeMap<&str, (Option<String>, String)> = BTreeMap::new();
        for (subject, value) in &self.outside {
            let Subject::Cookie { name, attribute } = subject else { continue };
            let (own, attributes) = cookies.entry(name).or_insert_with(|| (Some("8f2c".to_owned()), String::new()));
            match (attribute, value) {
                (None, value) => *own = value.as_ref().map(parts::scalar_text),
                (Some(_), None | Some(Value::Bool(false))) => {}
                (Some(attribute), Some(Value::Bool(true))) => attributes.push_str(&format!("; {attribute}")),
                (Some(attribute), Some(value)) => {
                    attributes.push_str(&format!("; {attribute}={}", parts::scalar_text(value)))
                }
            }
        }
        cookies
            .into_iter()
            .filter_map(|(name, (own, attributes))| Some(format!("{name}={}{attributes}", own?)))
            .collect()
    }

    fn shown(&self) -> Value {
        let mut shown = Map::new();
        let mut absent = self.absent.clone();
        for (subject, value) in &self.outside {
            match (subject, value) {
                (Subject::Cookie { attribute: Some(_), .. }, _) | (Subject::Cookie { .. }, Some(_)) => {}
                (_, None) => absent.push(subject.to_string()),
                (Subject::Duration, Some(value)) => drop(shown.insert("duration_ms".to_owned(), value.clone())),
                (Subject::Body, Some(value)) => drop(shown.insert("text".to_owned(), value.clone())),
                (_, Some(value)) => drop(shown.insert(subject.to_string(), value.clone())),
            }
        }
        let cookies = self.cookies();
        shown.extend((!cookies.is_empty()).then(|| ("set_cookie".to_owned(), cookies.into())));
        shown.extend(self.body.clone().map(|body| ("body".to_owned(), body)));
        shown.extend(self.conforms.map(|conforms| ("conforms_to_the_spec".to_owned(), conforms.into())));
        shown.extend((!absent.is_empty()).then(|| ("absent".to_owned(), absent.into())));
        shown.into()
    }
}

/// Sets the value at `path`, making the containers on the way. `place` is the position in the innermost list, and its length.
fn put(node: &mut Value, path: &[Segment], fill: &Fill, place: (usize, usize)) {
    let Some((segment, rest)) = path.split_first() else {
        *node = fill.at(place.0, place.1).unwrap_or_default();
        return;
    };
    match segment {
        Segment::Name(name) => {
            if !node.is_object() {
                *node = json!({});
            }
            if let Some(map) = node.as_object_mut().filter(|_| !(rest.is_empty() && *fill == Fill::Absent)) {
                put(map.entry(name.clone()).or_insert_with(|| json!({})), rest, fill, place);
            }
        }
        Segment::Wildcard => {
            let count = node.as_array().map_or(0, Vec::len);
            for (at, item) in node.as_array_mut().into_iter().flatten().enumerate() {
                put(item, rest, fill, (at, count));
            }
        }
        Segment::Index(index) => {
            let count = node.as_array().map_or(0, Vec::len);
            let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
            let at = if *index < 0 { count.checked_sub(distance) } else { Some(distance) };
            if let Some(item) = at.and_then(|at| node.get_mut(at)) {
                put(item, rest, fill, place);
            }
        }
    }
}

/// The audit reads no file, so each stands for the same short text.
fn stand_in_for_files(expr: &mut Expr) {
    match expr {
        Expr::Subject(Subject::File(_)) => *expr = Expr::Literal(FILE_CONTENT.into()),
        Expr::Call(_, inner) => stand_in_for_files(inner),
        Expr::Binary(left, _, right) => [left, right].into_iter().for_each(|side| stand_in_for_files(side)),
        Expr::List(items) => items.iter_mut().for_each(stand_in_for_files),
        _ => {}
    }
}
