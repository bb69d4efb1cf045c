//! Replaying saved cases.

use std::path::{Path, PathBuf};

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, Report, SuiteOptions, TaskOptions, Tester};
use crate::agent::Models;
use crate::agent::library::{self as asked, SavedCases};
use crate::case::{Case, Problem, near};
use crate::diagnosis;
use crate::generate::spec::set_aside_moot_cases;
use crate::llm::{Model, ModelConfig};
use crate::monitor::Monitor;
use crate::outcome::{ModelUsage, RunKind, RunOutcome, Shard, Verdict};
use crate::phrases::Lang;
use crate::runner::library::{self, Library};
use crate::runner::schedule::{self, Job, Selection};
use crate::runner::{Queued, Runner, project_redactor};
use crate::secret::Redacted;
use crate::task::Reading;

/// What the journal keeps to make the same run again. The selection is spelt out, since tags and history can change.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Plan {
    options: SuiteOptions,
    shard: Option<Shard>,
    /// Where the run was started; the files are named from there.
    folder: PathBuf,
    /// The files and folders that were named, for the flows among them.
    paths: Vec<PathBuf>,
    /// Each case's position, its file and a digest of its name.
    cases: Vec<(usize, PathBuf, String)>,
    warnings: Vec<String>,
    incomplete: Vec<String>,
    /// What the model had cost before the run began.
    model: ModelUsage,
}

impl SavedCases for Tester {
    fn all(&self) -> Result<Vec<Case>, Error> {
        let library = Library::load(&library::saved(&self.project));
        refuse(&library.problems)?;
        Ok(library.cases)
    }

    fn design<'a>(
        &'a self,
        reading: &'a Reading,
        models: &'a Models,
        options: &'a TaskOptions,
    ) -> BoxFuture<'a, Result<Option<asked::Selection>, Error>> {
        Box::pin(self.design_for(reading, models, options))
    }

    fn run<'a>(
        &'a self,
        asked::Selection { lang, cases, notes, uncovered, strict, model }: asked::Selection,
        diagnoser: Option<&'a ModelConfig>,
        monitor: Monitor,
    ) -> BoxFuture<'a, Result<Redacted<RunOutcome>, Error>> {
        Box::pin(async move {
            let tester = Self { monitor, ..self.for_suite(Vec::new()) };
            let mut queued = Vec::new();
            let queue = |case| library::queue(&tester.project, case, |case| queued.push(case)).err();
            refuse(&cases.into_iter().filter_map(queue).collect::<Vec<_>>())?;
            let cases = queued;
            refuse(&library::problems(cases.iter()))?;
            let options = SuiteOptions { diagnose: diagnoser.is_some(), strict, ..SuiteOptions::default() };
            // Both quote the task, and the journal keeps a suite's plan as it is.
            let redactor = project_redactor(&tester.project);
            let [warnings, incomplete] = [notes, uncovered].map(|lines| redactor.redact(lines).into_inner());
            let plan = Plan { options, warnings, incomplete, model, ..Plan::default() };
            Ok(tester.begin_suite(cases.into_iter().enumerate().collect(), plan, diagnoser, lang).await?.outcome)
        })
    }
}

impl Tester {
    /// Replays the cases in these files and folders, or with none the project's saved cases. If any file is bad,
    /// nothing is sent and the error lists every fault.
    pub async fn test(&self, paths: &[PathBuf], options: &SuiteOptions) -> Result<Report, Error> {
        self.for_suite(paths.to_vec()).test_paths(paths, options).await
    }

    /// The same tester, which also finds the flows among these files and folders.
    fn for_suite(&self, paths: Vec<PathBuf>) -> Self {
        Self { project: self.project.for_suite(paths).into(), ..self.clone() }
    }

    async fn test_paths(&self, paths: &[PathBuf], options: &SuiteOptions) -> Result<Report, Error> {
        let lang = self.settings.lang.unwrap_or_default();
        let paths = if paths.is_empty() { &library::saved(&self.project) } else { paths };
        let library = Library::load_in_parallel(paths, &self.project).await;
        let warnings = library.warning(lang).into_iter().collect();
        let cases = self.cases_of(library, paths)?;
        let Selection { jobs, shard } = schedule::select(cases, options, &self.project).map_err(Error::usage)?;
        refuse(&library::problems(jobs.iter().map(|(_, case)| case)))?;
        let model = self.diagnoser(options)?;
        self.begin_suite(
            jobs,
            Plan { options: options.clone(), shard, warnings, paths: paths.to_vec(), ..Plan::default() },
            model.as_ref(),
            lang,
        )
        .await
    }

    fn cases_of(&self, mut library: Library<Queued>, paths: &[PathBuf]) -> Result<Vec<Queued>, Error> {
        if !library.problems.is_empty() {
            library.problems.extend(library::problems(library.cases.iter()));
            refuse(&library.problems)?;
        }
        if library.cases.is_empty() {
            let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            let hint =
                library.warning(Lang::En).unwrap_or("cases are .yaml or .yml files, and a flow is no case".to_owned());
            return Err(Error::usage(format!("no case selected: there is none in {}; {hint}", places.join(", "))));
        }
        Ok(library.cases)
    }

