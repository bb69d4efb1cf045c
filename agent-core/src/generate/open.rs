//! What an open task is about: the operations that its words name, and their descriptions as requirements.

use serde_json::json;

use super::SAY;
use super::output::{GeneratedFile, file_stem};
use super::requirements::{Document, Requirement};
use crate::agent::{CaseFile, Saving};
use crate::case::Case;
use crate::llm::{Conversation, Model, Purpose};
use crate::phrases::Lang;
use crate::plan::{ReaderPlan, describe};
use crate::project::{Catalogue, Operation, Project};
use crate::prompts::Prompts;
use crate::task::{self, Reading};
use crate::text::one_line;

static PROMPTS: Prompts = Prompts::new(include_str!("../../data/prompts/open.toml"));

/// A larger API is searched first, and the model chooses among the hits.
const MOST_OFFERED: usize = 200;
const MOST_NAMED: usize = 20;

pub(crate) struct Subject<'a> {
    pub operations: Vec<&'a Operation>,
    /// How they were chosen.
    pub notes: Vec<String>,
    /// The topics for which no operation was found.
    pub gaps: Vec<Gap>,
}

/// Something that the task asks for and that no case tests.
pub(crate) struct Gap {
    what: String,
    why: String,
}

impl Gap {
    pub(crate) fn new(what: &str, why: String) -> Self {
        Self { what: one_line(what), why: one_line(&why) }
    }

    /// A case with no steps, which is INCONCLUSIVE whenever it runs.
    pub(crate) fn file(&self, saving: &mut Saving<'_>) -> GeneratedFile {
        let case = Case { name: self.what.clone(), uncovered: vec![self.why.clone()], ..Case::default() };
        let name = format!("not-tested-{}.yaml", file_stem(&saving.without_secrets(&self.what)));
        GeneratedFile { name, text: saving.file([&case]).printed(CaseFile::text) }
    }
}

/// What the task asks to have tested; `None` unless it is open.
pub(crate) fn topics(project: &Project, reading: &Reading) -> Option<Vec<String>> {
    let operations = &project.catalogue.operations;
    let is_name = |topic: &str| {
        operations.iter().flat_map(|one| one.tags.iter().chain([&one.summary])).any(|name| name.contains(topic))
    };
    let topics = task::open_topics(&reading.task, is_name).filter(|_| !operations.is_empty())?;
    let read = ReaderPlan::of(reading);
    let is_settled = read.is_whole() && read.plan.steps.iter().any(|planned| !planned.step.checks.is_empty());
    (!is_settled).then_some(topics)
}

/// `None` if no topic names an operation. The model is asked only about a topic that code cannot find.
pub(crate) async fn subject<'a>(
    catalogue: &'a Catalogue,
    topics: &[String],
    model: Option<&Model>,
    lang: Lang,
) -> Option<Subject<'a>> {
    let mut subject = Subject { operations: Vec::new(), notes: Vec::new(), gaps: Vec::new() };
    for topic in topics {
        let mut found = if topic.is_empty() { catalogue.operations.iter().collect() } else { catalogue.about(topic) };
        if let Some(model) = model.filter(|_| found.is_empty() && !topic.contains(" /")) {
            found = chosen_by(model, catalogue, topic).await.unwrap_or_default();
            subject.notes.extend((!found.is_empty()).then(|| SAY.say(lang, "topic_by_model", &[("topic", topic)])));
        }
        subject
            .gaps
            .extend(found.is_empty().then(|| Gap::new(topic, SAY.say(lang, "no_such_topic", &[("topic", topic)]))));
        found.retain(|operation| subject.operations.iter().all(|known| known.id != operation.id));
        subject.operations.extend(found);
    }
    let mut names: Vec<String> = subject.operations.iter().take(MOST_NAMED).map(|one| one.request()).collect();
    names.extend((subject.operations.len() > MOST_NAMED).then(|| "…".to_owned()));
    let count = subject.operations.len();
    subject.notes.insert(0, SAY.say(lang, "open_subject", &[("count", &count), ("names", &names.join(", "))]));
    (count > 0).then_some(subject)
}

async fn chosen_by<'a>(model: &Model, catalogue: &'a Catalogue, topic: &str) -> Option<Vec<&'a Operation>> {
    let is_small = catalogue.operations.len() <= MOST_OFFERED;
    let offered = if is_small { catalogue.operations.iter().collect() } else { catalogue.search(topic, MOST_OFFERED) };
    let lines: Vec<String> = offered.iter().map(|one| format!("{}: {}", one.id, describe::in_a_line(one))).collect();
    let ids = json!({"type": "array", "items": {"type": "string"}});
    let schema = json!({"type": "object", "properties": {"operations": ids}, "required": ["operations"], "additionalProperties": false});
    let mut conversation = Conversation::new(&PROMPTS.text("system", &[]), Vec::new());
    conversation.user(&PROMPTS.text("question", &[("topic", &topic), ("operations", &lines.join("\n"))]));
    let answer = model.ask_json(Purpose::Design, &mut conversation, &schema).await.ok()?;
    let ids = answer.get("operations")?.as_array()?;
    Some(offered.into_iter().filter(|operation| ids.iter().any(|id| *id == *operation.id)).collect())
}

/// What the spec says of each operation is all that its tests may expect.
pub(crate) fn document(catalogue: &Catalogue, operations: &[&Operation]) -> Document {
    let requirement = |operation: &&Operation| Requirement {
        id: operation.id.clone(),
        section: operation.request(),
        text: format!("{}\n{}", describe::with_limits(catalogue, operation), operation.description),
        place: operation.request(),
    };
    Document { requirements: operations.iter().map(requirement).collect(), is_spec: true, ..Document::default() }
}
