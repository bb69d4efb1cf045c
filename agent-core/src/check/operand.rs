//! The values that a check works with, and how two of them compare. Types are never coerced.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::time::Duration;

use bigdecimal::BigDecimal;
use serde_json::Value;

use super::ast::{Kind, Word};
use super::time::{Moment, Time};
use crate::json::{self, Digits};
use crate::text::parse_duration;

#[derive(Debug, Clone)]
pub(super) enum Operand<'a> {
    Json(Cow<'a, Value>),
    /// In milliseconds.
    Duration(BigDecimal),
    StatusClass(u8),
    Time(Time),
    /// The body or a file: a string, except to another of its kind, to `length` and to `sha256`, which take the bytes.
    Content {
        bytes: Cow<'a, [u8]>,
        text: Cow<'a, str>,
    },
}

/// How two operands stand to each other under `==`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Same,
    Different,
    /// `"199"` and `199`.
    OnlyTypeDiffers,
    OtherType,
}

/// Why two operands have no order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unordered {
    Types,
    /// `"9"` and `"10"`, which sort one way as text and the other way as numbers.
    NumbersAsText,
    /// Only one of two datetimes has an offset.
    Zones,
    /// Only one of two texts spells a time.
    NoTime,
}

impl<'a> Operand<'a> {
    pub(super) fn owned(value: impl Into<Value>) -> Self {
        Self::Json(Cow::Owned(value.into()))
    }

    pub(super) fn borrowed(value: &'a Value) -> Self {
        Self::Json(Cow::Borrowed(value))
    }

    pub(super) fn duration(duration: Duration) -> Self {
        Self::Duration(BigDecimal::new(duration.as_nanos().into(), 6))
    }

    pub(super) fn json(&self) -> Option<&Value> {
        if let Self::Json(value) = self { Some(value) } else { None }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Content { text, .. } = self { Some(text) } else { self.json()?.as_str() }
    }

    /// For what works on text, a time is its text.
    pub(super) fn time_as_text(self) -> Self {
        if matches!(self, Self::Time(_)) { Self::owned(self.shown()) } else { self }
    }

