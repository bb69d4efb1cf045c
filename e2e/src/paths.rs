//! Where the repository, the shared test data and the binary are.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use serde_json::Value;

/// The root of the repository.
pub fn repo_dir() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("e2e lies inside the repository").to_owned()
}

/// The public test data beside the repository. A test that needs it is `#[ignore = "needs ../shared"]`.
pub fn shared_dir() -> PathBuf {
    let dir = repo_dir().with_file_name("shared");
    assert!(dir.is_dir(), "this test needs {}", dir.display());
    dir
}

/// The `test-agent` binary, brought up to date once for each test process. The workspace's examples are built with it,
/// into `examples/` beside it.
pub fn binary() -> &'static Path {
    static BINARY: OnceLock<Result<PathBuf, String>> = OnceLock::new();
    BINARY.get_or_init(build).as_deref().unwrap_or_else(|why| panic!("cannot build test-agent:\n{why}"))
}

fn build() -> Result<PathBuf, String> {
    let mut cargo = Command::new(env!("CARGO"));
    // `--workspace` and `--examples` resolve features as `cargo test --workspace` does, so nothing is compiled twice.
    cargo.args(["build", "--workspace", "--bin", "test-agent", "--examples"]);
    cargo.arg("--message-format=json-render-diagnostics").current_dir(repo_dir());
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    // Cargo sets these for a test. Some build scripts watch them, and would run again.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let output = cargo.output().map_err(|error| error.to_string())?;
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| output.status.success() && message["target"]["name"] == "test-agent")
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())
}
