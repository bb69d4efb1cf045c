//! The plain passes of a very large suite, kept as JSON in a quarter of the memory.
//!
//! The terminal only counts such cases, so most runs never unpack them. Whatever lists every case goes through
//! [`RunOutcome::whole`] or [`RunOutcome::each_case`].

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::{CaseOutcome, RunOutcome, StepOutcome, Tally, Verdict, sparse};

/// So many plain passes stay as they are. A run with packed cases therefore has the same verdict without them.
const LEFT_UNPACKED: usize = 10_000;

#[derive(Debug, Clone, Default)]
pub(crate) struct Packed {
    /// By position.
    cases: BTreeMap<usize, Arc<[u8]>>,
    tally: Tally,
    left_unpacked: usize,
    whole: OnceLock<Box<RunOutcome>>,
}

impl Packed {
    /// Takes the case, or gives it back if it is to stay as it is.
    pub(crate) fn offer(&mut self, case: CaseOutcome) -> Option<CaseOutcome> {
        if !is_plain_pass(&case) {
            return Some(case);
        }
        if self.left_unpacked < LEFT_UNPACKED {
            self.left_unpacked += 1;
            return Some(case);
        }
        let mut json = Vec::with_capacity(1024);
        if sparse::case(&case, &mut serde_json::Serializer::new(&mut json)).is_err() {
            return Some(case);
        }
        self.tally.add(&case);
        self.cases.insert(case.position, json.into());
        None
    }

    pub(crate) fn len(&self) -> usize {
        self.cases.len()
    }

    pub(super) fn tally(&self) -> Tally {
        self.tally
    }

    /// In the order of the run. A case that could not be read back would be inconclusive.
    pub(crate) fn cases(&self) -> impl Iterator<Item = CaseOutcome> {
        self.cases.iter().map(|(position, json)| {
            serde_json::from_slice(json).unwrap_or_else(|_| CaseOutcome { position: *position, ..Default::default() })
        })
    }

    /// Moves the packed cases back among the others.
    pub(crate) fn unpack_into(&mut self, cases: &mut Vec<CaseOutcome>) {
        if !self.cases.is_empty() {
            cases.extend(std::mem::take(self).cases());
            cases.sort_unstable_by_key(|case| case.position);
        }
    }
}

/// Neither the terminal's summary nor `show` has anything to say about it.
fn is_plain_pass(case: &CaseOutcome) -> bool {
    case.verdict == Verdict::Pass
        && !case.flaky
        && case.warnings.is_empty()
        && case.tolerated().next().is_none()
        && case.unverified().next().is_none()
        && !case.steps.iter().any(StepOutcome::has_detail)
}

impl RunOutcome {
    /// The run with every case in `cases`.
    pub(crate) fn whole(&self) -> &Self {
        if self.packed.cases.is_empty() {
            return self;
        }
        self.packed.whole.get_or_init(|| {
            let mut whole = Box::new(self.clone());
            whole.packed.unpack_into(&mut whole.cases);
            whole
        })
    }

    /// Every case in the order of the run, with only one unpacked at a time.
    pub(crate) fn each_case(&self) -> impl Iterator<Item = Cow<'_, CaseOutcome>> {
        let (mut held, mut packed) = (self.cases.iter().peekable(), self.packed.cases().peekable());
        std::iter::from_fn(move || {
            let is_next = |case: &CaseOutcome| held.peek().is_none_or(|other| case.position < other.position);
            packed.next_if(is_next).map(Cow::Owned).or_else(|| held.next().map(Cow::Borrowed))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::samples::*;

    #[test]
    fn packing_changes_neither_the_counts_nor_the_cases_nor_their_order() {
        let bare = || StepOutcome { request: Default::default(), response: Default::default(), ..passing() };
        let step = |position| if position % 7 == 0 { failing() } else { bare() };
        let numbered = |position| CaseOutcome { position, ..case(vec![step(position)]) };
        let plain = run((0..LEFT_UNPACKED * 5 / 4).map(numbered).collect());

        let mut packed = Packed::default();
        let cases = plain.cases.iter().filter_map(|case| packed.offer(case.clone())).collect();
        assert!(packed.len() > 500);
        let packed = RunOutcome { cases, packed, ..plain.clone() };

        assert_eq!((packed.summary(), packed.tally()), (plain.summary(), plain.tally()));
        let json = serde_json::to_string(&plain.cases).unwrap();
        assert!(serde_json::to_string(&packed.whole().cases).unwrap() == json);
        assert!(serde_json::to_string(&packed.each_case().collect::<Vec<_>>()).unwrap() == json);
    }
}
