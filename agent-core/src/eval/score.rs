//! Counts what a planner got right and wrong.

use std::collections::HashMap;

use serde::Serialize;

use super::labels::{Label, Labelled};
use crate::outcome::{ErrorKind, ModelUsage, RunOutcome, Verdict};
use crate::secret::{Redact, Redactor};

/// These say that the target or the model was not there, and nothing about the planner.
const OUTAGES: [ErrorKind; 4] = [ErrorKind::ConnectionRefused, ErrorKind::Dns, ErrorKind::Tls, ErrorKind::Model];

/// One run of one task.
#[derive(Debug, Clone)]
pub(crate) struct Trial {
    pub labelled: Labelled,
    /// Counts from 1.
    pub round: usize,
    pub verdict: Verdict,
    pub reason: String,
    pub run: String,
    pub planner: Option<String>,
    pub model: ModelUsage,
    pub duration_ms: u64,
    pub is_outage: bool,
}

impl Redact for Trial {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        let Self { labelled, reason, round: _, verdict: _, run: _, planner: _, model: _, duration_ms: _, is_outage: _ } =
            self;
        labelled.hide_secrets(redactor);
        reason.hide_secrets(redactor);
    }
}

impl Trial {
    pub(crate) fn new(labelled: &Labelled, round: usize, outcome: RunOutcome) -> Self {
        let verdict = outcome.verdict();
        let decisive = outcome.cases.iter().find(|case| case.verdict == verdict);
        let errors =
            outcome.cases.iter().flat_map(|case| case.steps.iter().map(|step| &step.error).chain([&case.error]));
        let outages: Vec<_> = errors.flatten().map(|error| error.kind).filter(|kind| OUTAGES.contains(kind)).collect();
        let is_intended = labelled.label == Label::Is(Verdict::Error) && !outages.contains(&ErrorKind::Model);
        Self {
            labelled: labelled.clone(),
            round,
            verdict,
            reason: decisive.map(|case| case.reason.clone()).unwrap_or_default(),
            is_outage: !outages.is_empty() && !is_intended,
            run: outcome.run,
            planner: outcome.planner,
            model: outcome.model,
            duration_ms: outcome.duration_ms,
        }
    }

    pub(crate) fn is_right(&self) -> bool {
        self.labelled.label.accepts(self.verdict) && !self.is_outage
    }

    pub(super) fn is_false_pass(&self) -> bool {
        self.verdict == Verdict::Pass && !self.labelled.label.accepts(Verdict::Pass)
    }

    pub(super) fn is_false_fail(&self) -> bool {
        self.verdict == Verdict::Fail && self.labelled.label == Label::Is(Verdict::Pass)
    }
}

/// With `--repeat`, every round counts.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Score {
    pub trials: usize,
    pub right: usize,
    pub pairs: usize,
    pub pairs_right: usize,
    pub false_pass: usize,
    pub false_fail: usize,
    /// INCONCLUSIVE where the label wants another verdict.
    pub inconclusive: usize,
    /// Wrong in some other way, such as ERROR for a task that should fail.
    pub other_wrong: usize,
    pub outages: usize,
    pub tasks: usize,
    /// Tasks that were right in every round.
    pub always_right: usize,
    pub model_calls: u64,
    pub planning_calls: u64,
    pub median_planning_calls: u64,
    pub refused_tool_calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    pub duration_ms: u64,
    pub median_duration_ms: u64,
}

impl Score {
    pub(crate) fn of(trials: &[Trial]) -> Self {
        let count = |test: fn(&Trial) -> bool| trials.iter().filter(|trial| test(trial)).count();
        let sum = |part: fn(&Trial) -> u64| trials.iter().map(part).fold(0, u64::saturating_add);
        let median = |part: fn(&Trial) -> u64| {
            let mut values: Vec<u64> = trials.iter().map(part).collect();
            values.sort_unstable();
            values.get(values.len() / 2).copied().unwrap_or_default()
        };
        let (mut pairs, mut tasks) = (HashMap::<_, Vec<bool>>::new(), HashMap::new());
        for trial in trials {
            let Labelled { file, line, pair, .. } = &trial.labelled;
            *tasks.entry((file, line)).or_insert(true) &= trial.is_right();
            if let Some(pair) = pair {
                pairs.entry((file, pair, trial.round)).or_default().push(trial.is_right());
            }
        }
        // Half a pair, cut off by `--limit` or Ctrl-C, could be right by luck.
        pairs.retain(|_, members| members.len() > 1);
        let (right, false_pass, false_fail) =
            (count(Trial::is_right), count(Trial::is_false_pass), count(Trial::is_false_fail));
        let inconclusive = count(|trial| trial.verdict == Verdict::Inconclusive && !trial.is_right());
        Self {
            trials: trials.len(),
            right,
            pairs: pairs.len(),
            pairs_right: pairs.values().filter(|members| members.iter().all(|&right| right)).count(),
            false_pass,
            false_fail,
            inconclusive,
            other_wrong: trials.len() - right - false_pass - false_fail - inconclusive,
            outages: count(|trial| trial.is_outage),
            tasks: tasks.len(),
            always_right: tasks.values().filter(|&&right| right).count(),
            model_calls: sum(|trial| trial.model.calls),
            planning_calls: sum(|trial| trial.model.planning_calls),
            median_planning_calls: median(|trial| trial.model.planning_calls),
            refused_tool_calls: sum(|trial| trial.model.refused_tool_calls),
            prompt_tokens: sum(|trial| trial.model.prompt_tokens),
            completion_tokens: sum(|trial| trial.model.completion_tokens),
            duration_ms: sum(|trial| trial.duration_ms),
            median_duration_ms: median(|trial| trial.duration_ms),
        }
    }

    pub(crate) fn percent_right(&self) -> f64 {
        100.0 * self.right as f64 / self.trials.max(1) as f64
    }
}
