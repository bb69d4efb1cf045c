//! Sums of money, exact to the cent.

use std::fmt;

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Cents(pub(super) u64);

impl Cents {
    /// A JSON number with two decimals, such as `39.80`.
    pub(super) fn to_json(self) -> Value {
        self.to_string().parse().map_or(Value::Null, Value::Number)
    }
}

impl fmt::Display for Cents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:02}", self.0 / 100, self.0 % 100)
    }
}
