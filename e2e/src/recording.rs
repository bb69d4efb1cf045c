//! Replays what a real model once answered, from a file that `scripts/record-model` wrote.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::{Reply, ScriptedModel, model, repo_dir};

/// How many characters to show on each side of a difference.
const CONTEXT: usize = 120;
const PROBE_TOOL: &str = "echo";

/// A [`ScriptedModel`] that answers the requests of a recording, in any order, and anything else with a 400.
///
/// A request matches when its tool names and its messages equal the recorded ones. System messages are left out, so that
/// rewording a prompt does not void every recording. So are the tools that `doctor` offers beside the one it asks for.
pub struct Recording {
    path: PathBuf,
    exchanges: Arc<Vec<Exchange>>,
    model: ScriptedModel,
}

struct Exchange {
    question: Question,
    reply: Value,
}

type Script = Box<dyn Fn(&Value) -> Reply + Send + Sync>;

/// The list of tool names, and then each message.
type Question = Vec<Value>;

impl Recording {
    /// A relative path starts at the root of the repository: `Recording::serve("e2e/recordings/orders.jsonl")`.
    #[track_caller]
    pub fn serve(path: impl AsRef<Path>) -> Self {
        Self::on(path, ScriptedModel::start)
    }

    /// The same for a recording that leaves out the reviewer's qualification, which has a recording of its own.
    #[track_caller]
    pub fn serve_qualified(path: impl AsRef<Path>) -> Self {
        Self::on(path, ScriptedModel::qualified)
    }

    #[track_caller]
    fn on(path: impl AsRef<Path>, start: fn(Script) -> ScriptedModel) -> Self {
        let path = path.as_ref().to_owned();
        let text = std::fs::read_to_string(repo_dir().join(&path)).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let mut lines = serde_json::Deserializer::from_str(&text)
            .into_iter::<Value>()
            .map(|line| line.unwrap_or_else(|error| panic!("{path:?}: {error}")));
        assert!(lines.next().is_some_and(|header| header["format"] == 1), "{path:?} is not a recording of format 1");
        let read =
            |line: Value| Exchange { question: question(line["tools"].clone(), &line), reply: line["reply"].clone() };
        let exchanges: Arc<Vec<Exchange>> = Arc::new(lines.map(read).collect());
        let known = Arc::clone(&exchanges);
        let model = start(Box::new(move |request| {
            let asked = question_in(request);
            match known.iter().find(|exchange| exchange.question == asked) {
                Some(exchange) => Reply::json(200, exchange.reply.clone()),
                None => model::error(400, "the recording does not hold this request"),
            }
        }));
        Self { path, exchanges, model }
    }

    /// Call this before judging the run: a request that was not recorded explains whatever else went wrong.
    #[track_caller]
    pub fn assert_all_matched(&self) {
        let recorded = || self.exchanges.iter().map(|exchange| &exchange.question);
        let requests = self.model.task_requests();
        let missed: Vec<Question> =
            requests.iter().map(question_in).filter(|it| !recorded().any(|to| to == it)).collect();
        let Some(first) = missed.first() else { return };
        let nearest = recorded().map(|other| Difference::between(first, other)).max_by_key(|it| (it.part, it.offset));
        let path = self.path.display();
        panic!(
            "{} of {} requests are not in {path}.\n{}\nTo record again, start `scripts/record-model {path} UPSTREAM \
             --prune` and repeat the run with the LLM_BASE_URL that it prints.",
            missed.len(),
            requests.len(),
            nearest.map_or_else(|| "The recording is empty.".to_owned(), |difference| difference.describe()),
        );
    }
}

impl Deref for Recording {
    type Target = ScriptedModel;

    fn deref(&self) -> &ScriptedModel {
        &self.model
    }
}

fn question_in(request: &Value) -> Question {
    question(json!(model::tool_names(request)), request)
}

fn question(tools: Value, holder: &Value) -> Question {
    let is_probe = tools.as_array().and_then(|names| names.last()).is_some_and(|name| name == PROBE_TOOL);
    let tools = if is_probe { json!([PROBE_TOOL]) } else { tools };
    let messages = holder["messages"].as_array().into_iter().flatten().filter(|message| message["role"] != "system");
    [tools].into_iter().chain(messages.cloned()).collect()
}

/// Where two questions first part.
struct Difference {
    part: usize,
    offset: usize,
    asked: String,
    recorded: String,
}

impl Difference {
    fn between(asked: &Question, recorded: &Question) -> Self {
        let part = asked.iter().zip(recorded).take_while(|(a, b)| a == b).count();
        let text = |question: &Question| question.get(part).map_or_else(|| "(nothing)".to_owned(), Value::to_string);
        let (asked, recorded) = (text(asked), text(recorded));
        let offset = asked.chars().zip(recorded.chars()).take_while(|(a, b)| a == b).count();
        Self { part, offset, asked, recorded }
    }

    fn describe(&self) -> String {
        let excerpt =
            |text: &str| text.chars().skip(self.offset.saturating_sub(CONTEXT)).take(2 * CONTEXT).collect::<String>();
        let place = if self.part == 0 { "the tool names".to_owned() } else { format!("message {}", self.part) };
        format!(
            "The first differs from the nearest recorded request in {place}:\n  asked:    {}\n  recorded: {}",
            excerpt(&self.asked),
            excerpt(&self.recorded)
        )
    }
}
