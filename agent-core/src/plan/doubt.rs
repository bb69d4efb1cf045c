//! Checks that look like a wrong guess at a response's layout. Such a check would fail a correct service, so its
//! planner gets one chance to mend it before it runs. Only names and types are weighed, never a value.

use super::parts;
use super::task::Task;
use crate::case::Step;
use crate::check::{Check, Expr, JsonPath, Segment, Subject, Test};
use crate::json::JsonKind;
use crate::project::Project;
use crate::shape::Shape;

/// Each field's path and type.
struct Layout(Vec<(Vec<Segment>, JsonKind)>);

/// Where a path leads in a layout.
enum Reach {
    /// To fields of these types.
    Found(Vec<JsonKind>),
    /// Into a null or an empty list, which say nothing of what could be there.
    Unknown,
    /// To an object that lacks this name.
    Absent(String),
    /// To a list where an object was expected, or the like.
    Mismatch,
}

/// Whether a path of the check seems not to fit the response.
pub(crate) fn is_doubtful(check: &Check, shape: &Shape, task: &Task) -> bool {
    let layout = Layout::of(shape.fields.iter().map(|field| (field.path.as_str(), field.kind)));
    let is_off = |check: &Check, path: &JsonPath| match path.outline().map(|outline| (layout.reach(&outline), outline))
    {
        _ if shape.fields.is_empty() => true,
        Some((Reach::Found(kinds), _)) => !fits(check, path, &kinds),
        Some((Reach::Absent(name), outline)) if !shape.capped => {
            // A field that the tester named and the response lacks is a finding, not a guess.
            let is_expected = check.test == Test::Missing && outline.last() == Some(&Segment::Name(name.clone()));
            let is_guess = !is_expected && (check.test == Test::Missing || !task.says(&name));
            is_guess || outline.last().is_some_and(|last| matches!(last, Segment::Name(_)) && layout.has(last))
        }
        Some((Reach::Mismatch, _)) => true,
        _ => false,
    };
    // One side of an `or` may well be about a field that is not there.
    check.sides().iter().all(|side| side.paths().any(|path| is_off(side, path)))
}

/// Whether the spec promises every field that the check reads, so that a response without one is at fault.
pub(crate) fn is_in_spec(project: &Project, step: &Step, check: &Check) -> bool {
    let operation = parts::operation(project, step).filter(|_| !parts::expects_refusal(step));
    let fields = operation.map(|operation| project.catalogue.response_fields(operation)).unwrap_or_default();
    let listed = fields.iter().map(|field| (field.path.as_str(), field.kind));
    let root = fields.iter().all(|field| field.path != "$").then_some(("$", JsonKind::Object));
    let layout = Layout::of(listed.chain(root));
    check.paths().all(|path| match path.outline().map(|outline| layout.reach(&outline)) {
        Some(Reach::Found(kinds)) => !fields.is_empty() && fits(check, path, &kinds),
        _ => false,
    })
}

/// Whether what the check holds `path` against is of one of these types.
fn fits(check: &Check, path: &JsonPath, kinds: &[JsonKind]) -> bool {
    let wanted = match (&check.left, &check.test) {
        (Expr::Subject(Subject::Path(left)), test) if left == path => match test {
            Test::Compare(_, Expr::Literal(value)) if !value.is_null() && check.variables().is_empty() => {
                JsonKind::of(value)
            }
            Test::Matches { .. } => JsonKind::String,
            _ => return true,
        },
        _ => return true,
    };
    kinds.iter().any(|kind| *kind == wanted || kind.is_open())
}

impl Layout {
    fn of<'a>(fields: impl Iterator<Item = (&'a str, JsonKind)>) -> Self {
        Self(fields.filter_map(|(path, kind)| Some((JsonPath::parse(path).ok()?.segments()?, kind))).collect())
    }

    fn has(&self, name: &Segment) -> bool {
        self.0.iter().any(|(path, _)| path.last() == Some(name))
    }

    fn reach(&self, outline: &[Segment]) -> Reach {
        let mut here: Vec<&(Vec<Segment>, JsonKind)> = self.0.iter().filter(|(path, _)| path.is_empty()).collect();
        for segment in outline {
            let holds = |kind: JsonKind| here.iter().any(|(_, own)| *own == kind);
            let is_child = |(path, _): &&(Vec<Segment>, JsonKind)| {
                let Some((last, parent)) = path.split_last() else { return false };
                let Some((_, kind)) = here.iter().find(|(own, _)| own == parent) else { return false };
                match segment {
                    // A key that is data, such as an id, stands in a shape as `*`.
                    Segment::Name(_) => last == segment || (*last == Segment::Wildcard && *kind == JsonKind::Object),
                    Segment::Index(_) => *kind == JsonKind::Array,
                    Segment::Wildcard => true,
                }
            };
            let children: Vec<_> = self.0.iter().filter(is_child).collect();
            if children.is_empty() {
                return match segment {
                    Segment::Name(name) if holds(JsonKind::Object) => Reach::Absent(name.clone()),
                    Segment::Index(_) | Segment::Wildcard if holds(JsonKind::Array) => Reach::Unknown,
                    Segment::Wildcard if holds(JsonKind::Object) => Reach::Unknown,
                    _ if holds(JsonKind::Null) => Reach::Unknown,
                    _ => Reach::Mismatch,
                };
            }
            here = children;
        }
        Reach::Found(here.into_iter().map(|(_, kind)| *kind).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_guess_at_the_layout_is_doubted_and_a_field_that_the_tester_named_is_not() {
        let body = json!({"data": {"price": "9.50", "tags": [], "rows": [{"n": 1}], "note": null}});
        let shape = Shape::of(Some(&body), "", &[]);
        let task = Task { text: "it has an owner".to_owned(), ..Task::default() };
        let is_doubted = |check: &str| is_doubtful(&Check::parse(check).unwrap(), &shape, &task);
        for check in [
            "$.price exists",
            "$.price missing",
            "$.owner.name missing",
            "$.data.cost > 1",
            "$.data.price == 9.5",
            "$.data.rows.n == 1",
            "$[0] exists",
        ] {
            assert!(is_doubted(check), "{check}");
        }
        for check in [
            "$.data.owner exists",
            "$.data.secret missing",
            "$.data.price is number",
            "number($.data.price) == 9.5",
            "$.data.tags[0].name == \"a\"",
            "$.data.note.text == \"a\"",
            "$.data.rows[?@.n == 1].n == 2",
        ] {
            assert!(!is_doubted(check), "{check}");
        }
    }
}
