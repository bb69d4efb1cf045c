//! Numbers in words: "one hundred and ninety-nine", 一百九十九点五, 2 万.

use bigdecimal::BigDecimal;
use serde_json::Value;

use super::class::Class;
use super::lexicon::{LEXICON, key};
use super::scan::{Atom, Form};
use crate::json;
use crate::phrases::is_han;

const MOST_WORDS: usize = 24;

/// The number in words that `atoms` start with, and how many atoms it takes. The value is `None` for a run of number
/// words that people read in more than one way (一百九, "one fifty").
pub(crate) fn read(atoms: &[Atom]) -> Option<(Option<Value>, usize)> {
    let first = atoms.first()?;
    if let Form::Number(Value::Number(number)) = &first.form {
        let scale = *values(atoms.get(1)?)?.first().filter(|&&scale| scale >= 100)?;
        return Some((json::decimal(number).map(|n| json::number(&(n * BigDecimal::from(scale)).normalized())), 2));
    }
    let (words, mut taken) = run(atoms);
    if words.is_empty() {
        return None;
    }
    let mut text = whole(&words, first.text.starts_with(is_han)).map(|number| number.to_string());
    if atoms.get(taken).is_some_and(|atom| LEXICON.phrases.has(&key(&atom.text), Class::Point)) {
        let (decimals, length) = run(atoms.get(taken + 1..)?);
        if length > 0 {
            taken += 1 + length;
            text = text.zip(digits(&decimals)).map(|(whole, decimals)| format!("{whole}.{decimals}"));
        }
    }
    Some((text.and_then(|text| text.parse().ok()).map(Value::Number), taken))
}

fn values(atom: &Atom) -> Option<Vec<u64>> {
    let parts = (atom.form == Form::Word).then(|| atom.text.split('-'))?;
    parts.map(|part| LEXICON.numerals.get(&part.to_lowercase()).copied()).collect()
}

fn run(atoms: &[Atom]) -> (Vec<u64>, usize) {
    let (mut words, mut taken) = (Vec::new(), 0);
    while let Some(atom) = atoms.get(taken).filter(|_| taken < MOST_WORDS) {
        // "A hundred and five" is one number; "between one hundred and two hundred" has two.
        let continues = atom.text == "and" && words.last().is_some_and(|&last| last >= 100) && {
            let rest = atoms.iter().skip(taken + 1).take(4).map_while(values).flatten();
            rest.max().is_some_and(|most| most < 100)
        };
        match values(atom) {
            Some(more) => words.extend(more),
            None if continues => {}
            None => break,
        }
        taken += 1;
    }
    (words, taken)
}

fn digits(words: &[u64]) -> Option<String> {
    words.iter().map(|&digit| (digit < 10).then(|| digit.to_string())).collect()
}

fn whole(words: &[u64], chinese: bool) -> Option<u64> {
    match words {
        [only] => return Some(*only),
        // Two digits in a row are a guess (两三), three or more are read out one by one.
        [_, _, _, ..] if chinese && digits(words).is_some() => return digits(words)?.parse().ok(),
        [.., scale, 1..=9] if chinese && *scale >= 100 => return None,
        _ => {}
    }
    let (mut total, mut section, mut small) = (0_u64, 0_u64, 0_u64);
    for &word in words {
        let closes_section = word >= if chinese { 10_000 } else { 1000 };
        if closes_section {
            total = total.checked_add(section.checked_add(small)?.max(1).checked_mul(word)?)?;
            (section, small) = (0, 0);
        } else if word >= 100 || (chinese && word == 10) {
            if section % (word * 10) != 0 {
                return None;
            }
            section = section.checked_add(small.max(1) * word)?;
            small = 0;
        } else if small == 0 || (small >= 20 && small % 10 == 0 && word < 10) {
            small += word;
        } else {
            return None;
        }
    }
    total.checked_add(section)?.checked_add(small)
}

#[cfg(test)]
mod tests {
    use super::super::scan::scan;
    use super::*;

    fn value(text: &str) -> Option<String> {
        read(&scan(text)).and_then(|(value, _)| value).map(|value| value.to_string())
    }

    #[test]
    fn numbers_in_words_are_read_exactly() {
        for (text, number) in [
            ("一百九十九", "199"),
            ("两百", "200"),
            ("十五", "15"),
            ("一千零五", "1005"),
            ("三万二千", "32000"),
            ("壹佰玖拾玖点零一", "199.01"),
            ("一九九", "199"),
            ("1.5万", "15000"),
            ("one hundred and ninety-nine", "199"),
            ("two thousand five hundred", "2500"),
            ("one hundred and two hundred", "100"),
        ] {
            assert_eq!(value(text).as_deref(), Some(number), "{text}");
        }
    }

    #[test]
    fn a_number_that_can_be_read_two_ways_has_no_value() {
        for text in ["一百九", "两三", "两三百", "one fifty", "one ninety-nine"] {
            assert_eq!(value(text), None, "{text}");
        }
    }
}
