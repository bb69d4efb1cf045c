//! Strict JSON and exact numbers.
//!
//! `serde_json` is built with `arbitrary_precision`: a number keeps its digits, so `199 != 199.0` under `==` on
//! `Value` (use [`same`]), and `flatten`, `tag` and `untagged` must not be used on types that hold floats or a `Value`.

use std::cmp::Ordering;

use bigdecimal::BigDecimal;
use serde_json::map::Entry;
use serde_json::{Map, Number, Value};

use crate::text::shorten;

/// Leaves room for a report around a value, within the 128 levels that `serde_json` reads back.
pub(crate) const MAX_DEPTH: usize = 120;
/// The most digits, and the largest exponent, that arithmetic takes on.
const MAX_DIGITS: usize = 10_000;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub(crate) struct JsonError(String);

/// Refuses duplicate keys, `NaN` and nesting beyond the limit.
///
/// `serde_json` would keep the last of two equal keys, and would read an object with its private marker key as a
/// number; either could make a wrong response pass.
pub(crate) fn parse(text: &str) -> Result<Value, JsonError> {
    let mut reader = Reader { text, rest: text.trim_start_matches('\u{feff}') };
    if reader.peek().is_none() {
        return Err(JsonError("it is empty".into()));
    }
    let value = reader.value(0)?;
    reader.peek().map_or(Ok(value), |_| Err(reader.fault("more text follows the JSON value")))
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn peek(&mut self) -> Option<u8> {
        self.skip(self.rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r')).count());
        self.rest.bytes().next()
    }

    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest.get(bytes..).unwrap_or_default();
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.skip(usize::from(found));
        found
    }

    fn fault(&self, what: &str) -> JsonError {
        let before = self.text.strip_suffix(self.rest).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        let what = if self.rest.is_empty() { "the JSON ends too early" } else { what };
        JsonError(format!("{what} at line {line} column {column}"))
    }

    fn value(&mut self, depth: usize) -> Result<Value, JsonError> {
        match self.peek() {
            Some(b'{' | b'[') if depth >= MAX_DEPTH => {
                Err(self.fault(&format!("nesting is deeper than the limit of {MAX_DEPTH} levels")))
            }
            Some(b'{') => self.object(depth + 1),
            Some(b'[') => self.array(depth + 1),
            Some(b'"') => self.string().map(Value::String),
            _ => self.word(),
        }
    }

    fn word(&mut self) -> Result<Value, JsonError> {
        let length = self.rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"+-.".contains(b)).count();
        let value = match self.rest.get(..length).unwrap_or_default() {
            "NaN" | "Infinity" | "-Infinity" => return Err(self.fault("NaN and Infinity are not JSON numbers")),
            word => scalar(word).ok_or_else(|| self.fault("expected a JSON value"))?,
        };
        self.skip(length);
        Ok(value)
    }

    fn array(&mut self, depth: usize) -> Result<Value, JsonError> {
        self.skip(1);
        let mut items = Vec::new();
        while !self.eat(b']') {
            if !items.is_empty() && !self.eat(b',') {
                return Err(self.fault("expected `,` or `]`"));
            }
            items.push(self.value(depth)?);
        }
        Ok(Value::Array(items))
    }

    fn object(&mut self, depth: usize) -> Result<Value, JsonError> {
        self.skip(1);
        let mut fields = Map::new();
        while !self.eat(b'}') {
            if !fields.is_empty() && !self.eat(b',') {
                return Err(self.fault("expected `,` or `}`"));
            }
            if self.peek() != Some(b'"') {
                return Err(self.fault("expected a key in double quotes"));
            }
            let key = self.string()?;
            if !self.eat(b':') {
                return Err(self.fault("expected `:`"));
            }
            match fields.entry(key) {
                Entry::Vacant(slot) => slot.insert(self.value(depth)?),
                Entry::Occupied(taken) => {
                    return Err(self.fault(&format!("duplicate key {:?}", shorten(taken.key(), 40))));
                }
            };
        }
        Ok(Value::Object(fields))
    }

    fn string(&mut self) -> Result<String, JsonError> {
        self.skip(1);
        let mut string = String::new();
        loop {
            let length = self.rest.bytes().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count();
            match self.rest.get(..length).unwrap_or_default() {
                // Most strings have no escape, and copying one whole is cheaper than growing an empty one.
                plain if string.is_empty() => string = plain.to_owned(),
                plain => string.push_str(plain),
            }
            self.skip(length);
            if let Some(rest) = self.rest.strip_prefix('"') {
                self.rest = rest;
                return Ok(string);
            }
            let escape = self.rest.strip_prefix('\\').ok_or_else(|| self.fault("a control character in a string"))?;
            let (c, rest) = unescape(escape).ok_or_else(|| self.fault("an invalid escape in a string"))?;
            string.push(c);
            self.rest = rest;
        }
    }
}

