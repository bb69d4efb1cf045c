//! How a planner changes its plan. What has been sent stays, and so does every check that has run.

use super::parts;
use super::steps::{Plan, Planned};
use crate::case::{Capture, Expectation, Step};

#[derive(Debug, Clone)]
pub(crate) enum Edit {
    /// A new step, or one that takes the place of the step with its name.
    Step(Box<Planned>),
    /// On the named step, or else on the one that was given last.
    Check(Option<String>, Expectation),
    Capture(Option<String>, Capture),
    Remove(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum EditError {
    NoStep,
    UnknownStep(String),
    /// It would change or remove the step with this name, which has been sent.
    AlreadySent(String),
    /// It would send the write with this name a second time.
    RepeatedWrite(String),
}

/// What an accepted plan has done so far.
#[derive(Debug, Clone, Default)]
pub(crate) struct History {
    /// The first steps of the plan, which cannot change, with the checks that have run.
    pub fixed: Vec<Planned>,
    /// The names of those among them that wrote.
    pub writes: Vec<String>,
    /// The names of all the accepted plan's steps.
    pub accepted: Vec<String>,
    /// Variables whose capture found nothing, and which may be captured in another way.
    pub unset: Vec<String>,
}

impl Plan {
    /// Makes the edits of one reply in order. For each: the name of the step that it touched, or why it cannot be made.
    pub(crate) fn apply(&mut self, edits: &[Edit], history: &History) -> Vec<Result<String, EditError>> {
        let mut latest: Option<String> = None;
        let mut results = Vec::new();
        for (at, edit) in edits.iter().enumerate() {
            let target = |plan: &Self, name: &Option<String>| match name.as_ref().or(latest.as_ref()) {
                Some(name) => plan.position(name).ok_or_else(|| EditError::UnknownStep(name.clone())),
                None => plan.steps.len().checked_sub(1).ok_or(EditError::NoStep),
            };
            let result = match edit {
                Edit::Step(planned) => {
                    let following = edits.get(at + 1..).unwrap_or_default();
                    self.put(planned, following, latest.is_none(), history).inspect(|name| latest = Some(name.clone()))
                }
                Edit::Check(name, expectation) => target(self, name).and_then(|index| {
                    self.change(index, |step| {
                        add_check(step, expectation);
                        Ok(())
                    })
                }),
                Edit::Capture(name, capture) => target(self, name).and_then(|index| {
                    self.change(index, |step| add_capture(step, capture, history.fixed.get(index), history))
                }),
                Edit::Remove(name) => target(self, &Some(name.clone())).and_then(|index| self.remove(index, history)),
            };
            results.push(result);
        }
        results
    }

    fn put(
        &mut self,
        new: &Planned,
        following: &[Edit],
        is_first: bool,
        history: &History,
    ) -> Result<String, EditError> {
        let sends_the_same = |old: &Planned| parts::request(&old.step) == parts::request(&new.step);
        let name = match (&new.step.name, self.steps.last()) {
            (Some(name), _) => name.clone(),
            // A model that names no steps starts its reply with the call that it made before, to put checks on it.
            (None, Some(last)) if is_first && sends_the_same(last) => last.name().to_owned(),
            (None, _) => self.unused_name(),
        };
        let mut planned = Planned { step: Step { name: Some(name.clone()), ..new.step.clone() }, ..new.clone() };
        if let Some(sent) = history.fixed.iter().find(|sent| sent.name() == name) {
            if !sends_the_same(sent) {
                return Err(EditError::AlreadySent(name));
            }
            planned = sent.clone();
            new.step.checks.iter().for_each(|expectation| add_check(&mut planned.step, expectation));
            for capture in &new.step.captures {
                add_capture(&mut planned.step, capture, Some(sent), history)?;
            }
        } else if !history.accepted.contains(&name) {
            let mut writes = history.fixed.iter().filter(|sent| history.writes.iter().any(|name| name == sent.name()));
            if let Some(write) = writes.find(|sent| sends_the_same(sent)) {
                return Err(EditError::RepeatedWrite(write.name().to_owned()));
            }
        }
        match self.steps.iter_mut().find(|old| old.name() == name) {
            Some(old) => *old = planned,
            None => self.steps.insert(self.place(following, history), planned),
        }
        Ok(name)
    }

    /// A new step goes before the next step of its reply that is in the plan already, or else at the end.
    fn place(&self, following: &[Edit], history: &History) -> usize {
        let known = following.iter().filter_map(|edit| match edit {
            Edit::Step(planned) => self.position(planned.step.name.as_deref()?),
            _ => None,
        });
        known.into_iter().find(|index| *index >= history.fixed.len()).unwrap_or(self.steps.len())
    }

    fn unused_name(&self) -> String {
        let mut names = (self.steps.len() + 1..).map(|number| format!("step{number}"));
        names.find(|name| self.position(name).is_none()).unwrap_or_default()
    }

    fn change(
        &mut self,
        index: usize,
        change: impl FnOnce(&mut Step) -> Result<(), EditError>,
    ) -> Result<String, EditError> {
        let planned = self.steps.get_mut(index).ok_or(EditError::NoStep)?;
        change(&mut planned.step).map(|()| planned.name().to_owned())
    }

    fn remove(&mut self, index: usize, history: &History) -> Result<String, EditError> {
        match history.fixed.get(index) {
            Some(sent) => Err(EditError::AlreadySent(sent.name().to_owned())),
            None => Ok(self.steps.remove(index).name().to_owned()),
        }
    }
}

fn add_check(step: &mut Step, new: &Expectation) {
    match step.checks.iter_mut().find(|old| old.check == new.check) {
        Some(old) => old.clause = old.clause.take().or_else(|| new.clause.clone()),
        None => step.checks.push(new.clone()),
    }
}

/// A variable that has its value keeps it, since later steps may have used it.
fn add_capture(step: &mut Step, new: &Capture, sent: Option<&Planned>, history: &History) -> Result<(), EditError> {
    let redefines = |old: &Capture| old.name == new.name && old != new && !history.unset.contains(&new.name);
    if let Some(sent) = sent.filter(|sent| sent.step.captures.iter().any(redefines)) {
        return Err(EditError::AlreadySent(sent.name().to_owned()));
    }
    match step.captures.iter_mut().find(|old| old.name == new.name) {
        Some(old) => *old = new.clone(),
        None => step.captures.push(new.clone()),
    }
    Ok(())
}
