//! The spec is read as it is written.

mod titles;

use e2e::{Sandbox, Server, Value, json};

/// A project with this spec, which may write to `server`.
fn project(server: &Server, spec: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("openapi.json", spec.to_string());
    let file = format!("spec = 'openapi.json'\n[env.test]\nbase_url = '{}'\nwrites = true\n", server.url());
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