    fn diagnoser(&self, options: &SuiteOptions) -> Result<Option<ModelConfig>, Error> {
        if !options.diagnose {
            return Ok(None);
        }
        let missing = "--diagnose needs a model; set LLM_BASE_URL and LLM_MODEL, or leave the flag out";
        ModelConfig::main(&self.project).map_err(Error::usage)?.ok_or_else(|| Error::usage(missing)).map(Some)
    }

    async fn begin_suite(
        &self,
        cases: Vec<(usize, Queued)>,
        mut plan: Plan,
        diagnoser: Option<&ModelConfig>,
        lang: Lang,
    ) -> Result<Report, Error> {
        plan.folder = std::env::current_dir().unwrap_or_default();
        plan.cases = cases.iter().map(|(at, case)| (*at, file_of(case), mark(case))).collect();
        let runner = self.begin(RunKind::Suite, serde_json::to_value(&plan).unwrap_or_default(), lang)?;
        plan.cases = Vec::new();
        carry_out(runner, cases, plan, diagnoser).await
    }

    /// Reads the cases of an interrupted suite again, and only then opens its journal, with `reopen`.
    pub(super) async fn resume_suite(
        &self,
        request: Value,
        reopen: impl FnOnce(&Self) -> Result<Runner, Error>,
    ) -> Result<Report, Error> {
        let plan: Plan = serde_json::from_value(request).map_err(|_| Error::usage("the journal names no cases"))?;
        let place = |file: &Path| near(&plan.folder.join(file));
        let files: Vec<_> = plan.cases.iter().map(|(_, file, _)| place(file)).collect();
        let tester = self.for_suite(plan.paths.iter().map(|path| place(path)).collect());
        let library = Library::load_in_parallel(&files, &tester.project).await;
        refuse(&library.problems)?;
        let mut unclaimed = std::collections::HashMap::<_, std::collections::VecDeque<_>>::new();
        for case in library.cases {
            unclaimed.entry((file_of(&case), mark(&case))).or_default().push_back(case);
        }
        let mut cases = Vec::with_capacity(plan.cases.len());
        for (position, file, name) in &plan.cases {
            let case = unclaimed.get_mut(&(place(file), name.clone())).and_then(|same| same.pop_front());
            let gone = || {
                format!(
                    "a case in {} was renamed or removed, or its data changed; put it back to resume",
                    place(file).display()
                )
            };
            cases.push((*position, case.ok_or_else(|| Error::usage(gone()))?));
        }
        refuse(&library::problems(cases.iter().map(|(_, case)| case)))?;
        let diagnoser = self.diagnoser(&plan.options).unwrap_or_default();
        carry_out(reopen(&tester)?, cases, plan, diagnoser.as_ref()).await
    }
}

fn carry_out(
    runner: Runner,
    cases: Vec<(usize, Queued)>,
    plan: Plan,
    diagnoser: Option<&ModelConfig>,
) -> BoxFuture<'_, Result<Report, Error>> {
    Box::pin(async move {
        let Plan { options, shard, warnings, incomplete, model: earlier, .. } = plan;
        let runner = runner.detailed(options.detailed).limited_to(options.rate);
        let model = diagnoser.map(|config| Model::new(config, runner.handle())).transpose().map_err(Error::usage)?;
        let (mut outcomes, mut packed) = runner.run_all(cases, &options).await;
        outcomes.iter_mut().filter(|_| options.strict).for_each(|case| case.tolerate_nothing(runner.lang()));
        set_aside_moot_cases(&mut outcomes, &mut packed, runner.lang());
        // To tell whose a log entry is, diagnosis needs the passing cases too.
        let is_failure = |verdict| matches!(verdict, Verdict::Fail | Verdict::Error);
        if !runner.project().logs.is_empty() && outcomes.iter().any(|case| is_failure(case.verdict)) {
            packed.unpack_into(&mut outcomes);
        }
        diagnosis::diagnose(&runner, model.as_ref(), &mut outcomes).await;
        let mut outcome = runner.suite_outcome(outcomes, packed, shard, &options);
        outcome.warnings.extend(warnings.into_iter().chain(model.as_ref().and_then(Model::warning)));
        outcome.incomplete.extend(incomplete);
        outcome.model = model.as_ref().map(Model::usage).unwrap_or_default();
        outcome.model.add(earlier);
        Ok(Report { outcome: runner.end(outcome) })
    })
}

fn file_of(case: &Queued) -> PathBuf {
    case.file().map(Path::to_owned).unwrap_or_default()
}

fn mark(case: &Queued) -> String {
    schedule::digest(std::iter::once(case))
}

pub(super) fn refuse(problems: &[Problem]) -> Result<(), Error> {
    let lines: Vec<_> = problems.iter().map(Problem::to_string).collect();
    match lines.as_slice() {
        [] => Ok(()),
        [only] => Err(Error::usage(only)),
        _ => Err(Error::usage(format!("{} problems, so nothing was sent:\n{}", lines.len(), lines.join("\n")))),
    }
}
