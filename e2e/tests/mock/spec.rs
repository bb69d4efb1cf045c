//! The OpenAPI document stays true to the mock.

use std::collections::BTreeSet;
use std::process::Command;

use e2e::{Fetch, Fetched, Mock, Sandbox, Services, Value, json, wait_until};

/// Calls operations by their id, and holds each answer against the document.
struct Api {
    mock: Mock,
    spec: Value,
    seen: BTreeSet<(String, String)>,
}

/// What one call is made of, besides its operation.
#[derive(Clone, Default)]
struct Call {
    token: Option<String>,
    id: String,
    query: &'static str,
    key: Option<String>,
    body: Option<Value>,
}

impl Call {
    fn with(&self, body: Value) -> Self {
        Self { body: Some(body), ..self.clone() }
    }

    fn on(&self, id: &str) -> Self {
        Self { id: id.to_owned(), ..self.clone() }
    }

    fn keyed(&self, key: &str) -> Self {
        Self { key: Some(key.to_owned()), ..self.clone() }
    }
}

impl Api {
    fn start() -> Self {
        let mock = Mock::start();
        let mut spec = Fetch::new("GET", format!("{}/openapi.json", mock.url())).send().json();
        allow_nulls(&mut spec);
        Self { mock, spec, seen: BTreeSet::new() }
    }

    /// Each operation, with its path and method.
    fn operations(&self) -> impl Iterator<Item = (&String, &String, &Value)> {
        let paths = self.spec["paths"].as_object().unwrap().iter();
        paths.flat_map(|(path, item)| item.as_object().unwrap().iter().map(move |(method, it)| (path, method, it)))
    }

    fn as_user(&self, user: &str) -> Call {
        Call { token: Some(self.mock.token(user)), ..Call::default() }
    }

    fn send(&self, name: &str, call: &Call) -> (Fetched, &Value) {
        let (path, method, operation) = self.operations().find(|(.., it)| it["operationId"] == name).unwrap();
        let url = format!("{}{}{}", self.mock.url(), path.replace("{order_id}", &call.id), call.query);
        let mut fetch = Fetch::new(&method.to_uppercase(), url);
        fetch = call.token.iter().fold(fetch, |fetch, token| fetch.bearer(token));
        fetch = call.key.iter().fold(fetch, |fetch, key| fetch.header("Idempotency-Key", key));
        (call.body.iter().fold(fetch, Fetch::json).send(), operation)
    }

    /// Gives the `data` of the answer.
    #[track_caller]
    fn expect(&mut self, status: u16, name: &str, call: &Call) -> Value {
        let (answer, operation) = self.send(name, call);
        assert_eq!(answer.status, status, "{name}: {answer:?}");
        let declared = &operation["responses"][status.to_string()];
        let declared = declared["$ref"].as_str().map_or(declared, |to| self.spec.pointer(&to[1..]).unwrap());
        assert!(declared.is_object(), "{name} does not declare {status}");
        match declared.pointer("/content/application~1json/schema") {
            Some(schema) => self.assert_conforms(&answer.json(), schema),
            None => assert_eq!(answer.text, ""),
        }
        for (header, about) in declared["headers"].as_object().into_iter().flatten() {
            assert!(about["required"] != true || answer.header(header).is_some(), "{name} lacks {header}");
        }
        self.seen.insert((name.to_owned(), status.to_string()));
        answer.json()["data"].clone()
    }

    #[track_caller]
    fn assert_conforms(&self, value: &Value, schema: &Value) {
        let schema = json!({"allOf": [schema], "components": self.spec["components"]});
        let validator = jsonschema::draft4::options().should_validate_formats(true).build(&schema).unwrap();
        let errors: Vec<String> = validator.iter_errors(value).map(|error| error.to_string()).collect();
        assert!(errors.is_empty(), "{value}: {errors:?}");
    }

    fn new_order(&mut self, user: &Call) -> Call {
        let order = self.expect(201, "create_order", &user.with(json!({"sku": "TEA", "quantity": 2})));
        let fields = order.as_object().unwrap().keys();
        let declared = self.spec["components"]["schemas"]["OrderDetail"]["properties"].as_object().unwrap().keys();
        assert!(fields.eq(declared), "{order}");
        user.on(order["order_id"].as_str().unwrap())
    }
}

/// Rewrites OpenAPI's `nullable` as JSON Schema says it.
fn allow_nulls(value: &mut Value) {
    if value["nullable"] == true {
        value["type"] = json!([value["type"], "null"]);
    }
    if let Value::Object(fields) = value {
        fields.values_mut().for_each(allow_nulls);
    }
}

