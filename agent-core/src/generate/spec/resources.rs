//! Which operation creates a thing, where its id comes back, and which operations read and delete it.
//!
//! A wrong guess here would delete somebody else's data, so each rule asks for plain evidence.

use std::collections::HashMap;

use super::names::{GENERIC_IDS, fixed_segments, is_among, last_fixed, plain, referent, same_noun, singular};
use crate::case::Method;
use crate::check::JsonPath;
use crate::json::JsonKind;
use crate::project::keywords::members;
use crate::project::{Catalogue, Field, Operation, placeholders, route, schema_type};
use crate::words::split_words;

const ENVELOPES: [&str; 5] = ["data", "result", "payload", "item", "obj"];
const CREATING: [&str; 4] = ["create", "add", "new", "insert"];
const CREATING_IN_CHINESE: [&str; 4] = ["创建", "新建", "新增", "添加"];

#[derive(Clone)]
pub(super) struct Creator<'a> {
    pub operation: &'a Operation,
    /// The route of what it makes: `/books/{}`.
    pub item: String,
    /// What the paths of that thing call its id.
    pub parameter: String,
    pub id: IdSource,
}

#[derive(Clone, PartialEq)]
pub(super) enum IdSource {
    Response(JsonPath),
    /// The last segment of the `Location` header.
    Location,
    /// The caller chooses it, in this field of the body.
    Body(String),
    /// The caller chooses it, in the path.
    Path,
}

pub(super) struct Resources<'a> {
    catalogue: &'a Catalogue,
    by_route: HashMap<(Method, String), &'a Operation>,
    creators: Vec<Creator<'a>>,
}

impl<'a> Resources<'a> {
    pub(super) fn of(catalogue: &'a Catalogue) -> Self {
        let routed = catalogue.operations.iter().rev().map(|op| ((op.method.clone(), route(&op.path)), op));
        let mut resources = Self { catalogue, by_route: routed.collect(), creators: Vec::new() };
        let mut items: Vec<(String, &str)> = Vec::new();
        for (item, parameter) in catalogue.operations.iter().flat_map(|operation| path_items(&operation.path)) {
            if item.ends_with("/{}") && !items.iter().any(|(known, name)| *known == item && *name == parameter) {
                items.push((item, parameter));
            }
        }
        resources.creators = items.iter().filter_map(|(item, name)| resources.find_creator(item, name)).collect();
        resources
    }

