//! Finds entries in a stream of any size. Whole blocks are searched; lines are looked at only around a hit.

use std::io::{self, Read};
use std::ops::ControlFlow;

use aho_corasick::AhoCorasick;
use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::entry::continues;

/// Small enough to stay in the processor's cache between the search and the counting of lines.
const BLOCK_BYTES: usize = 256 * 1024;
/// An entry longer than this is taken in pieces.
const MAX_BUFFER_BYTES: usize = 8 * 1024 * 1024;
/// No stack trace is this long; it bounds the work on a log whose lines all look like continuations.
const MAX_ENTRY_LINES: usize = 2000;

pub(super) enum Needles {
    Everything,
    One(Box<memmem::Finder<'static>>),
    Many(AhoCorasick),
}

impl Needles {
    /// Entries that hold any of `texts`; with none, every entry.
    pub(super) fn any_of(texts: &[String]) -> io::Result<Self> {
        Ok(match texts {
            [] => Self::Everything,
            [text] => Self::One(Box::new(memmem::Finder::new(text).into_owned())),
            _ => Self::Many(AhoCorasick::new(texts).map_err(io::Error::other)?),
        })
    }

    fn find(&self, bytes: &[u8]) -> Option<usize> {
        match self {
            Self::Everything => bytes.iter().position(|byte| !byte.is_ascii_whitespace()),
            Self::One(finder) => finder.find(bytes),
            Self::Many(finder) => finder.find(bytes).map(|found| found.start()),
        }
    }
}

/// Whether `text` holds `word`, and not merely as part of a longer id or path.
pub(crate) fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        let before = text.get(..at).and_then(|text| text.chars().next_back());
        let after = text.get(at + word.len()..).and_then(|text| text.chars().next());
        if word.starts_with('/') {
            !after.is_some_and(|c| c.is_ascii_alphanumeric() || "/-_".contains(c))
        } else {
            ![before, after].into_iter().flatten().any(|c| c.is_ascii_alphanumeric())
        }
    })
}

/// Calls `visit` with each matching entry and the number of lines before it, until it breaks or `wanted` turns false.
pub(super) fn scan(
    mut reader: impl Read,
    needles: &Needles,
    wanted: impl Fn() -> bool,
    mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
) -> io::Result<ControlFlow<()>> {
    let mut buffer = vec![0; BLOCK_BYTES];
    let (mut filled, mut lines_before) = (0, 0);
    while wanted() {
        let (read, failure) = fill(&mut reader, buffer.get_mut(filled..).unwrap_or_default());
        filled += read;
        let at_end = filled < buffer.len();
        let mut whole = if at_end { filled } else { whole_entries(&buffer) };
        if whole == 0 && !at_end {
            if buffer.len() < MAX_BUFFER_BYTES {
                buffer.resize(buffer.len() * 2, 0);
                continue;
            }
            whole = buffer.iter().rposition(|byte| b"\n ,".contains(byte)).map_or(filled, |at| at + 1);
        }
        if search(buffer.get(..whole).unwrap_or_default(), needles, &mut lines_before, &mut visit).is_break() {
            break;
        }
        if at_end {
            return failure.map_or(Ok(ControlFlow::Continue(())), Err);
        }
        buffer.copy_within(whole..filled, 0);
        filled -= whole;
    }
    Ok(ControlFlow::Break(()))
}

/// What came before a failure is still searched: an archive may be cut off because it is being written.
fn fill(reader: &mut impl Read, buffer: &mut [u8]) -> (usize, Option<io::Error>) {
    let mut filled = 0;
    while let Some(free) = buffer.get_mut(filled..).filter(|free| !free.is_empty()) {
        match reader.read(free) {
            Ok(0) => break,
            Ok(read) => filled += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return (filled, Some(error)),
        }
    }
    (filled, None)
}

fn search(
    block: &[u8],
    needles: &Needles,
    lines_before: &mut u64,
    visit: &mut impl FnMut(u64, &[u8]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut rest = block;
    while let Some(hit) = needles.find(rest) {
        let (start, end) = (entry_start(rest, hit), entry_end(rest, hit));
        let entry = rest.get(start..end).unwrap_or_default();
        *lines_before += count_lines(rest.get(..start).unwrap_or_default());
        visit(*lines_before, entry)?;
        *lines_before += count_lines(entry);
        rest = rest.get(end..).unwrap_or_default();
    }
    *lines_before += count_lines(rest);
    ControlFlow::Continue(())
}

pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

/// Where the last entry starts whose first line, and the line after that, are whole.
fn whole_entries(buffer: &[u8]) -> usize {
    let last = line_start(buffer, buffer.len()).saturating_sub(1);
    entry_start(buffer, line_start(buffer, last).saturating_sub(1))
}

fn line_start(bytes: &[u8], at: usize) -> usize {
    memrchr(b'\n', bytes.get(..at).unwrap_or_default()).map_or(0, |newline| newline + 1)
}

/// Just past the line's ending.
fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr(b'\n', bytes.get(at..).unwrap_or_default()).map_or(bytes.len(), |newline| at + newline + 1)
}

