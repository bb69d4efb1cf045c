//! Takes the secrets out of a task, before anything reads it.
//!
//! `{"password": "Hunter-2024"}` becomes `{"password": "${typed_password}"}`. The project gains that variable, and it
//! reads the environment variable `TYPED_PASSWORD`, which holds the value for this run alone. So a task that was kept
//! without its secret runs again wherever `TYPED_PASSWORD` is set.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{Identity, Project};
use crate::secret::{self, Secret, Typed};
use crate::template;
use crate::words::split_words;

const PREFIX: &str = "typed_";
/// A shorter secret is replaced only where it is named as one.
const SHORTEST_REPEATED: usize = 4;

/// The variable alone, as a number, or encoded as an option of `curl` would encode it. In JSON, its quotes are escaped.
static PLACEHOLDER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"\$\{(?:number\(|url_encode\(|base64\(concat\(\\?"[^"\\${}]*\\?", )?(typed_[a-z0-9_]+)\)*\}"#).ok()
});

#[derive(Debug, thiserror::Error)]
#[error("a secret of the task was not kept; set {0} in the environment, or in .env")]
pub(crate) struct UnsetSecret(String);

impl Project {
    /// Replaces each secret in `text` by a variable, and gives the project a copy of itself that has the variables.
    pub(crate) fn take_secrets(project: &mut Arc<Self>, text: &str) -> Result<String, UnsetSecret> {
        let mut replacements: Vec<(Range<usize>, String)> = Vec::new();
        for Typed { range, name, value, is_number } in project.typed_in(text) {
            let variable = Arc::make_mut(project).hold(&name, &value);
            let written = if is_number { format!("\"${{number({variable})}}\"") } else { format!("${{{variable}}}") };
            replacements.push((range, written));
        }
        // The same value once more, or a secret of the environment, with no name beside it.
        let is_followed = |(name, value): &(&String, &String)| match name.to_lowercase().starts_with(PREFIX) {
            true => value.len() >= SHORTEST_REPEATED,
            false => secret::is_secret_variable(name) && secret::is_distinctive(value),
        };
        let held = project.environment.iter().filter(is_followed).filter(|(_, value)| text.contains(value.as_str()));
        for value in held.map(|(_, value)| Secret::new(value)).collect::<Vec<_>>() {
            for range in as_word(text, value.expose()) {
                if replacements.iter().all(|(taken, _)| taken.end <= range.start || range.end <= taken.start) {
                    let variable = Arc::make_mut(project).hold("secret", &value);
                    replacements.push((range, format!("${{{variable}}}")));
                }
            }
        }
        replacements.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        let mut text = text.to_owned();
        replacements.into_iter().for_each(|(range, written)| text.replace_range(range, &written));

        for variable in typed_variables(&text) {
            if !project.vars.contains_key(&variable) {
                let name = variable.to_uppercase();
                if !project.environment.contains_key(&name) {
                    return Err(UnsetSecret(name));
                }
                Arc::make_mut(project).vars.insert(variable, format!("${{env.{name}}}").into());
            }
        }
        Ok(text)
    }

    /// The secrets that `text` spells out. Whatever an identity fills from a variable is a credential by its name too.
    pub(crate) fn typed_in(&self, text: &str) -> Vec<Typed> {
        let fields = self.identities.values().flat_map(Identity::fields);
        let filled = fields.filter(|(_, value)| template::names_in(value).is_ok_and(|names| !names.is_empty()));
        secret::find_typed_under(text, &filled.map(|(name, _)| name.as_str()).collect::<Vec<_>>())
    }

    /// The variable whose environment variable holds `value`. `name` is what the task calls the secret.
    fn hold(&mut self, name: &str, value: &Secret) -> String {
        let mut held = self.environment.iter().filter(|(_, held)| *held == value.expose());
        if let Some(variable) = held.find_map(|(name, _)| Some(name.to_lowercase()).filter(|it| it.starts_with(PREFIX)))
        {
            return variable;
        }
        let stem = match name {
            "密码" | "口令" => "password".to_owned(),
            "令牌" => "token".to_owned(),
            "密钥" => "secret".to_owned(),
            _ => split_words(name).join("_"),
        };
        let numbered = (2..).map(|number| format!("{PREFIX}{stem}_{number}"));
        let is_free =
            |name: &String| !self.vars.contains_key(name) && !self.environment.contains_key(&name.to_uppercase());
        let variable = std::iter::once(format!("{PREFIX}{stem}")).chain(numbered).find(is_free).unwrap_or_default();
        self.environment.insert(variable.to_uppercase(), value.expose().to_owned());
        variable
    }
}

/// The variables in `text` that stand for typed secrets, each once.
pub(crate) fn typed_variables(text: &str) -> Vec<String> {
    let found = PLACEHOLDER.iter().flat_map(|pattern| pattern.captures_iter(text));
    let names: indexmap::IndexSet<&str> = found.filter_map(|found| Some(found.get(1)?.as_str())).collect();
    names.into_iter().map(str::to_owned).collect()
}

/// A task's text as a template that stands for itself, except that the variable of a typed secret stays a variable.
pub(crate) fn escape_task(text: &str) -> String {
    let placeholders = PLACEHOLDER.iter().flat_map(|pattern| pattern.find_iter(text));
    let placeholders: indexmap::IndexSet<&str> = placeholders.map(|found| found.as_str()).collect();
    placeholders.into_iter().fold(template::escape(text), |escaped, own| escaped.replace(&format!("${own}"), own))
}

/// The places where `word` is not a part of a longer word or number.
fn as_word(text: &str, word: &str) -> Vec<Range<usize>> {
    let joins = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let stands_alone = |range: &Range<usize>| {
        !text.get(..range.start).is_some_and(|before| before.ends_with(joins))
            && !text.get(range.end..).is_some_and(|after| after.starts_with(joins))
    };
    text.match_indices(word).map(|(at, _)| at..at + word.len()).filter(stands_alone).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_gets_one_variable_wherever_it_stands() {
        let mut project = Arc::new(Project::for_test(None, None));
        let task = r#"{"password": "Old-1", "confirm": "Old-1"}, then 密码:New-22 and {"pwd": 4711}"#;
        assert_eq!(
            Project::take_secrets(&mut project, task).unwrap(),
            r#"{"password": "${typed_password}", "confirm": "${typed_password}"}, then 密码:${typed_password_2} and {"pwd": "${number(typed_pwd)}"}"#
        );
        assert_eq!(project.vars["typed_password_2"], "${env.TYPED_PASSWORD_2}");
        assert_eq!(Project::take_secrets(&mut project, "again with New-22").unwrap(), "again with ${typed_password_2}");
    }

    #[test]
    fn a_task_without_secrets_leaves_the_project_alone() {
        let original = Arc::new(Project::for_test(None, None));
        let mut project = original.clone();
        assert_eq!(Project::take_secrets(&mut project, "no token gives 401").unwrap(), "no token gives 401");
        assert!(Project::take_secrets(&mut project, "GET /a?token=${typed_token}").is_err());
        assert!(Arc::ptr_eq(&original, &project));
    }
}
