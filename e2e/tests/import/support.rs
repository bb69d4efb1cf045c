//! Collections to import, and ways to run what comes of them.

use e2e::{Output, Sandbox, Server, Value, json};

pub fn event(phase: &str, script: &str) -> Value {
    json!({"listen": phase, "script": {"exec": script.lines().collect::<Vec<_>>()}})
}

/// `line` is a method and a path, such as `GET /a`.
pub fn item(name: &str, line: &str, test: &str) -> Value {
    let (method, path) = line.split_once(' ').unwrap();
    let url = format!("{{{{baseUrl}}}}{path}");
    json!({"name": name, "request": {"method": method, "url": url}, "event": [event("test", test)]})
}

/// The item with these keys added to its request.
pub fn with(mut item: Value, keys: Value) -> Value {
    item["request"].as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    item
}

pub fn before(mut item: Value, script: &str) -> Value {
    item["event"].as_array_mut().unwrap().push(event("prerequest", script));
    item
}

pub fn raw(text: &str) -> Value {
    json!({"body": {"mode": "raw", "raw": text, "options": {"raw": {"language": "json"}}}})
}

pub const OK: &str = "pm.test('ok', () => pm.response.to.have.status(200))";

pub fn collection(server: &Server, items: Vec<Value>) -> Value {
    json!({"info": {"name": "Shop"}, "item": items, "variable": [{"key": "baseUrl", "value": server.url()}]})
}

pub fn import(sandbox: &Sandbox, collection: &Value, flags: &[&str]) -> Output {
    sandbox.write("shop.json", collection.to_string());
    sandbox.command(["import", "shop.json", "--out", "cases", "--format", "json"]).args(flags).run()
}

pub fn test(sandbox: &Sandbox) -> Output {
    sandbox.run(["test", "cases", "--allow-writes", "--format", "json"])
}

/// The text of every case file.
pub fn cases(sandbox: &Sandbox) -> String {
    let files = sandbox.files("cases").into_iter().filter(|file| file.extension().is_some_and(|end| end == "yaml"));
    files.map(|file| sandbox.read(file)).collect()
}

pub fn import_file(sandbox: &Sandbox, name: &str, content: impl AsRef<[u8]>) -> Output {
    sandbox.write(name, content);
    sandbox.run(["import", name, "--out", "cases", "--format", "json"])
}

/// The text of every file that an import wrote, but `.env`.
pub fn written(sandbox: &Sandbox) -> String {
    cases(sandbox) + &sandbox.read("test-agent.toml")
}