/// The character that a JSON escape stands for, and what follows it. `text` starts after the backslash.
pub(crate) fn unescape(text: &str) -> Option<(char, &str)> {
    fn code_unit(text: &str) -> Option<(u16, &str)> {
        let (digits, rest) = text.split_at_checked(4)?;
        Some((u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?, rest))
    }
    let (letter, rest) = text.split_at_checked(1)?;
    let c = match letter {
        "\"" => '"',
        "\\" => '\\',
        "/" => '/',
        "b" => '\u{8}',
        "f" => '\u{c}',
        "n" => '\n',
        "r" => '\r',
        "t" => '\t',
        "u" => {
            let (first, rest) = code_unit(rest)?;
            if let Some(c) = char::from_u32(first.into()) {
                return Some((c, rest));
            }
            let (second, rest) = code_unit(rest.strip_prefix("\\u")?)?;
            return Some((char::decode_utf16([first, second]).next()?.ok()?, rest));
        }
        _ => return None,
    };
    Some((c, rest))
}

/// `null`, `true`, `false` or a number, spelt as JSON spells them.
pub(crate) fn scalar(word: &str) -> Option<Value> {
    match word {
        "null" => Some(Value::Null),
        "true" => Some(Value::Bool(true)),
        "false" => Some(Value::Bool(false)),
        _ if !word.starts_with(|c: char| c.is_ascii_digit() || c == '-') => None,
        _ if !word.ends_with(|c: char| c.is_ascii_digit()) => None,
        _ => word.parse().ok().map(Value::Number),
    }
}

/// `None` when the exponent is too large to compute with.
pub(crate) fn decimal(number: &Number) -> Option<BigDecimal> {
    let text = number.as_str();
    let exponent = text.split_once(['e', 'E']).map_or(Some(0), |(_, exponent)| exponent.parse::<isize>().ok())?;
    (text.len() <= MAX_DIGITS && exponent.unsigned_abs() <= MAX_DIGITS).then(|| text.parse().ok())?
}

pub(crate) fn number(decimal: &BigDecimal) -> Value {
    let is_short = decimal.fractional_digit_count().unsigned_abs() <= 100;
    let text = if is_short { decimal.to_plain_string() } else { decimal.to_scientific_notation() };
    // A zero with a positive exponent is written `000`, which is not JSON.
    scalar(&text).or_else(|| scalar(&decimal.normalized().to_string())).unwrap_or(Value::Null)
}

/// A number as `0.digits × 10^magnitude`, with no zero at either end of the digits: one form for each value, found
/// without arithmetic, so that numbers of any size compare at once.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Digits {
    sign: i8,
    magnitude: i128,
    digits: String,
}

impl Digits {
    /// `None` when the exponent itself has more than 18 digits.
    pub(crate) fn of(number: &Number) -> Option<Self> {
        let text = number.as_str();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.trim_start_matches('-');
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all = [whole, fraction].concat();
        let significant = all.trim_start_matches('0');
        if significant.is_empty() {
            return Some(Self { sign: 0, magnitude: 0, digits: String::new() });
        }
        Some(Self {
            sign: if text.starts_with('-') { -1 } else { 1 },
            magnitude: significant.len() as i128 - fraction.len() as i128 + i128::from(exponent.parse::<i64>().ok()?),
            digits: significant.trim_end_matches('0').to_owned(),
        })
    }

