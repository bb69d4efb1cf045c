//! Signs one attempt, on the bytes that are about to be sent.

mod program;
mod recipe;

use std::fmt::Display;

use serde_json::{Map, Value};

use super::context::Context;
use super::request::Draft;
use super::variables::{CaseState, Lookup};
use crate::case::Request;
use crate::outcome::{ErrorKind, StepError};
use crate::project::{REQUEST_VARIABLES, Signer};
use crate::tools::http::Outgoing;

pub(super) struct Signing<'a> {
    pub context: &'a Context,
    /// Its name.
    pub signer: &'a str,
    /// As the step wrote it.
    pub request: &'a Request,
    pub draft: &'a Draft,
    pub state: &'a CaseState,
    /// Beside the case's: those of the log-in and of the step's loop, and then the signer's own.
    pub variables: Map<String, Value>,
}

impl Signing<'_> {
    pub(super) async fn sign(mut self, outgoing: &mut Outgoing) -> Result<(), StepError> {
        let context = self.context;
        match context.project().signers.get(self.signer) {
            Some(Signer::Recipe(recipe)) => self.by_recipe(recipe, outgoing).map_err(|why| self.failed(&why)),
            Some(Signer::Command { arguments, timeout }) => self.by_program(arguments, *timeout, outgoing).await,
            None => Err(self.failed(&context.say("no_signer", &[]))),
        }
    }

    fn failed(&self, cause: &dyn Display) -> StepError {
        self.context.fault(ErrorKind::InvalidRequest, "signer_failed", &[("signer", &self.signer), ("cause", cause)])
    }

    fn lookup(&self) -> Lookup<'_> {
        self.state.lookup(self.context.project(), self.context.redactor(), &self.variables)
    }

    /// What a step writes itself stands, `null` too. That is how a wrong or missing signature is tested.
    fn step_has_header(&self, name: &str) -> bool {
        let mut own = self.draft.outgoing.headers.keys().chain(&self.draft.withheld);
        own.any(|own| own.as_str().eq_ignore_ascii_case(name))
    }

    /// A link from the server may hold the signature of the page before, and that is not the step's.
    fn step_has_parameter(&self, name: &str) -> bool {
        let inline = self.request.target.split_once('?').map_or("", |(_, query)| query);
        self.request.query.contains_key(name) || form_urlencoded::parse(inline.as_bytes()).any(|(own, _)| own == name)
    }
}

/// The `request.…` variables. A body that is not UTF-8 is left out.
fn request_variables(outgoing: &Outgoing) -> Map<String, Value> {
    let query = outgoing.url.query().unwrap_or_default();
    let mut pairs: Vec<&str> = query.split('&').filter(|pair| !pair.is_empty()).collect();
    pairs.sort_by_key(|&pair| pair.split_once('=').unwrap_or((pair, "")));
    let sorted = pairs.join("&");
    let body = std::str::from_utf8(body_of(outgoing)).ok();
    let values = [Some(outgoing.method.as_str()), Some(outgoing.url.path()), Some(query), Some(&sorted), body];
    REQUEST_VARIABLES
        .into_iter()
        .zip(values)
        .filter_map(|(name, value)| Some((name.to_owned(), value?.into())))
        .collect()
}

fn body_of(outgoing: &Outgoing) -> &[u8] {
    outgoing.payload.as_ref().map_or(&[], |payload| &payload.bytes)
}
