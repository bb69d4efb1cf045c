//! Which operation creates the thing at an address, and where its id comes back.
//!
//! A wrong guess here could reach somebody else's data, so each rule asks for plain evidence.

use serde_json::Value;

use super::addresses::{Address, in_path};
use super::lexicon::WORDS;
use super::names::{fixed_segments, id_names, is_among, is_id, last_fixed, plain, referent, same_noun, singular};
use super::resources::Resources;
use super::roles;
use crate::case::Method;
use crate::check::JsonPath;
use crate::json::JsonKind;
use crate::project::keywords::members;
use crate::project::{Field, Operation, Place, placeholders, route, schema_type};
use crate::shape::child_path;
use crate::words::split_words;

#[derive(Clone)]
pub(super) struct Creator<'a> {
    pub operation: &'a Operation,
    pub address: Address,
    /// What the thing is called, in the singular.
    pub noun: String,
    pub id: IdSource,
    /// The first half of an id in two parts, as in `/repos/{owner}/{repo}`.
    pub outer: Option<(Address, JsonPath)>,
}

#[derive(Clone, PartialEq)]
pub(super) enum IdSource {
    Response(JsonPath),
    /// All that the response holds, as in `{"data": 17}`. It could as well be a count of rows.
    Bare(JsonPath),
    /// The last segment of the `Location` header.
    Location,
    /// The caller chooses it, in this field of the body.
    Body(String),
    /// The caller chooses it, in the path.
    Path,
}

impl Creator<'_> {
    pub(super) fn id_names(&self) -> Vec<String> {
        id_names(&self.address.name, &self.noun)
    }
}

pub(super) fn lists(operation: &Operation, status: &str) -> bool {
    operation.responses.iter().any(|response| response.status == status)
}

/// A creation that may change what is there already: it says so, or has one status for each.
pub(super) fn is_upsert(operation: &Operation) -> bool {
    let for_existing = operation.responses.iter().find(|response| response.status == "200" && lists(operation, "201"));
    WORDS.upsert.is_in(&format!(
        "{} {} {} {}",
        last_fixed(&operation.path),
        operation.id,
        operation.summary,
        operation.description
    )) || for_existing.is_some_and(|response| WORDS.updated.is_in(&response.description))
}

fn success_schema(operation: &Operation) -> Option<&Value> {
    operation.responses.iter().find(|response| response.status.starts_with('2'))?.schema.as_ref()
}

