//! The tools on offer, all made from data: the fixed ones from a file, the rest from the project.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::PROMPTS;
use crate::case::Method;
use crate::check::{Expr, Subject};
use crate::json::JsonKind;
use crate::llm::Tool;
use crate::plan::describe;
use crate::project::{Operation, Place, Project, Rule, schema_type};
use crate::task::Reading;

/// With more operations than this, the catalogue is searched and never listed.
const MOST_LISTED: usize = 16;

/// Tool name to `{description, parameters}`.
static FIXED: LazyLock<Map<String, Value>> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../../data/prompts/tools.json")).unwrap_or_default());

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Kind {
    /// By its id.
    Operation(String),
    Rule(String),
    Fixed,
}

pub(super) struct Registry {
    tools: IndexMap<String, (Kind, Tool)>,
}

/// All that a planner may be offered in this project.
pub(crate) fn planner_tools(project: &Project) -> Vec<Tool> {
    Registry::offering(project, true).tools()
}

impl Registry {
    pub(super) fn new(project: &Project, reading: &Reading) -> Self {
        Self::offering(project, reading.calls.iter().any(|call| call.operation.is_none() || call.target.contains('?')))
    }

    fn offering(project: &Project, names_other_path: bool) -> Self {
        let operations = &project.catalogue.operations;
        let is_large = operations.len() > MOST_LISTED;
        let mut registry = Self { tools: IndexMap::new() };
        let has_flows = !project.flows().usable().is_empty();
        // The built-in project is one read. Its prompt stays short, for small models, unless the task names another path.
        let needs_call = !project.builtin || has_flows || names_other_path;
        let fixed = [
            ("call", needs_call),
            ("check", true),
            ("capture", true),
            ("search_operations", is_large),
            ("describe_operations", is_large),
            ("remove_step", needs_call),
            ("finish", true),
            ("ask_user", true),
            ("decline", true),
        ];
        for operation in operations.iter().filter(|_| !is_large) {
            registry.add(Kind::Operation(operation.id.clone()), operation_tool(project, operation));
        }
        for (name, rule) in &project.rules {
            registry.add(Kind::Rule(name.clone()), rule_tool(project, name, rule));
        }
        for (name, spec) in
            fixed.into_iter().filter(|(_, offered)| *offered).filter_map(|(name, _)| FIXED.get_key_value(name))
        {
            let description = spec.get("description").and_then(Value::as_str).unwrap_or_default().to_owned();
            let mut parameters = spec.get("parameters").cloned().unwrap_or_default();
            if let Some(Value::Object(known)) = parameters.get_mut("properties").filter(|_| has_flows && name == "call")
            {
                known.insert(
                    "use".to_owned(),
                    json!({ "type": "string", "description": PROMPTS.text("use_argument", &[]) }),
                );
            }
            if let Some(Value::Object(arguments)) = parameters.get_mut("properties")
                && project.services.is_empty()
            {
                arguments.shift_remove("service");
            }
            registry.tools.insert(name.clone(), (Kind::Fixed, Tool { name: name.clone(), description, parameters }));
        }
        registry
    }

    pub(super) fn tools(&self) -> Vec<Tool> {
        self.tools.values().map(|(_, tool)| tool.clone()).collect()
    }

    pub(super) fn get(&self, name: &str) -> Option<&(Kind, Tool)> {
        self.tools.get(name)
    }

    pub(super) fn names(&self) -> String {
        self.tools.keys().map(String::as_str).collect::<Vec<_>>().join(", ")
    }

    /// Under a name that providers accept and no other tool has.
    fn add(&mut self, kind: Kind, mut tool: Tool) {
        let is_fit = (1..=64).contains(&tool.name.len())
            && tool.name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && tool.name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if !is_fit || FIXED.contains_key(&tool.name) || self.tools.contains_key(&tool.name) {
            tool.name = format!("tool_{}", self.tools.len() + 1);
        }
        self.tools.insert(tool.name.clone(), (kind, tool));
    }
}

