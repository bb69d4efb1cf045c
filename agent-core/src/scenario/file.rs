//! The scenario file. As with cases, whatever could let a wrong agent pass is refused with its line.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value};

use super::assertion::{Assertion, Kind};
use crate::case::Problem;
use crate::check::Check;
use crate::runner::schedule::Job;
use crate::text;
use crate::yaml::{self, Faults, Fields, Node};

const MAX_BYTES: u64 = 4 << 20;
const LOOKED_AT: u64 = 64 << 20;
pub(super) const DEFAULT_LIMITS: Limits = Limits { latency: Duration::from_secs(10), tool_calls: 5 };
const SCENARIO_KEYS: [&str; 13] = [
    "format",
    "name",
    "description",
    "tags",
    "skip",
    "serial",
    "agent",
    "timeout",
    "max_latency_ms",
    "max_tool_calls",
    "allow_loops",
    "tool_results",
    "steps",
];
const TURN_KEYS: [&str; 14] = [
    "name",
    "user_input",
    "tool_called",
    "tool_not_called",
    "tool_order",
    "tool_arguments",
    "response_contains",
    "response_contains_any",
    "response_not_contains",
    "response_matches",
    "expect",
    "max_latency_ms",
    "max_tool_calls",
    "tool_results",
];
const HINTS: [(&str, &str); 6] = [
    ("turns", "steps"),
    ("input", "user_input"),
    ("user", "user_input"),
    ("contains", "response_contains"),
    ("arguments", "tool_arguments"),
    ("stubs", "tool_results"),
];

#[derive(Debug, Clone)]
pub(crate) struct Scenario {
    pub name: String,
    pub tags: Vec<String>,
    pub file: Option<PathBuf>,
    pub line: usize,
    /// `None` is this product's own agent.
    pub agent: Option<String>,
    pub(super) skip: Option<String>,
    pub(super) serial: bool,
    pub(super) timeout: Option<Duration>,
    pub(super) allow_loops: bool,
    pub(super) turns: Vec<Turn>,
}

#[derive(Debug, Clone)]
pub(super) struct Turn {
    pub name: Option<String>,
    pub line: usize,
    /// A template.
    pub input: String,
    pub assertions: Vec<Assertion>,
    pub limits: Limits,
    /// What each stubbed tool of a bare model answers.
    pub tool_results: Map<String, Value>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Limits {
    pub latency: Duration,
    pub tool_calls: usize,
}

impl Job for Scenario {
    fn name(&self) -> &str {
        &self.name
    }

    fn tags(&self) -> &[String] {
        &self.tags
    }

    fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    fn is_serial(&self) -> bool {
        self.serial
    }
}

/// The scenarios in these files and folders, and the problems of all the files. In a folder, YAML that is clearly
/// something else (a case, a spec) is passed over; a broken scenario never is.
pub(crate) fn load(paths: &[PathBuf]) -> (Vec<Scenario>, Vec<Problem>) {
    let (files, mut problems) = crate::case::yaml_files(paths);
    let mut scenarios = Vec::new();
    for file in files {
        match read(&file.path) {
            Ok(read) => scenarios.extend(read),
            Err(_) if !file.named && text::read(&file.path, LOOKED_AT).is_ok_and(|text| is_foreign(&text)) => {}
            Err(faults) => problems.extend(faults),
        }
    }
    (scenarios, problems)
}

fn is_foreign(text: &str) -> bool {
    let starts = |keys: &[&str]| text.lines().any(|line| keys.iter().any(|key| line.starts_with(key)));
    let has_turn = ["user_input", "tool_called", "response_contains"].iter().any(|key| text.contains(key));
    starts(&["openapi:", "swagger:"]) || (!has_turn && (text.contains("request:") || !starts(&["steps", "turns"])))
}

/// All the scenarios of a file, or all its problems. One with no name is called after the file.
fn read(path: &Path) -> Result<Vec<Scenario>, Vec<Problem>> {
    let unreadable = |error: text::TextError| vec![Problem { file: None, line: None, message: error.to_string() }];
    let in_file = |problem| Problem { file: Some(path.to_owned()), ..problem };
    let text = text::read(path, MAX_BYTES).map_err(unreadable)?;
    let mut scenarios = parse(&text).map_err(|problems| problems.into_iter().map(in_file).collect::<Vec<_>>())?;
    let (stem, several) = (path.file_stem().unwrap_or_default().to_string_lossy(), scenarios.len() > 1);
    for (scenario, number) in scenarios.iter_mut().zip(1..) {
        scenario.file = Some(path.to_owned());
        if scenario.name.is_empty() {
            scenario.name = if several { format!("{stem} ({number})") } else { stem.to_string() };
        }
    }
    Ok(scenarios)
}

pub(super) fn parse(text: &str) -> Result<Vec<Scenario>, Vec<Problem>> {
    let mut faults = Faults::default();
    let documents = yaml::parse_strict(text, &mut faults);
    let scenarios: Vec<_> = documents.iter().filter_map(|document| scenario(document, &mut faults)).collect();
    let scenarios =
        faults.finish(scenarios).map_err(|faults| faults.into_iter().map(Problem::from).collect::<Vec<_>>())?;
    if scenarios.is_empty() {
        let message = "the file holds no scenario; write `steps:` and a turn with `user_input`".to_owned();
        return Err(vec![Problem { file: None, line: Some(1), message }]);
    }
    Ok(scenarios)
}

fn scenario(node: &Node, faults: &mut Faults) -> Option<Scenario> {
    if node.get("steps").is_some_and(|steps| steps.one_or_many().iter().any(|step| step.get("request").is_some())) {
        return faults.refuse(node.line, "this is a case, not a scenario; run it with `test-agent test`");
    }
    let fields = node.fields_with_hints("a scenario", &SCENARIO_KEYS, &HINTS, faults)?;
    if let Some(format) = fields.read("format", faults, Node::count).filter(|format| *format != 1) {
        return faults.refuse(node.line, format!("the file has format {format}, and this test-agent reads format 1"));
    }
    fields.read("description", faults, Node::label);
    let limits = limits(&fields, DEFAULT_LIMITS, faults);
    let tool_results = fields.read("tool_results", faults, Node::object).unwrap_or_default();
    let steps = fields.require("steps", faults)?;
    let turns = steps.list("steps", faults)?;
    if turns.is_empty() {
        faults.add(steps.line, "`steps` is empty; add a turn with `user_input`");
    }
    Some(Scenario {
        name: fields.read("name", faults, Node::label).unwrap_or_default(),
        tags: fields.read("tags", faults, Node::texts).unwrap_or_default(),
        file: None,
        line: node.line,
        agent: fields.read("agent", faults, Node::text),
        skip: fields.read("skip", faults, crate::case::read_skip),
        serial: fields.read("serial", faults, Node::boolean).unwrap_or_default(),
        timeout: fields.read("timeout", faults, Node::duration),
        allow_loops: fields.read("allow_loops", faults, Node::boolean).unwrap_or_default(),
        turns: turns.iter().filter_map(|node| turn(node, limits, &tool_results, faults)).collect(),
    })
}

fn limits(fields: &Fields<'_>, inherited: Limits, faults: &mut Faults) -> Limits {
    let latency = fields.read("max_latency_ms", faults, |node, what, faults| match node.count(what, faults)? {
        0 => node.mismatch(what, "above 0", faults),
        milliseconds => Some(Duration::from_millis(milliseconds as u64)),
    });
    let tool_calls = fields.read("max_tool_calls", faults, Node::count);
    Limits { latency: latency.unwrap_or(inherited.latency), tool_calls: tool_calls.unwrap_or(inherited.tool_calls) }
}

fn turn(node: &Node, inherited: Limits, results: &Map<String, Value>, faults: &mut Faults) -> Option<Turn> {
    let fields = node.fields_with_hints("a turn", &TURN_KEYS, &HINTS, faults)?;
    let limits = limits(&fields, inherited, faults);
    let mut assertions = Vec::new();
    for entry in node.entries("a turn", faults)? {
        let kinds = kinds(&entry.key, &entry.value, limits, faults);
        assertions.extend(kinds.into_iter().map(|kind| Assertion { kind, line: entry.line }));
    }
    let mut tool_results = results.clone();
    tool_results.extend(fields.read("tool_results", faults, Node::object).unwrap_or_default());
    Some(Turn {
        name: fields.read("name", faults, Node::label),
        line: node.line,
        input: fields.require("user_input", faults)?.text("user_input", faults)?,
        assertions,
        limits,
        tool_results,
    })
}

/// What one key of a turn asserts.
fn kinds(key: &str, node: &Node, limits: Limits, faults: &mut Faults) -> Vec<Kind> {
    let mut each = |kind: fn(String) -> Kind| words(key, node, faults).into_iter().map(kind).collect();
    match key {
        "tool_called" => each(Kind::Called),
        "tool_not_called" => each(Kind::NotCalled),
        "response_contains" => each(Kind::Contains),
        "response_not_contains" => each(Kind::Lacks),
        "tool_order" => vec![Kind::Order(words(key, node, faults))],
        "response_contains_any" => vec![Kind::ContainsAny(words(key, node, faults))],
        "response_matches" => parsed(key, node, faults, |text| regex::Regex::new(text).map(Kind::Matches)),
        "expect" => parsed(key, node, faults, |text| Check::parse(text).map(|check| Kind::Check(Box::new(check)))),
        "tool_arguments" => arguments(node, faults).unwrap_or_default(),
        "max_tool_calls" => vec![Kind::MaxCalls(limits.tool_calls)],
        "max_latency_ms" => vec![Kind::MaxLatency(limits.latency)],
        _ => Vec::new(),
    }
}

/// One text or several. No list is empty and no text is, since any reply would satisfy that.
fn words(key: &str, node: &Node, faults: &mut Faults) -> Vec<String> {
    let words = node.texts(key, faults).unwrap_or_default();
    if node.one_or_many().is_empty() || words.iter().any(|word| word.trim().is_empty()) {
        faults.add(node.line, format!("`{key}` is empty, so it would check nothing; fill it in or remove it"));
    }
    // `[a，b]` and `a, b` are one text to YAML, and a name like that is never called.
    if let Some(word) =
        words.iter().find(|word| key.starts_with("tool_") && word.contains([',', '，', '、', '[', '【']))
    {
        faults.add(node.line, format!("`{word}` is read as one tool's name; write a list as [first, second]"));
    }
    words
}

fn parsed<E: std::fmt::Display>(
    key: &str,
    node: &Node,
    faults: &mut Faults,
    parse: fn(&str) -> Result<Kind, E>,
) -> Vec<Kind> {
    let texts = words(key, node, faults);
    texts
        .iter()
        .filter_map(|text| parse(text).map_err(|error| faults.add(node.line, format!("`{key}`: {error}"))).ok())
        .collect()
}

fn arguments(node: &Node, faults: &mut Faults) -> Option<Vec<Kind>> {
    let tools = node.entries("tool_arguments", faults)?;
    let wanted = tools.iter().filter_map(|tool| Some((tool.key.clone(), tool.value.object(&tool.key, faults)?)));
    let wanted: Vec<_> = wanted.collect();
    if tools.is_empty() || wanted.iter().any(|(_, arguments)| arguments.is_empty()) {
        faults.add(node.line, "`tool_arguments` names no argument; write it as {tool: {argument: value}}");
    }
    Some(wanted.into_iter().map(|(tool, arguments)| Kind::Arguments(tool, arguments)).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn limits_pass_from_the_scenario_to_its_turns() {
        let text = "max_latency_ms: 300\nsteps:\n  - user_input: 12345\n  - {user_input: b, max_tool_calls: 0}\n";
        let turns = parse(text).unwrap().remove(0).turns;
        let read = |turn: &Turn| (turn.limits.latency.as_millis(), turn.limits.tool_calls, turn.assertions.len());
        assert_eq!((read(&turns[0]), read(&turns[1]), turns[0].input.as_str()), ((300, 5, 0), (300, 0, 1), "12345"));
    }

    #[test]
    fn what_would_check_nothing_is_refused_with_its_line() {
        for (line, fix) in [
            ("tool_caled: a", "did you mean `tool_called`"),
            ("response_contains: []", "would check nothing"),
            ("response_contains: ['']", "would check nothing"),
            ("tool_not_called: a, b", "write a list"),
            ("tool_not_called: [a，b]", "write a list"),
            ("tool_arguments: {a: {}}", "names no argument"),
            ("response_matches: '('", "`response_matches`"),
            ("max_latency_ms: 5s", "whole number"),
            ("user_input: again", "user_input"),
        ] {
            let problems = parse(&format!("steps:\n  - user_input: hi\n    {line}\n")).unwrap_err();
            assert!(problems[0].line == Some(3) && problems[0].message.contains(fix), "{line}: {problems:?}");
        }
        assert!(
            parse("steps: []").is_err() && parse("").is_err() && parse("format: 2\nsteps: [{user_input: a}]").is_err()
        );
    }

    proptest! {
        #[test]
        fn a_damaged_file_is_read_or_refused(at in 0_usize..90, noise in "[-:\\[\\]{}#'\"\n a1$]{0,3}") {
            let mut text = "name: a\nsteps:\n  - user_input: b\n    tool_order: [c, d]\n    tool_arguments: {c: {e: 1}}\n".to_owned();
            text.insert_str(at.min(text.len()), &noise);
            let sound = parse(&text).map_or_else(|problems| !problems.is_empty(), |read| read.iter().all(|one| !one.turns.is_empty()));
            prop_assert!(sound);
        }
    }
}
