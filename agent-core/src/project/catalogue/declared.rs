//! `[operation.NAME]`: an operation without a spec, or additions to one from it.

use serde_json::{Map, Value, json};

use super::{Catalogue, Operation, Parameter, Place, RequestBody, Response, placeholders, route};
use crate::case::Method;
use crate::check::Check;
use crate::text;

#[derive(Clone)]
pub(in crate::project) struct Declared {
    pub id: String,
    pub line: usize,
    /// Method and path.
    pub request: Option<(Method, String)>,
    pub service: Option<String>,
    pub about: Vec<String>,
    pub always: Vec<Check>,
    /// Examples of path and query parameters.
    pub params: Map<String, Value>,
    /// An example of the request's body.
    pub json: Option<Value>,
    /// An example of the response's body.
    pub returns: Option<Value>,
}

/// Why an `[operation.NAME]` does not fit the spec.
#[derive(Debug, thiserror::Error)]
pub(in crate::project) enum DeclarationError {
    #[error("`always` uses `${{{name}}}`, which is not a parameter of {request}")]
    UnknownParameter { name: String, request: String },
    #[error("no spec has an operation `{id}`{hint}; to declare one, add request = \"GET /path\"")]
    UnknownOperation { id: String, hint: String },
    #[error("the spec's `{id}` is {request}; leave `request` out, or choose another name")]
    OtherRequest { id: String, request: String },
}

impl Catalogue {
    /// An entry that fits nothing is an error, because its `always` checks would never run.
    pub(in crate::project) fn declare(
        &mut self,
        declared: &Declared,
        vars: &Map<String, Value>,
    ) -> Result<(), DeclarationError> {
        let position = self.position_for(declared)?;
        let Some(operation) = self.operations.get_mut(position) else { return Ok(()) };
        operation.id.clone_from(&declared.id);
        if let Some((_, path)) = &declared.request {
            rename_path_parameters(operation, path);
        }
        if let Some((summary, more)) = declared.about.split_first() {
            let earlier = [std::mem::replace(&mut operation.summary, summary.clone()), operation.description.clone()];
            let parts: Vec<&str> = more.iter().chain(&earlier).map(String::as_str).filter(|p| !p.is_empty()).collect();
            operation.description = parts.join("\n");
        }
        add_examples(operation, declared);
        operation.always.extend(declared.always.iter().cloned());

        let is_known = |name: &String| {
            name.contains('.')
                || name == "unique"
                || vars.contains_key(name)
                || operation.parameters.iter().any(|parameter| parameter.name == *name)
        };
        match declared.always.iter().flat_map(Check::variables).find(|name| !is_known(name)) {
            Some(name) => Err(DeclarationError::UnknownParameter { name, request: operation.request() }),
            None => Ok(()),
        }
    }

    fn position_for(&mut self, declared: &Declared) -> Result<usize, DeclarationError> {
        let id = &declared.id;
        let named = self.operations.iter().enumerate().find(|(_, operation)| operation.id == *id);
        let Some((method, path)) = &declared.request else {
            return named.map(|(position, _)| position).ok_or_else(|| {
                let near = text::nearest(id, self.operations.iter().map(|operation| operation.id.as_str()));
                let hint = near.map(|near| format!(" (did you mean `{near}`?)")).unwrap_or_default();
                DeclarationError::UnknownOperation { id: id.clone(), hint }
            });
        };
        let fits = |operation: &Operation| {
            let prefix = operation.own_prefix.as_ref().unwrap_or(&self.prefix);
            let routes = [route(path), route(&format!("{prefix}{path}"))];
            operation.method == *method && routes.contains(&route(&operation.path))
        };
        match named {
            Some((position, operation)) if fits(operation) => Ok(position),
            Some((_, operation)) => {
                Err(DeclarationError::OtherRequest { id: id.clone(), request: operation.request() })
            }
            None => Ok(self.operations.iter().position(fits).unwrap_or_else(|| {
                let mut operation = Operation { method: method.clone(), path: path.clone(), ..Operation::default() };
                operation.settle_path_parameters();
                self.operations.push(operation);
                self.operations.len() - 1
            })),
        }
    }
}

/// The project's names win, since its `always` checks use them.
fn rename_path_parameters(operation: &mut Operation, declared_path: &str) {
    let old_path = operation.path.clone();
    let (old, new) = (placeholders(&old_path), placeholders(declared_path));
    for parameter in operation.parameters.iter_mut().filter(|parameter| parameter.place == Place::Path) {
        if let Some((_, name)) = old.iter().zip(&new).find(|(old, _)| **old == parameter.name) {
            parameter.name = (*name).to_owned();
        }
    }
    let mut pieces = old_path.split('{');
    operation.path = pieces.next().unwrap_or_default().to_owned();
    for (piece, name) in pieces.zip(new) {
        operation.path.extend(["{", name, "}", piece.split_once('}').map_or(piece, |(_, rest)| rest)]);
    }
}

fn add_examples(operation: &mut Operation, declared: &Declared) {
    for (name, example) in &declared.params {
        if !operation.parameters.iter().any(|parameter| parameter.name == *name) {
            operation.parameters.push(Parameter::new(name, Place::Query));
        }
        for parameter in operation.parameters.iter_mut().filter(|parameter| parameter.name == *name) {
            parameter.example = Some(example.clone());
            if parameter.schema == json!({}) {
                parameter.schema = schema_like(example);
            }
        }
    }
    if let Some(example) = &declared.json {
        let body = operation.body.get_or_insert_with(|| RequestBody {
            content_type: "application/json".to_owned(),
            required: true,
            schema: schema_like(example),
            ..RequestBody::default()
        });
        body.example = Some(example.clone());
    }
    if let Some(example) = &declared.returns {
        if !operation.responses.iter().any(|response| response.status.starts_with('2')) {
            operation.responses.push(Response { status: "2XX".to_owned(), ..Response::default() });
        }
        for response in operation.responses.iter_mut().filter(|response| response.status.starts_with('2')) {
            response.schema.get_or_insert_with(|| schema_like(example));
        }
    }
}

fn schema_like(example: &Value) -> Value {
    match example {
        Value::Object(members) => {
            let properties: Map<String, Value> =
                members.iter().map(|(name, member)| (name.clone(), schema_like(member))).collect();
            json!({"type": "object", "properties": properties})
        }
        Value::Array(items) => json!({"type": "array", "items": items.first().map_or(json!({}), schema_like)}),
        scalar => json!({"type": crate::json::type_name(scalar)}),
    }
}
