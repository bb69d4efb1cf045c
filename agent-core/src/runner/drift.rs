//! Responses that differ from the spec where no check asked: one warning for the whole run.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::SAY;
use crate::phrases::Lang;
use crate::project::{Catalogue, Operation};
use crate::secret::Redactor;
use crate::text::shorten;

/// Responses validated for each operation and status. Drift is a property of the code, and shows early.
const SAMPLES: usize = 5;
const OPERATIONS_SHOWN: usize = 5;
const DETAIL_LIMIT: usize = 160;

#[derive(Default)]
pub(super) struct Drift(Mutex<BTreeMap<(String, u16), Seen>>);

#[derive(Default)]
struct Seen {
    samples: usize,
    violations: Vec<String>,
}

impl Drift {
    pub(super) fn watch(
        &self,
        catalogue: &Catalogue,
        operation: &Operation,
        status: u16,
        media_type: Option<&str>,
        body: &Value,
    ) {
        if operation.responses.is_empty() {
            return;
        }
        let key = (operation.request(), status);
        {
            let mut all = self.lock();
            let seen = all.entry(key.clone()).or_default();
            if seen.samples == SAMPLES || !seen.violations.is_empty() {
                return;
            }
            seen.samples += 1;
        }
        let violations = catalogue.violations(operation, status, media_type, body);
        if let Some(violations) = violations.ok().filter(|all| !all.is_empty()) {
            self.lock().entry(key).or_default().violations = violations;
        }
    }

    pub(super) fn warning(&self, lang: Lang, redactor: &Redactor) -> Option<String> {
        let and_more = |first: String, more: usize| match more {
            0 => first,
            _ => SAY.say(lang, "and_more", &[("first", &first), ("n", &more)]),
        };
        let describe = |((operation, _), seen): (&(String, u16), &Seen)| {
            let (first, others) = seen.violations.split_first()?;
            let first = shorten(&lang.translate_error(&redactor.text(first)), DETAIL_LIMIT).into_owned();
            Some(format!("{operation} ({})", and_more(first, others.len())))
        };
        let mut drifting: Vec<String> = self.lock().iter().filter_map(describe).collect();
        let more = drifting.drain(OPERATIONS_SHOWN.min(drifting.len())..).count();
        (!drifting.is_empty()).then(|| SAY.say(lang, "drift", &[("list", &and_more(drifting.join("; "), more))]))
    }

    /// One warning for all the `oneOf`s whose alternatives overlap.
    pub(super) fn overlaps(catalogue: &Catalogue, lang: Lang) -> Option<String> {
        let all = catalogue.take_overlaps();
        let shown = all.iter().take(OPERATIONS_SHOWN).map(String::as_str).collect::<Vec<_>>().join(", ");
        let list = match all.len().saturating_sub(OPERATIONS_SHOWN) {
            0 => shown,
            more => SAY.say(lang, "and_more", &[("first", &shown), ("n", &more)]),
        };
        (!all.is_empty()).then(|| SAY.say(lang, "overlap", &[("list", &list)]))
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<(String, u16), Seen>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
