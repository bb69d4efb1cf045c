//! An open task, such as "test the orders API": a suite is designed for what it names, and then runs as saved cases do.

use std::path::PathBuf;

use super::generate::read_generated;
use super::requirements::JOBS;
use super::{Error, TaskOptions, Tester};
use crate::agent::library::Selection;
use crate::agent::{Agent, Models, Saving};
use crate::generate::open::{self, Gap};
use crate::generate::output::{self, FileNames, GeneratedFile};
use crate::generate::requirements::Unfit;
use crate::generate::spec::Suite;
use crate::generate::{SAY, without_writes};
use crate::project::Operation;
use crate::runner::Runner;
use crate::task::Reading;

/// Each operation costs the model about ten calls.
const MOST_FOR_A_MODEL: usize = 20;

/// What the model adds to the spec's cases.
#[derive(Default)]
struct Added {
    files: Vec<GeneratedFile>,
    notes: Vec<String>,
    gaps: Vec<Gap>,
}

impl Tester {
    /// The cases for an open task, written to its folder; `None` for any other task. Nothing is sent to the target.
    pub(super) async fn design_for(
        &self,
        reading: &Reading,
        models: &Models,
        options: &TaskOptions,
    ) -> Result<Option<Selection>, Error> {
        let Some(topics) = open::topics(&self.project, reading) else { return Ok(None) };
        let lang = self.workspace().lang_of(&reading.task);
        let runner = Runner::unrecorded(self.project.clone(), lang, self.monitor.clone()).map_err(Error::usage)?;
        let agent = Agent::new(runner.clone(), models.clone(), options.clone())?;
        let model = agent.model().filter(|_| !options.strict);
        let Some(open::Subject { operations, mut notes, mut gaps }) =
            open::subject(&self.project.catalogue, &topics, model, lang).await
        else {
            return Ok(None);
        };
        let mut saving = Saving::new(&runner, &reading.task);
        let task = saving.without_secrets(&reading.task);
        let folder = self.folder_for(&task, options)?;

        // To ask for a test of an operation that creates is to ask for what it creates, whether or not that can be deleted.
        let suite = Suite::design_for(&self.project, operations.iter().copied(), &folder, true, lang);
        gaps.extend(suite.gaps().map(|gap| Gap::new(gap.request, format!("{}; {}", gap.reason, gap.remedy))));
        let added = match model {
            None => Added { notes: vec![SAY.say(lang, "open_no_model", &[])], ..Added::default() },
            Some(_) => self.added_by_model(&runner, &agent, &operations).await?,
        };
        gaps.extend(added.gaps);

        // A gap is a case too, so that the task and a later run of its folder come to one verdict.
        let mut groups =
            [suite.files(&self.project), added.files, gaps.iter().map(|gap| gap.file(&mut saving)).collect()];
        let mut names = FileNames::default();
        groups.iter_mut().flatten().for_each(|file| file.name = names.take(&file.name));
        let written = output::write(&folder, &format!("task:{}", output::file_stem(&task)), &groups.concat())?;
        let [by_spec, by_model, untested] = groups.map(|files| read_generated(&folder, &files));
        let (by_spec, by_model, place) = (by_spec?, by_model?, folder.display());
        let counts =
            SAY.say(lang, "open_cases", &[("spec", &by_spec.len()), ("model", &by_model.len()), ("folder", &place)]);
        notes.insert(1, counts);
        notes.extend(added.notes.into_iter().chain(written.notes_on_kept(&folder, lang)));
        let mut cases: Vec<_> = by_spec.into_iter().chain(by_model).chain(untested?).collect();
        let uncovered = without_writes(&self.project, &mut cases, lang).into_iter().collect();
        Ok(Some(Selection { lang, cases, notes, uncovered, strict: options.strict, model: agent.usage() }))
    }

    /// Whoever has configured a model expects its cases, so the spec's alone earn no pass.
    async fn added_by_model(&self, runner: &Runner, agent: &Agent, operations: &[&Operation]) -> Result<Added, Error> {
        let lang = runner.lang();
        let only_gap =
            |why: String| Added { gaps: vec![Gap::new(&SAY.say(lang, "open_rules", &[]), why)], ..Added::default() };
        if operations.len() > MOST_FOR_A_MODEL {
            return Ok(only_gap(SAY.say(lang, "open_too_many", &[("most", &MOST_FOR_A_MODEL)])));
        }
        let document = open::document(&self.project.catalogue, operations);
        let mut trace = match self.trace_of(runner, agent, document, JOBS).await {
            Ok(trace) => trace,
            Err(error) if self.monitor.interrupt.is_triggered() => return Err(error),
            Err(error) => {
                let cause = error.to_string();
                let cause = cause.lines().next().unwrap_or_default().trim_end_matches('.');
                return Ok(only_gap(SAY.say(lang, "open_model_failed", &[("cause", &cause)])));
            }
        };
        let Unfit { reasons, unserved } = trace.take_unfit(&self.project);
        let gap = |request: &String| {
            Gap::new(&SAY.say(lang, "open_rules_of", &[("request", request)]), SAY.say(lang, "open_all_dropped", &[]))
        };
        Ok(Added {
            files: trace.files(&mut Saving::new(runner, "")),
            notes: reasons.iter().map(|what| SAY.say(lang, "open_left_out", &[("what", what)])).collect(),
            gaps: unserved.iter().map(gap).collect(),
        })
    }

    /// The cases need files even when nobody asked to keep them, so that the run can be resumed.
    fn folder_for(&self, task: &str, options: &TaskOptions) -> Result<PathBuf, Error> {
        let Some(path) = &options.save else {
            let own = self.project.root.join(".test-agent").join("designed").join(output::file_stem(task));
            return Ok(crate::case::near(&own));
        };
        if path.is_file() || path.extension().is_some_and(|end| end == "yaml" || end == "yml") {
            let lang = self.workspace().lang_of(task);
            return Err(Error::usage(SAY.say(lang, "open_needs_folder", &[("path", &path.display())])));
        }
        Ok(path.clone())
    }
}
