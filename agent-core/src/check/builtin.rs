//! The functions that make a value: times, random data, text and digests.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::fmt::strtime;
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::ast::{Expr, Word};
use super::compute::Evaluator;
use super::failure::{Computed, fail, listed};
use super::operand::Operand;
use super::scope::Unreadable;
use super::time::Time;
use crate::template::IN_VALUE;

const DIGITS: RangeInclusive<i64> = 1..=1000;
/// Ranges of mainland China's mobile numbers that validators accept.
const PHONE_PREFIXES: [&str; 8] = ["130", "135", "138", "139", "150", "158", "186", "188"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    Now,
    Today,
    Timestamp,
    TimestampMs,
    FormatTime,
    Uuid,
    RandomInt,
    RandomDigits,
    RandomPhone,
    RandomEmail,
    Concat,
    Join,
    Trim,
    Split,
    Substring,
    Min,
    Max,
    Upper,
    Lower,
    Base64,
    Base64Decode,
    UrlEncode,
    UrlDecode,
    Md5,
    Sha1,
    HmacSha256,
}

impl Word for Builtin {
    const ALL: &'static [(&'static str, Self)] = &[
        ("now", Self::Now),
        ("today", Self::Today),
        ("timestamp", Self::Timestamp),
        ("timestamp_ms", Self::TimestampMs),
        ("format_time", Self::FormatTime),
        ("uuid", Self::Uuid),
        ("random_int", Self::RandomInt),
        ("random_digits", Self::RandomDigits),
        ("random_phone", Self::RandomPhone),
        ("random_email", Self::RandomEmail),
        ("concat", Self::Concat),
        ("join", Self::Join),
        ("trim", Self::Trim),
        ("split", Self::Split),
        ("substring", Self::Substring),
        ("min", Self::Min),
        ("max", Self::Max),
        ("upper", Self::Upper),
        ("lower", Self::Lower),
        ("base64", Self::Base64),
        ("base64_decode", Self::Base64Decode),
        ("url_encode", Self::UrlEncode),
        ("url_decode", Self::UrlDecode),
        ("md5", Self::Md5),
        ("sha1", Self::Sha1),
        ("hmac_sha256", Self::HmacSha256),
    ];
}

impl Builtin {
    /// How many arguments it takes, and an example of them.
    fn usage(self) -> (RangeInclusive<usize>, &'static str) {
        match self {
            Self::Now | Self::Today | Self::Uuid | Self::RandomPhone | Self::RandomEmail => (0..=0, ""),
            Self::Timestamp | Self::TimestampMs => (0..=1, ""),
            Self::FormatTime => (2..=3, "now(), \"%Y-%m-%d\""),
            Self::RandomInt => (2..=2, "1, 100"),
            Self::RandomDigits => (1..=1, "6"),
            Self::Concat => (1..=usize::MAX, "\"a\", \"b\""),
            Self::Join => (1..=2, "$.items[*].name, \",\""),
            Self::Split => (2..=3, "TEXT, \",\", 0"),
            Self::Substring => (2..=3, "TEXT, 0, 10"),
            Self::Min | Self::Max => (1..=usize::MAX, "$.items[*].price"),
            Self::HmacSha256 => (2..=2, "KEY, TEXT"),
            _ => (1..=1, "TEXT"),
        }
    }

    /// What is wrong with a call, as far as that shows before anything runs.
    pub(super) fn objection(self, arguments: &[Expr]) -> Option<String> {
        let (name, (count, example)) = (self.name(), self.usage());
        let fault = match (self, arguments) {
            _ if !count.contains(&arguments.len()) => "has the wrong number of arguments",
            (Self::RandomInt, [Expr::Literal(low @ Value::Number(_)), Expr::Literal(high @ Value::Number(_))])
                if low.as_i64().zip(high.as_i64()).is_none_or(|(low, high)| low > high) =>
            {
                "takes two whole numbers, the smaller first"
            }
            (Self::RandomDigits, [Expr::Literal(count @ Value::Number(_))])
                if count.as_i64().is_none_or(|count| !DIGITS.contains(&count)) =>
            {
                "takes a whole number from 1 to 1000"
            }
            (Self::FormatTime, [_, Expr::Literal(Value::String(format)), ..])
                if strtime::format(format, &jiff::ZonedDateTime::default()).is_err()
                    || !format.contains(['%', '$']) =>
            {
                "takes a format made of %Y, %m, %d, %H, %M, %S and the like"
            }
            _ => return None,
        };
        Some(format!("`{name}` {fault}; write it as in {name}({example})"))
    }

