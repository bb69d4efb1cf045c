//! The functions that make a value: times, random data, encodings and digests.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::fmt::strtime;
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use sha2::{Digest, Sha256, Sha512};

use super::ast::{Expr, Word};
use super::builtin::{Builtin, DIGITS};
use super::compute::Evaluator;
use super::failure::{Computed, fail, listed};
use super::operand::Operand;
use super::scope::Unreadable;
use super::time::Time;
use crate::template::IN_VALUE;

/// Ranges of mainland China's mobile numbers that validators accept.
const PHONE_PREFIXES: [&str; 8] = ["130", "135", "138", "139", "150", "158", "186", "188"];

impl<'a> Evaluator<'a> {
    pub(super) fn make(&self, builtin: Builtin, arguments: &'a [Expr]) -> Computed<Operand<'a>> {
        let inputs: Vec<(&Expr, Operand<'a>)> = match (builtin, arguments) {
            (Builtin::Join, [list, separator @ ..]) => {
                let separator = separator.first().map(|expr| self.value(expr)).transpose()?;
                let items = self.joined(list)?.into_iter().map(|item| (list, item));
                std::iter::once((list, separator.unwrap_or_else(|| Operand::owned("")))).chain(items).collect()
            }
            (Builtin::Min | Builtin::Max | Builtin::List, [list]) => {
                let items = self.inside_join(list).many(list, builtin.name(), builtin == Builtin::List)?;
                if items.is_empty() {
                    // A field that no element has is a slip, and no empty list.
                    self.inside_join(list).many(list, builtin.name(), false)?;
                }
                items.into_iter().map(|item| (list, item)).collect()
            }
            _ => arguments.iter().map(|expr| Ok((expr, self.value(expr)?))).collect::<Computed<_>>()?,
        };
        let values: Vec<&Operand<'a>> = inputs.iter().map(|(_, value)| value).collect();
        let result = match builtin {
            Builtin::Now
            | Builtin::Today
            | Builtin::Timestamp
            | Builtin::TimestampMs
            | Builtin::FormatTime
            | Builtin::AddMonths => self.of_time(builtin, &values)?,
            Builtin::Split | Builtin::Substring => Operand::owned(self.part_of_text(builtin, &values)?),
            Builtin::Replace | Builtin::Extract | Builtin::Pad => Operand::owned(self.rewritten(builtin, &values)?),
            Builtin::ParseJson | Builtin::At | Builtin::Keys | Builtin::List => {
                Operand::owned(self.of_structure(builtin, &values)?)
            }
            Builtin::Min | Builtin::Max => Operand::owned(self.extreme(builtin, &values)?),
            Builtin::Abs | Builtin::Trunc | Builtin::Decimals | Builtin::ToBase => {
                Operand::owned(self.of_number(builtin, &values)?)
            }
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
            Some(value) => (self.time(value).or_else(|| Time::of_millis(value.json()?.as_i64()?, zone)))
                .map_or_else(|| self.wrong_type(builtin.name(), "datetime", value), Ok)?,
            None if builtin == Builtin::Today => Time::today(zone).ok_or_else(|| refusal("today has no start"))?,
            None => Time::now(zone),
        };
        Ok(match (builtin, values) {
            (Builtin::Timestamp, _) => Operand::owned(time.at.timestamp().as_second()),
            (Builtin::TimestampMs, _) => Operand::owned(time.at.timestamp().as_millisecond()),
            (Builtin::AddMonths, [_, months]) => {
                let later = time.plus_months(self.whole_number(builtin, months)?);
                Operand::Time(later.ok_or_else(|| refusal("`add_months` goes beyond the year 9999"))?)
            }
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
        let whole = |value: &Operand<'_>| self.whole_number(builtin, value);
        Ok(match (builtin, values) {
            (Builtin::RandomInt, [low, high]) => {
                let range = Some(whole(low)?..=whole(high)?).filter(|range| !range.is_empty());
                fastrand::i64(range.ok_or_else(|| refusal("`random_int` takes the smaller number first"))?).into()
            }
            (Builtin::RandomDigits, [count]) => digits(self.within(builtin, count, DIGITS)?, 10).into(),
            (Builtin::RandomText, [count, from]) => {
                let (count, from) = (self.within(builtin, count, DIGITS)?, self.text_of(builtin, from)?);
                let from: Vec<char> = from.chars().collect();
                let drawn: Option<String> = (0..count).map(|_| fastrand::choice(&from)).collect();
                drawn.ok_or_else(|| refusal("`random_text` needs characters to draw from"))?.into()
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
            Builtin::Sha512 => hex(&Sha512::digest(first)),
            Builtin::HmacSha1 => keyed::<Hmac<sha1::Sha1>>(first, &rest.concat())?,
            Builtin::HmacSha256 => keyed::<Hmac<Sha256>>(first, &rest.concat())?,
            Builtin::HmacSha512 => keyed::<Hmac<Sha512>>(first, &rest.concat())?,
            Builtin::HexToBase64 => {
                let digit = |byte: &u8| u8::try_from(char::from(*byte).to_digit(16)?).ok();
                let byte = |pair: &[u8]| Some(digit(pair.first()?)? << 4 | digit(pair.get(1)?)?);
                let bytes: Option<Vec<u8>> = first.chunks(2).map(byte).collect();
                BASE64_STANDARD.encode(bytes.ok_or_else(|| refusal("`hex_to_base64` takes a digest in hex"))?)
            }
            _ => text(&parts.concat()),
        })
    }

    pub(super) fn whole_number(&self, user: Builtin, value: &Operand<'_>) -> Computed<i64> {
        value.json().and_then(Value::as_i64).map_or_else(|| self.wrong_type(user.name(), "integer", value), Ok)
    }

    /// A count or a size, which must be in `range`.
    pub(super) fn within(&self, user: Builtin, value: &Operand<'_>, range: RangeInclusive<i64>) -> Computed<usize> {
        let number = Some(self.whole_number(user, value)?).filter(|number| range.contains(number));
        let why = || refusal(&format!("`{}` takes a number from {} to {}", user.name(), range.start(), range.end()));
        Ok(number.and_then(|number| usize::try_from(number).ok()).ok_or_else(why)?)
    }

    /// [`Self::bytes`] as text.
    pub(super) fn text_of(&self, user: Builtin, value: &Operand<'_>) -> Computed<String> {
        Ok(String::from_utf8_lossy(&self.bytes(user, value)?).into_owned())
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

fn keyed<M: KeyInit + Mac>(key: &[u8], message: &[u8]) -> Computed<String> {
    let mac = M::new_from_slice(key).map_err(|_| refusal("the key cannot be used"))?;
    Ok(hex(&mac.chain_update(message).finalize().into_bytes()))
}

pub(super) fn refusal(why: &str) -> Unreadable {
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
