//! `{{name}}` in the text of a request.

use super::script::Machine;
use super::store::Layer;
use super::value::{Term, Ty, Val};
use crate::import::SAY;

/// Variables may refer to each other, and in a circle.
const MOST_REPLACEMENTS: usize = 5000;
const MOST_DEPTH: usize = 19;

/// Dynamic variables that have their like among our functions.
const DYNAMIC: [(&str, &str, Ty); 9] = [
    ("guid randomUUID", "uuid()", Ty::Text),
    ("timestamp", "timestamp()", Ty::Number),
    ("isoTimestamp", r#"format_time(now(), "%Y-%m-%dT%H:%M:%S%.3fZ", "UTC")"#, Ty::Text),
    ("randomInt", "random_int(0, 1000)", Ty::Number),
    ("randomEmail randomExampleEmail", "random_email()", Ty::Text),
    ("randomAlphaNumeric", "random_digits(1)", Ty::Text),
    ("randomBankAccount", "random_digits(8)", Ty::Text),
    ("randomPhoneNumber", r#"concat(random_int(200, 999), "-", random_digits(3), "-", random_digits(4))"#, Ty::Text),
    ("randomIP", r#"concat("10.", random_int(0, 255), ".", random_int(0, 255), ".", random_int(1, 254))"#, Ty::Text),
];
/// Those for which any value of the right form will do.
const STAND_INS: [(&str, &str, Ty); 7] = [
    ("randomPrice", "(random_int(100, 99999) / 100)", Ty::Number),
    ("randomPassword", r#"concat("Pw", random_digits(13))"#, Ty::Text),
    ("randomUrl", r#"concat("https://", random_digits(8), ".example.com")"#, Ty::Text),
    ("randomDateFuture", "(now() + 180d)", Ty::Text),
    ("randomDatePast", "(now() - 180d)", Ty::Text),
    ("randomDateRecent", "(now() - 1h)", Ty::Text),
    (
        "randomFirstName randomLastName randomFullName randomUserName randomCity randomStreetName randomStreetAddress \
         randomCountry randomCompanyName randomJobTitle randomJobArea randomDepartment randomProduct \
         randomProductName randomCatchPhrase randomPhrase randomWord randomWords randomNoun randomVerb \
         randomAdjective randomLoremWord randomLoremWords randomLoremSentence randomLoremSentences \
         randomLoremParagraph randomLoremParagraphs randomLoremText randomLoremSlug randomLoremLines randomDomainWord",
        r#"concat("test", random_text(8, "abcdefghijklmnopqrstuvwxyz"))"#,
        Ty::Text,
    ),
];

impl Machine {
    /// The text with each `{{name}}` filled. It is never unknown: a lost value stays a variable.
    pub(super) fn expand(&mut self, text: &str) -> Vec<Val> {
        let mut parts = Vec::new();
        self.expand_into(text, &mut parts, &mut MOST_REPLACEMENTS.clone(), 0);
        parts
    }

    /// As a template of a case.
    pub(super) fn expand_text(&mut self, text: &str) -> String {
        template_of(&self.expand(text))
    }

    /// A way to write `value` in the text of a request that a script builds.
    pub(super) fn alias(&mut self, value: &Val) -> String {
        if let Val::Const(constant) = value {
            return crate::template::as_text(constant.clone());
        }
        self.aliases += 1;
        let key = format!("script value {}", self.aliases);
        let value = self.lasting(value, "value");
        self.store.set(Layer::Local, &key, value);
        format!("{{{{{key}}}}}")
    }

    fn expand_into(&mut self, mut text: &str, parts: &mut Vec<Val>, room: &mut usize, depth: usize) {
        while let Some((before, name, after)) = reference(text).filter(|_| *room > 0 && depth < MOST_DEPTH) {
            *room -= 1;
            push_text(parts, before);
            text = after;
            // A name can be built from names.
            let mut inner = Vec::new();
            self.expand_into(name, &mut inner, room, depth + 1);
            let value = match Val::joined(inner).as_str() {
                Some(name) => self.value_of(name),
                None => Val::Unknown,
            };
            let value = match &value {
                Val::Json(inner) if inner.term().is_some() => Val::clone(inner),
                Val::Json(inner) => self.json_text(inner).map_or(Val::Unknown, Val::text),
                _ if value.ty() == Ty::List => Val::applied("join", &[&value, &Val::text(",")], Ty::Text),
                _ => value,
            };
            for part in value.parts() {
                match part {
                    Val::Const(constant) => {
                        self.expand_into(&crate::template::as_text(constant), parts, room, depth + 1)
                    }
                    Val::Undefined => push_text(parts, &format!("{{{{{name}}}}}")),
                    _ if part.text_template().is_some() => parts.push(part),
                    _ => parts.push(self.store.lost(name)),
                }
            }
        }
        push_text(parts, text);
    }

    fn value_of(&mut self, name: &str) -> Val {
        let Some(dynamic) = name.strip_prefix('$').filter(|_| self.store.find(None, name).is_none()) else {
            return self.store.get(None, name);
        };
        let find = |table: &[(&str, &str, Ty)]| {
            let (_, text, ty) = table.iter().find(|(names, ..)| names.split(' ').any(|own| own == dynamic))?;
            Some(Val::from(Term::drawn(*text, *ty)))
        };
        let stand_in = if dynamic == "randomBoolean" { Some(Val::Const(true.into())) } else { find(&STAND_INS) };
        if stand_in.is_some() {
            self.source.notes.insert(SAY.say(self.lang, "stand_in", &[("name", &name)]));
        }
        let value = stand_in.or_else(|| find(&DYNAMIC)).unwrap_or_default();
        if self.sending.is_read_back { self.fixed(value, dynamic) } else { value }
    }

    /// `JSON.stringify(value)`, with `{{…}}` for what only a run can tell.
    pub(super) fn json_text(&mut self, value: &Val) -> Option<String> {
        let mut bare = Vec::new();
        let json = value.to_json(&mut |leaf| match leaf {
            Val::Const(constant) => Some(constant.clone()),
            Val::Term(term) => {
                let alias = self.alias(leaf);
                bare.extend((term.ty != Ty::Text).then(|| alias.clone()));
                Some(alias.into())
            }
            _ => None,
        })?;
        Some(bare.iter().fold(json.to_string(), |text, alias| text.replace(&format!("\"{alias}\""), alias)))
    }
}

pub(super) fn template_of(parts: &[Val]) -> String {
    parts.iter().filter_map(Val::text_template).collect()
}

fn push_text(parts: &mut Vec<Val>, text: &str) {
    match parts.last_mut() {
        Some(Val::Const(serde_json::Value::String(before))) => before.push_str(text),
        _ if text.is_empty() => {}
        _ => parts.push(Val::Const(text.into())),
    }
}

/// The text before the first `{{name}}`, the name, and the text after it.
fn reference(text: &str) -> Option<(&str, &str, &str)> {
    let mut starts = text.match_indices('{').map(|(start, _)| start);
    starts.find_map(|start| {
        let inside = text.get(start..)?.strip_prefix("{{")?;
        let (mut rest, mut open) = (inside, 1);
        while open > 0 {
            let at = rest.find(['{', '}', '"', '\n'])?;
            let pair = rest.get(at..at + 2).filter(|pair| ["{{", "}}"].contains(pair) && open < MOST_DEPTH)?;
            open = if pair == "{{" { open + 1 } else { open - 1 };
            rest = rest.get(at + 2..)?;
        }
        let name = inside.get(..inside.len() - rest.len() - 2).filter(|name| !name.is_empty())?;
        Some((text.get(..start)?, name, rest))
    })
}
