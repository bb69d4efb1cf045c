//! A table with one requirement or manual test case a row.

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::document::{Document, Flaw, Requirement};
use crate::table::{Sheet, TableError, delimited};

/// A title, a logo or notes may stand above the header.
const LATEST_HEADER_ROW: usize = 30;

/// A column's role, to the headers that name it.
static COLUMNS: LazyLock<HashMap<String, Vec<String>>> =
    LazyLock::new(|| toml::from_str(include_str!("../../../data/lexicon/columns.toml")).unwrap_or_default());

pub(super) fn of_sheets(sheets: Vec<Sheet>) -> Result<Document, Flaw> {
    let mut document = Document::default();
    let mut has_header = false;
    for sheet in sheets.into_iter().filter(|sheet| !sheet.is_blank()) {
        match requirements(&sheet) {
            Some(rows) => {
                has_header = true;
                document.requirements.extend(rows);
            }
            None => document.skipped_sheets.push(sheet.name),
        }
    }
    if has_header {
        return Ok(document);
    }
    Err(Flaw::NoHeader)
}

/// With the delimiter under which the header has the most columns.
pub(super) fn from_csv(content: &str) -> Result<Sheet, TableError> {
    delimited(content, |sheet| header(sheet).map(|(_, names)| names.iter().filter(|name| role(name).is_some()).count()))
}

/// `None` when the sheet has no header.
pub(super) fn requirements(sheet: &Sheet) -> Option<Vec<Requirement>> {
    let (start, names) = header(sheet)?;
    let column = |wanted: &str| names.iter().position(|name| role(name) == Some(wanted));
    let cell = |row: &[String], column: Option<usize>| {
        column.and_then(|at| row.get(at)).map_or("", |cell| cell.trim()).to_owned()
    };
    let (id_column, title_column) = (column("id"), column("title"));
    let mut items: Vec<Requirement> = Vec::new();
    let mut opening: &[String] = &[];
    for (number, row) in sheet.rows.iter().enumerate().skip(start + 1) {
        if row.iter().all(|cell| cell.trim().is_empty())
            || row.iter().map(|cell| cell.trim()).eq(names.iter().map(|name| name.trim()))
        {
            continue;
        }
        // A case of several steps has its id and title once, or merged down its rows.
        let repeats = |column| [String::new(), cell(opening, column)].contains(&cell(row, column));
        let names_case = !cell(opening, id_column).is_empty() || !cell(opening, title_column).is_empty();
        let continues = names_case && column("requirement").is_none() && repeats(id_column) && repeats(title_column);
        let lines = (0..row.len()).filter(|&at| Some(at) != id_column).filter_map(|at| {
            let (name, value) = (cell(names, Some(at)), cell(row, Some(at)));
            let is_step = matches!(role(&name), Some("steps" | "expected"));
            let is_news =
                !value.is_empty() && role(&name) != Some("observed") && (!continues || is_step || !repeats(Some(at)));
            is_news.then(|| if name.is_empty() { value } else { format!("{name}: {value}") })
        });
        let text = lines.collect::<Vec<_>>().join("\n");
        match items.last_mut().filter(|_| continues) {
            Some(item) => item.text.extend(["\n", &text]),
            None if text.is_empty() => {}
            None => {
                let place = format!("{} row {}", sheet.name, number + 1).trim().to_owned();
                items.push(Requirement { id: cell(row, id_column), section: String::new(), text, place });
                opening = row;
            }
        }
    }
    Some(items)
}

/// Of the rows that could be the header, the first with the most known names.
fn header(sheet: &Sheet) -> Option<(usize, &[String])> {
    let rows = sheet.rows.iter().take(LATEST_HEADER_ROW).map(Vec::as_slice).enumerate();
    let roles = |row: &[String]| row.iter().filter_map(|name| role(name)).collect::<std::collections::HashSet<_>>();
    let candidates =
        rows.filter(|(_, row)| ["expected", "requirement"].iter().any(|wanted| roles(row).contains(wanted)));
    candidates.min_by_key(|(_, row)| std::cmp::Reverse(roles(row).len()))
}

fn role(header: &str) -> Option<&'static str> {
    let before_aside = header.nfkc().take_while(|c| *c != '(');
    let key: String = before_aside.filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    COLUMNS.iter().find(|(_, names)| names.contains(&key)).map(|(role, _)| role.as_str())
}
