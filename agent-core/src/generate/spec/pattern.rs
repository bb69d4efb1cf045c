//! Text that matches a schema's `pattern`.

use std::ops::RangeInclusive;

use regex_syntax::hir::{Class, Hir, HirKind};

use super::fresh;
use crate::template::escape;

const MOST_REPEATS: u32 = 64;

/// `None` when the pattern uses what the regex crate lacks, such as look-ahead.
pub(super) fn matches(pattern: &str, text: &str) -> Option<bool> {
    regex::Regex::new(pattern).ok().map(|regex| regex.is_match(text))
}

/// The shortest plain match whose length is in `lengths`.
pub(super) fn sample(pattern: &str, lengths: &RangeInclusive<usize>) -> Option<String> {
    spelt_with(['a', 'A', '1'], pattern, lengths)
}

/// A template for a match that nobody would choose, with random digits where the pattern has four or more in a row.
/// Each `suffix` gives another.
pub(super) fn unusual(pattern: &str, lengths: &RangeInclusive<usize>, suffix: &str) -> Option<String> {
    let letter = char::from(b'z' - suffix.parse::<u8>().unwrap_or(0) % 26);
    let alphabet = ['7', letter, letter.to_ascii_uppercase()];
    let long = spelt_with(alphabet, pattern, &((*lengths.start()).max(8)..=*lengths.end()));
    let text = long.or_else(|| spelt_with(alphabet, pattern, lengths))?;
    let mut runs = (4..=9).rev().flat_map(|count| (0..text.len()).rev().map(move |start| (start, count)));
    let drawn = runs.find_map(|(start, count)| {
        let (head, tail) = (text.get(..start)?, text.get(start + count..)?);
        let fits = |digit: &str| matches(pattern, &[head, &digit.repeat(count), tail].concat()) == Some(true);
        (text.get(start..start + count)? == "7".repeat(count) && fits("0") && fits("9") && !head.ends_with('$'))
            .then(|| [escape(head), fresh::digits(count, suffix), escape(tail)].concat())
    });
    drawn.or(Some(escape(&text)))
}

fn spelt_with(alphabet: [char; 3], pattern: &str, lengths: &RangeInclusive<usize>) -> Option<String> {
    let (tree, regex) = (regex_syntax::parse(pattern).ok()?, regex::Regex::new(pattern).ok()?);
    let mut texts = (1..=MOST_REPEATS).map(|repeats| spell(&tree, repeats, alphabet));
    texts.find(|text| lengths.contains(&text.chars().count()) && regex.is_match(text))
}

fn spell(tree: &Hir, repeats: u32, alphabet: [char; 3]) -> String {
    let spell = |tree: &Hir, repeats| spell(tree, repeats, alphabet);
    match tree.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let has = |c: &char| class.ranges().iter().any(|range| (range.start()..=range.end()).contains(c));
            alphabet.into_iter().find(has).or(class.ranges().first().map(|r| r.start())).into_iter().collect()
        }
        HirKind::Repetition(repetition) => {
            let count = repeats.min(repetition.max.unwrap_or(repeats)).max(repetition.min);
            spell(&repetition.sub, 1).repeat(count as usize)
        }
        HirKind::Capture(group) => spell(&group.sub, repeats),
        HirKind::Concat(parts) => parts.iter().map(|part| spell(part, repeats)).collect(),
        HirKind::Alternation(choices) => choices.first().map(|first| spell(first, repeats)).unwrap_or_default(),
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => String::new(),
    }
}
