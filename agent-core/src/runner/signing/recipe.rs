//! A signer that is written as templates.

use serde_json::{Map, Value};

use super::{Signing, request_variables};
use crate::project::Recipe;
use crate::runner::request::{fill_headers, fill_pairs};
use crate::runner::target::{append_query, remove_parameter};
use crate::template::{self, TemplateError};
use crate::tools::http::Outgoing;

type Fields = Map<String, Value>;

impl Signing<'_> {
    /// A signature of the query covers the signer's other parameters, such as a timestamp. So what does not read the
    /// query is computed and added first.
    pub(super) fn by_recipe(&mut self, recipe: &Recipe, outgoing: &mut Outgoing) -> Result<(), TemplateError> {
        let mut of_query = vec!["request.query", "request.sorted_query"];
        for (name, value) in &recipe.vars {
            if reads(value, &of_query) {
                of_query.push(name);
            }
        }
        let (late_vars, early_vars): (Fields, Fields) =
            recipe.vars.clone().into_iter().partition(|(name, _)| of_query.contains(&name.as_str()));
        let query = recipe.query.clone().into_iter().filter(|(name, _)| !self.step_has_parameter(name));
        let (late_query, early_query): (Fields, Fields) = query.partition(|(_, value)| reads(value, &of_query));
        early_query.keys().chain(late_query.keys()).for_each(|name| remove_parameter(&mut outgoing.url, name));

        for (vars, query) in [(early_vars, early_query), (late_vars, late_query)] {
            self.variables.extend(request_variables(outgoing));
            for (name, written) in vars {
                let value = template::fill_value(&written, &self.lookup()).map_err(explained)?;
                self.variables.insert(name, value);
            }
            append_query(&mut outgoing.url, &fill_pairs(&query, &self.lookup()).map_err(explained)?);
        }
        self.variables.extend(request_variables(outgoing));
        let mut headers = recipe.headers.clone();
        headers.retain(|name, _| !self.step_has_header(name));
        fill_headers(&headers, &self.lookup(), &mut outgoing.headers).map(drop).map_err(explained)
    }
}

fn reads(value: &Value, names: &[&str]) -> bool {
    template::names_in(value).is_ok_and(|used| used.iter().any(|name| names.contains(&name.as_str())))
}

fn explained(error: TemplateError) -> TemplateError {
    match error {
        TemplateError::Undefined(name) if name == "request.body" => {
            TemplateError::Invalid("`request.body` is text, and this body is not; sign it with a `command`".into())
        }
        other => other,
    }
}
