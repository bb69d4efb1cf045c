//! Variables in a path. They are filled into the tree, never into the text, so a value cannot become syntax.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::ast::{Filter, JsonPath, Selector, Step, Term};
use crate::check::inspect::substitute;
use crate::check::pattern;
use crate::template::{self, TemplateError, Variables};

impl JsonPath {
    pub(crate) fn variables(&self) -> Vec<String> {
        if self.is_plain() {
            return Vec::new();
        }
        let mut names = Vec::new();
        self.clone().rewrite(&mut |text, _| {
            names.extend(template::names(text).unwrap_or_default());
            text.into()
        });
        names
    }

    pub(in crate::check) fn fill(&mut self, name: &str, value: &Value) {
        self.rewrite(&mut |text, usage| substitute(text, name, value, usage.encoder()));
    }

    /// The path with all its variables filled.
    pub(crate) fn bound(&self, variables: &dyn Variables) -> Result<Cow<'_, Self>, TemplateError> {
        let mut path = Cow::Borrowed(self);
        if self.is_plain() {
            return Ok(path);
        }
        let mut error = None;
        path.to_mut().rewrite(&mut |text, usage| {
            let filled = match template::is_one_placeholder(text) {
                true => template::fill_value(&text.into(), variables),
                false => template::fill_text_with(text, variables, |value| usage.encoder()(&value)).map(Value::from),
            };
            let filled = filled.and_then(|filled| usage.admit(text, filled));
            template::escape_value(&filled.map_err(|why| error = Some(why)).unwrap_or_default())
        });
        error.map_or(Ok(path), Err)
    }

    fn is_plain(&self) -> bool {
        let mut selectors = self.steps.iter().flat_map(|step| &step.selectors);
        !selectors.any(|selector| matches!(selector, Selector::Template(_) | Selector::Filter(_)))
    }

    fn rewrite(&mut self, change: &mut Change<'_>) {
        rewrite_steps(&mut self.steps, change);
    }
}

/// Takes a template and what it stands for, and gives the new template.
type Change<'a> = dyn FnMut(&str, Usage) -> Value + 'a;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    Value,
    Pattern,
}

impl Usage {
    /// For a variable that is a part of the template.
    fn encoder(self) -> fn(&str) -> String {
        if self == Self::Pattern { regex::escape } else { str::to_owned }
    }

    /// To the RFC a broken pattern matches nothing, and `count(…) == 0` would hold.
    fn admit(self, template: &str, filled: Value) -> Result<Value, TemplateError> {
        let fault = match (self, filled.as_str()) {
            (Self::Value, _) => None,
            (Self::Pattern, Some(text)) => pattern::interoperable(text, false).err().map(|why| why.to_string()),
            (Self::Pattern, None) => Some("a pattern must be text".to_owned()),
        };
        fault.map_or(Ok(filled), |why| Err(TemplateError::Invalid(format!("`{template}`: {why}"))))
    }
}

fn rewrite_steps(steps: &mut [Step], change: &mut Change<'_>) {
    for selector in steps.iter_mut().flat_map(|step| &mut step.selectors) {
        match selector {
            Selector::Template(text) => *selector = Selector::from_template(change(text, Usage::Value)),
            Selector::Filter(filter) => filter.rewrite(change),
            _ => {}
        }
    }
}

/// What a template stands for, when it has no variable or function left.
fn settled(template: &Value) -> Option<Value> {
    (!template::is_computed(template)).then(|| template::fill_value(template, &Map::new()).ok())?
}

impl Selector {
    pub(super) fn from_template(template: Value) -> Self {
        match settled(&template) {
            Some(value) => value.as_i64().map_or_else(|| Self::Name(template::as_text(value)), Self::Index),
            None => Self::Template(template::as_text(template)),
        }
    }
}

impl Filter {
    fn rewrite(&mut self, change: &mut Change<'_>) {
        match self {
            Self::Or(filters) | Self::And(filters) => filters.iter_mut().for_each(|filter| filter.rewrite(change)),
            Self::Not(inner) => inner.rewrite(change),
            Self::Exists(query) => rewrite_steps(&mut query.steps, change),
            Self::Compare(left, _, right) => {
                left.rewrite(change, Usage::Value);
                right.rewrite(change, Usage::Value);
            }
            Self::Pattern { text, pattern, .. } => {
                text.rewrite(change, Usage::Value);
                pattern.rewrite(change, Usage::Pattern);
            }
        }
    }
}

impl Term {
    pub(super) fn from_template(template: Value) -> Self {
        settled(&template).map_or_else(|| Self::Template(template::as_text(template)), Self::Literal)
    }

    fn rewrite(&mut self, change: &mut Change<'_>, usage: Usage) {
        match self {
            Self::Template(text) => *self = Self::from_template(change(text, usage)),
            Self::Singular(query) | Self::Count(query) | Self::Value(query) => rewrite_steps(&mut query.steps, change),
            Self::Length(inner) => inner.rewrite(change, Usage::Value),
            Self::Literal(_) => {}
        }
    }
}
