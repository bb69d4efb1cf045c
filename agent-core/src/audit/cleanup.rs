//! The audit of clean-up: what a model registers removes only what the run created.

use super::draft::Draft;
use super::parts;
use super::refusal::{Refusal, refuse};
use crate::case::{Capture, Request, Step};
use crate::check::Subject;
use crate::template;

/// Fields that APIs wrap their answer in.
const ENVELOPES: [&str; 5] = ["data", "result", "payload", "body", "item"];

impl Draft {
    pub(super) fn audit_cleanup(&self, step: &Step, index: usize) -> Result<(), Refusal> {
        let Some(cleanup) = &step.cleanup else { return Ok(()) };
        let (Some(made), Some(removal)) = (step.request(), cleanup.request()) else {
            return refuse("cleanup_not_own", &[]);
        };
        if !self.writes(step) || removal.method != "DELETE" || cleanup.repetition.is_some() || cleanup.cleanup.is_some()
        {
            return refuse("cleanup_not_own", &[]);
        }
        let path = parts::segments(&removal.target);
        let last = path.last().map(|last| template::names(last).unwrap_or_default()).unwrap_or_default();
        let is_own = |name: &String| {
            let capture = step.captures.iter().find(|capture| capture.name == *name);
            name == "unique" || capture.is_some_and(|capture| names_the_result(capture, made) && adds_to(made, &path))
        };
        if !last.iter().any(is_own) {
            return refuse("cleanup_not_own", &[]);
        }
        // The clean-up sees its step's captures and loop variables, as the rounds of a loop would.
        let own = step.captures.iter().map(|capture| (capture.name.clone(), Vec::new()));
        let mut lists: Vec<_> = own.collect();
        if let Some(crate::case::Repetition::Each(each)) = &step.repetition {
            lists.extend(each.iter().cloned());
        }
        self.audit_sending(
            &Step { repetition: Some(crate::case::Repetition::Each(lists)), ..(**cleanup).clone() },
            index,
        )
    }
}

/// The capture is a field of the thing that was made, and not of something that it refers to, such as its owner.
fn names_the_result(capture: &Capture, made: &Request) -> bool {
    match capture.from.subject() {
        Some(Subject::Header(name)) => name.eq_ignore_ascii_case("location"),
        Some(Subject::Path(path)) => {
            let collection = parts::segments(&made.target).pop().unwrap_or_default();
            let wraps = |name: &String| ENVELOPES.contains(&name.as_str()) || collection.starts_with(name.as_str());
            parts::names(path).split_last().is_some_and(|(_, parents)| parents.iter().all(wraps))
        }
        _ => false,
    }
}

/// Whether `made` adds to the collection that `removal` deletes from: `POST /things/7/pay` creates no thing.
fn adds_to(made: &Request, removal: &[String]) -> bool {
    let made_path = parts::segments(&made.target);
    let is_word = |segment: &&String| !segment.contains("${");
    let named_outright = |word: &String| {
        let verb = made_path.last().is_some_and(|last| ["create", "add", "new", "save"].contains(&last.as_str()));
        verb && made_path.iter().rev().nth(1) == Some(word)
    };
    // An owner may stand between the collection and the id, as in `/repos/bob/${name}`.
    let mut collections = removal.iter().rev().skip(1).take(3).filter(is_word);
    made.method == "POST" && collections.any(|word| made_path.last() == Some(word) || named_outright(word))
}
