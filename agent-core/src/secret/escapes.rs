//! Undoes percent, backslash and HTML escapes, remembering where each byte came from.
//!
//! Encoders disagree on what to escape and in which letter case, so text is decoded and then searched, instead of
//! searched for every spelling of a secret.

/// The characters that begin an escape.
pub(super) const INTRODUCERS: [u8; 3] = *b"%\\&";

pub(super) struct Unescaped {
    pub bytes: Vec<u8>,
    /// After each escape: the position here, and the same position in the original.
    anchors: Vec<(usize, usize)>,
}

impl Unescaped {
    /// `None` when `text` holds no escape of that kind.
    pub(super) fn of(text: &[u8], introducer: u8) -> Option<Self> {
        let mut unescaped = Self { bytes: Vec::new(), anchors: Vec::new() };
        let mut copied = 0;
        for at in memchr::memchr_iter(introducer, text) {
            let Some(plain) = text.get(copied..at) else { continue };
            let Some((code, length)) = escape(introducer, text.get(at + 1..)?) else { continue };
            unescaped.bytes.extend(plain);
            match char::from_u32(code) {
                Some(c) if introducer != b'%' => unescaped.bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
                _ => unescaped.bytes.push(code as u8),
            }
            copied = at + 1 + length;
            unescaped.anchors.push((unescaped.bytes.len(), copied));
        }
        if unescaped.anchors.is_empty() {
            return None;
        }
        unescaped.bytes.extend(text.get(copied..)?);
        Some(unescaped)
    }

    pub(super) fn original(&self, position: usize) -> usize {
        let passed = self.anchors.partition_point(|(here, _)| *here <= position);
        let (here, there) = passed.checked_sub(1).and_then(|last| self.anchors.get(last)).copied().unwrap_or_default();
        there + (position - here)
    }
}

/// The code that the escape at the start of `rest` stands for, and its length.
fn escape(introducer: u8, rest: &[u8]) -> Option<(u32, usize)> {
    match introducer {
        b'%' => Some((digits(rest.get(..2)?, 16)?, 2)),
        b'\\' => backslash(rest),
        _ => entity(rest),
    }
}

fn backslash(rest: &[u8]) -> Option<(u32, usize)> {
    let plain = match *rest.first()? {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        same @ (b'"' | b'\'' | b'\\' | b'/') => same,
        b'u' => {
            let unit = digits(rest.get(1..5)?, 16)?;
            if !(0xd800..0xdc00).contains(&unit) {
                return Some((unit, 5));
            }
            let low = digits(rest.get(5..11)?.strip_prefix(b"\\u")?, 16)?.checked_sub(0xdc00)?;
            return Some((0x10000 + ((unit - 0xd800) << 10) + low, 11));
        }
        _ => return None,
    };
    Some((plain.into(), 1))
}

fn entity(rest: &[u8]) -> Option<(u32, usize)> {
    let end = rest.iter().take(10).position(|byte| *byte == b';')?;
    let code = match rest.get(..end)? {
        b"amp" => '&'.into(),
        b"lt" => '<'.into(),
        b"gt" => '>'.into(),
        b"quot" => '"'.into(),
        b"apos" => '\''.into(),
        [b'#', b'x' | b'X', hex @ ..] => digits(hex, 16)?,
        [b'#', decimal @ ..] => digits(decimal, 10)?,
        _ => return None,
    };
    Some((code, end + 1))
}

fn digits(bytes: &[u8], radix: u32) -> Option<u32> {
    u32::from_str_radix(std::str::from_utf8(bytes).ok()?, radix).ok()
}