fn is_continuation(bytes: &[u8], start: usize) -> bool {
    let line = |start: usize| bytes.get(start..line_end(bytes, start)).unwrap_or_default().trim_ascii_end();
    start > 0 && continues(line(line_start(bytes, start - 1)), line(start), line(line_end(bytes, start)))
}

fn entry_start(bytes: &[u8], at: usize) -> usize {
    let mut start = line_start(bytes, at);
    for _ in 0..MAX_ENTRY_LINES {
        if !is_continuation(bytes, start) {
            break;
        }
        start = line_start(bytes, start - 1);
    }
    start
}

fn entry_end(bytes: &[u8], at: usize) -> usize {
    let mut end = line_end(bytes, at);
    for _ in 0..MAX_ENTRY_LINES {
        if end == bytes.len() || !is_continuation(bytes, end) {
            break;
        }
        end = line_end(bytes, end);
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    const JAVA: &str = "2024-01-01 10:00:00 ERROR [t-1] failed\njava.lang.IllegalStateException: no\n  row 7\nsecond line\n\
        \tat a.B.c(B.java:1)\nCaused by: java.io.IOException: deep\n\t... 3 more\n";
    const PYTHON: &str = "ERROR:app:failed t-1\nTraceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\n\
        KeyError: 'x'\n\nDuring handling of the above exception, another exception occurred:\n\n\
        Traceback (most recent call last):\n  File \"a.py\", line 3, in f\npsycopg2.errors.Deadlock: deep\n";
    const OTHER: &str = "2024-01-01 10:00:00 INFO nothing to see here, request t-2 was served\n";

    fn find(log: &[u8], needles: &[&str]) -> Vec<(u64, String)> {
        let needles = Needles::any_of(&needles.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap();
        let mut found = Vec::new();
        let keep = |before: u64, entry: &[u8]| {
            found.push((before + 1, String::from_utf8_lossy(entry).into_owned()));
            ControlFlow::Continue(())
        };
        assert!(scan(log, &needles, || true, keep).unwrap().is_continue());
        found
    }

    #[test]
    fn a_stack_trace_stays_whole_wherever_the_hit_and_the_blocks_fall() {
        let mut random = fastrand::Rng::with_seed(5);
        for trace in [JAVA, PYTHON].repeat(12) {
            let lines = BLOCK_BYTES / OTHER.len() - random.usize(..6);
            let log = format!("{}\n{}{trace}{}", "x".repeat(random.usize(..70)), OTHER.repeat(lines), OTHER.repeat(9));
            for needles in [&["t-1"][..], &["deep"], &["deep", "t-1"]] {
                assert_eq!(find(log.as_bytes(), needles), [(lines as u64 + 2, trace.to_owned())]);
            }
        }
    }

    #[test]
    fn a_line_longer_than_any_buffer_hides_nothing() {
        let log = format!("{} t-1\nlast t-1", "word ".repeat(MAX_BUFFER_BYTES / 4));
        assert_eq!(find(log.as_bytes(), &["t-1"]).iter().map(|(line, _)| *line).collect::<Vec<_>>(), [1, 2]);
    }

    #[test]
    fn part_of_a_longer_id_or_path_is_no_word() {
        assert!(has_word("00-abc-01 GET /a/1?x", "abc") && has_word("GET /v1/a/1?x", "/a/1"));
        assert!(!has_word("req-12", "req-1") && !has_word("GET /a/12 /a/1/pay", "/a/1"));
    }

    #[test]
    #[ignore = "needs ../shared/data/logs"]
    fn public_logs_are_cut_into_their_entries() {
        let read =
            |name| std::fs::read(format!("{}/../../shared/data/logs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let spans = |name, needle| -> Vec<_> {
            find(&read(name), &[needle]).iter().map(|(line, text)| (*line, text.lines().count())).collect()
        };
        assert_eq!(spans("python-traceback-vdsm.log", "libvirt-sock"), [(2, 12)]);
        let java = spans("spring-boot-npe.log", "NullPointerException");
        assert_eq!((java.len(), java[0], java[1]), (7, (76, 53), (129, 53)));
        for name in ["bunyan.jsonl", "nginx-access.log"] {
            assert_eq!(find(&read(name), &[]).len(), String::from_utf8(read(name)).unwrap().lines().count());
        }
    }
}
