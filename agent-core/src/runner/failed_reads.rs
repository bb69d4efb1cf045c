//! Reads that failed, kept so that diagnosis can send one again.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use serde_json::{Map, Value};

use super::call::Purpose;
use super::record;
use super::round::{Prepared, RoundRunner};
use super::variables::CaseState;
use crate::case::Step;
use crate::outcome::{CaseOutcome, StepOutcome};
use crate::secret::Redact;

/// Diagnosis looks at one failure for each cause, so it never needs them all.
const MOST_KEPT: usize = 256;

/// By the case's position and name, and the step's index.
#[derive(Default)]
pub(super) struct FailedReads(Mutex<HashMap<(usize, String, usize), FailedRead>>);

pub(super) struct FailedRead {
    pub step: Step,
    pub state: CaseState,
    pub locals: Map<String, Value>,
}

impl FailedReads {
    pub(super) fn keep(&self, case: &CaseOutcome, step: usize, read: FailedRead) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() < MOST_KEPT {
            all.insert((case.position, case.name.clone(), step), read);
        }
    }

    pub(super) fn take(&self, case: &CaseOutcome, step: usize) -> Option<FailedRead> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&(case.position, case.name.clone(), step))
    }
}

impl FailedRead {
    /// One attempt, with no retries. `None` if the request cannot be built or may change something.
    pub(super) async fn send(self, rounds: RoundRunner<'_>) -> Option<StepOutcome> {
        let Self { step, mut state, locals } = self;
        let mut prepared = rounds.prepare(&step, &mut state, &locals, Purpose::Test).await.ok()?;
        if let Prepared::Call(call) = &mut prepared {
            call.draft.retries = 0;
            if !call.is_repeatable(rounds.context) {
                return None;
            }
        }
        let mut round = rounds.run(&step, Ok(prepared), &mut state, &locals, Purpose::Test).await;
        round.settle(rounds.context.redactor());
        record::redact(&mut round.outcome, rounds.context.redactor());
        round.outcome.hide_secrets(rounds.context.redactor());
        Some(round.outcome)
    }
}
