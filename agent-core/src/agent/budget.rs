//! What one task may spend.

use std::time::Duration;

use tokio::time::Instant;

use super::stop::Stop;
use crate::llm::{Model, ModelError};
use crate::options::TaskOptions;

const BASE_ROUNDS: usize = 8;
/// A task of up to this many clauses is short.
const SHORT_TASK: usize = 5;
const TOOL_CALLS_A_ROUND: usize = 16;
/// How often a plan goes back to one planner with the reviewer's findings.
const REJECTIONS: usize = 2;
/// How often a step that the service turned down may be sent differently.
const REPAIRS: usize = 3;
const TOKENS: u64 = 300_000;
const TIME: Duration = Duration::from_secs(20 * 60);

#[derive(Debug, Clone)]
pub(super) struct Budget {
    rounds: usize,
    rounds_spent: usize,
    rejections: usize,
    repairs: usize,
    tool_calls: usize,
    tokens: u64,
    deadline: Option<Instant>,
}

impl Budget {
    pub(super) fn new(options: &TaskOptions, clauses: usize) -> Self {
        let rounds = BASE_ROUNDS + 2 * clauses.saturating_sub(SHORT_TASK);
        let most_rounds = rounds.max(options.max_rounds.unwrap_or_default());
        Self {
            rounds: options.max_rounds.unwrap_or(rounds),
            rounds_spent: 0,
            rejections: 0,
            repairs: 0,
            tool_calls: options.max_tool_calls.unwrap_or(most_rounds.saturating_mul(TOOL_CALLS_A_ROUND)),
            tokens: options.max_tokens.unwrap_or(TOKENS),
            deadline: Instant::now().checked_add(options.deadline.unwrap_or(TIME)),
        }
    }

    /// Another planner or model takes over, with rounds of its own.
    pub(super) fn renew(&mut self) {
        (self.rounds_spent, self.rejections) = (0, 0);
    }

    /// Whether the planner may try again.
    pub(super) fn spend_rejection(&mut self) -> bool {
        self.rejections += 1;
        self.rejections <= REJECTIONS
    }

    pub(super) fn spend_repair(&mut self) -> bool {
        self.repairs += 1;
        self.repairs <= REPAIRS
    }

    pub(super) fn spend_round(&mut self) -> Result<(), Stop> {
        self.rounds_spent += 1;
        if self.rounds_spent > self.rounds { Err(Stop::Budget("--max-rounds")) } else { Ok(()) }
    }

    pub(super) fn spend_tool_call(&mut self) -> Result<(), Stop> {
        self.tool_calls = self.tool_calls.checked_sub(1).ok_or(Stop::Budget("--max-tool-calls"))?;
        Ok(())
    }

    pub(super) fn has_time(&self) -> Result<(), Stop> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stop::Budget("--deadline"))
        } else {
            Ok(())
        }
    }

    pub(super) async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, Stop> {
        match self.deadline {
            Some(deadline) => tokio::time::timeout_at(deadline, work).await.map_err(|_| Stop::Budget("--deadline")),
            None => Ok(work.await),
        }
    }

    /// Waits for a call of `model`, if tokens are left and for as long as time is.
    pub(super) async fn afford<T>(
        &mut self,
        model: &Model,
        call: impl Future<Output = Result<T, ModelError>>,
    ) -> Result<T, Stop> {
        if self.tokens == 0 {
            return Err(Stop::Budget("--max-tokens"));
        }
        self.has_time()?;
        let before = model.tokens_spent();
        let answer = self.in_time(call).await?;
        self.tokens = self.tokens.saturating_sub(model.tokens_spent().saturating_sub(before));
        Ok(answer?)
    }
}
