//! The `[agent.NAME]` tables.

use hyper::Method;
use serde_json::json;

use super::table::{Setting, Table};
use super::{keys, sections};
use crate::check::{JsonPath, Segment};
use crate::project::{
    AgentKind, AgentSettings, BareSettings, ProgramSettings, ServiceSettings, StubbedTool, SystemPrompt,
};

/// The key that is present says which kind of agent it is. `file` is how messages refer to the project file.
pub(super) fn read(setting: &Setting<'_>, file: &str) -> Option<AgentSettings> {
    let kind = if setting.has("command") {
        AgentKind::Program(program(&setting.table(keys::PROGRAM_AGENT)?)?)
    } else if setting.has("url") {
        AgentKind::Service(service(&setting.table(keys::SERVICE_AGENT)?)?.into())
    } else if setting.has("system") || setting.has("system_file") {
        AgentKind::Bare(bare(&setting.table(keys::BARE_AGENT)?)?)
    } else {
        return setting
            .accept(Err("give it `command` (a program), `url` (an HTTP service) or `system` (a bare model)"));
    };
    Some(AgentSettings { place: format!("{file}:{}", setting.line), kind })
}

fn program(table: &Table<'_>) -> Option<ProgramSettings> {
    let env = table.named("env", |_, value| value.template());
    Some(ProgramSettings { command: table.required("command", sections::arguments)?, env })
}

fn service(table: &Table<'_>) -> Option<ServiceSettings> {
    let path = |setting: &Setting<'_>| setting.accept(JsonPath::parse(&setting.text()?));
    let field = |name: &str| JsonPath::from_segments(&[Segment::Name(name.to_owned())]);
    let calls = table.optional("tool_calls", |setting| {
        let (all, text) = (path(setting)?, setting.text()?);
        let list_end = ["[*", "[?", ".*"].iter().filter_map(|many| text.find(many)).min();
        Some((all, setting.accept(JsonPath::parse(list_end.and_then(|end| text.get(..end)).unwrap_or(&text)))?))
    });
    let (tool_calls, tool_list) = calls.unwrap_or_else(|| (field("tool_calls"), field("tool_calls")));
    Some(ServiceSettings {
        method: table.optional("method", method).unwrap_or(Method::POST),
        headers: table.named("headers", |_, value| value.template()),
        json: table.optional("json", Setting::json_template),
        response: table.optional("response", path).unwrap_or_else(|| field("response")),
        tool_calls,
        tool_list,
        conversation_id: table.optional("conversation_id", path),
        url: table.required("url", Setting::template)?,
    })
}

fn method(setting: &Setting<'_>) -> Option<Method> {
    let name = setting.text()?.to_uppercase();
    setting.accept(name.parse().map_err(|_| format!("`{name}` is not an HTTP method")))
}

fn bare(table: &Table<'_>) -> Option<BareSettings> {
    Some(BareSettings {
        model: table.optional("model", Setting::text),
        tools: table.named("tools", |_, setting| stubbed_tool(setting)),
        system: match (table.get("system"), table.get("system_file")) {
            (Some(text), None) => SystemPrompt::Text(text.text()?),
            (None, Some(file)) => SystemPrompt::File(file.text()?),
            _ => return table.own.accept(Err("give either `system` or `system_file`")),
        },
    })
}

fn stubbed_tool(setting: &Setting<'_>) -> Option<StubbedTool> {
    let table = setting.table(keys::STUBBED_TOOL)?;
    let parameters = table.optional("parameters", Setting::json);
    Some(StubbedTool {
        description: table.optional("description", Setting::text).unwrap_or_default(),
        parameters: parameters.unwrap_or_else(|| json!({"type": "object", "properties": {}})),
    })
}
