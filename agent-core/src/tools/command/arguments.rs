//! Fills a command's argument list. A step's value is data: never an option, a program or a way out of the project.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::error::CommandError;
use super::shells;
use crate::project::Command;
use crate::template::{self, Variables};
use crate::text;
use crate::tools::named;

pub(super) const JUNIT: &str = "junit";
/// Programs split an argument at these: `a.py::test`, `a,b`, `key=path`.
const SEPARATORS: [char; 5] = [',', ';', ':', '=', ' '];
const OUTSIDE: &str = "it leads outside the project folder";

/// The names that a step's `with` may set.
pub(crate) fn parameters(command: &Command) -> Vec<String> {
    let mut names: Vec<String> =
        command.run.iter().flat_map(|word| template::names(word).unwrap_or_default()).collect();
    names.retain(|name| name != JUNIT && name != "base_url" && !name.starts_with("env."));
    names.sort();
    names.dedup();
    names
}

pub(super) struct Filler<'a> {
    pub root: &'a Path,
    pub junit: &'a Path,
    /// What the project file's author controls, and so is not examined.
    pub trusted: &'a dyn Variables,
    pub with: &'a Map<String, Value>,
}

impl Variables for Filler<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        if name == JUNIT {
            return Some(self.junit.to_string_lossy().into());
        }
        self.with.get(name).cloned().or_else(|| self.trusted.get(name))
    }

    fn time_zone(&self) -> jiff::tz::TimeZone {
        self.trusted.time_zone()
    }

    fn redactor(&self) -> Option<&crate::secret::Redactor> {
        self.trusted.redactor()
    }
}

impl Filler<'_> {
    pub(super) fn fill(&self, command: &Command) -> Result<Vec<String>, CommandError> {
        named::refuse_unknown(self.with, &parameters(command))?;
        let mut arguments = Vec::new();
        for (position, word) in command.run.iter().enumerate() {
            let given = template::names(word)?.into_iter().filter_map(|name| self.with.get_key_value(&name));
            let given: Vec<_> = given.collect();
            let Some((first, value)) = given.first().copied() else {
                arguments.push(template::fill_text(word, self)?);
                continue;
            };
            if let Some(reason) = shells::executed(command.run.get(..position).unwrap_or_default()) {
                return Err(refused(first, reason));
            }
            // A function could decode a harmless value to one that is not.
            if template::is_computed(&word.as_str().into()) {
                return Err(refused(first, "its argument holds an expression; compute the value in the step's `with`"));
            }
            if let Some(list) = value.as_array().filter(|list| !list.is_empty() && *word == format!("${{{first}}}")) {
                for item in list {
                    arguments.push(self.plain(item).map_err(|reason| refused(first, reason))?);
                }
                continue;
            }
            for (name, value) in given {
                self.plain(value).map_err(|reason| refused(name, reason))?;
            }
            let argument = template::fill_text(word, self)?;
            if !self.joins_safely(word, first, &argument)? {
                return Err(refused(first, OUTSIDE));
            }
            arguments.push(argument);
        }
        Ok(arguments)
    }

    /// The value as text, if on its own it is harmless.
    fn plain(&self, value: &Value) -> Result<String, &'static str> {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => return Err("it must be text or a number, or a list of them when it is a whole argument"),
        };
        match text.trim_start().chars().next() {
            None => Err("it is empty"),
            Some('-' | '+') => Err("it would be read as an option"),
            Some('@') => Err("it would be read as a file of arguments"),
            _ if text.contains(char::is_control) => Err("it holds a control character"),
            _ if !pieces(&text).all(|piece| stays_in(self.root, piece)) => Err(OUTSIDE),
            _ => Ok(text),
        }
    }

    /// `tests/${name}` can lead through a link, and `${a}${b}` can spell `..`, though each value alone does not.
    fn joins_safely(&self, word: &str, first: &str, argument: &str) -> Result<bool, CommandError> {
        let start = [format!("${{{first}}}"), format!("${{{first}:")].iter().filter_map(|slot| word.find(slot)).min();
        let fixed = template::fill_text(word.get(..start.unwrap_or(0)).unwrap_or_default(), self)?;
        let path_start = fixed.rfind(SEPARATORS).map_or(0, |at| at + 1);
        let folder_end = fixed.rfind('/').map_or(0, |at| at + 1).max(path_start);
        let folder = self.root.join(fixed.get(path_start..folder_end).unwrap_or_default());
        let rest = argument.get(folder_end..).unwrap_or_default();
        let stays =
            |piece: &str| stays_in(&folder, piece) || stays_in(self.root, &folder.join(piece).to_string_lossy());
        Ok(stays(rest) && rest.split(SEPARATORS).next().is_none_or(stays))
    }
}

