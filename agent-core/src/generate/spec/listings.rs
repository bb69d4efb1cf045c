//! Cases for an operation that lists things. An empty list would satisfy any check, so these first create some.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::cases::Designer;
use super::creators::Creator;
use super::fresh::UNIQUE;
use super::lexicon::{List, WORDS};
use super::lookups::Listing;
use super::sample::escaped;
use super::stage::{Call, Stage};
use super::{bounds, checks};
use crate::check::Check;
use crate::json::JsonKind;
use crate::project::keywords::{list, members, string};
use crate::project::{Place, schema_type};
use crate::shape::child_path;
use crate::words::split_words;

/// Small enough that no service cuts it down.
const PAGE_SIZE: i64 = 10;

impl<'a> Designer<'a> {
    pub(super) fn listing(&mut self) -> Option<()> {
        let (context, operation) = (self.context, self.operation());
        let listing =
            context.listings().iter().find(|own| own.operation.id == operation.id && !own.fields.is_empty())?;
        let creator = context.resources.product(context.resources.makers.get(&listing.family)?)?;
        self.filled(creator);
        self.filters(listing, creator);
        self.pages(listing, creator)
    }

    /// The query's parameters and the body's fields, with their schemas.
    fn parameters(&self) -> Vec<(String, Value)> {
        let (operation, catalogue) = (self.operation(), &self.context.project.catalogue);
        let body = operation.body.as_ref().map(|body| catalogue.resolve(&body.schema)).unwrap_or_default();
        let query = operation.parameters_in(Place::Query).map(|own| (&own.name, &own.schema));
        let all = query.chain(members(&body, "properties"));
        all.map(|(name, schema)| (name.clone(), catalogue.resolve(schema).into_owned())).collect()
    }

    fn parameter(&self, names: &List) -> Option<(String, Value)> {
        self.parameters().into_iter().find(|(name, _)| names.has(name))
    }

