//! Chai's `expect(…).to.…`, with the words that Postman adds for responses.

use std::rc::Rc;

use serde_json::Value;

use super::compare::{defined, equal, is_kind, ordered, present, truthy};
use super::text::{includes, matches, status_named};
use super::{Cond, List, Machine};
use crate::check::schema;
use crate::import::postman::value::{Form, Term, Ty, Val};
use crate::import::source::Variable;

const FILLER: &str = "to be been is that which and has have with at of same but does still also own all itself";
const STATUSES: [(&str, &str); 14] = [
    ("info", "1xx"),
    ("success", "2xx"),
    ("redirection", "3xx"),
    ("clientError", "4xx"),
    ("serverError", "5xx"),
    ("ok", "200"),
    ("accepted", "202"),
    ("withoutContent", "204"),
    ("badRequest", "400"),
    ("unauthorized", "401"),
    ("unauthorised", "401"),
    ("forbidden", "403"),
    ("notFound", "404"),
    ("rateLimited", "429"),
];

#[derive(Clone, Default)]
pub(in crate::import::postman) struct Chain {
    subject: Val,
    /// `not`, `deep`, `nested`, `any`, `include` and `length`, as far as they have stood in it.
    flags: Vec<&'static str>,
    pub(super) has_asserted: bool,
}

impl Chain {
    pub(super) fn on(subject: Val) -> Val {
        Val::Chain(Rc::new(Self { subject, ..Self::default() }))
    }

    fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }
}

fn status(wanted: &str) -> Cond {
    Cond::of(format!("http_status == {wanted}"), [format!("http_status != {wanted}")])
}

impl Machine {
    /// The next word of a chain; with `arguments` when it is called.
    pub(super) fn chai(&mut self, chain: &Chain, word: &str, arguments: Option<&[Val]>) -> Val {
        let mut next = chain.clone();
        let flag = match word {
            "include" | "includes" | "contain" | "contains" => Some("include"),
            "length" | "lengthOf" => Some("length"),
            _ => ["not", "deep", "nested", "any", "ordered"].into_iter().find(|flag| *flag == word),
        };
        if arguments.is_none()
            && (flag.is_some() || ["a", "an"].contains(&word) || FILLER.split(' ').any(|own| own == word))
        {
            next.flags.extend(flag);
            return Val::Chain(Rc::new(next));
        }
        let cond = match (&chain.subject, arguments) {
            (Val::Host(name), _) if name == "response" => self.of_response(word, arguments),
            (_, None) => self.of_property(&chain.subject, word),
            (_, Some(arguments)) => self.of_call(&mut next, word, arguments),
        };
        self.assert(if chain.has("not") { cond.not() } else { cond });
        Val::Chain(Rc::new(Chain { has_asserted: true, ..next }))
    }

    fn length(&mut self, subject: &Val) -> Val {
        self.member(subject, &Val::text("length"))
    }

    fn of_property(&mut self, subject: &Val, word: &str) -> Cond {
        match word {
            "ok" => truthy(subject),
            "true" | "false" => equal(subject, &Val::Const((word == "true").into())),
            "null" => equal(subject, &Val::Const(Value::Null)),
            "undefined" => defined(subject).not(),
            "exist" | "exists" => present(subject),
            "NaN" => not_a_number(subject),
            "finite" => is_kind(subject, "number"),
            "empty" => match (subject.settled(), subject.settled().fields()) {
                (Val::Term(term), _) => {
                    Cond::of(format!("length({}) == 0", term.text), [format!("length({}) > 0", term.text)])
                }
                (_, Some(fields)) => Cond::Always(fields.is_empty()),
                (other, None) => equal(&self.length(other), &Val::number(0.0)),
            },
            _ => Cond::Unknown,
        }
    }

