//! What the tests share: specs in brief, and a service that keeps records.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use e2e::{Output, Reply, Request, Sandbox, Server, Value, json};

pub fn content(schema: &Value) -> Value {
    json!({"content": {"application/json": {"schema": schema}}})
}

pub fn object(required: &[&str], properties: &Value) -> Value {
    json!({"type": "object", "required": required, "properties": properties})
}

/// The schema with a numeric `id`.
pub fn with_id(schema: &Value) -> Value {
    let mut schema = schema.clone();
    schema["properties"]["id"] = json!({"type": "integer"});
    schema
}

/// `/things` and `/things/{id}`, with all five operations.
pub fn things(sent: &Value, shown: &Value) -> Value {
    let (sent, one, all) = (content(sent), content(shown), content(&json!({"type": "array", "items": shown})));
    json!({
        "/things": {"get": {"responses": {"200": all}}, "post": {"requestBody": sent, "responses": {"201": one}}},
        "/things/{id}": {
            "parameters": [{"name": "id", "in": "path", "schema": shown["properties"]["id"]}],
            "get": {"responses": {"200": one}},
            "put": {"requestBody": sent, "responses": {"200": one}},
            "delete": {"responses": {"204": {}}},
        },
    })
}

pub fn project(paths: &Value, toml: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", format!("spec = 'api.json'\n{toml}"));
    sandbox.write("api.json", json!({"openapi": "3.0.0", "paths": paths}).to_string());
    sandbox
}

pub fn generate(sandbox: &Sandbox, server: &Server) -> Output {
    let flags = ["--run", "--allow-writes", "--format", "json", "--base-url", server.url()];
    sandbox.command(["generate", "--out", "gen"]).args(flags).run()
}

/// The names of the cases with that verdict.
pub fn named(output: &Output, verdict: &str) -> Vec<String> {
    let report = output.json();
    let cases = report["cases"].as_array().unwrap().iter().filter(|case| case["verdict"] == verdict);
    cases.map(|case| case["name"].as_str().unwrap().to_owned()).collect()
}

pub fn body(request: &Request) -> Value {
    serde_json::from_slice(&request.body).unwrap_or_default()
}

pub type Records = BTreeMap<String, Value>;

/// Serves [`things`], and takes whatever it is sent.
pub struct Store {
    pub server: Server,
    records: Arc<Mutex<Records>>,
    first: Records,
}

impl Store {
    /// `quirk` may answer in the store's place.
    pub fn start(
        existing: &[Value],
        quirk: impl Fn(&Request, &mut Records) -> Option<Reply> + Send + Sync + 'static,
    ) -> Self {
        let first: Records = existing.iter().map(|record| (key(&record["id"]), record.clone())).collect();
        let records = Arc::new(Mutex::new(first.clone()));
        let (shared, next) = (Arc::clone(&records), std::sync::atomic::AtomicU64::new(100));
        let server = Server::start(move |request| {
            let records = &mut *shared.lock().unwrap();
            let id = next.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            quirk(request, records).unwrap_or_else(|| answer(request, records, id))
        });
        Self { server, records, first }
    }

    pub fn assert_as_it_was(&self) {
        assert_eq!(*self.records.lock().unwrap(), self.first, "{:#?}", self.server.lines());
    }
}

pub fn key(id: &Value) -> String {
    id.as_str().map_or(id.to_string(), str::to_owned)
}

fn answer(request: &Request, records: &mut Records, next: u64) -> Reply {
    let (id, mut sent) = (request.path.strip_prefix("/things/").unwrap_or_default(), body(request));
    match (request.method.as_str(), records.get(id).cloned()) {
        ("POST" | "PUT", _) if !sent.is_object() => Reply::status(400),
        ("GET", None) if id.is_empty() => Reply::json(200, records.values().cloned().collect()),
        ("POST", None) => {
            sent["id"] = Some(sent["id"].clone()).filter(|id| !id.is_null()).unwrap_or(json!(next));
            records.insert(key(&sent["id"]), sent.clone());
            Reply::json(201, sent)
        }
        ("GET", Some(record)) => Reply::json(200, record),
        ("PUT", Some(record)) => {
            sent["id"] = record["id"].clone();
            records.insert(id.to_owned(), sent.clone());
            Reply::json(200, sent)
        }
        ("DELETE", Some(_)) => records.remove(id).map(|_| Reply::status(204)).unwrap(),
        _ => Reply::status(404),
    }
}
