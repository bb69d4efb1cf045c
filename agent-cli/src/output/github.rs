//! What a run adds under GitHub Actions: annotations and a job summary.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::PathBuf;

use agent_core::{Format, Report};

use super::streams::{notice, print};

pub(super) fn is_running() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Prints text that quotes a service. GitHub's runner obeys commands that it finds in a log, and a response could hold
/// one, so there they are switched off meanwhile.
pub(crate) fn print_inert(text: &str) {
    if !is_running() {
        return print(text);
    }
    let token = format!("{:016x}", RandomState::new().hash_one(text));
    print(&format!("::stop-commands::{token}\n{}\n::{token}::", text.trim_end_matches('\n')));
}

pub(super) fn annotations(report: &Report) -> Option<String> {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").map_or_else(|| ".".into(), PathBuf::from);
    Some(report.github_annotations(&workspace)).filter(|text| !text.is_empty())
}

pub(super) fn add_summary(report: &Report) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return };
    let file = std::fs::OpenOptions::new().create(true).append(true).open(path);
    if let Err(error) = file.and_then(|mut file| writeln!(file, "{}", report.render(Format::Markdown))) {
        notice(&format!("warning: cannot add to the job summary: {error}"));
    }
}
