//! "Run the smoke cases of the billing module": code resolves which saved cases are meant, and says so.

use futures_util::future::BoxFuture;
use serde_json::json;

use super::SAY;
use super::models::Models;
use super::workspace::Workspace;
use crate::case::Case;
use crate::error::Error;
use crate::llm::{Conversation, Model, ModelConfig, Purpose, object_schema};
use crate::monitor::Monitor;
use crate::options::TaskOptions;
use crate::outcome::{ModelUsage, RunOutcome};
use crate::phrases::Lang;
use crate::project::{Project, glossary};
use crate::prompts::Prompts;
use crate::runner::Runner;
use crate::secret::Redacted;
use crate::task::{Clause, Meaning, Reading};
use crate::words::singular;

static PROMPTS: Prompts = Prompts::new(include_str!("../../data/prompts/library.toml"));

const CONJUNCTIONS: [&str; 8] = ["和", "与", "及", "或", "、", " and ", " or ", ","];

/// The project's saved cases, and the way to run some of them as a suite of its own.
pub(crate) trait SavedCases: Send + Sync {
    fn all(&self) -> Result<Vec<Case>, Error>;

    /// Designs and saves the cases of an open task; `None` for any other task.
    fn design<'a>(
        &'a self,
        reading: &'a Reading,
        models: &'a Models,
        options: &'a TaskOptions,
    ) -> BoxFuture<'a, Result<Option<Selection>, Error>>;

    fn run<'a>(
        &'a self,
        selection: Selection,
        diagnoser: Option<&'a ModelConfig>,
        monitor: Monitor,
    ) -> BoxFuture<'a, Result<Redacted<RunOutcome>, Error>>;
}

#[derive(Default)]
pub(crate) struct Selection {
    pub lang: Lang,
    pub cases: Vec<Case>,
    /// How the cases were chosen.
    pub notes: Vec<String>,
    /// What else the task asks for, or why nothing could be chosen.
    pub uncovered: Vec<String>,
    /// A service that is only lenient fails too.
    pub strict: bool,
    /// What designing the cases cost.
    pub model: ModelUsage,
}

/// `None` unless the task asks for saved cases, or is an open one for which cases are designed.
pub(crate) async fn select(
    workspace: &Workspace,
    task: &str,
    models: &Models,
    options: &TaskOptions,
) -> Result<Option<Selection>, Error> {
    let reading = Reading::new(task, &workspace.project);
    let (asking, others): (Vec<&Clause>, Vec<&Clause>) =
        reading.clauses.iter().partition(|clause| matches!(clause.meaning, Some(Meaning::SavedCases(_))));
    if asking.is_empty() {
        return workspace.saved_cases.design(&reading, models, options).await;
    }
    let lang = workspace.lang_of(task);
    let all = workspace.saved_cases.all()?;
    let mut tags: Vec<&str> = all.iter().flat_map(|case| &case.tags).map(String::as_str).collect();
    tags.sort_unstable();
    tags.dedup();
    let left_out = others.into_iter().filter(|clause| clause.meaning != Some(Meaning::Directive));
    let uncovered = left_out.map(|clause| SAY.say(lang, "beside_cases", &[("clause", &clause.text)])).collect();
    let mut selection = Selection { lang, uncovered, ..Selection::default() };
    selection
        .notes
        .extend(options.save.iter().map(|path| SAY.say(lang, "saved_already", &[("path", &path.display())])));

    let mut chosen = vec![false; all.len()];
    for clause in asking {
        let mut fits = vec![true; all.len()];
        for alternatives in groups(clause) {
            let mut fits_group = vec![false; all.len()];
            for word in alternatives {
                let mut names = spellings(&workspace.project, word);
                if !all.iter().any(|case| describes(&names, case, &workspace.project)) {
                    let tag = if options.strict { None } else { tag_by_model(workspace, models, word, &tags).await };
                    let tag = tag.ok_or_else(|| {
                        Error::usage(SAY.say(lang, "no_such_cases", &[("word", word), ("tags", &tags.join(", "))]))
                    })?;
                    selection.notes.push(SAY.say(lang, "tag_by_model", &[("word", word), ("tag", &tag)]));
                    names = vec![tag.to_lowercase()];
                }
                fits_group
                    .iter_mut()
                    .zip(&all)
                    .for_each(|(fits, case)| *fits |= describes(&names, case, &workspace.project));
            }
            fits.iter_mut().zip(fits_group).for_each(|(fits, group)| *fits &= group);
        }
        if !fits.contains(&true) {
            return Err(Error::usage(SAY.say(
                lang,
                "no_such_cases",
                &[("word", &clause.text), ("tags", &tags.join(", "))],
            )));
        }
        chosen.iter_mut().zip(fits).for_each(|(chosen, fits)| *chosen |= fits);
    }
    let total = all.len();
    selection.cases = all.into_iter().zip(chosen).filter_map(|(case, chosen)| chosen.then_some(case)).collect();
    let names: Vec<&str> = selection.cases.iter().map(|case| case.name.as_str()).collect();
    let shown = crate::text::shorten(&names.join("; "), 2000).into_owned();
    selection
        .notes
        .insert(0, SAY.say(lang, "selected", &[("count", &names.len()), ("total", &total), ("names", &shown)]));
    Ok(Some(selection))
}

