//! "Run the smoke cases of the billing module": code resolves which saved cases are meant, and says so.

use serde_json::json;

use super::SAY;
use super::models::Models;
use crate::api::{Error, Plan, Report, TaskOptions, Tester};
use crate::case::Case;
use crate::llm::{Conversation, Model, Purpose};
use crate::phrases::Lang;
use crate::project::{Project, glossary};
use crate::prompts::Prompts;
use crate::runner::Runner;
use crate::task::{Clause, Meaning, Reading};

static PROMPTS: Prompts = Prompts::new(include_str!("../../data/prompts/library.toml"));

const CONJUNCTIONS: [&str; 8] = ["和", "与", "及", "或", "、", " and ", " or ", ","];

pub(crate) struct Selection {
    lang: Lang,
    cases: Vec<Case>,
    /// How the cases were chosen.
    notes: Vec<String>,
    /// What else the task asks for, or why nothing could be chosen.
    uncovered: Vec<String>,
}

/// `None` when the task does not ask for saved cases.
pub(crate) async fn select(
    tester: &Tester,
    task: &str,
    models: &Models,
    options: &TaskOptions,
) -> Result<Option<Selection>, Error> {
    let reading = Reading::new(task, &tester.project);
    let (asking, others): (Vec<&Clause>, Vec<&Clause>) =
        reading.clauses.iter().partition(|clause| matches!(clause.meaning, Some(Meaning::SavedCases(_))));
    if asking.is_empty() {
        return Ok(None);
    }
    let lang = tester.lang_of(task);
    let all = tester.saved_cases()?;
    let mut tags: Vec<&str> = all.iter().flat_map(|case| &case.tags).map(String::as_str).collect();
    tags.sort_unstable();
    tags.dedup();
    let left_out = others.into_iter().filter(|clause| clause.meaning != Some(Meaning::Directive));
    let uncovered = left_out.map(|clause| SAY.say(lang, "beside_cases", &[("clause", &clause.text)])).collect();
    let mut selection = Selection { lang, cases: Vec::new(), notes: Vec::new(), uncovered };

    let mut chosen = vec![false; all.len()];
    for clause in asking {
        let mut fits = vec![true; all.len()];
        for alternatives in groups(clause) {
            let mut fits_group = vec![false; all.len()];
            for word in alternatives {
                let mut names = spellings(&tester.project, word);
                if !all.iter().any(|case| describes(&names, case, &tester.project)) {
                    let tag = if options.strict { None } else { tag_by_model(tester, models, word, &tags).await };
                    let tag = tag.ok_or_else(|| {
                        Error::usage(SAY.say(lang, "no_such_cases", &[("word", word), ("tags", &tags.join(", "))]))
                    })?;
                    selection.notes.push(SAY.say(lang, "tag_by_model", &[("word", word), ("tag", &tag)]));
                    names = vec![tag.to_lowercase()];
                }
                fits_group
                    .iter_mut()
                    .zip(&all)
                    .for_each(|(fits, case)| *fits |= describes(&names, case, &tester.project));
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
    tester: &Tester,
    selection: Selection,
    models: Models,
    options: &TaskOptions,
) -> Result<Report, Error> {
    let Selection { lang, cases, notes, uncovered } = selection;
    let diagnoser = models.main().filter(|_| !options.no_explain);
    tester.run_cases(cases, diagnoser, lang, notes, uncovered).await
}

impl Selection {
    pub(crate) fn plan(self) -> Plan {
        let documents: Vec<String> = self.cases.iter().map(Case::to_yaml).collect();
        Plan {
            case: documents.join("---\n"),
            complete: self.uncovered.is_empty(),
            uncovered: self.uncovered,
            notes: self.notes,
        }
    }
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
    let word = singular(&word.to_lowercase()).to_owned();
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

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}

/// The model only translates a word into one of the tags; code still does the choosing.
async fn tag_by_model(tester: &Tester, models: &Models, word: &str, tags: &[&str]) -> Option<String> {
    let runner = Runner::unrecorded(tester.project.clone(), Lang::En, tester.monitor.clone()).ok()?;
    let model = Model::new(models.main().filter(|_| !tags.is_empty())?, &runner).ok()?;
    let choices: Vec<&str> = tags.iter().copied().chain([""]).collect();
    let schema = json!({"type": "object", "properties": {"tag": {"type": "string", "enum": choices}}, "required": ["tag"], "additionalProperties": false});
    let mut conversation = Conversation::new(&PROMPTS.text("system", &[]), Vec::new());
    conversation.user(&PROMPTS.text("question", &[("word", &word), ("tags", &json!(tags))]));
    let answer = model.ask_json(Purpose::Plan, &mut conversation, &schema).await.ok()?;
    answer.get("tag")?.as_str().filter(|tag| !tag.is_empty()).map(str::to_owned)
}
