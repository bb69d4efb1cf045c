//! The columns of a sheet whose headers are not known. One of them may hold what the tester expects.

use std::collections::BTreeMap;

use super::columns::{Row, WORDS};
use super::expectations::reads_as_check;
use crate::import::SAY;
use crate::import::source::{Left, Omission, Source};
use crate::phrases::Lang;
use crate::text::{one_line, printable};

/// By their number in the sheet, from 0. No cell of theirs is kept, since it may be a secret.
#[derive(Default)]
pub(super) struct Unread(BTreeMap<usize, Column>);

struct Column {
    /// Its header, or else its number.
    name: String,
    /// Its header or one of its cells reads as if it said what must come back.
    may_expect: bool,
}

impl Unread {
    pub(super) fn of<'a, 'r: 'a>(rows: impl Iterator<Item = &'a Row<'r>>) -> Self {
        let mut unread = Self::default();
        for (at, header, cell) in rows.flat_map(Row::unread) {
            let column = unread.0.entry(at).or_insert_with(|| Column {
                name: if header.is_empty() { format!("#{}", at + 1) } else { one_line(&printable(header)) },
                may_expect: speaks_of_an_answer(header),
            });
            column.may_expect = column.may_expect || speaks_of_an_answer(cell) || reads_as_check(cell);
        }
        unread
    }

    pub(super) fn of_row(&self, row: &Row<'_>, lang: Lang) -> Vec<Omission> {
        let omission = |column: &Column| Omission {
            line: SAY.say(lang, "column_omitted", &[("name", &column.name)]),
            may_matter: column.may_expect,
        };
        row.unread().filter_map(|(at, ..)| self.0.get(&at)).map(omission).collect()
    }

    /// Puts them before all else that is left, since only the start of a long list is shown.
    pub(super) fn report(&self, source: &mut Source, sheet: &str, lang: Lang) {
        let left = |column: &Column| Left {
            place: format!("{}: {}", source.file, format!("{sheet} column {}", column.name).trim()),
            reason: SAY.say(lang, if column.may_expect { "column_may_expect" } else { "column_not_read" }, &[]),
        };
        let columns: Vec<Left> = self.0.values().map(left).collect();
        source.left.splice(..0, columns);
    }
}

fn speaks_of_an_answer(text: &str) -> bool {
    let text = text.to_lowercase();
    WORDS.demanding.iter().chain(&WORDS.answering).any(|word| text.contains(word))
}
