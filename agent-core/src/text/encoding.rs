//! Text as people save it.

use encoding_rs::{Encoding, GB18030, UTF_8, UTF_16BE, UTF_16LE};

use super::TextError;

/// UTF-8, UTF-16 or GBK, with or without a BOM; line ends become `\n`.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, TextError> {
    let (encoding, bom) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess_encoding(bytes), 0));
    let decoded = encoding.decode_without_bom_handling_and_without_replacement(bytes.get(bom..).unwrap_or_default());
    let Some(text) = decoded else {
        return Err(TextError("its encoding is not UTF-8, UTF-16 or GBK; save it as UTF-8".into()));
    };
    if text.contains('\0') {
        return Err(TextError("it holds the control character NUL, so it is not text; save it as UTF-8".into()));
    }
    let text = text.trim_start_matches('\u{feff}');
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() })
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let is_utf8 = std::str::from_utf8(bytes).is_ok();
    if bytes.contains(&0) && bytes.len().is_multiple_of(2) {
        let zeros = |offset| bytes.iter().skip(offset).step_by(2).filter(|byte| **byte == 0).count();
        let (even, odd) = (zeros(0), zeros(1));
        // One stray NUL does not make a UTF-8 file UTF-16.
        if !is_utf8 || even.max(odd) * 8 >= bytes.len() {
            return if odd >= even { UTF_16LE } else { UTF_16BE };
        }
    }
    if !is_utf8 && looks_like_gbk(bytes) { GB18030 } else { UTF_8 }
}

/// Latin-1 and damaged UTF-8 often decode as GBK too, but to rare characters: common ones lie in the GB2312 rows.
fn looks_like_gbk(bytes: &[u8]) -> bool {
    let (mut common, mut rare) = (0, 0);
    let mut rest = bytes.iter();
    while let Some(lead) = rest.find(|byte| !byte.is_ascii()) {
        match (lead, rest.next()) {
            (0xa1..=0xd7, Some(0xa1..)) => common += 1,
            _ => rare += 1,
        }
    }
    common > rare
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_reads_the_same_however_it_was_saved() {
        let clean = "name: 订单已支付\nsteps: []\n";
        let windows = clean.replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for saved in [
            marked.clone().into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(&windows, u16::to_le_bytes),
            utf16(&windows, u16::to_be_bytes),
            GB18030.encode(&windows).0.into_owned(),
        ] {
            assert_eq!(decode(&saved).unwrap(), clean);
        }
    }

    #[test]
    fn other_encodings_and_binary_files_are_refused_and_not_misread() {
        for bytes in
            [&b"name: caf\xe9s"[..], b"name: \xe6\x94\xaf\xe4\xbb", b"name: a long line of text\0", b"\xff\xfea\0\0\0"]
        {
            assert!(decode(bytes).unwrap_err().to_string().contains("save it as UTF-8"), "{bytes:?}");
        }
    }
}
