//! The variables of a scenario: the project's, the environment's and `${unique}`.

use serde_json::Value;

use crate::runner::Runner;
use crate::secret::is_secret_variable;
use crate::template::{self, Variables};

pub(super) struct Scope<'a> {
    environment: Environment<'a>,
    /// Fixed for one run of one scenario.
    pub unique: String,
}

struct Environment<'a>(&'a Runner);

impl<'a> Scope<'a> {
    pub(super) fn new(runner: &'a Runner) -> Self {
        Self { environment: Environment(runner), unique: format!("u{:011x}", fastrand::u64(..1 << 44)) }
    }
}

impl Variables for Scope<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        match self.environment.0.project().vars.get(name) {
            _ if name == "unique" => Some(self.unique.as_str().into()),
            Some(written) => template::fill_value(written, &self.environment).ok(),
            None => self.environment.get(name),
        }
    }

    fn time_zone(&self) -> jiff::tz::TimeZone {
        self.environment.time_zone()
    }

    fn redactor(&self) -> Option<&crate::secret::Redactor> {
        self.environment.redactor()
    }
}

impl Variables for Environment<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        let name = name.strip_prefix("env.")?;
        let value = self.0.project().environment.get(name)?;
        if is_secret_variable(name) {
            self.0.redactor().learn_if_distinctive(value);
        }
        Some(value.as_str().into())
    }

    fn time_zone(&self) -> jiff::tz::TimeZone {
        self.0.project().target.time_zone()
    }

    fn redactor(&self) -> Option<&crate::secret::Redactor> {
        Some(self.0.redactor())
    }
}
