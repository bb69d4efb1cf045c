//! Variables in a path. They are filled into the tree, never into the text, so a value cannot become syntax.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::ast::{Filter, JsonPath, Selector, Step, Term};
use crate::check::inspect::substitute;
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
        self.rewrite(&mut |text, encode| substitute(text, name, value, encode));
    }

    /// The path with all its variables filled.
    pub(crate) fn bound(&self, variables: &dyn Variables) -> Result<Cow<'_, Self>, TemplateError> {
        let mut path = Cow::Borrowed(self);
        if self.is_plain() {
            return Ok(path);
        }
        let mut error = None;
        path.to_mut().rewrite(&mut |text, encode| {
            let filled = match template::is_one_placeholder(text) {
                true => template::fill_value(&text.into(), variables),
                false => template::fill_text_with(text, variables, |value| encode(&value)).map(Value::from),
            };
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

/// Takes a template and how a value is encoded inside it, and gives the new template.
type Change<'a> = dyn FnMut(&str, fn(&str) -> String) -> Value + 'a;

fn rewrite_steps(steps: &mut [Step], change: &mut Change<'_>) {
    for selector in steps.iter_mut().flat_map(|step| &mut step.selectors) {
        match selector {
            Selector::Template(text) => *selector = Selector::from_template(change(text, str::to_owned)),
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
                left.rewrite(change, str::to_owned);
                right.rewrite(change, str::to_owned);
            }
            Self::Pattern { text, pattern, .. } => {
                text.rewrite(change, str::to_owned);
                pattern.rewrite(change, regex::escape);
            }
        }
    }
}

impl Term {
    pub(super) fn from_template(template: Value) -> Self {
        settled(&template).map_or_else(|| Self::Template(template::as_text(template)), Self::Literal)
    }

    fn rewrite(&mut self, change: &mut Change<'_>, encode: fn(&str) -> String) {
        match self {
            Self::Template(text) => *self = Self::from_template(change(text, encode)),
            Self::Singular(query) | Self::Count(query) | Self::Value(query) => rewrite_steps(&mut query.steps, change),
            Self::Length(inner) => inner.rewrite(change, str::to_owned),
            Self::Literal(_) => {}
        }
    }
}
