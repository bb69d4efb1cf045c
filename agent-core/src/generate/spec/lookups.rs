//! The operations that list things, and ids taken from them for reading.

use super::addresses::{self, Address, in_path};
use super::checks;
use super::context::Context;
use super::creators::Creator;
use super::fresh::UNIQUE;
use super::lexicon::WORDS;
use super::names::{id_names, last_fixed, plain, same_noun, singular};
use super::roles::{self, Role};
use super::stage::{Call, Prospect, Stage};
use crate::check::Check;
use crate::json::JsonKind;
use crate::project::{Field, Operation, route};
use crate::shape::child_path;

/// Where a response keeps its things.
pub(super) struct Listing<'a> {
    pub operation: &'a Operation,
    /// What it lists, as `roles::family` spells it.
    pub family: String,
    pub path: String,
    /// The fields of one element; none in a list of names.
    pub fields: Vec<Field>,
    /// The fields beside the list, such as its total.
    pub beside: Vec<Field>,
}

impl<'a> Listing<'a> {
    pub(super) fn of(context: &Context<'a>, operation: &'a Operation) -> Option<Self> {
        let own = route(&operation.path);
        if !context.is_harmless(operation) || own.ends_with('}') || context.resources.field_address(operation).is_some()
        {
            return None;
        }
        let all = context.resources.shown(operation);
        let elements = all.iter().filter(|field| field.kind == JsonKind::Object || field.path == "$[*]");
        let lists = elements.filter_map(|field| field.path.strip_suffix("[*]")).filter(|path| !path.contains('*'));
        let path = lists.min_by_key(|path| path.matches('.').count())?.to_owned();
        let below = |parent: &str| context.resources.shown_in(operation, parent);
        let spoken = roles::of_route(&own).filter(|(role, _)| role.reads());
        let by_summary = || {
            let parent = roles::family(own.rsplit_once('/')?.0);
            let (own, makers) =
                (roles::of_summary(operation)?, roles::of_summary(context.resources.makers.get(&parent)?)?);
            (own.0.reads() && own.1 == makers.1).then_some(parent)
        };
        Some(Self {
            operation,
            family: spoken.map(|(_, family)| family).or_else(by_summary).unwrap_or_else(|| roles::family(&own)),
            fields: below(&format!("{path}[*]")),
            beside: path.rsplit_once('.').map(|(parent, _)| below(parent)).unwrap_or_default(),
            path,
        })
    }

    /// The field of an element that has one of these plain names, the first for preference.
    pub(super) fn field(&self, names: &[String]) -> Option<&Field> {
        let is_scalar = |field: &&Field| matches!(field.kind, JsonKind::String | JsonKind::Number);
        names.iter().find_map(|name| self.fields.iter().filter(is_scalar).find(|field| plain(&field.name) == *name))
    }

    /// Whether what the creator makes shows up here.
    pub(super) fn shows(&self, creator: &Creator<'_>) -> bool {
        self.family == roles::family(&route(&creator.operation.path)) || self.family == creator.address.family()
    }
}

impl<'a> Stage<'a> {
    /// A read of the list that must hold what `call` has made, and the check that the thing with its id has its text.
    pub(super) fn in_list(&self, call: &Call<'a>, creator: &Creator<'a>) -> Option<(Check, Call<'a>)> {
        let (list, id) = self.list_of(creator)?;
        let mut read = self.at_once(list.operation)?;
        let taken = addresses::fields(self.context.resources.catalogue, list.operation);
        let is_filter = |name: &str| taken.iter().any(|(own, _)| own == name);
        let is_paged =
            taken.iter().any(|(name, _)| [&WORDS.page, &WORDS.offset, &WORDS.size].iter().any(|own| own.has(name)));
        let (name, value) = call.inputs.own_fields().find(|(name, value)| {
            value.as_str().is_some_and(|text| text.contains(UNIQUE))
                && list.fields.iter().any(|field| field.name == **name)
                && (is_filter(name) || !is_paged)
        })?;
        if is_filter(name) {
            read.inputs.set(list.operation, name, value.clone());
        }
        let own = &self.bindings.get(&creator.address.item)?.text;
        let thing = format!("{}[?{} == {own}]", list.path, child_path("@", &id.name));
        Some((Check::parse(&format!(r#"lower({}) contains "{UNIQUE}""#, child_path(&thing, name))).ok()?, read))
    }

    /// Adds a step that takes the first id of a list, and gives it as a template. With an empty list, the steps that
    /// follow are not sent.
    pub(super) fn look_up(&mut self, operation: &Operation, address: &Address) -> Option<String> {
        let (context, family) = (self.context, address.family());
        let noun = singular(last_fixed(&family));
        let parents = in_path(&operation.path).into_iter().take_while(|own| own != address).collect::<Vec<_>>();
        let is_within_reach = |list: &Operation| in_path(&list.path).iter().all(|own| parents.contains(own));
        let mut lists: Vec<_> = (context.listings().iter())
            .filter(|list| list.operation.id != operation.id && same_noun(last_fixed(&list.family), &noun))
            .filter(|list| is_within_reach(list.operation) && in_path(&list.operation.path).len() == parents.len())
            .collect();
        lists.sort_by_key(|list| list.family != family);
        let names = id_names(&address.name, &noun);
        lists.into_iter().find_map(|list| {
            let first = format!("{}[0]", list.path);
            let from = if list.fields.is_empty() { first } else { child_path(&first, &list.field(&names)?.name) };
            let mut attempt = self.clone();
            let call = attempt.prepare(list.operation).ok()?;
            // The list under a thing that the case has just made is empty.
            if attempt.writes && !self.writes {
                return None;
            }
            let (mut step, name) =
                (attempt.step(&call, Prospect::Success), attempt.free_name(&format!("listed_{noun}")));
            step.captures.push(checks::capture(&name, &from, true)?);
            attempt.rely_on(&mut step, list.operation);
            attempt.push(step);
            attempt.condition = Some(Check::parse_condition(&format!("{name} exists")).ok()?);
            *self = attempt;
            Some(format!("${{{name}}}"))
        })
    }

    /// The list that shows what the creator makes, and the path of each id in it.
    pub(super) fn list_of(&self, creator: &Creator<'a>) -> Option<(&'a Listing<'a>, &'a Field)> {
        let mut lists = self.context.listings().iter().filter(|list| list.shows(creator));
        lists.find_map(|list| Some((list, list.field(&creator.id_names())?)))
    }

    /// A read of the thing that the creator has made, for which nothing more has to be made.
    pub(super) fn reading(&self, creator: &Creator<'a>) -> Option<Call<'a>> {
        let readers = self.context.resources.with_role(creator, Role::Read);
        readers.into_iter().filter(|reader| self.context.is_harmless(reader)).find_map(|reader| self.at_once(reader))
    }

    /// The operation's request, if it needs no step before it.
    pub(super) fn at_once(&self, operation: &'a Operation) -> Option<Call<'a>> {
        let is_bound = |address: &Address| self.bindings.contains_key(&address.item);
        let mut attempt =
            Some(self).filter(|_| self.context.resources.addresses(operation).iter().all(is_bound))?.clone();
        attempt.prepare(operation).ok().filter(|_| attempt.steps.len() == self.steps.len())
    }
}
