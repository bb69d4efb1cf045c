//! Which case a log entry belongs to, going by the ids in it.

use std::collections::HashMap;

use crate::outcome::CaseOutcome;
use crate::tools::logs::has_word;

/// Long enough to be rare in a log, and short enough to search for thousands at once.
const NEEDLE_LENGTH: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Owner {
    pub case: usize,
    pub step: usize,
}

/// The ids of every request of the run, each under its longest word that holds a digit.
#[derive(Default)]
pub(super) struct Owners(HashMap<String, Vec<(String, Owner)>>);

impl Owners {
    pub(super) fn of(cases: &[CaseOutcome]) -> Self {
        let mut owners: HashMap<&str, Option<Owner>> = HashMap::new();
        for (case, outcome) in cases.iter().enumerate() {
            for (step, id) in
                outcome.steps.iter().enumerate().flat_map(|(at, step)| step.trace_ids.iter().map(move |id| (at, id)))
            {
                // An id that the server gave to two requests identifies neither.
                let owner = Owner { case, step };
                owners
                    .entry(id)
                    .and_modify(|first| *first = first.filter(|first| *first == owner))
                    .or_insert(Some(owner));
            }
        }
        let mut table = Self::default();
        for (id, owner) in owners.into_iter().filter_map(|(id, owner)| Some((id, owner?))) {
            table.0.entry(key(id).to_owned()).or_default().push((id.to_owned(), owner));
        }
        table.0.remove("");
        table
    }

    /// What to search for to find the entries of the wanted steps.
    pub(super) fn needles(&self, wanted: impl Fn(Owner) -> bool) -> Vec<String> {
        let keys = self.0.iter().filter(|(_, ids)| ids.iter().any(|(_, owner)| wanted(*owner)));
        keys.filter_map(|(key, _)| key.get(key.len().saturating_sub(NEEDLE_LENGTH)..)).map(String::from).collect()
    }

    pub(super) fn named_in(&self, text: &str) -> Vec<Owner> {
        let mut found = Vec::new();
        for (id, owner) in words(text).filter_map(|word| self.0.get(word)).flatten() {
            if !found.contains(owner) && has_word(text, id) {
                found.push(*owner);
            }
        }
        found
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

fn key(id: &str) -> &str {
    words(id).max_by_key(|word| (word.contains(|c: char| c.is_ascii_digit()), word.len())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::StepOutcome;

    #[test]
    fn an_id_names_its_own_request_unless_another_shares_it() {
        let case = |ids: [&str; 2]| CaseOutcome {
            steps: vec![StepOutcome { trace_ids: ids.map(String::from).to_vec(), ..StepOutcome::default() }],
            ..CaseOutcome::default()
        };
        let owners = Owners::of(&[case(["request-1", "node-a7"]), case(["request-12", "node-a7"])]);
        assert_eq!(owners.named_in("[request-12] on node-a7, attempt 1"), [Owner { case: 1, step: 0 }]);
    }
}
