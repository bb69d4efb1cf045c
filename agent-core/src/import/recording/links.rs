//! A value that one response gave and a later request used becomes a capture.
//!
//! A long value is known by itself. A short one, such as the id `7`, must also be about the same kind of thing.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Answer;
use super::noise::header;
use super::ownership::Mention;
use super::request::Cookies;
use super::slots::{self, Place, Slot, nouns_within, path_nouns};
use crate::case::Capture;
use crate::check::{JsonPath, Segment, Subject};
use crate::import::ascii_words;
use crate::import::source::{Call, Source, Variable};
use crate::secret::is_secret_name;
use crate::template::escape;
use crate::words::is_id_name;

const MOST_OF_A_RESPONSE: usize = 1000;
/// Beyond this, the values inside lists are not remembered.
const MOST_VALUES: usize = 100_000;
const LONGEST_VALUE: usize = 4096;
/// What the answer to a POST may call the thing that it made.
const OWN_NAMES: [&str; 9] = ["id", "uuid", "uid", "number", "key", "slug", "name", "data", "result"];

#[derive(Default)]
pub(super) struct Links {
    /// By value; a cookie is also there as `name=value`.
    given: HashMap<String, Vec<Given>>,
    /// The long values that requests have sent. A response that repeats one did not give it.
    sent: HashSet<String>,
    /// The ids of the latest request.
    latest_ids: HashSet<String>,
    names: HashMap<String, usize>,
}

struct Given {
    call: usize,
    from: Subject,
    regex: Option<&'static str>,
    key: String,
    nouns: Vec<String>,
    is_number: bool,
    is_created: bool,
    /// Once it is captured.
    variable: Option<String>,
}

/// A string or a number of a body.
struct Leaf {
    path: Vec<Segment>,
    key: String,
    nouns: Vec<String>,
    /// Its name speaks of the thing that it stands in, as `orderId` does in a list of orders.
    is_own_kind: bool,
    text: String,
    is_number: bool,
}

/// Unlikely to be the same by chance. A date, an amount or a round number may be.
fn is_long(value: &str) -> bool {
    let is_plain = |extra: &str| value.chars().all(|c| c.is_ascii_digit() || extra.contains(c));
    let is_random = match value.len() {
        ..6 => false,
        _ if is_plain("") => !value.ends_with("000") || value.len() > 13,
        _ if is_plain("-.:/TZ+") => value.len() > 30,
        6..20 => value.contains(|c: char| c.is_ascii_digit()),
        _ => true,
    };
    is_random && value.len() <= LONGEST_VALUE && value.is_ascii() && !value.trim_start_matches("Bearer ").contains(' ')
}

impl Given {
    fn fits(&self, slot: &Slot<'_>) -> bool {
        let is_named = slot.place == Place::Path || slot.is_id() || (self.key == slot.name && self.key != "name");
        let is_secret = is_secret_name(&self.key) && is_secret_name(slot.name);
        is_long(slot.value) || is_secret || (is_named && self.nouns.iter().any(|noun| slot.nouns.contains(noun)))
    }
}

impl Links {
    fn find(&mut self, slot: &Slot<'_>) -> Option<&mut Given> {
        self.given.get_mut(slot.value)?.iter_mut().rfind(|given| given.fits(slot))
    }

    pub(super) fn mentions(&mut self, call: &mut Call) -> Vec<Mention> {
        let Some(request) = call.request_mut() else { return Vec::new() };
        let (about, mut mentions) = (path_nouns(request.path()), Vec::new());
        self.latest_ids.clear();
        slots::visit(request, &mut |slot| {
            let (in_path, is_id) = (slot.place == Place::Path, slot.is_id());
            let created = self.find(slot).map(|given| given.is_created);
            if is_id || (in_path && created.is_some()) {
                let is_subject = slot.nouns == about || slot.nouns.iter().any(|noun| about.contains(noun));
                mentions.push(Mention { in_path, is_id, is_subject, is_created: created == Some(true) });
                self.latest_ids.insert(slot.value.to_owned());
            }
            if is_long(slot.value) && self.sent.len() < MOST_VALUES {
                self.sent.insert(slot.value.to_owned());
            }
            None
        });
        mentions
    }