pub(super) fn refused(name: &str, reason: &'static str) -> CommandError {
    CommandError::Value { name: name.to_owned(), reason }
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    std::iter::once(text).chain(text.split(SEPARATORS))
}

/// Whether `path`, taken from `folder` with links followed, is inside it. Some programs expand `~` and `$HOME`.
fn stays_in(folder: &Path, path: &str) -> bool {
    let climbs = path.split(['/', '\\']).any(|part| part == "..");
    let expands = path.starts_with(['~', '$']);
    let is_inside = || real(&folder.join(path)).zip(real(folder)).is_some_and(|(path, top)| path.starts_with(top));
    !climbs && !expands && !text::leaves_this_machine(folder, path) && is_inside()
}

/// The path with the links in its existing part followed; `None` for a link that leads nowhere.
fn real(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    Some(existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::symlink;

    use serde_json::json;

    use super::*;

    fn fill(run: &[&str], with: Value) -> Result<Vec<String>, String> {
        let (project, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let root = project.path();
        std::fs::create_dir(root.join("tests")).unwrap();
        symlink(elsewhere.path(), root.join("out")).unwrap();
        symlink(elsewhere.path(), root.join("tests/link")).unwrap();
        symlink(elsewhere.path().join("new"), root.join("dangling")).unwrap();
        let run = run.iter().map(ToString::to_string).collect();
        let command = Command { run, about: None, junit: None, timeout: std::time::Duration::ZERO };
        let filler = Filler { root, junit: Path::new("/j.xml"), trusted: &Map::new(), with: with.as_object().unwrap() };
        filler.fill(&command).map_err(|error| error.to_string())
    }

    #[test]
    fn ordinary_selectors_pass_unchanged() {
        for value in ["tests/a.py::test_x[/api/1-2]", "smoke and not slow", "Order*Test#pays", "a;b|c", "订单", "."] {
            let filled = fill(&["t", "${x}", "--out=${junit}"], json!({"x": value}));
            assert_eq!(filled.unwrap(), ["t", value, "--out=/j.xml"]);
        }
        assert_eq!(fill(&["t", "${x}"], json!({"x": ["a", 2]})).unwrap(), ["t", "a", "2"]);
        assert_eq!(fill(&["t", "--in=../suite/${x}"], json!({"x": "a"})).unwrap(), ["t", "--in=../suite/a"]);
    }

    #[test]
    fn a_value_cannot_become_an_option_or_leave_the_project() {
        let values = ["-p", " --co", "@args", "", "a\nb", "..", "a/../../b", "..\\b", "/elsewhere", "~/x", "a,../b"];
        for value in values.into_iter().chain(["out", "out/a.py::t", "out::t", "dangling", "k=/elsewhere"]) {
            for with in [json!({"x": value}), json!({"x": ["a", value]})] {
                assert!(fill(&["t", "${x}"], with).unwrap_err().contains("`x` is refused"), "{value}");
            }
        }
    }

    #[test]
    fn harmless_values_cannot_be_joined_into_a_way_out() {
        assert!(fill(&["t", "--in=tests/${x}"], json!({"x": "link/a"})).unwrap_err().contains("outside"));
        assert!(fill(&["t", "${x}${y}"], json!({"x": ".", "y": "./a"})).unwrap_err().contains("outside"));
    }

    #[test]
    fn a_value_is_never_run() {
        assert!(fill(&["${x}"], json!({"x": "a"})).unwrap_err().contains("program"));
        assert!(fill(&["/bin/sh", "-ec", "t ${x}"], json!({"x": "a"})).unwrap_err().contains("shell script"));
        assert!(fill(&["sh", "-c", "t \"$1\"", "sh", "${x}"], json!({"x": "a"})).is_ok());
    }

    #[test]
    fn a_step_cannot_choose_the_report_or_misspell_a_name() {
        assert!(fill(&["t", "${junit}"], json!({"junit": "old.xml"})).unwrap_err().contains("takes no values"));
        assert!(fill(&["t", "${target}"], json!({"targte": "a"})).unwrap_err().contains("did you mean `target`"));
    }
}
