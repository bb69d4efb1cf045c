//! What a table of cases holds besides its cases: headers, help, units and totals.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::table::Sheet;

/// A title, a logo or notes may stand above the header.
pub(crate) const LATEST_HEADER_ROW: usize = 30;

static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../../data/lexicon/columns.toml")).unwrap_or_default());

#[derive(Default, Deserialize)]
struct Words {
    columns: HashMap<Role, Vec<String>>,
    help_sheets: Vec<String>,
    totals: Vec<String>,
    counted: Vec<String>,
    units: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Id,
    Title,
    Steps,
    Expected,
    Requirement,
    Observed,
}

pub(crate) fn role(header: &str) -> Option<Role> {
    let name = header_key(header);
    WORDS.columns.iter().find(|(_, names)| names.contains(&name)).map(|(role, _)| *role)
}

/// A header as the lexicons spell it, without a remark in brackets.
pub(crate) fn header_key(header: &str) -> String {
    key(&header.nfkc().take_while(|c| *c != '(').collect::<String>())
}

/// It says what must hold.
pub(super) fn is_demand(header: &str) -> bool {
    matches!(role(header), Some(Role::Expected | Role::Requirement))
}

/// Of the rows that could be the header, the first with the most known names.
pub(super) fn header(sheet: &Sheet) -> Option<(usize, &[String])> {
    let rows = sheet.rows.iter().take(LATEST_HEADER_ROW).map(Vec::as_slice).enumerate();
    let is_header = |row: &[String]| {
        let Some(at) = row.iter().position(|name| is_demand(name)) else { return false };
        // A help page lists the headers down a column, each beside its meaning.
        roles(row.iter()) > 1 || roles(sheet.rows.iter().filter_map(|row| row.get(at))) == 1
    };
    rows.filter(|(_, row)| is_header(row)).min_by_key(|(_, row)| std::cmp::Reverse(roles(row.iter())))
}

pub(crate) fn is_help(sheet: &Sheet) -> bool {
    WORDS.help_sheets.contains(&letters(&sheet.name))
}

/// The header again, as where two exports were joined, or in another language.
pub(crate) fn repeats_header(row: &[String], names: &[String]) -> bool {
    let alike = row.iter().zip(names).filter(|(cell, name)| role(name).is_some() && role(cell) == role(name));
    alike.count() > 1 || row.iter().map(|cell| cell.trim()).eq(names.iter().map(|name| name.trim()))
}

/// `(ms)`, `元`, `required`: what may stand right below a header.
pub(crate) fn is_units(row: &[String]) -> bool {
    filled(row).all(|cell| {
        let cell: String = cell.nfkc().collect();
        let inside = cell.strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']']));
        let is_aside = inside.is_some_and(|inside| !inside.contains(|c: char| c.is_numeric() || "()[]{\"".contains(c)));
        let mut words = cell.split([' ', ':', ',', '/']).map(key).filter(|word| !word.is_empty());
        is_aside || words.all(|word| WORDS.units.contains(&word))
    })
}

/// `合计 | 12 条` or `Total: 12 cases`: a word for a total, and then only counts.
pub(crate) fn is_total(row: &[String]) -> bool {
    let mut cells = filled(row).map(letters).filter(|cell| !cell.is_empty());
    let is_total = |cell: String| WORDS.totals.iter().any(|word| cell.strip_prefix(word).is_some_and(only_counts));
    cells.next().is_some_and(is_total) && cells.all(|cell| only_counts(&cell))
}

fn only_counts(mut text: &str) -> bool {
    let words = || WORDS.counted.iter().chain(&WORDS.totals);
    while let Some(rest) = words().filter_map(|word| text.strip_prefix(word)).min_by_key(|rest| rest.len()) {
        text = rest;
    }
    text.is_empty()
}

pub(crate) fn filled(row: &[String]) -> impl Iterator<Item = &str> {
    row.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
}

fn roles<'a>(cells: impl Iterator<Item = &'a String>) -> usize {
    cells.filter_map(|cell| role(cell)).collect::<HashSet<_>>().len()
}

fn key(text: &str) -> String {
    text.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn letters(text: &str) -> String {
    key(text).replace(|c: char| c.is_ascii_digit(), "")
}
