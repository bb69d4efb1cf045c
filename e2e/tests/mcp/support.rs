//! A small service of notes, a project for it, and a client that speaks the protocol by hand.

use std::cell::Cell;

use e2e::{Invocation, Output, Reply, Running, Sandbox, Server, Value, json, wait_until};

pub const TOKEN: &str = "tok-Alice-4711-secret";
pub const PASSWORD: &str = "Bob-pw-9182-secret";
pub const ISSUED: &str = "issued-Token-5523-secret";
pub const UNNAMED: &str = "plain-Setting-0042";
pub const OLD: &str = "2025-11-25";
pub const NEW: &str = "2026-07-28";

/// It creates a note, and then waits for what never comes.
pub const ENDLESS: &str = "steps:
  - request: POST /notes
    capture: {id: $.id}
    cleanup: DELETE /notes/${id}
  - request: GET /job
    poll: {until: $.done == true, every: 20ms, timeout: 10m}
";

const PROJECT: &str = r#"
spec = "openapi.json"
about = "Notes of a team"
[vars]
team = "blue"
api_key = "key-Written-7788"
setting = "${env.SETTING}"
[env.test]
base_url = "${env.NOTES_URL}"
identity = "alice"
[identity.alice]
headers = { Authorization = "Bearer ${env.ALICE_TOKEN}" }
[identity.bob]
login = { request = "POST /login", json = { user = "bob", password = "${env.BOB_PASSWORD}" }, capture = { token = "$.token" } }
headers = { Authorization = "Bearer ${token}" }
[signer.partner]
headers = { X-Sign = "${sha256(concat(env.ALICE_TOKEN, request.path))}" }
[logs.app]
path = "app.log"
"#;

pub struct Notes {
    pub sandbox: Sandbox,
    pub service: Server,
}

impl Notes {
    pub fn new() -> Self {
        let service = Server::start(|request| match (request.method.as_str(), request.path.as_str()) {
            ("POST", "/login") => Reply::json(200, json!({"token": ISSUED, "user": "bob"})),
            ("POST", "/notes") => Reply::json(201, json!({"id": 7})).header("Location", "/notes/7"),
            ("DELETE", _) if request.header("authorization").is_some_and(|it| it.contains(TOKEN)) => Reply::status(204),
            ("DELETE", _) => Reply::json(403, json!({"message": "not yours"})),
            (_, "/notes/7") => Reply::json(200, json!({"id": 7, "title": "milk", "price": 1.5})),
            (_, "/job") => Reply::json(200, json!({"done": false})),
            (_, "/echo") => Reply::json(200, json!({"heard": request.header("authorization")})),
            (_, "/away") => Reply::json(200, json!({"url": request.text()})),
            (_, "/large") => Reply::json(200, json!({"items": vec!["x".repeat(50); 600], "last": "the end"})),
            _ => Reply::json(404, json!({"message": "no such thing"})),
        });
        let sandbox = Sandbox::new();
        let title = json!({"type": "object", "required": ["title"], "properties": {"title": {"type": "string"}}});
        let create = json!({"summary": "Create a note", "operationId": "createNote",
            "requestBody": {"content": {"application/json": {"schema": title}}}, "responses": {"201": {"description": "Made"}}});
        let read = json!({"summary": "Read a note", "responses": {"200": {"description": "The note"}}});
        let paths = json!({"/notes": {"post": create}, "/notes/{id}": {"get": read}});
        sandbox.write("openapi.json", json!({"openapi": "3.0.0", "paths": paths}).to_string());
        sandbox.write("test-agent.toml", PROJECT);
        let url = service.url();
        sandbox.write(
            ".env",
            format!("NOTES_URL={url}\nALICE_TOKEN={TOKEN}\nBOB_PASSWORD={PASSWORD}\nSETTING={UNNAMED}\n"),
        );
        let flow =
            "flow: new_note\ndescription: Makes a note.\nsteps:\n  - request: POST /notes\n    capture: {note: $.id}\n";
        sandbox.write("flows/note.yaml", format!("{flow}    cleanup: DELETE /notes/${{note}}\n"));
        Self { sandbox, service }
    }

    pub fn reading(&self) -> Client {
        Client::start(self.sandbox.command(["mcp"]), OLD)
    }

    pub fn writing(&self) -> Client {
        Client::start(self.sandbox.command(["mcp", "--allow-writes"]), OLD)
    }

    pub fn wait_for(&self, line: &str) {
        wait_until(line, || self.service.lines().iter().any(|seen| seen == line));
    }
}

pub struct Client {
    pub server: Running,
    /// The answer to `initialize` or to `server/discover`.
    pub greeting: Value,
    version: &'static str,
    last_id: Cell<u64>,
}

impl Client {
    pub fn start(command: Invocation, version: &'static str) -> Self {
        let mut client = Self { server: command.spawn(), greeting: Value::Null, version, last_id: Cell::new(0) };
        let greeting = if version == OLD {
            let about =
                json!({"protocolVersion": OLD, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
            let greeting = client.ask("initialize", about);
            client.notify("notifications/initialized", json!({}));
            greeting
        } else {
            client.ask("server/discover", json!({}))
        };
        client.greeting = greeting["result"].clone();
        client
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.server.send(format!("{}\n", json!({"jsonrpc": "2.0", "method": method, "params": params})));
    }

    /// Gives the request's id.
    pub fn send(&self, method: &str, mut params: Value) -> u64 {
        if self.version == NEW {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = NEW.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        }
        self.last_id.set(self.last_id.get() + 1);
        let id = self.last_id.get();
        self.server.send(format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})));
        id
    }

    pub fn messages(&self) -> Vec<Value> {
        let written = self.server.stdout();
        messages(written.rsplit_once('\n').unwrap_or_default().0)
    }

    #[track_caller]
    pub fn answer(&self, id: u64) -> Value {
        self.server.wait_for(&format!("\"jsonrpc\":\"2.0\",\"id\":{id},"));
        let find = || self.messages().into_iter().find(|message| message["id"] == id);
        wait_until("the answer is whole", || find().is_some());
        find().unwrap()
    }

    #[track_caller]
    pub fn ask(&self, method: &str, params: Value) -> Value {
        self.answer(self.send(method, params))
    }

    /// The structured result, which the text must repeat.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        let answer = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let result = &answer["result"];
        let text = result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{answer}"));
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), result["structuredContent"]);
        assert_eq!(result["isError"], result["structuredContent"].get("refused").is_some());
        result["structuredContent"].clone()
    }

    #[track_caller]
    pub fn run(&self, case: &str) -> Value {
        self.call("run_case", json!({"case": case}))
    }

    #[track_caller]
    pub fn assert_refused(&self, tool: &str, arguments: Value, words: &str) {
        let result = self.call(tool, arguments.clone());
        assert!(result["refused"].as_str().is_some_and(|why| why.contains(words)), "{arguments}\n{result}");
    }

    /// Closes the input. All that was written is protocol, and holds no secret.
    #[track_caller]
    pub fn close(self) -> Output {
        let output = self.server.wait();
        messages(&output.stdout);
        for secret in [TOKEN, PASSWORD, ISSUED, UNNAMED, "key-Written-7788"] {
            output.assert_lacks(secret);
        }
        output
    }
}

pub fn messages(written: &str) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).ok().filter(|message: &Value| message["jsonrpc"] == "2.0");
    written.lines().map(|line| parse(line).unwrap_or_else(|| panic!("this is not protocol: {line}"))).collect()
}
