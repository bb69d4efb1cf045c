//! The spec is read as it is written.

mod responses;
mod sending;
mod titles;
mod unused;

use e2e::{Reply, Sandbox, Server, Value, json};

/// A project with this spec, which may write to `server`. Cases are generated for a POST that creates nothing only
/// if it is `safe`.
fn project(server: &Server, spec: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("openapi.json", spec.to_string());
    let file = format!(
        "spec = 'openapi.json'\nsafe = ['POST /menu', 'POST /notes']\n[env.test]\nbase_url = '{}'\nwrites = true\n",
        server.url()
    );
    sandbox.write("test-agent.toml", file);
    sandbox
}

fn spec(paths: &Value, schemas: &Value) -> Value {
    json!({"openapi": "3.1.0", "info": {"title": "t", "version": "1"}, "paths": paths, "components": {"schemas": schemas}})
}

/// An operation whose 200 has this schema.
fn returning(schema: &Value) -> Value {
    json!({"responses": {"200": {"description": "ok", "content": {"application/json": {"schema": schema}}}}})
}

/// An operation that takes this JSON body.
fn taking(media: &Value) -> Value {
    let body = json!({"required": true, "content": {"application/json": media}});
    json!({"requestBody": body, "responses": {"200": {"description": "ok"}}})
}

fn named(schema: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{schema}")})
}

fn agreeable() -> Server {
    Server::start(|_| Reply::json(200, json!({})))
}

/// Generates a suite, and runs its happy paths.
fn run_happy_paths(sandbox: &Sandbox) {
    sandbox.run(["generate", "--out", "gen", "--leave-data"]).assert_code(0);
    sandbox.run(["test", "gen", "--tag", "happy"]).assert_code(0);
}
