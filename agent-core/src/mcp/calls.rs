//! The tools' definitions, and a call of one with its arguments read.

use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::refusal;
use crate::error::Error;
use crate::{json, text};

/// By name. `results` holds the output schema of each tool that has none of its own.
static TOOLS: LazyLock<Value> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/mcp/tools.toml")).unwrap_or_default());

pub(crate) enum Call {
    SearchOperations { query: String, limit: Option<usize> },
    DescribeOperations { operations: Vec<String> },
    RunCase { case: String },
    RunTask { task: String },
    RunSuite { paths: Vec<String>, tags: Vec<String> },
    SaveCase { path: String, case: String, replace: bool },
    ShowRun { run: Option<String>, case: Option<usize>, step: Option<usize>, offset: usize },
}

/// As `tools/list` gives them.
pub(crate) fn definitions() -> Value {
    let definition = |(name, written): (&String, &Value)| {
        let mut tool = Map::from_iter([("name".to_owned(), name.as_str().into())]);
        tool.extend(written.as_object().cloned().unwrap_or_default());
        tool.entry("outputSchema").or_insert_with(|| TOOLS.get("results").cloned().unwrap_or_default());
        Value::from(tool)
    };
    TOOLS.get("tool").and_then(Value::as_object).into_iter().flatten().map(definition).collect()
}

impl Call {
    /// Whether the tool's result has a verdict.
    pub(crate) fn gives_verdict(tool: &str) -> bool {
        tool.starts_with("run_")
    }

    pub(crate) fn read(tool: &str, arguments: &str) -> Result<Self, Error> {
        let given = Arguments::of(tool, arguments)?;
        Ok(match tool {
            "search_operations" => Self::SearchOperations {
                query: given.text("query")?.unwrap_or_default(),
                limit: given.count("limit", 1)?,
            },
            "describe_operations" => {
                let operations = Some(given.texts("operations")?).filter(|names| !names.is_empty());
                Self::DescribeOperations { operations: operations.ok_or_else(|| missing("operations"))? }
            }
            "run_case" => Self::RunCase { case: given.required("case")? },
            "run_task" => Self::RunTask { task: given.required("task")? },
            "run_suite" => Self::RunSuite { paths: given.texts("paths")?, tags: given.texts("tags")? },
            "save_case" => Self::SaveCase {
                path: given.required("path")?,
                case: given.required("case")?,
                replace: given.read("replace", "true or false", Value::as_bool)?.unwrap_or_default(),
            },
            "show_run" => Self::ShowRun {
                run: given.text("run")?,
                case: given.count("case", 1)?,
                step: given.count("step", 1)?,
                offset: given.count("offset", 0)?.unwrap_or_default(),
            },
            _ => return Err(no_such_tool(tool)),
        })
    }
}

struct Arguments(Map<String, Value>);

impl Arguments {
    /// One that the tool does not have is refused, so that nobody takes `allow_writes` or `base_url` to have worked.
    fn of(tool: &str, text: &str) -> Result<Self, Error> {
        let schema = TOOLS.get("tool").and_then(|tools| tools.get(tool)?.pointer("/inputSchema/properties"));
        let known = schema.and_then(Value::as_object).ok_or_else(|| no_such_tool(tool))?;
        let Ok(Value::Object(given)) = json::parse(text) else { return Err(refusal("arguments_not_object", &[])) };
        if let Some(name) = given.keys().find(|name| !known.contains_key(*name)) {
            let known = known.keys().cloned().collect::<Vec<_>>().join(", ");
            return Err(refusal("argument_unknown", &[("name", &text::shorten(name, 60)), ("known", &known)]));
        }
        Ok(Self(given))
    }

    /// Models write `null` for an argument that they leave out.
    fn read<T>(&self, name: &str, kind: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>, Error> {
        let wrong = || refusal("argument_kind", &[("name", &name), ("kind", &kind)]);
        self.0.get(name).filter(|value| !value.is_null()).map(|value| read(value).ok_or_else(wrong)).transpose()
    }

    fn text(&self, name: &str) -> Result<Option<String>, Error> {
        self.read(name, "a string", |value| value.as_str().map(str::to_owned))
    }

    fn required(&self, name: &str) -> Result<String, Error> {
        self.text(name)?.ok_or_else(|| missing(name))
    }

    fn texts(&self, name: &str) -> Result<Vec<String>, Error> {
        let texts = |value: &Value| {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            items.iter().map(|item| item.as_str().map(str::to_owned)).collect::<Option<Vec<_>>>()
        };
        Ok(self.read(name, "a list of strings", texts)?.unwrap_or_default())
    }

    /// `2.0` is a whole number to JSON Schema, and some clients write every number so.
    fn count(&self, name: &str, least: usize) -> Result<Option<usize>, Error> {
        let count = |value: &Value| value.as_f64().filter(|number| number.fract() == 0.0 && *number >= least as f64);
        Ok(self.read(name, &format!("a whole number, at least {least}"), count)?.map(|number| number as usize))
    }
}

fn missing(name: &str) -> Error {
    refusal("argument_missing", &[("name", &name)])
}

fn no_such_tool(tool: &str) -> Error {
    refusal("no_such_tool", &[("name", &text::shorten(tool, 60))])
}
