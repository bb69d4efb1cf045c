//! One run, and what its cases share.

use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;

use super::call::Sender;
use super::clients::Clients;
use super::context::Context;
use super::drift::Drift;
use super::execution::{Ending, Execution, is_read};
use super::failed_reads::FailedReads;
use super::journal::{Header, Journal, Next, Past};
use super::login::Logins;
use super::pace::Pace;
use super::round::RoundRunner;
use super::secrets;
use crate::case::{Case, NO_REASON, Step};
use crate::monitor::{Monitor, RunHandle};
use crate::outcome::{CaseOutcome, RunKind, RunOutcome, StepOutcome};
use crate::phrases::Lang;
use crate::project::Project;
use crate::secret::{Redacted, Redactor};
use crate::tools::logs::Marks;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct RunnerError(pub(super) String);

/// One run: its journal, client, log-ins and secrets. Clones share them.
#[derive(Clone)]
pub(crate) struct Runner {
    shared: Arc<Shared>,
    context: Context,
    /// Passing cases keep their headers and bodies too.
    detailed: bool,
    pace: Option<Arc<Pace>>,
    /// The names given with `--var`.
    given: Arc<[String]>,
}

struct Shared {
    header: Header,
    started: Instant,
    clients: Clients,
    journal: Journal,
    marks: Marks,
    logins: Logins,
    drift: Drift,
    failed_reads: FailedReads,
}

impl Runner {
    /// Begins a run with a new journal. `request` is whatever `resume` needs to make the same run again.
    pub(crate) fn begin(
        project: Arc<Project>,
        kind: RunKind,
        request: Value,
        lang: Lang,
        monitor: Monitor,
    ) -> Result<Self, RunnerError> {
        let header = Header::new(&project, kind, request, lang);
        Self::with_journal(project, header, monitor, |project, header, redactor| {
            Ok(Journal::create(project, header, redactor))
        })
    }

    /// A runner that journals nothing and leaves no folder: for `--dry-run`, `doctor` and `generate`.
    pub(crate) fn unrecorded(project: Arc<Project>, lang: Lang, monitor: Monitor) -> Result<Self, RunnerError> {
        let header = Header { run: String::new(), ..Header::new(&project, RunKind::Task, Value::Null, lang) };
        Self::with_journal(project, header, monitor, |_, _, _| Ok(Journal::default()))
    }

    /// Goes on with an interrupted run, in the same journal.
    pub(crate) fn resume(project: Arc<Project>, past: Past, monitor: Monitor) -> Result<Self, RunnerError> {
        Self::with_journal(project, past.header.clone(), monitor, |_, _, redactor| Journal::reopen(past, redactor))
    }

    fn with_journal(
        project: Arc<Project>,
        mut header: Header,
        monitor: Monitor,
        journal: impl FnOnce(&Project, &Header, &Redactor) -> Result<Journal, RunnerError>,
    ) -> Result<Self, RunnerError> {
        let clients = Clients::new(&project).map_err(|error| RunnerError(error.to_string()))?;
        let redactor = secrets::project_redactor(&project);
        let (lang, detailed) = (header.lang, header.kind != RunKind::Suite);
        // A suite's request is flags and paths, which must come back as they were.
        if header.kind != RunKind::Suite {
            header.request = redactor.known_value(&header.request);
        }
        let journal = journal(&project, &header, &redactor)?;
        // It names every case of a suite, and the journal has it now.
        header.request = Value::Null;
        let shared = Shared {
            journal,
            marks: Marks::take(&project),
            logins: Logins::new(&project),
            drift: Drift::default(),
            failed_reads: FailedReads::default(),
            started: Instant::now(),
            header,
            clients,
        };
        let context = Context::new(project, redactor, monitor, lang);
        Ok(Self { shared: Arc::new(shared), context, detailed, pace: None, given: Arc::default() })
    }

    /// The same run, for one turn of a conversation: it has its own interruption and language.
    pub(crate) fn for_turn(&self, monitor: Monitor, lang: Lang) -> Self {
        Self { context: Context::new(self.project().clone(), self.redactor().clone(), monitor, lang), ..self.clone() }
    }

    /// The same run, with a project that has gained the secrets of a task.
    pub(crate) fn with_project(&self, project: Arc<Project>) -> Self {
        secrets::learn_project(&project, self.redactor());
        let context = Context::new(project, self.redactor().clone(), self.monitor().clone(), self.lang());
        Self { context, ..self.clone() }
    }

    /// Keeps the headers and bodies of passing cases too, as a task always does.
    pub(crate) fn detailed(self, detailed: bool) -> Self {
        Self { detailed, ..self }
    }

    /// Starts at most this many requests a second, evenly spaced.
    pub(crate) fn limited_to(self, rate: Option<f64>) -> Self {
        Self { pace: rate.and_then(Pace::per_second).map(Arc::new), ..self }
    }

    /// These variables came from `--var`, and so beat a case's own.
    pub(crate) fn given(self, names: impl IntoIterator<Item = String>) -> Self {
        Self { given: names.into_iter().collect(), ..self }
    }

    pub(crate) fn project(&self) -> &Arc<Project> {
        self.context.project()
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        self.context.redactor()
    }

