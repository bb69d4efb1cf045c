//! Where each id of a request comes from. A read may use any; a write changes only what the case created.

use percent_encoding::utf8_percent_encode;
use serde_json::Value;

use super::addresses::Address;
use super::creators::{Creator, IdSource};
use super::lexicon::WORDS;
use super::names::{last_fixed, one_id, plain, singular};
use super::obstacle::Obstacle;
use super::roles::Role;
use super::sample::example_in;
use super::stage::{Binding, Origin, Stage};
use crate::case::Method;
use crate::project::keywords::list;
use crate::project::{Operation, Parameter, Place};
use crate::template::{IN_VALUE, as_text};

/// Where an id may come from, in order of preference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Given,
    /// By a flow, or by the operation that creates such things.
    Created,
    Example,
    Listed,
}

use Source::{Created, Example, Given, Listed};

impl<'a> Stage<'a> {
    /// Gives the innermost thing, if the case made that.
    pub(super) fn bind_all(&mut self, operation: &'a Operation) -> Result<Option<String>, Obstacle> {
        let resources = &self.context.resources;
        let mut addresses = resources.addresses(operation);
        let product = resources.product(operation);
        if let Some(IdSource::Path) = product.map(|creator| &creator.id) {
            addresses.pop();
        }
        let is_harmless = self.context.is_harmless(operation);
        // A parameter with a list of values chooses a kind of request. It may also be the id of one of a few things
        // that are always there, so it makes nothing ours.
        addresses.retain(|address| {
            let Some(text) = self.listed_value(operation, address) else { return true };
            self.bindings.insert(address.item.clone(), Binding { text, origin: Origin::Given });
            false
        });
        let is_membership = addresses.last().is_some_and(|address| self.is_membership(address));
        let is_deletable = product.is_some_and(|creator| !resources.with_role(creator, Role::Delete).is_empty());
        let innermost: &[Source] = match () {
            () if is_membership => &[Created],
            // To make one would take a new parent, and the user has named the parent to read under.
            () if is_harmless && self.is_lasting_under_given(&addresses) => &[Given, Example, Listed, Created],
            () if is_harmless && self.lacks_its_parent(&addresses) => &[Created, Listed],
            () if is_harmless => &[Given, Created, Example, Listed],
            () if is_deletable => &[Given, Created],
            () if resources.creates(operation) => &[Created, Given],
            () if addresses.is_empty() || reaches_others(operation) => return Err(Obstacle::NotOurs),
            () => &[Created],
        };
        let outer: &[Source] = match () {
            () if is_membership => innermost,
            () if is_harmless => &[Given, Created, Example, Listed],
            () => &[Given, Created],
        };
        let Some((own, parents)) = addresses.split_last() else { return Ok(None) };
        // The innermost first: whatever creates it decides what its parents may be.
        let bound = self.bind(operation, own, innermost);
        if bound.is_err() && innermost == [Created] && resources.creator(own).is_none() && !is_membership {
            return Err(Obstacle::NotOurs);
        }
        parents.iter().rev().try_for_each(|address| self.bind(operation, address, outer))?;
        bound?;
        let is_ours = self.bindings.get(&own.item).is_some_and(Binding::is_ours);
        let is_found = |address: &Address| self.bindings.get(&address.item).is_some_and(Binding::may_be_somebodys);
        if (innermost == [Created] && !is_ours) || (!is_harmless && addresses.iter().any(is_found)) {
            return Err(Obstacle::NotOurs);
        }
        Ok(is_ours.then(|| own.item.clone()))
    }

    /// Whether the innermost thing cannot be deleted, and a variable gives the one above it.
    fn is_lasting_under_given(&self, addresses: &[Address]) -> bool {
        let resources = &self.context.resources;
        let is_lasting =
            |address| resources.creator(address).is_some_and(|own| resources.with_role(own, Role::Delete).is_empty());
        matches!(addresses, [.., parent, own] if self.is_given(parent) && is_lasting(own))
    }

    /// Whether a variable gives the innermost thing and none gives the one above it, in which it would not be found.
    fn lacks_its_parent(&self, addresses: &[Address]) -> bool {
        let is_made = |address| self.context.resources.creator(address).is_some();
        matches!(addresses, [.., parent, own] if self.is_given(own) && !self.is_given(parent) && is_made(own) && is_made(parent))
    }

    fn is_given(&self, address: &Address) -> bool {
        variables_for(address).iter().any(|name| self.context.given.contains_key(&plain(name)))
    }

    /// A PUT there joins a thing that lives elsewhere to something, and a DELETE parts them again.
    pub(super) fn is_membership(&self, address: &Address) -> bool {
        let resources = &self.context.resources;
        resources.creator(address).is_none()
            && resources.namesake(address).is_some()
            && [Method::PUT, Method::DELETE].into_iter().all(|method| resources.at(method, &address.item).is_some())
    }

