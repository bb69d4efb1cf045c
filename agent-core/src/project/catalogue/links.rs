//! The values that a response's `links` pass on to other operations.

use serde_json::Value;

use super::keywords::{members, string};
use super::{Catalogue, Operation};

/// A part of a response's body that another operation takes.
#[derive(Debug, Clone)]
pub(crate) struct Handover {
    /// An `operationId`, or an `operationRef` such as `#/paths/~1books~1{id}/get`.
    to: String,
    /// A parameter of that operation, or a field of its body.
    pub name: String,
    /// A JSON pointer.
    pub pointer: String,
}

pub(super) fn handovers(link: &Value) -> Vec<Handover> {
    let to = Some(string(link, "operationId")).filter(|id| !id.is_empty()).unwrap_or(string(link, "operationRef"));
    let handover = |(name, value): (&String, &Value)| {
        let pointer = value.as_str()?.trim_matches(['{', '}']).strip_prefix("$response.body#")?.to_owned();
        let name = ["path.", "query."].iter().find_map(|place| name.strip_prefix(place)).unwrap_or(name);
        Some(Handover { to: to.clone(), name: name.to_owned(), pointer })
    };
    members(link, "parameters").chain(members(link, "requestBody")).filter_map(handover).collect()
}

impl Catalogue {
    pub(crate) fn receiver(&self, handover: &Handover) -> Option<&Operation> {
        let Some((path, method)) = handover.to.strip_prefix("#/paths/").and_then(|rest| rest.rsplit_once('/')) else {
            return self.get(&handover.to);
        };
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().replace("~1", "/").replace("~0", "~");
        let is_it = |op: &&Operation| op.method.as_str().eq_ignore_ascii_case(method) && op.path.ends_with(&path);
        self.operations.iter().filter(is_it).min_by_key(|operation| operation.path.len())
    }
}
