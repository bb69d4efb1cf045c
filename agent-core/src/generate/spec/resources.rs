//! The things of an API: which operation creates each, and which read, change and delete it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;

use super::addresses::{self, Address, Makers, in_path};
use super::creators::{Creator, lists};
use super::lexicon::WORDS;
use super::names::{is_among, last_fixed, one_id, plain, referent, same_noun, singular};
use super::roles::{self, Role};
use crate::case::Method;
use crate::json::JsonKind;
use crate::project::{Catalogue, Field, Operation, route};
use crate::words::split_words;

/// As in `$.data.items[*].id`.
const DEEPEST_FIELD: usize = 4;

pub(super) struct Resources<'a> {
    pub catalogue: &'a Catalogue,
    pub makers: Makers<'a>,
    by_route: HashMap<(Method, String), &'a Operation>,
    /// By the id of the operation.
    subjects: IndexMap<&'a str, (&'a Operation, Address, Role)>,
    /// Of those for one address, the likeliest is first.
    creators: Vec<Creator<'a>>,
    /// By the id of the operation.
    shown: RefCell<HashMap<String, Rc<[Field]>>>,
}

impl<'a> Resources<'a> {
    pub(super) fn of(catalogue: &'a Catalogue) -> Self {
        let routed = catalogue.operations.iter().rev().map(|op| ((op.method.clone(), route(&op.path)), op));
        let makers = addresses::makers(catalogue);
        let subjects = catalogue.operations.iter().filter_map(|operation| {
            let (address, role) = addresses::subject(catalogue, &makers, operation)?;
            Some((operation.id.as_str(), (operation, address, role)))
        });
        let subjects = subjects.collect();
        let mut resources = Self {
            catalogue,
            makers,
            by_route: routed.collect(),
            subjects,
            creators: Vec::new(),
            shown: RefCell::default(),
        };
        let mut addresses: Vec<Address> = Vec::new();
        for address in catalogue.operations.iter().flat_map(|operation| resources.addresses(operation)) {
            if (address.item.ends_with("/{}") || !address.is_in_path()) && !addresses.contains(&address) {
                addresses.push(address);
            }
        }
        resources.creators = addresses.iter().flat_map(|address| resources.find_creators(address)).collect();
        resources.follow_links();
        resources.add_unaddressed();
        resources
    }

    fn follow_links(&mut self) {
        let creations = self.catalogue.operations.iter().filter(|operation| self.creates(operation));
        for (to, creator) in creations.flat_map(|operation| self.linked(operation)).collect::<Vec<_>>() {
            if !creator.address.is_in_path() {
                if self.subjects.contains_key(to.id.as_str()) || self.creates(to) {
                    continue;
                }
                let spoken = roles::of_route(&route(&to.path)).map(|(role, _)| role);
                let role = spoken.unwrap_or(Role::of_method(&to.method));
                self.subjects.insert(&to.id, (to, creator.address.clone(), role));
            }
            // The spec's own word beats a guess by name.
            self.creators
                .retain(|other| other.address != creator.address || other.operation.id != creator.operation.id);
            self.creators.insert(0, creator);
        }
    }

    /// A thing that no operation takes by its id may still be what a field refers to.
    fn add_unaddressed(&mut self) {
        let mut makers: Vec<_> = self.makers.iter().filter(|(family, _)| !family.contains('{')).collect();
        makers.sort_by_key(|(family, _)| *family);
        makers.retain(|(_, maker)| self.creates(maker) && self.product(maker).is_none());
        let more = makers.iter().flat_map(|(family, _)| self.find_creators(&Address::of_field(family, "id")));
        self.creators.extend(more.collect::<Vec<_>>());
    }