    /// The elements of an array.
    pub(super) fn elements(&self) -> Option<Vec<Self>> {
        match self {
            Self::Json(Cow::Borrowed(Value::Array(items))) => Some(items.iter().map(Self::borrowed).collect()),
            Self::Json(Cow::Owned(Value::Array(items))) => Some(items.iter().cloned().map(Self::owned).collect()),
            _ => None,
        }
    }

    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::Json(value) => json::type_name(value),
            Self::Duration(_) => "duration",
            Self::Time(_) => "datetime",
            Self::StatusClass(_) => "number",
            Self::Content { .. } => "string",
        }
    }

    /// As a report shows it.
    pub(super) fn shown(&self) -> Value {
        match self {
            Self::Json(value) => value.as_ref().clone(),
            Self::Duration(millis) => {
                format!("{}ms", json::number(&millis.round(if *millis < 1 { 6 } else { 1 }).normalized())).into()
            }
            Self::Time(time) => time.to_string().into(),
            Self::StatusClass(class) => format!("{class}xx").into(),
            Self::Content { text, .. } => text.as_ref().into(),
        }
    }

    pub(super) fn is(&self, kind: Kind) -> bool {
        match kind {
            Kind::Integer => {
                self.json().and_then(Value::as_number).and_then(Digits::of).is_some_and(|n| n.is_integer())
            }
            Kind::Truthy => match self.json() {
                Some(Value::Null | Value::Bool(false)) => false,
                Some(number @ Value::Number(_)) => !json::same(number, &0.into()),
                _ => self.text() != Some(""),
            },
            Kind::Datetime => self.text().and_then(Moment::parse).is_some(),
            _ => self.type_name() == kind.name(),
        }
    }

    pub(super) fn likeness(&self, other: &Operand<'_>) -> Likeness {
        let of = |same: bool| if same { Likeness::Same } else { Likeness::Different };
        let in_class = |value: &Value, class: &u8| match value {
            Value::Number(status) => of(status.as_u64().is_some_and(|status| status / 100 == u64::from(*class))),
            Value::Null => Likeness::Different,
            _ => Likeness::OtherType,
        };
        match (self, other) {
            (Self::Json(left), Operand::Json(right)) => likeness(left, right),
            (Self::Json(value), Operand::StatusClass(class)) => in_class(value, class),
            (Self::StatusClass(class), Operand::Json(value)) => in_class(value, class),
            (Self::Content { bytes: left, .. }, Operand::Content { bytes: right, .. }) => of(left == right),
            (Self::Time(_), Operand::Json(value)) | (Self::Json(value), Operand::Time(_)) if value.is_null() => {
                of(false)
            }
            (Self::Content { .. }, _) | (_, Operand::Content { .. }) => match (self.text(), other.text()) {
                (Some(left), Some(right)) => of(left == right),
                _ => likeness(&self.shown(), &other.shown()),
            },
            _ => self.order(other).map_or(Likeness::OtherType, |order| of(order.is_eq())),
        }
    }

    pub(super) fn order(&self, other: &Operand<'_>) -> Result<Ordering, Unordered> {
        let beside = |time: &Time, operand: &Operand<'_>| Time::of(operand, time.zone()).ok_or(Unordered::Types);
        match (self, other) {
            (Self::Time(time), _) => return Ok(time.order(&beside(time, other)?)),
            (_, Operand::Time(time)) => return Ok(beside(time, self)?.order(time)),
            _ => {}
        }
        if matches!(self, Self::Duration(_)) || matches!(other, Operand::Duration(_)) {
            return self.millis().zip(other.millis()).map(|(left, right)| left.cmp(&right)).ok_or(Unordered::Types);
        }
        if let (Some(Value::Number(left)), Some(Value::Number(right))) = (self.json(), other.json()) {
            return json::compare(left, right).ok_or(Unordered::Types);
        }
        self.text().zip(other.text()).map_or(Err(Unordered::Types), |(left, right)| text_order(left, right))
    }

    /// A variable can hold a duration only as text, so `"500ms"` counts beside a duration.
    fn millis(&self) -> Option<BigDecimal> {
        match self {
            Self::Duration(millis) => Some(millis.clone()),
            _ => Self::duration(parse_duration(self.text()?).ok()?).millis(),
        }
    }
}

pub(super) fn likeness(left: &Value, right: &Value) -> Likeness {
    if json::same(left, right) {
        Likeness::Same
    } else if left.is_null() || right.is_null() {
        Likeness::Different
    } else if same_but_for_quotes(left, right) {
        Likeness::OnlyTypeDiffers
    } else if json::type_name(left) == json::type_name(right) {
        Likeness::Different
    } else {
        Likeness::OtherType
    }
}

fn same_but_for_quotes(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::String(text), bare @ (Value::Number(_) | Value::Bool(_)))
        | (bare @ (Value::Number(_) | Value::Bool(_)), Value::String(text)) => {
            json::scalar(text).is_some_and(|unquoted| json::same(&unquoted, bare))
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same_but_for_quotes(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            let matched =
                |(key, field)| right.get::<String>(key).is_some_and(|other| same_but_for_quotes(field, other));
            left.len() == right.len() && left.iter().all(matched)
        }
        _ => json::same(left, right),
    }
}

fn text_order(left: &str, right: &str) -> Result<Ordering, Unordered> {
    if let (Some(left), Some(right)) = (Moment::parse(left), Moment::parse(right)) {
        return match (left, right) {
            (Moment::Instant(left), Moment::Instant(right)) => Ok(left.cmp(&right)),
            (Moment::Local(left), Moment::Local(right)) => Ok(left.cmp(&right)),
            _ => Err(Unordered::Zones),
        };
    }
    let order = left.cmp(right);
    match (json::scalar(left), json::scalar(right)) {
        (Some(Value::Number(left)), Some(Value::Number(right))) if json::compare(&left, &right) != Some(order) => {
            Err(Unordered::NumbersAsText)
        }
        _ => Ok(order),
    }
}
