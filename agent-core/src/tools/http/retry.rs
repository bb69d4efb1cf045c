//! Which faults may pass, and how long to wait for that.

use std::time::{Duration, SystemTime};

use crate::outcome::ErrorKind;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// Whatever `Retry-After` asks for.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Whether the same request might work next time.
pub(crate) fn is_transient(kind: ErrorKind, status: Option<u16>) -> bool {
    match kind {
        ErrorKind::HttpStatus => matches!(status, Some(429 | 500 | 502 | 503 | 504)),
        ErrorKind::Timeout | ErrorKind::ConnectionRefused | ErrorKind::Connection | ErrorKind::TruncatedBody => true,
        _ => false,
    }
}

/// `retries` have been made so far. `retry_after` is the header, in seconds or as a date.
pub(crate) fn pause_before_retry(retries: usize, retry_after: Option<&str>) -> Duration {
    let asked = retry_after.map(str::trim).and_then(|text| match text.parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default()),
    });
    asked.unwrap_or(FIRST_PAUSE * (1 << retries.min(8))).min(LONGEST_PAUSE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_and_obey_retry_after_up_to_a_cap() {
        let pause = |retries, header| pause_before_retry(retries, header).as_millis();
        assert_eq!([pause(0, None), pause(1, None), pause(1, Some("soon"))], [500, 1000, 1000]);
        assert_eq!([pause(0, Some("3")), pause(0, Some("86400")), pause(99, None)], [3000, 10_000, 10_000]);
        assert_eq!(pause(0, Some("Sun, 06 Nov 1994 08:49:37 GMT")), 0);
    }
}
