//! A person's word that they have read the checks of a case. It is a digest of those checks, so it lapses with them.

use super::model::{Case, Step, Weight};
use crate::outcome::Basis;
use crate::text;

/// Says what the digest covers. It also keeps YAML from reading the digest as a number.
const VERSION: &str = "v1";
const DIGITS: usize = 16;

impl Case {
    /// What `approved` must say for the checks as they are. It covers each check, the words beside it, the `vars` that
    /// it reads and the call that it is about; names, comments and layout may change.
    pub(super) fn approval(&self) -> String {
        let mut parts = Vec::new();
        for step in self.steps.iter().flat_map(with_cleanup).filter(|step| !step.checks.is_empty()) {
            parts.push(step.action.title());
            for expectation in &step.checks {
                parts.extend([expectation.check.to_string(), expectation.clause.clone().unwrap_or_default()]);
                parts.extend(match expectation.weight {
                    Weight::Full => None,
                    Weight::Lenient => Some("lenient".to_owned()),
                    Weight::Guard => Some("guard".to_owned()),
                    Weight::Premise => Some("premise".to_owned()),
                });
                let names = expectation.check.variables();
                parts.extend(names.iter().filter_map(|name| self.vars.get(name)).map(ToString::to_string));
            }
        }
        let digest = text::digest(&parts.iter().map(String::as_str).collect::<Vec<_>>());
        format!("{VERSION}-{}", digest.get(..DIGITS).unwrap_or_default())
    }

    /// Takes its checks off the review list, if `approved` still fits them.
    pub(super) fn honour_approval(mut self) -> Self {
        if self.approved.as_ref().is_some_and(|approved| *approved == self.approval()) {
            let checks = self.steps.iter_mut().flat_map(|step| &mut step.checks);
            checks.filter(|check| check.basis.needs_review()).for_each(|check| check.basis = Basis::Approved);
        }
        self
    }

    /// How many of its checks a person has yet to read.
    pub(super) fn to_review(&self) -> usize {
        self.steps.iter().flat_map(|step| &step.checks).filter(|check| check.basis.needs_review()).count()
    }
}

fn with_cleanup(step: &Step) -> impl Iterator<Item = &Step> {
    std::iter::once(step).chain(step.cleanup.as_deref())
}
