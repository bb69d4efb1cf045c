//! The process environment over a `.env` file.
//!
//! A bare `$` is an ordinary character here, unlike in a shell: passwords hold them, and cutting one short in silence
//! would show up only as a failed log-in.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use crate::template::{self, TemplateError, Variables};
use crate::text;

const FILE_LIMIT: u64 = 1 << 20;

pub(super) type Environment = IndexMap<String, String>;

/// The variables, and warnings about the file. Other tools share that file, so a fault in it stops nothing.
pub(super) fn environment(root: &Path) -> (Environment, Vec<String>) {
    let path = root.join(".env");
    let (mut variables, warnings) = match path.is_file().then(|| text::read(&path, FILE_LIMIT)) {
        Some(Ok(text)) => parse(&text),
        Some(Err(error)) => (Environment::new(), vec![error.to_string()]),
        None => Default::default(),
    };
    let process = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    variables.extend(process);
    (variables, warnings)
}

/// Whether the `.gitignore` of `folder` lists `.env`. `.env.local` and `.envrc` name other files.
pub(crate) fn ignores_env(folder: &Path) -> bool {
    let lines = text::read(&folder.join(".gitignore"), FILE_LIMIT).unwrap_or_default();
    lines.lines().any(|line| line.trim().trim_start_matches(['/', '*']).trim_end_matches('*') == ".env")
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum FillError {
    #[error("the variable {0} is not set; set it in your shell, or put it in .env")]
    Unset(String),
    #[error("only `${{env.NAME}}` can be used here; did you mean `${{env.{0}}}`?")]
    NotEnv(String),
    #[error(transparent)]
    Invalid(TemplateError),
}

/// Fills the `${env.X}` of a setting.
pub(super) fn fill(text: &str, environment: &Environment) -> Result<String, FillError> {
    struct Lookup<'a>(&'a Environment);
    impl Variables for Lookup<'_> {
        fn get(&self, name: &str) -> Option<Value> {
            self.0.get(name.strip_prefix("env.")?).cloned().map(Value::String)
        }
    }
    template::fill_text(text, &Lookup(environment)).map_err(|error| match &error {
        TemplateError::Undefined(name) => match name.strip_prefix("env.") {
            Some(name) => FillError::Unset(name.to_owned()),
            None => FillError::NotEnv(name.clone()),
        },
        TemplateError::Invalid(_) => FillError::Invalid(error),
    })
}

fn parse(text: &str) -> (Environment, Vec<String>) {
    let (mut variables, mut warnings) = (Environment::new(), Vec::new());
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let after = if rest.starts_with('#') {
            rest
        } else if let Some((name, value, after)) = assignment(rest) {
            variables.insert(name.to_owned(), value);
            after
        } else {
            // The line itself may hold a secret, so only its number is shown.
            let line = text.get(..text.len() - rest.len()).unwrap_or_default().matches('\n').count() + 1;
            warnings.push(format!(".env:{line}: this line is ignored; write NAME=value, and close any quote"));
            rest
        };
        rest = after.split_once('\n').map_or("", |(_, next)| next.trim_start());
    }
    (variables, warnings)
}

/// The name, the value and the text after it.
fn assignment(text: &str) -> Option<(&str, String, &str)> {
    let text = text.strip_prefix("export ").unwrap_or(text);
    let (name, _) = text.lines().next()?.split_once('=')?;
    let written = text.get(name.len() + 1..)?;
    let name = name.trim();
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c)) {
        return None;
    }
    let value = written.trim_start_matches([' ', '\t']);
    if let Some(quoted) = value.strip_prefix('\'') {
        return quoted.split_once('\'').map(|(value, after)| (name, value.to_owned(), after));
    }
    if let Some(quoted) = value.strip_prefix('"') {
        return double_quoted(quoted).map(|(value, after)| (name, value, after));
    }
    let line = written.lines().next().unwrap_or_default();
    let end = [" #", "\t#"].iter().filter_map(|comment| line.find(comment)).min().unwrap_or(line.len());
    Some((name, line.get(..end)?.trim().to_owned(), written))
}

fn double_quoted(text: &str) -> Option<(String, &str)> {
    let (mut value, mut characters) = (String::new(), text.chars());
    loop {
        match characters.next()? {
            '"' => return Some((value, characters.as_str())),
            '\\' => match characters.next()? {
                'n' => value.push('\n'),
                escaped @ ('"' | '\\' | '$') => value.push(escaped),
                other => value.extend(['\\', other]),
            },
            other => value.push(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_their_dollars_hashes_and_spaces() {
        let text =
            "# note\nA=pa$sw#rd\nexport B = two words # why\nC='x # y'\nD=\"l1\\n\\\"l2\nl3\" # c\nE=\nF= # none\n";
        let (variables, warnings) = parse(text);
        let values: Vec<&str> = variables.values().map(String::as_str).collect();
        assert_eq!(values, ["pa$sw#rd", "two words", "x # y", "l1\n\"l2\nl3", "", ""]);
        assert!(warnings.is_empty());
    }

    #[test]
    fn a_bad_line_is_named_by_number_and_not_quoted() {
        let (variables, warnings) = parse("A=1\n\nhunter2\nB=\"open\nC=3");
        assert_eq!(variables.keys().collect::<Vec<_>>(), ["A", "C"]);
        assert!(warnings[0].starts_with(".env:3:") && warnings[1].starts_with(".env:4:"), "{warnings:?}");
        assert!(!warnings.concat().contains("hunter2"));
    }
}
