//! One run, and what its cases share.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::call::Purpose;
use super::drift::Drift;
use super::execution::{Ending, Execution, is_read};
use super::journal::{Header, Journal, Next, Past};
use super::login::Logins;
use super::round::Prepared;
use super::variables::CaseState;
use super::{SAY, record, secrets};
use crate::case::{Case, Step};
use crate::monitor::Monitor;
use crate::outcome::{CaseOutcome, ErrorKind, RunKind, RunOutcome, StepError, StepOutcome};
use crate::phrases::Lang;
use crate::project::Project;
use crate::secret::Redactor;
use crate::tools::logs::Marks;
use crate::tools::net;

/// Failed reads kept for diagnosis, which looks at one failure for each cause.
const MOST_REPEATABLE: usize = 256;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct RunnerError(pub(super) String);

/// One run: its journal, client, log-ins and secrets. Clones share them.
#[derive(Clone)]
pub(crate) struct Runner {
    shared: Arc<Shared>,
    monitor: Monitor,
    lang: Lang,
    /// Passing cases keep their headers and bodies too.
    detailed: bool,
    pace: Option<Arc<Pace>>,
    /// The names given with `--var`.
    given: Arc<[String]>,
}

struct Shared {
    project: Arc<Project>,
    header: Header,
    started: Instant,
    client: reqwest::Client,
    redactor: Redactor,
    journal: Journal,
    marks: Marks,
    logins: Logins,
    drift: Drift,
    /// By the case's position and name, and the step's index.
    repeatable: Mutex<HashMap<(usize, String, usize), Repeatable>>,
}

struct Pace {
    gap: Duration,
    next: Mutex<Instant>,
}