#[test]
fn every_declared_response_can_be_had_and_matches_its_schema() {
    let mut api = Api::start();
    let (nobody, alice, bob) = (Call::default(), api.as_user("alice"), api.as_user("bob"));
    let (huge, unknown_field) = (json!({"note": "x".repeat(70_000)}), json!({"colour": "red"}));
    let tea = json!({"sku": "TEA", "quantity": 1});

    api.expect(200, "login", &nobody.with(json!({"user": "bob", "password": "bob-password"})));
    api.expect(401, "login", &nobody.with(json!({"user": "bob", "password": "guess"})));
    api.expect(200, "list_products", &nobody);
    api.expect(200, "query_order_detail", &nobody.on("ORDER1001"));
    api.expect(500, "query_order_detail", &nobody.on("SERVER_ERROR"));
    api.expect(401, "create_order", &nobody.with(tea.clone()));
    api.expect(201, "create_order", &alice.keyed("used").with(tea));
    api.expect(409, "create_order", &alice.keyed("used").with(json!({"sku": "MUG", "quantity": 1})));

    let order = api.new_order(&alice);
    for name in ["query_order_detail", "update_order", "pay_order", "cancel_order", "refund_order", "delete_order"] {
        api.expect(401, name, &nobody.on(&order.id));
        api.expect(403, name, &bob.on(&order.id));
        api.expect(404, name, &alice.on("NOT_FOUND"));
        if name != "query_order_detail" {
            api.expect(400, name, &order.keyed(&"k".repeat(129)));
            api.expect(409, name, &order.keyed("used"));
        }
    }
    for name in ["login", "create_order", "update_order", "refund_order"] {
        api.expect(400, name, &order.with(unknown_field.clone()));
        api.expect(413, name, &order.with(huge.clone()));
    }

    api.expect(200, "update_order", &order.with(json!({"quantity": 3, "note": "加急"})));
    api.expect(202, "pay_order", &order);
    wait_until("the order is paid", || api.expect(200, "query_order_detail", &order)["status"] == "paid");
    api.expect(200, "refund_order", &order);
    let other = api.new_order(&alice);
    api.expect(200, "cancel_order", &other);
    assert_eq!(api.expect(200, "list_orders", &alice)["total"], 4);
    api.expect(400, "list_orders", &Call { query: "?page=1&page=2", ..alice.clone() });
    api.expect(401, "list_orders", &nobody);
    api.expect(204, "delete_order", &order);

    for (.., operation) in api.operations() {
        for status in operation["responses"].as_object().unwrap().keys() {
            let pair = (operation["operationId"].as_str().unwrap().to_owned(), status.clone());
            assert!(api.seen.contains(&pair), "{pair:?} is declared, but was never seen");
        }
    }
}

#[test]
fn a_new_order_is_accepted_exactly_within_the_declared_limits() {
    let mut api = Api::start();
    let alice = api.as_user("alice");
    let schemas = api.spec["components"]["schemas"].clone();
    let limit = |field: &str, name: &str| schemas["NewOrder"]["properties"][field][name].as_i64().unwrap();
    let note = |extra| json!("茶".repeat((limit("note", "maxLength") + extra) as usize));
    let mut edges = vec![
        ("quantity", json!(limit("quantity", "minimum")), json!(limit("quantity", "minimum") - 1)),
        ("quantity", json!(limit("quantity", "maximum")), json!(limit("quantity", "maximum") + 1)),
        ("note", note(0), note(1)),
        ("coupon", schemas["NewOrder"]["properties"]["coupon"]["enum"][0].clone(), Value::Null),
    ];
    edges.extend(schemas["Sku"]["enum"].as_array().unwrap().iter().map(|sku| ("sku", sku.clone(), json!("CAKE"))));
    for (field, inside, outside) in edges {
        for (status, value) in [(201, inside), (400, outside)] {
            let mut body = json!({"sku": "TEA", "quantity": 1});
            body[field] = value;
            api.expect(status, "create_order", &alice.with(body));
        }
    }
}

#[test]
#[ignore = "needs scripts/test-services"]
fn schemathesis_finds_nothing_on_the_healthy_mock() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let output = Command::new(Services::load().python.with_file_name("schemathesis"))
        .args(["run", &format!("{}/openapi.json", mock.url()), "--seed", "1", "--max-examples", "10", "--no-color"])
        .args(["--header", &format!("Authorization: Bearer {}", mock.token("alice"))])
        .env("NO_PROXY", "127.0.0.1")
        .current_dir(sandbox.root())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}
