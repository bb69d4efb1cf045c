//! Test points: the model proposes them, and code holds each to the words of its requirement.

use bigdecimal::BigDecimal;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use super::SAY;
use super::document::{Document, Requirement};
use crate::json;
use crate::llm::{Conversation, Model, ModelError, Purpose, object_schema as object};
use crate::plan::describe;
use crate::project::Project;
use crate::prompts::Prompts;
use crate::runner::Runner;
use crate::task;

static PROMPTS: Prompts = Prompts::new(include_str!("../../../data/prompts/requirements.toml"));

const ITEMS_A_PART: usize = 10;
const CHARACTERS_A_PART: usize = 5000;
/// A document up to this size goes whole with every part; of a longer one, its beginning.
const CONTEXT_CHARACTERS: usize = 8000;
const OPERATIONS_IN_FULL: usize = 16;
const OPERATIONS_IN_A_LINE: usize = 100;
const KINDS: [&str; 6] = ["normal", "boundary", "negative", "state", "permission", "regression"];
const STANDINGS: [&str; 4] = ["background", "ambiguous", "untestable", "at_odds"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Point {
    pub requirements: Vec<String>,
    pub kind: String,
    pub title: String,
    /// The requirement's own words.
    pub quote: String,
    /// The test, as a tester would put it.
    pub task: String,
}

/// What the designer says of an item besides testing it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Note {
    pub requirement: String,
    pub standing: String,
    pub reason: String,
}

impl Note {
    /// It says why the item has no test. One that is at odds with the spec is still to be tested.
    pub(super) fn excuses(&self, item: &Requirement) -> bool {
        self.requirement == item.id && self.standing != "at_odds"
    }
}

#[derive(Debug, Default, Deserialize)]
pub(crate) struct Design {
    pub points: Vec<Point>,
    pub notes: Vec<Note>,
    /// Points that code did not accept, with the reason.
    #[serde(skip)]
    pub refused: Vec<(Point, String)>,
}

pub(crate) async fn design(
    runner: &Runner,
    model: &Model,
    document: &Document,
    jobs: usize,
) -> Result<Design, ModelError> {
    let parts = parts(&document.requirements);
    let count = parts.len();
    let each = parts.into_iter().enumerate().map(|(index, part)| async move {
        runner.progress(SAY.say(runner.lang(), "reading_part", &[("part", &(index + 1)), ("parts", &count)]));
        design_part(runner.project(), model, document, part).await
    });
    let each: Vec<_> = each.collect();
    let mut whole = Design::default();
    for part in stream::iter(each).buffered(jobs).try_collect::<Vec<Design>>().await? {
        whole.points.extend(part.points);
        whole.notes.extend(part.notes);
        whole.refused.extend(part.refused);
    }
    Ok(whole)
}

/// Cut between sections where that is possible, since a defect report is a section of several items.
fn parts(items: &[Requirement]) -> Vec<&[Requirement]> {
    let fits = |part: &[Requirement], times: usize| {
        part.len() <= ITEMS_A_PART * times
            && part.iter().map(|item| item.text.chars().count()).sum::<usize>() <= CHARACTERS_A_PART * times
    };
    let mut parts = Vec::new();
    let mut rest = items;
    while !rest.is_empty() {
        let longest = |times| {
            (2..=rest.len())
                .take_while(|&end| rest.get(..end).is_some_and(|part| fits(part, times)))
                .last()
                .unwrap_or(1)
        };
        let ends_section =
            |end: &usize| rest.get(*end).map(|item| &item.section) != rest.get(end - 1).map(|item| &item.section);
        let end = (1..=longest(1)).rev().find(ends_section).or_else(|| (1..=longest(2)).find(ends_section));
        let (part, later) = rest.split_at(end.unwrap_or_else(|| longest(1)));
        parts.push(part);
        rest = later;
    }
    parts
}

