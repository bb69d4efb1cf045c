//! The order API, in this process.

use std::path::PathBuf;

use mock_server::Options;
use tokio::runtime::{Builder, Runtime};

use crate::{Fetch, json};

/// The mock on a free port, stopped when dropped. `docs/mock.md` describes its API.
pub struct Mock {
    url: String,
    server: mock_server::Mock,
    _runtime: Runtime,
}

impl Mock {
    pub fn start() -> Self {
        Self::builder().start()
    }

    /// For a mock with a log file or bugs: `Mock::builder().log_file(sandbox.path("logs/app.log")).start()`.
    pub fn builder() -> MockBuilder {
        MockBuilder(Options::default())
    }

    /// Such as `http://127.0.0.1:40123`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The log-in service of a mock that was built with [`MockBuilder::envelope`].
    pub fn login_url(&self) -> String {
        self.server.login_url().expect("a mock with a log-in service")
    }

    /// Logs in as `alice` or `bob`, whose passwords are `alice-password` and `bob-password`.
    pub fn token(&self, user: &str) -> String {
        let credentials = json!({"user": user, "password": format!("{user}-password")});
        let url = self.server.login_url().unwrap_or_else(|| self.url.clone());
        let answer = Fetch::new("POST", format!("{url}/api/login")).json(&credentials).send();
        answer.json()["data"]["token"].as_str().unwrap_or_else(|| panic!("{answer:?}")).to_owned()
    }
}

#[must_use]
pub struct MockBuilder(Options);

impl MockBuilder {
    pub fn log_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.log_file = Some(path.into());
        self
    }

    /// Switches on a fault that `mock-server --list-bugs` names.
    pub fn bug(mut self, name: &str) -> Self {
        self.0.bugs.push(name.to_owned());
        self
    }

    /// As `--envelope` does: business codes inside a 200, and log-in on a second port.
    pub fn envelope(mut self) -> Self {
        self.0.login_port = Some(0);
        self
    }

    pub fn start(self) -> Mock {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("a runtime");
        let server = runtime.block_on(mock_server::Mock::start(self.0)).unwrap_or_else(|error| panic!("{error}"));
        Mock { url: server.url(), server, _runtime: runtime }
    }
}
