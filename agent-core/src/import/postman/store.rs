//! Postman's variables, as they stand at each point of a run, and the names that they get in cases.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::value::{Term, Ty, Val};
use crate::import::free_name;
use crate::import::source::Variable;
use crate::secret::is_secret_variable;
use crate::template;

/// Weakest first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Layer {
    Global,
    Collection,
    Environment,
    Data,
    Local,
}

const STRONGEST_FIRST: [Layer; 5] = [Layer::Local, Layer::Data, Layer::Environment, Layer::Collection, Layer::Global];

#[derive(Clone)]
enum Slot {
    /// From a file. It gets its name when it is first read, so that a placeholder does not use up a good one.
    Given {
        value: Value,
        is_secret: bool,
    },
    Set(Val),
}

#[derive(Default)]
pub(super) struct Store {
    slots: HashMap<(Layer, String), Slot>,
    /// By Postman's name, for those that no layer has.
    undefined: HashMap<String, Val>,
    /// By Postman's name, the variables that stand for values that could not be worked out.
    lost: HashMap<String, Val>,
    /// Postman's name for each of ours.
    keys: HashMap<String, String>,
    captured: HashSet<String>,
    pub variables: IndexMap<String, Variable>,
}

impl Store {
    pub(super) fn give(&mut self, layer: Layer, key: &str, value: Value, is_secret: bool) {
        self.slots.insert((layer, key.to_owned()), Slot::Given { value, is_secret });
    }

    /// A column of the data file; gives its name in cases.
    pub(super) fn column(&mut self, key: &str, ty: Ty) -> String {
        let name = self.define(key, Variable::Column);
        self.set(Layer::Data, key, Term::variable(&name, ty).into());
        name
    }

    /// A name like `key` that no variable has yet.
    pub(super) fn fresh(&mut self, key: &str) -> String {
        let plain: String = key.trim().chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        let is_fit = plain.starts_with(|c: char| !c.is_numeric()) && crate::json::scalar(&plain).is_none();
        let wanted = if is_fit { plain } else { format!("v_{plain}") };
        let is_built_in = |name: &str| ["unique", "index", "http_status"].contains(&name);
        let name = free_name(&wanted, '_', |name| self.keys.contains_key(name) || is_built_in(name));
        self.keys.insert(name.clone(), key.to_owned());
        name
    }

    pub(super) fn define(&mut self, key: &str, variable: Variable) -> String {
        let name = self.fresh(key);
        self.variables.insert(name.clone(), variable);
        name
    }

    /// The name of such a variable, which is defined if there is none yet.
    pub(super) fn define_once(&mut self, key: &str, variable: Variable) -> String {
        let same = self.variables.iter().find(|(name, own)| **own == variable && !self.is_captured(name));
        same.map(|(name, _)| name.clone()).unwrap_or_else(|| self.define(key, variable))
    }

    pub(super) fn setting(&mut self, key: &str, value: &Value, is_secret: bool) -> Val {
        let is_secret = is_secret || is_secret_variable(key) || is_secret_variable(&key.to_uppercase());
        let variable = Variable::Setting { value: template::escape_value(value), is_secret };
        let same = self.variables.get_key_value(key).filter(|(_, own)| **own == variable).map(|(name, _)| name.clone());
        let name = same.filter(|name| !self.captured.contains(name)).unwrap_or_else(|| self.define(key, variable));
        let known = Val::from(value);
        Term { known: Some(known.clone()), ..Term::variable(&name, known.ty()) }.into()
    }

    /// From `layer`, or from the strongest that has it.
    pub(super) fn find(&mut self, layer: Option<Layer>, key: &str) -> Option<Val> {
        let mut layers = STRONGEST_FIRST.into_iter().filter(|own| layer.is_none_or(|layer| layer == *own));
        let (layer, slot) =
            layers.find_map(|layer| Some((layer, self.slots.get(&(layer, key.to_owned()))?.clone())))?;
        let value = match slot {
            Slot::Set(value) => value,
            Slot::Given { value, .. } if value.is_array() || value.is_object() => Val::from(&value),
            // It is only a way to write other variables.
            Slot::Given { value, .. } if value.as_str().is_some_and(|text| text.contains("{{")) => Val::from(&value),
            Slot::Given { value, is_secret } => self.setting(key, &value, is_secret),
        };
        self.set(layer, key, value.clone());
        Some(value)
    }

