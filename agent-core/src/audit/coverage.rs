//! Which clauses are accounted for.

use super::draft::{Draft, Stage};
use super::refusal::Refusal;
use super::steps::describe_call;
use crate::task::{Cues, Meaning};

impl Draft {
    /// Whether the reader settled what the clause needs, which leaves the model no say in it.
    pub(crate) fn is_understood(&self, clause: usize) -> bool {
        let meaning = self.reading.clauses.get(clause).and_then(|clause| clause.meaning.as_ref());
        matches!(meaning, Some(Meaning::Directive | Meaning::Action | Meaning::Expectation(_)))
    }

    pub(crate) fn is_covered(&self, index: usize) -> bool {
        let (Some(clause), Some(progress)) = (self.reading.clauses.get(index), self.progress.get(index)) else {
            return false;
        };
        let as_read = match &clause.meaning {
            Some(Meaning::Directive) => true,
            Some(Meaning::Action) => clause.calls.iter().all(|&call| self.step_of_call(call).is_some()),
            Some(Meaning::Expectation(claims)) => {
                !claims.is_empty() && (0..claims.len()).all(|c| self.is_met(index, c))
            }
            _ => false,
        };
        as_read || progress.confirmed && self.entries(index).all(|entry| entry.stage == Stage::Placed)
    }

    pub(crate) fn open_clauses(&self) -> Vec<usize> {
        (0..self.reading.clauses.len()).filter(|&clause| !self.is_covered(clause)).collect()
    }

    pub(crate) fn uncovered(&self) -> Vec<String> {
        self.open_clauses()
            .into_iter()
            .filter_map(|clause| Some(self.reading.clauses.get(clause)?.text.clone()))
            .collect()
    }

    /// Whether a clause that is still open may yet say which status a step should have.
    pub(crate) fn awaits_a_status(&self) -> bool {
        self.open_clauses().into_iter().any(|index| {
            let claims = self.claims(index);
            claims.iter().any(|claim| claim.check.names_status())
                || claims.is_empty() && self.clause(index).is_ok_and(|clause| may_name_a_status(&clause.cues))
        })
    }

    /// What an open clause still lacks, where code can tell.
    pub(crate) fn lack(&self, index: usize) -> Option<String> {
        let clause = self.reading.clauses.get(index)?;
        if clause.meaning == Some(Meaning::Action) {
            let call = clause.calls.iter().find(|&&call| self.step_of_call(call).is_none())?;
            return Some(
                Refusal::new("call_not_made", &[("call", &describe_call(self.reading.calls.get(*call)?))]).message,
            );
        }
        let progress = self.progress.get(index)?;
        if progress.confirmed {
            return Some(Refusal::new("waiting_for_shape", &[]).message);
        }
        if self.awaits_final_exam(index) {
            return Some(Refusal::new("waiting_for_rest", &[]).message);
        }
        progress.refusal.as_ref().map(|refusal| refusal.message.clone())
    }

    /// Whether anything that a model proposes could still cover the clause.
    pub(crate) fn is_coverable(&self, clause: usize) -> bool {
        // A shape that is still to come may let the reader understand it.
        let calls = self.clause(clause).map(|clause| clause.calls.as_slice()).unwrap_or_default();
        let awaits_shape = calls.iter().any(|&call| self.step_of_call(call).is_none());
        self.is_understood(clause) || awaits_shape || self.audit_examinable(clause).is_ok()
    }
}

fn may_name_a_status(cues: &Cues) -> bool {
    let mut numbers =
        cues.literals.iter().filter(|literal| !literal.names_call).filter_map(|literal| literal.value.as_u64());
    cues.status || numbers.any(|number| (300..600).contains(&number))
}
