//! Whether the fields of a proposed check exist: in the spec, in a shape or in the task.

use super::draft::Draft;
use super::parts;
use super::refusal::{Refusal, refuse};
use crate::case::Repetition;
use crate::check::{Check, Comparison, JsonPath, Segment, Test};
use crate::project::Field;
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Known,
    /// Only the step's shape can tell.
    NotYetKnown,
}

impl Draft {
    /// What the step's response holds, from its spec and then from its shape.
    pub(crate) fn fields(&self, step: usize) -> Vec<Field> {
        let Some(planned) = self.steps.get(step) else { return Vec::new() };
        let catalogue = &self.project.catalogue;
        let mut fields = match (self.operation(&planned.step), self.expected_refusal(step)) {
            (Some(operation), None) => catalogue.response_fields(operation),
            (Some(operation), Some(status)) => {
                let schemas = operation.responses.iter().filter(|response| response.status.starts_with(&status));
                schemas
                    .filter_map(|response| response.schema.as_ref())
                    .take(1)
                    .flat_map(|schema| catalogue.fields(schema))
                    .collect()
            }
            (None, _) => Vec::new(),
        };
        if let Some(Repetition::Paginate(paginate)) = &planned.step.repetition {
            fields = of_pages(&fields, &paginate.items.to_string());
        }
        for seen in planned.shape.iter().flat_map(|shape| &shape.fields) {
            if !fields.iter().any(|field| field.path == seen.path) {
                let name = JsonPath::parse(&seen.path).ok().and_then(|path| parts::names(&path).pop());
                let (path, kind) = (seen.path.clone(), seen.kind.clone());
                fields.push(Field { path, name: name.unwrap_or_default(), kind, ..Field::default() });
            }
        }
        fields
    }

    /// The status beyond 2xx that the step is to get, or its first digit.
    fn expected_refusal(&self, step: usize) -> Option<String> {
        let on_status = self.checks.iter().filter(|entry| entry.step == step && parts::is_on_status(&entry.check));
        let mut statuses = on_status.filter_map(|entry| match &entry.check.test {
            Test::Compare(Comparison::Eq, status) => Some(status.to_string().trim_end_matches('x').to_owned()),
            _ => None,
        });
        statuses.find(|status| !status.starts_with('2'))
    }

    pub(super) fn field(&self, step: usize, path: &JsonPath) -> Option<Field> {
        let segments = parts::route(path)?;
        self.fields(step).into_iter().find(|field| reaches(&segments, field))
    }

    pub(super) fn presence(&self, clause: usize, step: usize, check: &Check) -> Result<Presence, Refusal> {
        let fields = self.fields(step);
        let shape = self.shape(step);
        let mut presence = Presence::Known;
        // A filter on a misspelt key would keep nothing.
        let key = |pick: parts::Pick| {
            JsonPath::from_segments(&[pick.list, vec![Segment::Wildcard, Segment::Name(pick.key)]].concat())
        };
        let keys: Vec<JsonPath> = parts::paths(check).filter_map(parts::pick).map(key).collect();
        for path in parts::paths(check).chain(&keys) {
            let Some(segments) = parts::route(path) else { return refuse("path_too_clever", &[("path", path)]) };
            if segments.is_empty() || fields.iter().any(|field| reaches(&segments, field)) {
                continue;
            }
            let Some(shape) = shape else {
                presence = Presence::NotYetKnown;
                continue;
            };
            let name = parts::names(path).pop().unwrap_or_default();
            // `missing` would pass on the wrong nesting of a field that is there.
            if let Some(elsewhere) = fields.iter().find(|field| field.name == name) {
                return refuse("wrong_nesting", &[("path", path), ("found", &elsewhere.path)]);
            }
            let asked = self
                .clause(clause)
                .is_ok_and(|clause| parts::holds_word(&clause.text.to_lowercase(), &name.to_lowercase()));
            // An empty list shows nothing of its elements, and a check on them cannot pass.
            let unseen = (shape.capped || in_empty_list(&segments, &fields)) && check.test != Test::Missing;
            if !asked && !unseen {
                let near = text::nearest(&path.to_string(), fields.iter().map(|field| field.path.as_str()));
                let hint = near.map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default();
                return refuse("unknown_field", &[("path", path), ("hint", &hint)]);
            }
        }
        Ok(presence)
    }
}

/// A page's fields, as the checks of a paginated step see them.
fn of_pages(fields: &[Field], items: &str) -> Vec<Field> {
    let moved = |field: &Field, from: &str, to: &str| {
        Some(Field { path: format!("{to}{}", field.path.strip_prefix(from)?), ..field.clone() })
    };
    let list =
        |name: &str| Field { path: format!("$.{name}"), name: name.into(), kind: "array".into(), ..Field::default() };
    let items = format!("{}[*]", items.trim_end_matches("[*]"));
    let of_items = fields.iter().filter_map(|field| moved(field, &items, "$.items[*]"));
    let of_bodies = fields.iter().filter_map(|field| moved(field, "$", "$.pages[*]"));
    [list("items"), list("pages")].into_iter().chain(of_items).chain(of_bodies).collect()
}

fn segments_of(field: &Field) -> Vec<Segment> {
    JsonPath::parse(&field.path).ok().and_then(|path| path.segments()).unwrap_or_default()
}

fn reaches(segments: &[Segment], field: &Field) -> bool {
    // Cheap first: most fields end in another name.
    if matches!(segments.last(), Some(Segment::Name(name)) if *name != field.name) {
        return false;
    }
    let known = segments_of(field);
    let fits = |(asked, known): (&Segment, &Segment)| match asked {
        Segment::Wildcard => true,
        Segment::Index(_) => *known == Segment::Wildcard,
        name => name == known,
    };
    known.len() == segments.len() && segments.iter().zip(&known).all(fits)
}

fn in_empty_list(segments: &[Segment], fields: &[Field]) -> bool {
    let is_known = |length: usize| segments.get(..length).is_some_and(|start| fields.iter().any(|f| reaches(start, f)));
    let first_unknown = (1..=segments.len()).find(|&length| !is_known(length)).and_then(|n| segments.get(n - 1));
    matches!(first_unknown, Some(Segment::Wildcard | Segment::Index(_)))
}
