//! Takes the secrets out of a source, and keeps them in `.env`.

use std::io::Write;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::source::{Call, Credentials, Source, Variable};
use super::{ascii_words, free_name};
use crate::case::{As, Body, Part, PartContent};
use crate::check::{Check, Expr, Test};
use crate::runner::is_secret_subject;
use crate::secret::{
    MASK, Redacted, Secret, Typed, find_typed, find_unmistakable, is_distinctive, is_ordinary, is_secret_name,
    is_secret_variable,
};
use crate::{template, text};

const FILE_LIMIT: u64 = 1 << 20;

/// By the name of the environment variable that holds each.
#[derive(Default)]
pub(super) struct Secrets {
    values: IndexMap<String, Secret>,
    /// Of the source in hand. It keeps a name from meeting one that the user's shell has already.
    prefix: String,
}

impl Secrets {
    /// Puts `${env.NAME}` wherever the source has a secret under a name that says so.
    pub(super) fn take_from(&mut self, source: &mut Source) {
        let words = ascii_words(&source.stem).into_iter().skip_while(|word| word.starts_with(char::is_numeric));
        self.prefix = Some(words.take(3).collect::<Vec<_>>().join("_"))
            .filter(|words| !words.is_empty())
            .unwrap_or_else(|| format!("api_{}", text::digest(&[&source.stem]).chars().take(4).collect::<String>()));
        // A variable that is the whole of a credential is a secret, whatever its name.
        let in_credentials: Vec<String> = source.calls.iter().flat_map(credential_variables).collect();
        let used: Vec<String> = source.calls.iter().flat_map(Call::variables).collect();
        let mut variables: Vec<_> = source.variables.iter_mut().collect();
        variables.sort_by_key(|(name, _)| !used.contains(name));
        for (name, variable) in variables {
            match variable {
                Variable::Setting { value, is_secret } if *is_secret || in_credentials.contains(name) => {
                    self.take(name, value);
                }
                Variable::Setting { value, .. } | Variable::Computed(value) => self.take_if_named(name, value),
                _ => {}
            }
        }
        source.rows.iter_mut().for_each(|row| self.take_fields(row));
        for call in &mut source.calls {
            match &mut call.credentials {
                Credentials::Given(As::Bearer(token)) => self.take_text("token", token),
                Credentials::Given(As::Basic { user, password }) => {
                    // An API key often stands in the place of the user.
                    self.take_text("password", if password.is_empty() { user } else { password });
                }
                Credentials::Given(As::Headers(headers)) => {
                    headers.iter_mut().for_each(|(name, value)| self.take(name, value));
                }
                Credentials::Identity(keys) => self.take_fields(keys),
                _ => {}
            }
            call.step.checks.iter().flat_map(|own| own.check.sides()).for_each(|side| self.keep_expected(&side));
            let Some(request) = call.request_mut() else { continue };
            self.take_fields(&mut request.query);
            self.take_fields(&mut request.headers);
            match &mut request.body {
                Some(Body::Json(value)) => self.take_if_named("", value),
                Some(Body::Form(fields)) => self.take_fields(fields),
                Some(Body::Text(text)) => self.take_typed(text, find_typed),
                Some(Body::Multipart(parts)) => {
                    for (name, part) in parts.iter_mut().filter(|(name, _)| is_secret_name(name)) {
                        if let Part::Text(text) | Part::Typed { content: PartContent::Text(text), .. } = part {
                            self.take_text(name, text);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// The value in `$.api_key == "…"`. [`Self::replace_in`] takes it out of the check.
    fn keep_expected(&mut self, side: &Check) {
        if let Some(Expr::Literal(Value::String(text))) =
            side.test.right().filter(|_| matches!(side.test, Test::Compare(..)))
            && side.left.subject().is_some_and(is_secret_subject)
            && is_distinctive(text)
            && !text.contains("${")
        {
            self.keep(side.left.to_string().rsplit('.').next().unwrap_or_default(), text);
        }
    }

    fn take_fields(&mut self, fields: &mut Map<String, Value>) {
        fields.iter_mut().for_each(|(name, value)| self.take_if_named(name, value));
    }

    fn take_if_named(&mut self, name: &str, value: &mut Value) {
        match value {
            Value::Object(fields) => self.take_fields(fields),
            Value::Array(items) => items.iter_mut().for_each(|item| self.take_if_named(name, item)),
            _ if is_secret_variable(name) => self.take(name, value),
            // In GraphQL, `$password: String` is a type.
            Value::String(text) if name == "query" => self.take_typed(text, find_unmistakable),
            // A URL with a password in it, or JSON kept as text.
            Value::String(text) if text.contains("://") || text.starts_with('{') => self.take_typed(text, find_typed),
            _ => {}
        }
    }

    fn take(&mut self, name: &str, value: &mut Value) {
        match value {
            Value::String(text) => self.take_text(name, text),
            Value::Number(number) => {
                *value = format!("${{number(env.{})}}", self.keep(name, &number.to_string())).into();
            }
            _ => {}
        }
    }

    fn take_text(&mut self, name: &str, text: &mut String) {
        // Only a template without variables can be filled from nothing.
        let is_fixed = !template::is_computed(&text.as_str().into());
        if let Some(secret) = template::fill_text(text, &Map::new()).ok().filter(|_| is_fixed)
            && !secret.trim().is_empty()
            && !is_ordinary(&secret)
        {
            *text = format!("${{env.{}}}", self.keep(name, &secret));
        }
    }

    fn take_typed(&mut self, text: &mut String, find: fn(&str) -> Vec<Typed>) {
        for typed in find(text).into_iter().rev() {
            let Some(written) = text.get(typed.range.clone()).filter(|written| !written.contains(['$', '}'])) else {
                continue;
            };
            let reference = format!("${{env.{}}}", self.keep(&typed.name, written));
            text.replace_range(typed.range, &reference);
        }
    }

    pub(super) fn keep(&mut self, name: &str, secret: &str) -> String {
        if let Some((known, _)) = self.values.iter().find(|(_, value)| value.expose() == secret) {
            return known.clone();
        }
        let wanted = [vec![self.prefix.clone()], ascii_words(name)].concat().join("_").to_uppercase();
        // A run hides what it reads from a variable with such a name.
        let wanted = if is_secret_name(&wanted) { wanted } else { format!("{wanted}_SECRET") };
        let name = free_name(&wanted, '_', |name| self.values.contains_key(name));
        self.values.insert(name.clone(), Secret::new(secret));
        name
    }

    /// Replaces each secret that stands again under a harmless name, or in a check.
    pub(super) fn replace_in(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.replaced(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.replace_in(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.replace_in(field)),
            _ => {}
        }
    }

    pub(super) fn replaced(&self, text: &str) -> String {
        let forms =
            self.values.iter().filter(|(_, secret)| is_distinctive(secret.expose())).flat_map(|(name, secret)| {
                let escaped = secret.expose().replace('\\', "\\\\").replace('"', "\\\"");
                [(name, secret.expose().to_owned()), (name, escaped)]
            });
        let mut found: Vec<_> = forms.filter(|(_, form)| text.contains(form)).collect();
        found.sort_by_key(|(_, form)| std::cmp::Reverse(form.len()));
        // `1234567` inside a longer number, or `my_password` inside a variable's name, is something else.
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        found.iter().fold(text.to_owned(), |mut text, (name, form)| {
            let starts: Vec<usize> = text.match_indices(form).map(|(start, _)| start).collect();
            for start in starts.into_iter().rev() {
                let (before, after) = (text.get(..start).unwrap_or_default(), text.get(start + form.len()..));
                let is_name = before.ends_with("${") || before.ends_with("$.");
                if !is_name && !before.ends_with(is_word) && !after.is_some_and(|after| after.starts_with(is_word)) {
                    text.replace_range(start..start + form.len(), &format!("${{env.{name}}}"));
                }
            }
            text
        })
    }

    /// Text that is only read, such as a description or a script, with no secret in it.
    pub(super) fn masked(&self, text: &str) -> String {
        let mut text = self.replaced(text);
        for typed in find_typed(&text).into_iter().rev() {
            text.replace_range(typed.range, MASK);
        }
        text
    }

    /// The text of a file, whose secrets have become `${env.NAME}`. Masking would spoil it: a password may be `123`.
    pub(super) fn cleared(text: &str) -> Redacted<String> {
        Redacted::as_is(text.to_owned())
    }

    /// Drops those that no written file refers to.
    pub(super) fn retain_used(&mut self, texts: &[&str]) {
        let is_in = |text: &str, name: &str| ["}", ")"].iter().any(|end| text.contains(&format!("env.{name}{end}")));
        self.values.retain(|name, _| texts.iter().any(|text| is_in(text, name)));
    }

    /// Adds to `.env` those that `known` lacks, and changes no line of it. Gives the names that were added, and those
    /// that are set to something else.
    pub(super) fn store(&self, file: &Path, known: &IndexMap<String, String>) -> std::io::Result<[Vec<String>; 2]> {
        let differs = |(name, secret): &(&String, &Secret)| known.get(*name).is_some_and(|set| set != secret.expose());
        let differing = self.values.iter().filter(differs).map(|(name, _)| name.clone()).collect();
        let new: Vec<_> = self.values.iter().filter(|(name, _)| !known.contains_key(*name)).collect();
        if !new.is_empty() {
            let before = if file.exists() { text::read_bytes(file, FILE_LIMIT) } else { Ok(Vec::new()) };
            let before = before.map_err(std::io::Error::other)?;
            // UTF-8 after UTF-16 would spoil the lines that are there.
            if before.contains(&0) {
                return Err(std::io::Error::other("it is in UTF-16; save it as UTF-8"));
            }
            let mut lines = if before.last().is_some_and(|last| *last != b'\n') { "\n" } else { "" }.to_owned();
            lines.extend(new.iter().map(|(name, secret)| format!("{name}={}\n", quoted(secret.expose()))));
            let mut options = std::fs::OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            options.create(true).append(true).open(file)?.write_all(lines.as_bytes())?;
        }
        Ok([new.into_iter().map(|(name, _)| name.clone()).collect(), differing])
    }
}

fn credential_variables(call: &Call) -> Vec<String> {
    let mut names = match &call.credentials {
        Credentials::Given(As::Basic { password, .. }) => template::names(password).unwrap_or_default(),
        Credentials::Given(given) => given.variables(),
        _ => Vec::new(),
    };
    let fields = call.step.request().into_iter().flat_map(|request| {
        let body = match &request.body {
            Some(Body::Json(Value::Object(fields)) | Body::Form(fields)) => Some(fields),
            _ => None,
        };
        request.query.iter().chain(&request.headers).chain(body.into_iter().flatten())
    });
    let secret = fields.filter(|(name, _)| is_secret_name(name)).filter_map(|(_, value)| value.as_str());
    names.extend(secret.filter(|text| template::is_one_placeholder(text)).flat_map(template::names).flatten());
    names
}

fn quoted(secret: &str) -> String {
    if secret.contains(['\'', '\n']) {
        format!("\"{}\"", secret.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$").replace('\n', "\\n"))
    } else {
        format!("'{secret}'")
    }
}