    /// Puts variables in the call, and their captures in the `earlier` ones.
    pub(super) fn fill(&mut self, call: &mut Call, earlier: &mut [Call], only_secrets: bool) {
        let Some(request) = call.request_mut() else { return };
        slots::visit(request, &mut |slot| {
            let given = self.given.get_mut(slot.value)?.iter_mut().rfind(|given| given.fits(slot))?;
            let is_secret = is_secret_name(slot.name) || is_secret_name(&given.key);
            if only_secrets && !is_secret {
                return None;
            }
            let name = capture(given, is_secret, &mut self.names, earlier)?;
            Some(match (slot.place, slot.is_number, given.is_number) {
                (Place::Json, true, false) => format!("${{number({name})}}"),
                (Place::Json, false, true) => format!("${{{name}:string}}"),
                _ => format!("${{{name}}}"),
            })
        });
    }

    /// A log-in is sent without the cookies from before the recording, since it starts a session of its own.
    pub(super) fn cookie_header(&mut self, cookies: &Cookies, is_login: bool, source: &mut Source) -> Option<String> {
        let has_given = cookies.iter().any(|(name, value)| self.given.contains_key(&format!("{name}={value}")));
        let mut pairs = Vec::new();
        for (name, value) in cookies {
            let is_secret = is_long(value) || is_secret_name(name);
            let variable = match self.given.get_mut(&format!("{name}={value}")).and_then(|given| given.last_mut()) {
                Some(given) => capture(given, is_secret, &mut self.names, &mut source.calls),
                None if is_login => continue,
                // Beside a variable, the header is no longer kept whole as one secret.
                None if has_given && is_secret => {
                    let setting = Variable::Setting { value: escape(value).into(), is_secret: true };
                    let known =
                        source.variables.iter().find(|(_, known)| **known == setting).map(|(name, _)| name.clone());
                    let variable = known.unwrap_or_else(|| fresh(&format!("cookie {name}"), &mut self.names));
                    source.variables.insert(variable.clone(), setting);
                    Some(variable)
                }
                None => None,
            };
            let value = variable.map_or_else(|| escape(value), |variable| format!("${{{variable}}}"));
            pairs.push(format!("{}={value}", escape(name)));
        }
        Some(pairs.join("; ")).filter(|header| !header.is_empty())
    }

    /// Remembers what the answer to call number `call` gave.
    pub(super) fn learn(&mut self, call: usize, path: &str, creates: bool, answer: &Answer) {
        let about = path_nouns(path);
        let given = |from, key: &str| Given {
            call,
            from,
            regex: None,
            key: key.to_owned(),
            nouns: about.clone(),
            is_number: false,
            is_created: false,
            variable: None,
        };
        for (name, value) in &answer.headers {
            if name.eq_ignore_ascii_case("set-cookie") {
                for (name, value) in value.lines().filter_map(|line| line.split(';').next()?.split_once('=')) {
                    let cookie = || given(Subject::Cookie { name: name.to_owned(), attribute: None }, name);
                    self.given.entry(format!("{name}={value}")).or_insert_with(|| vec![cookie()]);
                    self.remember(value, Given { nouns: Vec::new(), ..cookie() });
                }
            } else if is_secret_name(name) || name.eq_ignore_ascii_case("etag") {
                self.remember(value, given(Subject::Header(name.clone()), name));
            }
        }
        let location = header(&answer.headers, "location").filter(|_| creates && answer.status == 201);
        if let Some(id) = location.and_then(|url| url.rsplit('/').next()).filter(|id| !id.is_empty()) {
            let from_header = given(Subject::Header("Location".to_owned()), "id");
            self.remember(id, Given { regex: Some("([^/]+)$"), is_created: true, ..from_header });
        }
        let mut leaves = Vec::new();
        answer.json.iter().for_each(|body| collect(body, &mut Vec::new(), "", &about, &mut leaves));
        let is_listed = |leaf: &Leaf| leaf.path.iter().any(|segment| matches!(segment, Segment::Index(_)));
        let is_own = |leaf: &Leaf| {
            let is_of_path = is_id_name(&leaf.key) && leaf.nouns.iter().any(|noun| about.contains(noun));
            creates && !is_listed(leaf) && (is_of_path || OWN_NAMES.contains(&leaf.key.trim_start_matches('_')))
        };
        // Deeper ones belong to its owner, its parent and the like.
        let depth = leaves.iter().filter(|leaf| is_own(leaf)).map(|leaf| leaf.path.len()).min();
        for leaf in leaves {
            let is_echo = answer.status != 201 && is_long(&leaf.text) && self.latest_ids.contains(&leaf.text);
            let is_created = !is_echo
                && is_own(&leaf)
                && Some(leaf.path.len()) == depth
                && !path.split('/').any(|it| it == leaf.text);
            // The product of the second order in a list is not where a later request got that product from.
            let is_aside = is_listed(&leaf) && !leaf.is_own_kind;
            let is_wanted = is_long(&leaf.text) || (is_id_name(&leaf.key) && !is_aside) || is_secret_name(&leaf.key);
            let has_room = self.given.len() < MOST_VALUES || !is_listed(&leaf);
            if is_created || (is_wanted && has_room && !self.latest_ids.contains(&leaf.text)) {
                let nouns = if is_created { about.clone() } else { leaf.nouns };
                let in_body = given(Subject::Path(JsonPath::from_segments(&leaf.path)), &leaf.key);
                self.remember(&leaf.text, Given { nouns, is_number: leaf.is_number, is_created, ..in_body });
            }
        }
    }