#[derive(Clone)]
pub(super) struct Repeatable {
    pub step: Step,
    pub state: CaseState,
    pub locals: Map<String, Value>,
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
        let target = &project.target;
        let client =
            net::client(&target.base_url, &target.connection).map_err(|error| RunnerError(error.to_string()))?;
        let redactor = Redactor::default();
        secrets::learn_project(&project, &redactor);
        let (lang, detailed) = (header.lang, header.kind != RunKind::Suite);
        // A suite's request is flags and paths, which must come back as they were.
        if header.kind != RunKind::Suite {
            header.request = redactor.known_value(&header.request);
        }
        let shared = Shared {
            journal: journal(&project, &header, &redactor)?,
            marks: Marks::take(&project),
            logins: Logins::new(&project),
            drift: Drift::default(),
            repeatable: Mutex::default(),
            started: Instant::now(),
            project,
            header,
            client,
            redactor,
        };
        Ok(Self { shared: Arc::new(shared), monitor, lang, detailed, pace: None, given: Arc::default() })
    }

    /// The same run, for one turn of a conversation: it has its own interruption and language.
    pub(crate) fn for_turn(&self, monitor: Monitor, lang: Lang) -> Self {
        Self { monitor, lang, ..self.clone() }
    }

    /// Keeps the headers and bodies of passing cases too, as a task always does.
    pub(crate) fn detailed(self, detailed: bool) -> Self {
        Self { detailed, ..self }
    }

    /// Starts at most this many requests a second, evenly spaced.
    pub(crate) fn limited_to(self, rate: Option<f64>) -> Self {
        let gap = rate.and_then(|rate| Duration::try_from_secs_f64(rate.recip()).ok());
        Self { pace: gap.map(|gap| Arc::new(Pace { gap, next: Mutex::new(Instant::now()) })), ..self }
    }

    /// These variables came from `--var`, and so beat a case's own.
    pub(crate) fn given(self, names: impl IntoIterator<Item = String>) -> Self {
        Self { given: names.into_iter().collect(), ..self }
    }

    pub(crate) fn project(&self) -> &Arc<Project> {
        &self.shared.project
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.shared.redactor
    }

    pub(crate) fn journal(&self) -> &Journal {
        &self.shared.journal
    }

    pub(crate) fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    pub(crate) fn marks(&self) -> &Marks {
        &self.shared.marks
    }

    pub(crate) fn lang(&self) -> Lang {
        self.lang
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
            return self.skip(self.heading(case, position), reason.clone());
        }
        loop {
            let mut execution = self.start(case, position);
            let has_effects = |step: &Step| step.cleanup.is_some() || !is_read(step, self.project());
            execution.recording = case.steps.iter().any(has_effects);
            for step in &case.steps {
                execution.advance(step, None, false).await;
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
        let mut heading = CaseOutcome {
            name: case.name.clone(),
            task: case.task.clone(),
            file: case.file.as_ref().map(|file| file.to_string_lossy().into_owned()),
            line: case.line,
            position,
            tags: case.tags.clone(),
            ..CaseOutcome::default()
        };
        record::redact_heading(&mut heading, self.redactor());
        heading
    }

    pub(super) fn skip(&self, heading: CaseOutcome, reason: String) -> CaseOutcome {
        let mut outcome = CaseOutcome { skipped: Some(reason), ..heading };
        outcome.decide(self.lang());
        outcome
    }

    /// Sends a failed step's request once more, if it is a read; for diagnosis. `None` when it is not safe.
    pub(crate) async fn again(&self, case: &CaseOutcome, step: usize) -> Option<StepOutcome> {
        let key = (case.position, case.name.clone(), step);
        let offered = self.shared.repeatable.lock().unwrap_or_else(PoisonError::into_inner).remove(&key);
        let Repeatable { step, mut state, locals } = offered?;
        let mut prepared = self.prepare(&step, &mut state, &locals, Purpose::Test).await.ok()?;
        if let Prepared::Call(call) = &mut prepared {
            call.draft.retries = 0;
            if call.write {
                return None;
            }
        }
        let mut round = self.round(&step, Ok(prepared), &mut state, &locals, Purpose::Test).await;
        round.settle(self.redactor());
        record::redact(&mut round.outcome, self.redactor());
        Some(round.outcome)
    }

    pub(super) fn offer(&self, case: &CaseOutcome, step: usize, repeatable: Repeatable) {
        let mut all = self.shared.repeatable.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() < MOST_REPEATABLE {
            all.insert((case.position, case.name.clone(), step), repeatable);
        }
    }

    /// The outcome of the run around these cases: id, times, base URL, interruption, grouped drift warning.
    pub(crate) fn outcome(&self, cases: Vec<CaseOutcome>) -> RunOutcome {
        let drift = self.drift().warning(self.lang(), self.redactor());
        RunOutcome {
            duration_ms: self.shared.started.elapsed().as_millis() as u64,
            interrupted: self.monitor().interrupt.is_triggered(),
            warnings: self.project().warnings.iter().cloned().chain(drift).collect(),
            lang: self.lang,
            cases,
            ..self.shared.header.outcome()
        }
    }

    /// Journals the final outcome, with its diagnoses. The run is then finished, unless it was interrupted.
    pub(crate) fn end(&self, outcome: &mut RunOutcome) {
        self.journal().end(outcome);
    }

    pub(super) async fn pace(&self) {
        let Some(pace) = &self.pace else { return };
        let turn = {
            let mut next = pace.next.lock().unwrap_or_else(PoisonError::into_inner);
            let turn = (*next).max(Instant::now());
            *next = turn.checked_add(pace.gap).unwrap_or(turn);
            turn
        };
        tokio::time::sleep_until(turn.into()).await;
    }

    pub(super) fn is_detailed(&self) -> bool {
        self.detailed
    }

    pub(super) fn is_given(&self, variable: &str) -> bool {
        self.given.iter().any(|name| name == variable)
    }

    pub(super) fn client(&self) -> &reqwest::Client {
        &self.shared.client
    }

    pub(super) fn logins(&self) -> &Logins {
        &self.shared.logins
    }

    pub(super) fn drift(&self) -> &Drift {
        &self.shared.drift
    }

    pub(super) fn say(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        self.redactor().known(&SAY.say(self.lang(), key, values))
    }

    pub(super) fn fault(&self, kind: ErrorKind, key: &str, values: &[(&str, &dyn Display)]) -> StepError {
        StepError { kind, retryable: false, message: self.say(key, values) }
    }

    pub(super) fn progress(&self, key: &str, values: &[(&str, &dyn Display)]) {
        if self.monitor().sink.is_some() {
            self.monitor().progress(&self.say(key, values));
        }
    }
}