    pub(super) fn at(&self, method: Method, route: &str) -> Option<&'a Operation> {
        self.by_route.get(&(method, route.to_owned())).copied()
    }

    pub(super) fn creator(&self, item: &str, parameter: &str) -> Option<&Creator<'a>> {
        self.creators.iter().find(|creator| creator.item == item && creator.parameter == parameter)
    }

    /// What the operation makes, by a route that can delete it if there is one.
    pub(super) fn product(&self, operation: &Operation) -> Option<&Creator<'a>> {
        let own = self.creators.iter().filter(|creator| creator.operation.id == operation.id);
        own.min_by_key(|creator| {
            let deletes_by = self.deleter(&creator.item).and_then(|deleter| placeholders(&deleter.path).pop());
            (deletes_by != Some(&creator.parameter), self.at(Method::GET, &creator.item).is_none())
        })
    }

    /// The creator of the top-level thing that a field such as `authorId` refers to.
    pub(super) fn referred_to(&self, field: &str) -> Option<&Creator<'a>> {
        let kind = referent(field)?;
        self.creators.iter().find(|creator| {
            creator.item.matches("{}").count() == 1
                && same_noun(last_fixed(&creator.item), &kind)
                && (is_among(&creator.parameter, &["id", "uuid"]) || plain(&creator.parameter) == plain(field))
        })
    }

    /// One that needs nothing but the path.
    pub(super) fn deleter(&self, item: &str) -> Option<&'a Operation> {
        self.at(Method::DELETE, item).filter(|deleter| deleter.body.as_ref().is_none_or(|body| !body.required))
    }

    /// Whether it adds a member to a collection, as opposed to acting on what is there.
    pub(super) fn creates(&self, operation: &Operation) -> bool {
        let has = |status: &str| operation.responses.iter().any(|response| response.status == status);
        let own = route(&operation.path);
        let words = [&operation.id, &operation.summary].map(|text| split_words(text));
        let says_so = words.iter().any(|words| words.iter().take(2).any(|word| CREATING.contains(&word.as_str())))
            || CREATING_IN_CHINESE.iter().any(|word| operation.summary.contains(word));
        let is_collection = singular(last_fixed(&own)) != split_words(last_fixed(&own)).join("_")
            && [Method::GET, Method::DELETE]
                .into_iter()
                .any(|method| self.at(method, &format!("{own}/{{}}")).is_some());
        self.product(operation).is_some()
            || (operation.method == Method::POST
                && !own.ends_with("{}")
                && (says_so || is_collection || (has("201") && !has("200"))))
    }

    /// Whether things of this kind have a home of their own, and so outlive the parent that they were made under.
    pub(super) fn stands_alone(&self, operation: &Operation) -> bool {
        let home = format!("{}/{}/{{", self.catalogue.prefix(), last_fixed(&operation.path));
        !operation.path.starts_with(&home)
            && self.catalogue.operations.iter().any(|other| other.path.starts_with(&home))
    }

    fn find_creator(&self, item: &str, parameter: &str) -> Option<Creator<'a>> {
        let collection = item.strip_suffix("/{}").filter(|collection| !collection.ends_with('}'))?;
        let beside = CREATING.iter().filter_map(|verb| self.at(Method::POST, &format!("{collection}/{verb}")));
        let name = last_fixed(item);
        // `/issues/comments/{id}` is made at `/issues/{index}/comments`.
        let deeper = self.catalogue.operations.iter().filter(|other| {
            other.method == Method::POST
                && other.path.ends_with(name)
                && fixed_segments(&other.path) == fixed_segments(item)
                && other.path.matches('{').count() == item.matches('{').count()
        });
        let mut candidates = self.at(Method::POST, collection).into_iter().chain(beside).chain(deeper);
        let found = candidates.find_map(|operation| Some((operation, self.id_source(operation, item, parameter)?)));
        let (operation, id) = found.or_else(|| Some((self.creator_by_name(item)?, IdSource::Path)))?;
        Some(Creator { operation, item: item.to_owned(), parameter: parameter.to_owned(), id })
    }

    fn creator_by_name(&self, item: &str) -> Option<&'a Operation> {
        self.deleter(item)?;
        [Method::POST, Method::PUT].into_iter().filter_map(|method| self.at(method, item)).find(|operation| {
            let name = placeholders(&operation.path).pop();
            let parameter = operation.parameters.iter().find(|parameter| Some(parameter.name.as_str()) == name);
            let is_free = parameter.map(|parameter| self.catalogue.resolve(&parameter.schema)).is_some_and(|schema| {
                schema_type(&schema) == JsonKind::String
                    && ["enum", "pattern", "format"].iter().all(|k| schema.get(k).is_none())
            });
            let has = |status: &str| operation.responses.iter().any(|response| response.status == status);
            is_free && has("201") && (!has("200") || split_words(&operation.id).iter().any(|word| word == "create"))
        })
    }

    fn id_source(&self, operation: &Operation, item: &str, parameter: &str) -> Option<IdSource> {
        let names = id_names(parameter, last_fixed(item));
        let returned = own_fields(self.catalogue, operation, last_fixed(item));
        let body = operation.body.as_ref().map(|body| self.catalogue.resolve(&body.schema)).unwrap_or_default();
        let by_name = names.iter().find_map(|name| {
            let field = returned.iter().find(|field| {
                plain(&field.name) == *name
                    && !matches!(field.kind, JsonKind::Boolean | JsonKind::Array | JsonKind::Object)
            });
            let is_text = |schema| schema_type(&self.catalogue.resolve(schema)) == JsonKind::String;
            let sent = || members(&body, "properties").find(|(key, schema)| plain(key) == *name && is_text(schema));
            (field.and_then(|field| JsonPath::parse(&field.path).ok()).map(IdSource::Response))
                .or_else(|| sent().map(|(key, _)| IdSource::Body(key.clone())))
        });
        let mut headers = operation.responses.iter().flat_map(|response| &response.required_headers);
        by_name.or(headers.any(|name| name.eq_ignore_ascii_case("location")).then_some(IdSource::Location))
    }
}

/// For each parameter of a path: the route up to and including it, and its name.
pub(super) fn path_items(path: &str) -> Vec<(String, &str)> {
    let ends = path.match_indices('}').filter_map(|(end, _)| path.get(..=end));
    ends.filter_map(|head| Some((route(head), placeholders(head).pop()?))).collect()
}

/// The plain names under which the value of a path parameter may come back, the likeliest first.
pub(super) fn id_names(parameter: &str, collection: &str) -> Vec<String> {
    let (own, kind) = (plain(parameter), plain(&singular(collection)));
    let words = split_words(parameter);
    let (last, qualifier) = words.split_last().map(|(last, rest)| (last.as_str(), rest.concat())).unwrap_or_default();
    let others = match last {
        "index" | "number" if qualifier.is_empty() => vec!["number".to_owned(), "iid".to_owned()],
        _ if qualifier.is_empty() && GENERIC_IDS.contains(&last) => vec![format!("{kind}{last}")],
        _ if GENERIC_IDS.contains(&last) => vec![last.to_owned()],
        _ if own == kind => ["username", "name", "slug", "id"].map(str::to_owned).to_vec(),
        _ => Vec::new(),
    };
    std::iter::once(own).chain(others).collect()
}

/// The response's fields that describe the thing itself: those in its envelope, or else those at the top. The id of
/// an object that is merely nested in it, such as its author, is never among them.
pub(super) fn own_fields(catalogue: &Catalogue, operation: &Operation, collection: &str) -> Vec<Field> {
    let children = |parent: &str, depth| {
        let mut fields = catalogue.response_fields_down_to(operation, depth);
        fields.retain(|field| field.path == crate::shape::child_path(parent, &field.name));
        fields
    };
    let top = children("$", 1);
    let is_wrapper = |field: &&Field| {
        field.kind == JsonKind::Object && (is_among(&field.name, &ENVELOPES) || same_noun(&field.name, collection))
    };
    match top.iter().find(is_wrapper) {
        Some(wrapper) if !top.iter().any(|field| is_among(&field.name, &["id", "uuid"])) => children(&wrapper.path, 2),
        _ => top,
    }
}
