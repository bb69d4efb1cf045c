//! The operation for partners, who sign their requests and do not log in.

use std::sync::PoisonError;

use hmac::{Hmac, KeyInit, Mac};
use hyper::StatusCode;
use jiff::Timestamp;
use sha2::Sha256;

use super::Shop;
use super::input::{Call, required};
use crate::reply::{Refusal, Reply};

const KEY: &[u8] = b"partner-signing-key";
const MAX_AGE_SECONDS: u64 = 60;
const NONCES_KEPT: usize = 1000;

impl Shop {
    pub(crate) fn partner_query(&self, call: &Call) -> Result<Reply, Refusal> {
        self.verify(call)?;
        let body = call.json(&["order_id"])?;
        let id = required("order_id", body.text("order_id", usize::MAX)?)?;
        let mut store = self.store();
        Ok(Reply::data(StatusCode::OK, store.find(id).ok_or(Refusal::NoSuchOrder)?.view(self.bugs)))
    }

    fn verify(&self, call: &Call) -> Result<(), Refusal> {
        let header = |name| call.head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let (time, nonce) = (header("x-timestamp"), header("x-nonce"));
        if signature([time.as_bytes(), nonce.as_bytes(), call.body]).as_deref() != Some(header("x-sign")) {
            return Err(Refusal::Unsigned("The signature is wrong"));
        }
        if !time.parse().is_ok_and(|time| Timestamp::now().as_second().abs_diff(time) <= MAX_AGE_SECONDS) {
            return Err(Refusal::Unsigned("The timestamp is not within a minute of now"));
        }
        let mut seen = self.nonces.lock().unwrap_or_else(PoisonError::into_inner);
        if seen.iter().any(|used| used == nonce) {
            return Err(Refusal::Unsigned("The nonce has been used before"));
        }
        seen.push_front(nonce.to_owned());
        seen.truncate(NONCES_KEPT);
        Ok(())
    }
}

fn signature(parts: [&[u8]; 3]) -> Option<String> {
    let mut mac = Hmac::<Sha256>::new_from_slice(KEY).ok()?;
    parts.into_iter().for_each(|part| mac.update(part));
    Some(mac.finalize().into_bytes().iter().map(|byte| format!("{byte:02x}")).collect())
}
