//! Reads a Postman collection, format 2.0 or 2.1, by following what Newman would do with it, request by request.
//!
//! Nothing runs. `script` works out what each script does in terms of the response, `store` keeps the variables, and
//! `request` builds each call from them.

mod body;
mod collection;
mod expand;
mod render;
mod request;
mod script;
mod store;
mod url;
mod value;

use serde_json::{Map, Value};

pub(super) use collection::read;

/// What Newman is given beside a collection.
#[derive(Default)]
pub(super) struct Companions {
    /// Globals too.
    pub environments: Vec<Value>,
    pub rows: Vec<Map<String, Value>>,
}

/// The field as text. Exports write numbers and `null` where the format says string.
fn string(object: &Value, key: &str) -> String {
    object.get(key).filter(|value| !value.is_null()).cloned().map(crate::template::as_text).unwrap_or_default()
}

/// Those of a list of keys and values that are switched on and have a key.
fn entries(list: &Value) -> impl Iterator<Item = (String, &Value)> {
    let key = |entry| Some(string(entry, "key")).filter(|key| !key.is_empty());
    let listed = list.as_array().into_iter().flatten().filter(|entry| is_on(entry));
    listed.filter_map(move |entry| Some((key(entry)?, entry)))
}

fn is_on(entry: &Value) -> bool {
    entry.get("disabled") != Some(&Value::Bool(true)) && entry.get("enabled") != Some(&Value::Bool(false))
}