    pub(crate) fn is_integer(&self) -> bool {
        self.digits.len() as i128 <= self.magnitude
    }
}

/// The exact order of two numbers; `None` only where [`Digits::of`] gives up.
pub(crate) fn compare(a: &Number, b: &Number) -> Option<Ordering> {
    if let (Some(a), Some(b)) = (a.as_i64(), b.as_i64()) {
        return Some(a.cmp(&b));
    }
    if a.as_str() == b.as_str() {
        return Some(Ordering::Equal);
    }
    let (a, b) = (Digits::of(a)?, Digits::of(b)?);
    let size = (a.magnitude, &a.digits).cmp(&(b.magnitude, &b.digits));
    Some(a.sign.cmp(&b.sign).then(if a.sign < 0 { size.reverse() } else { size }))
}

/// Deep equality with numbers compared by value.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => compare(a, b) == Some(Ordering::Equal),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// The type of a JSON value, or the one that a schema asks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum JsonKind {
    Null,
    Boolean,
    Number,
    /// Only in a schema: a value that is an integer is a `Number`.
    Integer,
    String,
    Array,
    Object,
    /// The schema does not say.
    #[default]
    Unknown,
}

impl JsonKind {
    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let all = [Self::Null, Self::Boolean, Self::Number, Self::Integer, Self::String, Self::Array, Self::Object];
        all.into_iter().find(|kind| kind.name() == name)
    }

    /// As JSON Schema spells it; empty when unknown.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::Integer => "integer",
            Self::String => "string",
            Self::Array => "array",
            Self::Object => "object",
            Self::Unknown => "",
        }
    }

    /// Whether it says nothing of what a field holds when it is set.
    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::Null | Self::Unknown)
    }

    /// The kind of the values that fit: `Number` for `Integer`.
    pub(crate) fn of_values(self) -> Self {
        if self == Self::Integer { Self::Number } else { self }
    }
}

/// For a message: `null`, `boolean`, `number`, `string`, `array` or `object`.
pub(crate) fn type_name(value: &Value) -> &'static str {
    JsonKind::of(value).name()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_that_could_be_read_two_ways_is_refused_with_the_cause() {
        for (text, cause) in [
            (r#"{"a": {"b": 1, "\u0062": 2}}"#, "duplicate key \"b\""),
            ("[NaN]", "NaN"),
            (" ", "empty"),
            ("{} {}", "more text"),
            ("{\n \"a\": 1,", "ends too early at line 2 column 9"),
            (&"[".repeat(5_000), "limit of 120 levels"),
        ] {
            assert!(parse(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }

    #[test]
    fn an_object_is_never_taken_for_a_number() {
        assert!(parse(r#"{"$serde_json::private::Number": "199"}"#).unwrap().is_object());
    }

    #[test]
    fn it_accepts_what_serde_json_accepts() {
        let fragments = [
            "[", "]", "{\"a\":", "}", ",", " ", "\"", "\\", "\\ud83e", "\\uddfe", "n", "0", "1", "-", ".", "e", "null",
            "支", "\n",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let text: String = (0..rng.usize(1..7)).map(|_| rng.choice(fragments).unwrap()).collect();
            assert_eq!(parse(&text).ok(), serde_json::from_str::<Value>(&text).ok(), "{text}");
        }
    }

    #[test]
    fn numbers_compare_as_their_decimals_do() {
        let texts = [
            "0", "-0.0", "0e5", "1", "1.0", "10", "1e1", "0.1", "0.10", "0.09", "-1", "-10", "-0.1", "99e-2", "1e-200",
            "1e200",
        ];
        let numbers = texts.map(|text| text.parse::<Number>().unwrap());
        for a in &numbers {
            assert!(same(&number(&decimal(a).unwrap()), &Value::Number(a.clone())), "{a}");
            for b in &numbers {
                assert_eq!(compare(a, b), Some(decimal(a).cmp(&decimal(b))), "{a} {b}");
            }
        }
    }
}
