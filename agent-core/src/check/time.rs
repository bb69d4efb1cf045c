//! Times: `now()`, `today()`, and the text that spells one.

use std::cmp::Ordering;
use std::fmt;

use bigdecimal::{BigDecimal, ToPrimitive};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};

use super::compute::Evaluator;
use super::operand::{Operand, Unordered};

pub(super) const DAY_MILLIS: i64 = 86_400_000;
const LEAST_MILLIS: u64 = 10_000_000_000;
const NANOS_IN_MILLI: i64 = 1_000_000;

/// It prints as `2024-05-01T12:00:00+08:00`, or as `2024-05-01` when it is a whole day.
#[derive(Debug, Clone)]
pub(super) struct Time {
    pub at: ZonedDateTime,
    is_date: bool,
}

impl Time {
    pub(super) fn now(zone: TimeZone) -> Self {
        Self { at: Timestamp::now().to_zoned_datetime(zone), is_date: false }
    }

    pub(super) fn today(zone: TimeZone) -> Option<Self> {
        Some(Self { at: Self::now(zone).at.start_of_day().ok()?, is_date: true })
    }

    /// A time, or text that spells a datetime or a date. Without an offset, it is in `zone`.
    pub(super) fn of(operand: &Operand<'_>, zone: &TimeZone) -> Option<Self> {
        if let Operand::Time(time) = operand {
            return Some(time.clone());
        }
        let (text, zone) = (operand.text()?, zone.clone());
        let (at, is_date) = match (Moment::parse(text), text.as_bytes()) {
            (Some(Moment::Instant(instant)), _) => (instant.to_zoned_datetime(zone), false),
            (Some(Moment::Local(local)), _) => (local.to_zoned_datetime(zone).ok()?, false),
            (None, [_, _, _, _, b'-', _, _, b'-', _, _]) => {
                (text.parse::<jiff::civil::Date>().ok()?.to_zoned_datetime(zone).ok()?, true)
            }
            _ => return None,
        };
        Some(Self { at, is_date })
    }

    /// Milliseconds since 1970. A smaller number is more likely to be seconds, and is refused.
    pub(super) fn of_millis(millis: i64, zone: TimeZone) -> Option<Self> {
        let at = Timestamp::from_millisecond(millis).ok().filter(|_| millis.unsigned_abs() >= LEAST_MILLIS)?;
        Some(Self { at: at.to_zoned_datetime(zone), is_date: false })
    }

    /// A day that the month does not have becomes its last.
    pub(super) fn plus_months(&self, months: i64) -> Option<Self> {
        Some(Self { at: self.at.checked_add(Span::new().try_months(months).ok()?).ok()?, is_date: self.is_date })
    }

    pub(super) fn zone(&self) -> &TimeZone {
        self.at.time_zone()
    }

    pub(super) fn order(&self, other: &Self) -> Ordering {
        self.at.timestamp().cmp(&other.at.timestamp())
    }

    /// A date moves by calendar days, so that it stays a date when the clocks change. `None` beyond the year 9999.
    pub(super) fn plus(&self, millis: &BigDecimal) -> Option<Self> {
        let whole = millis.to_i64().filter(|whole| millis.is_integer() && whole % DAY_MILLIS == 0);
        if let Some(whole) = whole.filter(|_| self.is_date) {
            let at = self.at.checked_add(Span::new().try_days(whole / DAY_MILLIS).ok()?).ok()?;
            return Some(Self { at, is_date: true });
        }
        let nanos = (millis * BigDecimal::from(NANOS_IN_MILLI)).round(0).to_i64()?;
        Some(Self { at: self.at.checked_add(SignedDuration::from_nanos(nanos)).ok()?, is_date: false })
    }

    /// In milliseconds.
    pub(super) fn since(&self, earlier: &Self) -> BigDecimal {
        BigDecimal::new(self.at.duration_since(&earlier.at).as_nanos().into(), 6)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.at.offset().seconds() {
            _ if self.is_date => self.at.date().fmt(f),
            0 => self.at.strftime("%Y-%m-%dT%H:%M:%SZ").fmt(f),
            _ => self.at.strftime("%Y-%m-%dT%H:%M:%S%:z").fmt(f),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn time(&self, operand: &Operand<'_>) -> Option<Time> {
        Time::of(operand, &self.scope.variables.time_zone())
    }

    /// [`Operand::order`], with a datetime that has no offset read in the environment's time zone.
    pub(super) fn order(&self, left: &Operand<'_>, right: &Operand<'_>) -> Result<Ordering, Unordered> {
        left.order(right).or_else(|why| match why {
            Unordered::Zones => self.time(left).zip(self.time(right)).map(|(a, b)| a.order(&b)).ok_or(why),
            _ => Err(why),
        })
    }

    /// The same for the sides of `<` or `>`. Beside text that spells a time, only a time or the start of one has a place:
    /// by its letters, "Invalid Date" is later than any.
    pub(super) fn order_of_sides(&self, left: &Operand<'_>, right: &Operand<'_>) -> Result<Ordering, Unordered> {
        let Some(texts) = left.text().zip(right.text()) else { return self.order(left, right) };
        let starts_a_time = |text: &str| {
            let rest = "0001-01-01 00:00:00".get(text.len()..).unwrap_or_default();
            text.len() >= 4 && Moment::parse(&[text, rest].concat()).is_some()
        };
        match (self.time(left), self.time(right)) {
            (Some(left), Some(right)) => Ok(left.order(&right)),
            (None, None) => self.order(left, right),
            _ if starts_a_time(texts.0) && starts_a_time(texts.1) => {
                Ok(texts.0.replace('T', " ").cmp(&texts.1.replace('T', " ")))
            }
            _ => Err(Unordered::NoTime),
        }
    }
}

/// `2024-05-01T12:00:00Z`, with `T` or a space, with or without a fraction and an offset.
pub(super) enum Moment {
    Instant(jiff::Timestamp),
    Local(jiff::civil::DateTime),
}

impl Moment {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b't' | b' ', _, _, b':', _, _, b':', _, _, ..] =
            text.as_bytes()
        else {
            return None;
        };
        text.parse().map(Self::Instant).or_else(|_| text.parse().map(Self::Local)).ok()
    }
}
