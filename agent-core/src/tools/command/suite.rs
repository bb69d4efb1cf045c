//! Runs a command and turns its JUnit files into a step's result.

use serde_json::{Map, Value, json};
use tokio::sync::Mutex;

use super::arguments::{Filler, JUNIT};
use super::error::CommandError;
use super::reports::Watch;
use super::shells;
use crate::check::Check;
use crate::outcome::StepError;
use crate::project::Project;
use crate::secret::Redactor;
use crate::template;
use crate::tools::junit::{Status, Test};
use crate::tools::named::{self, ProjectVariables, presentable};
use crate::tools::process::{Finished, Launch};

const MAX_LISTED_FAILURES: usize = 50;
const LAST_LINES: usize = 10;

/// Commands that choose where their reports go take turns, or one would read another's.
static SHARED_REPORTS: Mutex<()> = Mutex::const_new(());

/// The result of a case's step, for its checks. `with` is already filled in. Dropping the future stops the work.
pub(crate) async fn run(
    project: &Project,
    redactor: &Redactor,
    name: &str,
    with: &Map<String, Value>,
) -> Result<Value, StepError> {
    let result = execute(project, redactor, name, with).await;
    result.map_err(|error| named::step_error(redactor, error.kind(), false, format!("command `{name}`: {error}")))
}

/// Checks that every command step gets before the user's own, and that count as the user's: tests ran, none failed.
pub(crate) fn implied_checks() -> Vec<Check> {
    ["$.ran > 0", "$.failed == 0"].into_iter().flat_map(Check::parse).collect()
}

async fn execute(
    project: &Project,
    redactor: &Redactor,
    name: &str,
    with: &Map<String, Value>,
) -> Result<Value, CommandError> {
    let command = named::find(&project.commands, "command", name)?;
    let names_report = |word: &String| template::names(word).is_ok_and(|names| names.iter().any(|name| name == JUNIT));
    if command.junit.is_none() && !command.run.iter().any(names_report) {
        return Err(CommandError::NoDestination);
    }
    let fresh = tempfile::tempdir()?;
    let junit = fresh.path().join("junit.xml");
    let trusted = ProjectVariables { project, redactor };
    let arguments = Filler { root: &project.root, junit: &junit, trusted: &trusted, with }.fill(command)?;
    let launch = Launch::new(project, arguments);
    if launch.starts_batch_file() {
        shells::refuse_batch_signs(with)?;
    }
    let pattern = command.junit.as_deref().map(|pattern| template::fill_text(pattern, &trusted)).transpose()?;

    let _turn = if pattern.is_some() { Some(SHARED_REPORTS.lock().await) } else { None };
    let watch = Watch::begin(fresh.path(), &project.root, pattern.as_deref())?;
    let finished = launch.run(command.timeout).await?;
    let output = last_words(redactor, &finished);
    let Some(status) = finished.status else { return Err(CommandError::Timeout { timeout: command.timeout, output }) };
    let Some(tests) = watch.tests()? else { return Err(CommandError::NoReport { status: status.to_string(), output }) };

    let count = |status| tests.iter().filter(|test| test.status == status).count();
    let (passed, failed) = (count(Status::Passed), count(Status::Failure) + count(Status::Error));
    if !status.success() && failed == 0 && passed > 0 {
        return Err(CommandError::Unexplained { status: status.to_string(), output });
    }
    let failed_tests = tests.iter().filter(|test| test.status >= Status::Failure).take(MAX_LISTED_FAILURES);
    Ok(json!({
        "exit_code": status.code(),
        "tests": tests.len(),
        "ran": passed + failed,
        "passed": passed,
        "failed": failed,
        "failures": count(Status::Failure),
        "errors": count(Status::Error),
        "skipped": count(Status::Skipped),
        "failed_tests": failed_tests.map(|test| describe(redactor, test)).collect::<Vec<_>>(),
        "stdout": finished.stdout,
        "stderr": finished.stderr,
    }))
}

fn describe(redactor: &Redactor, test: &Test) -> Value {
    let first_line = test.detail.trim().lines().next().unwrap_or_default();
    json!({
        "name": presentable(redactor, &test.name, 300),
        "message": presentable(redactor, if test.message.is_empty() { first_line } else { &test.message }, 300),
        "detail": presentable(redactor, test.detail.trim(), 1000),
    })
}

/// The end of the output, on lines of its own below an error message.
fn last_words(redactor: &Redactor, finished: &Finished) -> String {
    let mut words = String::new();
    for output in [&finished.stdout, &finished.stderr] {
        let redacted = redactor.text(output);
        let lines: Vec<&str> = redacted.lines().filter(|line| !line.trim().is_empty()).collect();
        for line in lines.iter().skip(lines.len().saturating_sub(LAST_LINES)) {
            words.extend(["\n", &crate::text::shorten(line, 180)]);
        }
    }
    words
}
