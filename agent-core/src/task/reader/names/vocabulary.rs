//! What the project adds to the lexicon for one task: its things, their fields and values, its rules and identities.

use std::collections::HashMap;

use super::fields::Fields;
use super::subjects::{ById, plainest, prefix, things};
use crate::check::JsonPath;
use crate::project::{Field, Operation, Project, Rule};
use crate::task::Call;
use crate::task::reader::grammar::request::request;
use crate::task::reader::words::class::Class;
use crate::task::reader::words::lexicon::{Phrasebook, key};
use crate::task::reader::words::scan::{Atom, Form, is_method, scan};
use crate::task::reader::words::token::tokens;

/// With no more things than this, the fields of them all are words of every task.
const FEW: usize = 4;

/// A call, and the fields that its response was seen to have.
pub(crate) type Seen = (Call, Vec<Field>);

pub(crate) struct Vocabulary<'a> {
    pub project: &'a Project,
    pub phrases: Phrasebook,
    pub by_id: Vec<ById<'a>>,
    declared: HashMap<String, Fields>,
    seen: Vec<(Call, Fields)>,
    none: Fields,
    /// The rules that say what "valid" means for one field.
    validity: Vec<(&'a str, &'a Rule, JsonPath)>,
}

impl<'a> Vocabulary<'a> {
    /// Only the operations that the task could be about are looked into, which keeps a large spec cheap and quiet.
    pub(crate) fn new(project: &'a Project, atoms: &[Atom], earlier: &[&Call], seen: &[Seen]) -> Self {
        let by_id = project.catalogue.operations.iter().filter_map(|operation| ById::of(operation, project)).collect();
        let mut words = Self {
            project,
            phrases: Phrasebook::default(),
            by_id,
            declared: HashMap::new(),
            seen: Vec::new(),
            none: Fields::default(),
            validity: Vec::new(),
        };
        words.add_rules();
        for by_id in &words.by_id {
            by_id.things.iter().for_each(|thing| words.phrases.add(thing, Class::Resource));
            by_id.verbs.iter().for_each(|verb| words.phrases.add(verb, Class::Verb));
        }
        project.identities.keys().for_each(|name| words.phrases.add(&key(name), Class::Identity));
        for operation in words.relevant(atoms, earlier) {
            if !words.declared.contains_key(&operation.id) {
                let fields = words.fields_of(Some(operation), &[]);
                words.declared.insert(operation.id.clone(), fields);
            }
        }
        words.seen =
            seen.iter().map(|(call, seen)| (call.clone(), words.fields_of(words.operation(call), seen))).collect();
        for fields in words.declared.values().chain(words.seen.iter().map(|(_, fields)| fields)) {
            fields.phrases().for_each(|(phrase, class)| words.phrases.add(phrase, class));
        }
        for word in project.words.iter().flat_map(|(name, words)| words.iter().chain([name])).map(|word| key(word)) {
            if words.phrases.probe(&word).is_none_or(<[Class]>::is_empty) {
                words.phrases.add(&word, Class::Value);
            }
        }
        words
    }

    fn add_rules(&mut self) {
        for (name, rule) in &self.project.rules {
            let paths: Vec<&JsonPath> = rule.check.paths().collect();
            let mut says_valid = false;
            for about in rule.about.iter().chain([name]) {
                let words = tokens(&scan(about), &Phrasebook::default());
                // "Amount is valid" is left to the grammar, which also reads "amount and status are valid".
                let general =
                    paths.len() == 1 && words.iter().any(|word| word.is_any(&[Class::Valid, Class::Abnormal]));
                says_valid |= general;
                if !general {
                    self.phrases.add(&key(about), Class::Rule);
                }
            }
            self.validity
                .extend(paths.first().filter(|_| says_valid).map(|path| (name.as_str(), rule, (*path).clone())));
        }
    }

