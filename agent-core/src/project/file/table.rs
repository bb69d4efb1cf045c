//! Typed reading of TOML that notes each fault with its line and carries on.

use std::cell::RefCell;
use std::fmt::Display;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys::{self, Keys};
use crate::check::Check;
use crate::project::ProjectError;
use crate::{template, text};

/// The text being read, and the faults found so far.
pub(super) struct Faults<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    found: RefCell<Vec<(usize, String)>>,
}

impl<'a> Faults<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(), found: RefCell::default() }
    }

    fn line(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|end| *end < offset) + 1
    }

    pub(super) fn syntax(&self, error: &toml::de::Error) {
        let line = self.line(error.span().map_or(0, |span| span.start));
        // The line is not quoted, since it may hold a password.
        let written = self.text.lines().nth(line - 1).unwrap_or_default();
        let hint = if written.contains(['“', '”', '‘', '’', '＝', '，', '【', '［', '\u{3000}', '\u{a0}']) {
            "; the line has curly quotes or full-width characters, and TOML needs plain ones: \" ' = , [ ]"
        } else if written.starts_with("```") {
            "; this line is a Markdown code fence, so remove it"
        } else if written.contains('\\') {
            "; inside \"double quotes\" a backslash starts an escape, so use 'single quotes'"
        } else if written.contains(':') && !written.contains('=') {
            "; this file is TOML, so write key = \"value\""
        } else {
            ""
        };
        self.found.borrow_mut().push((line, format!("{}{hint}", error.message().trim_end())));
    }

    /// One line a fault, in the order of the file; `None` when there is none.
    pub(super) fn report(&self, file: &str) -> Option<String> {
        let mut found = self.found.borrow_mut();
        found.sort_by_key(|(line, _)| *line);
        let lines: Vec<String> = found.iter().map(|(line, message)| format!("{file}:{line}: {message}")).collect();
        (!lines.is_empty()).then(|| text::printable(&lines.join("\n")).into_owned())
    }
}

/// A value under its dotted name.
#[derive(Clone)]
pub(super) struct Setting<'a> {
    faults: &'a Faults<'a>,
    pub name: String,
    pub line: usize,
    value: &'a DeValue<'a>,
}

impl<'a> Setting<'a> {
    pub(super) fn root(faults: &'a Faults<'a>, value: &'a DeValue<'a>) -> Self {
        Self { faults, name: String::new(), line: 1, value }
    }

    pub(super) fn fault(&self, message: impl Display) {
        self.faults.found.borrow_mut().push((self.line, message.to_string()));
    }

    /// Reads a setting whose faults are to stop only the work that uses it, and keeps them out of the file's own.
    pub(super) fn apart<T>(&self, file: &str, read: impl FnOnce(&Self) -> Option<T>) -> Result<T, ProjectError> {
        let others = self.faults.found.take();
        let (value, report) = (read(self), self.faults.report(file));
        self.faults.found.replace(others);
        value.filter(|_| report.is_none()).ok_or_else(|| ProjectError(report.unwrap_or_default()))
    }

    /// The value, or `None` with the error noted under this setting's name.
    pub(super) fn accept<T>(&self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.fault(format!("`{}`: {error}", self.name))).ok()
    }

    fn expect_kind<T>(&self, found: Option<T>, kind: &str) -> Option<T> {
        if found.is_none() {
            self.fault(format!("`{}` must be {kind} (found: {})", self.name, self.value.type_str()));
        }
        found
    }

    fn child(&self, name: String, offset: usize, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { faults: self.faults, name, line: self.faults.line(offset), value: value.get_ref() }
    }

    pub(super) fn text(&self) -> Option<String> {
        self.expect_kind(self.value.as_str(), "text in quotes").map(str::to_owned)
    }

    /// Text whose `${…}` are well formed.
    pub(super) fn template(&self) -> Option<String> {
        self.text().filter(|text| self.accept(template::names(text)).is_some())
    }

    pub(super) fn flag(&self) -> Option<bool> {
        self.expect_kind(self.value.as_bool(), "true or false, without quotes")
    }

    pub(super) fn count(&self, range: std::ops::RangeInclusive<usize>) -> Option<usize> {
        let number = self.value.as_integer().and_then(|n| usize::from_str_radix(n.as_str(), n.radix()).ok());
        let kind = format!("a whole number from {} to {}", range.start(), range.end());
        self.expect_kind(number.filter(|number| range.contains(number)), &kind)
    }

    pub(super) fn duration(&self) -> Option<Duration> {
        let written = self.expect_kind(self.value.as_str(), "a time with its unit, as in \"30s\"")?;
        let duration = self.accept(text::parse_duration(written))?;
        self.accept(if duration.is_zero() { Err("must be more than zero") } else { Ok(duration) })
    }

    pub(super) fn check(&self) -> Option<Check> {
        self.accept(Check::parse(&self.text()?))
    }

    /// Whether it is a table with this key.
    pub(super) fn has(&self, key: &str) -> bool {
        self.value.as_table().is_some_and(|table| table.keys().any(|own| own.get_ref() == key))
    }

    pub(super) fn is_false(&self) -> bool {
        self.value.as_bool() == Some(false)
    }

    pub(super) fn is_list(&self) -> bool {
        self.value.is_array()
    }

    /// A list, where one value may stand for a list of one.
    pub(super) fn list<T>(&self, read: impl Fn(&Self) -> Option<T>) -> Vec<T> {
        match self.value.as_array() {
            Some(items) => {
                items.iter().filter_map(|item| read(&self.child(self.name.clone(), item.span().start, item))).collect()
            }
            None => read(self).into_iter().collect(),
        }
    }

    /// The settings of a table whose keys are the user's own.
    pub(super) fn settings(&self) -> IndexMap<String, Self> {
        let table: Option<&'a DeTable<'a>> = self.expect_kind(self.value.as_table(), "a table");
        let setting = |(key, value): (&Spanned<std::borrow::Cow<'a, str>>, _)| {
            let name = if self.name.is_empty() { key.to_string() } else { format!("{}.{}", self.name, key.get_ref()) };
            (key.get_ref().to_string(), self.child(name, key.span().start, value))
        };
        table.into_iter().flatten().map(setting).collect()
    }

    pub(super) fn table(&self, known: Keys) -> Option<Table<'a>> {
        let settings = self.settings();
        for (key, setting) in settings.iter().filter(|(key, _)| !known.contains(&key.as_str())) {
            let place = if self.name.is_empty() { String::new() } else { format!(" in [{}]", self.name) };
            setting.fault(format!("unknown key `{key}`{place}; {}", advice(key, known)));
        }
        self.value.is_table().then(|| Table { own: self.clone(), settings })
    }

    /// As JSON, with numbers keeping their digits.
    pub(super) fn json(&self) -> Option<Value> {
        match self.value {
            DeValue::String(text) => Some(Value::String(text.to_string())),
            DeValue::Boolean(flag) => Some(Value::Bool(*flag)),
            DeValue::Datetime(moment) => Some(Value::String(moment.to_string())),
            DeValue::Integer(n) => self.number(match i128::from_str_radix(n.as_str(), n.radix()) {
                Ok(number) => number.to_string(),
                Err(_) => n.to_string(),
            }),
            DeValue::Float(number) => self.number(number.as_str().to_owned()),
            DeValue::Array(_) => Some(Value::Array(self.list(Self::json))),
            DeValue::Table(_) => Some(Value::Object(self.map(Self::json))),
        }
    }

    fn number(&self, digits: String) -> Option<Value> {
        self.expect_kind(digits.trim_start_matches('+').parse().ok().map(Value::Number), "a finite number")
    }

    /// JSON whose `${…}` are well formed.
    pub(super) fn json_template(&self) -> Option<Value> {
        self.json().filter(|value| self.accept(template::names_in(value)).is_some())
    }

    pub(super) fn map(&self, read: impl Fn(&Self) -> Option<Value>) -> Map<String, Value> {
        self.settings().into_iter().filter_map(|(key, setting)| Some((key, read(&setting)?))).collect()
    }
}

