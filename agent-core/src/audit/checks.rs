//! A check's way into the case: verified at once, or proposed, cross-examined and placed. None ever leaves it.

use super::draft::{Draft, Entry, Stage, Ticket};
use super::fields::Presence;
use super::refusal::{Refusal, refuse};
use crate::check::Check;
use crate::outcome::Basis;
use crate::shape::Shape;

#[derive(Debug, Clone)]
pub(crate) struct CheckProposal {
    pub check: Check,
    /// By default the step that makes its clause's call, or else the latest.
    pub step: Option<String>,
    /// May be left out where only one clause fits.
    pub clause: Option<usize>,
    /// It is a rule of the project, as written there.
    pub from_rule: bool,
}

impl Draft {
    /// Gives the index of the step that the check hangs on. Unless it was verified, it still faces [`Draft::paper`].
    pub(crate) fn propose_check(&mut self, ticket: Ticket, proposal: &CheckProposal) -> Result<usize, Refusal> {
        let step = self.step_for(proposal)?;
        self.audit_reach(&proposal.check, step)?;
        let clauses: Vec<usize> = match proposal.clause {
            Some(clause) => self.clause(clause).map(|_| vec![clause])?,
            None => (0..self.reading.clauses.len()).collect(),
        };
        let verified: Vec<(usize, usize)> = clauses
            .iter()
            .flat_map(|&clause| {
                self.verified_claims(clause, step, &proposal.check).into_iter().map(move |c| (clause, c))
            })
            .collect();
        let entry = |clause, claim, basis, stage| Entry {
            ticket,
            step,
            clause,
            claim,
            check: proposal.check.clone(),
            basis,
            stage,
        };
        if !verified.is_empty() {
            let fresh: Vec<Entry> = verified
                .into_iter()
                .filter(|&(clause, claim)| !self.is_met(clause, claim))
                .map(|(clause, claim)| {
                    let is_rule = self.claims(clause).get(claim).is_some_and(|claim| claim.rule.is_some());
                    entry(clause, Some(claim), if is_rule { Basis::Rule } else { Basis::Verified }, Stage::Placed)
                })
                .collect();
            if fresh.is_empty() {
                return refuse("repeated_check", &[]);
            }
            self.checks.extend(fresh);
            return Ok(step);
        }
        let clause = self.unread_clause(&clauses)?;
        if self.entries(clause).any(|old| old.step == step && old.check == proposal.check) {
            return refuse("repeated_check", &[]);
        }
        self.audit_unverified(clause, step, proposal)?;
        self.checks.push(entry(clause, None, Basis::Model, Stage::Proposed));
        Ok(step)
    }

    /// Fixes the check's step now, since "the latest" changes as a reply goes on.
    pub(crate) fn pin(&self, proposal: CheckProposal) -> CheckProposal {
        let step = self.step_for(&proposal).ok().map(|step| self.step_name(step).to_owned());
        CheckProposal { step: step.or(proposal.step), ..proposal }
    }

    /// Whether the steps from `unsent` on are plain reads of the task, whose shapes may let the reader verify the check.
    pub(crate) fn would_gain_from_shapes(&self, proposal: &CheckProposal, unsent: usize) -> bool {
        let are_reads =
            self.steps.iter().skip(unsent).all(|planned| planned.call.is_some() && !self.writes(&planned.step));
        are_reads
            && super::parts::paths(&proposal.check).next().is_some()
            && self.step_for(proposal).is_ok_and(|step| step >= unsent && self.fields(step).is_empty())
    }

    /// Proposes that a clause is a remark which asks for nothing.
    pub(crate) fn propose_dismissal(&mut self, ticket: Ticket, clause: usize) -> Result<(), Refusal> {
        let cues = &self.clause(clause)?.cues;
        let asks = cues.expects || cues.acts || cues.cleans || cues.status || cues.negated;
        let names = cues.literals.len() + cues.fields.len() + cues.comparisons.len() + cues.rules.len() > 0;
        if self.is_covered(clause) {
            return Ok(());
        }
        if asks || names || self.is_understood(clause) {
            return refuse("not_a_remark", &[("clause", &(clause + 1))]);
        }
        self.audit_examinable(clause)?;
        if let Some(progress) = self.progress.get_mut(clause) {
            progress.dismissed = Some(ticket);
        }
        Ok(())
    }

