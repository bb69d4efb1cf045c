//! The limits that a schema sets on a number or a length.

use bigdecimal::{BigDecimal, RoundingMode};
use serde_json::Value;

use crate::json;
use crate::json::JsonKind;
use crate::project::keywords::flag;
use crate::project::schema_type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Low,
    High,
}

/// The last value that is allowed, and the first that is not.
pub(super) struct Edge {
    pub inside: BigDecimal,
    pub outside: BigDecimal,
}

fn decimal(schema: &Value, keyword: &str) -> Option<BigDecimal> {
    // Limits such as the largest double are a generator's way of saying that there is none.
    json::decimal(schema.get(keyword)?.as_number()?).filter(|number| number.to_plain_string().len() <= 24)
}

pub(super) fn edge(schema: &Value, side: Side) -> Option<Edge> {
    let (plain, exclusive, sign) = match side {
        Side::Low => ("minimum", "exclusiveMinimum", BigDecimal::from(1)),
        Side::High => ("maximum", "exclusiveMaximum", BigDecimal::from(-1)),
    };
    let (limit, is_open) = match decimal(schema, exclusive) {
        Some(limit) => (limit, true),
        None => (decimal(schema, plain)?, flag(schema, exclusive)),
    };
    let step = decimal(schema, "multipleOf").filter(|step| *step > 0).unwrap_or_else(|| match schema_type(schema) {
        JsonKind::Integer => BigDecimal::from(1),
        _ => BigDecimal::new(1.into(), limit.fractional_digit_count().max(2)),
    });
    let rounding = if side == Side::Low { RoundingMode::Ceiling } else { RoundingMode::Floor };
    let nearest = (&limit / &step).with_scale_round(0, rounding) * &step;
    let inward = step * sign;
    let inside = if is_open && nearest == limit { nearest + &inward } else { nearest };
    Some(Edge { outside: &inside - inward, inside })
}

/// `wanted`, or the nearest value that the schema allows.
pub(super) fn within(schema: &Value, wanted: i64) -> Value {
    let step = decimal(schema, "multipleOf").filter(|step| *step > 0).unwrap_or(BigDecimal::from(1));
    let wanted = (BigDecimal::from(wanted) / &step).with_scale_round(0, RoundingMode::Ceiling) * step;
    let low = edge(schema, Side::Low).map(|edge| edge.inside).filter(|low| wanted < *low);
    let high = edge(schema, Side::High).map(|edge| edge.inside).filter(|high| wanted > *high);
    number(&low.or(high).unwrap_or(wanted))
}

/// Without an exponent or trailing zeros, which an integer field might refuse.
pub(super) fn number(decimal: &BigDecimal) -> Value {
    json::scalar(&decimal.normalized().to_plain_string()).unwrap_or_default()
}

pub(super) fn length(schema: &Value, keyword: &str) -> Option<usize> {
    schema.get(keyword)?.as_u64()?.try_into().ok()
}