fn advice(key: &str, known: Keys) -> String {
    if let Some(near) = text::nearest(key, known.iter().copied()) {
        format!("did you mean `{near}`?")
    } else if keys::TOP.contains(&key) {
        "it belongs at the top of the file, above the first [table]".to_owned()
    } else if keys::ENV.contains(&key) {
        "it belongs under [env.NAME]".to_owned()
    } else {
        format!("the keys here are {}", known.join(", "))
    }
}

/// A table with fixed keys.
pub(super) struct Table<'a> {
    pub own: Setting<'a>,
    settings: IndexMap<String, Setting<'a>>,
}

impl<'a> Table<'a> {
    pub(super) fn get(&self, key: &str) -> Option<&Setting<'a>> {
        self.settings.get(key)
    }

    pub(super) fn optional<T>(&self, key: &str, read: impl Fn(&Setting<'a>) -> Option<T>) -> Option<T> {
        self.get(key).and_then(read)
    }

    pub(super) fn required<T>(&self, key: &str, read: impl Fn(&Setting<'a>) -> Option<T>) -> Option<T> {
        if self.get(key).is_none() {
            self.own.fault(format!("[{}] needs `{key}`", self.own.name));
        }
        self.optional(key, read)
    }

    pub(super) fn list<T>(&self, key: &str, read: impl Fn(&Setting<'a>) -> Option<T>) -> Vec<T> {
        self.get(key).map(|setting| setting.list(read)).unwrap_or_default()
    }

    /// A table of the user's own keys whose values may use variables.
    pub(super) fn templates(&self, key: &str) -> Map<String, Value> {
        self.get(key).map(|setting| setting.map(Setting::json_template)).unwrap_or_default()
    }

    /// The `[key.NAME]` tables.
    pub(super) fn named<T>(&self, key: &str, read: impl Fn(&str, &Setting<'a>) -> Option<T>) -> IndexMap<String, T> {
        let settings = self.get(key).map(Setting::settings).unwrap_or_default();
        settings.into_iter().filter_map(|(name, setting)| read(&name, &setting).map(|value| (name, value))).collect()
    }

    /// The names of the `[key.NAME]` tables, faulty ones too, so that one fault is not reported as two.
    pub(super) fn names(&self, key: &str) -> Vec<String> {
        let table = self.get(key).and_then(|setting| setting.value.as_table());
        table.into_iter().flatten().map(|(name, _)| name.get_ref().to_string()).collect()
    }
}

/// Text that must be the name of one of the `[kind.NAME]` tables.
pub(super) fn reference(setting: &Setting<'_>, kind: &str, names: &[String]) -> Option<String> {
    known_name(setting, setting.text()?, kind, names)
}

/// The same for a name that stands somewhere inside `setting`.
pub(super) fn known_name(setting: &Setting<'_>, name: String, kind: &str, names: &[String]) -> Option<String> {
    if names.contains(&name) {
        return Some(name);
    }
    let near = text::nearest(&name, names.iter().map(String::as_str));
    let hint = near.map_or_else(|| "add it".to_owned(), |near| format!("did you mean `{near}`?"));
    setting.accept(Err(format!("there is no [{kind}.{name}]; {hint}")))
}
