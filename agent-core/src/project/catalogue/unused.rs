//! Keywords of the spec that have no effect here. They are reported, so that nobody takes them to be tested.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::document::{Document, reference};
use super::keywords::{flag, members, string};
use super::{Catalogue, Style, dialect, schema_type};
use crate::json::JsonKind;
use crate::phrases::{Lang, Phrases};
use crate::text;

static SAY: Phrases = Phrases::new(include_str!("../../../data/phrases/spec.toml"));

const LINES_SHOWN: usize = 10;
const LONGEST_KEYWORD: usize = 60;
/// They describe a value or are read elsewhere, and the validator has nothing to do with them.
const NO_RULES: &str = "title description summary default example examples externalDocs deprecated xml format nullable \
                        readOnly writeOnly discriminator contentMediaType contentEncoding $schema $id $anchor $comment \
                        $defs definitions";
/// Responses are held to these, but generated requests are made without them.
const ONLY_VALIDATED: &str = "not if dependentRequired dependentSchemas patternProperties propertyNames contains \
                              prefixItems minProperties maxProperties";
const ONE_SCHEMA: &str = "items additionalProperties unevaluatedProperties unevaluatedItems propertyNames contains not \
                          if then else";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Why {
    /// Unknown, or with a value that makes no sense.
    NotUnderstood,
    Unsupported,
    NotInRequests,
    WrittenByHand,
    OtherHost,
    OutsideBaseUrl,
    BasePathSet,
}

#[derive(Debug, Clone)]
pub(crate) struct Unused {
    /// With its value, where that is the trouble.
    keyword: String,
    why: Why,
    place: String,
}

/// All of a spec's, each with its places.
#[derive(Default)]
pub(crate) struct UnusedKeywords(IndexMap<(String, Why), IndexSet<String>>);

impl Why {
    fn key(self) -> &'static str {
        match self {
            Self::NotUnderstood => "not_understood",
            Self::Unsupported => "unsupported",
            Self::NotInRequests => "not_in_requests",
            Self::WrittenByHand => "written_by_hand",
            Self::OtherHost => "other_host",
            Self::OutsideBaseUrl => "outside_base_url",
            Self::BasePathSet => "base_path_set",
        }
    }
}

impl Unused {
    pub(super) fn new(keyword: &str, why: Why, place: &str) -> Self {
        Self { keyword: text::shorten(keyword, LONGEST_KEYWORD).into_owned(), why, place: place.to_owned() }
    }
}

impl UnusedKeywords {
    fn add(&mut self, Unused { keyword, why, place }: Unused) {
        self.0.entry((keyword, why)).or_default().insert(place);
    }

    /// A line for each of the first few keywords, with its first place.
    pub(crate) fn summary(&self, lang: Lang) -> Vec<String> {
        let mut lines = self.lines(lang);
        let more = lines.drain(LINES_SHOWN.min(lines.len())..).count();
        lines.extend((more > 0).then(|| SAY.say(lang, "more_keywords", &[("count", &more)])));
        lines
    }

    pub(crate) fn lines(&self, lang: Lang) -> Vec<String> {
        let line = |((keyword, why), places): (&(String, Why), &IndexSet<String>)| {
            let first = places.first().cloned().unwrap_or_default();
            let place = match places.len() {
                0 | 1 => first,
                count => SAY.say(lang, "more_places", &[("first", &first), ("count", &(count - 1))]),
            };
            text::one_line(&SAY.say(lang, why.key(), &[("keyword", keyword), ("place", &place)]))
        };
        self.0.iter().map(line).collect()
    }

    pub(crate) fn json(&self) -> Value {
        let entries = self.0.iter().map(|((keyword, why), places)| {
            json!({"keyword": keyword, "kind": why.key(), "places": places.iter().collect::<Vec<_>>()})
        });
        entries.collect()
    }
}

/// Of an operation and its parameters as they are written. A place is a parameter's name, or empty.
pub(super) fn of_operation(document: &Document, source: &Value, parameters: &[&Value]) -> Vec<Unused> {
    let mut found = Vec::new();
    found.extend(members(source, "callbacks").next().map(|_| Unused::new("callbacks", Why::Unsupported, "")));
    let body = source.get("requestBody").and_then(|body| document.follow(body));
    let media = body.into_iter().flat_map(|body| members(body, "content"));
    let encodings = media.flat_map(|(_, media)| members(media, "encoding")).map(|(name, one)| (name.clone(), one));
    for (name, one) in parameters.iter().map(|one| (string(one, "name"), *one)).chain(encodings) {
        let mut add = |keyword: &str, why| found.push(Unused::new(keyword, why, &name));
        let place = string(one, "in");
        if !["", "path", "query", "header", "cookie", "body", "formData"].contains(&place.as_str()) {
            add(&format!("in: {place}"), Why::Unsupported);
        }
        if Style::stated(one).is_none() {
            for (keyword, value) in ["style", "collectionFormat"].iter().filter_map(|key| Some((key, one.get(key)?))) {
                add(&format!("{keyword}: {value}"), Why::NotUnderstood);
            }
            members(one, "content").for_each(|(name, _)| add(&format!("content: {name}"), Why::WrittenByHand));
        }
        let kind = schema_type(&document.resolve(one.get("schema").unwrap_or(one)));
        if place == "path" && matches!(kind, JsonKind::Array | JsonKind::Object) {
            add(&format!("type: {}", kind.name()), Why::WrittenByHand);
        }
        if flag(one, "allowReserved") {
            add("allowReserved", Why::Unsupported);
        }
        if members(one, "headers").next().is_some() {
            add("encoding.headers", Why::Unsupported);
        }
    }
    found
}

