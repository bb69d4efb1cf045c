//! Text as people save it, and text that is safe to show.

use std::borrow::Cow;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use encoding_rs::{Encoding, GB18030, UTF_8, UTF_16BE, UTF_16LE};

use crate::secret::Redacted;

/// Longer waits are slips of the pen, and would overflow a deadline.
const LONGEST_DURATION: Duration = Duration::from_secs(366 * 24 * 3600);

/// Names the file, the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct TextError(String);

/// Reads a file of at most `limit` bytes through [`decode`].
pub(crate) fn read(path: &Path, limit: u64) -> Result<String, TextError> {
    decode(&read_bytes(path, limit)?).map_err(|error| TextError(format!("cannot read {}: {error}", path.display())))
}

/// Reads a file of at most `limit` bytes as it is.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, TextError> {
    let refuse = |cause: &str| TextError(format!("cannot read {}: {cause}", path.display()));
    let mut bytes = Vec::with_capacity(4096);
    let outcome = std::fs::File::open(path).and_then(|file| file.take(limit.saturating_add(1)).read_to_end(&mut bytes));
    match outcome {
        Ok(size) if size as u64 > limit => Err(refuse(&format!("it is over the limit of {}", size_name(limit)))),
        Ok(_) => Ok(bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(refuse("there is no such file")),
        Err(_) if path.is_dir() => Err(refuse("it is a folder; name a file")),
        Err(error) => Err(refuse(&error.to_string())),
    }
}

fn size_name(bytes: u64) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}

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

/// Without terminal escape sequences and control characters (`\n` and `\t` stay).
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_to_show = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(unsafe_to_show) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        if c == '\u{1b}' && rest.next_if_eq(&'[').is_some() {
            while rest.next_if(|c| matches!(c, ' '..='?')).is_some() {}
            rest.next_if(|c| matches!(c, '@'..='~'));
        } else if c == '\u{1b}' && rest.next_if_eq(&']').is_some() {
            while rest.next_if(|c| !c.is_control()).is_some() {}
        } else if c == '\u{1b}' {
            rest.next_if_eq(&'\\');
        } else if !unsafe_to_show(c) {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// [`printable`], with each run of white space as one blank.
pub(crate) fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, ending in `…` when cut.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match limit.checked_sub(1) {
        _ if text.chars().nth(limit).is_none() => Cow::Borrowed(text),
        Some(kept) => Cow::Owned(text.chars().take(kept).chain(['…']).collect()),
        None => Cow::Borrowed(""),
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.chars().take(100).filter(|c| !"_- ".contains(*c)).collect::<String>().to_lowercase();
    let word = fold(word);
    let length = word.chars().count();
    let allowed = if length < 3 { 0 } else { (length / 3).min(3) };
    let scored = candidates.into_iter().filter_map(|candidate| {
        let folded = fold(candidate);
        let distance = strsim::osa_distance(&word, &folded);
        let shares_start =
            length.min(folded.chars().count()) >= 4 && (word.starts_with(&folded) || folded.starts_with(&word));
        (distance <= allowed || shares_start).then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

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

/// Writes through a temporary file and a rename, making parent folders.
pub(crate) fn write_atomically(path: &Path, content: &Redacted<impl AsRef<[u8]>>) -> std::io::Result<()> {
    write_bytes(path, (**content).as_ref())
}

fn write_bytes(path: &Path, content: &[u8]) -> std::io::Result<()> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let existing = std::fs::metadata(path).ok();
    // A rename would replace a device or a pipe, such as /dev/stdout.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, content);
    }
    let path = &std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let serial = WRITES.fetch_add(1, Ordering::Relaxed);
    let temporary = path.with_file_name(format!(".{}-{}-{serial}.tmp", std::process::id(), fastrand::u32(..)));
    let written = std::fs::File::create_new(&temporary).and_then(|mut file| {
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        file.write_all(content)
    });
    written.and_then(|()| rename(&temporary, path)).inspect_err(|_| {
        std::fs::remove_file(&temporary).ok();
    })
}

/// Windows refuses while another program has either file open, as a virus scanner does for a moment after each write.
fn rename(from: &Path, to: &Path) -> std::io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let mut pauses = [10, 40, 150, 300, 500].into_iter().filter(|_| cfg!(windows));
    loop {
        let renamed = std::fs::rename(from, to);
        match (renamed.as_ref().err().and_then(std::io::Error::raw_os_error), pauses.next()) {
            (Some(ACCESS_DENIED | SHARING_VIOLATION), Some(pause)) => std::thread::sleep(Duration::from_millis(pause)),
            _ => return renamed,
        }
    }
}

/// With `/` between its parts on every system, for a path that is stored or that identifies something.
pub(crate) fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether `name`, taken from `root`, is a Windows share or device such as `\\host\x`. Merely looking one up logs in there.
pub(crate) fn leaves_this_machine(root: &Path, name: &str) -> bool {
    let is_share = matches!(name.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..] | [b'\\', b'?', b'?', ..]);
    cfg!(windows) && is_share && !Path::new(name).starts_with(root)
}

/// The existing file `name` of the folder `root`. Links are followed first, so none leads out of it.
pub(crate) fn inside(root: &Path, name: &str) -> Result<std::path::PathBuf, TextError> {
    let root = if root.as_os_str().is_empty() { Path::new(".") } else { root };
    let resolve = |path: &Path| {
        path.canonicalize().map_err(|error| TextError(format!("cannot read {}: {error}", path.display())))
    };
    let outside = || TextError(format!("{name} is outside the project; keep it under {}", root.display()));
    if leaves_this_machine(root, name) {
        return Err(outside());
    }
    let file = resolve(&root.join(name))?;
    if file.starts_with(resolve(root)?) { Ok(file) } else { Err(outside()) }
}

/// A short name for these texts together, fit for a file.
pub(crate) fn digest(parts: &[&str]) -> String {
    use sha2::{Digest, Sha256};
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    hash.iter().take(16).map(|byte| format!("{byte:02x}")).collect()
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

    #[test]
    fn a_written_file_is_read_up_to_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("新 folder/a.txt");
        write_atomically(&file, &Redacted::as_is("old")).unwrap();
        write_atomically(&file, &Redacted::as_is([b'a'; 1025])).unwrap();
        assert_eq!(read(&file, 1025).unwrap().len(), 1025);
        assert!(read(&file, 1024).unwrap_err().to_string().ends_with("a.txt: it is over the limit of 1 KiB"));
        assert_eq!(std::fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
    }

    #[test]
    fn shown_text_has_no_escapes_and_is_cut_between_characters() {
        assert_eq!(printable("a\u{1b}[31mb\u{1b}]0;title\u{7}c\r\n\u{202e}d"), "abc\nd");
        assert_eq!([shorten("支付失败", 4), shorten("支付失败", 3), shorten("a", 0)], ["支付失败", "支付…", ""]);
    }

    #[test]
    fn only_a_likely_misspelling_gets_a_suggestion() {
        let meant = |word| nearest(word, ["expect", "http_status", "as"]);
        assert_eq!(
            ["exepct", "httpStatus", "id", "colour"].map(meant),
            [Some("expect"), Some("http_status"), None, None]
        );
    }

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
