//! Cases for an operation that lists things. An empty list would satisfy any check, so these first create some.

use serde_json::{Value, json};

use super::cases::Designer;
use super::names::{is_among, plain};
use super::resources::{Creator, id_names};
use super::stage::{Call, Stage};
use super::{bounds, checks};
use crate::case::Capture;
use crate::case::Method;
use crate::check::{Check, JsonPath, Subject};
use crate::json::JsonKind;
use crate::project::keywords::list;
use crate::project::{Field, Parameter, Place, route};
use crate::shape::child_path;

const PAGE: [&str; 5] = ["page", "pageno", "pagenum", "pagenumber", "pageindex"];
/// As in `$.data.items[*].id`.
const DEEPEST_FIELD: usize = 4;
const OFFSET: [&str; 2] = ["offset", "skip"];
const SIZE: [&str; 5] = ["pagesize", "perpage", "limit", "size", "pagelimit"];

/// Where a response keeps its things, and how more are made.
struct Listing<'a> {
    creator: &'a Creator<'a>,
    path: String,
    /// The fields of one element.
    fields: Vec<Field>,
}

impl<'a> Designer<'a> {
    pub(super) fn listing(&mut self) {
        if let Some(listing) = self.find_listing() {
            self.filled(&listing);
            self.filters(&listing);
            self.pages(&listing);
        }
    }

    fn find_listing(&self) -> Option<Listing<'a>> {
        let (operation, resources) = (self.operation(), &self.context.resources);
        let creator = resources.product(
            resources.at(Method::POST, &route(&operation.path)).filter(|_| operation.method == Method::GET)?,
        )?;
        let all = self.context.project.catalogue.response_fields_down_to(operation, DEEPEST_FIELD);
        let elements = all
            .iter()
            .filter(|field| field.kind == JsonKind::Object)
            .filter_map(|field| field.path.strip_suffix("[*]"));
        let path = elements.filter(|path| !path.contains('*')).min_by_key(|path| path.matches('.').count())?.to_owned();
        let element = format!("{path}[*]");
        let fields = all.iter().filter(|field| field.path == child_path(&element, &field.name)).cloned().collect();
        Some(Listing { creator, path, fields })
    }

    /// A stage with `count` new things in the list.
    fn with_things(&self, listing: &Listing<'a>, count: usize) -> Option<Stage<'a>> {
        let mut stage = self.ready.clone();
        (0..count).try_for_each(|_| stage.create(listing.creator).map(drop)).ok()?;
        (count == 1 || !stage.serial).then_some(stage)
    }

    fn asking(&self, query: impl IntoIterator<Item = (String, Value)>) -> Call<'a> {
        let mut call = self.call.clone();
        call.inputs.query.extend(query);
        call
    }

    fn filled(&mut self, listing: &Listing<'a>) {
        let operation = self.operation();
        let conforms = checks::conforms(&self.context.project.catalogue, operation, &checks::successes(operation));
        if let Some((mut stage, conforms)) = self.with_things(listing, 1).zip(conforms) {
            let mut step = self.accepted(&mut stage, &self.call);
            checks::add(&mut step, [conforms]);
            stage.steps.push(step);
            self.add(stage, "conformance", "list_conforms", &[]);
        }
    }

    /// A parameter with the name and the values of a field keeps out the things that have another value.
    fn filters(&mut self, listing: &Listing<'a>) {
        for parameter in self.operation().parameters_in(Place::Query) {
            let schema = self.context.project.catalogue.resolve(&parameter.schema);
            let Some(field) = listing.fields.iter().find(|field| field.name == parameter.name) else { continue };
            // The last value is the least likely to be that of a new thing.
            let Some(value) = list(&schema, "enum").filter(|value| field.values.contains(value)).last() else {
                continue;
            };
            let value = super::sample::escaped(value);
            let check =
                Check::parse(&format!("count({}[?{} != {value}]) == 0", listing.path, child_path("@", &field.name)));
            if let Some((mut stage, check)) = self.with_things(listing, 1).zip(check.ok()) {
                let mut step = self.accepted(&mut stage, &self.asking([(parameter.name.clone(), value)]));
                checks::add(&mut step, [check]);
                stage.steps.push(step);
                self.add(stage, "conformance", "filters", &[("field", &parameter.name)]);
            }
        }
    }

    /// With two things and pages of one, each page holds one and they differ.
    fn pages(&mut self, listing: &Listing<'a>) -> Option<()> {
        let (operation, catalogue) = (self.operation(), &self.context.project.catalogue);
        let named = |names: &[&str]| operation.parameters_in(Place::Query).find(|p| is_among(&p.name, names));
        let size = named(&SIZE).filter(|size| bounds::within(&catalogue.resolve(&size.schema), 1) == 1)?;
        let second_page = |page: &Parameter| {
            let schema = catalogue.resolve(&page.schema);
            let from_zero =
                ["default", "minimum"].iter().find_map(|key| schema.get(key)).is_some_and(|first| *first == 0);
            (page.name.clone(), json!(if from_zero { 1 } else { 2 }))
        };
        let next = named(&PAGE).map(second_page).or(named(&OFFSET).map(|offset| (offset.name.clone(), json!(1))));
        let names = id_names(&listing.creator.parameter, super::names::last_fixed(&listing.creator.item));
        let id = names.iter().find_map(|name| listing.fields.iter().find(|field| plain(&field.name) == *name));
        let id = id.and_then(|id| JsonPath::parse(&child_path(&format!("{}[0]", listing.path), &id.name)).ok());
        let one = Check::parse(&format!("count({}) == 1", listing.path)).ok()?;

        let mut stage = self.with_things(listing, 2)?;
        let of_one = (size.name.clone(), json!(1));
        let mut first = self.accepted(&mut stage, &self.asking([of_one.clone()]));
        checks::add(&mut first, [one.clone()]);
        let mut second = None;
        if let Some((next, id)) = next.zip(id) {
            let differs = Check::parse(&format!("{id} != ${{first_listed}}")).ok()?;
            first.captures.push(Capture {
                when: Vec::new(),
                name: "first_listed".to_owned(),
                from: Subject::Path(id).into(),
                regex: None,
                secret: false,
                optional: false,
            });
            let step = second.insert(self.accepted(&mut stage, &self.asking([of_one, next])));
            checks::add(step, [one, differs]);
            // Another case's new thing would shift the pages.
            stage.serial = true;
        }
        stage.steps.extend(std::iter::once(first).chain(second));
        self.add(stage, "boundary", "pages", &[("field", &size.name)]);
        Some(())
    }
}