pub(crate) async fn run(
    workspace: &Workspace,
    selection: Selection,
    models: &Models,
    options: &TaskOptions,
) -> Result<Redacted<RunOutcome>, Error> {
    let diagnoser = models.main().filter(|_| !options.no_explain);
    workspace.saved_cases.run(selection, diagnoser, workspace.monitor.clone()).await
}

/// A case must fit every group, and one word of a group will do: words joined by "and" widen the choice.
fn groups(clause: &Clause) -> Vec<Vec<&String>> {
    let Some(Meaning::SavedCases(words)) = &clause.meaning else { return Vec::new() };
    let mut groups: Vec<Vec<&String>> = Vec::new();
    let text = clause.text.to_lowercase();
    let mut rest = text.as_str();
    for word in words {
        let (between, after) = rest.split_once(&word.to_lowercase()).unwrap_or(("", rest));
        rest = after;
        match groups.last_mut().filter(|_| CONJUNCTIONS.iter().any(|conjunction| between.contains(conjunction))) {
            Some(group) => group.push(word),
            None => groups.push(vec![word]),
        }
    }
    groups
}

/// The word, and its other names in the project and in the other language.
fn spellings(project: &Project, word: &str) -> Vec<String> {
    let word = singular(&word.to_lowercase());
    let is_it = |name: &str| singular(&name.to_lowercase()) == word;
    let own = project
        .words
        .iter()
        .map(|(name, others)| std::iter::once(name).chain(others).map(String::as_str).collect::<Vec<_>>());
    let known = glossary::entries()
        .map(|(chinese, english)| std::iter::once(chinese).chain(english.iter().copied().take(1)).collect());
    let others = own.chain(known).filter(|names: &Vec<&str>| names.iter().any(|name| is_it(name))).flatten();
    others.map(str::to_lowercase).chain([word.clone()]).collect()
}

/// By tag, by a word of its name, or by a folder or file name.
fn describes(names: &[String], case: &Case, project: &Project) -> bool {
    let place = case.file.as_deref().map(|file| file.strip_prefix(&project.root).unwrap_or(file).with_extension(""));
    let text = format!("{} {}", case.name, place.unwrap_or_default().display()).to_lowercase();
    names.iter().any(|name| {
        let is_it = |word: &str| singular(word) == singular(name);
        case.tags.iter().any(|tag| is_it(&tag.to_lowercase()))
            || if name.is_ascii() {
                text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_it)
            } else {
                text.contains(name)
            }
    })
}

/// The model only translates a word into one of the tags; code still does the choosing.
async fn tag_by_model(workspace: &Workspace, models: &Models, word: &str, tags: &[&str]) -> Option<String> {
    let runner = Runner::unrecorded(workspace.project.clone(), Lang::En, workspace.monitor.clone()).ok()?;
    let model = Model::new(models.main().filter(|_| !tags.is_empty())?, runner.handle()).ok()?;
    let choices: Vec<&str> = tags.iter().copied().chain([""]).collect();
    let schema = object_schema(json!({"tag": {"type": "string", "enum": choices}}));
    let mut conversation = Conversation::new(&PROMPTS.text("system", &[]), Vec::new());
    conversation.user(&PROMPTS.text("question", &[("word", &word), ("tags", &json!(tags))]));
    let answer = model.ask_json(Purpose::Plan, &mut conversation, &schema).await.ok()?;
    answer.get("tag")?.as_str().filter(|tag| !tag.is_empty()).map(str::to_owned)
}