    fn of_call(&mut self, chain: &mut Chain, word: &str, arguments: &[Val]) -> Cond {
        let subject = chain.subject.clone();
        let measured = if chain.has("length") { self.length(&subject) } else { subject.clone() };
        let compare = |operator, bound: &Val| ordered(&measured, operator, bound, false);
        match (word, arguments) {
            ("equal" | "equals" | "eq", [other, ..]) if is_whole(other) && !chain.has("deep") => Cond::Unknown,
            ("equal" | "equals" | "eq" | "eql" | "eqls", [other, ..]) => {
                match (&subject, other.items(), other.fields()) {
                    (Val::SortedKeys(term), Some(keys), _)
                        if keys.is_sorted_by_key(|key| key.as_str().map(str::to_owned)) =>
                    {
                        self.keys(&Chain::default(), &Val::Term(term.clone()), &keys)
                    }
                    // A check cannot hold parts of the response inside an object.
                    (Val::Term(_), _, Some(fields)) if other.operand().is_none() => {
                        let keys: Vec<Val> = fields.keys().map(Val::text).collect();
                        let same: Vec<Cond> = fields
                            .iter()
                            .map(|(key, field)| equal(&self.member(&subject, &Val::text(key)), field))
                            .collect();
                        Cond::all(same.into_iter().chain([self.keys(&Chain::default(), &subject, &keys)]))
                    }
                    _ => equal(&subject, other),
                }
            }
            ("a" | "an", [kind, ..]) => match kind.as_str().map(str::to_lowercase) {
                // Chai has no such type, so the assertion never held.
                Some(kind) if kind != "integer" => is_kind(&subject, &kind),
                _ => Cond::Unknown,
            },
            ("instanceof" | "instanceOf", [Val::Host(class), ..]) if class == "Array" => is_kind(&subject, "array"),
            ("above" | "gt" | "greaterThan", [bound, ..]) => compare(">", bound),
            ("below" | "lt" | "lessThan", [bound, ..]) => compare("<", bound),
            ("least" | "gte" | "greaterThanOrEqual", [bound, ..]) => compare(">=", bound),
            ("most" | "lte" | "lessThanOrEqual", [bound, ..]) => compare("<=", bound),
            ("within", [low, high, ..]) => Cond::all([compare(">=", low), compare("<=", high)]),
            ("closeTo" | "approximately", [middle, by, ..]) => {
                let end = |sign| Val::computed(&[middle, by], Ty::Number, |sides| format!("({})", sides.join(sign)));
                Cond::all([compare(">=", &end(" - ")), compare("<=", &end(" + "))])
            }
            ("length" | "lengthOf", [wanted, ..]) => equal(&self.length(&subject), wanted),
            ("include" | "includes" | "contain" | "contains", [part, ..]) if chain.has("nested") => {
                let same = |(path, wanted): (String, Val)| equal(&self.nested(&subject, &Val::text(path)), &wanted);
                part.fields()
                    .map_or(Cond::Unknown, |fields| Cond::all(fields.into_iter().map(same).collect::<Vec<_>>()))
            }
            ("include" | "includes" | "contain" | "contains", [part, ..]) => {
                chain.flags.push("include");
                self.chai_include(&subject, part, chain.has("deep"))
            }
            ("string", [part, ..]) => Cond::all([is_text(&subject), includes(&subject, part)]),
            ("match" | "matches", [Val::Regex(pattern, _), ..]) => matches(&subject, pattern),
            ("oneOf", [list, ..]) if chain.has("include") => {
                list.items().map_or(Cond::Unknown, |parts| Cond::any(parts.iter().map(|part| includes(&subject, part))))
            }
            ("oneOf", [list, ..]) => includes(list, &subject),
            ("property" | "ownProperty" | "haveOwnProperty", [key, rest @ ..]) => {
                chain.subject =
                    if chain.has("nested") { self.nested(&subject, key) } else { self.member(&subject, key) };
                match rest.first() {
                    Some(wanted) if is_whole(wanted) && !chain.has("deep") => Cond::Unknown,
                    Some(wanted) => equal(&chain.subject, wanted),
                    None => defined(&chain.subject),
                }
            }
            ("keys" | "key", [first, ..]) => {
                let of_object = first.fields().map(|fields| fields.keys().map(Val::text).collect());
                self.keys(chain, &subject, &first.items().or(of_object).unwrap_or_else(|| arguments.to_vec()))
            }
            ("members", [wanted, ..]) => match (&subject, wanted.items(), self.list_of(&subject)) {
                (Val::Keys(term), Some(keys), _) => self.keys(chain, &Val::Term(term.clone()), &keys),
                (_, Some(_), _) if chain.has("ordered") && !chain.has("include") => equal(&subject, wanted),
                (_, Some(wanted), Some(list)) if !chain.has("ordered") => {
                    List::has_members(&list, &wanted, !chain.has("include"))
                }
                _ => Cond::Unknown,
            },
            ("satisfy" | "satisfies", [function, ..]) => match function {
                Val::Host(name) => self.call_host(name, &[subject]).map_or(Cond::Unknown, |result| truthy(&result)),
                _ => truthy(&self.invoke(function, &[subject], false)),
            },
            ("jsonSchema", [schema, ..]) => self.conforms(&subject, schema, false),
            ("throw" | "throws" | "Throw", []) if chain.has("not") => match self.invoke(&subject, &[], false) {
                Val::Term(term) if term.text == "$" || term.text.starts_with("parse_json(") => {
                    defined(&Val::Term(term)).not()
                }
                _ => Cond::Unknown,
            },
            _ => Cond::Unknown,
        }
    }

    fn keys(&mut self, chain: &Chain, subject: &Val, keys: &[Val]) -> Cond {
        let each: Vec<Cond> = keys.iter().map(|key| defined(&self.member(subject, key))).collect();
        if chain.has("any") {
            return Cond::any(each);
        }
        let size = equal(&Val::applied("length", &[subject], Ty::Number), &Val::Const(keys.len().into()));
        Cond::all(each.into_iter().chain((!chain.has("include")).then_some(size)))
    }

