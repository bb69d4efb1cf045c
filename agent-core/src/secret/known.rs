//! The secrets that a run has met, and where they occur in a text.
//!
//! A suite can learn a token for each of its cases, so adding one must not mean rebuilding an automaton: the
//! spellings sit in a sorted set, behind a bit filter on their first bytes.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use super::escapes::{INTRODUCERS, Unescaped};

/// A secret shorter than this would be found all over ordinary text. It is hidden only where it is a whole value.
const SHORTEST: usize = 4;
/// A spelling shorter than this is hidden only where it stands as a word.
const DISTINCTIVE: usize = 8;
/// Escapes inside escapes: a URL inside JSON inside a log line.
const ESCAPE_DEPTH: usize = 3;
const FILTER_BITS: u32 = 20;

#[derive(Default)]
pub(super) struct Known {
    spellings: BTreeSet<Box<[u8]>>,
    filter: Vec<u64>,
}

impl Known {
    pub(super) fn contains(&self, text: &str) -> bool {
        self.spellings.contains(text.as_bytes())
    }

    pub(super) fn add(&mut self, secret: &str) {
        self.insert(secret);
        if secret.len() < SHORTEST {
            return;
        }
        self.insert(&secret.replace(' ', "+"));
        for encoded in base64_spellings(secret.as_bytes()) {
            self.insert(&encoded.replace('+', "-").replace('/', "_"));
            self.insert(&encoded);
        }
    }

    fn insert(&mut self, spelling: &str) {
        if let Some(head) = spelling.as_bytes().first_chunk() {
            self.filter.resize(1 << (FILTER_BITS - 6), 0);
            let (word, bit) = slot(*head);
            if let Some(word) = self.filter.get_mut(word) {
                *word |= bit;
            }
        }
        self.spellings.insert(spelling.as_bytes().into());
    }

    /// The byte ranges of `text` that spell a secret. They may overlap.
    pub(super) fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.filter.is_empty() { Vec::new() } else { self.find_escaped(text.as_bytes(), ESCAPE_DEPTH) }
    }

    fn find_escaped(&self, text: &[u8], depth: usize) -> Vec<Range<usize>> {
        let mut found = self.find_plain(text);
        if depth > 0 {
            for view in INTRODUCERS.into_iter().filter_map(|introducer| Unescaped::of(text, introducer)) {
                let inner = self.find_escaped(&view.bytes, depth - 1);
                found.extend(inner.into_iter().map(|range| view.original(range.start)..view.original(range.end)));
            }
        }
        found
    }

    fn find_plain(&self, text: &[u8]) -> Vec<Range<usize>> {
        let is_word = |at: Option<usize>| {
            at.and_then(|at| text.get(at)).is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
        };
        let mut found = Vec::new();
        for (start, head) in text.array_windows::<SHORTEST>().enumerate() {
            let (word, bit) = slot(*head);
            if self.filter.get(word).is_some_and(|word| word & bit != 0)
                && let Some(length) = text.get(start..).and_then(|rest| self.longest_at(rest))
                && (length >= DISTINCTIVE || !(is_word(start.checked_sub(1)) || is_word(Some(start + length))))
            {
                found.push(start..start + length);
            }
        }
        found
    }

    /// The length of the longest spelling that `rest` begins with.
    fn longest_at(&self, mut rest: &[u8]) -> Option<usize> {
        while rest.len() >= SHORTEST {
            let below = self.spellings.range::<[u8], _>((Bound::Unbounded, Bound::Included(rest))).next_back()?;
            let shared = below.iter().zip(rest).take_while(|(a, b)| a == b).count();
            if shared == below.len() {
                return (shared >= SHORTEST).then_some(shared);
            }
            rest = rest.get(..shared)?;
        }
        None
    }
}

fn slot(head: [u8; SHORTEST]) -> (usize, u64) {
    let hash = u32::from_le_bytes(head).wrapping_mul(0x9e37_79b1) >> (32 - FILTER_BITS);
    ((hash >> 6) as usize, 1 << (hash & 63))
}

/// The secret encoded alone, and the characters that it alone decides at each alignment inside longer data.
fn base64_spellings(secret: &[u8]) -> Vec<String> {
    let mut spellings = vec![BASE64_STANDARD_NO_PAD.encode(secret)];
    for lead in 0..3_usize {
        let encoded = BASE64_STANDARD_NO_PAD.encode([vec![0; lead].as_slice(), secret].concat());
        let own = encoded.get((lead * 8).div_ceil(6)..(lead + secret.len()) * 8 / 6);
        spellings.extend(own.filter(|own| own.len() >= DISTINCTIVE).map(str::to_owned));
    }
    spellings
}
