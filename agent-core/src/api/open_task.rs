//! An open task, such as "test the orders API": a suite is designed for what it names, and then runs as saved cases do.

use std::path::PathBuf;

use super::generate::read_generated;
use super::requirements::JOBS;
use super::{Error, TaskOptions, Tester};
use crate::agent::library::Selection;
use crate::agent::{Agent, Models, Saving};
use crate::generate::output::{self, GeneratedFile};
use crate::generate::spec::Suite;
use crate::generate::{SAY, open, without_writes};
use crate::project::Operation;
use crate::runner::Runner;
use crate::task::Reading;

/// Each operation costs the model about ten calls.
const MOST_FOR_A_MODEL: usize = 20;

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
        let Some(open::Subject { operations, mut notes, mut uncovered }) =
            open::subject(&self.project.catalogue, &topics, model, lang).await
        else {
            return Ok(None);
        };
        let folder = self.folder_for(&reading.task, options)?;
        let left_out = |what: String| SAY.say(lang, "open_left_out", &[("what", &what)]);

        // To ask for a test of an operation that creates is to ask for what it creates, whether or not that can be deleted.
        let suite = Suite::design_for(&self.project, operations.iter().copied(), &folder, true, lang);
        uncovered.extend(suite.gaps().map(|gap| left_out(format!("{}: {}; {}", gap.request, gap.reason, gap.remedy))));
        let mut files = suite.files(&self.project);
        let from_spec = files.len();
        match model {
            None => notes.push(SAY.say(lang, "open_no_model", &[])),
            Some(_) if operations.len() > MOST_FOR_A_MODEL => {
                notes.push(SAY.say(lang, "open_too_many", &[("most", &MOST_FOR_A_MODEL)]));
            }
            Some(_) => match self.added_by_model(&runner, &agent, &operations).await {
                Ok((more, gaps)) => {
                    files.extend(more);
                    notes.extend(gaps.into_iter().map(left_out));
                }
                Err(error) if self.monitor.interrupt.is_triggered() => return Err(error),
                Err(error) => {
                    let cause = error.to_string();
                    notes.push(SAY.say(
                        lang,
                        "open_model_failed",
                        &[("cause", &cause.lines().next().unwrap_or_default())],
                    ));
                }
            },
        }
        let written = output::write(&folder, &format!("task:{}", output::file_stem(&reading.task)), &files)?;
        let mut cases = read_generated(&folder, &files)?;
        let (by_model, place) = (files.len() - from_spec, folder.display());
        let by_spec = cases.len().saturating_sub(by_model);
        notes.insert(1, SAY.say(lang, "open_cases", &[("spec", &by_spec), ("model", &by_model), ("folder", &place)]));
        notes.extend(written.kept.iter().map(|name| SAY.say(lang, "kept", &[("file", &folder.join(name).display())])));
        uncovered.extend(without_writes(&self.project, &mut cases, lang));
        Ok(Some(Selection { lang, cases, notes, uncovered, strict: options.strict, model: agent.usage() }))
    }

    /// The files of the cases that the model finished, and what it could not test.
    async fn added_by_model(
        &self,
        runner: &Runner,
        agent: &Agent,
        operations: &[&Operation],
    ) -> Result<(Vec<GeneratedFile>, Vec<String>), Error> {
        let document = open::document(&self.project.catalogue, operations);
        let mut trace = self.trace_of(runner, agent, document, JOBS).await?;
        let gaps = trace.take_unfit(&self.project);
        Ok((trace.files(&mut Saving::new(runner, "")), gaps))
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
