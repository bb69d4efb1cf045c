//! Whether a response is what the spec says.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use jsonschema::{Draft, Validator};
use serde_json::Value;

use super::{Catalogue, Operation, dialect, media};
use crate::check::NoSchema;
use crate::check::schema::{LONGEST_MESSAGE, violations};
use crate::text;

/// By operation and the spec's keys for the status and the media type.
pub(super) type Validators = Mutex<HashMap<(String, String), Arc<Result<Compiled, NoSchema>>>>;

pub(super) struct Compiled {
    validator: Validator,
    /// With `anyOf` for each `oneOf`, if there is one.
    loose: Option<Validator>,
    dangling: Option<String>,
}

impl Catalogue {
    /// How `body` departs from the schema for its status and media type, or why there is no schema. Validators are
    /// built once.
    pub(crate) fn violations(
        &self,
        operation: &Operation,
        status: u16,
        media_type: Option<&str>,
        body: &Value,
    ) -> Result<Vec<String>, NoSchema> {
        let (key, schema) = self.response_schema(operation, status, media_type)?;
        let compiled = Arc::clone(
            (self.validators.lock().unwrap_or_else(PoisonError::into_inner))
                .entry((operation.id.clone(), key))
                .or_insert_with(|| Arc::new(self.compile(schema))),
        );
        let compiled = compiled.as_ref().as_ref().map_err(NoSchema::clone)?;
        let is_valid = compiled.validator.is_valid(body);
        // A body that fits two alternatives of a `oneOf` is as the spec meant it; the spec cannot tell them apart.
        let overlaps = !is_valid && compiled.loose.as_ref().is_some_and(|loose| loose.is_valid(body));
        if overlaps {
            self.overlaps.lock().unwrap_or_else(PoisonError::into_inner).insert(operation.request());
        }
        if is_valid || overlaps {
            return match &compiled.dangling {
                Some(reference) => Err(NoSchema::Dangling(reference.clone())),
                None => Ok(Vec::new()),
            };
        }
        Ok(violations(compiled.loose.as_ref().unwrap_or(&compiled.validator), body))
    }

    /// Whether the spec describes the body for `status` fully enough for `body conforms`.
    pub(crate) fn describes_body(&self, operation: &Operation, status: u16) -> bool {
        let is_whole = *self.is_whole.get_or_init(|| self.document.dangling().is_empty());
        (self.response_schema(operation, status, None))
            .is_ok_and(|(_, schema)| is_whole || dialect::translate(&self.document, schema).dangling.is_none())
    }

    fn response_schema<'a>(
        &self,
        operation: &'a Operation,
        status: u16,
        returned: Option<&str>,
    ) -> Result<(String, &'a Value), NoSchema> {
        let request = || operation.request();
        let response = operation.response(status).ok_or_else(|| NoSchema::Status(status, request()))?;
        let listed = response.media_types.iter().rev();
        let listed = listed.filter_map(|(name, schema)| Some((media::closeness(name, returned?)?, name, schema)));
        let (media_type, schema) = (listed.max_by_key(|(closeness, ..)| *closeness))
            .map_or(("", &response.schema), |(_, name, schema)| (name.as_str(), schema));
        // Everything conforms to a schema that says nothing, so that would be a check of nothing.
        let schema = schema.as_ref().filter(|schema| dialect::asserts_something(&self.document, schema));
        let schema = schema.ok_or_else(|| NoSchema::Body(status, request()))?;
        Ok((format!("{} {media_type}", response.status), schema))
    }

    fn compile(&self, schema: &Value) -> Result<Compiled, NoSchema> {
        let dialect::Translation { schema, dangling } = dialect::translate(&self.document, schema);
        let options = jsonschema::options().with_draft(Draft::Draft202012).should_validate_formats(true);
        let validator = options
            .build(&schema)
            .map_err(|error| NoSchema::Invalid(text::shorten(&error.to_string(), LONGEST_MESSAGE).into_owned()))?;
        let loose =
            Some(loosened(&schema)).filter(|loose| *loose != schema).and_then(|loose| options.build(&loose).ok());
        Ok(Compiled { validator, loose, dangling })
    }

    /// The operations whose responses have fitted several alternatives of a `oneOf` since this was last asked.
    pub(crate) fn take_overlaps(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.overlaps.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

fn loosened(schema: &Value) -> Value {
    match schema {
        Value::Array(parts) => parts.iter().map(loosened).collect(),
        Value::Object(keywords) => (keywords.iter())
            .map(|(name, part)| match name.as_str() {
                "oneOf" if part.is_array() && !keywords.contains_key("anyOf") => ("anyOf".to_owned(), loosened(part)),
                _ => (name.clone(), loosened(part)),
            })
            .collect(),
        other => other.clone(),
    }
}
