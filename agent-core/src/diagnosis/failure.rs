//! The place where a case went wrong.

use serde_json::Value;
use url::Url;

use crate::check::{Envelope, Reported};
use crate::outcome::{CaseOutcome, ErrorKind, Role, StepError, StepOutcome, Verdict};
use crate::project::{Operation, Project};

#[derive(Clone, Copy)]
pub(super) struct Failure<'a> {
    /// Among the cases of the run.
    pub index: usize,
    pub case: &'a CaseOutcome,
    /// Among the case's steps; `None` when it failed outside them.
    pub step_index: Option<usize>,
    /// The failure that the project's envelope finds inside the step's 200.
    pub reported: Option<Reported>,
}

impl<'a> Failure<'a> {
    /// The step that the verdict rests on: a failed check outranks a broken call, and either a failed clean-up.
    pub(super) fn of(index: usize, case: &'a CaseOutcome) -> Option<Self> {
        if !matches!(case.verdict, Verdict::Fail | Verdict::Error) {
            return None;
        }
        let first = |role, wrong: fn(&StepOutcome) -> bool| case.steps.iter().position(|s| s.role == role && wrong(s));
        let step_index = first(Role::Test, |step| step.failed_checks().next().is_some())
            .or_else(|| first(Role::Test, StepOutcome::went_wrong))
            .or_else(|| first(Role::Cleanup, StepOutcome::went_wrong).filter(|_| case.error.is_none()));
        Some(Self { index, case, step_index, reported: None })
    }

    /// With what the project's envelope makes of the response.
    pub(super) fn within(self, project: &Project) -> Self {
        let reported = || {
            let step = self.step()?;
            self.envelope(project)?.reported_in(step.http_status?, &step.response.headers, self.body()?)
        };
        Self { reported: reported(), ..self }
    }

    pub(super) fn envelope<'p>(&self, project: &'p Project) -> Option<&'p Envelope> {
        project.envelope_of(self.step().and_then(|step| step.service.as_deref()))
    }

    /// The status that the response is treated as.
    pub(super) fn status(&self) -> Option<u16> {
        self.reported.map(Reported::status).or(self.step()?.http_status)
    }

    pub(super) fn step(&self) -> Option<&'a StepOutcome> {
        self.case.steps.get(self.step_index?)
    }

    pub(super) fn error(&self) -> Option<&'a StepError> {
        self.step().map_or(self.case.error.as_ref(), |step| step.error.as_ref())
    }

    pub(super) fn body(&self) -> Option<&'a Value> {
        self.step()?.response.body.as_ref()
    }

    pub(super) fn earlier_steps(&self) -> &'a [StepOutcome] {
        self.case.steps.get(..self.step_index.unwrap_or(0)).unwrap_or_default()
    }

    /// The step, if the service may have seen its request and so have logged it.
    pub(super) fn received(&self) -> Option<&'a StepOutcome> {
        let unsent = [ErrorKind::ConnectionRefused, ErrorKind::Dns, ErrorKind::Tls];
        self.step().filter(|step| !step.trace_ids.is_empty() && !unsent.into_iter().any(|kind| step.has_error(kind)))
    }

    /// The service answered 5xx or not at all.
    pub(super) fn is_breakdown(&self) -> bool {
        self.received().is_some() && self.status().is_none_or(|status| status >= 500)
    }

    pub(super) fn operation<'p>(&self, project: &'p Project) -> Option<&'p Operation> {
        let step = self.step()?;
        Some(project.catalogue.find_on(step.service.as_deref(), &step.request.method, &route_of(project, step)?)?.0)
    }
}

/// The whole path of a step's request, as the service logs it.
pub(super) fn path_of(step: &StepOutcome) -> Option<String> {
    Some(Url::parse(&step.request.url).ok()?.path().to_owned())
}

/// The same below the base URL, as a case writes it.
pub(super) fn route_of(project: &Project, step: &StepOutcome) -> Option<String> {
    Some(project.path_on(step.service.as_deref(), &Url::parse(&step.request.url).ok()?).to_owned())
}

pub(super) fn ended_ms(step: &StepOutcome) -> u64 {
    step.started_ms + step.duration_ms
}
