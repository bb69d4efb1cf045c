use serde_json::{Value, json};

use super::with_spec;
use crate::check::JsonPath;
use crate::options::Settings;
use crate::project::catalogue::is_fit_id;
use crate::project::{Place, Project, glossary};
use crate::shape::child_path;

fn spec_of(requests: &[(&str, &str)]) -> Value {
    let mut spec = json!({"openapi": "3.0.0", "paths": {}});
    for (request, summary) in requests {
        let (method, path) = request.split_once(' ').unwrap();
        spec["paths"][path][method] = json!({"summary": summary});
    }
    spec
}

#[test]
fn the_base_path_is_added_once_and_the_host_never() {
    let path = |base_url: &str, more: &str, server: &str| {
        let mut spec = spec_of(&[("get /pets", "")]);
        spec["servers"] = json!([{"url": server, "variables": {"v": {"default": "v2"}}}]);
        let project = with_spec(&format!("{more}\n[env.a]\nbase_url = '{base_url}'"), &spec);
        assert_eq!(project.target.base_url.host_str(), Some("a.test"));
        project.catalogue.operations[0].path.clone()
    };
    assert_eq!(path("http://a.test", "", "https://b.test/api/v1/"), "/api/v1/pets");
    assert_eq!(path("http://a.test/api/v1/", "", "/api/v1"), "/pets");
    assert_eq!(path("http://a.test/api", "", "//b.test/api/{v}"), "/v2/pets");
    assert_eq!(path("http://a.test", "", "b.test:8080"), "/pets");
    assert_eq!(path("http://a.test", "base_path = ''", "/api/v1"), "/pets");
}

#[test]
fn ids_are_unique_and_fit_to_name_a_tool() {
    let long = "x".repeat(90);
    let named = |id: &str| json!({"get": {"operationId": id}, "put": {"operationId": id}});
    let paths = json!({"/a": named("list"), "/b": named("list_2"), "/用户": named("查询"), "/c": named("a.b c"), "/d": named(&long)});
    let project = with_spec("", &json!({"swagger": "2.0", "paths": paths}));
    let ids: Vec<&str> = project.catalogue.operations.iter().map(|operation| operation.id.as_str()).collect();
    assert_eq!(ids[..8], ["list", "list_3", "list_2", "list_2_2", "get", "put", "a_b_c", "a_b_c_2"]);
    assert!(ids.iter().all(|id| is_fit_id(id)) && ids[8] != ids[9]);
}

#[test]
fn the_most_specific_operation_is_found() {
    let requests = ["get /r/{id}", "get /r/search", "get /r/{id}.{kind}", "get /r/{id}/raw/{filepath}"];
    let project = with_spec("", &spec_of(&requests.map(|request| (request, ""))));
    let found =
        |path| project.catalogue.find("GET", path).map(|(op, values)| (op.path.as_str(), Value::Object(values)));
    assert_eq!(found("/r/search/"), Some(("/r/search", json!({}))));
    assert_eq!(found("/r/a%2Fb?x=1"), Some(("/r/{id}", json!({"id": "a/b"}))));
    assert_eq!(found("/r/${env.ID}").unwrap().0, "/r/{id}");
    assert_eq!(found("/r/1.2.diff").unwrap().1, json!({"id": "1.2", "kind": "diff"}));
    assert_eq!(found("/r/1/raw/a/b").unwrap().1, json!({"id": "1", "filepath": "a/b"}));
    assert_eq!(found("/r/1/other"), None);
}

#[test]
fn swagger_parameters_become_a_body() {
    let parameters = json!([
        {"name": "id", "in": "path", "type": "integer"},
        {"name": "file", "in": "formData", "type": "file", "required": true},
    ]);
    let item =
        json!({"parameters": [{"name": "id", "in": "path", "type": "string"}], "post": {"parameters": parameters}});
    let project = with_spec("", &json!({"swagger": "2.0", "security": [{"key": []}], "paths": {"/a/{id}/{n}": item}}));
    let operation = &project.catalogue.operations[0];
    let schemas: Vec<&Value> = operation.parameters_in(Place::Path).map(|parameter| &parameter.schema).collect();
    assert_eq!(schemas, [&json!({"type": "integer"}), &json!({})]);
    let body = operation.body.as_ref().unwrap();
    assert_eq!(body.content_type, "multipart/form-data");
    assert_eq!(body.schema["properties"]["file"], json!({"type": "string", "format": "binary"}));
    assert!(operation.secured && body.required);
}

#[test]
fn a_declared_operation_takes_over_the_one_with_its_route() {
    let file = "[operation.get_pet]\nrequest = 'GET /pets/{pet}'\nalways = ['$.id == ${pet}']";
    let mut spec = spec_of(&[("get /pets/{id}", "A pet")]);
    spec["servers"] = json!([{"url": "/v1"}]);
    let operations = with_spec(file, &spec).catalogue.operations.clone();
    let [operation] = operations.as_slice() else { panic!("{operations:?}") };
    assert_eq!([&operation.id, &operation.path, &operation.parameters[0].name], ["get_pet", "/v1/pets/{pet}", "pet"]);
    assert_eq!((operation.summary.as_str(), operation.always.len()), ("A pet", 1));
}