impl<'a> Resources<'a> {
    /// The likeliest first.
    pub(super) fn find_creators(&self, address: &Address) -> Vec<Creator<'a>> {
        let collection = address.collection();
        let made = |operation: &'a Operation, noun: String| {
            let id = self.id_source(operation, &address.name, &noun)?;
            Some(Creator { operation, address: address.clone(), noun, id, outer: None })
        };
        if address.item.ends_with("}/{}") {
            return self.elsewhere(address).filter_map(|operation| self.in_two_parts(operation, address)).collect();
        }
        let own = self.at(Method::POST, collection).filter(|post| address.is_in_path() && !roles::only_reads(post));
        let maker = || made(self.makers.get(&address.family())?, singular(last_fixed(&address.family())));
        // `/issues/comments/{id}` is made at `/issues/{index}/comments`.
        let deeper = self.catalogue.operations.iter().filter(|other| {
            other.method == Method::POST
                && other.path.ends_with(last_fixed(collection))
                && fixed_segments(&other.path) == fixed_segments(&address.item)
                && other.path.matches('{').count() == address.item.matches('{').count()
        });
        let first = (own.and_then(|post| made(post, address.noun())).or_else(maker))
            .or_else(|| deeper.into_iter().find_map(|operation| made(operation, address.noun())))
            .or_else(|| self.by_name(address));
        first.into_iter().chain(self.elsewhere(address).filter_map(|other| made(other, address.noun()))).collect()
    }

    /// The POSTs on other routes that make a thing whose home is at the top, as `POST /orgs/{org}/teams` does for
    /// `/teams/{id}`. They answer with its schema, and have no home for it of their own.
    fn elsewhere(&self, address: &Address) -> impl Iterator<Item = &'a Operation> {
        let name = last_fixed(address.collection());
        let is_at_top = address.collection() == format!("{}/{name}", self.catalogue.prefix());
        let wanted = self.at(Method::GET, &address.item).filter(|_| is_at_top).and_then(success_schema);
        let mut found: Vec<_> = (self.catalogue.operations.iter())
            .filter(|other| wanted.is_some() && other.method == Method::POST && success_schema(other) == wanted)
            .filter(|other| other.path.trim_end_matches('/').ends_with(&format!("/{name}")))
            .filter(|other| self.at(Method::GET, &format!("{}/{{}}", route(&other.path))).is_none())
            .collect();
        found.sort_by_key(|other| (other.deprecated, other.path.matches('{').count()));
        found.into_iter()
    }

    fn in_two_parts(&self, operation: &'a Operation, address: &Address) -> Option<Creator<'a>> {
        let reader = self.at(Method::GET, &address.item)?;
        let outer = in_path(&reader.path).into_iter().nth_back(1)?;
        let fields = self.catalogue.response_fields_down_to(operation, 2);
        let at = child_path("$", &outer.name);
        let places = ["login", "username", "slug", "name"].map(|name| child_path(&at, name));
        let is_text =
            |path: &&String| fields.iter().any(|field| field.path == **path && field.kind == JsonKind::String);
        let path = JsonPath::parse([&at].into_iter().chain(&places).find(is_text)?).ok()?;
        let (noun, outer) = (address.noun(), Some((outer, path)));
        let id = self.id_source(operation, &address.name, &noun)?;
        Some(Creator { operation, address: address.clone(), noun, id, outer })
    }

    /// A POST or a PUT on the thing's own path, where any name will do.
    fn by_name(&self, address: &Address) -> Option<Creator<'a>> {
        self.at(Method::DELETE, &address.item).filter(|deleter| deleter.body.as_ref().is_none_or(|b| !b.required))?;
        let takes_any_name = |operation: &&Operation| {
            let name = placeholders(&operation.path).pop();
            let parameter =
                operation.parameters_in(Place::Path).find(|parameter| Some(parameter.name.as_str()) == name);
            parameter.map(|parameter| self.catalogue.resolve(&parameter.schema)).is_some_and(|schema| {
                schema_type(&schema) == JsonKind::String
                    && ["enum", "pattern", "format"].iter().all(|rule| schema.get(rule).is_none())
            })
        };
        let writes = [Method::POST, Method::PUT].into_iter().filter_map(|method| self.at(method, &address.item));
        let mut writes = writes.filter(|_| !WORDS.people.has(&address.name));
        let operation =
            writes.find(|operation| (lists(operation, "201") || is_upsert(operation)) && takes_any_name(operation))?;
        Some(Creator { operation, address: address.clone(), noun: address.noun(), id: IdSource::Path, outer: None })
    }

    pub(super) fn id_source(&self, operation: &Operation, parameter: &str, noun: &str) -> Option<IdSource> {
        let is_scalar = |field: &&Field| !matches!(field.kind, JsonKind::Boolean | JsonKind::Array | JsonKind::Object);
        let mut returned = self.own_fields(operation, noun);
        if self.answers_with_parent(operation, noun, &returned) {
            returned.retain(|field| plain(&field.name).starts_with(&plain(noun)));
        }
        let body = operation.body.as_ref().map(|body| self.catalogue.resolve(&body.schema)).unwrap_or_default();
        let names = id_names(parameter, noun);
        let by_name = names.iter().find_map(|name| {
            let field = returned.iter().filter(is_scalar).find(|field| plain(&field.name) == *name);
            let is_text = |schema| schema_type(&self.catalogue.resolve(schema)) == JsonKind::String;
            let sent = || members(&body, "properties").find(|(key, schema)| plain(key) == *name && is_text(schema));
            (field.and_then(|field| JsonPath::parse(&field.path).ok()).map(IdSource::Response))
                .or_else(|| sent().map(|(key, _)| IdSource::Body(key.clone())))
        });
        let bare = || {
            let top = self.catalogue.response_fields_down_to(operation, 1);
            let holds_it = |field: &&Field| field.path == "$" || WORDS.wrappers.has(&field.name);
            let field =
                top.iter().filter(holds_it).find(|field| matches!(field.kind, JsonKind::Number | JsonKind::String))?;
            JsonPath::parse(&field.path).ok().filter(|_| names.iter().any(|name| name == "id")).map(IdSource::Bare)
        };
        let mut headers = operation.responses.iter().flat_map(|response| &response.required_headers);
        by_name
            .or(headers.any(|name| name.eq_ignore_ascii_case("location")).then_some(IdSource::Location))
            .or_else(bare)
    }

    /// Whether the response is about another thing, as when adding a line gives the whole cart. Its `id` is then the
    /// cart's, and some other line may have that number.
    fn answers_with_parent(&self, operation: &Operation, noun: &str, returned: &[Field]) -> bool {
        let sent =
            operation.body.as_ref().map(|body| self.catalogue.fields_down_to(&body.schema, 1)).unwrap_or_default();
        let is_echoed = |own: &Field| !is_id(&own.name) && returned.iter().any(|field| field.name == own.name);
        let holds_such = returned.iter().any(|field| field.kind == JsonKind::Array && same_noun(&field.name, noun));
        let is_read_elsewhere = |reader: &Operation| {
            reader.method == Method::GET
                && reader.path.trim_end_matches('/').ends_with('}')
                && success_schema(reader).is_some_and(|schema| Some(schema) == success_schema(operation))
                && !same_noun(last_fixed(&reader.path), noun)
        };
        let names_parent = |reader: &Operation| {
            let is_it = |kind: &str| same_noun(kind, last_fixed(&reader.path));
            sent.iter().filter_map(|field| referent(&field.name)).any(|kind| is_it(&kind))
                || fixed_segments(&operation.path).into_iter().any(is_it)
        };
        !sent.iter().any(is_echoed)
            && (holds_such || self.catalogue.operations.iter().any(|own| is_read_elsewhere(own) && names_parent(own)))
    }

    /// What the links of a creation say: that a field of its response is the id that another operation takes. A link
    /// may as well lead to the new thing's owner, so the field must not be named after something else.
    pub(super) fn linked(&self, operation: &'a Operation) -> Vec<(&'a Operation, Creator<'a>)> {
        let own = route(&operation.path);
        let noun = singular(last_fixed(&roles::of_route(&own).map_or(own, |(_, family)| family)));
        let fields = self.own_fields(operation, &noun);
        let sent = operation.body.as_ref().map(|body| self.catalogue.fields_down_to(&body.schema, 1));
        let successes = operation.responses.iter().filter(|response| response.status.starts_with('2'));
        let link = |handover: &crate::project::Handover| {
            let to = self.catalogue.receiver(handover)?;
            let path = handover.pointer.split('/').skip(1).fold("$".to_owned(), |path, name| child_path(&path, name));
            let name = &fields.iter().find(|field| field.path == path)?.name;
            let in_its_path = in_path(&to.path).into_iter().find(|address| address.name == handover.name);
            let address = in_its_path.unwrap_or_else(|| Address::of_field(&format!("/{noun}"), &handover.name));
            let is_foreign = referent(name).is_some_and(|kind| !same_noun(&kind, &noun))
                || (same_noun(name, &address.noun()) && !same_noun(name, &noun))
                || split_words(name).iter().any(|word| WORDS.people.has(word) && !same_noun(word, &noun))
                || sent.iter().flatten().any(|field| field.name == *name);
            let has_own_id = fields.iter().any(|field| is_among(&field.name, &["id"]) && field.name != *name);
            let is_ours = !is_foreign && (!has_own_id || same_noun(&address.noun(), &noun));
            let id = IdSource::Response(JsonPath::parse(&path).ok()?);
            is_ours.then(|| (to, Creator { operation, address, noun: noun.clone(), id, outer: None }))
        };
        successes.flat_map(|response| &response.handovers).filter_map(link).collect()
    }
}
