//! The JSONPath Compliance Test Suite for RFC 9535.

use std::path::Path;

use serde_json::Value;

use crate::check::JsonPath;
use crate::json;

#[test]
#[ignore = "needs ../shared/data/jsonpath/cts.json"]
fn every_case_of_the_public_rfc_9535_suite_passes() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/jsonpath/cts.json");
    let suite = json::parse(&std::fs::read_to_string(file).unwrap()).unwrap();
    let cases = suite["tests"].as_array().unwrap();
    let failed: Vec<_> = cases
        .iter()
        .filter(|case| !passes(case))
        .map(|case| format!("{} {}", case["name"], case["selector"]))
        .collect();
    assert!(cases.len() > 600 && failed.is_empty(), "of {}: {failed:#?}", cases.len());
}

fn passes(case: &Value) -> bool {
    let Ok(path) = JsonPath::parse(case["selector"].as_str().unwrap()) else { return case["invalid_selector"] == true };
    let found: Value = path.select(&case["document"]).into_iter().cloned().collect();
    let mut accepted = case["results"].as_array().into_iter().flatten().chain([&case["result"]]);
    accepted.any(|result| json::same(result, &found)) && JsonPath::parse(&path.to_string()) == Ok(path)
}
