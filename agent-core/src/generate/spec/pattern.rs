//! Text that matches a schema's `pattern`.

use regex_syntax::hir::{Class, Hir, HirKind};

const MOST_REPEATS: u32 = 64;

/// `None` when the pattern uses what the regex crate lacks, such as look-ahead.
pub(super) fn matches(pattern: &str, text: &str) -> Option<bool> {
    regex::Regex::new(pattern).ok().map(|regex| regex.is_match(text))
}

/// The shortest plain match whose length is in `lengths`.
pub(super) fn sample(pattern: &str, lengths: &std::ops::RangeInclusive<usize>) -> Option<String> {
    let (tree, regex) = (regex_syntax::parse(pattern).ok()?, regex::Regex::new(pattern).ok()?);
    let mut texts = (1..=MOST_REPEATS).map(|repeats| spell(&tree, repeats));
    texts.find(|text| lengths.contains(&text.chars().count()) && regex.is_match(text))
}

fn spell(tree: &Hir, repeats: u32) -> String {
    match tree.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let has = |c: &char| class.ranges().iter().any(|range| (range.start()..=range.end()).contains(c));
            ['a', 'A', '1'].into_iter().find(has).or(class.ranges().first().map(|r| r.start())).into_iter().collect()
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
