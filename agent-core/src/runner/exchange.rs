//! What a step sent and what came back.

use crate::check::{Observation, Reported};
use crate::outcome::{Attempt, CheckOutcome, StepError};
use crate::project::Connection;
use crate::tools::http::{self, Outgoing};

/// Not yet redacted.
pub(super) struct Exchange {
    pub sent: Option<Outgoing>,
    /// The request that the response answers, when a redirect led elsewhere.
    pub landed: Option<Box<Outgoing>>,
    /// For a signed request, why its `curl` line cannot be sent as it is.
    pub signature_note: Option<String>,
    pub result: Result<Observation, StepError>,
    /// Known even when the body then broke.
    pub status: Option<u16>,
    /// The failure that the project's envelope finds inside a 200.
    pub reported: Option<Reported>,
    /// The step asks for this very failure.
    pub wanted: bool,
    pub attempts: Vec<Attempt>,
    pub requests: usize,
    pub trace_ids: Vec<String>,
    /// The server may have acted on it.
    pub reached: bool,
    /// A poll's or the pages' own checks.
    pub checks: Vec<CheckOutcome>,
    /// The observation is of all the pages together, and not a response.
    pub gathered: bool,
    /// The observation has given up its text and JSON, which its bytes can give again.
    pub shed: bool,
    /// The response is a stream that had not ended when the reading did.
    pub is_open: bool,
    /// The settings that an encrypted request was sent with, for its `curl` line.
    pub tls: Option<Box<Connection>>,
}

impl Exchange {
    pub(super) fn of(result: Result<Observation, StepError>) -> Self {
        Self {
            sent: None,
            landed: None,
            signature_note: None,
            status: result.as_ref().ok().and_then(|observation| observation.status),
            reported: None,
            wanted: false,
            reached: result.is_ok(),
            result,
            attempts: Vec::new(),
            requests: 0,
            trace_ids: Vec::new(),
            checks: Vec::new(),
            gathered: false,
            shed: false,
            is_open: false,
            tls: None,
        }
    }

    pub(super) fn is_unauthorised(&self) -> bool {
        self.status == Some(401) || self.reported == Some(Reported::Expired)
    }

    /// For a response that has been judged for good, and will probably never be shown.
    pub(super) fn shed(&mut self) {
        if let (Ok(observation), Some(_), false) = (&mut self.result, &self.sent, self.gathered || self.is_open)
            && http::is_plain(&observation.headers)
        {
            (observation.text, observation.json, self.shed) = (String::new(), Err(Default::default()), true);
        }
    }

    /// Counts in an earlier request of the same step. If that one was retried, its attempts stay on the record.
    pub(super) fn after(mut self, earlier: Option<Self>) -> Self {
        if let Some(earlier) = earlier {
            self.requests += earlier.requests;
            self.reached |= earlier.reached;
            if self.attempts.len() <= 1 && earlier.attempts.len() > 1 && self.result.is_ok() {
                self.attempts = earlier.attempts;
            }
        }
        self
    }
}
