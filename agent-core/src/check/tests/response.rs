//! A response to evaluate checks against.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value};

use crate::check::{Check, Judgement, NoSchema, Observation, Scope, Unreadable};
use crate::json;

pub(super) struct Response {
    pub observation: Observation,
    pub variables: Map<String, Value>,
    pub root: PathBuf,
    pub violations: Result<Vec<String>, NoSchema>,
}

impl Response {
    pub(super) fn new(body: &str) -> Self {
        let observation = Observation {
            status: Some(200),
            headers: Vec::new(),
            duration: Duration::from_millis(120),
            bytes: body.to_owned().into(),
            text: body.to_owned(),
            json: json::parse(body).map_err(crate::check::NotJson::because),
        };
        Self { observation, variables: Map::new(), root: PathBuf::new(), violations: Ok(Vec::new()) }
    }

    pub(super) fn header(mut self, name: &str, value: &str) -> Self {
        self.observation.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub(super) fn variables(mut self, object: &str) -> Self {
        self.variables = json::parse(object).unwrap().as_object().unwrap().clone();
        self
    }

    pub(super) fn within<T>(&self, evaluate: impl FnOnce(&Scope<'_>) -> T) -> T {
        let conformance = || self.violations.clone();
        let Self { observation, variables, root, .. } = self;
        evaluate(&Scope { observation, variables, root, conformance: &conformance, envelope: None })
    }

    pub(super) fn evaluate(&self, check: &str) -> Result<Judgement, Unreadable> {
        let parsed = Check::parse(check).unwrap_or_else(|error| panic!("{check}: {error}"));
        self.within(|scope| parsed.evaluate(scope))
    }

    pub(super) fn judge(&self, check: &str) -> Judgement {
        self.evaluate(check).unwrap_or_else(|error| panic!("{check}: {error}"))
    }

    #[track_caller]
    pub(super) fn passes(&self, checks: &[&str]) -> &Self {
        self.all(checks, true)
    }

    #[track_caller]
    pub(super) fn fails(&self, checks: &[&str]) -> &Self {
        self.all(checks, false)
    }

    #[track_caller]
    fn all(&self, checks: &[&str], passed: bool) -> &Self {
        let judged = checks.iter().map(|check| (check, self.judge(check)));
        let wrong: Vec<_> = judged.filter(|(_, judgement)| judgement.passed != passed).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
        self
    }
}
