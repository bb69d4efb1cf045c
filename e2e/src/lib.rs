//! The harness of the end-to-end tests: the real `test-agent` binary, in a temporary folder, against real servers on
//! loopback. Everything is synchronous, cleans up when dropped, and panics with the evidence when something is wrong.
//!
//! ```no_run
//! use e2e::{Mock, Reply, Sandbox, ScriptedModel, Server, json, model};
//!
//! // A case file against the mock.
//! let (sandbox, mock) = (Sandbox::new(), Mock::start());
//! sandbox.write("a.yaml", "name: a\nsteps:\n  - request: GET /api/orders/ORDER1001\n    http_status: 200\n");
//! let run = sandbox.run(["test", "a.yaml", "--base-url", mock.url(), "--format", "json"]);
//! assert_eq!(run.assert_code(0).json()["verdict"], "pass");
//!
//! // A task against a server that misbehaves, planned by a scripted model.
//! let server = Server::start(|_| Reply::json(200, json!({"code": 200})).cut_after(5));
//! let llm = ScriptedModel::replies([model::tool_call("query_order_detail", json!({"order_id": "A1"}))]);
//! let run = sandbox.command(["run", "A1 is paid", "--base-url", server.url()]).envs(llm.env()).run();
//! run.assert_code(3).assert_stdout_has("ERROR");
//! assert_eq!(server.requests()[0].path, "/api/orders/A1");
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Write files and run the binary | [`Sandbox`], [`Invocation`], [`Output`] |
//! | Talk to it, interrupt it or kill it while it runs | [`Invocation::spawn`], [`Running`], [`wait_until`] |
//! | Have the order API, with a log file or seeded bugs | [`Mock`] |
//! | Have any other API, healthy or not | [`Server`], [`Reply`], [`ClosedPort`] |
//! | Ask a server directly | [`Fetch`], [`Mock::token`] |
//! | Stand in for a model | [`ScriptedModel`], [`model`], [`Shown`], [`Recording`] |
//! | Reach Gitea, Meilisearch, the databases and Python | [`Services`] |
//! | Find files | [`repo_dir`], [`shared_dir`], [`binary`] |

mod client;
mod invocation;
mod mock;
pub mod model;
mod output;
mod paths;
mod recording;
mod reply;
mod request;
mod reviewer;
mod sandbox;
mod server;
mod services;

pub use client::{Fetch, Fetched};
pub use invocation::{Invocation, Running, wait_until};
pub use mock::{Mock, MockBuilder};
pub use model::ScriptedModel;
pub use output::Output;
pub use paths::{binary, repo_dir, shared_dir};
pub use recording::Recording;
pub use reply::Reply;
pub use request::Request;
pub use reviewer::{Shown, ShownCheck};
pub use sandbox::Sandbox;
pub use serde_json::{Value, json};
pub use server::{ClosedPort, Server};
pub use services::Services;