    /// The first response to give a value is where it comes from, unless a later one creates it anew.
    fn remember(&mut self, value: &str, mut given: Given) {
        let is_long = is_long(value);
        if value.is_empty() || (self.sent.contains(value) && !given.is_created) {
            return;
        }
        let known = self.given.entry(value.to_owned()).or_insert_with(|| Vec::with_capacity(1));
        match known.iter_mut().find(|old| is_long || old.nouns.iter().any(|noun| given.nouns.contains(noun))) {
            // What an earlier response showed was there before, whatever a POST answers.
            Some(old) if given.is_created && old.is_created => std::mem::swap(old, &mut given),
            Some(_) => {}
            None if is_long || !given.nouns.is_empty() || is_secret_name(&given.key) => known.push(given),
            None => {}
        }
    }
}

/// The variable that holds `given`, which its call captures from now on.
fn capture(given: &mut Given, secret: bool, names: &mut HashMap<String, usize>, calls: &mut [Call]) -> Option<String> {
    if given.variable.is_none() {
        let wanted = match (slots::nouns(&given.key).is_empty(), given.nouns.first()) {
            (true, _) if secret => "token".to_owned(),
            (true, Some(noun)) => format!("{noun} id"),
            _ => given.key.clone(),
        };
        let name = fresh(&wanted, names);
        let (from, regex) = (given.from.clone().into(), given.regex.map(str::to_owned));
        calls.get_mut(given.call)?.step.captures.push(Capture { regex, secret, ..Capture::new(name.clone(), from) });
        given.variable = Some(name);
    }
    given.variable.clone()
}

fn fresh(wanted: &str, names: &mut HashMap<String, usize>) -> String {
    let words = ascii_words(wanted).into_iter().filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
    let stem = Some(words.collect::<Vec<_>>().join("_")).filter(|stem| !stem.is_empty() && stem != "unique");
    let stem = stem.unwrap_or_else(|| "value".to_owned());
    match names.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => stem,
        count => format!("{stem}_{count}"),
    }
}

fn collect(value: &Value, path: &mut Vec<Segment>, key: &str, around: &[String], leaves: &mut Vec<Leaf>) {
    let children: Vec<(Segment, &str, &Value)> = match value {
        _ if leaves.len() >= MOST_OF_A_RESPONSE => return,
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (Segment::Name(name.clone()), &**name, field)).collect()
        }
        Value::Array(items) => (0..).zip(items).map(|(index, item)| (Segment::Index(index), key, item)).collect(),
        Value::Bool(_) | Value::Null => return,
        Value::String(_) | Value::Number(_) => {
            let text = crate::template::as_text(value.clone());
            let is_wanted = is_long(&text) || is_id_name(key) || is_secret_name(key) || OWN_NAMES.contains(&key);
            if is_wanted && text.len() <= LONGEST_VALUE {
                let nouns = if OWN_NAMES.contains(&key) { around.to_vec() } else { nouns_within(key, around) };
                let is_own_kind = nouns.iter().any(|noun| around.contains(noun));
                leaves.push(Leaf {
                    is_own_kind,
                    path: path.clone(),
                    key: key.to_owned(),
                    nouns,
                    text,
                    is_number: value.is_number(),
                });
            }
            return;
        }
    };
    let around = if value.is_object() { nouns_within(key, around) } else { around.to_vec() };
    for (segment, key, child) in children {
        path.push(segment);
        collect(child, path, key, &around, leaves);
        path.pop();
    }
}
