//! When an entry was written.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use regex::{Captures, Regex};
use serde_json::Value;

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const HALF_HOUR_MS: i64 = 30 * 60 * 1000;
const WIDEST_ZONE_MS: i64 = 28 * HALF_HOUR_MS;

/// ISO 8601 and its relatives, or the `25/Oct/2016:14:49:33 +0200` of access logs.
static WRITTEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?-u)(?:(?<y>\d{4})[-/](?<m>\d\d)[-/](?<d>\d\d)|(?<day>\d\d)[-/](?<month>[A-Z][a-z]{2})[-/](?<year>\d{4}))",
        r"(?:[T :]| - )(?<h>\d\d):(?<min>\d\d):(?<s>\d\d)(?:[.,](?<part>\d+))?",
        r"(?:(?<utc>Z| UTC)| ?(?<sign>[+-])(?<zh>\d\d):?(?<zm>\d\d))?",
    ))
    .ok()
});

pub(crate) fn now_ms() -> u64 {
    u64::try_from(Timestamp::now().as_millisecond()).unwrap_or(0)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    /// Since the Unix epoch; read as UTC when the log names no zone.
    ms: i64,
    zoned: bool,
    /// A stamp in whole seconds stands for any moment of that second.
    resolution_ms: i64,
}

impl Stamp {
    pub(super) fn find(text: &str) -> Option<Self> {
        let found = WRITTEN.as_ref()?.captures(text)?;
        let month = match found.name("month") {
            Some(name) => i8::try_from(MONTHS.iter().position(|month| *month == name.as_str())? + 1).ok()?,
            None => part(&found, "m")?,
        };
        let (year, day) = (part(&found, "y").or(part(&found, "year"))?, part(&found, "d").or(part(&found, "day"))?);
        let civil = DateTime::new(year, month, day, part(&found, "h")?, part(&found, "min")?, part(&found, "s")?, 0);
        let fraction = found.name("part").and_then(|digits| format!("{:0<3.3}", digits.as_str()).parse::<i64>().ok());
        let east = part::<i64>(&found, "zh").zip(part::<i64>(&found, "zm")).map(|(h, m)| (h * 60 + m) * 60_000);
        let east = east.map(|ms| if found.name("sign").is_some_and(|sign| sign.as_str() == "-") { -ms } else { ms });
        let ms = Offset::UTC.to_timestamp(civil.ok()?).ok()?.as_millisecond();
        Some(Self {
            ms: ms + fraction.unwrap_or(0) - east.unwrap_or(0),
            zoned: east.is_some() || found.name("utc").is_some(),
            resolution_ms: if fraction.is_some() { 1 } else { 1000 },
        })
    }

    /// A JSON log's time: text, or seconds or milliseconds since the epoch.
    pub(super) fn of(value: &Value) -> Option<Self> {
        let Some(number) = value.as_f64() else { return Self::find(value.as_str()?) };
        let in_seconds = number < 1e11;
        let resolution_ms = if in_seconds && value.is_i64() { 1000 } else { 1 };
        (number < 1e14).then_some(Self {
            ms: (if in_seconds { number * 1e3 } else { number }) as i64,
            zoned: true,
            resolution_ms,
        })
    }

    /// Whether it may lie in the period. Without a zone it is UTC or this machine's time; for an entry that is known to
    /// be `recent` it may be any zone's.
    pub(crate) fn within(self, from_ms: u64, to_ms: u64, recent: bool) -> bool {
        let (from, to) = (from_ms.cast_signed() - self.resolution_ms, to_ms.cast_signed());
        let fits = |east_ms: i64| (from..=to).contains(&(self.ms - east_ms));
        if self.zoned {
            return fits(0);
        }
        let local = i64::from(TimeZone::system().to_offset(Timestamp::now()).seconds()) * 1000;
        let nearest_zone = (self.ms - from).div_euclid(HALF_HOUR_MS) * HALF_HOUR_MS;
        fits(0) || fits(local) || (recent && nearest_zone.abs() <= WIDEST_ZONE_MS && fits(nearest_zone))
    }
}

fn part<T: std::str::FromStr>(found: &Captures<'_>, name: &str) -> Option<T> {
    found.name(name)?.as_str().parse().ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const NOON: u64 = 1_700_049_600_000;

    #[test]
    fn the_usual_ways_to_write_a_time_agree() {
        for text in ["2023-11-15T12:00:00.250Z", "[15/Nov/2023:14:00:00 +0200]", "2023/11/15 07:00:00,25-05:00"] {
            let stamp = Stamp::find(text).unwrap();
            assert!(stamp.within(NOON + 200, NOON + 300, false), "{text}");
            assert!(!stamp.within(NOON + 2000, NOON + 3000, true), "{text}");
        }
        for number in [json!(NOON + 250), json!(1_700_049_600.25)] {
            assert!(Stamp::of(&number).unwrap().within(NOON + 200, NOON + 300, false));
        }
    }

    #[test]
    fn a_recent_entry_without_a_zone_may_be_in_any() {
        let stamp = Stamp::find("2023-11-15 23:30:00.250 INFO").unwrap();
        assert!(stamp.within(NOON, NOON + 300, true));
        assert!(!stamp.within(NOON, NOON + 300, false));
    }
}
