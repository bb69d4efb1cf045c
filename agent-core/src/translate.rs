//! Errors in Chinese.
//!
//! An error is written in English where it is found, because models read the same errors and because it is often put
//! together from a place, a cause and a fix. On its way to a person it is matched against a catalogue, part by part.
//! What the catalogue lacks stays English.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::phrases::{Lang, is_han};

const OWN: &str = include_str!("../data/errors/zh.txt");
const OF_LIBRARIES: &str = include_str!("../data/errors/zh-libraries.txt");
const SLOT: &str = "{}";
/// A longer line quotes much, and is left as it is.
const LONGEST_LINE: usize = 2000;

static CATALOGUE: LazyLock<Vec<Message>> = LazyLock::new(|| messages(OWN).chain(messages(OF_LIBRARIES)).collect());

struct Message {
    /// The English around its slots.
    pieces: Vec<&'static str>,
    chinese: &'static str,
}

fn messages(file: &'static str) -> impl Iterator<Item = Message> {
    let pairs = file.lines().filter(|line| !line.starts_with("# ")).filter_map(|line| line.split_once(" ⇒ "));
    pairs.map(|(english, chinese)| Message { pieces: english.split(SLOT).collect(), chinese })
}

impl Lang {
    /// The message of an [`Error`](crate::Error), or of a bad flag, in this language. Names and values stay as they are,
    /// and so does any part that has no translation.
    pub fn translate_error(self, message: &str) -> String {
        if self == Self::En {
            return message.to_owned();
        }
        let line = |line: &str| {
            let text = line.trim_start();
            if text.len() > LONGEST_LINE {
                return line.to_owned();
            }
            let candidates = CATALOGUE.iter().filter(|known| known.pieces.iter().all(|piece| text.contains(piece)));
            let mut search = Search { candidates: candidates.collect(), found: HashMap::new() };
            format!("{}{}", line.strip_suffix(text).unwrap_or_default(), search.best(text).text)
        };
        message.split('\n').map(line).collect::<Vec<_>>().join("\n")
    }
}

#[derive(Clone)]
struct Reading {
    text: String,
    /// The bytes of English that it has replaced.
    translated: usize,
}

/// Finds the way to read one line that translates most of it.
struct Search<'a> {
    candidates: Vec<&'static Message>,
    found: HashMap<&'a str, Reading>,
}

impl<'a> Search<'a> {
    fn best(&mut self, text: &'a str) -> Reading {
        if let Some(found) = self.found.get(text) {
            return found.clone();
        }
        let mut readings = self.joined(text);
        for message in self.candidates.clone() {
            readings.extend(self.as_message(text, message));
        }
        let untouched = Reading { text: text.to_owned(), translated: 0 };
        let best = readings
            .into_iter()
            .fold(untouched, |best, next| if next.translated > best.translated { next } else { best });
        self.found.insert(text, best.clone());
        best
    }

    /// As `place: message` or `cause; fix`, split anywhere but inside quotes.
    fn joined(&mut self, text: &'a str) -> Vec<Reading> {
        let mut readings = Vec::new();
        for (joint, chinese) in [(": ", ": "), ("; ", "；")] {
            for (head, tail) in splits(text, joint).filter(|(head, _)| is_closed(head) && !head.starts_with('\'')) {
                let (head, tail) = (self.best(head), self.best(tail));
                let text = [head.text.as_str(), chinese, &tail.text].concat();
                readings.push(Reading { text, translated: head.translated + tail.translated });
            }
        }
        readings
    }

    fn as_message(&mut self, text: &'a str, message: &Message) -> Option<Reading> {
        let (first, others) = message.pieces.split_first()?;
        let values = values(text.strip_prefix(first)?, first, others)?;
        let mut translated = message.pieces.iter().map(|piece| piece.len()).sum();
        let mut slots = Vec::new();
        for (value, before) in values.into_iter().zip(&message.pieces) {
            // What stands in quotes is the user's.
            let reading = (!before.ends_with(['`', '"', '\'', '['])).then(|| self.best(value));
            translated += reading.as_ref().map_or(0, |reading| reading.translated);
            slots.push(reading.map_or_else(|| value.to_owned(), |reading| reading.text));
        }
        Some(Reading { text: fill(message.chinese, &slots), translated })
    }
}

fn splits<'a>(text: &'a str, joint: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    text.match_indices(joint).filter_map(move |(at, _)| Some((text.get(..at)?, text.get(at + joint.len()..)?)))
}

fn is_closed(text: &str) -> bool {
    text.matches('`').count().is_multiple_of(2)
}

/// What stands in the slots, if `text` is a slot before each of `pieces`. Each slot takes as little as it can.
fn values<'a>(text: &'a str, before: &str, pieces: &[&str]) -> Option<Vec<&'a str>> {
    let fits = |value: &str| if before.ends_with('`') { !value.contains('`') } else { is_closed(value) };
    match pieces {
        [] => text.is_empty().then(Vec::new),
        [last] => text.strip_suffix(last).filter(|value| last.is_empty() || fits(value)).map(|value| vec![value]),
        [next, others @ ..] => splits(text, next)
            .filter(|(value, _)| fits(value))
            .find_map(|(value, rest)| Some([vec![value], values(rest, next, others)?].concat())),
    }
}

/// `{}` takes the next value, and `{2}` the second.
fn fill(pattern: &str, values: &[String]) -> String {
    let mut pieces = pattern.split('{');
    let (mut filled, mut next) = (pieces.next().unwrap_or_default().to_owned(), values.iter());
    for piece in pieces {
        let slot = piece.split_once('}').and_then(|(number, rest)| match number {
            "" => Some((next.next()?, rest)),
            _ => Some((values.get(number.parse::<usize>().ok()?.checked_sub(1)?)?, rest)),
        });
        match slot {
            Some((value, rest)) => {
                // A slot has blanks around it for Latin text, and Chinese takes none.
                if value.starts_with(is_han) && filled.trim_end().ends_with(is_han) {
                    filled.truncate(filled.trim_end().len());
                }
                let is_joined = value.ends_with(is_han) && rest.trim_start().starts_with(is_han);
                filled.extend([value.as_str(), if is_joined { rest.trim_start() } else { rest }]);
            }
            None => filled.extend(["{", piece]),
        }
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_message_is_translated_whole_and_keeps_its_values() {
        for message in CATALOGUE.iter() {
            let values: Vec<String> = (1..message.pieces.len()).map(|number| format!("值{number}")).collect();
            let english: String = message
                .pieces
                .iter()
                .zip(values.iter().map(String::as_str).chain([""]))
                .flat_map(|(piece, value)| [*piece, value])
                .collect();
            let chinese = Lang::Zh.translate_error(&format!("a.yaml:3: {english}"));
            assert_ne!(chinese, format!("a.yaml:3: {english}"));
            assert!(
                chinese.contains("a.yaml:3: ") && values.iter().all(|value| chinese.contains(value)),
                "{english}: {chinese}"
            );
        }
    }

    #[test]
    fn what_the_user_wrote_and_what_is_unknown_stay_as_they_are() {
        let said = |message| Lang::Zh.translate_error(message);
        assert_eq!(
            said("unknown key `a list` in a step; did you mean `a case`?"),
            "步骤中有未知的键 `a list`；是不是 `a case`？"
        );
        assert_eq!(
            said("  `x: a list; a step`: something new; it is empty"),
            "  `x: a list; a step`: something new；内容为空"
        );
    }
}
