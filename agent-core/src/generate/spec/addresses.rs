//! Where a request names the thing that it is about: in its path, its query or its body.

use std::collections::HashMap;

use super::lexicon::WORDS;
use super::names::{is_among, last_fixed, one_id, plain, singular};
use super::roles::{self, Role, family};
use crate::case::Method;
use crate::json::JsonKind;
use crate::project::keywords::{list, members};
use crate::project::{Catalogue, Operation, Place, placeholders, route, schema_type};

/// The name of a body that is nothing but a list of ids.
pub(super) const WHOLE_BODY: &str = "idList";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Address {
    /// The route up to the id, `/books/{}`; or for a field its family and its name, `/bin?binid`.
    pub item: String,
    /// The parameter or the field.
    pub name: String,
}

impl Address {
    pub(super) fn of_field(family: &str, name: &str) -> Self {
        Self { item: format!("{family}?{}", plain(&one_id(name))), name: name.to_owned() }
    }

    pub(super) fn is_in_path(&self) -> bool {
        !self.item.contains('?')
    }

    /// The route of the things that it is one of. For `/bin/get/{}` that is `/bin/get`.
    pub(super) fn collection(&self) -> &str {
        self.item.split('?').next().unwrap_or_default().trim_end_matches("/{}")
    }

    /// For `/bin/get/{}` that is `/bin`.
    pub(super) fn family(&self) -> String {
        let spoken = roles::of_route(self.collection()).filter(|_| self.is_in_path());
        spoken.map_or_else(|| family(self.collection()), |(_, family)| family)
    }

    pub(super) fn noun(&self) -> String {
        singular(last_fixed(self.collection()))
    }
}

pub(super) fn in_path(path: &str) -> Vec<Address> {
    let ends = path.match_indices('}').filter_map(|(end, _)| path.get(..=end));
    ends.filter_map(|head| Some(Address { item: route(head), name: placeholders(head).pop()?.to_owned() })).collect()
}

/// The operation that adds to each family.
pub(super) type Makers<'a> = HashMap<String, &'a Operation>;

pub(super) fn makers(catalogue: &Catalogue) -> Makers<'_> {
    let posts = || {
        let posts = catalogue.operations.iter().filter(|op| op.method == Method::POST && !roles::only_reads(op));
        posts.map(|operation| (route(&operation.path), operation)).filter(|(own, _)| !own.ends_with('}'))
    };
    let by_verb = posts().filter_map(|(own, operation)| {
        roles::of_route(&own).filter(|(role, _)| *role == Role::Create).map(|(_, family)| (family, operation))
    });
    let by_method = posts().filter(|(own, _)| roles::of_route(own).is_none()).map(|(own, op)| (family(&own), op));
    let by_summary = posts().filter_map(|(own, operation)| {
        let (parent, last) = own.rsplit_once('/').filter(|(parent, _)| !parent.ends_with('}'))?;
        let is_alone = catalogue.operations.iter().filter(|other| route(&other.path).starts_with(&own)).count() == 1;
        let creates = roles::of_summary(operation)?.0 == Role::Create;
        let is_action = roles::of_route(&own).is_none_or(|(role, _)| role == Role::Action);
        (creates && is_alone && is_action && singular(last) == last).then(|| (family(parent), operation))
    });
    let mut makers = Makers::new();
    for (family, operation) in by_verb.chain(by_method).chain(by_summary) {
        makers.entry(family).or_insert(operation);
    }
    makers
}

/// The innermost thing that an operation names, and what it does to it.
pub(super) fn subject(catalogue: &Catalogue, makers: &Makers<'_>, operation: &Operation) -> Option<(Address, Role)> {
    let (own, last) = (route(&operation.path), in_path(&operation.path).pop());
    if let Some(address) = last.clone().filter(|address| address.item == own) {
        let spoken = roles::of_route(address.collection()).map(|(role, _)| role);
        let is_verb = operation.method != Method::DELETE && makers.contains_key(&address.family());
        let role = spoken.filter(|_| is_verb).unwrap_or(Role::of_method(&operation.method));
        return Some((address, role));
    }
    in_field(catalogue, makers, operation).or_else(|| {
        let address = last?;
        let spoken = roles::of_route(&own).filter(|(_, family)| *family == address.item).map(|(role, _)| role);
        let role = spoken.filter(|role| [Role::Read, Role::Update, Role::Delete].contains(role));
        Some((address, role.filter(|_| operation.method != Method::DELETE).unwrap_or(Role::Action)))
    })
}

/// A bare `id` is taken for the family's only where the operation is plainly about that family: the `id` of
/// `/bin/removeLabel` is a label's, and a bin's id there would remove somebody's label.
fn in_field(catalogue: &Catalogue, makers: &Makers<'_>, operation: &Operation) -> Option<(Address, Role)> {
    let own = route(&operation.path);
    let (spoken, parent) = (roles::of_route(&own), family(own.rsplit_once('/')?.0));
    let by_method = (operation.method != Method::POST).then(|| (Role::of_method(&operation.method), family(&own)));
    let topic = |operation| roles::of_summary(operation).filter(|(_, topic)| !topic.is_empty());
    let by_summary = topic(operation).zip(makers.get(&parent).and_then(|maker| topic(maker)));
    let by_summary = by_summary.filter(|(own, makers)| own.1 == makers.1).map(|(own, _)| (own.0, parent.clone()));
    let sure = spoken.clone().into_iter().chain(by_method).chain(by_summary).map(|(role, family)| (role, family, true));
    let fields = fields(catalogue, operation);
    let is_listing = operation.method == Method::GET && spoken.is_none();
    let is_collection = makers.contains_key(&family(&own)) && singular(last_fixed(&own)) != plain(last_fixed(&own));
    let unsure = (!is_collection).then_some((Role::Action, parent, false));
    sure.chain(unsure).find_map(|(role, family, is_sure)| {
        let maker = makers.get(&family)?;
        let noun = plain(last_fixed(&family));
        let rank = |name: &str| match plain(&one_id(name)).strip_prefix(&noun) {
            Some(ending) if WORDS.id_endings.has(ending) => Some(usize::from(ending != "id")),
            _ => (is_sure && is_among(&one_id(name), &["id", "uuid"])).then_some(0),
        };
        let is_filter = role == Role::List || is_listing || (!is_sure && spoken.as_ref().is_some_and(|s| s.0.reads()));
        let usable = fields.iter().filter(|(_, required)| *required || !is_filter);
        let (_, name) = usable.filter_map(|(name, _)| Some((rank(name)?, name))).min_by_key(|(rank, _)| *rank)?;
        (maker.id != operation.id && role != Role::Create).then(|| (Address::of_field(&family, name), role))
    })
}

/// The query's parameters and the body's own fields, each with whether it is required.
pub(super) fn fields(catalogue: &Catalogue, operation: &Operation) -> Vec<(String, bool)> {
    let mut fields: Vec<_> = operation.parameters_in(Place::Query).map(|p| (p.name.clone(), p.required)).collect();
    if let Some(schema) = operation.body.as_ref().map(|body| catalogue.resolve(&body.schema)) {
        let is_required = |name: &str| list(&schema, "required").any(|required| required == name);
        fields.extend(members(&schema, "properties").map(|(name, _)| (name.clone(), is_required(name))));
        let items = schema.get("items").map(|items| schema_type(&catalogue.resolve(items)));
        let is_of_ids = matches!(items, Some(JsonKind::Integer | JsonKind::String));
        fields.extend(is_of_ids.then(|| (WHOLE_BODY.to_owned(), true)));
    }
    fields
}