    pub(crate) fn journal(&self) -> &Journal {
        &self.shared.journal
    }

    pub(crate) fn monitor(&self) -> &Monitor {
        self.context.monitor()
    }

    /// Says what is being waited for, in one short line.
    pub(crate) fn progress(&self, line: String) {
        self.monitor().progress(&self.redactor().redact_line(&line));
    }

    pub(crate) fn handle(&self) -> RunHandle {
        let (redactor, monitor) = (self.redactor().clone(), self.monitor().clone());
        RunHandle { redactor, monitor, lang: self.lang(), notes: Arc::new(self.journal().clone()) }
    }

    pub(crate) fn marks(&self) -> &Marks {
        &self.shared.marks
    }

    pub(crate) fn lang(&self) -> Lang {
        self.context.lang()
    }

    /// Starts a case from its heading (name, task, identity, variables); its steps follow one by one.
    /// In a resumed run, the steps that the journal holds for this `position` are replayed and not sent again.
    pub(crate) fn start(&self, heading: &Case, position: usize) -> Execution {
        Execution::new(self, heading, position)
    }

    /// `start`, each `step`, `finish`. In a resumed run, a case that had finished is given as it was.
    pub(crate) async fn run(&self, case: &Case, position: usize) -> CaseOutcome {
        if let Some(outcome) = self.journal().take_finished(position) {
            return outcome;
        }
        if let Some(reason) = &case.skip {
            // What a case from requirements leaves untested is missing from the suite, even while it is skipped.
            let uncovered = if case.covers.is_empty() { Vec::new() } else { case.uncovered.clone() };
            let heading = CaseOutcome { uncovered, ..self.heading(case, position) };
            let reason = if reason == NO_REASON { self.lang().translate_error(reason) } else { reason.clone() };
            return self.skip(heading, reason);
        }
        loop {
            let mut execution = self.start(case, position);
            let has_effects = |step: &Step| step.cleanup.is_some() || !is_read(step, self.project());
            execution.recording = case.steps.iter().any(has_effects);
            for step in &case.steps {
                execution.take(step, None, false).await;
            }
            let ending =
                Ending { uncovered: case.uncovered.clone(), background: case.background.clone(), ..Ending::default() };
            let (outcome, next) = execution.conclude(ending).await;
            // A resumed run first ends a clean-up that was cut off, and then owes the case a fresh start.
            if next != Next::Restart || self.monitor().interrupt.is_triggered() {
                return outcome;
            }
        }
    }

    pub(super) fn heading(&self, case: &Case, position: usize) -> CaseOutcome {
        let heading = CaseOutcome {
            name: case.name.clone(),
            task: case.task.clone(),
            file: case.file.as_deref().map(crate::text::portable),
            line: case.line,
            position,
            tags: case.tags.clone(),
            ..CaseOutcome::default()
        };
        self.redactor().redact(heading).into_inner()
    }

    pub(super) fn skip(&self, heading: CaseOutcome, reason: String) -> CaseOutcome {
        let mut outcome = CaseOutcome { skipped: Some(reason), ..heading };
        outcome.decide(self.lang());
        outcome
    }

    /// Sends a failed step's request once more, if it is a read; for diagnosis. `None` when it is not safe.
    pub(crate) async fn again(&self, case: &CaseOutcome, step: usize) -> Option<StepOutcome> {
        self.failed_reads().take(case, step)?.send(self.rounds()).await
    }

    /// The outcome of the run around these cases: id, times, base URL, interruption, grouped drift warning.
    pub(crate) fn outcome(&self, cases: Vec<CaseOutcome>) -> RunOutcome {
        let drift = self.shared.drift.warning(self.lang(), self.redactor());
        let insecure = self.project().target.connection.insecure.then(|| self.context.say("insecure", &[]));
        RunOutcome {
            duration_ms: self.shared.started.elapsed().as_millis() as u64,
            interrupted: self.monitor().interrupt.is_triggered(),
            warnings: insecure
                .into_iter()
                .chain(self.project().warnings.iter().cloned())
                .chain(drift)
                .chain(Drift::overlaps(&self.project().catalogue, self.lang()))
                .collect(),
            lang: self.lang(),
            cases,
            ..self.shared.header.outcome()
        }
    }

    /// Journals the final outcome, with its diagnoses. The run is then finished, unless it was interrupted.
    pub(crate) fn end(&self, outcome: RunOutcome) -> Redacted<RunOutcome> {
        self.redactor().redact(self.journal().end(self.redactor().redact(outcome)))
    }

    pub(super) fn context(&self) -> &Context {
        &self.context
    }

    pub(super) fn rounds(&self) -> RoundRunner<'_> {
        let Shared { clients, logins, marks, drift, .. } = &*self.shared;
        let sender = Sender { context: &self.context, clients, logins, pace: self.pace.as_deref() };
        RoundRunner { context: &self.context, sender, marks, drift }
    }

    pub(super) fn failed_reads(&self) -> &FailedReads {
        &self.shared.failed_reads
    }

    pub(super) fn is_detailed(&self) -> bool {
        self.detailed
    }

    pub(super) fn given_names(&self) -> &[String] {
        &self.given
    }
}
