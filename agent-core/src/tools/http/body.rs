//! A response's body: decompressed under a cap, decoded, and read as JSON.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use serde_json::Value;

use crate::json;
use crate::outcome::ErrorKind;

/// In bytes, before and after decompression.
pub(crate) const BODY_LIMIT: usize = 16 << 20;

/// Past this, room for the whole cap is reserved at once. Growing by doubling would leave every smaller copy resident,
/// while reserved pages cost nothing until they are written.
const LARGE: usize = 1 << 20;

type Fault = (ErrorKind, String);

/// Gathers a body as it arrives, and undoes its `Content-Encoding`.
pub(super) struct Inflater {
    coding: String,
    received: Vec<u8>,
}

impl Inflater {
    pub(super) fn new(coding: Option<&str>) -> Self {
        Self { coding: coding.unwrap_or_default().trim().to_ascii_lowercase(), received: Vec::new() }
    }

    pub(super) fn push(&mut self, chunk: &[u8]) -> Result<(), Fault> {
        if self.received.len() + chunk.len() > BODY_LIMIT {
            return Err((ErrorKind::BodyTooLarge, String::new()));
        }
        make_room(&mut self.received);
        self.received.extend_from_slice(chunk);
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Vec<u8>, Fault> {
        let packed = self.received.as_slice();
        let decoder: Box<dyn Read> = match (self.coding.as_str(), packed) {
            (_, []) => return Ok(self.received),
            ("gzip" | "x-gzip", _) => Box::new(MultiGzDecoder::new(packed)),
            // `deflate` means zlib's format, but some servers send the bare stream.
            ("deflate", [a, b, ..]) if a & 15 == 8 && u16::from_be_bytes([*a, *b]).is_multiple_of(31) => {
                Box::new(ZlibDecoder::new(packed))
            }
            ("deflate", _) => Box::new(DeflateDecoder::new(packed)),
            (coding @ ("br" | "zstd" | "compress"), _) => {
                return Err((ErrorKind::InvalidBody, format!("it is {coding}; only gzip and deflate are read")));
            }
            // `identity`, or a character set in the wrong header.
            _ => return Ok(self.received),
        };
        let mut body = Vec::new();
        let mut capped = decoder.take(BODY_LIMIT as u64 + 1);
        let read = capped.by_ref().take(LARGE as u64).read_to_end(&mut body).and_then(|_| {
            make_room(&mut body);
            capped.read_to_end(&mut body)
        });
        match read {
            Ok(_) if body.len() > BODY_LIMIT => Err((ErrorKind::BodyTooLarge, String::new())),
            Ok(_) => Ok(body),
            Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
                Err((ErrorKind::TruncatedBody, format!("the {} stream ends early", self.coding)))
            }
            Err(error) => Err((ErrorKind::InvalidBody, format!("{}: {error}", self.coding))),
        }
    }
}

fn make_room(body: &mut Vec<u8>) {
    if body.len() >= LARGE {
        body.reserve_exact((BODY_LIMIT + LARGE).saturating_sub(body.len()));
    }
}

/// The body as text (a BOM beats the declared character set), and as JSON or why it is not.
pub(crate) fn read(bytes: &[u8], content_type: &str) -> (String, Result<Value, String>) {
    let (text, encoding, malformed) = charset(content_type).unwrap_or(UTF_8).decode(bytes);
    let json = match json::parse(&text) {
        Ok(_) if malformed => Err(format!("the body is not valid {}; it must declare its charset", encoding.name())),
        Ok(value) => Ok(value),
        Err(_) if text.trim().is_empty() => Err("the body is empty, not JSON".to_owned()),
        Err(_) if text.trim_start().starts_with('<') => Err("the body is HTML or XML, not JSON".to_owned()),
        Err(error) => Err(format!("the body cannot be read as JSON: {error}")),
    };
    (text.into_owned(), json)
}

fn charset(content_type: &str) -> Option<&'static Encoding> {
    let mut parameters = content_type.split(';').skip(1).filter_map(|parameter| parameter.split_once('='));
    let (_, label) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Encoding::for_label_no_replacement(label.trim().trim_matches('"').as_bytes())
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};
    use serde_json::json;

    use super::*;

    fn inflate(coding: &str, mut encoder: impl Read, keep: usize) -> Result<Vec<u8>, ErrorKind> {
        let mut packed = Vec::new();
        encoder.read_to_end(&mut packed).unwrap();
        packed.truncate(keep);
        let mut inflater = Inflater::new(Some(coding));
        inflater.push(&packed).and_then(|()| inflater.finish()).map_err(|(kind, _)| kind)
    }

    #[test]
    fn gzip_and_both_kinds_of_deflate_are_read() {
        let (plain, fast) = (b"{\"a\": 1}".as_slice(), Compression::fast());
        assert_eq!(inflate("GZIP", GzEncoder::new(plain, fast), usize::MAX).unwrap(), plain);
        assert_eq!(inflate("deflate", ZlibEncoder::new(plain, fast), usize::MAX).unwrap(), plain);
        assert_eq!(inflate("deflate", DeflateEncoder::new(plain, fast), usize::MAX).unwrap(), plain);
    }

    #[test]
    fn a_gzip_stream_that_ends_early_is_a_cut_off_body() {
        let encoder = GzEncoder::new(b"{\"amount\": 199}".as_slice(), Compression::fast());
        assert_eq!(inflate("gzip", encoder, 18), Err(ErrorKind::TruncatedBody));
    }

    #[test]
    fn a_declared_charset_and_a_bom_are_honoured() {
        let gbk = encoding_rs::GBK.encode("\"已支付\"").0;
        assert_eq!(read(&gbk, "application/json; Charset=\"GBK\"").1, Ok(json!("已支付")));
        assert_eq!(read("\u{feff}\"已支付\"".as_bytes(), "text/plain; charset=gbk").1, Ok(json!("已支付")));
        assert!(read(&gbk, "application/json").1.unwrap_err().contains("charset"));
    }
}