    /// Whether it can give another value for the same arguments.
    pub(super) fn is_volatile(self) -> bool {
        *self.usage().0.start() == 0 || matches!(self, Self::RandomInt | Self::RandomDigits)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn make(&self, builtin: Builtin, arguments: &'a [Expr]) -> Computed<Operand<'a>> {
        let inputs: Vec<(&Expr, Operand<'a>)> = match (builtin, arguments) {
            (Builtin::Join, [list, separator @ ..]) => {
                let separator = separator.first().map(|expr| self.value(expr)).transpose()?;
                let items = self.joined(list)?.into_iter().map(|item| (list, item));
                std::iter::once((list, separator.unwrap_or_else(|| Operand::owned("")))).chain(items).collect()
            }
            (Builtin::Min | Builtin::Max, [list]) => {
                self.inside_join(list).many(list, builtin.name(), false)?.into_iter().map(|item| (list, item)).collect()
            }
            _ => arguments.iter().map(|expr| Ok((expr, self.value(expr)?))).collect::<Computed<_>>()?,
        };
        let values: Vec<&Operand<'a>> = inputs.iter().map(|(_, value)| value).collect();
        let result = match builtin {
            Builtin::Now | Builtin::Today | Builtin::Timestamp | Builtin::TimestampMs | Builtin::FormatTime => {
                self.of_time(builtin, &values)?
            }
            Builtin::Split | Builtin::Substring => Operand::owned(self.part_of_text(builtin, &values)?),
            Builtin::Min | Builtin::Max => Operand::owned(self.extreme(builtin, &values)?),
            _ if builtin.is_volatile() => Operand::owned(self.random(builtin, &values)?),
            _ => Operand::owned(self.of_text(builtin, &values)?),
        };
        self.pass_on_secrecy(&inputs.iter().map(|(expr, value)| (*expr, value)).collect::<Vec<_>>(), &result);
        Ok(result)
    }

    /// An element that lacks the field, or has `null` there, adds nothing. Some element must have it.
    fn joined(&self, list: &'a Expr) -> Computed<Vec<Operand<'a>>> {
        let mut items = self.inside_join(list).many(list, "join", true)?;
        items.retain(|item| item.json() != Some(&Value::Null));
        if items.is_empty() {
            return fail(self.say("over_nothing", &[("user", &"join")]), listed([]));
        }
        Ok(items)
    }

    fn of_time(&self, builtin: Builtin, values: &[&Operand<'a>]) -> Computed<Operand<'a>> {
        let zone = self.scope.variables.time_zone();
        let time = match values.first() {
            Some(value) => self.time(value).map_or_else(|| self.wrong_type(builtin.name(), "datetime", value), Ok)?,
            None if builtin == Builtin::Today => Time::today(zone).ok_or_else(|| refusal("today has no start"))?,
            None => Time::now(zone),
        };
        Ok(match (builtin, values) {
            (Builtin::Timestamp, _) => Operand::owned(time.at.timestamp().as_second()),
            (Builtin::TimestampMs, _) => Operand::owned(time.at.timestamp().as_millisecond()),
            (Builtin::FormatTime, [_, format, zone @ ..]) => {
                let zone =
                    zone.first().map(|name| jiff::tz::TimeZone::get(name.text().unwrap_or_default())).transpose();
                let zone = zone.map_err(|_| refusal("`format_time` takes a time zone such as \"UTC\""))?;
                let at = zone.map_or(time.at.clone(), |zone| time.at.with_time_zone(zone));
                let text = strtime::format(&*self.bytes(builtin, format)?, &at);
                Operand::owned(text.map_err(|_| refusal("`format_time` takes a format such as \"%Y-%m-%d\""))?)
            }
            _ => Operand::Time(time),
        })
    }

    fn random(&self, builtin: Builtin, values: &[&Operand<'a>]) -> Computed<Value> {
        let whole = |value: &Operand<'_>| {
            value.json().and_then(Value::as_i64).map_or_else(|| self.wrong_type(builtin.name(), "integer", value), Ok)
        };
        Ok(match (builtin, values) {
            (Builtin::RandomInt, [low, high]) => {
                let range = Some(whole(low)?..=whole(high)?).filter(|range| !range.is_empty());
                fastrand::i64(range.ok_or_else(|| refusal("`random_int` takes the smaller number first"))?).into()
            }
            (Builtin::RandomDigits, [count]) => {
                let count = Some(whole(count)?).filter(|count| DIGITS.contains(count));
                let count = count.and_then(|count| usize::try_from(count).ok());
                digits(count.ok_or_else(|| refusal("`random_digits` takes a number from 1 to 1000"))?, 10).into()
            }
            (Builtin::RandomPhone, _) => {
                format!("{}{}", fastrand::choice(PHONE_PREFIXES).unwrap_or_default(), digits(8, 10)).into()
            }
            (Builtin::RandomEmail, _) => format!("{}{}@example.com", fastrand::lowercase(), digits(11, 36)).into(),
            _ => uuid().into(),
        })
    }

    fn of_text(&self, builtin: Builtin, values: &[&Operand<'a>]) -> Computed<String> {
        let parts = values.iter().map(|value| self.bytes(builtin, value)).collect::<Computed<Vec<_>>>()?;
        let (first, rest) = parts.split_first().map_or((&[][..], &[][..]), |(first, rest)| (first.as_ref(), rest));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let decoded = |bytes: Option<Vec<u8>>| match bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
            Some(decoded) => Ok(decoded),
            None => fail(self.say("undecodable", &[("user", &builtin.name())]), text(first).into()),
        };
        Ok(match builtin {
            Builtin::Join => text(&rest.join(first)),
            Builtin::Trim => text(first).trim().to_owned(),
            Builtin::Upper => text(first).to_uppercase(),
            Builtin::Lower => text(first).to_lowercase(),
            Builtin::Base64 => BASE64_STANDARD.encode(first),
            Builtin::Base64Decode => {
                // Either alphabet, with or without padding, so that a part of a JWT can be read.
                let standard = text(first).trim().trim_end_matches('=').replace('-', "+").replace('_', "/");
                decoded(BASE64_STANDARD_NO_PAD.decode(standard).ok())?
            }
            Builtin::UrlEncode => utf8_percent_encode(&text(first), IN_VALUE).to_string(),
            Builtin::UrlDecode => decoded(Some(percent_decode_str(&text(first).replace('+', " ")).collect()))?,
            Builtin::Md5 => hex(&md5::Md5::digest(first)),
            Builtin::Sha1 => hex(&sha1::Sha1::digest(first)),
            Builtin::HmacSha256 => {
                let mac = Hmac::<Sha256>::new_from_slice(first).map_err(|_| refusal("the key cannot be used"))?;
                hex(&mac.chain_update(rest.concat()).finalize().into_bytes())
            }
            _ => text(&parts.concat()),
        })
    }

    /// Text as UTF-8, a number, boolean or time as it is written, and the body or a file as it is.
    fn bytes<'o>(&self, user: Builtin, value: &'o Operand<'_>) -> Computed<Cow<'o, [u8]>> {
        match (value, value.json()) {
            (Operand::Content { bytes, .. }, _) => Ok(Cow::Borrowed(bytes)),
            (_, Some(Value::String(text))) => Ok(text.as_bytes().into()),
            (Operand::Time(time), _) => Ok(time.to_string().into_bytes().into()),
            (_, Some(plain @ (Value::Number(_) | Value::Bool(_)))) => Ok(plain.to_string().into_bytes().into()),
            _ => self.wrong_type(user.name(), "string/number", value),
        }
    }
}

fn refusal(why: &str) -> Unreadable {
    Unreadable::Other(why.to_owned())
}

fn digits(count: usize, base: u32) -> String {
    std::iter::repeat_with(|| fastrand::digit(base)).take(count).collect()
}

/// A random UUID of version 4. It is test data, and not fit to be a key.
pub(crate) fn uuid() -> String {
    let hex = |count| digits(count, 16);
    format!("{}-{}-4{}-{:x}{}-{}", hex(8), hex(4), hex(3), fastrand::u8(8..12), hex(3), hex(12))
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
