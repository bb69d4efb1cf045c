//! The names and the arguments of the functions that make a value. `make.rs` computes them.

use std::ops::RangeInclusive;

use jiff::fmt::strtime;
use serde_json::Value;

use super::ast::{Expr, Word};

pub(super) const DIGITS: RangeInclusive<i64> = 1..=1000;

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
    Sha512,
    HmacSha1,
    HmacSha256,
    HmacSha512,
    HexToBase64,
    AddMonths,
    RandomText,
    Replace,
    Extract,
    Pad,
    Abs,
    Trunc,
    Decimals,
    ToBase,
    ParseJson,
    At,
    Keys,
    List,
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
        ("sha512", Self::Sha512),
        ("hmac_sha1", Self::HmacSha1),
        ("hmac_sha256", Self::HmacSha256),
        ("hmac_sha512", Self::HmacSha512),
        ("hex_to_base64", Self::HexToBase64),
        ("add_months", Self::AddMonths),
        ("random_text", Self::RandomText),
        ("replace", Self::Replace),
        ("extract", Self::Extract),
        ("pad", Self::Pad),
        ("abs", Self::Abs),
        ("trunc", Self::Trunc),
        ("decimals", Self::Decimals),
        ("to_base", Self::ToBase),
        ("parse_json", Self::ParseJson),
        ("at", Self::At),
        ("keys", Self::Keys),
        ("list", Self::List),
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
            Self::HmacSha1 | Self::HmacSha256 | Self::HmacSha512 => (2..=2, "KEY, TEXT"),
            Self::AddMonths => (2..=2, "today(), 1"),
            Self::RandomText => (2..=2, "8, \"ABC123\""),
            Self::Replace => (3..=4, "TEXT, \"-\", \"\""),
            Self::Extract => (2..=3, "TEXT, \"id=([0-9]+)\""),
            Self::Pad => (3..=3, "7, 4, \"0\""),
            Self::Abs | Self::Trunc => (1..=1, "NUMBER"),
            Self::Decimals => (2..=2, "NUMBER, 2"),
            Self::ToBase => (2..=2, "NUMBER, 16"),
            Self::At => (2..=usize::MAX, "VALUE, \"name\""),
            Self::Keys => (1..=1, "$.data"),
            Self::List => (1..=1, "$.items[*].id"),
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
        *self.usage().0.start() == 0 || matches!(self, Self::RandomInt | Self::RandomDigits | Self::RandomText)
    }
}
