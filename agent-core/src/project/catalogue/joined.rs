//! One catalogue for all the services of a project.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::discriminator::mapping_targets;
use super::{Catalogue, is_fit_id};

/// Each service's spec is kept under this key of the joined document, where its `$ref`s then point.
pub(super) const SERVICES: &str = "x-test-agent-services";
const LONGEST_STEM: usize = 58;

impl Catalogue {
    /// Adds the operations of a service. One whose id is taken gets the service's name in front.
    pub(in crate::project) fn join(&mut self, service: &str, own: &Self) {
        let home = format!("#/{SERVICES}/{service}");
        let ids = self.free_ids(service, own);
        let rename = |id: &mut String| ids.get(id.as_str()).into_iter().for_each(|free| id.clone_from(free));
        for mut operation in own.operations.iter().cloned() {
            operation.service = Some(service.to_owned());
            rename(&mut operation.id);
            operation.responses.iter_mut().flat_map(|response| &mut response.links).for_each(rename);
            let schemas = (operation.parameters.iter_mut().map(|parameter| &mut parameter.schema))
                .chain(operation.body.iter_mut().map(|body| &mut body.schema))
                .chain(operation.responses.iter_mut().flat_map(|response| {
                    response.schema.iter_mut().chain(response.media_types.iter_mut().flat_map(|(_, schema)| schema))
                }));
            schemas.for_each(|schema| repoint(schema, &home));
            self.operations.push(operation);
        }
        if own.document.root.is_null() {
            return;
        }
        let mut spec = own.document.root.clone();
        repoint(&mut spec, &home);
        if self.document.root.is_null() {
            self.document.root = Map::new().into();
        }
        let specs = self.document.root.as_object_mut().map(|root| root.entry(SERVICES).or_insert(Map::new().into()));
        if let Some(Value::Object(specs)) = specs {
            specs.insert(service.to_owned(), spec);
        }
        self.document.texts.extend(own.document.texts.iter().cloned());
    }

    /// The same catalogue with the operations of one service alone. `prefix` is that of the service's spec.
    pub(in crate::project) fn only(&self, service: Option<&str>, prefix: &str) -> Self {
        let own = self.operations.iter().filter(|operation| operation.service.as_deref() == service);
        Self {
            title: self.title.clone(),
            operations: own.cloned().collect(),
            document: self.document.clone(),
            prefix: prefix.to_owned(),
            words: self.words.clone(),
            ..Self::default()
        }
    }

    /// A new id for each of the service's that is taken.
    fn free_ids<'a>(&self, service: &str, own: &'a Self) -> HashMap<&'a str, String> {
        let earlier: HashSet<&str> = self.operations.iter().map(|operation| operation.id.as_str()).collect();
        let all = self.operations.iter().chain(&own.operations);
        let mut taken: HashSet<String> = all.map(|operation| operation.id.clone()).collect();
        let clashing = own.operations.iter().map(|operation| operation.id.as_str()).filter(|id| earlier.contains(id));
        let free = |id: &'a str| {
            let stem: String = id.chars().take(LONGEST_STEM).collect();
            let named = Some(format!("{service}_{id}")).filter(|named| is_fit_id(named));
            let mut candidates = named.into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
            Some((id, candidates.find(|candidate| taken.insert(candidate.clone()))?))
        };
        clashing.filter_map(free).collect()
    }
}

fn repoint(value: &mut Value, home: &str) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                match member {
                    Value::String(reference) if key == "$ref" && reference.starts_with('#') => {
                        reference.replace_range(..1, home);
                    }
                    Value::Object(keywords) if key == "discriminator" && keywords.contains_key("propertyName") => {
                        for target in mapping_targets(keywords) {
                            *target = match target.strip_prefix('#') {
                                Some(pointer) => format!("{home}{pointer}"),
                                None => format!("{home}/components/schemas/{target}"),
                            };
                        }
                    }
                    _ => repoint(member, home),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| repoint(item, home)),
        _ => {}
    }
}
