//! Durations as people write them.

use std::time::Duration;

use super::{TextError, shorten};

/// Longer waits are slips of the pen, and would overflow a deadline.
const LONGEST_DURATION: Duration = Duration::from_secs(366 * 24 * 3600);

/// `500ms`, `2s`, `1.5s`, `3m`, `1h`.
pub(crate) fn parse_duration(text: &str) -> Result<Duration, TextError> {
    let text = text.trim();
    let shown = || shorten(text, 40);
    let refuse = || TextError(format!("`{}` is not a duration; write a number and a unit: 500ms, 2s, 3m, 1h", shown()));
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let unit_nanos: u128 = match unit.trim_start() {
        "ms" => 1_000_000,
        "s" | "sec" => 1_000_000_000,
        "m" | "min" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return Err(refuse()),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u64 = format!("{whole}{fraction}").parse().map_err(|_| refuse())?;
    let divisor =
        u32::try_from(fraction.len()).ok().and_then(|places| 10u128.checked_pow(places)).ok_or_else(refuse)?;
    let duration = u64::try_from(u128::from(digits) * unit_nanos / divisor).ok().map(Duration::from_nanos);
    duration
        .filter(|duration| *duration <= LONGEST_DURATION)
        .ok_or_else(|| TextError(format!("`{}` is over the limit of one year", shown())))
}

/// What [`parse_duration`] reads back, in the largest unit that fits.
pub(crate) fn print_duration(duration: Duration) -> String {
    match (duration.as_secs(), duration.subsec_nanos()) {
        (seconds @ 1.., 0) if seconds % 3600 == 0 => format!("{}h", seconds / 3600),
        (seconds @ 61.., 0) if seconds % 60 == 0 => format!("{}m", seconds / 60),
        (seconds, 0) => format!("{seconds}s"),
        (_, nanos) => {
            let exact = format!("{}.{:06}", duration.as_millis(), nanos % 1_000_000);
            format!("{}ms", exact.trim_end_matches('0').trim_end_matches('.'))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_needs_a_unit_and_prints_back() {
        for text in ["500ms", "2s", "1500ms", "3m", "1h", "0.001ms", "0s", "1000ms"] {
            assert_eq!(print_duration(parse_duration(text).unwrap()), text.replace("1000ms", "1s"));
        }
        assert_eq!(parse_duration("1.5 s").unwrap(), Duration::from_millis(1500));
        for text in ["5", "s", "-1s", "1.2.3s", "1d", "99999999999999999999h", "9999999h"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