impl Catalogue {
    /// In the operations, and in the schemas that they reach.
    pub(crate) fn unused_keywords(&self) -> UnusedKeywords {
        let document = &self.document;
        let mut search =
            Search { document, pending: Vec::new(), seen: HashSet::new(), found: UnusedKeywords::default() };
        if members(&document.root, "webhooks").next().is_some() {
            search.found.add(Unused::new("webhooks", Why::Unsupported, "#/webhooks"));
        }
        for operation in &self.operations {
            let at = |part: &str| format!("{} {part}", operation.request()).trim_end().to_owned();
            operation.unused.iter().for_each(|one| search.found.add(Unused { place: at(&one.place), ..one.clone() }));
            let parameters = operation.parameters.iter().map(|one| (&one.schema, at(&one.name), true));
            let body = operation.body.iter().map(|body| (&body.schema, at("requestBody"), true));
            let responses = operation.responses.iter().flat_map(|response| {
                let others = response.media_types.iter().flat_map(|(_, schema)| schema);
                response.schema.iter().chain(others).map(|schema| (schema, at(&response.status), false))
            });
            search.pending.extend(parameters.chain(body).chain(responses).rev());
            while let Some((schema, place, is_sent)) = search.pending.pop() {
                search.visit(schema, &place, is_sent);
            }
        }
        search.found
    }
}

struct Search<'a> {
    document: &'a Document,
    /// Schemas, each with its place and whether it is of a request.
    pending: Vec<(&'a Value, String, bool)>,
    seen: HashSet<(&'a str, bool)>,
    found: UnusedKeywords,
}

impl<'a> Search<'a> {
    fn visit(&mut self, schema: &'a Value, place: &str, is_sent: bool) {
        if let Some(to) = reference(schema).filter(|to| self.seen.insert((to, is_sent))) {
            self.pending.extend(self.document.target(to).map(|target| (target, self.document.as_written(to), is_sent)));
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            if let Some((shown, why)) = self.trouble(schema, keyword, value, is_sent) {
                self.found.add(Unused::new(&shown, why, place));
            }
            let inside: Vec<(String, &Value)> = match (keyword.as_str(), value) {
                ("properties" | "patternProperties" | "dependentSchemas", Value::Object(named)) => {
                    named.iter().map(|(name, inner)| (format!("/{name}"), inner)).collect()
                }
                ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(parts)) => {
                    parts.iter().enumerate().map(|(number, inner)| (format!("/{number}"), inner)).collect()
                }
                _ => is_among(ONE_SCHEMA, keyword).then(|| (String::new(), value)).into_iter().collect(),
            };
            let inside = inside.into_iter().map(|(step, inner)| (inner, format!("{place}/{keyword}{step}"), is_sent));
            self.pending.extend(inside.rev());
        }
    }

    fn trouble(&self, schema: &Value, keyword: &str, value: &Value, is_sent: bool) -> Option<(String, Why)> {
        let with_value = || format!("{keyword}: {value}");
        let leads_nowhere = |target: &&Value| target.as_str().and_then(|to| self.document.mapped(to)).is_none();
        match (keyword, value) {
            ("discriminator", _) => (members(value, "mapping").map(|(_, target)| target).find(leads_nowhere))
                .map(|target| (format!("mapping: {target}"), Why::NotUnderstood)),
            ("pattern", Value::String(pattern)) if jsonschema::validator_for(&json!({"pattern": pattern})).is_err() => {
                Some((with_value(), Why::NotUnderstood))
            }
            ("pattern", Value::String(pattern)) => {
                (is_sent && regex_syntax::parse(pattern).is_err()).then(|| (with_value(), Why::NotInRequests))
            }
            // These ask for nothing, or qualify another keyword.
            ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) | ("required", Value::Bool(false)) => None,
            ("enum", Value::Array(values)) if values.is_empty() => None,
            _ if keyword.starts_with("x-") || is_among(NO_RULES, keyword) => None,
            _ if !dialect::understands(self.document, schema, keyword, value) => {
                let is_known = ["type", "required"].contains(&keyword) || super::limits::is_limit(keyword);
                Some((if is_known { with_value() } else { keyword.to_owned() }, Why::NotUnderstood))
            }
            _ => (is_sent && is_among(ONLY_VALIDATED, keyword)).then(|| (keyword.to_owned(), Why::NotInRequests)),
        }
    }
}

fn is_among(keywords: &str, keyword: &str) -> bool {
    keywords.split_whitespace().any(|listed| listed == keyword)
}