    /// Takes in the shape of a step that worked. Checks that waited for it are placed or refused.
    pub(crate) fn learn(&mut self, step: usize, shape: Shape) -> Vec<(Ticket, Refusal)> {
        if let Some(call) = self.steps.get(step).and_then(|planned| planned.call) {
            self.reading.learn(&self.project, call, &shape);
        }
        if let Some(planned) = self.steps.get_mut(step) {
            planned.shape = Some(shape);
        }
        self.place_held()
    }

    /// Refuses the checks that wait for a shape, when none will come.
    pub(crate) fn give_up_on_shapes(&mut self) -> Vec<(Ticket, Refusal)> {
        let held: Vec<Entry> = self.checks.extract_if(.., |entry| entry.stage == Stage::Held).collect();
        let refuse = |entry: Entry| {
            let refusal = Refusal::new("not_in_spec", &[("check", &entry.check)]);
            self.reopen(entry.clause, &refusal);
            (entry.ticket, refusal)
        };
        held.into_iter().map(refuse).collect()
    }

    pub(super) fn place_held(&mut self) -> Vec<(Ticket, Refusal)> {
        let mut refused = Vec::new();
        for mut entry in std::mem::take(&mut self.checks) {
            if entry.stage == Stage::Held {
                match self.presence(entry.clause, entry.step, &entry.check) {
                    Ok(Presence::Known) => entry.stage = Stage::Placed,
                    Ok(Presence::NotYetKnown) => {}
                    Err(refusal) => {
                        self.reopen(entry.clause, &refusal);
                        refused.push((entry.ticket, refusal));
                        continue;
                    }
                }
            }
            self.checks.push(entry);
        }
        refused
    }

    pub(super) fn reopen(&mut self, clause: usize, refusal: &Refusal) {
        if let Some(progress) = self.progress.get_mut(clause) {
            progress.confirmed = false;
            progress.refusal = Some(refusal.clone());
        }
    }

    fn step_for(&self, proposal: &CheckProposal) -> Result<usize, Refusal> {
        let clause = proposal.clause.and_then(|clause| self.reading.clauses.get(clause));
        let of_clause = match (&proposal.step, clause.map(|clause| clause.calls.as_slice())) {
            (None, Some([call])) => self.step_of_call(*call),
            _ => None,
        };
        of_clause.map_or_else(|| self.find_step(proposal.step.as_deref()), Ok)
    }

    /// The one open clause among `clauses` that is left to the model.
    fn unread_clause(&self, clauses: &[usize]) -> Result<usize, Refusal> {
        let open = || clauses.iter().copied().filter(|&clause| !self.is_covered(clause));
        let unread: Vec<usize> = open().filter(|&clause| !self.is_understood(clause)).collect();
        match unread.as_slice() {
            [only] => Ok(*only),
            [] => {
                let expecting: Vec<Refusal> = open()
                    .filter(|&clause| !self.claims(clause).is_empty())
                    .map(|clause| self.misread(clause))
                    .collect();
                if expecting.is_empty() {
                    return refuse("check_not_asked", &[]);
                }
                let messages: Vec<&str> = expecting.iter().map(|refusal| refusal.message.as_str()).collect();
                Err(Refusal { code: "misread", message: messages.join(" "), stops_steps: false })
            }
            _ => refuse("which_clause", &[]),
        }
    }

    fn audit_unverified(&self, clause: usize, step: usize, proposal: &CheckProposal) -> Result<(), Refusal> {
        self.audit_examinable(clause)?;
        self.audit_subject(clause, step)?;
        self.presence(clause, step, &proposal.check)?;
        self.audit_status(clause, &proposal.check)?;
        if proposal.from_rule { Ok(()) } else { self.audit_values(clause, step, &proposal.check) }
    }
}