#[test]
fn recursive_and_merged_schemas_flatten_in_document_order() {
    let node = json!({"$ref": "#/$defs/Node"});
    let own = json!({"required": ["id"], "properties": {"next": {"anyOf": [node, {"type": "null"}]}, "id": {"type": "integer"}}});
    let spec = json!({"openapi": "3.1.0", "$defs": {"Node": {"allOf": [node, own, {"$ref": "#/nowhere"}]}}});
    let catalogue = with_spec("", &spec).catalogue;
    let fields = catalogue.fields(&node);
    assert!(fields.len() < 20 && fields[0].path == "$.next" && fields.iter().any(|field| field.path == "$.next.id"));
    let last = fields.last().unwrap();
    assert_eq!((last.path.as_str(), last.kind.name(), last.required), ("$.id", "number", true));
    assert_eq!(catalogue.dangling_references(), ["#/nowhere"]);
}

#[test]
fn field_paths_are_written_as_checks_print_them() {
    for name in ["a", "_a1", "a-b", "1a", "金额", "it's", "a\\b", "@type", "a b", "a.b", "a\nb", "价格（元）", ""]
    {
        let path = child_path("$", name);
        assert_eq!(JsonPath::parse(&path).unwrap().to_string(), path);
    }
}

#[test]
fn references_reach_neighbouring_files_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        crate::text::write_atomically(&folder.path().join(name), &crate::secret::Redacted::as_is(text)).unwrap()
    };
    let absolute = folder.path().join("secret.json").display().to_string();
    let outside = ["http://a.test/x.json", absolute.as_str(), "../secret.txt"];
    let mut properties = json!({"tag": {"$ref": "#/Tag"}, "owner": {"$ref": "../api.yaml#/Owner"}});
    for (name, reference) in ["a", "b", "c"].into_iter().zip(outside) {
        properties[name] = json!({"$ref": reference});
    }
    write("api.yaml", "openapi: 3.0.0\nOwner: {type: boolean}\npaths:\n  /pets:\n    $ref: my%20parts/pets.yaml\n");
    write("my parts/pets.yaml", "get:\n  responses:\n    200:\n      schema: {$ref: 'pet.json#/Pet'}\n");
    write("my parts/pet.json", &json!({"Pet": {"properties": properties}, "Tag": {"type": "string"}}).to_string());
    ["secret.json", "secret.txt"].into_iter().for_each(|name| write(name, r#"{"type": "string"}"#));
    let spec = Some(folder.path().join("api.yaml").display().to_string());
    let catalogue = super::load("", &Settings { spec, ..Settings::default() }, &[]).unwrap().catalogue;
    let kinds: Vec<&str> =
        catalogue.response_fields(&catalogue.operations[0]).into_iter().map(|f| f.kind.name()).collect();
    assert_eq!(kinds, ["string", "boolean", "", "", ""]);
}

#[test]
fn what_is_no_spec_is_refused_by_its_kind() {
    let cases = [
        ("<!DOCTYPE html>", "HTML"),
        (" \n", "empty"),
        (r#"{"info": {}, "item": []}"#, "Postman"),
        (r#"{"openapi": "4.0"}"#, "version 4.0"),
        ("{\"openapi\": \"3.0.0\",\n}", "line 2"),
        ("a: 1", "no `openapi`"),
        (&"[".repeat(5000), "recursion"),
    ];
    for (text, part) in cases {
        let error = Project::for_test(Some(""), None).add_spec(text).unwrap_err().to_string();
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn search_crosses_languages_and_prefers_the_plainest_match() {
    let spec = spec_of(&[
        ("post /books/{id}/reviews", "Create a book review"),
        ("post /books", "Create a book"),
        ("patch /books/{id}", "Edit a book"),
        ("delete /books/{id}", "Delete a book"),
        ("get /yh", "查询用户列表"),
        ("post /x1", "核销卡券"),
        ("get /bookShelves", ""),
    ]);
    let project = with_spec("[words]\nshelves = ['书架']", &spec);
    let best = |words| project.catalogue.search(words, 1).first().map(|operation| operation.request());
    let expected = [
        ("新建图书", "POST /books"),
        ("remove the books", "DELETE /books/{id}"),
        ("归档图书", "PATCH /books/{id}"),
        ("list users", "GET /yh"),
        ("核销", "POST /x1"),
        ("书架", "GET /bookShelves"),
        ("PATCH /books/7", "PATCH /books/{id}"),
    ];
    for (words, request) in expected {
        assert_eq!(best(words).as_deref(), Some(request), "{words}");
    }
    assert_eq!(best("weather"), None);
    assert!(glossary::entries().count() > 300);
}
