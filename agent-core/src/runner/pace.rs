//! `--rate`: spacing the requests of a run evenly.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub(super) struct Pace {
    gap: Duration,
    next: Mutex<Instant>,
}

impl Pace {
    pub(super) fn per_second(rate: f64) -> Option<Self> {
        Some(Self { gap: Duration::try_from_secs_f64(rate.recip()).ok()?, next: Mutex::new(Instant::now()) })
    }

    /// Waits for the next free moment; without a pace, not at all.
    pub(super) async fn wait(pace: Option<&Self>) {
        let Some(pace) = pace else { return };
        let turn = {
            let mut next = pace.next.lock().unwrap_or_else(PoisonError::into_inner);
            let turn = (*next).max(Instant::now());
            *next = turn.checked_add(pace.gap).unwrap_or(turn);
            turn
        };
        tokio::time::sleep_until(turn.into()).await;
    }
}