    pub(super) fn at(&self, method: Method, route: &str) -> Option<&'a Operation> {
        self.by_route.get(&(method, route.to_owned())).copied()
    }

    /// Those in its path, then the one in a field.
    pub(super) fn addresses(&self, operation: &Operation) -> Vec<Address> {
        in_path(&operation.path).into_iter().chain(self.field_address(operation).cloned()).collect()
    }

    pub(super) fn field_address(&self, operation: &Operation) -> Option<&Address> {
        self.subject(operation).map(|(address, _)| address).filter(|address| !address.is_in_path())
    }

    pub(super) fn subject(&self, operation: &Operation) -> Option<(&Address, Role)> {
        self.subjects.get(operation.id.as_str()).map(|(_, address, role)| (address, *role))
    }

    pub(super) fn creator(&self, address: &Address) -> Option<&Creator<'a>> {
        self.creators.iter().find(|creator| creator.address == *address)
    }

    /// One for each address by which the operation's product is known.
    pub(super) fn made_by(&self, operation: &Operation) -> Vec<&Creator<'a>> {
        self.creators.iter().filter(|creator| creator.operation.id == operation.id).collect()
    }

    /// What the operation makes, by an address that can delete it if there is one.
    pub(super) fn product(&self, operation: &Operation) -> Option<&Creator<'a>> {
        self.made_by(operation).into_iter().min_by_key(|creator| {
            let has = |wanted| self.subjects.values().any(|(_, own, role)| *own == creator.address && *role == wanted);
            (!has(Role::Delete), !has(Role::Read))
        })
    }

    /// The operations that do `wanted` to what the creator makes, those at its own address first.
    pub(super) fn with_role(&self, creator: &Creator<'a>, wanted: Role) -> Vec<&'a Operation> {
        let known = self.made_by(creator.operation);
        let mut found: Vec<_> = (self.subjects.values())
            .filter(|(_, address, role)| *role == wanted && known.iter().any(|other| other.address == *address))
            .collect();
        found.sort_by_key(|(op, address, _)| (*address != creator.address, Role::of_method(&op.method) != wanted));
        found.into_iter().map(|(operation, ..)| *operation).collect()
    }

    /// The creator of the top-level thing that a field such as `authorId`, `fromAccountId` or `product` refers to.
    pub(super) fn referred_to(&self, field: &Field) -> Option<&Creator<'a>> {
        let name = one_id(&field.name);
        let kind = referent(&name).or((field.kind == JsonKind::Number).then(|| name.clone()));
        let last = split_words(&name).into_iter().nth_back(1).filter(|_| referent(&name).is_some());
        let mut at_top = self.creators.iter().filter(|creator| !creator.address.collection().contains('{'));
        at_top.find(|creator| {
            let own = one_id(&creator.address.name);
            let is_kind = kind.iter().chain(&last).any(|kind| same_noun(&creator.noun, kind));
            let is_same_name = plain(&own) == plain(&name) && !WORDS.generic_ids.has(&own) && !WORDS.labels.has(&own);
            let is_id = is_among(&own, &["id", "uuid", "pk"]) || referent(&own).is_some();
            let is_key = WORDS.keys.contains_key(&plain(&own)) || plain(&own).starts_with(&plain(&creator.noun));
            creator.outer.is_none() && field.values.is_empty() && ((is_kind && is_id) || (is_same_name && is_key))
        })
    }

    /// The creator of the top-level thing that a parameter under another route stands for, as the `username` of
    /// `/teams/{id}/members/{username}` does.
    pub(super) fn namesake(&self, address: &Address) -> Option<&Creator<'a>> {
        let is_person = |name: &str| WORDS.people.has(name) && !is_among(name, &["owner"]);
        let mut at_top = self.creators.iter().filter(|creator| !creator.address.collection().contains('{'));
        at_top.find(|creator| {
            let name = &creator.address.name;
            !WORDS.generic_ids.has(name) && (*name == address.name || (is_person(name) && is_person(&address.name)))
        })
    }

    /// Whether it adds a member to a collection, as opposed to acting on what is there.
    pub(super) fn creates(&self, operation: &Operation) -> bool {
        let own = route(&operation.path);
        let is_plural = singular(last_fixed(&own)) != split_words(last_fixed(&own)).join("_");
        let says_so = || {
            split_words(&operation.id).iter().take(2).any(|word| WORDS.create.has(word))
                || [roles::of_route(&own), roles::of_summary(operation)].iter().flatten().any(|s| s.0 == Role::Create)
        };
        let has_members =
            || [Method::GET, Method::DELETE].into_iter().any(|m| self.at(m, &format!("{own}/{{}}")).is_some());
        // What is read at the same route, and is no list, exists only once: a POST there replaces it.
        let is_single = || {
            self.at(Method::GET, &own).is_some_and(|reader| {
                let fields = self.shown(reader);
                let is_list = fields.iter().any(|field| field.kind == JsonKind::Object && field.path.ends_with("[*]"));
                !is_list && (!is_plural || fields.iter().any(|field| field.path.starts_with("$.")))
            })
        };
        let is_addressed = self.made_by(operation).iter().any(|creator| creator.address.is_in_path());
        is_addressed
            || (operation.method == Method::POST
                && !own.ends_with("{}")
                && self.field_address(operation).is_none()
                && (says_so()
                    || !self.made_by(operation).is_empty()
                    || (is_plural && has_members())
                    || (lists(operation, "201") && !lists(operation, "200")))
                && (has_members() || !is_single()))
    }

    /// Whether things of this kind have a home of their own, and so outlive the parent that they were made under.
    pub(super) fn stands_alone(&self, operation: &Operation) -> bool {
        let home = format!("{}/{}/{{", self.catalogue.prefix(), last_fixed(&operation.path));
        !operation.path.starts_with(&home)
            && self.catalogue.operations.iter().any(|other| other.path.starts_with(&home))
    }

    /// The fields of the operation's successful responses.
    pub(super) fn shown(&self, operation: &Operation) -> Rc<[Field]> {
        let flatten = || self.catalogue.response_fields_down_to(operation, DEEPEST_FIELD).into();
        Rc::clone(self.shown.borrow_mut().entry(operation.id.clone()).or_insert_with(flatten))
    }

    /// Those directly in the object at `parent`.
    pub(super) fn shown_in(&self, operation: &Operation, parent: &str) -> Vec<Field> {
        let is_child = |field: &&Field| {
            field.path.len() <= parent.len() + field.name.len() + 4
                && field.path == crate::shape::child_path(parent, &field.name)
        };
        self.shown(operation).iter().filter(is_child).cloned().collect()
    }

    /// Where a response keeps the thing itself: in its wrapper, or else at the top.
    pub(super) fn own_place(&self, operation: &Operation, noun: &str) -> String {
        let top = self.shown_in(operation, "$");
        let is_wrapper = |field: &&Field| {
            field.kind == JsonKind::Object && (WORDS.wrappers.has(&field.name) || same_noun(&field.name, noun))
        };
        let has_id = top.iter().any(|field| is_among(&field.name, &["id", "uuid"]));
        top.iter().filter(|_| !has_id).find(is_wrapper).map_or("$".to_owned(), |wrapper| wrapper.path.clone())
    }

    /// The response's fields that describe the thing itself. The id of an object that is merely nested in it, such as
    /// its author, is never among them.
    pub(super) fn own_fields(&self, operation: &Operation, noun: &str) -> Vec<Field> {
        self.shown_in(operation, &self.own_place(operation, noun))
    }
}
