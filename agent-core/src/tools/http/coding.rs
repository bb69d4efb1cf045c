//! A response's bytes as they arrive, and their `Content-Encoding` undone under a cap.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, Read};

use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use crate::outcome::ErrorKind;

/// In bytes, before and after each decompression.
pub(crate) const BODY_LIMIT: usize = 16 << 20;

/// Past this, room for the whole cap is reserved at once. Growing by doubling would leave every smaller copy resident,
/// while reserved pages cost nothing until they are written.
const LARGE: usize = 1 << 20;
const MOST_CODINGS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub(super) enum CodingError {
    #[error("it is too large")]
    TooLarge,
    #[error("the {0} stream ends early")]
    EndsEarly(String),
    #[error("{0}: {1}")]
    Damaged(String, io::Error),
    #[error("it is {0}; only gzip, deflate, br and zstd are read")]
    Unknown(String),
    #[error("it has more than {MOST_CODINGS} encodings")]
    TooMany,
}

impl CodingError {
    pub(super) fn kind(&self) -> ErrorKind {
        match self {
            Self::TooLarge => ErrorKind::BodyTooLarge,
            Self::EndsEarly(_) => ErrorKind::TruncatedBody,
            Self::Damaged(..) | Self::Unknown(_) | Self::TooMany => ErrorKind::InvalidBody,
        }
    }
}

/// Gathers a body as it arrives, and undoes its `Content-Encoding`.
pub(super) struct Inflater {
    /// In the order in which they were applied.
    codings: Vec<String>,
    received: Vec<u8>,
}

impl Inflater {
    pub(super) fn new(headers: &[(String, String)]) -> Self {
        let listed = headers.iter().filter(|(name, _)| name == "content-encoding").flat_map(|(_, all)| all.split(','));
        let codings = listed.map(|coding| coding.trim().to_ascii_lowercase()).filter(|coding| !changes_nothing(coding));
        Self { codings: codings.collect(), received: Vec::new() }
    }

    pub(super) fn push(&mut self, chunk: &[u8]) -> Result<(), CodingError> {
        if self.received.len() + chunk.len() > BODY_LIMIT {
            return Err(CodingError::TooLarge);
        }
        make_room(&mut self.received);
        self.received.extend_from_slice(chunk);
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Vec<u8>, CodingError> {
        if self.codings.is_empty() { Ok(self.received) } else { self.decoded(true).map(Cow::into_owned) }
    }

    /// As much of an unfinished body as can be read yet.
    pub(super) fn so_far(&self) -> Result<Cow<'_, [u8]>, CodingError> {
        self.decoded(false)
    }

    fn decoded(&self, is_whole: bool) -> Result<Cow<'_, [u8]>, CodingError> {
        if self.codings.len() > MOST_CODINGS {
            return Err(CodingError::TooMany);
        }
        let mut body = Cow::Borrowed(self.received.as_slice());
        for coding in self.codings.iter().rev().filter(|_| !self.received.is_empty()) {
            let mut plain = Vec::new();
            match undo(coding, &body, &mut plain) {
                Err(CodingError::EndsEarly(_)) if !is_whole => {}
                other => other?,
            }
            body = Cow::Owned(plain);
        }
        Ok(body)
    }
}

/// `identity`, or what servers put in this header by mistake, such as a character set.
fn changes_nothing(coding: &str) -> bool {
    ["", "identity", "none", "binary", "text", "plain", "chunked", "aws-chunked", "7bit", "8bit"].contains(&coding)
        || coding.contains('/')
        || encoding_rs::Encoding::for_label(coding.as_bytes()).is_some()
}

fn undo(coding: &str, packed: &[u8], plain: &mut Vec<u8>) -> Result<(), CodingError> {
    let ran_out = Cell::new(false);
    let input = Input { rest: packed, ran_out: &ran_out };
    let read = match (coding, packed) {
        ("gzip" | "x-gzip", _) => read_capped(MultiGzDecoder::new(input), plain),
        // `deflate` means zlib's format, but some servers send the bare stream.
        ("deflate", [a, b, ..]) if a & 15 == 8 && u16::from_be_bytes([*a, *b]).is_multiple_of(31) => {
            read_capped(ZlibDecoder::new(input), plain)
        }
        ("deflate", _) => read_capped(DeflateDecoder::new(input), plain),
        ("br", _) => read_capped(brotli_decompressor::Decompressor::new(input, 4096), plain),
        ("zstd", _) => read_zstd(input, plain),
        _ => return Err(CodingError::Unknown(coding.to_owned())),
    };
    match read {
        _ if plain.len() > BODY_LIMIT => Err(CodingError::TooLarge),
        Ok(()) => Ok(()),
        Err(_) if ran_out.get() => Err(CodingError::EndsEarly(coding.to_owned())),
        Err(error) => Err(CodingError::Damaged(coding.to_owned(), error)),
    }
}

/// A body may be several frames, one after another.
fn read_zstd(mut input: Input<'_>, plain: &mut Vec<u8>) -> io::Result<()> {
    while !input.rest.is_empty() && plain.len() <= BODY_LIMIT {
        let mut frame = StreamingDecoder::new(&mut input).map_err(io::Error::other)?;
        read_capped(&mut frame, plain)?;
        let stated = frame.decoder.get_checksum_from_data();
        if plain.len() <= BODY_LIMIT && stated.is_some() && stated != frame.decoder.get_calculated_checksum() {
            return Err(io::Error::other("the checksum is wrong"));
        }
    }
    Ok(())
}

/// Stops one byte past the cap.
fn read_capped(decoder: impl Read, plain: &mut Vec<u8>) -> io::Result<()> {
    let mut capped = decoder.take((BODY_LIMIT + 1).saturating_sub(plain.len()) as u64);
    capped.by_ref().take(LARGE as u64).read_to_end(plain)?;
    make_room(plain);
    capped.read_to_end(plain).map(drop)
}

fn make_room(body: &mut Vec<u8>) {
    if body.len() >= LARGE {
        body.reserve_exact((BODY_LIMIT + LARGE).saturating_sub(body.len()));
    }
}

/// Notes when a decoder asks for more than there is, since each has its own way to report that.
struct Input<'a> {
    rest: &'a [u8],
    ran_out: &'a Cell<bool>,
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.ran_out.set(self.rest.is_empty());
        self.rest.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};

    use super::*;

    fn inflate(coding: &str, mut encoder: impl Read, keep: usize) -> Result<Vec<u8>, ErrorKind> {
        let mut packed = Vec::new();
        encoder.read_to_end(&mut packed).unwrap();
        packed.truncate(keep);
        let mut inflater = Inflater::new(&[("content-encoding".to_owned(), coding.to_owned())]);
        inflater.push(&packed).and_then(|()| inflater.finish()).map_err(|error| error.kind())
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
}