async fn design_part(
    project: &Project,
    model: &Model,
    document: &Document,
    part: &[Requirement],
) -> Result<Design, ModelError> {
    let more = document.is_spec.then(|| PROMPTS.text("from_spec", &[]));
    let system = std::iter::once(PROMPTS.text("system", &[])).chain(more).collect::<Vec<_>>().join("\n\n");
    let mut conversation = Conversation::new(&system, Vec::new());
    conversation.user(&briefing(project, document, part));
    let schema = schema(part);
    let mut design = Design::default();
    // The second round is for what the first got wrong or left out.
    for _ in 0..2 {
        let answer = match model.ask_json(Purpose::Design, &mut conversation, &schema).await {
            Err(ModelError::Unusable(_)) => break,
            answer => serde_json::from_value::<Design>(answer?).unwrap_or_default(),
        };
        design.notes.extend(answer.notes);
        for point in answer.points {
            design.refused.retain(|(old, _)| {
                // Rows of a table may share a title.
                old.title != point.title || !old.requirements.iter().any(|id| point.requirements.contains(id))
            });
            match fault(project, document, &point) {
                Some(fault) => design.refused.push((point, fault)),
                None if design.points.iter().any(|old| old.task == point.task) => {}
                None => design.points.push(point),
            }
        }
        let is_dealt_with = |item: &&Requirement| {
            design.points.iter().any(|point| point.requirements.contains(&item.id))
                || design.notes.iter().any(|note| note.requirement == item.id)
        };
        let forgotten =
            part.iter().filter(|item| !is_dealt_with(item)).map(|item| PROMPTS.text("forgotten", &[("id", &item.id)]));
        let faults: Vec<String> =
            design.refused.iter().map(|(point, fault)| format!("{}: {fault}", point.title)).chain(forgotten).collect();
        if faults.is_empty() {
            break;
        }
        conversation.user(&PROMPTS.text("again", &[("faults", &faults.join("\n"))]));
    }
    Ok(design)
}

fn briefing(project: &Project, document: &Document, part: &[Requirement]) -> String {
    let catalogue = &project.catalogue;
    let mut operations: Vec<_> = catalogue.operations.iter().collect();
    if operations.len() > OPERATIONS_IN_FULL {
        // An operation is tested through its neighbours, which read back what it did.
        let hits_each = if document.is_spec { OPERATIONS_IN_FULL } else { 4 };
        let hits: Vec<_> =
            part.iter().map(|item| catalogue.search(&format!("{} {}", item.section, item.text), hits_each)).collect();
        operations = describe::best_of(&hits, OPERATIONS_IN_FULL);
    }
    // Without the others, the designer would report that the API lacks them.
    let others = catalogue.operations.iter().filter(|other| operations.iter().all(|shown| shown.id != other.id));
    let mut others: Vec<String> = others.map(describe::in_a_line).collect();
    if others.len() > OPERATIONS_IN_A_LINE {
        others = vec![PROMPTS.text("more_operations", &[("count", &others.len())])];
    }
    let operations: Vec<String> =
        operations.into_iter().map(|operation| describe::with_limits(catalogue, operation)).chain(others).collect();
    let listed = |item: &Requirement| format!("[{}] ({}) {}", item.id, item.section, item.text);
    let mut room = CONTEXT_CHARACTERS;
    let others = document.requirements.iter().filter(|item| !part.contains(item)).map(listed).take_while(|line| {
        room = room.saturating_sub(line.chars().count());
        room > 0
    });
    let identities: Vec<&str> = project.identities.keys().map(String::as_str).collect();
    PROMPTS.text(
        "part",
        &[
            ("operations", &operations.join("\n")),
            ("identities", &identities.join(", ")),
            ("context", &others.collect::<Vec<_>>().join("\n")),
            ("items", &part.iter().map(listed).collect::<Vec<_>>().join("\n")),
        ],
    )
}

