//! A schema, flattened into paths.

use std::collections::{HashSet, VecDeque};

use serde_json::Value;

use super::document::reference;
use super::keywords::{flag, list, members, string};
use super::{Catalogue, Field, Operation, schema_type};
use crate::json::JsonKind;
use crate::shape::child_path;
use crate::words::split_words;

const MOST_FIELDS: usize = 400;
const DEEPEST: usize = 8;

/// A node that is still to be looked into.
struct Pending {
    field: Field,
    schema: Value,
    /// Its position among its siblings at each level, which sorts into document order.
    position: Vec<usize>,
    /// The references that led here.
    ancestors: Vec<String>,
}

impl Catalogue {
    /// Containers too, in document order; bounded on recursive schemas, shallow fields kept first.
    /// The root is listed unless it is an object.
    pub(crate) fn fields(&self, schema: &Value) -> Vec<Field> {
        self.fields_down_to(schema, DEEPEST)
    }

    /// `depth` counts names and `[*]` alike.
    pub(crate) fn fields_down_to(&self, schema: &Value, depth: usize) -> Vec<Field> {
        let field = Field { path: "$".to_owned(), required: true, ..Field::default() };
        let root = Pending { field, schema: schema.clone(), position: Vec::new(), ancestors: Vec::new() };
        let (mut queue, mut found, mut paths) = (VecDeque::from([root]), Vec::new(), HashSet::new());
        while let Some(mut node) = queue.pop_front() {
            let own = self.resolve(&node.schema);
            let choices = list(&own, "oneOf").chain(list(&own, "anyOf")).map(|choice| self.resolve(choice));
            let forms: Vec<_> = std::iter::once(std::borrow::Cow::Borrowed(own.as_ref())).chain(choices).collect();
            let kind =
                forms.iter().map(|form| schema_type(form)).find(|kind| *kind != JsonKind::Unknown).unwrap_or_default();
            node.field.kind = kind.of_values();
            (node.field.description, node.field.title) = wording(&node.field.name, &own);
            node.field.write_only |= flag(&own, "writeOnly");
            node.field.values = forms.iter().flat_map(|f| list(f, "enum").chain(f.get("const"))).cloned().collect();

            let here = reference(&node.schema).map(str::to_owned);
            let repeats = node.ancestors.iter().filter(|ancestor| Some(*ancestor) == here.as_ref()).count();
            node.ancestors.extend(here);
            // A schema is opened once inside itself, so that `parent.id` is known.
            if repeats < 2 && node.position.len() < depth {
                let children = forms.iter().enumerate().flat_map(|(n, form)| children(&node.field, form, n == 0));
                for (number, (field, schema)) in children.enumerate() {
                    if paths.len() < MOST_FIELDS && paths.insert(field.path.clone()) {
                        let position = node.position.iter().copied().chain([number]).collect();
                        let field = Field { write_only: node.field.write_only, ..field };
                        queue.push_back(Pending { field, schema, position, ancestors: node.ancestors.clone() });
                    }
                }
            }
            if !node.position.is_empty() || !matches!(node.field.kind, JsonKind::Object | JsonKind::Unknown) {
                found.push((node.position, node.field));
            }
        }
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found.into_iter().map(|(_, field)| field).collect()
    }

    /// The fields of the operation's 2xx responses, with the `writeOnly` ones, whose absence a task may ask about.
    pub(crate) fn response_fields(&self, operation: &Operation) -> Vec<Field> {
        self.success_fields(operation, DEEPEST)
    }

    /// Only those that come back.
    pub(crate) fn response_fields_down_to(&self, operation: &Operation, depth: usize) -> Vec<Field> {
        self.success_fields(operation, depth).into_iter().filter(|field| !field.write_only).collect()
    }

    fn success_fields(&self, operation: &Operation, depth: usize) -> Vec<Field> {
        let has_success = operation.responses.iter().any(|response| response.status.starts_with('2'));
        let mut paths = HashSet::new();
        (operation.responses.iter())
            .filter(
                |response| if has_success { response.status.starts_with('2') } else { response.status == "default" },
            )
            .filter_map(|response| response.schema.as_ref())
            .flat_map(|schema| self.fields_down_to(schema, depth))
            .filter(|field| paths.insert(field.path.clone()))
            .collect()
    }
}

/// A field's description and title. FastAPI gives `payAmount` the title "Payamount", which says nothing.
fn wording(name: &str, schema: &Value) -> (String, String) {
    let letters = |text: &str| split_words(text).concat();
    let title = Some(string(schema, "title")).filter(|title| letters(title) != letters(name)).unwrap_or_default();
    match string(schema, "description") {
        description if description.is_empty() => (title, description),
        description => (description, title),
    }
}

/// `certain` is false for one choice among several, whose required fields may be absent.
fn children(parent: &Field, schema: &Value, certain: bool) -> Vec<(Field, Value)> {
    let named = members(schema, "properties").map(|(name, child)| {
        let required = certain && list(schema, "required").any(|required| required == name);
        (
            Field { path: child_path(&parent.path, name), name: name.clone(), required, ..Field::default() },
            child.clone(),
        )
    });
    let element = schema.get("items").filter(|items| items.is_object()).map(|items| {
        (Field { path: format!("{}[*]", parent.path), name: parent.name.clone(), ..Field::default() }, items.clone())
    });
    named.chain(element).collect()
}
