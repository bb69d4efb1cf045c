//! Each keyword is used or reported.

use e2e::{Value, json};

use crate::{agreeable, named, project, returning, spec, taking};

#[test]
fn generated_cases_test_the_tightest_limit_however_it_is_written() {
    let whole: Value = serde_json::from_str("20.0").unwrap();
    let note = json!({"allOf": [{"type": "string", "maxLength": whole}, {"maxLength": 90}]});
    let schema =
        json!({"required": ["note"], "properties": {"note": note, "size": {"type": "integer", "maximum": "7"}}});
    let sandbox =
        project(&agreeable(), &spec(&json!({"/notes": {"post": taking(&json!({"schema": schema}))}}), &json!({})));
    let summary = sandbox.run(["generate", "--out", "gen", "--leave-data", "--format", "json"]).assert_code(0).json();
    let names = summary["operations"][0]["cases"].to_string();
    assert!(names.contains("rejects note of length 21") && names.contains("rejects size = 8"), "{names}");
    assert_eq!(summary["unused_keywords"], json!([]));
}

#[test]
fn doctor_and_generate_name_each_keyword_that_has_no_effect() {
    let properties = json!({
        "title": {"type": "string", "maxlength": 5, "minLength": "few", "x-note": 1, "description": "fine"},
        "isbn": {"type": "string", "pattern": "(", "not": {"const": "0"}},
    });
    let schemas = json!({"Book": {"properties": properties}, "Unreached": {"wrong": 1}});
    let mut list = returning(&json!({"items": named("Book")}));
    list["parameters"] = json!([{"name": "q", "in": "query", "style": "fancy", "schema": {"type": "string"}}]);
    let paths = json!({"/books": {"get": list, "post": taking(&json!({"schema": named("Book")}))}});
    let server = agreeable();
    let sandbox = project(&server, &spec(&paths, &schemas));
    let lines = [
        "`style: \"fancy\"` at GET /books q is not understood",
        "`maxlength` at #/components/schemas/Book/properties/title is not understood",
        "`minLength: \"few\"` at",
        "`pattern: \"(\"` at",
        "`not` at #/components/schemas/Book/properties/isbn is not used in making requests",
    ];
    for run in [sandbox.run(["doctor"]), sandbox.run(["generate", "--out", "gen"])] {
        lines.iter().for_each(|line| _ = run.assert_code(0).assert_stdout_has(line));
    }
    assert!(sandbox.read("gen/spec-coverage.md").contains("maxlength"));
    let summary = sandbox.run(["generate", "--out", "gen", "--format", "json"]).json();
    assert_eq!(summary["unused_keywords"].as_array().unwrap().len(), lines.len(), "{summary}");
}
