//! A sheet as a header and its rows.

use serde_json::Value;

use super::workbook::typed_sheets;
use super::{Sheet, TableError, delimited, is_workbook, sheets};
use crate::{json, text};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Table {
    /// Without their padding, each once.
    pub headers: Vec<String>,
    /// Each with its number as a spreadsheet shows it, and one cell for each header. Blank rows are left out.
    pub rows: Vec<(usize, Vec<String>)>,
}

impl Table {
    /// CSV, or the first sheet of a workbook that holds anything. The content decides, and not the file's name.
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, TableError> {
        if is_workbook(bytes) {
            return Self::of_first(sheets(bytes)?);
        }
        let content = text::decode(bytes)?;
        if content.trim_start().starts_with('<') {
            return Err(TableError::WebPage);
        }
        Self::of_csv(&content)
    }

    /// For a workbook that a program wrote, where a text of digits is meant as a text.
    pub(crate) fn of_typed_workbook(bytes: &[u8]) -> Result<Self, TableError> {
        let mut table = Self::of_first(typed_sheets(bytes)?)?;
        for name in &mut table.headers {
            if let Value::String(unquoted) = cell(name) {
                *name = unquoted;
            }
        }
        Ok(table)
    }

    fn of_first(sheets: Vec<Sheet>) -> Result<Self, TableError> {
        sheets.into_iter().find(|sheet| !sheet.is_blank()).map_or(Ok(Self::default()), Self::of)
    }

    pub(crate) fn of_csv(content: &str) -> Result<Self, TableError> {
        let fit = |sheet: &Sheet| {
            let width = sheet.rows.iter().find(|row| !row.is_empty()).map_or(0, Vec::len);
            (width > 1).then(|| (sheet.rows.iter().filter(|row| row.len() == width).count(), width))
        };
        // With no delimiter in its header there is one column, whose cells may hold `;` or `|`.
        let header = content.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        if header.contains(['|', '\t', ';', ',']) || header.contains("sep=") {
            Self::of(delimited(content, fit)?)
        } else {
            Self::of(delimited(&format!("sep=,\n{content}"), fit)?)
        }
    }

    fn of(sheet: Sheet) -> Result<Self, TableError> {
        let filled = |row: &[String]| row.iter().filter(|cell| !cell.trim().is_empty()).count();
        let rows: Vec<_> = (1..).zip(sheet.rows).filter(|(_, row)| filled(row) > 0).collect();
        // A title above the header fills one cell of a row that is as wide as the others.
        let is_wide = rows.iter().filter(|(_, row)| filled(row) > 1).count() * 2 > rows.len();
        let mut rows = rows.into_iter().skip_while(|(_, row)| is_wide && row.len() > 1 && filled(row) == 1);
        let Some((row, header)) = rows.next() else { return Ok(Self::default()) };
        let names: Vec<&str> = header.iter().map(|name| name.trim()).collect();
        let mut table = Self::default();
        let mut seen = std::collections::HashSet::new();
        for name in names.iter().filter(|name| !name.is_empty()) {
            if !seen.insert(name) {
                return Err(TableError::RepeatedHeader { row, name: (*name).to_owned() });
            }
            table.headers.push((*name).to_owned());
        }
        // Somebody who types `a, b` in the header means no space in `1, 2` either.
        let is_spaced =
            header.len() > 1 && header.iter().skip(1).all(|name| name.starts_with(' ') && !name.ends_with(' '));
        // Where two exports were joined, the header stands again.
        for (row, cells) in rows.filter(|(_, cells)| names.len() == 1 || *cells != header) {
            if let Some(name) = names.iter().skip(cells.len()).find(|name| !name.is_empty()) {
                return Err(TableError::MissingCell { row, name: (*name).to_owned() });
            }
            let mut kept = Vec::with_capacity(table.headers.len());
            for (at, cell) in cells.into_iter().enumerate() {
                if names.get(at).is_some_and(|name| !name.is_empty()) {
                    kept.push(
                        cell.strip_prefix(' ').filter(|_| is_spaced && at > 0).map(str::to_owned).unwrap_or(cell),
                    );
                } else if !cell.trim().is_empty() {
                    return Err(TableError::StrayCell { row, column: at + 1 });
                }
            }
            table.rows.push((row, kept));
        }
        Ok(table)
    }
}

/// What a cell spells by JSON's rules, or else its text: `12` is a number, `01234` and `"12"` are text.
pub(crate) fn cell(text: &str) -> Value {
    let word = text.trim();
    // `="01234"` is how an export keeps a spreadsheet from dropping the zero.
    let word = word.strip_prefix('=').filter(|rest| rest.starts_with('"')).unwrap_or(word);
    let spelt = if word.starts_with(['"', '[', '{']) { json::parse(word).ok() } else { json::scalar(word) };
    spelt.unwrap_or_else(|| text.into())
}
