//! Which comparison a clause's words lean to, for each of its values. A hint that owes nothing to the model, so that
//! the two do not share a misreading.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::check::Comparison;
use crate::task::{Clause, Literal};

static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../../data/lexicon/leanings.toml")).unwrap_or_default());

#[derive(Default, Deserialize)]
struct Words {
    classes: BTreeMap<Class, Vec<String>>,
    names: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Class {
    AtMost,
    OrLess,
    AtLeast,
    Above,
    Below,
    Reaches,
    Exactly,
    Not,
    Affirms,
    Affirmed,
    Joint,
    Filler,
    Doubt,
}

impl Class {
    /// It says which side of a number is wanted.
    fn is_side(self) -> bool {
        use Class::*;
        matches!(self, AtMost | OrLess | AtLeast | Above | Below | Reaches | Exactly)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mark {
    Word(Class),
    /// One of the expected values, by its place.
    Value(usize),
    /// A letter of any other word.
    Other,
}

/// One entry for each value, itself `None` where the words around the value lean no way. `None` as a whole when
/// anything is in doubt, or a part of the clause has no value and so may ask for something else.
pub(super) fn of(clause: &Clause, values: &[Literal]) -> Option<Vec<Option<Comparison>>> {
    let marks = marks(clause, values);
    if values.is_empty() || WORDS.classes.is_empty() || marks.contains(&Mark::Word(Class::Doubt)) {
        return None;
    }
    let mut parts: Vec<Vec<Mark>> = Vec::new();
    for part in marks.split(|mark| *mark == Mark::Word(Class::Joint)).filter(|part| !part.is_empty()) {
        if part.iter().any(|mark| matches!(mark, Mark::Value(_))) {
            parts.push(part.to_vec());
        } else if part.iter().any(|mark| !matches!(mark, Mark::Word(class) if class.is_side())) {
            return None;
        } else {
            // An afterthought, as in "199, to the penny".
            parts.last_mut()?.extend(part);
        }
    }
    // How far a negation reaches across "and" is anybody's guess.
    if parts.len() != values.len() || parts.len() > 1 && marks.contains(&Mark::Word(Class::Not)) {
        return None;
    }
    parts.iter().zip(values).enumerate().map(|(place, (part, literal))| of_part(part, place, literal)).collect()
}

/// Whether `text` has an everyday word for the field.
pub(super) fn names_loosely(text: &str, field: &str) -> bool {
    let text = plain(text);
    let mut words =
        WORDS.names.iter().filter(|(names, _)| names.split(' ').any(|name| name == field)).flat_map(|(_, words)| words);
    words.any(|word| text.match_indices(word.as_str()).any(|(at, _)| stands_at(&text, at, word)))
}

fn of_part(part: &[Mark], place: usize, literal: &Literal) -> Option<Option<Comparison>> {
    let mut values = part.iter().enumerate().filter(|(_, mark)| matches!(mark, Mark::Value(_)));
    let (value_at, _) = values.next().filter(|(_, mark)| **mark == Mark::Value(place) && values.next().is_none())?;
    let negations = part.iter().filter(|mark| **mark == Mark::Word(Class::Not)).count();
    let side = |(at, mark): (usize, &Mark)| match mark {
        Mark::Word(class) if class.is_side() => Some((*class, at < value_at)),
        _ => None,
    };
    let sides: Vec<(Class, bool)> = part.iter().enumerate().filter_map(side).collect();
    let comparison = match (sides.first(), negations) {
        // An idiom can deny with no word of negation, so the mere lack of one is not enough.
        (None, 0) => return (literal.value.is_number() || is_affirmed(part, value_at)).then_some(None),
        // Of an amount, "not 200" is as often "not even 200" or "no more than 200".
        (None, 1) if !literal.value.is_number() => Comparison::Ne,
        (Some(first), _) if !literal.value.is_number() || sides.iter().any(|other| other.0 != first.0) => return None,
        (Some((Class::AtMost, _) | (Class::OrLess, false)), 0) | (Some((Class::Above, true)), 1) => Comparison::Le,
        (Some((Class::AtLeast, _) | (Class::Reaches, true)), 0) | (Some((Class::Below, true)), 1) => Comparison::Ge,
        (Some((Class::Below, true)), 0) | (Some((Class::Reaches, true)), 1) => Comparison::Lt,
        (Some((Class::Above, true)), 0) => Comparison::Gt,
        (Some((Class::Exactly, _)), 0) => Comparison::Eq,
        _ => return None,
    };
    Some(Some(comparison))
}

fn is_affirmed(part: &[Mark], value_at: usize) -> bool {
    value_at.checked_sub(1).and_then(|before| part.get(before)) == Some(&Mark::Word(Class::Affirms))
        || part.get(value_at + 1) == Some(&Mark::Word(Class::Affirmed))
}

/// The clause as marks, the longest phrase first at each place. Ids and filler leave none.
fn marks(clause: &Clause, values: &[Literal]) -> Vec<Mark> {
    let words =
        WORDS.classes.iter().flat_map(|(class, words)| words.iter().map(|word| (word.clone(), Mark::Word(*class))));
    let ids = clause.cues.literals.iter().map(|literal| (plain(&literal.text), Mark::Word(Class::Filler)));
    let values = values.iter().enumerate().map(|(place, literal)| (plain(&literal.text), Mark::Value(place)));
    let phrases: Vec<(String, Mark)> =
        words.chain(ids).chain(values).filter(|(phrase, _)| !phrase.is_empty()).collect();
    let (text, mut marks, mut next) = (plain(&clause.text), Vec::new(), 0);
    for (at, letter) in text.char_indices() {
        if at < next {
            continue;
        }
        match phrases.iter().filter(|(phrase, _)| stands_at(&text, at, phrase)).max_by_key(|(phrase, _)| phrase.len()) {
            Some((phrase, mark)) => {
                marks.extend(Some(*mark).filter(|mark| *mark != Mark::Word(Class::Filler)));
                next = at + phrase.len();
            }
            None => marks.extend(letter.is_alphanumeric().then_some(Mark::Other)),
        }
    }
    marks
}

fn plain(text: &str) -> String {
    super::ask::one_line(&text.nfkc().collect::<String>().to_lowercase().replace('’', "'"))
}

/// Whether `phrase` is at byte `at` of `text`, and not inside a longer English word.
fn stands_at(text: &str, at: usize, phrase: &str) -> bool {
    let inside = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let Some((before, Some(after))) =
        text.split_at_checked(at).map(|(before, rest)| (before, rest.strip_prefix(phrase)))
    else {
        return false;
    };
    !(phrase.starts_with(inside) && before.ends_with(inside) || phrase.ends_with(inside) && after.starts_with(inside))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Comparison::*;

    fn leanings(text: &str, values: &[&str]) -> Option<Vec<Option<Comparison>>> {
        let literal = |text: &&str| Literal {
            text: (*text).to_owned(),
            value: text.parse().unwrap_or_else(|_| (*text).into()),
            names_call: false,
        };
        of(&Clause { text: text.to_owned(), ..Clause::default() }, &values.iter().map(literal).collect::<Vec<_>>())
    }

    #[test]
    fn a_negation_turns_a_side_round_and_moves_its_boundary() {
        assert_eq!(leanings("it goes a gram over 30", &["30"]), Some(vec![Some(Gt)]));
        assert_eq!(leanings("it mustn’t go a gram over 30", &["30"]), Some(vec![Some(Le)]));
        assert_eq!(leanings("重量千万别跌破３０", &["30"]), Some(vec![Some(Ge)]));
    }

    #[test]
    fn each_value_is_read_in_its_own_part() {
        assert_eq!(leanings("traces back to AGENT4 and weighs 30 tops", &["AGENT4", "30"]), Some(vec![None, Some(Le)]));
        assert_eq!(leanings("重 30 克，分毫不差", &["30"]), Some(vec![Some(Eq)]));
    }

    #[test]
    fn a_name_is_wanted_only_where_a_word_beside_it_says_so() {
        assert_eq!(leanings("它挂在 AGENT4 名下", &["AGENT4"]), Some(vec![None]));
        assert_eq!(leanings("AGENT4 has washed their hands of it", &["AGENT4"]), None);
    }

    #[test]
    fn doubt_two_negations_two_sides_or_a_part_without_a_value_lean_no_way() {
        let unsure = [
            "anything over 30 is wrong",
            "it is not true that it is not over 30",
            "at most a gram over 30",
            "it tops 30",
            "under 30 and packed",
            "重量不见得超过 30",
        ];
        for text in unsure {
            assert_eq!(leanings(text, &["30"]), None, "{text}");
        }
    }
}
