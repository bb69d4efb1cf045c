//! Lenient reading of a spec's members: what is absent or of another type is empty.

use serde_json::Value;

pub(crate) fn string(owner: &Value, key: &str) -> String {
    owner.get(key).and_then(Value::as_str).unwrap_or_default().trim().to_owned()
}

pub(crate) fn flag(owner: &Value, key: &str) -> bool {
    owner.get(key).is_some_and(|value| *value == true || *value == "true")
}

pub(crate) fn list<'a>(owner: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    owner.get(key).and_then(Value::as_array).into_iter().flatten()
}

pub(crate) fn members<'a>(owner: &'a Value, key: &str) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    owner.get(key).and_then(Value::as_object).into_iter().flatten()
}
