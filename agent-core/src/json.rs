//! Strict JSON and exact numbers.
//!
//! `serde_json` is built with `arbitrary_precision`: a number keeps its digits, so `199 != 199.0` under `==` on
//! `Value` (use [`same`]), and `flatten`, `tag` and `untagged` must not be used on types that hold floats or a `Value`.

use bigdecimal::BigDecimal;
use serde_json::{Number, Value};

#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub(crate) struct JsonError(String);

/// Refuses duplicate keys, `NaN` and nesting beyond the limit.
pub(crate) fn parse(text: &str) -> Result<Value, JsonError> {
    todo!()
}

/// `None` when the exponent is too large to compute with.
pub(crate) fn decimal(number: &Number) -> Option<BigDecimal> {
    todo!()
}

pub(crate) fn number(decimal: &BigDecimal) -> Value {
    todo!()
}

/// Deep equality with numbers compared by value.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    todo!()
}

/// `null`, `boolean`, `number`, `string`, `array` or `object`.
pub(crate) fn type_name(value: &Value) -> &'static str {
    todo!()
}