    /// The part at a path such as `data.items[0].id`.
    pub(super) fn nested(&mut self, whole: &Val, path: &Val) -> Val {
        let Some(path) = path.as_str().filter(|path| !path.contains('\\')) else { return Val::Unknown };
        let keys = path.split(['.', '[', ']']).filter(|key| !key.is_empty());
        keys.fold(whole.clone(), |part, key| {
            // Such a path leads nowhere, and does not throw, where a parent is absent.
            let part = match &part {
                Val::Term(term) if term.is_path() => {
                    Term { optional: [term.optional.clone(), vec![term.text.clone()]].concat(), ..Term::clone(term) }
                        .into()
                }
                _ => part,
            };
            self.member(&part, &key.parse::<u32>().map_or(Val::text(key), |index| Val::Const(index.into())))
        })
    }

    fn of_response(&mut self, word: &str, arguments: Option<&[Val]>) -> Cond {
        let [body, code] =
            ["response.text", "response.code"].map(|name| self.of_the_response(name).unwrap_or_default());
        // To ask for it says that the body must be JSON, which a 204 is not.
        let reads_json =
            word.starts_with("json") || (word == "body" && arguments.is_some_and(|all| all.iter().any(is_whole)));
        let json = reads_json.then(|| self.of_the_response("response.json")).flatten().unwrap_or_default();
        match (word, arguments) {
            ("error", None) => Cond::any([status("4xx"), status("5xx")]),
            ("json", None) | ("jsonBody", Some([])) => defined(&json),
            ("withBody", None) | ("body", Some([])) => Cond::of("body exists".to_owned(), ["body missing".to_owned()]),
            (_, None) => {
                STATUSES.iter().find(|(own, _)| *own == word).map_or(Cond::Unknown, |(_, wanted)| status(wanted))
            }
            ("status" | "statusReason", Some([reason])) if reason.ty() == Ty::Text => status_named(reason),
            ("status" | "statusCode", Some([wanted])) => equal(&code, wanted),
            ("property", Some([key, wanted])) if matches!(key.as_str(), Some("code" | "status")) => {
                equal(&self.member(&Val::Host("response".to_owned()), key), wanted)
            }
            ("header", Some([name])) => defined(&self.header(name)),
            ("header", Some([name, wanted])) => equal(&self.header(name), wanted),
            ("body", Some([Val::Regex(pattern, _)])) => matches(&body, pattern),
            ("body" | "jsonBody", Some([whole @ (Val::Object(_) | Val::Array(_))])) => equal(&json, whole),
            ("body", Some([text])) => equal(&body, text),
            ("jsonBody", Some([path])) => defined(&self.nested(&json, path)),
            ("jsonBody", Some([path, wanted])) => equal(&self.nested(&json, path), wanted),
            ("jsonSchema", Some([schema, ..])) => self.conforms(&json, schema, false),
            _ => Cond::Unknown,
        }
    }

    /// A schema is long, so it becomes a variable of the case. The old validator, tv4, knows draft 4 and no formats.
    pub(super) fn conforms(&mut self, subject: &Val, schema: &Val, is_tv4: bool) -> Cond {
        let Some(part) = subject.term() else { return Cond::Unknown };
        let name = match (schema.term().and_then(|term| term.name()), schema.template()) {
            (Some(name), _) => name.to_owned(),
            (None, Some(mut written)) if !self.store.uses_capture(&written) => {
                if is_tv4 {
                    without_formats(&mut written);
                    written
                        .as_object_mut()
                        .into_iter()
                        .for_each(|own| drop(own.insert("$schema".to_owned(), DRAFT_4.into())));
                }
                // A variable inside it has no value yet, but most stand where a string may.
                if schema::compile(&written).is_err() {
                    return Cond::Unknown;
                }
                let key = format!("{}_schema", crate::generate::output::file_stem(&self.sending.name));
                self.store.define_once(&key, Variable::Computed(written))
            }
            _ => return Cond::Unknown,
        };
        let part = if part.text == "$" { "body" } else { &part.text };
        Cond::of(format!("{part} conforms ${{{name}}}"), [])
    }
}

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";

fn without_formats(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(without_formats),
        Value::Object(fields) => {
            fields.retain(|key, value| key != "format" || !value.is_string());
            fields.iter_mut().filter(|(key, _)| *key != "enum").for_each(|(_, field)| without_formats(field));
        }
        _ => {}
    }
}

fn is_whole(value: &Val) -> bool {
    value.items().is_some() || value.fields().is_some() || matches!(value, Val::List(_))
}

fn is_text(value: &Val) -> Cond {
    if value.ty() == Ty::Text { Cond::Always(true) } else { is_kind(value, "string") }
}

/// Only its opposite can be checked: what cannot be read as a number or a time fails any check.
pub(super) fn not_a_number(value: &Val) -> Cond {
    match value.settled() {
        Val::NaN => Cond::Always(true),
        Val::Term(term) if term.ty == Ty::Number && matches!(term.form, Form::Computed) => {
            Cond::of(format!("{} is number", term.text), []).not()
        }
        Val::Term(term) if term.ty != Ty::Date => Cond::Always(false),
        Val::Const(_) | Val::Undefined => Cond::Always(false),
        _ => Cond::Unknown,
    }
}