/// The schema of one of a fixed tool's arguments.
fn borrowed(tool: &str, argument: &str) -> (String, Value) {
    let schema = FIXED.get(tool).and_then(|tool| tool.pointer(&format!("/parameters/properties/{argument}")));
    (argument.to_owned(), schema.cloned().unwrap_or_default())
}

fn operation_tool(project: &Project, operation: &Operation) -> Tool {
    let parameters = || operation.parameters.iter().filter(|parameter| parameter.place != Place::Cookie);
    let mut properties: Map<String, Value> = Map::new();
    for parameter in parameters() {
        let schema = project.catalogue.resolve(&parameter.schema);
        let description = describe::brief(&parameter.description);
        let argument = match (schema_type(&schema), parameter.place) {
            (JsonKind::Array, Place::Query) => {
                let items = project.catalogue.resolve(schema.get("items").unwrap_or(&Value::Null));
                json!({ "type": "array", "items": { "type": argument_type(&items, true) }, "description": description })
            }
            (_, place) => json!({ "type": argument_type(&schema, place == Place::Query), "description": description }),
        };
        properties.insert(parameter.name.clone(), argument);
    }
    let body =
        operation.body.as_ref().map(|body| if body.content_type.contains("urlencoded") { "form" } else { "json" });
    let quote = (operation.method != Method::GET || operation.sounds_like_a_write()).then_some("quote");
    let identity = (!project.identities.is_empty()).then_some("as");
    for (name, schema) in
        ["step"].into_iter().chain(quote).chain(body).chain(identity).map(|name| borrowed("call", name))
    {
        properties.entry(name).or_insert(schema);
    }
    let required: Vec<&String> =
        parameters().filter(|p| p.required && p.place != Place::Header).map(|p| &p.name).collect();
    let parameters = json!({ "type": "object", "properties": properties, "required": required });
    Tool { name: operation.id.clone(), description: describe::in_full(&project.catalogue, operation), parameters }
}

/// A query's lists and objects are given as they are, and the runner writes them in the spec's style.
fn argument_type(schema: &Value, is_in_query: bool) -> &'static str {
    match schema_type(schema) {
        kind @ (JsonKind::Integer | JsonKind::Number | JsonKind::Boolean) => kind.name(),
        JsonKind::Object if is_in_query => "object",
        _ => "string",
    }
}

fn rule_tool(project: &Project, name: &str, rule: &Rule) -> Tool {
    let about: Vec<&str> = rule.about.iter().take(4).map(String::as_str).collect();
    let mut description = PROMPTS.text("rule", &[("check", &rule.check), ("about", &about.join(" / "))]);
    let mut properties: Map<String, Value> = Map::new();
    if let Some(expecting) = &rule.expecting {
        description.push_str(&PROMPTS.text("rule_expecting", &[("check", expecting)]));
        let mut schema = Map::from_iter([("description".to_owned(), PROMPTS.text("expected", &[]).into())]);
        schema.extend(kind_of(project, &expecting.left).map(|kind| ("type".to_owned(), kind.name().into())));
        properties.insert("expected".to_owned(), schema.into());
    }
    properties.extend(["quote", "step"].map(|name| borrowed("check", name)));
    Tool { name: name.to_owned(), description, parameters: json!({ "type": "object", "properties": properties }) }
}

/// The type that a small catalogue gives to the field.
fn kind_of(project: &Project, field: &Expr) -> Option<JsonKind> {
    let Expr::Subject(Subject::Path(path)) = field else { return None };
    let (catalogue, path) = (&project.catalogue, path.to_string());
    let mut fields =
        catalogue.operations.iter().take(MOST_LISTED).flat_map(|operation| catalogue.response_fields(operation));
    fields
        .find(|field| field.path == path)
        .map(|field| field.kind)
        .filter(|kind| matches!(kind, JsonKind::String | JsonKind::Number | JsonKind::Boolean))
}
