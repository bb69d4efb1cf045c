//! Requests: styles, servers and discriminators.

use e2e::{ScriptedModel, Server, Shown, Value, json, model};

use crate::{agreeable, named, project, run_happy_paths, spec, taking};

fn with(mut base: Value, more: &Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

fn get(parameters: &[Value]) -> Value {
    json!({"get": {"operationId": "find", "parameters": parameters, "responses": {"200": {"description": "ok"}}}})
}

fn ids(more: &Value) -> Value {
    let schema = json!({"type": "array", "items": {"type": "string"}});
    with(json!({"name": "tags", "in": "query", "required": true, "schema": schema, "example": ["a", "b,c"]}), more)
}

fn page(more: &Value) -> Value {
    let properties = json!({"number": {"type": "integer", "example": 1}, "size": {"type": "integer", "example": 15}});
    let schema = json!({"type": "object", "required": ["number", "size"], "properties": properties});
    let content = json!({"content": {"application/json": {"schema": schema}}});
    let described = if more.get("content").is_some() { content } else { with(json!({"schema": schema}), more) };
    with(json!({"name": "page", "in": "query", "required": true}), &described)
}

fn queries(server: &Server) -> Vec<String> {
    server.requests().into_iter().map(|request| request.query).collect()
}

#[test]
fn generated_and_written_cases_send_a_query_in_the_style_of_the_spec() {
    let swagger = |format: &Value| {
        let list = json!({"name": "tags", "in": "query", "required": true, "type": "array", "x-example": ["a", "b,c"]});
        with(with(list, &json!({"items": {"type": "string"}})), format)
    };
    let styles = [
        (ids(&json!({})), "tags=a&tags=b%2Cc"),
        (ids(&json!({"explode": false})), "tags=a,b%2Cc"),
        (ids(&json!({"style": "spaceDelimited"})), "tags=a%20b%2Cc"),
        (ids(&json!({"style": "pipeDelimited", "explode": true})), "tags=a&tags=b%2Cc"),
        (page(&json!({})), "number=1&size=15"),
        (page(&json!({"style": "form", "explode": false})), "page=number,1,size,15"),
        (page(&json!({"style": "deepObject"})), "page%5Bnumber%5D=1&page%5Bsize%5D=15"),
        (page(&json!({"content": true})), "page=%7B%22number%22%3A1%2C%22size%22%3A15%7D"),
        (swagger(&json!({})), "tags=a,b%2Cc"),
        (swagger(&json!({"collectionFormat": "multi"})), "tags=a&tags=b%2Cc"),
        (swagger(&json!({"collectionFormat": "pipes"})), "tags=a%7Cb%2Cc"),
        (swagger(&json!({"collectionFormat": "tsv"})), "tags=a%09b%2Cc"),
    ];
    for (parameter, sent) in styles {
        let query = if parameter["name"] == "tags" { "tags: [a, 'b,c']" } else { "page: {number: 1, size: 15}" };
        let server = agreeable();
        let sandbox = project(&server, &spec(&json!({"/books": get(&[parameter])}), &json!({})));
        run_happy_paths(&sandbox);
        sandbox.write(
            "a.yaml",
            format!("steps:\n  - request: GET /books\n    query: {{{query}}}\n    http_status: 200\n"),
        );
        sandbox.run(["test", "a.yaml"]).assert_code(0);
        assert_eq!(queries(&server), [sent, sent]);
    }
}

#[test]
fn a_planned_step_and_its_saved_case_send_the_same_styles() {
    let server = agreeable();
    let parameters = [ids(&json!({"explode": false})), page(&json!({"style": "deepObject"}))];
    let sandbox = project(&server, &spec(&json!({"/books": get(&parameters)}), &json!({})));
    let llm = ScriptedModel::qualified(|request| {
        if let Some(shown) = Shown::of(request) {
            return model::text(shown.approval().to_string());
        }
        model::tool_calls([
            ("find", json!({"tags": ["new", "used"], "page": {"size": 15}})),
            ("check", json!({"check": "http_status == 200", "quote": "comes back with 200"})),
            ("finish", json!({})),
        ])
    });
    let task = "Browsing new and used books, 15 at a time, comes back with 200";
    sandbox.command(["run", task, "--save", "a.yaml"]).envs(llm.env()).run().assert_code(0);
    sandbox.run(["test", "a.yaml"]).assert_code(0);
    assert_eq!(queries(&server), ["tags=new,used&page%5Bsize%5D=15"; 2]);
}

#[test]
fn forms_headers_and_paths_have_styles_too_and_text_stays_text() {
    let server = agreeable();
    let encoding = json!({"tags": {"explode": false}, "card": {"style": "deepObject"}});
    let parameters = [
        ids(&json!({"in": "header", "name": "X-Tags"})),
        json!({"name": "filter", "in": "query", "schema": {"type": "string"}}),
    ];
    let body = json!({"content": {"application/x-www-form-urlencoded": {"encoding": encoding}}});
    let shelf = json!({"name": "shelf", "in": "path", "style": "matrix", "example": 5, "schema": {"type": "integer"}});
    let paths =
        json!({"/pay": {"post": {"parameters": parameters, "requestBody": body}}, "/at/{shelf}": get(&[shelf])});
    let sandbox = project(&server, &spec(&paths, &json!({})));
    let step = json!({
        "request": "POST /pay", "headers": {"x-tags": ["a", "b"]}, "query": {"filter": {"a": 1}},
        "form": {"tags": [1, 2], "card": {"cvc": [7]}, "other": [3, 4]}, "http_status": 200,
    });
    sandbox.write("a.yaml", json!({"steps": [step]}).to_string());
    sandbox.run(["test", "a.yaml"]).assert_code(0);
    let sent = &server.requests()[0];
    assert_eq!(sent.text(), "tags=1%2C2&card%5Bcvc%5D%5B%5D=7&other=3&other=4");
    assert_eq!((sent.header("x-tags"), sent.query.as_str()), (Some("a,b"), "filter=%7B%22a%22%3A1%7D"));
    run_happy_paths(&sandbox);
    assert!(server.lines().contains(&"GET /at/;shelf=5".to_owned()), "{:?}", server.lines());
}

#[test]
fn own_servers_give_the_base_path_and_never_the_host() {
    let (server, other) = (agreeable(), agreeable());
    let ok = json!({"responses": {"200": {"description": "ok"}}});
    let served = |url: &str| json!({"servers": [{"url": url, "variables": {"v": {"default": "v3"}}}]});
    let paths = json!({
        "/a": {"get": ok},
        "/b": with(served("/v2"), &json!({"get": ok})),
        "/c": with(served("/v2"), &json!({"get": with(served("/{v}"), &ok)})),
        "/d": {"get": with(served(&format!("{}/files", other.url())), &ok)},
        "/e": {"get": with(served("/v2"), &ok)},
    });
    let sandbox = project(&server, &with(spec(&paths, &json!({})), &served("https://books.invalid/v1")));
    sandbox.write("test-agent.toml", format!("{}deny = 'GET /e'\n", sandbox.read("test-agent.toml")));
    run_happy_paths(&sandbox);
    let mut lines = server.lines();
    lines.sort();
    assert_eq!(lines, ["GET /files/d", "GET /v1/a", "GET /v2/b", "GET /v3/c"]);
    assert_eq!(other.connections(), 0);
    sandbox.run(["doctor"]).assert_stdout_has("`servers` at GET /files/d names another host");
    let below = format!("{}/v1", server.url());
    sandbox.run(["doctor", "--base-url", &below]).assert_stdout_has("leads outside the base URL");
}

#[test]
fn a_generated_body_has_the_tag_of_its_alternative() {
    let files = json!([{"$ref": "./Drink.yaml"}, {"$ref": "./Cake.yaml"}]);
    let mapped =
        |mapping: Value| json!({"oneOf": files, "discriminator": {"propertyName": "kind", "mapping": mapping}});
    let to_files = mapped(json!({"beverage": "./Drink.yaml", "dessert": "Cake.yaml"}));
    let schemas = json!({
        "Pet": {"type": "object", "discriminator": {"propertyName": "kind", "mapping": {"cat": "Cat"}}},
        "Cat": {"allOf": [named("Pet"), {"required": ["lives"], "properties": {"lives": {"const": 9}}}]},
        "Dog": {"allOf": [named("Pet")]},
    });
    let bodies = [
        (json!({"schema": to_files}), json!({"kind": "beverage", "ml": 330})),
        (json!({"schema": to_files, "example": {"kind": "dessert"}}), json!({"kind": "dessert", "slices": 8})),
        (json!({"schema": mapped(json!({}))}), json!({"kind": "Drink", "ml": 330})),
        (json!({"schema": named("Pet")}), json!({"kind": "cat", "lives": 9})),
        (json!({"schema": named("Dog")}), json!({"kind": "Dog"})),
    ];
    for (media, sent) in bodies {
        let server = agreeable();
        let sandbox = project(&server, &spec(&json!({"/menu": {"post": taking(&media)}}), &schemas));
        sandbox.write("Drink.yaml", "required: [ml]\nproperties: {ml: {const: 330}}\n");
        sandbox.write("Cake.yaml", "required: [slices]\nproperties: {slices: {const: 8}}\n");
        run_happy_paths(&sandbox);
        assert_eq!(server.requests()[0].json(), sent, "{media}");
    }
}

#[test]
fn a_generated_upload_gives_each_part_its_type() {
    let properties = json!({
        "meta": {"type": "object", "required": ["pages"], "properties": {"pages": {"const": 3}}},
        "scan": {"type": "string", "contentMediaType": "application/pdf"},
        "photos": {"type": "array", "items": {}},
        "tags": {"type": "array", "items": {"type": "string"}, "example": ["a", "b"]},
    });
    let schema = json!({"required": ["meta", "scan", "photos", "tags"], "properties": properties});
    let media = json!({"schema": schema, "encoding": {"photos": {"contentType": "image/png, image/jpeg"}}});
    let mut upload = taking(&json!({}));
    upload["requestBody"]["content"] = json!({"multipart/form-data": media});
    let server = agreeable();
    run_happy_paths(&project(&server, &spec(&json!({"/notes": {"post": upload}}), &json!({}))));
    let sent = server.requests()[0].text().replace("\r\n", "|");
    let parts = [
        r#"name="meta"|Content-Type: application/json||{"pages":3}|"#,
        r#"name="scan"; filename="upload.txt"|Content-Type: application/pdf||"#,
        r#"name="photos"; filename="upload.txt"|Content-Type: image/png||"#,
        r#"name="tags"||a|"#,
        r#"name="tags"||b|"#,
    ];
    assert!(parts.iter().all(|part| sent.contains(part)), "{sent}");
}
