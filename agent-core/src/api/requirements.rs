//! `generate --requirements`.

use std::path::Path;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::{Error, GenerateOptions, Generated, Printout, TaskOptions, Tester};
use crate::agent::{Agent, Attempt, Models, Saving};
use crate::exit::Exit;
use crate::generate::output::{self, GeneratedFile};
use crate::generate::requirements::{self, Document, SAY, Trace};
use crate::phrases::Lang;
use crate::plan::Earlier;
use crate::runner::Runner;
use crate::task::Reading;

pub(super) const JOBS: usize = 4;

impl Tester {
    /// Has the model design cases from a document of requirements, and writes them into `folder` with a page that
    /// traces each requirement. Nothing is sent to the target while designing, so no expected value can come from it.
    pub async fn generate_from_requirements(
        &self,
        file: &Path,
        folder: &Path,
        options: &GenerateOptions,
        planning: &TaskOptions,
    ) -> Result<Generated, Error> {
        let mut document = Document::read(file).map_err(Error::usage)?;
        let mut tester = self.clone();
        for item in &mut document.requirements {
            (item.section, item.text) = (tester.take_secrets(&item.section)?, tester.take_secrets(&item.text)?);
        }
        tester.generate_from(document, file, folder, options, planning).await
    }

    async fn generate_from(
        &self,
        document: Document,
        file: &Path,
        folder: &Path,
        options: &GenerateOptions,
        planning: &TaskOptions,
    ) -> Result<Generated, Error> {
        let in_chinese = document.requirements.iter().filter(|item| Lang::of(&item.text) == Lang::Zh).count();
        let lang = self.settings.lang.unwrap_or(if in_chinese * 2 > document.requirements.len() {
            Lang::Zh
        } else {
            Lang::En
        });
        let runner = Runner::unrecorded(self.project.clone(), lang, self.monitor.clone()).map_err(Error::usage)?;
        let agent = Agent::new(runner.clone(), Models::configured(&self.project, planning.planner)?, planning.clone())?;
        let jobs = options.jobs.unwrap_or(JOBS).max(1);

        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let page_name =
            format!("{}-trace.md", output::file_stem(&file.file_stem().unwrap_or_default().to_string_lossy()));
        let words = document.requirements.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join("\n");
        let mut saving = Saving::new(&runner, &words);
        let mut trace = self.trace_of(&runner, &agent, document, jobs).await?;
        let files = trace.files(&mut saving);
        if trace.cases() == 0 {
            return Err(Error::environment(format!(
                "no case could be designed, so nothing was written.\n{}",
                runner.redactor().known(&trace.text())
            )));
        }
        let written = output::write(folder, &format!("requirements:{name}"), &files)?;
        let page = |trace: &Trace| {
            let text = runner.redactor().redact(trace.markdown());
            output::write(folder, &format!("trace:{name}"), &[GeneratedFile { name: page_name.clone(), text }])
        };
        page(&trace)?;
        let report = if options.run { Some(self.run_generated(folder, &files).await?) } else { None };
        if let Some(report) = &report {
            trace.add_verdicts(&report.outcome);
            page(&trace)?;
        }
        let mut json = trace.json();
        if let Some(fields) = json.as_object_mut() {
            fields.extend([("files".to_owned(), json!(written)), ("model".to_owned(), json!(agent.usage()))]);
        }
        let see = SAY.say(lang, "see", &[("page", &folder.join(&page_name).display())]);
        let see = saving.advice().into_iter().chain([see]).collect::<Vec<_>>().join("\n");
        let text = format!("{}\n{}\n{see}", written.describe(folder, lang), trace.text());
        Ok(Generated { summary: Printout::new(runner.redactor(), text, json, Exit::Success), report })
    }

    /// Has the model write test points for the document, and plans each of them.
    pub(super) async fn trace_of(
        &self,
        runner: &Runner,
        agent: &Agent,
        document: Document,
        jobs: usize,
    ) -> Result<Trace, Error> {
        let needs_model = "cases from requirements need a model: set LLM_BASE_URL and LLM_MODEL (and LLM_API_KEY)";
        let model = agent.model().ok_or_else(|| Error::usage(needs_model))?;
        let design =
            requirements::design(runner, model, &document, jobs).await.map_err(|error| self.unfinished(error))?;
        let (lang, items, count) = (runner.lang(), &document, design.points.len());
        let plans = design.points.iter().enumerate().map(|(index, point)| async move {
            runner.progress(SAY.say(lang, "planning_point", &[("point", &(index + 1)), ("points", &count)]));
            let plan = |task| agent.plan(Reading::new(task, &self.project), Earlier::default());
            let mut attempt = plan(&point.task).await;
            let is_unfinished = attempt.outcome.stopped.is_some() || !attempt.case.uncovered.is_empty();
            if let Some(task) = requirements::without_added_clean_up(point, items).filter(|_| is_unfinished) {
                attempt = plan(task).await;
            }
            match &attempt.outcome.error {
                Some(error) => Err(self.unfinished(&error.message)),
                None if self.monitor.interrupt.is_triggered() => Err(self.unfinished("interrupted")),
                None => Ok(attempt),
            }
        });
        // Collected first, because the compiler cannot prove a stream over that closure `Send`.
        let plans: Vec<_> = plans.collect();
        let attempts: Vec<Attempt> = stream::iter(plans).buffered(jobs).try_collect().await?;
        Ok(Trace::new(&self.project, document, design, attempts, lang))
    }

    /// Writing a part of the suite would remove the rest of an earlier one.
    fn unfinished(&self, cause: impl std::fmt::Display) -> Error {
        let error = Error::environment(format!(
            "{cause}\nNothing was written. The plans that were finished are remembered for the next run."
        ));
        if self.monitor.interrupt.is_triggered() { error.interrupted() } else { error }
    }
}
