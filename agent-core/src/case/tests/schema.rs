//! The published schema and the manual stay in step with the parser.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::reading::EVERY_KEY;
use crate::case::{keys, parse};
use crate::check::Check;
use crate::{json, yaml};

const MAPPINGS: [(&str, &[&str]); 11] = [
    ("", keys::CASE),
    ("/definitions/step", keys::STEP),
    ("/definitions/annotatedCheck", keys::CHECK),
    ("/definitions/capture", keys::CAPTURE),
    ("/definitions/credentials", keys::IDENTITY),
    ("/definitions/credentials/properties/basic", keys::BASIC),
    ("/definitions/part", keys::PART),
    ("/definitions/fileBody", keys::FILE_BODY),
    ("/definitions/stream", keys::STREAM),
    ("/definitions/poll", keys::POLL),
    ("/definitions/paginate", keys::PAGINATE),
];

fn document(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(name)).unwrap()
}

fn schema() -> Value {
    json::parse(&document("schemas/case.schema.json")).unwrap()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)).collect()
}

#[test]
fn the_schema_and_the_manual_have_exactly_the_parsers_keys() {
    let (schema, manual) = (schema(), document("cases.md"));
    for (pointer, known) in MAPPINGS {
        let mapping = schema.pointer(pointer).unwrap();
        let published: BTreeSet<&str> = mapping["properties"].as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(published, known.iter().copied().collect(), "{pointer}");
        assert_eq!(mapping["additionalProperties"], false, "{pointer}");
        for key in known {
            // A flow cannot have every key of a case.
            assert!(*key == "flow" || EVERY_KEY.contains(&format!("{key}:")), "every_key.yaml lacks {key}");
            assert!(
                manual.contains(&format!("`{key}`")) || manual.contains(&format!("{key}:")),
                "the manual lacks {key}"
            );
        }
    }
}

#[test]
fn the_schema_and_the_parser_agree_on_which_cases_are_valid() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    let extras = [
        "http_status: 4xx",
        "http_status: [200, 404]",
        "http_status: 20",
        "expect: $.a exists",
        "expect: []",
        "db: a",
        "with: {}",
        "repeat: 0",
        "repeat: 1, each: {a: [1]}",
        "each: {a: []}",
        "json: 1, body: a",
        "timeout: 2s",
        "timeout: 2",
        "poll: {}",
        "paginate: true",
        "paginate: {param: a}",
        "paginate: {page: a, in: json}, json: {}",
        "paginate: {page: a, in: body}",
        "stream: true",
        "stream: {}",
        "stream: true, paginate: true",
        "body: {file: a}",
        "body: {a: 1}",
        "multipart: {a: {json: 1}}",
        "multipart: {a: {type: b}}",
        "multipart: {a: {json: 1, value: b}}",
        "retry_on: 404",
        "as: {}",
        "skip: a",
    ];
    let steps = extras.map(|extra| format!("steps: [{{request: get /a, {extra}}}]"));
    let others = [EVERY_KEY, "name: a", "steps: []", "steps: [name: a]", "uncovered: [a]", "format: 2\nskip: a"];
    let shared = [
        "flow: a\nskip: a",
        "steps: [{use: a, repeat: 2}]",
        "data: []\nsteps: [use: a]",
        "data: [a: 1]\nsteps: [use: a]",
    ];
    let manual = document("cases.md") + &document("flows-and-data.md");
    for text in steps.iter().map(String::as_str).chain(others).chain(shared).chain(blocks(&manual, "yaml")) {
        assert_eq!(validator.is_valid(&yaml::parse_lenient(text).unwrap()), parse(text).is_ok(), "{text}");
    }
}

#[test]
fn the_examples_of_the_manual_parse() {
    let (cases, checks) = (document("cases.md"), document("checks.md"));
    let (cases, checks) = (blocks(&cases, "yaml"), blocks(&checks, "check"));
    assert!(!cases.is_empty() && !checks.is_empty());
    for example in cases {
        assert_eq!(parse(example).err(), None, "{example}");
    }
    for example in checks.iter().flat_map(|block| block.trim().lines()) {
        assert_eq!(Check::parse(example).err(), None, "{example}");
    }
}
