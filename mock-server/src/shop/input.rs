//! Reading and validating what a request carries.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;

use hyper::http::request::Parts;
use serde_json::{Map, Value};

use super::money::Cents;
use crate::reply::Refusal;

const MAX_KEY_BYTES: usize = 128;

/// A request whose body has arrived.
pub(crate) struct Call<'a> {
    pub(crate) head: &'a Parts,
    pub(crate) body: &'a [u8],
}

impl Call<'_> {
    /// The body, which must be a JSON object with no fields but the known ones.
    pub(super) fn json(&self, known: &[&str]) -> Result<Fields, Refusal> {
        let Ok(Value::Object(fields)) = serde_json::from_slice(self.body) else {
            return Err(Refusal::invalid("body", "must be a JSON object"));
        };
        match fields.keys().find(|name| !known.contains(&name.as_str())) {
            Some(unknown) => Err(Refusal::invalid(unknown, "is not a known field")),
            None => Ok(Fields(fields)),
        }
    }

    /// The query, with the named parameters read as numbers where they are such.
    pub(super) fn query(&self, numbers: &[&str]) -> Result<Fields, Refusal> {
        let mut fields = Map::new();
        for (name, text) in form_urlencoded::parse(self.head.uri.query().unwrap_or_default().as_bytes()) {
            let number = text.parse().ok().filter(|_| numbers.contains(&&*name));
            if fields.insert(name.to_string(), number.map_or_else(|| text.into(), Value::Number)).is_some() {
                return Err(Refusal::invalid(&name, "is given more than once"));
            }
        }
        Ok(Fields(fields))
    }

    pub(super) fn idempotency_key(&self) -> Result<Option<&[u8]>, Refusal> {
        match self.head.headers.get("idempotency-key").map(|key| key.as_bytes()) {
            Some(key) if key.len() > MAX_KEY_BYTES => Err(too_long("Idempotency-Key", MAX_KEY_BYTES)),
            key => Ok(key.filter(|key| !key.is_empty())),
        }
    }

    /// The same for two requests that ask for the same thing.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.head.method, self.head.uri.path(), self.body).hash(&mut hasher);
        hasher.finish()
    }
}

/// Named values. Each reader gives `None` for one that is absent, and refuses one that is wrong.
#[derive(Default)]
pub(super) struct Fields(Map<String, Value>);

impl Fields {
    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    pub(super) fn text(&self, name: &str, max_chars: usize) -> Result<Option<&str>, Refusal> {
        match self.read(name, Value::as_str, || "must be a string".into())? {
            Some(text) if text.chars().count() > max_chars => Err(too_long(name, max_chars)),
            text => Ok(text),
        }
    }

    pub(super) fn integer(&self, name: &str, range: RangeInclusive<u32>) -> Result<Option<u32>, Refusal> {
        let parse = |value: &Value| u32::try_from(value.as_u64()?).ok().filter(|number| range.contains(number));
        self.read(name, parse, || format!("must be an integer from {} to {}", range.start(), range.end()))
    }

    /// At least a cent, and rounded to the nearest.
    pub(super) fn money(&self, name: &str) -> Result<Option<Cents>, Refusal> {
        let parse =
            |value: &Value| value.as_f64().filter(|sum| *sum >= 0.01).map(|sum| Cents((sum * 100.0).round() as u64));
        self.read(name, parse, || "must be a number, 0.01 or more".into())
    }

    pub(super) fn choice<T: Copy, const N: usize>(
        &self,
        name: &str,
        options: [T; N],
        label: fn(T) -> &'static str,
    ) -> Result<Option<T>, Refusal> {
        let parse = |value: &Value| options.into_iter().find(|option| value == label(*option));
        self.read(name, parse, || format!("must be one of {}", options.map(label).join(", ")))
    }

    fn read<'a, T>(
        &'a self,
        name: &str,
        parse: impl FnOnce(&'a Value) -> Option<T>,
        problem: impl FnOnce() -> String,
    ) -> Result<Option<T>, Refusal> {
        self.get(name).map(|value| parse(value).ok_or_else(|| Refusal::invalid(name, problem()))).transpose()
    }
}

pub(super) fn required<T>(name: &str, value: Option<T>) -> Result<T, Refusal> {
    value.ok_or_else(|| Refusal::invalid(name, "is required"))
}

fn too_long(name: &str, limit: usize) -> Refusal {
    Refusal::invalid(name, format!("must be at most {limit} characters"))
}
