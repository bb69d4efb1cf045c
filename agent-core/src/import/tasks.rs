//! The prose of a table is planned as tasks: by the reader, or by planner and reviewer. Nothing is sent to the target.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::by_model::checks_for;
use super::cases::Imported;
use super::secrets::Secrets;
use super::source::{Omission, Source};
use super::{SAY, Suite};
use crate::agent::{Agent, Attempt};
use crate::case::{Body, Case, Step};
use crate::generate::output::file_stem;
use crate::outcome::Basis;
use crate::phrases::Lang;
use crate::plan::Earlier;
use crate::project::{Project, typed_variables};
use crate::runner::Runner;
use crate::task::Reading;
use crate::template::{self, Piece};
use crate::text::{one_line, shorten};

const JOBS: usize = 4;
/// Stands for each variable while a row's request is shown to a planner. No check may depend on it.
const STAND_IN: &str = "90817263";

/// A row that has steps and expected results in prose.
#[derive(Default)]
pub(crate) struct Task {
    pub place: String,
    pub name: String,
    pub folder: Option<String>,
    pub text: String,
    pub skip: Option<String>,
    pub omissions: Vec<Omission>,
    /// Its plan, and the variables for its secrets.
    pub case: Case,
    /// Why planning stopped short, if it says.
    pub stopped: Option<String>,
}

impl Suite<'_> {
    pub(crate) fn has_prose(&self) -> bool {
        self.sources.iter().any(|source| source.is_prose)
    }

    /// The project as it will be after this import, with a variable for each secret that a task spells out.
    pub(crate) fn project_for_tasks(&mut self) -> Arc<Project> {
        let mut project = Arc::new(self.project_to_be());
        for task in self.sources.iter_mut().flat_map(|source| &mut source.tasks) {
            task.text =
                Project::take_secrets(&mut project, &task.text).unwrap_or_else(|_| self.secrets.masked(&task.text));
            for variable in typed_variables(&task.text) {
                let Some(secret) = project.environment.get(&variable.to_uppercase()) else { continue };
                let name = self.secrets.keep(variable.trim_start_matches("typed_"), secret);
                task.case.vars.insert(variable, format!("${{env.{name}}}").into());
            }
        }
        project
    }

    /// Once the model has failed, `reader` plans the rest, so an import is never worse with one than without.
    pub(crate) async fn plan_prose(&mut self, agent: &Agent, reader: &Agent, runner: &Runner) {
        let (lang, has_failed) = (self.lang, AtomicBool::new(false));
        for source in self.sources.iter_mut().filter(|source| source.is_prose) {
            let mut texts: Vec<(String, String)> = Vec::new();
            for call in &source.calls {
                let words = call.uncovered.iter().filter_map(|gap| gap.task.as_ref());
                let text = |words| format!("{}\n{}", written(&call.step), self.secrets.masked(words));
                texts.extend(words.map(|words| (call.place.clone(), text(words))));
            }
            texts.extend(source.tasks.iter().map(|task| (task.place.clone(), task.text.clone())));
            let has_failed = &has_failed;
            let plans = texts.into_iter().map(|(place, text)| async move {
                let agent = if has_failed.load(Ordering::Relaxed) { reader } else { agent };
                if agent.model().is_some() {
                    runner.progress(SAY.say(lang, "planning_row", &[("place", &place)]));
                }
                let attempt = agent.plan(Reading::new(&text, runner.project()), Earlier::default()).await;
                has_failed.fetch_or(attempt.outcome.error.is_some(), Ordering::Relaxed);
                attempt
            });
            let attempts: Vec<Attempt> = stream::iter(plans).buffered(JOBS).collect().await;
            if let Some(error) = attempts.iter().find_map(|attempt| attempt.outcome.error.as_ref()) {
                source.notes.insert(SAY.say(lang, "model_failed", &[("cause", &error.message)]));
            }
            self.by_model += adopt(source, attempts);
        }
    }
}