    /// One that nothing defines may be in a file that was not given, so it stays a variable for the user to set.
    pub(super) fn get(&mut self, layer: Option<Layer>, key: &str) -> Val {
        if let Some(value) = self.find(layer, key).or_else(|| self.undefined.get(key).cloned()) {
            return value;
        }
        let name = self.define(key, Variable::Undefined(template::escape(&format!("{{{{{key}}}}}")).into()));
        let value = Val::from(Term { known: Some(Val::Undefined), ..Term::variable(&name, Ty::Any) });
        self.undefined.insert(key.to_owned(), value.clone());
        value
    }

    /// What stands in a request for a value that could not be worked out.
    pub(super) fn lost(&mut self, key: &str) -> Val {
        if let Some(value) = self.lost.get(key) {
            return value.clone();
        }
        let value = Val::from(Term::variable(&self.define(key, Variable::Lost), Ty::Any));
        self.lost.insert(key.to_owned(), value.clone());
        value
    }

    pub(super) fn set(&mut self, layer: Layer, key: &str, value: Val) {
        self.slots.insert((layer, key.to_owned()), Slot::Set(value));
    }

    pub(super) fn unset(&mut self, layer: Layer, key: Option<&str>) {
        let gone = self.slots.extract_if(|(own, name), _| *own == layer && key.is_none_or(|key| key == name));
        // No file that the user could give would bring these back.
        self.undefined.extend(gone.map(|((_, name), _)| (name, Val::Undefined)));
    }

    pub(super) fn is_captured(&self, name: &str) -> bool {
        self.captured.contains(name)
    }

    pub(super) fn uses_capture(&self, value: &Value) -> bool {
        template::names_in(value).unwrap_or_default().iter().any(|name| self.is_captured(name))
    }

    pub(super) fn fresh_capture(&mut self, key: &str) -> String {
        let name = self.fresh(key);
        self.captured.insert(name.clone());
        name
    }

    /// The name to capture `key` under. A capture that may not happen starts from the value that `key` had.
    pub(super) fn capture_name(&mut self, layer: Layer, key: &str, is_certain: bool) -> String {
        let before = match self.slots.get(&(layer, key.to_owned())) {
            Some(Slot::Given { value, .. }) if is_certain || value == "" => None,
            _ => self.find(Some(layer), key).or_else(|| self.undefined.remove(key)),
        };
        let is_blank = |value: &Val| matches!(value.settled(), Val::Undefined) || value.as_str() == Some("");
        let own = before.iter().flat_map(Val::parts).find_map(|part| Some(part.term()?.name()?.to_owned()));
        // A setting keeps its name to itself, so that its value can never pass for one that was not captured.
        match own.filter(|name| self.keys.get(name).is_some_and(|own| own == key)) {
            Some(name) if self.is_captured(&name) || before.as_ref().is_some_and(is_blank) => {
                self.captured.insert(name.clone());
                name
            }
            _ => {
                let name = self.fresh_capture(key);
                let start = before.filter(|value| !is_certain && !is_blank(value)).and_then(|value| value.template());
                if let Some(start) = start.filter(|start| !self.uses_capture(start)) {
                    self.variables.insert(name.clone(), Variable::Computed(start));
                }
                name
            }
        }
    }

    /// `name` is captured anew, so what other variables computed from it no longer holds.
    pub(super) fn outdate(&mut self, name: &str) {
        let reference = format!("${{{name}}}");
        for slot in self.slots.values_mut() {
            if let Slot::Set(value) = slot
                && value.operand().is_some_and(|text| text.contains(&reference))
            {
                *value = Val::Unknown;
            }
        }
    }
}