    fn relevant(&self, atoms: &[Atom], earlier: &[&Call]) -> Vec<&'a Operation> {
        let text: String = atoms.iter().map(|atom| key(&atom.text)).collect();
        let mut ids: Vec<_> = atoms.iter().filter(|atom| matches!(atom.form, Form::Code | Form::Quoted)).collect();
        ids.dedup_by_key(|atom| prefix(&atom.text));
        let few = self.readers().count() <= FEW;
        let named = self.by_id.iter().filter(|by_id| {
            let said = |words: &[String]| words.iter().any(|word| text.contains(word.as_str()));
            let carried = earlier.iter().any(|call| self.things(call).iter().any(|thing| by_id.things.contains(thing)));
            (by_id.reads() || said(&by_id.verbs))
                && (few || carried || said(&by_id.things) || ids.iter().any(|id| by_id.recognises(&id.text)))
        });
        let methods = std::iter::once("").chain(atoms.iter().map(|atom| atom.text.as_str()));
        let written = methods.zip(atoms).filter(|(_, atom)| atom.form == Form::Path).filter_map(|(method, path)| {
            self.operation(&request(if is_method(method) { method } else { "GET" }, &path.text, self.project)?)
        });
        let pasted = atoms.iter().filter_map(|atom| match &atom.form {
            Form::Curl(command) => self.operation(&request(&command.method, &command.url, self.project)?),
            _ => None,
        });
        let carried = earlier.iter().filter_map(|call| self.operation(call));
        named.map(|by_id| by_id.operation).chain(written).chain(pasted).chain(carried).collect()
    }

    fn fields_of(&self, operation: Option<&Operation>, seen: &[Field]) -> Fields {
        let declared = operation.map(|operation| self.project.catalogue.response_fields(operation)).unwrap_or_default();
        let things = operation.map(|operation| self.things_of(operation)).unwrap_or_default();
        Fields::new(declared, seen, &things, self.project)
    }

    fn things_of(&self, operation: &Operation) -> Vec<String> {
        let known = self.by_id.iter().find(|by_id| by_id.operation.id == operation.id);
        known.map_or_else(|| things(&operation.path, None, self.project), |by_id| by_id.things.clone())
    }

    /// The words for what `call` is about.
    pub(crate) fn things(&self, call: &Call) -> Vec<String> {
        self.operation(call).map(|operation| self.things_of(operation)).unwrap_or_default()
    }

    pub(crate) fn operation(&self, call: &Call) -> Option<&'a Operation> {
        self.project.catalogue.get(call.operation.as_deref()?)
    }

    pub(crate) fn fields(&self, call: &Call) -> &Fields {
        let seen = self.seen.iter().find(|(known, _)| known == call).map(|(_, fields)| fields);
        seen.or_else(|| self.declared.get(call.operation.as_deref()?)).unwrap_or(&self.none)
    }

    pub(crate) fn has_seen(&self, call: &Call) -> bool {
        self.seen.iter().any(|(known, _)| known == call)
    }

    pub(crate) fn readers(&self) -> impl Iterator<Item = &ById<'a>> {
        self.by_id.iter().filter(|by_id| by_id.reads())
    }

    /// The operation that `id` is surely for: by the word in front of it, or by its looks. `verb` asks for a write.
    pub(crate) fn settle(&self, id: &str, thing: Option<&str>, verb: Option<&str>) -> Option<&ById<'a>> {
        let does = |by_id: &&ById<'a>| verb.map_or(by_id.reads(), |verb| by_id.verbs.iter().any(|v| v == verb));
        let candidates = self.by_id.iter().filter(does).filter(|by_id| by_id.takes(id));
        if let Some(thing) = thing {
            let meant = plainest(candidates.filter(|by_id| by_id.things.iter().any(|word| word == thing)));
            return meant.filter(|meant| !self.readers().any(|other| meant.leaves_to(other, id)));
        }
        // A write's parameter seldom repeats the example that its thing's read has.
        let read = verb.and_then(|_| self.settle(id, None, None));
        let same_thing =
            |by_id: &ById<'a>| read.is_some_and(|read| by_id.operation.path.starts_with(&read.operation.path));
        plainest(candidates.filter(|by_id| by_id.recognises(id) || same_thing(by_id)))
    }

    /// The only thing that can be read by id, unless `id` says that it belongs to another (`USER001`).
    pub(crate) fn only_candidate(&self, id: &str) -> Option<&ById<'a>> {
        let mut readers = self.readers();
        let only = readers.next().filter(|only| readers.next().is_none() && only.takes(id))?;
        prefix(id).is_none_or(|prefix| !self.phrases.has(&prefix, Class::Name)).then_some(only)
    }

    pub(crate) fn validity_rules(&self, path: &JsonPath) -> impl Iterator<Item = (&'a str, &'a Rule)> {
        self.validity.iter().filter(move |(_, _, own)| own == path).map(|(name, rule, _)| (*name, *rule))
    }

    pub(crate) fn rule_called(&self, phrase: &str) -> Option<(&'a str, &'a Rule)> {
        let mut rules = self
            .project
            .rules
            .iter()
            .filter(|(name, rule)| rule.about.iter().chain([*name]).any(|about| key(about) == phrase));
        rules.next().filter(|_| rules.next().is_none()).map(|(name, rule)| (name.as_str(), rule))
    }
}
