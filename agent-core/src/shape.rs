//! A response without its values: all that a planner may see of it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shape {
    /// Every node of a JSON body, containers and the root too, in document order. Sanitised and capped.
    pub fields: Vec<ShapeField>,
    /// Some fields were left out.
    pub capped: bool,
    pub headers: Vec<String>,
    pub cookies: Vec<String>,
    /// The names of an HTML page's form fields.
    pub form_fields: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ShapeField {
    /// As `check::JsonPath` prints it, with `[*]` for elements: `$.data.items[*].id`.
    pub path: String,
    /// A `json::type_name`.
    pub kind: String,
}

impl Shape {
    pub(crate) fn of(json: Option<&Value>, text: &str, headers: &[(String, String)]) -> Self {
        todo!()
    }
}

/// Compact, for a prompt: `{data: {id: number, items: [{name: string}]}}`, then the other names.
impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}