    pub(super) fn bind(
        &mut self,
        operation: &Operation,
        address: &Address,
        sources: &[Source],
    ) -> Result<(), Obstacle> {
        if self.bindings.contains_key(&address.item) {
            return Ok(());
        }
        let [qualified, name] = variables_for(address);
        let variable = if WORDS.generic_ids.has(&name) { &qualified } else { &name };
        let mut outcome = Err(Obstacle::NoId(variable.clone()));
        for source in sources {
            let binding = match source {
                Given => {
                    [&qualified, &name].iter().find_map(|name| self.context.given.get(&plain(name))).map(|given| {
                        let spans = address.is_in_path() && plain(&name).ends_with("path");
                        Binding {
                            text: if spans { given.replace('}', ":path}") } else { given.clone() },
                            origin: Origin::Given,
                        }
                    })
                }
                Example => self
                    .example(operation, address)
                    .map(|text| Binding { text, origin: Origin::Example(variable.clone()) }),
                Listed => self.look_up(operation, address).map(|text| Binding { text, origin: Origin::Found }),
                Created => {
                    if let Some(binding) = self.by_flow(address, &[&qualified, &name], true) {
                        self.bindings.insert(address.item.clone(), binding);
                        return Ok(());
                    }
                    let mut attempt = self.clone();
                    if let Some(made) = attempt.make(operation, address) {
                        outcome = made.map(|()| attempt);
                    }
                    // What exists is better than a case that is skipped.
                    if outcome.as_ref().is_ok_and(|attempt| attempt.hold.is_none()) {
                        break;
                    }
                    self.by_flow(address, &[&qualified, &name], false)
                }
            };
            if let Some(binding) = binding {
                self.bindings.insert(address.item.clone(), binding);
                return Ok(());
            }
        }
        *self = outcome?;
        Ok(())
    }

    /// `None` when nothing creates such a thing.
    fn make(&mut self, operation: &Operation, address: &Address) -> Option<Result<(), Obstacle>> {
        let resources = &self.context.resources;
        if let Some(creator) = resources.creator(address) {
            return Some(self.create(creator));
        }
        let creator = resources.namesake(address).filter(|_| self.is_membership(address))?;
        Some(self.create(creator).map(|()| self.lend(operation, creator, address)))
    }

    /// Binds `address` to the thing that `creator` has just made, with the first half of its id if it has two.
    fn lend(&mut self, operation: &Operation, creator: &Creator<'a>, address: &Address) {
        let before = self.context.resources.addresses(operation).into_iter().take_while(|own| own != address).last();
        let outer = creator.outer.as_ref().map(|(outer, _)| outer).zip(before.as_ref());
        for (from, to) in outer.into_iter().chain([(&creator.address, address)]) {
            let binding = self.bindings.get(&from.item).cloned();
            self.bindings.extend(binding.map(|binding| (to.item.clone(), binding)));
        }
    }

    fn listed_value(&self, operation: &Operation, address: &Address) -> Option<String> {
        let parameter = parameter(operation, address).filter(|parameter| parameter.place == Place::Path)?;
        list(&self.context.project.catalogue.resolve(&parameter.schema), "enum").next().and_then(segment)
    }

    fn example(&self, operation: &Operation, address: &Address) -> Option<String> {
        let parameter = parameter(operation, address)?;
        let schema = self.context.project.catalogue.resolve(&parameter.schema);
        let of_schema = || example_in(&schema).or(schema.get("default"));
        segment(parameter.example.as_ref().or_else(of_schema)?)
            .filter(|text| address.is_in_path() || !text.contains('%'))
    }
}

/// The names of the variables that give the id: `book_id` and `id` for `/books/{id}`.
fn variables_for(address: &Address) -> [String; 2] {
    let name = one_id(&address.name);
    [format!("{}_{name}", singular(last_fixed(&address.family()))), name]
}

fn parameter<'o>(operation: &'o Operation, address: &Address) -> Option<&'o Parameter> {
    let place = if address.is_in_path() { Place::Path } else { Place::Query };
    operation.parameters_in(place).find(|parameter| parameter.name == address.name)
}

/// To make our own address the default one is to change somebody's default.
fn reaches_others(operation: &Operation) -> bool {
    WORDS.far_reaching.is_in(last_fixed(&operation.path)) && !operation.path.trim_end_matches('/').ends_with('}')
}

/// A value from the spec as one segment of a path.
fn segment(value: &Value) -> Option<String> {
    let text = as_text(value.clone());
    let is_usable = (value.is_string() || value.is_number()) && !["", ".", "..", "string"].contains(&text.as_str());
    is_usable.then(|| utf8_percent_encode(&text, IN_VALUE).to_string())
}