fn schema(part: &[Requirement]) -> Value {
    let ids: Vec<&String> = part.iter().map(|item| &item.id).collect();
    let (id, text) = (json!({"type": "string", "enum": ids}), json!({"type": "string"}));
    let list = |item: Value| json!({"type": "array", "items": item});
    let kind = json!({"type": "string", "enum": KINDS});
    let point = json!({"requirements": list(id.clone()), "kind": kind, "title": text, "quote": text, "task": text});
    let note = json!({"requirement": id, "standing": {"type": "string", "enum": STANDINGS}, "reason": text});
    object(json!({"points": list(object(point)), "notes": list(object(note))}))
}

/// A point quotes its requirement, and expects no number or id that the document and its own steps do not give.
fn fault(project: &Project, document: &Document, point: &Point) -> Option<String> {
    let squeeze = |text: &str| text.nfkc().filter(|c| !c.is_whitespace() && !"`*".contains(*c)).collect::<String>();
    let mut own = document.requirements.iter().filter(|item| point.requirements.contains(&item.id));
    if squeeze(&point.quote).is_empty() || !own.any(|item| squeeze(&item.text).contains(&squeeze(&point.quote))) {
        return Some(PROMPTS.text("not_a_quote", &[]));
    }
    let (sent, expected): (Vec<_>, Vec<_>) =
        task::literals(&point.task).into_iter().partition(|literal| literal.is_sent);
    let sources = document
        .requirements
        .iter()
        .map(|item| item.text.as_str())
        .chain(sent.iter().map(|literal| literal.text.as_str()));
    let sources: String = sources.collect::<Vec<_>>().join("\n").nfkc().collect();
    let numbers =
        sources.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(|word| word.trim_matches('.').parse().ok());
    let numbers: Vec<BigDecimal> = numbers.collect();
    let is_status = |code: &str| {
        project.catalogue.operations.iter().flat_map(|op| &op.responses).any(|response| response.status == code)
    };
    let has_source = |value: &Value| match value.as_number().and_then(json::decimal).map(|number| number.abs()) {
        // One past a limit is how the limit is tested.
        Some(number) => {
            number <= 1
                || is_status(&value.to_string())
                || numbers
                    .iter()
                    .any(|known| (known - &number).abs() <= u8::from(number.is_integer() && known.is_integer()))
        }
        None => value.as_str().is_none_or(|text| {
            !text.contains(|c: char| c.is_ascii_digit())
                || text.starts_with('/')
                || text.contains("${")
                || sources.contains(text)
        }),
    };
    expected
        .iter()
        .find(|literal| !has_source(&literal.value))
        .map(|literal| PROMPTS.text("no_source", &[("value", &literal.text)]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(id: usize, section: &str) -> Requirement {
        Requirement {
            id: id.to_string(),
            section: section.to_owned(),
            text: "At most 30 fit, at 2.50 each.".to_owned(),
            ..Requirement::default()
        }
    }

    #[test]
    fn a_long_document_is_cut_between_sections_and_loses_nothing() {
        let sizes = [("a", 4), ("b", 4), ("c", 13), ("d", 45)];
        let items: Vec<Requirement> =
            sizes.iter().flat_map(|(section, count)| (0..*count).map(|id| item(id, section))).collect();
        assert_eq!(parts(&items).iter().map(|part| part.len()).collect::<Vec<_>>(), [8, 13, 10, 10, 10, 15]);
    }

    #[test]
    fn a_point_needs_a_true_quote_and_a_source_for_what_it_expects() {
        let document = Document { requirements: vec![item(1, "")], ..Document::default() };
        let is_accepted = |quote: &str, task: &str| {
            let point = Point {
                requirements: vec!["1".into()],
                kind: "normal".into(),
                title: "t".into(),
                quote: quote.into(),
                task: task.into(),
            };
            fault(&Project::for_test(None, None), &document, &point).is_none()
        };
        assert!(is_accepted(
            "At most  30 fit",
            "Create 7 boxes. The count must be 7. The price must be 2.5. The room must be under 31."
        ));
        assert!(!is_accepted("At most 40 fit", "The price must be 2.5."));
        assert!(!is_accepted("At most 30 fit", "The price must be 2.75."));
    }
}
