//! A project around a test's own server, and a small store to point it at.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use e2e::{Output, Reply, Request, Sandbox, Server, Value, json};

/// `settings` continue the environment's table, and may open others.
pub(crate) fn project(base_url: &str, settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", format!("[env.test]\nbase_url = \"{base_url}\"\n{settings}\n"));
    sandbox
}

/// Runs one case, given as its steps.
pub(crate) fn run_steps(sandbox: &Sandbox, steps: &str) -> Output {
    sandbox.write("cases/a.yaml", format!("name: a\nsteps:\n{steps}"));
    sandbox.run(["test", "cases", "--format", "json"])
}

pub(crate) fn case(run: &Output) -> Value {
    run.json()["cases"][0].clone()
}

pub(crate) fn step(run: &Output, index: usize) -> Value {
    case(run)["steps"][index].clone()
}

/// One field of each case of a report.
pub(crate) fn column(report: &Value, field: &str) -> Vec<String> {
    report["cases"].as_array().unwrap().iter().map(|case| case[field].as_str().unwrap_or("").to_owned()).collect()
}

pub(crate) fn ok() -> Reply {
    Reply::json(200, json!({"ok": true}))
}

/// The ids of the things that exist.
#[derive(Clone, Default)]
pub(crate) struct Store(Arc<Mutex<BTreeSet<String>>>);

impl Store {
    /// `POST /things {name}` makes `/things/id-NAME`, which can be read, posted to and deleted.
    pub(crate) fn answer(&self, request: &Request) -> Reply {
        let mut things = self.0.lock().unwrap();
        let id = request.path.split('/').nth(2).unwrap_or_default();
        match (request.method.as_str(), id) {
            ("POST", "") => {
                let id = format!("id-{}", request.json()["name"].as_str().unwrap_or_default());
                if things.insert(id.clone()) { Reply::json(201, json!({"id": id})) } else { Reply::status(409) }
            }
            ("DELETE", _) if things.remove(id) => Reply::status(204),
            ("GET" | "POST", _) if things.contains(id) => Reply::json(200, json!({"id": id})),
            _ => Reply::status(404),
        }
    }

    /// A server for the store, on which `special` answers first.
    pub(crate) fn serve(&self, special: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Server {
        let store = self.clone();
        Server::start(move |request| special(request).unwrap_or_else(|| store.answer(request)))
    }

    pub(crate) fn ids(&self) -> Vec<String> {
        self.0.lock().unwrap().iter().cloned().collect()
    }
}

/// The text of the one journal in the sandbox, and its name.
pub(crate) fn journal(sandbox: &Sandbox) -> (std::path::PathBuf, String) {
    let files = sandbox.files(".test-agent/runs");
    let name = files.into_iter().find(|file| file.ends_with("journal.jsonl")).unwrap();
    let text = sandbox.read(&name);
    (name, text)
}