/// Takes the plans, which are in the order of the rows. Gives how many of the whole ones a model wrote.
fn adopt(source: &mut Source, attempts: Vec<Attempt>) -> usize {
    let (mut attempts, mut by_model) = (attempts.into_iter(), 0);
    for call in &mut source.calls {
        for mut gap in std::mem::take(&mut call.uncovered) {
            let plan = gap.task.take().and_then(|_| attempts.next()).map(|attempt| attempt.case);
            let checks = plan.and_then(|plan| checks_for(&stand_in_step(&call.step), plan));
            match checks.filter(|checks| checks.iter().all(|own| !own.check.to_string().contains(STAND_IN))) {
                Some(mut checks) => {
                    source.translated += 1;
                    by_model += usize::from(checks.iter().any(|own| own.basis == Basis::Model));
                    checks.retain(|own| call.step.checks.iter().all(|had| had.check != own.check));
                    call.step.checks.extend(checks);
                }
                None => call.uncovered.push(gap),
            }
        }
    }
    for (task, Attempt { mut case, outcome, .. }) in source.tasks.iter_mut().zip(attempts) {
        let checks = || case.steps.iter().flat_map(|step| &step.checks);
        let (has_checks, is_by_model) = (checks().next().is_some(), checks().any(|own| own.basis == Basis::Model));
        if case.uncovered.is_empty() && !has_checks {
            case.uncovered.push(one_line(&task.text));
        }
        source.translated += usize::from(case.uncovered.is_empty());
        by_model += usize::from(case.uncovered.is_empty() && is_by_model);
        case.vars.extend(std::mem::take(&mut task.case.vars));
        (task.case, task.stopped) = (case, outcome.stopped);
    }
    by_model
}

/// Takes the source's tasks, and adds to its `left` what their plans do not cover.
pub(super) fn cases(source: &mut Source, secrets: &Secrets, lang: Lang) -> Vec<Imported> {
    let tasks = std::mem::take(&mut source.tasks).into_iter();
    let imported = tasks.map(|Task { place, name, folder, text, skip, omissions, mut case, stopped }| {
        if !case.uncovered.is_empty() {
            let reason = stopped.unwrap_or_else(|| SAY.say(lang, "prose_left", &[]));
            source.notes.insert(SAY.say(lang, "run_task", &[]));
            source.leave(&place, format!("{reason}: {}", shorten(&case.uncovered.join("; "), 100)));
        }
        omissions.into_iter().for_each(|omission| omission.add_to(&mut case));
        case.serial = case.steps.iter().filter_map(Step::request).any(|request| !request.method.is_safe());
        case.tags =
            folder.iter().filter(|name| name.contains(char::is_alphanumeric)).map(|name| file_stem(name)).collect();
        Imported {
            case: Case { name: secrets.masked(&name), task: Some(text), skip, ..case },
            folder,
            rows: Vec::new(),
        }
    });
    imported.collect()
}

fn with_stand_ins(text: &str) -> String {
    let pieces = template::pieces(text).unwrap_or_default().into_iter();
    pieces.map(|piece| if let Piece::Text(text) = piece { text } else { STAND_IN }).collect()
}

fn stand_in_step(step: &Step) -> Step {
    let mut step = step.clone();
    if let crate::case::Action::Request(request) = &mut step.action {
        request.target = with_stand_ins(&request.target);
    }
    step
}

/// The request as a task would write it out.
fn written(step: &Step) -> String {
    let Some(request) = step.request() else { return String::new() };
    let text = |value: &Value| with_stand_ins(&template::as_text(value.clone()));
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.extend_pairs(request.query.iter().map(|(name, value)| (name, text(value))));
    let query = Some(query.finish()).filter(|query| !query.is_empty()).map(|query| format!("?{query}"));
    let body = if let Some(Body::Json(body)) = &request.body { Some(format!(" {}", text(body))) } else { None };
    format!(
        "{} {}{}{}",
        request.method,
        with_stand_ins(request.path()),
        query.unwrap_or_default(),
        body.unwrap_or_default()
    )
}
