//! The ids that tie a response to its lines in the log: W3C `traceparent` and `X-Request-Id`.

use std::ops::Range;

use bytes::Bytes;
use hyper::HeaderMap;
use hyper::header::{HeaderName, HeaderValue};

const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_REQUEST_ID: usize = 128;

/// The layout of a `traceparent`, and where its two ids lie.
const BLANK: [u8; 55] = *b"00-00000000000000000000000000000000-0000000000000000-01";
const TRACE_ID: Range<usize> = 3..35;
const SPAN_ID: Range<usize> = 36..52;

pub(crate) struct Trace {
    traceparent: Bytes,
    /// The caller's own. Without one, the trace id serves.
    request_id: Option<HeaderValue>,
}

impl Trace {
    /// Continues the caller's trace in a new span, or starts a trace.
    pub(crate) fn of(headers: &HeaderMap) -> Self {
        let inherited = headers.get(TRACEPARENT).and_then(|value| trace_id_in(value.to_str().ok()?));
        let mut text = BLANK;
        write_hex(&mut text, TRACE_ID, inherited.unwrap_or_else(|| fastrand::u128(1..)));
        write_hex(&mut text, SPAN_ID, fastrand::u64(1..).into());
        let request_id =
            headers.get(REQUEST_ID).filter(|id| id.to_str().is_ok_and(|id| (1..=MAX_REQUEST_ID).contains(&id.len())));
        Self { traceparent: Bytes::copy_from_slice(&text), request_id: request_id.cloned() }
    }

    pub(crate) fn trace_id(&self) -> &str {
        self.traceparent.get(TRACE_ID).and_then(|digits| str::from_utf8(digits).ok()).unwrap_or_default()
    }

    pub(crate) fn request_id(&self) -> &str {
        self.request_id.as_ref().and_then(|id| id.to_str().ok()).unwrap_or_else(|| self.trace_id())
    }

    pub(crate) fn stamp(self, headers: &mut HeaderMap) {
        if let Ok(id) =
            self.request_id.map_or_else(|| HeaderValue::from_maybe_shared(self.traceparent.slice(TRACE_ID)), Ok)
        {
            headers.insert(REQUEST_ID, id);
        }
        if let Ok(traceparent) = HeaderValue::from_maybe_shared(self.traceparent) {
            headers.insert(TRACEPARENT, traceparent);
        }
    }
}

fn trace_id_in(traceparent: &str) -> Option<u128> {
    let fits =
        |(byte, blank): (u8, u8)| if blank == b'-' { byte == b'-' } else { matches!(byte, b'0'..=b'9' | b'a'..=b'f') };
    let well_formed = traceparent.len() == BLANK.len() && traceparent.bytes().zip(BLANK).all(fits);
    u128::from_str_radix(traceparent.get(TRACE_ID).filter(|_| well_formed)?, 16).ok().filter(|id| *id != 0)
}

/// Every response needs this, and it is several times cheaper than `format!`.
fn write_hex(text: &mut [u8], place: Range<usize>, mut number: u128) {
    for digit in text.get_mut(place).unwrap_or_default().iter_mut().rev() {
        let nibble = (number & 0xf) as u8;
        *digit = if nibble < 10 { b'0' + nibble } else { b'a' + nibble - 10 };
        number >>= 4;
    }
}
