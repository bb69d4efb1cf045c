//! CryptoJS and `Buffer`: digests, and bytes in one encoding or another.

use super::Machine;
use crate::import::postman::value::{Form, Ty, Val};

impl Machine {
    pub(super) fn call_crypto(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let own = name.strip_prefix("CryptoJS.").unwrap_or(name);
        let digest = |function: &str, parts: &[&Val]| Val::applied(function, parts, Ty::Text).in_form(Form::Digest);
        Some(match (own, arguments) {
            ("MD5" | "SHA1" | "SHA256" | "SHA512", [message]) => digest(&own.to_lowercase(), &[&text_in(message)]),
            ("HmacSHA1" | "HmacSHA256" | "HmacSHA512", [message, key]) => {
                let key = self.fixed(text_in(key), "signing_secret");
                digest(&own.to_lowercase().replace("hmac", "hmac_"), &[&key, &text_in(message)])
            }
            ("enc.Utf8.parse" | "Buffer.from", [text]) => Val::Bytes(text_in(text).into()),
            ("enc.Base64.parse", [text]) => decoded(text, "base64")?,
            ("Buffer.from", [text, encoding]) => decoded(text, encoding.as_str()?)?,
            ("lib.WordArray.random", [bytes]) => {
                Val::drawn_from((bytes.as_f64()? as usize).checked_mul(2)?, "0123456789abcdef")
            }
            (_, [bytes]) => encoded(bytes, own.strip_prefix("enc.")?.strip_suffix(".stringify")?)?,
            _ => return None,
        })
    }
}

/// `toString(encoding)` of bytes or of a digest.
pub(super) fn to_string(bytes: &Val, encoding: &Val) -> Option<Val> {
    let of_library = if let Val::Host(name) = encoding { name.strip_prefix("CryptoJS.enc.") } else { None };
    encoded(bytes, of_library.or(encoding.as_str())?)
}

fn encoded(bytes: &Val, encoding: &str) -> Option<Val> {
    let is_digest = matches!(bytes.form(), Some(Form::Digest));
    match (bytes, encoding.to_lowercase().as_str()) {
        (Val::Bytes(text), "utf8" | "utf-8") => Some(Val::clone(text)),
        (Val::Bytes(text), "base64") => Some(Val::applied("base64", &[text], Ty::Text)),
        (Val::Term(_), "hex") => Some(bytes.in_form(Form::Computed)),
        (_, "base64") if is_digest => Some(Val::applied("hex_to_base64", &[bytes], Ty::Text)),
        _ => None,
    }
}

fn decoded(text: &Val, encoding: &str) -> Option<Val> {
    match encoding {
        "base64" | "base64url" => Some(Val::Bytes(Val::folded("base64_decode", &[text], Ty::Text).into())),
        "utf8" | "utf-8" => Some(Val::Bytes(text_in(text).into())),
        _ => None,
    }
}

/// A function that takes only text shows that `a + b` joined two texts.
pub(super) fn text_in(value: &Val) -> Val {
    match (value, value.form()) {
        (Val::Bytes(text), _) => Val::clone(text),
        (Val::Json(inner), _) => inner.stringified(),
        (_, Some(Form::Sum(parts))) => Val::joined(parts.iter().map(text_in)),
        _ => value.clone(),
    }
}