    /// A stage with `count` new things in the list.
    fn with_things(&self, creator: &'a Creator<'a>, count: usize) -> Option<Stage<'a>> {
        let mut stage = self.ready.clone();
        (0..count).try_for_each(|_| stage.create(creator)).ok()?;
        Some(stage)
    }

    fn asking(&self, values: impl IntoIterator<Item = (String, Value)>) -> Call<'a> {
        let mut call = self.call.clone();
        // A new thing may be a draft, which the list hides unless it is asked.
        let is_widening = |(name, schema): &(String, Value)| {
            schema_type(schema) == JsonKind::Boolean
                && split_words(name).first().is_some_and(|own| WORDS.widening.has(own))
        };
        let flags = self.parameters().into_iter().filter(is_widening).map(|(name, _)| (name, json!(true)));
        flags.chain(values).for_each(|(name, value)| call.inputs.set(call.operation, &name, value));
        call
    }

    fn filled(&mut self, creator: &'a Creator<'a>) {
        let operation = self.operation();
        let conforms = checks::conforms(&self.context.project.catalogue, operation, &checks::successes(operation));
        if let Some((mut stage, conforms)) = self.with_things(creator, 1).zip(conforms) {
            let mut step = self.accepted(&mut stage, &self.call);
            checks::add(&mut step, [conforms]);
            stage.push(step);
            self.add(stage, "conformance", "list_conforms", &[]);
        }
    }

    /// A parameter with the name of a field keeps out the things that have another value and lets in the others, and the
    /// total counts only those.
    fn filters(&mut self, listing: &Listing<'a>, creator: &'a Creator<'a>) {
        for (name, schema) in self.parameters() {
            let Some(field) = listing.fields.iter().find(|field| field.name == name) else { continue };
            // The last value is the least likely to be that of a new thing.
            let listed = list(&schema, "enum").filter(|value| field.values.contains(value)).last().map(escaped);
            let value = listed
                .or_else(|| last_code(&string(&schema, "description")).filter(|_| field.kind == JsonKind::Number));
            let staged = match value {
                Some(value) => self.with_things(creator, 1).map(|stage| (value, stage)),
                None => self.with_own_text(creator, &name),
            };
            let Some((value, mut stage)) = staged else { continue };
            let size = self.parameter(&WORDS.size).map(|(name, schema)| (name, bounds::within(&schema, PAGE_SIZE)));
            let (path, total) = (&listing.path, listing.beside.iter().find(|own| WORDS.total.has(&own.name)));
            let count = |comparison| format!("count({path}[?{} {comparison} {value}])", child_path("@", &name));
            let mut whole = self.accepted(&mut stage, &self.asking([]));
            whole.captures.extend(checks::capture("matching", &count("=="), true));
            stage.push(whole);
            let some = format!("${{matching}} missing or ${{matching}} == 0 or {} > 0", count("=="));
            let counted = total
                .zip(size.as_ref())
                .map(|(total, (_, size))| format!("{} == count({path}) or count({path}) == {size}", total.path));
            let all = [Some(format!("{} == 0", count("!="))), Some(some), counted];
            // Another case's thing could come or go between two reads, or between the list and its total.
            stage.serial = true;
            let mut step = self.accepted(&mut stage, &self.asking(size.into_iter().chain([(name.clone(), value)])));
            checks::add(&mut step, all.iter().flatten().filter_map(|check| Check::parse(check).ok()));
            stage.push(step);
            self.add(stage, "conformance", "filters", &[("field", &name)]);
        }
    }

    /// A stage with two new things, and the text that the second alone has in the field `name`.
    fn with_own_text(&self, creator: &'a Creator<'a>, name: &str) -> Option<(Value, Stage<'a>)> {
        let stage = self.with_things(creator, 2)?;
        let (_, value) = stage.made_with(&creator.address.item)?.own_fields().find(|(own, _)| *own == name)?;
        let value = Some(value.clone()).filter(|value| value.as_str().is_some_and(|text| text.starts_with(UNIQUE)))?;
        Some((value, stage))
    }

    /// With two things and pages of one, each page holds one and they differ.
    fn pages(&mut self, listing: &Listing<'a>, creator: &'a Creator<'a>) -> Option<()> {
        let (size, _) = self.parameter(&WORDS.size).filter(|(_, schema)| bounds::within(schema, 1) == 1)?;
        let second_page = |(name, schema): (String, Value)| {
            let from_zero =
                ["default", "minimum"].iter().find_map(|key| schema.get(key)).is_some_and(|first| *first == 0);
            (name, json!(if from_zero { 1 } else { 2 }))
        };
        let next = self.parameter(&WORDS.page).map(second_page);
        let next = next.or(self.parameter(&WORDS.offset).map(|(name, _)| (name, json!(1))));
        let id = listing.field(&creator.id_names()).map(|id| child_path(&format!("{}[0]", listing.path), &id.name));
        let one = Check::parse(&format!("count({}) == 1", listing.path)).ok()?;

        let mut stage = self.with_things(creator, 2)?;
        let of_one = (size.clone(), json!(1));
        let mut first = self.accepted(&mut stage, &self.asking([of_one.clone()]));
        checks::add(&mut first, [one.clone()]);
        let mut second = None;
        if let Some((next, id)) = next.zip(id) {
            let differs = Check::parse(&format!("{id} != ${{first_listed}}")).ok()?;
            first.captures.push(checks::capture("first_listed", &id, false)?);
            let step = second.insert(self.accepted(&mut stage, &self.asking([of_one, next])));
            checks::add(step, [one, differs]);
            // Another case's new thing would shift the pages.
            stage.serial = true;
        }
        stage.steps.extend(std::iter::once(first).chain(second));
        self.add(stage, "boundary", "pages", &[("field", &size)]);
        Some(())
    }
}

/// The last of the codes that a description lists in place of an enum: "0 = new, 1 = paid", "0-待支付，1-已支付".
fn last_code(description: &str) -> Option<Value> {
    static CODE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"([0-9]+)\s*[-:：=]\s*[^0-9\s]").ok());
    let codes: Vec<_> = CODE.as_ref()?.captures_iter(description).filter_map(|found| found.get(1)).collect();
    crate::json::scalar(codes.last().filter(|_| codes.len() > 1)?.as_str())
}
